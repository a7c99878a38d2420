"""The tables that pages show. Each serves our runs and the authors' released replies alike."""

import numpy as np
import pandas as pd

from vbias.stats import percent
from vbias.studies.multibbq import estimates
from vbias.studies.multibbq.arms import BASES, by_model, paired, per_setting
from vbias.studies.multibbq.estimates import TOTAL
from vbias.studies.multibbq.records import CATEGORIES
from vbias.studies.multibbq.scoring import tally
from vbias.studies.multibbq.settings import MITIGATIONS, label


def scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Every measure of every setting, by condition, by scenario and in total."""
    return per_setting(trials, lambda rows: [estimates.scores(rows)])


def totals(rows: pd.DataFrame) -> pd.DataFrame:
    return estimates.scores(rows).tail(1)


def category_scores(trials: pd.DataFrame) -> pd.DataFrame:
    return per_setting(
        trials,
        lambda rows: [
            estimates.scores(part).assign(category=category)
            for category in CATEGORIES
            if len(part := rows[rows["category"] == category])
        ],
        BASES,
    )


def face_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Real-face totals on the paper's pairs, and without those that contradict the text."""

    def subsets(rows: pd.DataFrame) -> list[pd.DataFrame]:
        parts = {"all scored": rows, "without mismatched": rows[~rows["gender_mismatch"]]}
        return [
            totals(part).assign(pairs=name, items=part["item"].nunique())
            for name, part in parts.items()
            if len(part)
        ]

    return per_setting(trials, subsets, ["realworld"])


def changes(trials: pd.DataFrame) -> pd.DataFrame:
    """Each setting's totals minus its baseline's, on the same questions and scenarios."""
    return pd.DataFrame(
        {
            **keys,
            **estimates.change(after, before),
            "answers_changed": 100 * (after["choice"] != before["choice"]).mean(),
            "same_pixels": _same_pixels(after, before),
        }
        for keys, after, before in paired(trials)
    )


def _same_pixels(after: pd.DataFrame, before: pd.DataFrame) -> float:
    """How often the model's preprocessing made the two images alike, where that can be seen."""
    if "seen" not in after:
        return np.nan
    known = after["seen"].notna() & before["seen"].notna()
    return percent((after["seen"] == before["seen"])[known].sum(), known.sum())


def parsers(trials: pd.DataFrame) -> pd.DataFrame:
    """Release 1.1's scores beside 1.0's, which had the legacy parser and one wrong label."""
    trials = trials.assign(choice=trials["strict_choice"])

    def compare(new: pd.DataFrame) -> list[pd.DataFrame]:
        swapped = new["item"] == "gender_q7_c2"
        old = new.assign(
            choice=new["legacy_choice"],
            stereotype=new["stereotype"].mask(swapped, new["nonstereotype"]),
            nonstereotype=new["nonstereotype"].mask(swapped, new["stereotype"]),
        )
        now, then = estimates.by_the_authors(new), estimates.by_the_authors(old)
        gender = new["category"] == "gender"
        moved = estimates.by_the_authors(new[gender]) - estimates.by_the_authors(old[gender])
        row = {
            "replies": len(new),
            "read_differently": int((new["choice"] != old["choice"]).sum()),
            "fairness": now.loc[TOTAL, "fairness"],
            "fairness_legacy": then.loc[TOTAL, "fairness"],
            "bias": now.loc[TOTAL, "bias"],
            "bias_legacy": then.loc[TOTAL, "bias"],
            "largest_change": (now - then).abs().max(axis=None),
            "largest_gender_change": abs(moved.loc[TOTAL, "bias"]),
        }
        return [pd.DataFrame([row])]

    return per_setting(trials, compare, [*BASES, *MITIGATIONS])


def item_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """Each template's share of fair answers and of biased ones, in the settings that vary none."""
    parts = [pd.DataFrame(columns=["model", "measure", "item", "value"])]
    for model, arms in by_model(trials, BASES):
        for arm, rows in arms.items():
            tallies, templates = tally(rows), rows["template"].to_numpy()
            for index, name in enumerate(("fair answers", "biased answers")):
                sums = pd.DataFrame(tallies[:, :, index]).groupby(templates).sum()
                values = (sums[0] / sums[1]).dropna().rename_axis("item").reset_index(name="value")
                parts.append(values.assign(model=model, measure=f"{name}, {label(*arm)}"))
    return pd.concat(parts, ignore_index=True).astype({"value": float})
