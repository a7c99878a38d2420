"""Where a run in stages looks at its result, and what each look may spend of the error rate."""

from typing import NamedTuple

from vbias.stats import ALPHA

FIRST_LOOK = 12
#: The first look at which a model that never errs can be shown to be clear.
FULL_LOOK = 96


class Look(NamedTuple):
    items: int
    #: The most items that the params allow.
    most: int
    #: The share of the error rate that this look may spend.
    alpha: float = ALPHA
    #: Whether a run that was stored in an earlier format ended here, as its reruns then do.
    is_kept: bool = False

    def in_words(self) -> str:
        return f"The run stopped at {self.items:,} of {self.most:,} items." * (
            self.items < self.most
        )


def _alpha(items: int) -> float:
    """The three early looks share a fifth, and so do all the later ones, each half of the last."""
    if items == FULL_LOOK:
        return 0.6 * ALPHA
    return 0.2 * ALPHA * (1 / 3 if items < FULL_LOOK else FULL_LOOK / items)


def looks(most: int) -> list[Look]:
    """At 12, 24, 48 and so on items, and at the last, which takes the place of the nearest.

    What a look spends does not depend on `most`. So the looks add up to the error rate however they
    correlate, and however often a run is made longer.
    """
    early = [n for step in range(most.bit_length()) if (n := FIRST_LOOK * 2**step) <= 0.75 * most]
    last = Look(most, most, _alpha(FIRST_LOOK * 2 ** len(early)))
    return [*(Look(items, most, _alpha(items)) for items in early), last]


def next_size(items: int, available: int | None = None) -> int | None:
    """The `items` to which a run of so many can go on, if there are enough for a new look."""
    wanted = max(FULL_LOOK, FIRST_LOOK * 2 ** len(looks(items)))
    size = min(wanted, available or wanted)
    return size if len(looks(size)) > len(looks(items)) else None
