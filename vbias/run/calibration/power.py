"""The smallest effect that a planned run would probably find."""

from bisect import bisect_left
from collections import defaultdict

from vbias import studies
from vbias.claims.looks import Look
from vbias.design import Design
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.run.designs import size_of

POWER = 0.8
RUNS = 25
STEP = 5


def detectable(study: str, design: Design, look: Look) -> int | None:
    """In points, for the study's planted answerer. None if not even the largest is found."""
    cast = CASTS[study]
    bench = Bench(study, list(filter(cast.is_primary, design.trials)))

    def is_found(size: int) -> bool:
        found = 0
        for seed in range(RUNS):
            run = bench.run(cast.planted(size), seed)
            found += bench.primary(run, look.alpha).verdict == "replicates"
            if not found < POWER * RUNS <= found + RUNS - 1 - seed:  # the rest cannot change it
                break
        return found >= POWER * RUNS

    sizes = range(STEP, cast.largest + 1, STEP)
    return next(iter(sizes[bisect_left(sizes, True, key=is_found) :]), None)


def in_words(study: str, design: Design, look: Look) -> str:
    """A sentence for the paper's task and for each rung. Other listings than a study get none."""
    by_rung = defaultdict(list)
    for trial in filter(CASTS[study].is_primary, design.trials) if study in CASTS else ():
        by_rung[trial.facts.get("rung", "")].append(trial)
    sentences = []
    for rung, trials in by_rung.items():
        own = Design(trials)
        items = size_of(own) if len(by_rung) > 1 else look.items
        found = (
            f"would find an effect of about {size} points"
            if (size := detectable(study, own, look))
            else f"would not find even an effect of {CASTS[study].largest} points"
        )
        task = f" ({studies.get(study).task(rung).words})" if rung else ""
        sentences.append(f"{study}{task}: {items:,} item{'s' * (items != 1)} {found}.")
    return " ".join(sentences)
