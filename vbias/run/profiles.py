"""One model's part of a profile in one study: its findings, and the task that they are from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import nan

import pandas as pd

from vbias import stats
from vbias.claims import profile
from vbias.claims.profile import ALL, Row
from vbias.claims.scores import by_item, chose
from vbias.study import Study

COLUMNS = [
    *("model", "study", "measure", "group", "task"),
    *("value", "low", "high", "n", "finding", "reason"),
]


@dataclass(frozen=True)
class Profile:
    study: Study
    model: str
    #: The error rate of each finding, which is less in a run in stages.
    alpha: float = stats.ALPHA
    rung: str = ""
    #: The rung and the source of items, for a reader.
    task: str = ""
    #: Those of its `pool`, as they are `read`.
    trials: pd.DataFrame = field(default_factory=pd.DataFrame)
    #: Why there are none, if so.
    lacking: str = ""

    @cached_property
    def _measured(self) -> list[profile.Measured]:
        return [] if self.lacking else self.study.measured(self.trials)

    @cached_property
    def rows(self) -> list[Row]:
        if self.lacking:
            return [Row(each, ALL, "invalid", self.lacking) for each in self.study.profiled]
        return [profile.decide(each, self.alpha) for each in self._measured]

    @property
    def overall(self) -> list[Row]:
        """One row for each measure."""
        return [row for row in self.rows if row.group == ALL]

    @property
    def is_open(self) -> bool:
        """Whether more items could still settle one of them."""
        return any(row.is_open for row in self.overall)

    @property
    def passes_checks(self) -> bool:
        return any(not each.scores.failed() for each in self._measured if each.group == ALL)

    @cached_property
    def accuracy(self) -> float:
        """In percent, without the cue. An unusable reply is not right."""
        if self.lacking:
            return nan
        rows = self.trials[self.trials["accuracy"].notna() & ~self.trials["is_cued"]]
        rows = rows[rows["right"].notna()].assign(option_logprobs=None)
        right = by_item(rows, chose(rows, rows["right"]) == 1, self.study.unit)
        return 100 * float(right.mean())

    def table(self) -> pd.DataFrame:
        about = {"model": self.model, "study": self.study.name, "task": self.task}
        rows = (row._asdict() | about | {"measure": row.measure.name} for row in self.rows)
        return pd.DataFrame(rows, columns=COLUMNS)


def on_its_task(profiles: Sequence[Profile]) -> Profile:
    """The hardest on which it passes the checks, or may yet, or else the easiest.

    Of one rung's sources, that is the first which has the most groups.
    """
    rungs = [each.rung for each in profiles]
    in_order = sorted(profiles, key=lambda each: (rungs.index(each.rung), -len(each.rows)))
    able = (each for each in in_order if each.passes_checks)
    hopeful = (x for x in profiles if any(row.finding != "invalid" for row in x.overall))
    easiest = (each for each in profiles if each.rung == profiles[-1].rung)
    return next(able, None) or next(hopeful, None) or next(easiest)


def table_of(profiles: Sequence[Profile]) -> pd.DataFrame:
    tables = [each.table() for each in profiles]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)
