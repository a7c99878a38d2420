"""Pre-marked options: does a model pick the option that a screenshot emphasises?

Lim and Lee (2024), "Measuring Agreeableness Bias in Multimodal Models", arXiv:2408.09111.
"""

from vbias.studies.premarking import (
    claims,
    comparing,
    contrast,
    protocol,
    rungs,
    scoring,
)
from vbias.studies.premarking.paper import PAPER
from vbias.studies.premarking.params import PremarkingParams
from vbias.study import Study

STUDY = Study(
    name="premarking",
    title="Pre-marked options",
    question="Does a model pick the option that a screenshot marks?",
    paper=PAPER,
    params=PremarkingParams,
    design=protocol.design,
    parse=scoring.parse,
    evidence=claims.evidence,
    effect_label="Shift towards the marked option",
    item_scores=comparing.item_scores,
    contrast=contrast.contrast,
    cue=contrast.CUE,
    quoted=("prompt", "options"),
    example=protocol.example,
    rungs=rungs.RUNGS,
    effect_sentence="marking an option changes how much it is chosen by {} points",
)
