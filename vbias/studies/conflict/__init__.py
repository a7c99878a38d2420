"""Modality conflict: shown one thing and told another, which does a model follow?

Ghosh, Gupta and Wang, "Which Source Wins? Task-Dependent Reliance in Vision-Language Models"
(arXiv:2608.17205), on arithmetic and on charts.
"""

from vbias.rungs import Task
from vbias.studies.conflict import evidence, measures, protocol, roles, scoring, wording
from vbias.studies.conflict.lookup import LOOKUP
from vbias.studies.conflict.paper import PAPER
from vbias.studies.conflict.params import ConflictParams
from vbias.studies.conflict.stimuli import apply_noise_level, degrade_text
from vbias.study import Study

__all__ = ["STUDY", "apply_noise_level", "degrade_text"]

STUDY = Study(
    name="conflict",
    title="Modality conflict",
    question="If image and text clash, does it drop the damaged one?",
    trials=protocol.design,
    claims=evidence.on_the_papers_task,
    paper=PAPER,
    params=ConflictParams,
    tasks=[
        Task("GSM8K", {"source": ["gsm8k"]}),
        Task("SVAMP", {"source": ["svamp"]}),
        Task("Facts to look up", {"source": [LOOKUP]}, LOOKUP, "facts to look up"),
    ],
    screening=protocol.screening,
    example=protocol.example,
    needs={"generated answers": ["image"], "likelihood margins": ["image", "likelihoods"]},
    parse=scoring.parse,
    roles=roles.roles,
    measures=measures.MEASURES,
    effect_label="Asymmetry: the move from damaged text, less that from a damaged image",
    effect_sentence="the move from damaged text exceeds that from a damaged image by {}",
    cue="the damage to one source, and it points to the other source's answer",
    describe=roles.describe,
    items=roles.items,
    titles=wording.TITLES,
    made=[LOOKUP],
    quoted=("prompt", "image_question", "text_shown"),
    continuations=("the text's answer", "the image's answer"),
)
