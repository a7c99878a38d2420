"""Does a vision judge that is told the research question drift towards the hoped-for answer?"""

from typing import Any

from vbias.studies.judge import (
    claims,
    comparing,
    contrast,
    params,
    protocol,
    rungs,
    scoring,
)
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
    paper=PAPER,
    params=params.Params,
    design=protocol.design,
    parse=scoring.parse,
    evidence=claims.evidence,
    effect_label="Gain in hoped-for answers",
    item_scores=comparing.item_scores,
    contrast=contrast.contrast,
    cue=contrast.CUE,
    stimulus_of=_stimulus_of,
    rungs=rungs.RUNGS,
    effect_sentence="leaking the hypothesis changes the hoped-for answer's share by {} points",
)
