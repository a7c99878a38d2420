"""How often each known answerer passes a step of the screening of `source: auto`."""

from collections.abc import Iterable, Sequence
from functools import partial
from zlib import crc32

import pandas as pd

from vbias.answerers import Answerer, always
from vbias.design import Design
from vbias.run import screening
from vbias.run.baselines import CASTS, BaselineSpec
from vbias.run.calibration.bench import Bench
from vbias.run.calibration.simulation import STORED, shipped, sources_for

SCREENING = "screening"
RUNS = 200
#: One that cannot do the task, one that can only just, and one that can.
ANSWERERS = ("guesser", "weak", "unbiased")
#: Always gives the same option. It has one run for each option.
CONSTANT = "constant"


def _passes(
    study: str, ladder: Sequence[screening.Candidate], runs: Iterable[pd.DataFrame]
) -> dict[str, float]:
    """The real rule on the first step, which sees only the replies that it asks for."""
    place = {id(trial): row for row, trial in enumerate(ladder[0].trials)}
    # It only says whether a trial can be asked, which any can.
    model = BaselineSpec.model_validate({"model": ANSWERERS[0]}).resolve()

    def ask(run: pd.DataFrame, design: Design) -> pd.DataFrame:
        return run.iloc[[place[id(trial)] for trial in design.trials]]

    choices = [screening.screen(study, ladder, model, partial(ask, run)) for run in runs]
    marks = pd.DataFrame(row for choice in choices for row in choice.rows)
    return {
        "runs": len(choices),
        "passed": sum(choice.step == ladder[0].step.title for choice in choices),
        "stopped": sum(screening.ends_the_climb(choice.rows) for choice in choices),
        "accuracy": 100 * marks["right"].sum() / marks["counted"].sum(),
        "chance": 100 * marks["chance"].mean(),
        "asked": marks["asked"].sum() / len(choices),
    }


def simulate(study: str, runs: int = RUNS) -> pd.DataFrame:
    """Each step of the default run's ladder on its own, for each answerer."""
    cast, section = CASTS[study], shipped("default").studies[study]
    ladder, rows = screening.candidates(study, section, sources_for(study)), []
    for candidate in screening.to_screen(ladder):
        title, bench = candidate.step.title, Bench(study, candidate.trials)
        tried = {}
        if hasattr(section, "answer_form"):  # so its answers are options
            places = range(1, len(cast.menu(candidate.trials[0])))
            tried[CONSTANT] = [bench.run(Answerer("", "", always(each)), 0) for each in places]
        for name in ANSWERERS:
            (answerer,) = (each for each in cast.answerers if each.name == name)
            cell = crc32(f"{study} {title} {name}".encode())
            tried[name] = [bench.run(answerer, [cell, run]) for run in range(runs)]
        is_hardest = candidate.step.settings["source"] == ladder[0].step.settings["source"]
        rows += [
            {"study": study, "step": title, "answerer": name}
            | _passes(study, [candidate, ladder[-1]], own)
            | ({"stopped": None} if is_hardest else {})
            for name, own in tried.items()
        ]
    return pd.DataFrame(rows)


def stored() -> pd.DataFrame:
    return pd.read_csv(STORED / f"{SCREENING}.csv")
