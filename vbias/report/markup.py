"""HTML and plain text from `templates/`. In HTML every value that is not `Markup` is escaped."""

import base64
import io
import re
from functools import partial
from math import exp
from typing import Any

import jinja2
import pandas as pd
from jinja2.ext import Extension
from PIL import Image

from vbias.report import tables
from vbias.words import counted


class _OneLine(Extension):
    """Line breaks and indents are only for a template's reader, since they would show as spaces."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return re.sub(r"\n\s*", "", source)


def _plain(words: str) -> str:
    """For Markdown: on one line, and with no markup, link or mention in it."""
    escaped = re.sub(r"([\\`*_\[\]<>|&~#$])", r"\\\1", " ".join(words.split()))
    return re.sub(r"(@|:(?=//)|(?<=www)\.)", "\\1\N{WORD JOINER}", escaped)


def _environment(**options: Any) -> jinja2.Environment:
    loader = jinja2.PackageLoader("vbias.report")
    made = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, **options)
    whole = partial(tables.number, spec=",.0f")
    made.filters |= {"number": tables.number, "whole": whole, "plain": _plain, "exp": exp}
    made.filters["counted"] = counted
    made.tests["missing"], made.globals["interval"] = pd.isna, tables.interval
    return made


_TEMPLATES = _environment(autoescape=True, extensions=[_OneLine])
_TEXTS = _environment(trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
#: The macros of `parts.html`, such as `parts.note(prose)`. Each gives `Markup`.
parts: Any = _TEMPLATES.get_template("parts.html").module


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values, parts=parts)


def text(template: str, **values: Any) -> str:
    """From a template for the terminal or for Markdown, whose lines stay lines."""
    return _TEXTS.get_template(template).render(values)


def data_url(image: bytes | Image.Image, kind: str = "png") -> str:
    """An address that carries the image."""
    if isinstance(image, Image.Image):
        image.save(buffer := io.BytesIO(), kind)
        image = buffer.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
