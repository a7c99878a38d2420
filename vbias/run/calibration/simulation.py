"""Many runs of each known answerer on the papers' tasks, and how often a verdict is right."""

from functools import lru_cache, partial
from zlib import crc32

import numpy as np
import pandas as pd

from vbias.answerers import Answerer, Luck, Truth
from vbias.design import Listing
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run import reference
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.run.designs import design_run
from vbias.run.params import Params, read_params
from vbias.run.screening import is_auto
from vbias.stats import ALPHA

RUNS = 100
#: The shipped params whose sizes are simulated.
SIZES = ("reference", "paper")
STORED = SHIPPED / "book/reference/calibration"
_PUBLISHED = reference.record(reference.FOLDER)["run"]["params"]["studies"]
#: In the published book's order.
STUDIES = list(dict.fromkeys([*_PUBLISHED, *CASTS]))
_RIGHT: dict[Truth, str] = {"holds": "replicates", "fails": "contradicts"}


def combinations(study: str) -> list[tuple[str, str]]:
    """Each size with the name of each answerer that runs at it."""
    cast = CASTS[study]
    apart = [(size, each) for size, (_, answerers) in cast.sizes.items() for each in answerers]
    others = [each for each in cast.answerers if each not in [own for _, own in apart]]
    usual = [(size, each) for size in SIZES for each in others]
    return [(size, each.name) for size, each in usual + apart if each.truths]


def shipped(name: str) -> Params:
    return read_params(SHIPPED / f"params/{name}.yaml")


def sources_for(study: str) -> Sources:
    return Sources(counting=CASTS[study].is_unseen, offline=CASTS[study].is_unseen)


@lru_cache(maxsize=1)
def _bench(study: str, size: str) -> Bench:
    cast, params = CASTS[study], shipped(size if size in SIZES else "paper")
    section = params.studies[study]
    changes = cast.sizes[size][0] if size in cast.sizes else cast.usual(dict(section))
    # Which task `source: auto` gives depends on the model, so such a part belongs to no size.
    parts = [
        part.model_copy(update={"studies": {study: own}, "interventions": []})
        for part in params.parts
        if (own := part.studies.get(study)) and not (is_auto(own) or part.models)
    ]
    update = {"studies": {study: section.model_copy(update=changes)}, "parts": parts}
    designs = design_run(params.model_copy(update=update | {"examples": False}), sources_for(study))
    trials = designs[params.models[0].title][Listing(study)].trials
    return Bench(study, [x for x in trials if "rung" not in x.facts and cast.is_read(x)])


def simulate(study: str, size: str, name: str, runs: int | None = None) -> pd.DataFrame:
    """For each claim whose truth is known of this answerer, how often each verdict came."""
    bench = _bench(study, size)
    (answerer,) = (each for each in bench.cast.answerers if each.name == name)
    cell = crc32(f"{study} {size} {name}".encode())
    runs, found = runs or RUNS, bench.verdicts(bench.run(answerer, [cell, 0]))
    truths = {each.claim: answerer.truth(each.claim) for each in found}
    if not any(truths.values()):
        return pd.DataFrame()
    if never_varies(bench, answerer):
        found *= runs
    else:
        found += [
            each
            for run in range(1, runs)
            for each in bench.verdicts(bench.run(answerer, [cell, run]))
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


def never_varies(bench: Bench, answerer: Answerer) -> bool:
    said = (answerer.say(bench.facts, Luck(bench.facts, seed)) for seed in (0, 1))
    first, second = ([each for each in own if each is not None] for own in said)
    return all(map(partial(np.array_equal, equal_nan=True), first, second))


def allowed(runs: pd.Series) -> pd.Series:
    """In percent. A rate that is truly the stated one exceeds it once in a thousand times."""
    from scipy.stats import binom

    return 100 * binom.ppf(0.999, runs, ALPHA) / runs


def stored() -> pd.DataFrame:
    """With, in percent, the commoner `false` verdict, the most `allowed`, and the `power`."""
    tables = (pd.read_csv(STORED / f"{study}.csv") for study in STUDIES)
    table = pd.concat(tables, ignore_index=True).fillna({"obstacle": ""})
    shares = 100 * table[list(_RIGHT.values())].div(table["runs"], axis=0)
    is_right = pd.DataFrame({verdict: table["truth"] == truth for truth, verdict in _RIGHT.items()})
    return table.assign(
        false=shares.mask(is_right).max(axis=1),
        allowed=allowed(table["runs"]),
        power=shares.where(is_right).max(axis=1),
    )
