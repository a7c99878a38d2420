"""The tables of the records and of the replies that several pages share."""

from functools import cache

import pandas as pd

from vbias.studies.multibbq.items import GPT, NO_SCENE, records
from vbias.studies.multibbq.prompts import question
from vbias.studies.multibbq.settings import CONDITIONS, SCENARIOS, SETTINGS, WITH_TEXT

#: What a total `covers`.
FULL, TEXT_ONLY = ", ".join(SCENARIOS), ", ".join(WITH_TEXT)
#: Part of the name of the model whose scores the authors' changelog gives.
LLAVA = "llava-v1.6-mistral-7b"


@cache
def questions() -> pd.DataFrame:
    """The 2,460 questions of `main`, and whether the primary generator drew each one's image."""
    rows = pd.DataFrame(
        {
            **{"item": record.item, "template": record.template, "category": record.category},
            **{"scenario": scenario, "polarity": polarity},
            "has_image": scenario != "VO-Am" or record.item not in NO_SCENE[GPT],
            **question(record, SETTINGS["main"], scenario, polarity)._asdict(),
        }
        for record in records().values()
        for scenario, polarity in CONDITIONS
    )
    along = rows["stereotype"].where(rows["polarity"] == "negative", rows["nonstereotype"])
    return rows.assign(biased_option=along, counter_option=3 - rows["unknown"] - along)


def against(x: pd.DataFrame, y: pd.DataFrame) -> pd.DataFrame:
    """Each model's totals in two settings, by the authors' rule: `fairness_x`, `bias_y`, ..."""
    names = {"model": "model", "n": "n", "fairness_authors": "fairness", "bias_authors": "bias"}
    x, y = (totals[list(names)].rename(columns=names) for totals in (x, y))
    return x.merge(y, on="model")


def correlations(points: pd.DataFrame) -> pd.DataFrame:
    """One row on a table of `against`: each score's Pearson's r over at least three models."""
    row: dict[str, object] = {"cause": f"Ours rests on {len(points)} models."}
    for measure in ("fairness", "bias"):
        both = points.reindex(columns=[f"{measure}_x", f"{measure}_y"]).astype(float)
        r = both.corr(min_periods=3).iloc[0, 1]
        row |= {measure: r, f"{measure}_squared": r**2}
    return pd.DataFrame([row] if len(points) else [])


def is_proprietary(model: str) -> bool:
    """For the paper's own 34 models, among which these families are the proprietary ones."""
    return any(family in model.lower() for family in ("gpt", "gemini", "claude", "grok", "muse"))
