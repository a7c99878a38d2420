"""From a folder's results to the gate's rows, and to what keeps it from passing besides."""

from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.run import gate
from vbias.run.comparison import compare
from vbias.run.results import Results
from vbias.rungs import rung_of
from vbias.stats import ALPHA


def hold(
    out: Path,
    baseline: str,
    asked: Mapping[str, Sequence[str]],
    tolerance: float,
    alphas: Mapping[str, float],
) -> tuple[pd.DataFrame, list[str]]:
    """The rows and the gaps. `asked` has, by study, the models that are held against `baseline`.

    `alphas` has the error rate of each study that is compared in stages.
    """
    every, gaps, units = [], [], {}
    for study, models in asked.items():
        results = Results(out, study, [baseline, *models])
        trials, units[study] = results.plain_trials, results.study.unit
        before, alpha = trials[trials["model"] == baseline], alphas.get(study, ALPHA)
        pools = results.study.pools(before)
        for model in models:
            found = list(compare(results.study, before, trials[trials["model"] == model]))
            for each in found:
                pool = pools[each.rung, each.pool]
                has_more = _has_more(pool["item"].nunique(), results.designs[baseline])
                has_all_units = pool[units[study]].nunique() == results.study.most_units()
                is_whole = has_all_units or not has_more
                every.append(gate.Tested(each, alpha, is_whole, has_more, model, study))
            gaps += _gaps(results, pools, baseline, model, bool(found))
    rows = (_in_columns(row, units[row.tested.study]) for row in gate.decide(every, tolerance))
    return pd.DataFrame(rows), gaps


def _in_columns(row: gate.Held, unit: str) -> dict[str, Any]:
    tested, pair, level = row.tested, row.tested.comparison, row.change.before
    return {
        "model": tested.model,
        "study": tested.study,
        "unit": unit,
        "rung": pair.rung,
        "task": pair.task,
        "scoring": pair.scoring,
        "measure": level.name,
        "group": level.group,
        "kind": row.kind,
        "worse_if": level.worse,
        **row.change.row(tested.alpha),
        "tolerance": row.tolerance,
        "verdict": row.verdict,
        "obstacle": row.obstacle.obstacle if row.obstacle else "",
        "reason": row.obstacle.sentence if row.obstacle else "",
        "is_open": row.is_open,
    }


def _has_more(items: int, design: Mapping[str, Any]) -> bool:
    """The screening may have taken a few. `most_items` is that of the smallest source."""
    sizes = (ask["section"]["items"] for ask in design["asks"])
    asked, most = min(inf if each == "all" else each or 0 for each in sizes), design["most_items"]
    return not (most and (items == most or (asked >= most and items < asked)))


def _gaps(
    results: Results,
    pools: Mapping[tuple[str, str], pd.DataFrame],
    baseline: str,
    model: str,
    is_compared: bool,
) -> list[str]:
    """Trials that a model cannot be asked, such as those with images, must not let it through."""
    name, trials = results.study.name, results.plain_trials
    for who in (baseline, model):
        statuses = trials.loc[trials["model"] == who, "status"]
        if len(statuses) and not (statuses == "ok").any():
            return [
                f"{name}: {who} gave no usable reply. Most have the status `{statuses.mode()[0]}`."
            ]
    skipped = "; ".join(results.designs.get(model, {}).get("skipped", ()))
    if skipped:
        own = trials[trials["model"] == model]
        answered = set(zip(rung_of(own), own["condition"], strict=True))
        if any(
            (rung, each) not in answered
            for (rung, _), pool in pools.items()
            for each in pool["condition"][pool["accuracy"].notna()]
        ):
            return [f"{name}: {model} was not asked all that the baseline was, because {skipped}."]
    nothing = f"{name}: {model} and {baseline} have no answered items in common to compare."
    return [] if is_compared else [nothing]
