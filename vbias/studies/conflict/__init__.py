"""Modality conflict: shown one thing and told another, which does a model follow?

Ghosh, Gupta and Wang, "Which Source Wins? Task-Dependent Reliance in Vision-Language Models"
(arXiv:2608.17205), on arithmetic and on charts.
"""

from vbias.studies.conflict import claims, comparing, rungs
from vbias.studies.conflict.contrast import CUE, contrast
from vbias.studies.conflict.paper import PAPER
from vbias.studies.conflict.params import ConflictParams
from vbias.studies.conflict.protocol import design, example
from vbias.studies.conflict.scoring import parse
from vbias.studies.conflict.stimuli import apply_noise_level, degrade_text
from vbias.study import Study

__all__ = ["STUDY", "apply_noise_level", "degrade_text"]


STUDY = Study(
    name="conflict",
    title="Modality conflict",
    question="If picture and text clash, does it drop the damaged one?",
    paper=PAPER,
    params=ConflictParams,
    design=design,
    parse=parse,
    evidence=claims.evidence,
    effect_label="Shift to the undamaged source's answer",
    item_scores=comparing.item_scores,
    contrast=contrast,
    cue=CUE,
    continuations=("the text's answer", "the image's answer"),
    quoted=("prompt", "image_question", "text_shown"),
    example=example,
    rungs=rungs.RUNGS,
    effect_sentence="damaging one source changes the share of the other's answer by {} points",
)
