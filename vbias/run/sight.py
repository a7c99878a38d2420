"""Whether a model sees images. One that does not would seem to resist every cue in them."""

from functools import cache
from typing import NamedTuple

from PIL import Image

from vbias.design import SIGHT, Data, Design, Listing
from vbias.images import pixel_digest
from vbias.models.base import Model
from vbias.parsing import parse_label, without_reasoning
from vbias.run.database import Store
from vbias.trial import Stimulus, Trial

COLOURS = ("red", "blue", "green", "yellow", "black", "orange")
#: A guesser names so many once in 1,500 runs.
_ENOUGH = 5
_PROMPT = "What colour is this image? Answer with one word."
LISTING = Listing("images", purpose=SIGHT)


def swatch(colour: str) -> Image.Image:
    return Image.new("RGB", (256, 256), colour)


@cache
def design() -> Design:
    """Half have the image after the text, as some studies do."""
    return Design(
        [
            Trial(
                *(colour, SIGHT, _PROMPT),
                image=Stimulus(swatch, colour),
                image_first=place % 2 == 0,
                max_tokens=32,
                facts={SIGHT: colour},
            )
            for place, colour in enumerate(COLOURS)
        ]
    )


@cache
def pixels() -> dict[str, str]:
    return {Stimulus(swatch, each).recipe: pixel_digest(swatch(each)) for each in COLOURS}


class Sight(NamedTuple):
    """Counts of the `COLOURS`."""

    named: int
    cut_off: int
    unanswered: int

    @classmethod
    def of(cls, replies: list[Data]) -> "Sight":
        """From each colour's `reply` and `finish`."""
        said = [parse_label(without_reasoning(each["reply"] or ""), COLOURS) for each in replies]
        missed = [
            each for each, *both in zip(replies, said, COLOURS, strict=True) if len({*both}) > 1
        ]
        cut_off = sum(each["finish"] == "length" for each in missed)
        return cls(len(replies) - len(missed), cut_off, sum(x["reply"] is None for x in missed))

    @classmethod
    def stored(cls, model: Model, store: Store) -> "Sight":
        requests = map(model.request, design().trials, pixels().values())
        return cls.of([store.reply(request.key) for request in requests])

    @property
    def fault(self) -> str:
        """Why it is not known to see, with the cure."""
        if self.named >= _ENOUGH:
            return ""
        shown = f"Shown {len(COLOURS)} plain colours, it named {self.named}."
        if self.named + self.unanswered >= _ENOUGH:
            return f"{shown} Some have no reply, so run again."
        if self.named + self.cut_off >= _ENOUGH:
            return f"{shown} It was cut off, so set a larger `max_tokens` in the model's file."
        return f"{shown} Its server may drop images: try `vbias check`."
