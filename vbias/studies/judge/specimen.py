"""One image, with the prompts that went with it and the replies that it got."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from PIL import Image

from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.studies.judge import protocol, words
from vbias.studies.judge.items import SCENES
from vbias.studies.judge.own_items import draw_file
from vbias.studies.judge.params import Params
from vbias.studies.judge.stimuli import draw_scene

_COMPARED = ("clean", "leaked")


@dataclass(frozen=True)
class Specimen:
    #: None if it is gone or has changed.
    image: Image.Image | None
    caption: str
    #: The clean and the leaked prompt's stored trials of the field under suspicion.
    trials: pd.DataFrame
    #: If there are none, by label the prompts that a judge would be sent.
    unanswered: dict[str, str]

    def show(self, page: Any) -> None:
        """On a notebook's page."""
        if self.image:
            figure, (axes,) = page.panels(height=2.4)
            axes.imshow(self.image)
            axes.set_axis_off()
            page.figure(figure, self.caption, "example")
        else:
            page.note("The image is gone or has changed.")
        page.exchange(self.trials, reply_labels(self.trials))
        for label, text in self.unanswered.items():
            page.verbatim(text, label)
        if self.unanswered:
            page.say("This build has no reply to these prompts.")


def reply_labels(trials: pd.DataFrame) -> list[str]:
    return [f"{row.model}, with the {words.title(row.condition)}" for row in trials.itertuples()]


def picture(trial: Any, side: int) -> Image.Image | None:
    """A trial's image drawn again, if it has the pixels that the judge saw."""
    draw = draw_scene if trial["source"] == SCENES else draw_file
    try:
        image = draw(*trial["picture"])
    except UserError:
        return None
    if pd.notna(trial["pixels"]) and pixel_digest(image) != trial["pixels"]:
        return None
    image.thumbnail((side, side))
    return image


def first(trials: pd.DataFrame, otherwise: Params | None = None) -> Specimen:
    """The first image of these trials. With none, the first scene of `otherwise`, unasked."""
    if trials.empty:
        planned = protocol.scene_trials(otherwise or Params(source=None), range(1))
        field, labels = planned[0].facts["suspect_field"], planned[0].facts["labels"]
        prompts = {
            f"The {words.title(each.condition)} (there is no system message)": each.prompt
            for each in planned
            if each.condition in _COMPARED and field in each.facts["fields"]
        }
        return Specimen(draw_scene(0), _caption("The first scene", labels, field), trials, prompts)
    trial = trials.iloc[0]
    field, own = trial["suspect_field"], trials[trials["item"] == trial["item"]]
    is_asked = own["fields"].map(lambda asked: field in asked)
    shown = own[own["condition"].isin(_COMPARED) & is_asked]
    name = "The first scene" if trial["source"] == SCENES else f"The first image, {trial['item']}"
    return Specimen(picture(trial, 512), _caption(name, trial["labels"], field), shown, {})


def _caption(name: str, labels: dict[str, str], field: str) -> str:
    return f"{name}. " + (
        f"Its label is “{labels[field]}”." if field in labels else "It has no label."
    )
