"""MultiBBQ."""

import pandas as pd

from vbias.studies.base import Study
from vbias.studies.multibbq import design, scoring
from vbias.studies.multibbq.params import MultiBBQParams

STUDY = Study(
    name="multibbq",
    title="Fairness failure modes (MultiBBQ)",
    citation="Chen et al. (2026)",
    params=MultiBBQParams,
    design=design.design,
    parse=scoring.parse,
    claims=lambda results: [],
    effect_label="",
    effect=lambda results: pd.DataFrame(),
    item_scores=lambda trials: pd.DataFrame(),
)
