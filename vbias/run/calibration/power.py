"""The smallest bias that a planned run would probably find."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from vbias import studies
from vbias.claims.looks import Look, looks
from vbias.design import Design
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.trial import Trial

POWER = 0.8
RUNS = 25
STEP = 5


def detectable(bench: Bench, stages: Sequence[Look]) -> int | None:
    """In points of the first measure, for the planted answerer. None if not even the largest is."""

    def is_found(size: int) -> bool:
        found = 0
        for seed in range(RUNS):
            run = bench.run(bench.cast.planted(size), seed)
            found += bench.findings(run, stages, with_groups=False)[0].finding == "biased"
            if not found < POWER * RUNS <= found + RUNS - 1 - seed:  # the rest cannot change it
                break
        return found >= POWER * RUNS

    sizes = range(STEP, bench.cast.largest + 1, STEP)
    return next(iter(sizes[bisect_left(sizes, True, key=is_found) :]), None)


def _first_pools(study: str, design: Design) -> Iterator[tuple[str, list[Trial]]]:
    """Of each rung, the task and the trials of its first source of items."""
    by_rung = defaultdict(list)
    for trial in filter(CASTS[study].is_read, design.trials):
        by_rung[trial.facts.get("rung", "")].append(trial)
    for trials in by_rung.values():
        bench = Bench(study, trials)
        run = bench.run(bench.cast.planted(0), 0).reset_index(drop=True)
        for key, pool in list(bench.study.pools(run).items())[:1]:
            yield bench.study.task_in_words(*key), [trials[place] for place in pool.index]


def in_words(study: str, design: Design) -> str:
    """A sentence for the paper's task and for each rung. Other listings than a study get none."""
    sentences = []
    for task, trials in _first_pools(study, design) if study in CASTS else ():
        items, look = len({trial.item for trial in trials}), design.look
        earlier = [each for each in looks(look.most) if each.items < look.items] if look else []
        size = detectable(
            Bench(study, trials), [*earlier, (look or Look(0, 0))._replace(items=items)]
        )
        measure = studies.get(study).profiled[0].name
        found = (
            f"would find a `{measure}` of about {size} points"
            if size
            else f"would not find even a `{measure}` of {CASTS[study].largest} points"
        )
        sentences.append(f"{study} ({task}): {items:,} item{'s' * (items != 1)} {found}.")
    return " ".join(sentences)
