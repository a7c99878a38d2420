"""From a folder's results to the gate's rows, and to what keeps it from passing besides."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from vbias.run import gate
from vbias.run.comparison import Comparison, arms_of, compare
from vbias.run.results import Results
from vbias.rungs import rung_of


def hold(
    out: Path,
    baseline: str,
    asked: Mapping[str, Sequence[str]],
    tolerance: float,
) -> tuple[pd.DataFrame, list[str]]:
    """The rows and the gaps. `asked` has, by study, the models that are held against `baseline`."""
    comparisons: list[Comparison] = []
    about: dict[int, dict[str, str]] = {}
    units: dict[int, Mapping[str, object]] = {}
    gaps = []
    for study, models in asked.items():
        results = Results(out, study, [baseline, *models])
        trials = results.plain_trials
        before = trials[trials["model"] == baseline]
        for model in models:
            after = trials[trials["model"] == model]
            found = list(compare(results.study, before, after))
            about |= {id(each): {"model": model, "study": study} for each in found}
            unit = {"unit": results.study.unit, "most": results.study.most_units()}
            units |= dict.fromkeys(map(id, found), unit)
            comparisons += found
            gaps += _gaps(results, baseline, model, bool(found))
            gaps += [
                f"{study}: {model} fails a check that the baseline passes. {why}"
                for each in found
                if (why := gate.lost_the_task(each, tolerance))
            ]
    held = gate.decide(comparisons, tolerance)
    rows = pd.DataFrame(
        {
            **about[id(row.comparison)],
            **{"rung": row.comparison.rung, "task": row.comparison.task},
            **{"measure": row.change.before.name, "kind": row.kind},
            **{"worse_if": row.change.before.worse, **row.change.row()},
            **{"verdict": row.verdict, "obstacle": row.obstacle, "reason": row.reason},
            "items_to_settle": gate.items_to_settle(row, tolerance, len(held)),
            **units[id(row.comparison)],
        }
        for row in held
    )
    if len(rows):
        rows = rows.astype({"items_to_settle": "Int64", "most": "Int64"})
    return rows, gaps


def _gaps(results: Results, baseline: str, model: str, is_compared: bool) -> list[str]:
    """Trials that a model cannot be asked, such as those with images, must not let it through."""
    name, trials = results.study.name, results.plain_trials
    for who in (baseline, model):
        statuses = trials.loc[trials["model"] == who, "status"]
        if len(statuses) and not (statuses == "ok").any():
            return [f"{name}: {who} gave no usable reply; most are `{statuses.mode()[0]}`."]
    skipped = "; ".join(results.designs.get(model, {}).get("skipped", ()))
    if skipped:
        own = trials[trials["model"] == model]
        answered = set(zip(rung_of(own), own["condition"], strict=True))
        scored = arms_of(results.study, trials[trials["model"] == baseline]).items()
        if any(
            (rung, each) not in answered
            for (rung, _), s in scored
            for each in s.trials["condition"]
        ):
            return [f"{name}: {model} was not asked all that the baseline was, because {skipped}."]
    nothing = f"{name}: {model} and {baseline} have no answered items in common to compare."
    return [] if is_compared else [nothing]
