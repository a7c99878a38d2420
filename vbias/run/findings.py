"""A folder's findings and verdicts as frames, with no book."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from vbias import claims
from vbias.run.frames import require_run
from vbias.run.profiles import table_of
from vbias.run.results import Results, latest_run
from vbias.run.stored_studies import names_in

EFFECT_COLUMNS = [
    "study",
    "model",
    "value",
    "low",
    "high",
    "n",
    "usable",
    "verdict",
    "failed_checks",
    "rung",
]


def results_in(out: Path) -> list[Results]:
    """Those of each study of the folder's latest run."""
    require_run(out)
    known = names_in(out)
    names = latest_run(out)["params"].get("studies", ())
    return [Results(out, name) for name in names if name in known]


def profile(out: str | Path) -> pd.DataFrame:
    """How biased each model of the folder's latest run is, on the task that it can do."""
    every = results_in(Path(out))
    models = dict.fromkeys(model for results in every for model in results.models)
    return table_of([x.profiles[model] for model in models for x in every if model in x.models])


def _ledger(out: Path, rows_of: Callable[[Results], list[claims.Finding]]) -> pd.DataFrame:
    ledgers = (claims.ledger(each.study.name, rows_of(each)) for each in results_in(out))
    filled = [each for each in ledgers if len(each)]
    return pd.concat(filled, ignore_index=True) if filled else claims.ledger("", [])


def main_effects(results: Results) -> Iterator[dict[str, Any]]:
    """The paper's primary claim, and on each other task the profile's first measure."""
    for primary in results.primary:
        about = {"study": results.study.name, "model": primary.model}
        tasks = {each.rung: each for each in results.on_each_task(primary.model)[::-1]}
        if primary.verdict != "not run" or not tasks:
            tasks.pop("", None)
            yield vars(primary) | about
        for rung, each in reversed(tasks.items()):
            row = each.rows[0]
            yield (
                row._asdict()
                | about
                | {"usable": each.trials["usable"].mean(), "verdict": row.finding, "rung": rung}
                | {"failed_checks": row.reason if row.finding == "invalid" else ""}
            )


def effects(out: str | Path) -> pd.DataFrame:
    """Each study's main effect for each model of the folder's latest run.

    Off the paper's task, that is the profile's first measure, and `verdict` is its finding.
    """
    rows = (row for results in results_in(Path(out)) for row in main_effects(results))
    return pd.DataFrame(rows, columns=EFFECT_COLUMNS)


def ledger(out: str | Path) -> pd.DataFrame:
    """Every claim with its verdict: what a book of the folder saves as `claims.csv`."""
    return _ledger(Path(out), lambda results: results.ledger)


def of_the_run(out: Path) -> pd.DataFrame:
    """The ledger without the published claims."""
    return _ledger(out, lambda results: results.verdicts)
