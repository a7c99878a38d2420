"""Many runs of each known answerer, at the sizes of the shipped params."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pandas as pd

from vbias import studies
from vbias.answerers import Answerer, Luck, Truth
from vbias.claims import Finding
from vbias.claims.looks import looks
from vbias.design import Design, Listing
from vbias.forced import FORCED
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run import reference
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.run.designs import first_items, size_of
from vbias.run.params import Params, read_params
from vbias.run.screening import is_auto
from vbias.rungs import EASY, Task
from vbias.stats import ALPHA

RUNS = 1000
#: The paper's size under `until: settled`, where only the primary claim is watched.
STAGED = "until settled"
#: Those of the papers' own tasks and answer forms.
SIZES = ("faithful", "reference", "paper", STAGED)
STORED = SHIPPED / "book/reference/calibration"
_PUBLISHED = reference.record(reference.FOLDER)["run"]["params"]["studies"]
#: In the published book's order.
STUDIES = list(dict.fromkeys([*_PUBLISHED, *CASTS]))
_EVERY_ITEM = 10**7

_RIGHT: dict[Truth, str] = {"holds": "replicates", "fails": "contradicts"}


class OnRung(NamedTuple):
    """A shipped params file, with its `until`, on a task of ours, if the study has that."""

    params: str
    runs: int
    #: By default the first of its easiest tasks.
    rung: str = ""
    changes: Mapping[str, object] = {}

    def task(self, study: str) -> Task | None:
        tasks = studies.get(study).tasks
        if self.rung:
            return next((each for each in tasks if each.rung == self.rung), None)
        return next(
            each for each in tasks if each.settings["source"] == tasks[-1].settings["source"]
        )


RUNG_SIZES = {
    "default": OnRung("default", 500),
    "larger": OnRung("default", 200, changes={"items": 120}),
    EASY: OnRung("default", 200, EASY),
    FORCED: OnRung("faithful", 100, FORCED, {"items": 48}),
}


def runs_at(size: str) -> int:
    return RUNG_SIZES[size].runs if size in RUNG_SIZES else RUNS


def combinations(study: str) -> list[tuple[str, str]]:
    """Each size with the name of each answerer that runs at it."""
    cast = CASTS[study]
    apart = [(size, each) for size, (_, answerers) in cast.sizes.items() for each in answerers]
    others = [each for each in cast.answerers if each not in [own for _, own in apart]]
    rungs = [size for size, rung in RUNG_SIZES.items() if rung.task(study)]
    return [
        *((size, each.name) for size in SIZES for each in others if not each.for_rungs),
        *((size, each.name) for size, each in apart),
        *((size, each.name) for size in rungs for each in others),
    ]


def shipped(name: str) -> Params:
    return read_params(SHIPPED / f"params/{name}.yaml")


def sources_for(study: str) -> Sources:
    return Sources(counting=CASTS[study].is_unseen, offline=CASTS[study].is_unseen)


def _params(study: str, size: str) -> Params:
    cast, rung = CASTS[study], RUNG_SIZES.get(size)
    params = shipped(rung.params if rung else "paper" if size in (STAGED, *cast.sizes) else size)
    section = params.studies[study]
    changes = cast.sizes[size][0] if size in cast.sizes else cast.usual(dict(section))
    if rung and (task := rung.task(study)):
        changes = {**task.settings, **rung.changes}
    # Which task `source: auto` gives depends on the model, so such a part belongs to no size.
    parts = [part for part in params.parts if not is_auto(part.studies.get(study, section))]
    own = {study: section.model_copy(update=changes)}
    return params.model_copy(update={"studies": own, "parts": parts})


def _design(study: str, size: str, items: int = _EVERY_ITEM) -> Design:
    params = _params(study, size)
    design = first_items(params, study, items, sources_for(study))[params.models[0].title][
        Listing(study)
    ]
    own = [each for each in design.trials if ("rung" in each.facts) == (size in RUNG_SIZES)]
    return replace(design, trials=own)


@lru_cache(maxsize=1)
def _experiment(study: str, size: str) -> tuple[Bench, Callable[[pd.DataFrame], list[Finding]]]:
    cast, design = CASTS[study], _design(study, size)
    trials = list(filter(cast.is_primary if size == STAGED else cast.is_read, design.trials))
    bench, stages = Bench(study, trials), {}
    if not (size == STAGED or (size in RUNG_SIZES and _params(study, size).until)):
        return bench, bench.verdicts
    for look in looks(size_of(design)):
        asked = {(each.item, each.condition) for each in _design(study, size, look.items).trials}
        stages[look] = np.array([(each.item, each.condition) in asked for each in trials])
    return bench, lambda run: bench.in_stages(run, stages, secondary=size != STAGED)


def simulate(study: str, size: str, name: str, runs: int | None = None) -> pd.DataFrame:
    """For each claim whose truth is known of this answerer, how often each verdict came."""
    bench, decide = _experiment(study, size)
    (answerer,) = (each for each in bench.cast.answerers if each.name == name)
    cell = crc32(f"{study} {size} {name}".encode())
    runs, found = runs or runs_at(size), decide(bench.run(answerer, [cell, 0]))
    truths = {each.claim: answerer.truth(each.claim, each.rung) for each in found}
    if not any(truths.values()):
        return pd.DataFrame()
    if _never_varies(bench, answerer):
        found *= runs
    else:
        found += [
            each for run in range(1, runs) for each in decide(bench.run(answerer, [cell, run]))
        ]
    rows = pd.DataFrame(vars(each) for each in found if truths.get(each.claim))
    if (rows := rows[rows["verdict"] != "not run"]).empty:
        return pd.DataFrame()
    counted = rows.assign(**{each: rows["verdict"] == each for each in _RIGHT.values()})
    table = counted.groupby("claim", sort=False, as_index=False).agg(
        primary=("primary", "first"),
        runs=("verdict", "size"),
        replicates=("replicates", "sum"),
        contradicts=("contradicts", "sum"),
        obstacle=("obstacle", lambda each: each.mode()[0]),
        n=("n", "mean"),
        value=("value", "mean"),
        # By this a test tells that the stored table is what the code still gives.
        first_low=("low", lambda each: each.iloc[0]),
    )
    known = {
        "study": study,
        "size": size,
        "answerer": name,
        "truth": table["claim"].map(truths),
    }
    return pd.concat([pd.DataFrame(known), table], axis=1)


def _never_varies(bench: Bench, answerer: Answerer) -> bool:
    first, second = (answerer.say(bench.facts, Luck(bench.facts, seed)) for seed in (0, 1))
    return all(np.all(each == other) for each, other in zip(first, second, strict=True))


def stored() -> pd.DataFrame:
    """With, in percent, the commoner `false` verdict, the most `allowed`, and the `power`.

    A rate that is truly the stated one exceeds what is allowed in one simulation of a thousand.
    """
    from scipy.stats import binom

    tables = (pd.read_csv(STORED / f"{study}.csv") for study in STUDIES)
    table = pd.concat(tables, ignore_index=True).fillna({"obstacle": ""})
    shares = 100 * table[list(_RIGHT.values())].div(table["runs"], axis=0)
    is_right = pd.DataFrame({verdict: table["truth"] == truth for truth, verdict in _RIGHT.items()})
    return table.assign(
        false=shares.mask(is_right).max(axis=1),
        allowed=100 * binom.ppf(0.999, table["runs"], ALPHA) / table["runs"],
        power=shares.where(is_right).max(axis=1),
    )
