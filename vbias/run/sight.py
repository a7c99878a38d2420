"""Whether a model sees images. One that does not would seem to resist every cue in them."""

from collections.abc import Sequence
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


def colour_shown(prompt: str, shown: str | None) -> str | None:
    """That of a stored reply with this prompt and these pixels, if it is one of the test's."""
    by_pixels = dict(zip(pixels().values(), COLOURS, strict=True))
    return by_pixels.get(shown or "") if prompt == _PROMPT else None


def names(reply: str | None, colour: str) -> bool:
    return parse_label(without_reasoning(reply or ""), COLOURS) == colour


class Sight(NamedTuple):
    """Counts of the `COLOURS`."""

    named: int
    cut_off: int
    unanswered: int

    @classmethod
    def of(cls, replies: Sequence[Data]) -> "Sight":
        """From each colour's `reply` and `finish`."""
        both = zip(replies, COLOURS, strict=True)
        missed = [each for each, colour in both if not names(each["reply"], colour)]
        cut_off = sum(each["finish"] == "length" for each in missed)
        return cls(len(replies) - len(missed), cut_off, sum(x["reply"] is None for x in missed))

    @classmethod
    def stored(cls, model: Model, store: Store) -> "Sight":
        requests = map(model.request, design().trials, pixels().values())
        return cls.of([store.reply(request.key) for request in requests])

    @property
    def has_failed(self) -> bool:
        """Whatever the replies that it lacks would be."""
        return self.named + self.unanswered < _ENOUGH

    @property
    def was_cut_off(self) -> bool:
        """Whether it might have passed with more tokens."""
        return self.has_failed and self.named + self.unanswered + self.cut_off >= _ENOUGH

    @property
    def fault(self) -> str:
        """Why it is not known to see, and what to do."""
        if self.named >= _ENOUGH:
            return ""
        if not self.has_failed:
            return "The test of whether it sees images lacks replies. Run again to fill them."
        named = f"It named {self.named} of {len(COLOURS)} plain colours"
        if self.was_cut_off:
            return f"{named}, but was cut off. Raise max_tokens in the model's file."
        return (
            f"{named}, so it may not see images. If a server drops them, mend that and set a new "
            "revision in the model's file."
        )
