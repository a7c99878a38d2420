"""The built-in studies. Each is a package that defines `STUDY`, imported when first asked for."""

import importlib
import pkgutil
from types import ModuleType

from vbias.errors import UserError, suggest
from vbias.study import Study

NAMES = tuple(each.name for each in pkgutil.iter_modules(__path__) if each.ispkg)


def get(name: str) -> Study:
    if name not in NAMES:
        raise UserError(f"unknown study '{name}'. {suggest(name, NAMES)}")
    study: Study = importlib.import_module(f"{__name__}.{name}").STUDY
    return study


def __getattr__(name: str) -> ModuleType:
    if name in NAMES:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(name)
