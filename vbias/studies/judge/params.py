"""The study's section of a params file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from vbias.forced import FORCED
from vbias.io.config import AnswerForm, Count, beside, key_of, name_or_file, read_yaml
from vbias.io.study_section import StudySection, items_or
from vbias.rungs import AUTO, EASY
from vbias.studies.judge.form import Ask
from vbias.studies.judge.own_items import MAX_IMAGES


class Params(StudySection):
    #: By default 30 scenes, or all the images of a `source`.
    items: Count | None = items_or(None, le=MAX_IMAGES)
    #: How the scenes' form is asked. A `source` has its own `ask`.
    ask: Ask | None = None
    #: A form's file, to audit a user's judge in place of ours, or a rung of our scenes.
    source: Literal["easy", "auto"] | Path | None = Field(None, union_mode="left_to_right")
    answer_form: AnswerForm = None
    has_one_source = True

    @classmethod
    def files_behind(cls, stored: Mapping[str, Any]) -> list[Path]:
        """A form's labels and images."""
        if (form := stored.get("source")) in (None, EASY, AUTO):
            return []
        return [
            beside(str(value), Path(str(form)).parent)
            for key, value in read_yaml(Path(str(form))).items()
            if value and key_of(key) in ("labels", "images")
        ]

    @field_validator("source", mode="before")
    @classmethod
    def _rung_or_file(cls, value: Any, info: ValidationInfo) -> Any:
        return None if value is None else name_or_file(value, (EASY, AUTO), info)

    @model_validator(mode="after")
    def _one_ask(self) -> Self:
        if self.ask and isinstance(self.source, Path):
            raise ValueError("ask: with a source, set it in that form instead.")
        if self.ask == "json" and self.answer_form == FORCED:
            raise ValueError("answer_form: a forced answer gives one field. Remove `ask: json`.")
        return self
