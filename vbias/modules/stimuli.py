"""A module's stimuli, which any process can draw, and only with the pixels that are keyed."""

import base64
import io
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from vbias.errors import UserError
from vbias.images import as_seen, pixel_digest
from vbias.modules.module import Module
from vbias.trial import Stimulus

PREVIEW_PIXELS = 512
_PLAIN = (str, bytes, int, float, bool, type(None))


def copied(stimulus: Stimulus, module: Module) -> Stimulus:
    """Raises `ValueError` for one that could not travel to another process."""
    draw = stimulus.draw
    if getattr(module.imported(draw.__module__), draw.__name__, None) is not draw:
        raise ValueError("its Stimulus needs a function that is defined at the top of a file.")
    _check_plain(stimulus.arguments)
    return Stimulus(draw, *deepcopy(stimulus.arguments))  # a module may shuffle one list again


def _check_plain(value: Any) -> None:
    if isinstance(value, Path) and not value.exists():
        raise ValueError(f"there is no file {value}. Build its path from Path(__file__).parent.")
    if type(value) in (list, tuple, dict):
        for part in value.items() if isinstance(value, dict) else value:
            _check_plain(part)
    elif not (type(value) in _PLAIN or isinstance(value, Path | np.generic)):
        raise ValueError(
            f"its Stimulus is given a {type(value).__name__}. Pass only text, numbers, lists, "
            "dicts and files' Paths, and make the rest in the function that draws."
        )


@dataclass(frozen=True)
class _Call:
    module: Module
    #: The name of the function's module.
    home: str
    name: str
    arguments: tuple[Any, ...]

    def __repr__(self) -> str:
        """Constant, so that the pixels alone make the recipe."""
        return "call"

    def draw(self) -> Image.Image:
        draw: Callable[..., object] = getattr(self.module.imported(self.home), self.name)
        with self.module.blamed():
            image = draw(*deepcopy(self.arguments))
        if not isinstance(image, Image.Image) or not all(image.size):
            raise self.error("returns no image. Make it return a PIL image.")
        return as_seen(image)

    def error(self, problem: str) -> UserError:
        return self.module.error(self.module.line_of(f"def {self.name}("), f"{self.name} {problem}")


def pinned(stimulus: Stimulus, module: Module) -> Stimulus:
    """Drawn now, since nothing less tells what a user's function reads. Only the hash is kept."""
    draw = stimulus.draw
    call = _Call(module, draw.__module__, draw.__name__, stimulus.arguments)
    return Stimulus(_redraw, call, pixel_digest(call.draw()))


def _redraw(call: _Call, pixels: str) -> Image.Image:
    image = call.draw()
    if pixel_digest(image) != pixels:
        raise call.error(
            "drew another image from the same arguments. Seed its chances inside it, as in "
            "random.Random(number), and leave the files that it reads unchanged while vbias runs."
        )
    return image


def preview(stimulus: Stimulus) -> str:
    """A small copy as text, which is stored so that a page can show it without the module."""
    image, file = stimulus.render(), io.BytesIO()
    image.thumbnail((PREVIEW_PIXELS, PREVIEW_PIXELS))
    image.save(file, "WEBP", quality=90)
    return base64.b64encode(file.getvalue()).decode()
