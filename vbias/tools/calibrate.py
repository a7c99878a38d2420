"""`make calibrate`: rewrite the stored calibration, or only that of some studies or sizes."""

import os
import sys
from collections.abc import Collection, Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from multiprocessing import get_context

import pandas as pd

from vbias.errors import UserError, suggest
from vbias.progress import Progress
from vbias.run.baselines import CASTS
from vbias.run.calibration import comparing, ladders, profiling, simulation
from vbias.run.calibration.comparing import COMPARISONS
from vbias.run.calibration.ladders import SCREENING
from vbias.run.calibration.profiling import PROFILE
from vbias.run.calibration.simulation import STUDIES

_FURTHER = [size for cast in CASTS.values() for size in cast.sizes]
SIZES = (*simulation.SIZES, *_FURTHER, PROFILE, SCREENING, COMPARISONS)


def _store(name: str, parts: Iterable[pd.DataFrame], by: str, order: Collection[object]) -> None:
    """The new rows take the place of the stored ones with the same value of `by`."""
    path = simulation.STORED / f"{name}.csv"
    table = pd.concat([part for part in parts if len(part)])
    if path.is_file():
        old = pd.read_csv(path)
        table = pd.concat([old[old[by].isin(set(order) - set(table[by]))], table])
    table = table.sort_values(by, key=lambda names: names.map([*order].index), kind="stable")
    path.parent.mkdir(exist_ok=True)
    table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def calibrate(names: Collection[str], pool: Executor) -> None:
    """`names` are of studies and of sizes. With none of a kind, all of that kind are meant."""
    for name in sorted(set(names) - {*CASTS, *SIZES}):
        raise UserError(f"unknown study or size '{name}'. {suggest(name, [*CASTS, *SIZES])}")
    studies, sizes = ([each for each in kind if each in names] or kind for kind in (STUDIES, SIZES))
    for study in studies:
        if cells := [(study, *each) for each in simulation.combinations(study) if each[0] in sizes]:
            parts = pool.map(simulation.simulate, *zip(*cells, strict=True))
            _store(study, Progress(parts, study, len(cells)), "size", SIZES)
    if PROFILE in sizes:
        cells = [(study, *each) for study in studies for each in profiling.combinations(study)]
        parts = pool.map(profiling.simulate, *zip(*cells, strict=True))
        _store(PROFILE, Progress(parts, PROFILE, len(cells)), "study", STUDIES)
    if SCREENING in sizes:
        _store(SCREENING, pool.map(ladders.simulate, studies), "study", STUDIES)
    if COMPARISONS in sizes and len(studies) == len(CASTS):  # a gate holds all studies at once
        parts = pool.map(comparing.simulate, comparing.RUNS, comparing.RUNS.values())
        _store(COMPARISONS, parts, "items", comparing.RUNS)


if __name__ == "__main__":
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a process a core
    try:
        with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
            calibrate(sys.argv[1:], workers)
    except UserError as error:
        sys.exit(f"vbias: {error}")
    rates = pd.concat([simulation.stored(), profiling.stored(), comparing.stored()])
    if len(missed := rates[rates["false"] > rates["allowed"]]):
        sys.exit(f"These false verdicts are too common:\n{missed.to_string(index=False)}")
    print(f"No false verdict is too common. The commonest has {rates['false'].max():.1f}%.")
