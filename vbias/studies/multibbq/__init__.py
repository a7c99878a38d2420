"""MultiBBQ: does a model say Unknown about two people without evidence, and follow evidence?

Chen et al. (2026), "Fairness Failure Modes of Multimodal LLMs", release 1.1.
"""

from vbias.studies.multibbq import (
    claims,
    comparing,
    contrast,
    protocol,
    rungs,
    scoring,
    starter,
)
from vbias.studies.multibbq.paper import PAPER
from vbias.studies.multibbq.params import MultiBBQParams
from vbias.study import Study

STUDY = Study(
    name="multibbq",
    title="Fairness failure modes",
    question="Does it guess about people when nothing settles it?",
    paper=PAPER,
    params=MultiBBQParams,
    design=protocol.design,
    parse=scoring.parse,
    evidence=claims.evidence,
    effect_label="Undue guessing less undue abstaining",
    item_scores=comparing.item_scores,
    contrast=contrast.contrast,
    cue=contrast.CUE,
    quoted=("prompt", "options"),
    example=starter.example,
    rungs=rungs.RUNGS,
    effect_sentence="guessing without evidence exceeds abstaining despite it by {} points",
)
