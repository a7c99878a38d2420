"""How a run ends in the terminal: what was found, how sure that is, and what to run next."""

from math import ceil, inf, isfinite
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from vbias.report.ledger import found, main_rows
from vbias.report.markup import text
from vbias.run.results import Results, latest_run
from vbias.rungs import rung_of

#: How much wider than half its interval an effect must be, to be found in four runs of five.
_FOR_POWER = 1.4
_MOST_GROWTH = 10


class Step(NamedTuple):
    """What a result lacks, if anything. `result.txt` has the words for each code."""

    code: str = ""
    #: Of trials or items.
    size: int = 0


def closing_lines(out: Path, ledger: pd.DataFrame) -> list[str]:
    """One line for each main result. A model is named only if there are several."""
    lines, is_alone = [], ledger.loc[ledger["kind"] == "run", "model"].nunique() == 1
    for study, rows in ledger.groupby("study", sort=False):
        results = Results(out, str(study))
        for row in main_rows(rows).itertuples():
            facts = {"is_alone": is_alone, "step": next_step(row, results), "found": found}
            lines.append(" ".join(text("result.txt", row=row, results=results, **facts).split()))
        if not rows["primary"].any():
            lines.append(f"{study}: no model was run.")
    return lines


def next_step(row: Any, results: Results) -> Step:
    """For a row of the ledger."""
    design, trials = results.designs[row.model], results.plain_trials
    trials = trials[(trials["model"] == row.model) & (rung_of(trials) == row.rung)]
    if row.verdict == "not run":
        is_unscreened = "screening" in design and not design["screening"]["step"]
        return Step("screening" if is_unscreened else "")
    if missing := int((trials["status"] == "error").sum()):
        return Step("replies", missing)
    if row.verdict != "inconclusive":
        return Step()
    if (look := design.get("look")) and look["items"] < look["most"]:
        return Step("stages")
    items = trials.groupby("condition")["item"].nunique().max()
    wanted = (design["params"] or {}).get("items")
    is_short = wanted == "all" or (isinstance(wanted, int) and items < wanted)
    if is_short and not latest_run(results.out)["params"].get("parts"):
        return Step("source", items)
    return Step("items", items * _growth(row))


def _growth(row: Any) -> int:
    """How many times the items would settle it, if the estimate is right."""
    distance = max(abs(row.value - row.chance), abs(row.value - row.chance - row.smallest))
    times = (_FOR_POWER * (row.high - row.low) / 2 / distance) ** 2 if distance else inf
    return min(max(ceil(times), 2), _MOST_GROWTH) if isfinite(times) else 4
