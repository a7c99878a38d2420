"""From a folder's results to the gate's rows, and to what keeps it from passing besides."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from vbias.run import gate
from vbias.run.comparison import Comparison, compare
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
    about: dict[int, dict[str, str]] = {}
    every, gaps = [], []
    for study, models in asked.items():
        results = Results(out, study, [baseline, *models])
        trials = results.plain_trials
        before = trials[trials["model"] == baseline]
        for model in models:
            found = list(compare(results.study, before, trials[trials["model"] == model]))
            for each in found:
                about[id(each)] = {"model": model, "study": study, "unit": results.study.unit}
                is_whole = _is_whole(each, results, baseline)
                every.append(gate.Tested(each, alphas.get(study, ALPHA), is_whole))
            gaps += _gaps(results, baseline, model, bool(found))
    rows = pd.DataFrame(
        {
            **about[id(row.tested.comparison)],
            **{"rung": row.tested.comparison.rung, "task": row.tested.comparison.task},
            **{"measure": row.change.before.name, "group": row.change.before.group},
            **{"kind": row.kind, "worse_if": row.change.before.worse},
            **row.change.row(row.tested.alpha),
            **{"tolerance": row.tolerance, "all_that_exist": row.tested.is_whole},
            **{"verdict": row.verdict, "obstacle": row.obstacle, "reason": row.reason},
        }
        for row in gate.decide(every, tolerance)
    )
    return rows, gaps


def _is_whole(each: Comparison, results: Results, baseline: str) -> bool:
    """Whether it has every item of its source, or every unit that they have."""
    trials, design = each.before.trials, results.designs[baseline]
    if trials[results.study.unit].nunique() == results.study.most_units():
        return True
    most, asked = design.get("most_items"), design["params"]["items"]
    if not (most and (not isinstance(asked, int) or asked >= most)):
        return False
    # Beside a source that has run out, a larger one gives all that was asked of it.
    return bool(not isinstance(asked, int) or trials["item"].nunique() <= max(most, asked - 1))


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
        pools = results.study.pools(trials[trials["model"] == baseline]).items()
        if any(
            (rung, each) not in answered
            for (rung, _), pool in pools
            for each in pool["condition"][pool["accuracy"].notna()]
        ):
            return [f"{name}: {model} was not asked all that the baseline was, because {skipped}."]
    nothing = f"{name}: {model} and {baseline} have no answered items in common to compare."
    return [] if is_compared else [nothing]
