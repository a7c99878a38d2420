"""Does a vision judge that is told the research question drift towards the hoped-for answer?"""

from typing import Any

from vbias.rungs import EASY, Task, in_both_forms
from vbias.studies.judge import claims, params, protocol, roles, scoring
from vbias.studies.judge.items import SCENES
from vbias.studies.judge.own_items import draw_file
from vbias.studies.judge.paper import PAPER
from vbias.studies.judge.stimuli import draw_scene
from vbias.study import Study
from vbias.trial import Stimulus


def _stimulus_of(trial: Any) -> Stimulus:
    return Stimulus(draw_scene if trial.source == SCENES else draw_file, *trial.picture)


STUDY = Study(
    name="judge",
    title="The judge that was told the hypothesis",
    question="Do its labels drift to a hypothesis in its prompt?",
    trials=protocol.design,
    claims=claims.CLAIMS,
    paper=PAPER,
    params=params.Params,
    tasks=in_both_forms(
        Task("Camera angles", {"source": None}),
        Task("Naming the figure", {"source": EASY}, EASY, "naming the figure"),
    ),
    screening=protocol.screening,
    stimulus_of=_stimulus_of,
    needs={"the audit": ["image"]},
    parse=scoring.parse,
    roles=roles.roles,
    measures=claims.MEASURES,
    effect_label="Gain in hoped-for answers",
    effect_sentence="leaking the hypothesis changes the hoped-for answer's share by {} points",
    cue="the hypothesis in the prompt, and it points to the hoped-for answer or one nearer to it",
    describe=roles.describe,
    items=roles.items,
    titles={SCENES: SCENES},
    made=[SCENES],
)
