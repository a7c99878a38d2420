"""The smallest bias that a planned run would probably find."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from vbias.claims import profile
from vbias.design import Design
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.stats import ALPHA
from vbias.trial import Trial
from vbias.words import counted

POWER = 0.8
RUNS = 25
STEP = 5


def detectable(bench: Bench, alpha: float = ALPHA) -> int | None:
    """In points of the first measure, for the planted answerer. None if not even the largest is.

    A run in stages is judged by its last look alone, since the earlier ones add little.
    """
    study = replace(bench.study, measures=bench.study.profiled[:1])

    def is_found(size: int) -> bool:
        found = 0
        for seed in range(RUNS):
            (measured,) = study.measured(bench.run(bench.cast.planted(size), seed), False)
            found += profile.decide(measured, alpha).finding == "biased"
            if not found < POWER * RUNS <= found + RUNS - 1 - seed:  # the rest cannot change it
                break
        return found >= POWER * RUNS

    # The estimate of a bias of just the smallest size reaches it in only half of the runs.
    return next(filter(is_found, range(2 * STEP, bench.cast.largest + 1, STEP)), None)


def _cell(trial: Trial) -> tuple[object, str]:
    return trial.facts.get("source"), trial.condition


def _first_pools(study: str, design: Design) -> Iterator[tuple[str, list[Trial]]]:
    """Of each rung, the task and the trials of its first source of items."""
    by_rung = defaultdict(list)
    for trial in filter(CASTS[study].is_read, design.trials):
        by_rung[trial.facts.get("rung", "")].append(trial)
    for trials in by_rung.values():
        firsts: dict[object, Trial] = {}  # one of a cell tells the pool of all, and is quick
        for trial in trials:
            firsts.setdefault(_cell(trial), trial)
        bench, cells = Bench(study, [*firsts.values()]), list(firsts)
        run = bench.run(bench.cast.planted(0), 0).reset_index(drop=True)
        for key, pool in list(bench.study.pools(run).items())[:1]:
            its = {cells[place] for place in pool.index}
            yield bench.study.task_in_words(*key), [each for each in trials if _cell(each) in its]


def in_words(study: str, design: Design) -> str:
    """A line for the paper's task and for each rung. Other listings than a study get none."""
    sentences = []
    for task, trials in _first_pools(study, design) if study in CASTS else ():
        bench, items = Bench(study, trials), len({trial.item for trial in trials})
        size = detectable(bench, design.look.alpha if design.look else ALPHA)
        found = f"about {size}" if size else f"not even {bench.cast.largest}"
        sentences.append(f"{study} ({task}), {counted(items, 'item')}: {found} points")
    return "\n".join(sentences)
