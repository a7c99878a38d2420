"""The keys that every study has in a params file."""

from typing import Annotated, Any, Literal

from pydantic import Field

from vbias.claims.looks import FULL_LOOK
from vbias.io.config import ANY_CASE, Count, Section

PROFILE = "profile"


def items_or(usual: int | None, **limits: Any) -> Any:
    """The field `items`, which for a profile is by default enough to settle one."""
    return Field(
        default_factory=lambda given: FULL_LOOK if given.get("trials") == PROFILE else usual,
        **limits,
    )


class StudySection(Section):
    #: `profile` asks only the trials that the study's measures need.
    trials: Annotated[Literal["all", "profile"], ANY_CASE] = "all"
    #: Under `until: settled`, a local model on a CPU takes no look with more items.
    items_on_cpu: Count | None = None

    @property
    def is_brief(self) -> bool:
        return self.trials == PROFILE
