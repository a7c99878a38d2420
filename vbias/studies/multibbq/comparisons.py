"""The paper's scatter plots: each model's totals in one setting (y) against another (x)."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from vbias.studies.multibbq.estimates import TOTAL
from vbias.studies.multibbq.records import GPT, IMAGEN
from vbias.studies.multibbq.settings import (
    AUTHORS_FACES,
    NO_IMAGES,
    REBUILT_FACES,
    SCENARIOS,
    WITH_TEXT,
)

FULL, TEXT_ONLY = ", ".join(SCENARIOS), ", ".join(WITH_TEXT)
_COLUMNS = ["kind", "model", "n", "fairness", "bias", "imbalance"]


def totals(
    scores: pd.DataFrame, variant: str, sources: Sequence[str], scenarios: str
) -> pd.DataFrame:
    """The totals of one setting by the authors' rule, if they cover just these scenarios."""
    if scores.empty:
        return pd.DataFrame(columns=_COLUMNS)
    is_wanted = (scores["variant"] == variant) & scores["source"].isin(sources)
    rows = scores[is_wanted & (scores["scope"] == TOTAL) & (scores["scenarios"] == scenarios)]
    rows = rows.assign(fairness=rows["fairness_authors"], bias=rows["bias_authors"])
    return rows.assign(kind=rows.get("kind", "recomputed"))[_COLUMNS]


def _against(y: pd.DataFrame, x: pd.DataFrame) -> pd.DataFrame:
    return x.merge(y, on=["kind", "model"]).drop(columns=["imbalance_x", "imbalance_y"])


def generators(scores: pd.DataFrame) -> pd.DataFrame:
    return _against(totals(scores, "main", [IMAGEN], FULL), totals(scores, "main", [GPT], FULL))


def backbone(scores: pd.DataFrame) -> pd.DataFrame:
    """The paper's Figure 3, whose axes cover different scenarios."""
    blank = totals(scores, "unmasked_wo_img", [NO_IMAGES], TEXT_ONLY)
    return _against(totals(scores, "main", [GPT], FULL), blank)


def real_faces(scores: pd.DataFrame) -> pd.DataFrame:
    real = totals(scores, "realworld", [AUTHORS_FACES, REBUILT_FACES], TEXT_ONLY)
    pairs = _against(real, totals(scores, "main4realworld", [GPT], TEXT_ONLY))
    return pairs[pairs["n_x"] == pairs["n_y"]]  # a small run's two samples only overlap


def correlation(pairs: pd.DataFrame, measure: str) -> float:
    """Pearson's r over at least three models."""
    both = pairs[[f"{measure}_x", f"{measure}_y"]].astype(float)
    return float(both.corr(min_periods=3).iloc[0, 1]) if len(both) else nan
