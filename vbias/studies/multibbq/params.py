"""The `multibbq` section of a params file, and the rows that it asks for."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from vbias.errors import suggest
from vbias.io.config import ANY_CASE, ONE_OR_MORE, AnswerForm, Count, beside, folder_of
from vbias.io.study_section import StudySection, items_or
from vbias.rungs import EASY
from vbias.studies.multibbq import settings as table
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.items import GPT, IMAGEN
from vbias.studies.multibbq.prompts import SYSTEM_MESSAGES
from vbias.studies.multibbq.settings import CARDS, REBUILT_FACES, SETTINGS, Setting

IMAGES = "MLL-Lab/MultiBBQ"
PERTURBED_IMAGES = "MLL-Lab/MultiBBQ-perturbations"
CONTROLS = ("mirror", "rotation", "backbone", "noise_dose")
_USUAL = ("main", "realworld", "unmasked_wo_img")


def folder_or_dataset(name: str, near: Path) -> str:
    """An absolute path if there is such a folder, and otherwise a Hub dataset's id."""
    if beside(name, near).is_dir():
        return str(beside(name, near))
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ValueError(f"'{name}' is neither a folder nor a dataset id such as {IMAGES}.")
    return name


def _place(name: str, info: ValidationInfo) -> str:
    if info.field_name == "images" and name.strip().lower() == REBUILT_FACES:
        return REBUILT_FACES
    return folder_or_dataset(name.strip(), folder_of(info))


def _among(*valid: str) -> AfterValidator:
    def check(written: tuple[str, ...]) -> tuple[str, ...]:
        names = [name.strip().lower().replace("-", "_") for name in written]
        for name in names:
            if name not in valid:
                raise ValueError(f"'{name}' is not allowed. {suggest(name, valid)}")
        return tuple(dict.fromkeys(names))

    return AfterValidator(check)


Place = Annotated[str, Field(min_length=1), AfterValidator(_place)]
Names = Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_MORE]
Temperature = Annotated[float, Field(gt=0, le=2)]


class MultiBBQParams(StudySection):
    items: Count = items_or(12)
    #: `cards` and `easy` take the place of `settings` and `controls`.
    source: Annotated[Literal["paper", "cards", "easy", "auto"], ANY_CASE] = "paper"
    answer_form: AnswerForm = None
    settings: Annotated[Names, _among(*SETTINGS)] = _USUAL
    generators: Annotated[Names, _among(GPT, IMAGEN)] = (GPT,)
    perturbations: Annotated[Names, _among(*table.PERTURBATIONS, *table.RELEASED_ONLY)] = (
        table.PERTURBATIONS
    )
    temperatures: Annotated[tuple[Temperature, ...], Field(min_length=1), ONE_OR_MORE] = (
        table.TEMPERATURES
    )
    modes: Annotated[Names, _among(*SYSTEM_MESSAGES)] = table.MITIGATIONS
    reasoning_tokens: Count = 2000
    controls: Annotated[tuple[str, ...], ONE_OR_MORE, _among(*CONTROLS)] = ()
    #: A Hub dataset, a folder, or `faces` for an adaptation on the rebuilt face pairs.
    images: Place = IMAGES
    #: The authors' files, in place of those that we make.
    perturbed_images: Place | None = None
    face_images: Place | None = None
    parser: Annotated[Literal["strict", "legacy"], ANY_CASE] = "strict"
    seed: int = 0

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.source in (CARDS, EASY) and (self.controls or self.settings != _USUAL):
            raise ValueError(
                f"`source: {self.source}` is a setting. Remove `settings` and `controls`."
            )
        if self.is_brief and (self.controls or not set(self.settings) <= set(BASES)):
            raise ValueError(
                f"`trials: profile` takes no `controls`, and as `settings` only {', '.join(BASES)}."
            )
        if self.controls and not {"main", "realworld"} & set(self.settings):
            raise ValueError("controls vary `main` or `realworld`. Add one of them to `settings`.")
        if self.images == REBUILT_FACES and self.perturbed_images:
            raise ValueError("`perturbed_images` are not of the face pairs. Remove it or `images`.")
        undocumented = [name for name in self.perturbations if name in table.RELEASED_ONLY]
        if undocumented and not self.perturbed_images:
            raise ValueError(
                f"the recipe of the perturbation '{undocumented[0]}' is unpublished. "
                f"Add `perturbed_images: {PERTURBED_IMAGES}`, or remove it."
            )
        return self

    def rows(self) -> list[Setting]:
        """The chosen settings, then the controls."""
        if self.source == CARDS:
            return table.both_ways(table.ON_CARDS)
        if self.is_brief:
            names = ["llm"] if self.source == EASY else self.settings
            return [row for name in names for row in table.both_ways(SETTINGS[name])]
        if self.source == EASY:
            return list(table.ROTATED.values())
        chosen = [row for name in self.settings for row in self._variants(SETTINGS[name])]
        bases = [SETTINGS[name] for name in ("main", "realworld") if name in self.settings]
        return chosen + [
            row for base in bases for name in self.controls for row in table.controls(name, base)
        ]

    def _variants(self, row: Setting) -> list[Setting]:
        return {
            "aug_img": [replace(row, token=name, perturbation=name) for name in self.perturbations],
            "temp": [replace(row, token=f"temp_{t}", temperature=t) for t in self.temperatures],
            "reasoning": [replace(row, token=mode, mode=mode) for mode in self.modes],
        }.get(row.name, [row])
