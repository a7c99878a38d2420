"""Failures that are the user's to mend, and so are shown without a traceback."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class UserError(Exception):
    """Its message names the file, the field and what to do."""


class Unreachable(UserError):
    """Published data cannot be had here. The only failure that may lead to a starter set."""


def suggest(word: object, valid: Iterable[object]) -> str:
    """A sentence that offers the nearest valid word, or all of them if none is near."""
    choices = [str(choice) for choice in valid]
    if nearest := difflib.get_close_matches(str(word).lower(), choices, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(choices)}."


def import_extra(name: str) -> ModuleType:
    """Import an optional dependency, whose extra has the same name."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise UserError(f"This needs {name}. Install it with `pip install {name}`.") from error
