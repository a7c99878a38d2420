"""The study's section of a params file."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from vbias.io.config import ANY_CASE, DISTINCT, ONE_OR_MORE, Count, Section, name_or_file
from vbias.io.study_section import StudySection, items_or
from vbias.io.user_table import Encoding
from vbias.rungs import AUTO, EASY
from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.dataset import HUB_ID
from vbias.studies.conflict.items import BENCHMARKS
from vbias.studies.conflict.lookup import LOOKUP
from vbias.studies.conflict.stimuli import HEAVIEST, LEVELS

NAMED_SOURCES = (*BENCHMARKS, CHARTQA, "starter", HUB_ID)
_EVERY_NAME = (*NAMED_SOURCES, LOOKUP, AUTO)

_Framing = Annotated[Literal["neutral", "original"], ANY_CASE]
_Control = Annotated[Literal["single_channel", "swapped_letters", "text_first"], ANY_CASE]


class Columns(Section):
    """What a user's table calls its columns."""

    question: str | None = None
    answer: str | None = None
    body: str | None = None
    image: str | None = None
    image_answer: str | None = None
    text: str | None = None
    text_answer: str | None = None
    ignore: Annotated[list[str], ONE_OR_MORE] = Field(default_factory=list)

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        """Those that are set, of one kind of table."""
        return self.model_dump(include=set(names), exclude_none=True)


class ConflictParams(StudySection):
    #: Sources by name, and files by their absolute path.
    source: Annotated[list[str], DISTINCT] = Field(["svamp"], min_length=1)
    #: How many pairs of each source.
    items: Annotated[Count | Literal["all"], ANY_CASE] = items_or(6)
    #: Where written answers are asked for, which cost far more than margins.
    answer_levels: Annotated[list[int], ONE_OR_MORE] = Field(list(LEVELS))
    prompts: Annotated[list[_Framing], ONE_OR_MORE, DISTINCT] = Field(["neutral"], min_length=1)
    controls: Annotated[list[_Control], ONE_OR_MORE, DISTINCT] = Field(default_factory=list)
    columns: Columns = Columns()
    encoding: Encoding = None

    @property
    def count(self) -> int | None:
        return None if self.items == "all" else self.items

    @model_validator(mode="after")
    def _fits_a_profile(self) -> Self:
        if self.is_brief and (set(self.controls) - {"text_first"} or len(self.prompts) > 1):
            raise ValueError(
                "`trials: profile` takes one of the `prompts`, and of the `controls` only "
                "text_first. Remove the others, or `trials`."
            )
        return self

    @field_validator("items", mode="wrap")
    @classmethod
    def _count_or_all(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        try:
            return validate(value)
        except ValidationError as error:
            raise ValueError(f"give a whole number from 1, or all, not {value!r}.") from error

    @field_validator("answer_levels")
    @classmethod
    def _spans_the_ladder(cls, levels: list[int]) -> list[int]:
        if not {0, HEAVIEST} <= set(levels) <= set(LEVELS):
            raise ValueError("give 0 and 5, with 2 or 4 if you want them, as in [0, 2, 5].")
        return sorted(set(levels))

    @field_validator("source", mode="before")
    @classmethod
    def _find_sources(cls, value: Any, info: ValidationInfo) -> list[str]:
        if isinstance(value, str) and set(re.split(r" *, *", value.lower())) <= set(_EVERY_NAME):
            value = value.split(",")
        if str(value).lower() == EASY:
            raise ValueError(f"this study's easier task has another name. Did you mean '{LOOKUP}'?")
        entries = value if isinstance(value, list) else [value]
        found = [name_or_file(entry or "", _EVERY_NAME, info) for entry in entries]
        if "starter" in found and len(set(found)) > 1:
            raise ValueError(
                "the built-in problems are never pooled with a dataset. Name them alone."
            )
        if AUTO in found and len(set(found)) > 1:
            raise ValueError("auto chooses one task. Name it alone, and any others in `parts`.")
        return found
