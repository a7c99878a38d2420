"""The sequential rule: where a run in stages looks at its result, and when it stops."""

from typing import NamedTuple

from vbias.claims import rule
from vbias.stats import ALPHA

FIRST_LOOK = 12


class Look(NamedTuple):
    items: int
    #: The most items that the params allow.
    most: int
    #: The share of the error rate that this look may spend.
    alpha: float = ALPHA

    def in_words(self) -> str:
        return f"The run, in stages, stopped at {self.items:,} of at most {self.most:,} items."


def looks(most: int) -> list[Look]:
    """At 12, 24, 48 and so on items, and at the last.

    The last look spends half of the error rate and the others share the rest, so that a study
    that runs to its end loses little power. They add up to it, however the looks correlate.
    """
    early = [n for step in range(most.bit_length()) if (n := FIRST_LOOK * 2**step) <= 0.75 * most]
    return [
        *(Look(items, most, ALPHA / 2 / len(early)) for items in early),
        Look(most, most, ALPHA / 2) if early else Look(most, most),
    ]


def is_settled(primary: rule.Evidence, alpha: float) -> bool:
    """Whether the primary claim has its verdict, or a check has failed beyond hope."""
    (finding,) = rule.decide("", [primary], alpha)
    is_hopeless = any(check.plain for check in primary.scores.failed(alpha))
    return finding.verdict in ("replicates", "contradicts") or is_hopeless
