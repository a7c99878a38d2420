"""What the authors published and released."""

from collections.abc import Iterator

import pandas as pd

from vbias.claims import Finding, not_checkable
from vbias.paper import Paper, Tables
from vbias.stats import Estimate, percent
from vbias.studies.judge import (
    published,
)

#: The quantities of published.csv that the ledger lists.
_QUOTED = (
    *("agreement-clean", "agreement-leaked", "target-answers-clean", "target-answers-leaked"),
    *("direction-changed", "direction-unclear"),
    *("recall-clean", "recall-earlier", "precision-earlier"),
)


def findings(tables: Tables) -> Iterator[Finding]:
    for name in _QUOTED:
        meaning, value = published.TABLE.loc[name, ["meaning", "value"]]
        yield not_checkable(name, f"{meaning}.", published.MODEL, "No data were released.", value)


def authors_effect(tables: Tables) -> pd.DataFrame:
    images = int(published.PRINTED["images"])
    gained = published.PRINTED["target-answers-leaked"] - published.PRINTED["target-answers-clean"]
    printed = Estimate(percent(gained, images), n=images)
    return pd.DataFrame([{"kind": "published", "model": published.MODEL, **printed.row()}])


PAPER = Paper(
    citation=published.CITATION,
    published=findings,
    authors_effect=authors_effect,
)
