"""A study of one's own as its run stored it, which is all that reading its results needs."""

import base64
from functools import partial

from PIL import Image
from pydantic import BaseModel, Field

from vbias.images import decode_image
from vbias.paper import Paper
from vbias.studies.own import claims, comparing, contrast, protocol, scoring
from vbias.studies.own.declared import Claim, Text
from vbias.studies.own.params import Params
from vbias.study import Study


class Declaration(BaseModel):
    """`Design.declared`."""

    module: Text
    title: Text
    question: Text
    claims: list[Claim] = Field(min_length=1)
    #: The first trials' item and condition, and a small copy of their image.
    examples: list[tuple[str, str, str | None]]

    def images(self) -> list[tuple[str, Image.Image]]:
        return [
            (f"{item}: {condition}", decode_image(base64.b64decode(image), self.module))
            for item, condition, image in self.examples
            if image
        ]

    def study(self, name: str) -> Study:
        return Study(
            name=name,
            title=self.title,
            question=self.question,
            paper=Paper(f"{self.title} is a study of one's own, from {self.module}."),
            params=Params,
            design=lambda params, sources: protocol.design(params),
            parse=scoring.parse,
            evidence=lambda trials, design: claims.evidence(trials, self.claims),
            effect_label=f"{self.claims[0].cued} minus {self.claims[0].control}",
            item_scores=partial(comparing.item_scores, claims=self.claims),
            contrast=partial(contrast.contrast, claims=self.claims),
            cue=contrast.CUE,
        )
