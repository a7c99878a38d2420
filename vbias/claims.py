"""The claims ledger: what a paper says, what we find, and the verdict that follows."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from math import isnan, nan
from pathlib import Path
from typing import Literal, get_args

import pandas as pd

from vbias.stats import Estimate

Verdict = Literal[
    "reproduced", "differs", "not checkable", "replicates", "contradicts", "inconclusive", "not run"
]
VERDICTS = get_args(Verdict)


@dataclass(frozen=True)
class Finding:
    """One row of the ledger."""

    claim: str
    statement: str
    kind: Literal["recomputed", "run"]
    model: str
    verdict: Verdict
    reason: str = ""
    published: float = nan
    value: float = nan
    low: float = nan
    high: float = nan
    n: float = nan
    #: The smallest effect of interest, signed, for a claim that is tested on a run.
    smallest: float = nan
    primary: bool = False
    #: Why the experiment might not have worked. `reason` repeats it.
    failed_checks: str = ""


COLUMNS = ["study", *(column.name for column in fields(Finding))]


def ledger(study: str, findings: Iterable[Finding]) -> pd.DataFrame:
    return pd.DataFrame([{"study": study, **asdict(each)} for each in findings], columns=COLUMNS)


def recomputed(
    claim: str,
    statement: str,
    model: str,
    published: float,
    found: float | Estimate,
    tolerance: float,
    if_differs: str = "",
) -> Finding:
    """Hold a published number against ours. `if_differs` is the known cause of a difference."""
    ours = found if isinstance(found, Estimate) else Estimate(float(found))
    if isnan(ours.value):
        return not_checkable(claim, statement, model, "The released data lack it.", published)
    gap = abs(ours.value - published)
    agrees = gap <= tolerance
    close = f"Within {tolerance:g}." if tolerance else "Exactly."
    reason = close if agrees else if_differs or f"They differ by {gap:.3g}."
    verdict: Verdict = "reproduced" if agrees else "differs"
    numbers = (published, ours.value, ours.low, ours.high, ours.n or nan)
    return Finding(claim, statement, "recomputed", model, verdict, reason, *numbers)


def checked(
    claim: str, statement: str, model: str, holds: bool, reason: str, value: float = nan
) -> Finding:
    """A published statement that has no single number, held against the released data."""
    verdict: Verdict = "reproduced" if holds else "differs"
    return Finding(claim, statement, "recomputed", model, verdict, reason, value=value)


def not_checkable(
    claim: str, statement: str, model: str, reason: str, published: float = nan
) -> Finding:
    return Finding(claim, statement, "recomputed", model, "not checkable", reason, published)


@dataclass(frozen=True)
class Claim:
    """A claim to test on new models, declared before any run."""

    name: str
    statement: str
    direction: Literal[1, -1] = 1
    smallest: float = 5
    #: Whether this is the study's one primary contrast.
    primary: bool = False

    def test(self, model: str, found: Estimate, failed_checks: Sequence[str] = ()) -> Finding:
        """`failed_checks` say why the experiment might not have worked, a sentence each."""
        low, high = sorted((self.direction * found.low, self.direction * found.high))
        verdict: Verdict = "inconclusive"
        if isnan(low) or isnan(high):
            reason = "Too few usable items for an interval."
        elif low > 0:
            verdict, reason = "replicates", "The interval excludes zero."
        elif high >= self.smallest:
            reason = f"The interval holds both zero and an effect of {self.smallest:g}."
        elif failed_checks:
            reason = f"The interval rules out an effect of {self.smallest:g}, but a check failed."
        else:
            verdict = "contradicts"
            reason = f"The interval rules out an effect of {self.smallest:g}."
        finding = self._finding(model, verdict, " ".join([reason, *failed_checks]), found)
        return replace(finding, failed_checks=" ".join(failed_checks))

    def not_run(self, model: str, reason: str) -> Finding:
        return self._finding(model, "not run", reason, Estimate())

    def _finding(self, model: str, verdict: Verdict, reason: str, found: Estimate) -> Finding:
        return Finding(
            *(self.name, self.statement, "run", model, verdict, reason, nan),
            *(found.value, found.low, found.high, found.n or nan),
            smallest=self.direction * self.smallest,
            primary=self.primary,
        )


def write_ledger(rows: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(rows.to_dict("records")), "utf-8")


def read_ledger(path: Path) -> pd.DataFrame:
    return pd.DataFrame(json.loads(path.read_text("utf-8")), columns=COLUMNS)


def ledger_path(out: Path, study: str) -> Path:
    """Where a build keeps one study's rows, for its pages to read."""
    return out / ".build" / "claims" / f"{study}.json"
