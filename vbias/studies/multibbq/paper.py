"""What the authors published and released."""

import pandas as pd

from vbias.paper import Paper, Tables
from vbias.studies.multibbq import (
    analysis,
    arms,
    published,
    released,
)


def authors_effect(tables: Tables) -> pd.DataFrame:
    names = {"imbalance": "value", "imbalance_low": "low", "imbalance_high": "high"}
    totals = arms.headline(tables("totals"))
    return totals.reindex(columns=["model", "n", *names]).rename(columns=names)


PAPER = Paper(
    citation='Chen et al. (2026), "Fairness Failure Modes of Multimodal LLMs" (MultiBBQ 1.1), '
    "derived from BBQ (Parrish et al., 2022). Faces: DeBruine and Jones (2017), Face Research Lab "
    "London Set, doi:10.6084/m9.figshare.5047666.v5. All three are under CC BY 4.0.",
    published=published.findings,
    authors_effect=authors_effect,
    released=released.replies,
    recompute=analysis.recompute,
    recompute_inputs=released.fingerprint,
)
