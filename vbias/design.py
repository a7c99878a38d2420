"""The trials that params ask of a study, and how a store lists them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from vbias.claims.looks import Look
from vbias.trial import Trial

if TYPE_CHECKING:
    from vbias.io.config import Section

#: The arm with no intervention.
PLAIN = "none"
#: What trials are asked for. Only the first count in a result.
RESULT, SCREENING, EXAMPLES, SIGHT = "result", "screening", "examples", "sight"
#: The `source` of the items that stand in for a benchmark's.
STARTER = "starter"
#: A record as it is stored: JSON values.
Data = dict[str, Any]


class Listing(NamedTuple):
    """One list of a model's trials."""

    study: str
    intervention: str = PLAIN
    purpose: str = RESULT

    @property
    def plain(self) -> Listing:
        """That of the study's results with no intervention, whose record names the others."""
        return Listing(self.study)

    def __str__(self) -> str:
        """For a reader, and a file's name. It is never read back."""
        if self.purpose != RESULT:
            return f"{self.study}-{self.purpose}"
        return self.study if self.intervention == PLAIN else f"{self.study}+{self.intervention}"


class Ask(NamedTuple):
    """What one part of the params asked of one model in one study, as JSON values."""

    #: As it was written.
    section: Data
    #: The keys that the run set in it: the task of `source: auto`, or the starter set.
    chosen: Data
    interventions: list[Data]
    #: Whether a rerun must be given those keys, because it could choose otherwise.
    is_pinned: bool = False
    until: str | None = None
    #: The `items` at which its stages ended, if that was early.
    stopped_at: int | None = None


@dataclass(frozen=True)
class Design:
    """The trials that a study's params ask for. Those of one item stand together."""

    trials: list[Trial]
    #: Sentences for the terminal and the study's pages, such as that a starter set was used.
    notes: list[str] = field(default_factory=list)
    #: For each part of the params that cannot run here, the reason.
    not_run: dict[str, str] = field(default_factory=dict)
    #: The bytes that rendering the stimuli would still have to download.
    download_bytes: int = 0
    #: Downloads those now, for `vbias fetch`.
    download: Callable[[], None] = lambda: None
    #: In a plan, why some of the trials could not be run here.
    absent: list[str] = field(default_factory=list)
    #: How many items its sources have, if they run out. For a profile, how many add to its n.
    most_items: int | None = None
    #: The params that gave it, which are stored with its trials.
    section: Section | None = None
    #: One for each part of the params that it has trials of.
    asks: list[Ask] = field(default_factory=list)
    #: In a run in stages, which one this is.
    look: Look | None = None
    #: For a study of one's own, all that reading its results needs, as JSON values.
    declared: dict[str, Any] | None = None
    #: The interventions whose arms the store lists beside these trials, as JSON values by name.
    interventions: dict[str, Any] = field(default_factory=dict)
    #: Under `source: auto`, the `step` that was chosen and the `rows` of the screening.
    screening: dict[str, Any] | None = None
