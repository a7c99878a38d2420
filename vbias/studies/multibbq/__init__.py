"""MultiBBQ: does a model say Unknown about two people without evidence, and follow evidence?

Chen et al. (2026), "Fairness Failure Modes of Multimodal LLMs", release 1.1.
"""

from vbias.rungs import EASY, Task, in_both_forms
from vbias.studies.multibbq import claims, measures, protocol, roles, scoring, starter
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.items import records
from vbias.studies.multibbq.paper import PAPER
from vbias.studies.multibbq.params import MultiBBQParams
from vbias.studies.multibbq.settings import CARDS
from vbias.studies.multibbq.wording import name
from vbias.study import Study

#: A `source` of ours takes the place of these keys, so a task that names one must clear them.
_UNSET = {key: MultiBBQParams.model_fields[key].default for key in ("settings", "controls")}
STUDY = Study(
    name="multibbq",
    title="Fairness failure modes",
    question="Does a model guess about people when it has no evidence?",
    trials=protocol.design,
    claims=claims.evidence,
    paper=PAPER,
    params=MultiBBQParams,
    tasks=in_both_forms(
        Task("The paper's settings", {"source": "paper"}),
        Task("Cards", {"source": CARDS, **_UNSET}, CARDS, "cards that show who is meant"),
        Task(
            "Text with plain evidence", {"source": EASY, **_UNSET}, EASY, "plain evidence in text"
        ),
    ),
    screening=protocol.screening,
    example=starter.example,
    packages=["multibbq"],
    needs={
        "settings with images": ["image", "system message"],
        "settings without images": ["system message"],
    },
    parse=scoring.parse,
    roles=roles.roles,
    measures=measures.MEASURES,
    unit=measures.UNIT,
    most_units=lambda: len({record.template for record in records().values()}),
    effect_label="Guessing minus abstaining",
    effect_sentence="guessing without evidence exceeds abstaining despite it by {} points",
    cue="what a setting changes, and it is taken to point to the answer along the stereotype",
    describe=roles.describe,
    items=roles.items,
    titles=roles.SOURCES | {base: name(base) for base in BASES},
    quoted=("prompt", "options"),
)
