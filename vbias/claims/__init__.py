"""The claims ledger: what a paper says, what we find, and the verdict that follows."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from math import nan
from pathlib import Path
from typing import Literal, get_args

import pandas as pd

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
    #: Why the experiment did not work, each as "obstacle: sentence". `reason` gives the first.
    failed_checks: str = ""
    #: What stands between an inconclusive claim and a verdict, in a few words.
    obstacle: str = ""
    #: The value that chance gives.
    chance: float = nan
    #: The share of the contrast's trials that have a usable reply.
    usable: float = nan
    #: Whether the claim is about something that we added to the paper's experiment.
    extension: bool = False
    #: Empty, since a claim is judged only on the paper's task and answer form.
    rung: str = ""


COLUMNS = ["study", *(column.name for column in fields(Finding))]


def ledger(study: str, findings: Iterable[Finding]) -> pd.DataFrame:
    rows = [{"study": study, **vars(each)} for each in findings]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"primary": bool, "extension": bool})


def rounds_to(ours: float, printed: float, decimals: int) -> bool:
    """Whether our number gives the printed digits. A tie may have been rounded either way."""
    return abs(ours - printed) <= 0.5 * 10.0**-decimals * (1 + 1e-8)


def write_ledger(findings: Iterable[Finding], path: Path) -> None:
    path.write_text(json.dumps(ledger("", findings).iloc[:, 1:].to_dict("records")), "utf-8")


def read_ledger(path: Path) -> list[Finding]:
    return [Finding(**row) for row in json.loads(path.read_text("utf-8"))]


def ledger_path(out: Path, study: str) -> Path:
    """Where a build keeps one study's verdicts on the run, for its pages to read."""
    return out / ".build" / "claims" / f"{study}.run.json"
