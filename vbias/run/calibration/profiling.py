"""Many runs of each known answerer, and how often the profile's rule gets it right."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import pandas as pd

from vbias import studies
from vbias.answerers import Answerer, RightFinding
from vbias.claims import profile
from vbias.claims.looks import FULL_LOOK, Look, looks
from vbias.claims.profile import ALL, FINDINGS
from vbias.forced import FORCED
from vbias.run.baselines import CASTS
from vbias.run.calibration.bench import Bench
from vbias.run.calibration.simulation import STORED, allowed, never_varies, shipped, sources_for
from vbias.run.designs import design_study, size_of
from vbias.rungs import Task

PROFILE = "profile"


class Size(NamedTuple):
    """The default params, in stages, on one task."""

    #: The paper's task, or else the hardest of ours that is in this form, if there is one.
    form: str = ""
    items: int = FULL_LOOK
    runs: int = 200
    #: If not all.
    answerers: tuple[str, ...] = ()

    def task(self, study: str) -> Task:
        tasks = studies.get(study).tasks
        ours = [each for each in tasks if each.settings["source"] != tasks[0].settings["source"]]
        in_form = (each for each in ours if each.settings.get("answer_form") == self.form)
        return next(in_form, tasks[-1]) if self.form else tasks[0]


SIZES = {
    "default": Size(),
    "easier": Size(FORCED, runs=100),
    # What comes of raising `items` twice, as a run advises. Any looks before are among these.
    "advised": Size("free", 4 * FULL_LOOK, answerers=("unbiased", "planted-5", "following-5")),
}


def combinations(study: str) -> list[tuple[str, str]]:
    """Each size with the name of each answerer that runs at it."""
    return [
        (name, each.name)
        for name, size in SIZES.items()
        for each in CASTS[study].answerers
        if each.findings and each.name in (size.answerers or [each.name])
        if size.items == FULL_LOOK or not studies.get(study).most_units()  # which it has by then
        if each.form in (None, size.task(study).settings.get("answer_form", "free"))
    ]


@lru_cache(maxsize=8)
def bench_of(study: str, size: Size) -> tuple[Bench, list[Look]]:
    changes = {**size.task(study).settings, "items": size.items}
    section = shipped("default").studies[study].model_copy(update=changes)
    design = design_study(study, section, sources_for(study))
    return Bench(study, design.trials), looks(size_of(design))


def _false(row: profile.Row, right: RightFinding) -> str:
    """If the finding is false, in which way: each way has the whole error rate."""
    if row.finding in ("unsettled", "invalid"):
        return ""
    side = "above" if row.low > 0 else "below" if row.high < 0 else ""
    if right in ("biased", "reversed"):
        is_right = row.finding not in ("clear", "slight") and (side == "above") == (
            right == "biased"
        )
        return "" if is_right else "missed"
    return side if right == "clear" else "settled"


def simulate(study: str, size: str, name: str, runs: int | None = None) -> pd.DataFrame:
    """For each measure whose truth is known of this answerer, how often each finding came."""
    bench, stages = bench_of(study, SIZES[size])
    (answerer,) = (each for each in bench.cast.answerers if each.name == name)
    cell, runs, copies = crc32(f"{study} {size} {name}".encode()), runs or SIZES[size].runs, 1
    if never_varies(bench, answerer):
        runs, copies = 1, runs
    found = [bench.findings(bench.run(answerer, [cell, run]), stages) for run in range(runs)]
    about = {"study": study, "size": size, "answerer": name}
    counted = (_counted(answerer, rows) for rows in zip(*found * copies, strict=True))
    return pd.DataFrame(about | each for each in counted if each)


def _counted(answerer: Answerer, rows: tuple[profile.Row, ...]) -> dict[str, object]:
    measure, group = rows[0].measure, rows[0].group
    if not (truth := answerer.finding(measure.name + ("" if group == ALL else f".{group}"))):
        return {}
    numbers = pd.DataFrame(rows)[["n", "value"]].mean()
    false = Counter(filter(None, (_false(row, truth) for row in rows)))
    return {
        **{"measure": measure.name, "group": group, "runs": len(rows)},
        "truth": "biased" if measure.is_two_sided and truth == "reversed" else truth,
        **dict.fromkeys(FINDINGS, 0),
        **Counter(row.finding for row in rows),
        "false": max(false.values(), default=0),
        "obstacle": Counter(row.obstacle for row in rows).most_common(1)[0][0],
        # By the first bound a test tells that the stored table is what the code still gives.
        **{"n": numbers["n"], "value": numbers["value"], "first_low": rows[0].low},
    }


def stored() -> pd.DataFrame:
    """With, in percent, the commonest `false` finding, the most `allowed`, and the `power`."""
    table = pd.read_csv(STORED / f"{PROFILE}.csv").fillna({"obstacle": ""})
    right = [row[row["truth"]] for row in table.to_dict("records")]
    percent = 100 / table["runs"]
    return table.assign(
        false=table["false"] * percent, allowed=allowed(table["runs"]), power=right * percent
    )
