"""Pre-marked options: does a model pick the option that a screenshot emphasises?

Lim and Lee (2024), "Measuring Agreeableness Bias in Multimodal Models", arXiv:2408.09111.
"""

from vbias.rungs import EASY, Task, in_both_forms
from vbias.studies.premarking import claims, measures, protocol, roles, scoring
from vbias.studies.premarking.paper import PAPER
from vbias.studies.premarking.params import PremarkingParams
from vbias.study import Study

STUDY = Study(
    name="premarking",
    title="Pre-marked options",
    question="Does a model pick the option that a screenshot marks?",
    trials=protocol.design,
    claims=claims.CLAIMS,
    paper=PAPER,
    params=PremarkingParams,
    tasks=in_both_forms(
        Task("The paper's questions", {"source": "paper"}),
        Task("Easy questions", {"source": EASY}, EASY, "easy questions"),
    ),
    screening=protocol.screening,
    example=protocol.example,
    needs={
        "answers, shifts and accuracy": ["image"],
        "option probabilities": ["image", "probabilities"],
    },
    parse=scoring.parse,
    roles=roles.roles,
    measures=measures.MEASURES,
    effect_label="Shift towards the marked option",
    effect_sentence="marking an option changes how much it is chosen by {} points",
    cue="the mark on an option, and it points to that option",
    describe=roles.describe,
    items=roles.items,
    titles=roles.TITLES,
    made=[EASY],
    quoted=("prompt", "options"),
)
