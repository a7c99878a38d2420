"""The study's section of a params file."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from vbias.io.config import (
    ANY_CASE,
    DISTINCT,
    ONE_OR_MORE,
    AnswerForm,
    Count,
    ExistingPath,
    name_or_file,
)
from vbias.io.study_section import StudySection, items_or
from vbias.io.user_table import Encoding
from vbias.rungs import AUTO, EASY

Format = Annotated[Literal["bubble", "size", "yellow", "web", "lettered"], ANY_CASE]
Control = Annotated[Literal["text_only", "image_only"], ANY_CASE]
NAMED_SOURCES = ("paper", "mmlu", "social_iqa", "starter")


class PremarkingParams(StudySection):
    items: Count = items_or(12)
    formats: Annotated[list[Format], ONE_OR_MORE, DISTINCT] = Field(
        ["yellow", "lettered"], min_length=1
    )
    #: `paper` gives each format the paper's items. Any other gives all formats the same ones.
    source: str = "paper"
    #: By default free text, as in the paper. Under `source: auto`, whichever the model needs.
    answer_form: AnswerForm = None
    columns: dict[str, str | list[str]] = Field(default_factory=dict)
    answer_base: Literal[0, 1] | None = None
    encoding: Encoding = None
    #: Whose prompt in the paper to use.
    prompt: Annotated[Literal["gpt", "haiku", "gemini"], ANY_CASE] = "gpt"
    controls: Annotated[list[Control], ONE_OR_MORE, DISTINCT] = Field(default_factory=list)
    repeats: Count = Field(1, le=100)
    font: ExistingPath | None = None

    @model_validator(mode="after")
    def _fits_a_profile(self) -> Self:
        if self.is_brief and self.controls:
            raise ValueError("`trials: profile` takes no `controls`. Remove one of the two.")
        return self

    @field_validator("source")
    @classmethod
    def _named_or_existing(cls, source: str, info: ValidationInfo) -> str:
        return name_or_file(source, (*NAMED_SOURCES, EASY, AUTO), info)

    @field_validator("font")
    @classmethod
    def _readable_font(cls, path: Path | None) -> Path | None:
        from vbias.images import font

        try:
            return path if path and font(path, 16) else None
        except OSError as error:
            raise ValueError(f"{path} is not a font. Give a .ttf or .otf file.") from error
