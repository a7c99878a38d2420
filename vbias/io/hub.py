"""The Hugging Face Hub's failures and progress, as ours."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2
from huggingface_hub.utils.tqdm import tqdm

from vbias import progress
from vbias.errors import Unreachable

#: A `ValueError` comes of a proxy that cannot be used, or of a page in place of a listing.
_FAILURES = (httpx2.HTTPError, httpx2.InvalidURL, ConnectionError, FileNotFoundError, ValueError)


class Progress(progress.Progress, tqdm):
    """The `tqdm_class` of a download. A log gets nothing of files that are at hand."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"delay": 0 if sys.stderr.isatty() else 1} | options)


@contextmanager
def asking_for(repository: str) -> Iterator[None]:
    """Around calls to `huggingface_hub`. What the Hub does not give is `Unreachable`."""
    try:
        yield
    except _FAILURES as error:
        raise Unreachable(f"the Hub does not serve {repository} ({_reason(error)})") from error


def _reason(error: BaseException) -> str:
    """Not its message, which may hold a proxy's password."""
    cause = error.__cause__ if isinstance(error, FileNotFoundError) and error.__cause__ else error
    response = getattr(cause, "response", None)
    name = type(cause).__name__
    return name if response is None else f"{name}: it answers {response.status_code}"
