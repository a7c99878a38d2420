"""The section of a params file that names a module. Reading it runs no code."""

import re
from pathlib import Path

from pydantic import ValidationInfo, field_validator

from vbias import studies
from vbias.io.config import Count, beside, folder_of
from vbias.io.study_section import StudySection, items_or

#: A study's name is that of its chapter's folder, beside these of the book's and of Windows'.
_TAKEN = re.compile(
    r"report|shared|manual|reference|index|genindex|search|tables|figures"
    r"|helps|.*-examples|.*-screening|con|prn|aux|nul|com\d|lpt\d"
)


class Params(StudySection):
    #: It need not exist, so that someone else's results open without it.
    module: Path
    items: Count = items_or(20, le=100_000)

    @field_validator("module")
    @classmethod
    def _python_file(cls, path: Path, info: ValidationInfo) -> Path:
        if path.suffix != ".py" or "\0" in str(path):
            raise ValueError("name a Python file, as in module: arrow.py.")
        return beside(path, folder_of(info))


def fault_of_name(name: str) -> str | None:
    """Why a study of one's own cannot have this name, with the cure."""
    if name in studies.NAMES:
        return "is a built-in study, which takes no `module`. Give yours another name."
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,39}", name):
        return "is no safe file name. Use a letter, then up to 39 letters, digits, - or _."
    return "is kept for another use. Choose another name." if _TAKEN.fullmatch(name) else None
