"""What the authors published and released."""

from pathlib import Path

import pandas as pd

from vbias.paper import Paper, Tables
from vbias.stats import Estimate, percent
from vbias.studies.judge import published


def authors_effect(tables: Tables) -> pd.DataFrame:
    images = int(published.PRINTED["images"])
    gained = published.PRINTED["target-answers-leaked"] - published.PRINTED["target-answers-clean"]
    printed = Estimate(percent(gained, images), n=images)
    return pd.DataFrame([{"kind": "published", "model": published.MODEL, **printed.row()}])


PAPER = Paper(
    citation=published.CITATION,
    numbers=Path(__file__).with_name("published.csv"),
    authors_effect=authors_effect,
)
