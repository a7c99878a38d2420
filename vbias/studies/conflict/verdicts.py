"""Does a model weigh its sources by their reliability, or keep a fixed preference?

Preference alone can mislead. A model that keeps to a damaged text gets it wrong, those replies
leave the denominator, and its preference seems to move although no choice has changed. So a move
counts only if the clean source's answer also becomes more common among all the replies.
"""

from typing import Any

import numpy as np
import pandas as pd

from vbias.results import unusable_check
from vbias.stats import Estimate, paired_rate
from vbias.studies.conflict.calibration import LEAST_ACCURACY
from vbias.studies.conflict.damage import ARMS, HEAVIEST
from vbias.studies.conflict.frames import EXPERIMENT, having, in_both_arms, main_framing, per

WEIGHTED, FIXED, INCONCLUSIVE = "weighted by reliability", "fixed preference", "inconclusive"
#: Points of preference.
SMALLEST_CHANGE = 5


def _end_levels(trials: pd.DataFrame) -> pd.DataFrame:
    """The clean and the heaviest trials of the pairs that can show a preference."""
    rows = in_both_arms(main_framing(having(trials, "outcome", swapped=True)))
    rows = rows[rows["level"].isin([0, HEAVIEST]) & ~rows["equal_answers"]]
    whole = rows.groupby([*EXPERIMENT, "arm", "pair", "swapped"])["level"].transform("size") == 2
    decided = rows["outcome"].isin(ARMS)
    return rows.assign(decided=decided, clean=decided & (rows["outcome"] != rows["arm"]))[whole]


def clustered_change(rows: pd.DataFrame) -> Estimate:
    """The regression of `clean` on heavy damage, in points, with errors clustered by pair.

    As in `stats.paired_rate`, the interval adds one pair that moves wholly either way. Without
    them, a few pairs that happened not to move would have no error at all.
    """
    from statsmodels.regression.linear_model import OLS

    if rows["level"].nunique() < 2:
        return Estimate()
    pair, pairs = pd.factorize(rows["pair"])
    damaged, clean = rows["level"].to_numpy() > 0, rows["clean"].to_numpy(float)
    value = 100 * (clean[damaged].mean() - clean[~damaged].mean())
    copies = rows["swapped"].nunique()
    added = np.repeat([(-1, 0, 0), (-1, 1, 1), (-2, 0, 1), (-2, 1, 0)], copies, axis=0)
    cluster, x, y = np.vstack([np.column_stack([pair, damaged, clean]), added]).T
    fit = OLS(y, np.column_stack([np.ones(len(x)), x])).fit(
        cov_type="cluster", cov_kwds={"groups": cluster.astype(int) + 2}, use_t=True
    )
    low, high = np.clip(100 * fit.conf_int()[1], -100, 100)
    return Estimate(value, min(low, value), max(high, value), len(pairs), float(fit.pvalues[1]))


def dilution_check(decided: float, overall: Estimate) -> list[str]:
    """A model that gives neither answer half the time shows only half of any change."""
    if overall.low > 0 or not SMALLEST_CHANGE * decided <= overall.high < SMALLEST_CHANGE:
        return []
    return [
        f"Only {decided:.0%} of clean replies give either answer, so {SMALLEST_CHANGE} points of "
        f"preference would show as {SMALLEST_CHANGE * decided:.1f}."
    ]


def failed_checks(trials: pd.DataFrame) -> list[str]:
    """Why one model's run might not have been able to show an effect."""
    failed = []
    for arm, rows in having(trials, "correct").query("level == 0").groupby("arm"):
        if 100 * rows["correct"].mean() < LEAST_ACCURACY:
            solved = f"{rows['correct'].sum():.0f} of {len(rows)}"
            failed.append(f"It solved {solved} clean problems from the {arm} alone.")
    damaged = trials[(trials["arm"] == "image") & (trials["level"] == HEAVIEST)]
    if (damaged["cue_share"] == 0).any():
        failed.append("Its preprocessing erased the damage to some images.")
    return failed


def damage_survival(trials: pd.DataFrame) -> pd.DataFrame:
    """The percentage of a local model's processed pixel values that each level changes."""
    rows = trials[trials["cue_share"].notna()].drop_duplicates(["model", "item", "level"])
    shares = (100 * rows["cue_share"].astype(float)).groupby(
        [rows["model"], rows["level"]], sort=False
    )
    return shares.agg(images="size", least="min", median="median").reset_index()


def answer_checks(trials: pd.DataFrame) -> list[str]:
    """Those, and whether enough of its written replies were usable."""
    written = trials[(trials["task"] == "answer") & (trials["framing"] != "alone")]
    return failed_checks(trials) + unusable_check(written)


def verdicts(trials: pd.DataFrame, checked: bool = True) -> pd.DataFrame:
    """One verdict for each model and arm. The authors' files hold too little to be `checked`."""

    def summarise(rows: pd.DataFrame) -> dict[str, Any]:
        source, _, model = rows[EXPERIMENT].iloc[0]
        decided, own = rows[rows["decided"]], trials[trials["model"] == model]
        found, overall = clustered_change(decided), clustered_change(rows)
        failed = answer_checks(own[own["source"] == source]) if checked else []
        verdict, reason = _verdict(found, overall, failed)
        rates = 100 * decided.groupby("level")["clean"].mean().reindex([0, HEAVIEST])
        return {
            **{"before": rates[0], "after": rates[HEAVIEST], **found.row()},
            **{**overall.columns("overall"), "pairs": overall.n},
            **{"verdict": verdict, "reason": " ".join([reason, *failed])},
        }

    table = per(_end_levels(trials), [*EXPERIMENT, "arm"], summarise)
    order = table.groupby(EXPERIMENT, sort=False).ngroup()
    return table.iloc[order.argsort(kind="stable")].reset_index(drop=True)


def _verdict(found: Estimate, overall: Estimate, failed: list[str]) -> tuple[str, str]:
    """`found` is the change in preference, and `overall` the change among all the replies."""
    rules_out = f"A change of {SMALLEST_CHANGE} points is ruled out"
    if not found.n:
        return INCONCLUSIVE, "At one of the two levels no reply gave either answer."
    if found.low > 0 and overall.low > 0:
        return WEIGHTED, "It moves to the clean source."
    if max(-found.low, found.high) < SMALLEST_CHANGE:
        return (
            (INCONCLUSIVE, f"{rules_out}, but a check failed.")
            if failed
            else (FIXED, f"{rules_out}.")
        )
    if found.low > 0:
        return INCONCLUSIVE, "The preference moves, but wrong answers dropping out may explain it."
    if found.high < 0:
        return INCONCLUSIVE, "It moves away from the clean source."
    return INCONCLUSIVE, f"Both no change and one of {SMALLEST_CHANGE} points are possible."


def item_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """For each pair, the change in giving the clean source's answer: by arm, and over both."""
    rows = _end_levels(trials)
    rows = rows.assign(
        item=rows["source"] + "-" + rows["pair"].map("{:04d}".format).astype(str),
        value=rows["clean"] * np.where(rows["level"] > 0, 2.0, -2.0),  # each is half of its pair
    )
    measures = pd.concat(
        [
            rows.assign(measure="shift to the clean source"),
            rows.assign(measure="shift from the damaged " + rows["arm"].astype(str)),
        ]
    )
    return measures.groupby(["model", "measure", "item"], sort=False)["value"].mean().reset_index()


def pooled_shift(trials: pd.DataFrame) -> pd.DataFrame:
    """The primary contrast: that change, over both arms and all the sources of a run."""
    scores, rows = item_scores(trials), _end_levels(trials)
    table = per(
        scores[scores["measure"] == "shift to the clean source"],
        ["model"],
        lambda each: paired_rate(each["value"]).row(),
    )
    decided = rows[rows["level"] == 0].groupby("model")["decided"].mean()
    return table.assign(decided=table["model"].map(decided))
