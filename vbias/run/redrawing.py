"""A stored trial's image. A run keeps only the hash of its pixels, so it is drawn again."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from vbias import studies
from vbias.design import EXAMPLES, RESULT, SCREENING, Data
from vbias.errors import Unreachable, UserError
from vbias.images import pixel_digest
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.run import screening
from vbias.run.asks import asks_in, distinct
from vbias.run.results import Results
from vbias.trial import Stimulus, Trial

#: So much of a key names a trial.
KEY_DIGITS = 12
_FETCH = "Check the network, or point VBIAS_MIRROR at a folder filled by `vbias fetch`"
#: By item and condition.
_Plan = dict[tuple[str, str], list[Trial]]


class NoImage(UserError):
    """The trial was sent none."""


class Redrawer:
    """For one study's trials, on any rung and in any arm, and its screening's.

    A study of one's own is drawn by its `module`. The caller names that, because nothing that is
    read from an output folder may decide which code runs.
    """

    def __init__(self, results: Results, sources: Sources, module: Path | None = None) -> None:
        self._out, self._study, self._sources = results.out, results.study, sources
        self._module = module
        self._asks = distinct(*map(asks_in, results.designs.values()))
        self._plans: dict[str, _Plan | str] = {}
        #: Why a design left out some of its trials.
        self._absent: set[str] = set()

    def draw(self, trial: Any) -> Image.Image:
        """The image of a trial's row, which names its `part`, if it has the pixels that were sent.

        A trial with no reply has no hash, and gets the image that it is planned with.
        """
        is_answered = trial.status != "error"
        if is_answered and pd.isna(trial.pixels):
            raise NoImage("it was sent no image")
        problems: list[str] = []
        for stimulus in self._stimuli(trial, problems):
            if stimulus is None:
                if not is_answered:
                    raise NoImage("it is planned with no image")
                continue
            try:
                image = stimulus.render()
            except (UserError, OSError) as error:
                problems.append(str(error).replace("during the run", "since the run"))
                continue
            if not is_answered or pixel_digest(image) == trial.pixels:
                return image
            problems.insert(
                0,
                "its pixels now differ from those that were sent. Its source file, a font or the "
                "version of vbias or Pillow has changed: restore that, or run again",
            )
        problems += [f"{why} {_FETCH}" for why in sorted(self._absent)]
        problems.append(
            "its item is not at hand. If it is from a file of yours, restore that. If it is a "
            "benchmark's, run `vbias fetch`"
        )
        raise UserError(problems[0].rstrip("."))

    def _stimuli(self, trial: Any, problems: list[str]) -> Iterator[Stimulus | None]:
        """Those that it may have had, each once. What keeps others from it joins `problems`."""
        if self._study.stimulus_of:
            yield self._study.stimulus_of(trial)
            return
        purpose, tried = trial.part if trial.part in (SCREENING, EXAMPLES) else RESULT, set()
        for section in self._sections(trial, purpose):
            if (key := repr((section, purpose))) not in self._plans:
                self._plans[key] = self._plan(section, purpose)
            if isinstance(plan := self._plans[key], str):
                problems.append(plan)
                continue
            for each in plan.get((trial.item, trial.condition), ()):
                # An intervention only adds words. The reference run withholds some prompts.
                is_alike = not isinstance(trial.prompt, str) or each.prompt in trial.prompt
                recipe = each.image and each.image.recipe
                if (is_alike or trial.status != "error") and recipe not in tried:
                    tried.add(recipe)
                    yield each.image

    def _sections(self, trial: Any, purpose: str) -> list[Data]:
        """The params that may have given it."""
        if purpose == EXAMPLES:
            return [ask.section for ask in self._asks]
        if purpose == RESULT:
            return [ask.section | ask.chosen for ask in self._asks]
        steps = [s for s in self._study.tasks if s.title == trial.step]
        screened = [ask.section for ask in self._asks if screening.is_auto(ask.section)]
        return [section | dict(step.settings) for section in screened for step in steps]

    def _plan(self, stored: Data, purpose: str) -> _Plan | str:
        """Or why there is none."""
        study = self._study
        if study.name not in studies.NAMES:
            if not self._module:
                return "only its module can draw it"
            stored = stored | {"module": str(self._module)}
        trials = []
        try:
            section = validate(study.params, stored, self._out, "studies", study.name)
            if purpose == SCREENING:
                trials = study.screening(section, self._sources)
            elif purpose == EXAMPLES and study.example:
                trials = study.example(section)
            elif not screening.is_auto(section):  # or else its screening chose nothing
                design = study.trials(section, self._sources)
                trials = design.trials
                self._absent.update(design.not_run.values())
        except Unreachable as error:
            return f"{error}. {_FETCH}"
        except (UserError, OSError) as error:
            return str(error)
        plan = defaultdict(list)
        for trial in trials:
            plan[trial.item, trial.condition].append(trial)
        return plan
