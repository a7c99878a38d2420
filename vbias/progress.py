"""Progress: a bar on a terminal, and anywhere else a plain line now and then."""

import sys
from time import monotonic
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 30


class _Lines:
    """Stands for a terminal. It passes on a frame when one is due, and the last."""

    def __init__(self) -> None:
        self._frame, self._since = "", monotonic()

    def write(self, text: str) -> None:
        self._frame = text.strip() or self._frame
        is_last = text == "\n"
        if self._frame and (is_last or monotonic() - self._since >= SECONDS_BETWEEN_LINES):
            print(self._frame, file=sys.stderr, flush=True)
            self._frame, self._since = "", monotonic()


class Progress(tqdm):
    """With `ncols=0` a frame has only the counts and times, and at position 0 no cursor moves."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        if not sys.stderr.isatty():
            options.update(file=_Lines(), ncols=0, bar_format=None, position=0, leave=True)
        super().__init__(*arguments, **options)
