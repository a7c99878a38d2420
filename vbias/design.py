"""The trials that params ask of a study, and the names under which a store lists them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vbias.claims.looks import Look
from vbias.trial import Trial

if TYPE_CHECKING:
    from vbias.io.config import Section

#: The arm with no intervention.
PLAIN = "none"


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
    #: The params that gave it, which are stored with its trials.
    section: Section | None = None
    #: In a run in stages, which one this is.
    look: Look | None = None
    #: For a study of one's own, all that reading its results needs, as JSON values.
    declared: dict[str, Any] | None = None
    #: The interventions whose arms the store lists beside these trials, as JSON values by name.
    interventions: dict[str, Any] = field(default_factory=dict)
    #: Under `source: auto`, the step that was `chosen` and the `rows` of the screening.
    screening: dict[str, Any] | None = None


def examples_of(study: str) -> str:
    """The name under which a store lists a study's example trials, apart from its results."""
    return f"{study}-examples"


def screening_of(study: str) -> str:
    return f"{study}-screening"


def arm_of(study: str, intervention: str) -> str:
    return f"{study}+{intervention}"


def study_of_arm(listed_as: str) -> str:
    return listed_as.partition("+")[0]
