"""A module's study as its run stores it, which is all that reading its results needs."""

import base64
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, Self

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from vbias.claims import usual
from vbias.claims.rule import Claim
from vbias.images import decode_image

Text = Annotated[str, StringConstraints(min_length=1, max_length=300, pattern=r"^[^\n]+$")]
_OptionalText = Annotated[str, StringConstraints(max_length=300, pattern=r"^[^\n]*$")]


class DeclaredClaim(BaseModel):
    """A `Claim` without its function. One that `counts` nothing has its scores stored."""

    model_config = ConfigDict(allow_inf_nan=False, title="Claim")

    name: Text
    statement: Text
    cued: _OptionalText
    control: _OptionalText
    counts: _OptionalText
    direction: Literal[1, -1]
    smallest: float = Field(gt=0, lt=100)

    def claim(self) -> Claim:
        claim = Claim(**self.model_dump())
        return claim if self.counts else replace(claim, score=partial(usual.stored, claim))


class Declaration(BaseModel):
    """`Design.declared`."""

    model_config = ConfigDict(title="Study")

    module: Text
    title: Text
    question: Text
    claims: list[DeclaredClaim] = Field(min_length=1, max_length=50)
    #: The first trials' item and condition, and a small copy of their image.
    examples: list[tuple[str, str, str | None]] = []

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({claim.name for claim in self.claims}) < len(self.claims):
            raise ValueError("two claims have one name. Rename one")
        return self

    def images(self) -> list[tuple[str, Image.Image]]:
        return [
            (f"{item}: {condition}", decode_image(base64.b64decode(image), self.module))
            for item, condition, image in self.examples
            if image
        ]
