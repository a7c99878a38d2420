"""Which run asked each trial, in a folder that several runs have filled."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from vbias.design import Listing

CIRCUMSTANCES = ("started_at", "versions", "hardware")


def asking(runs: Sequence[Mapping[str, Any]], stored_at: Iterable[str]) -> list[str]:
    """For each reply, the start of the run that stored it."""
    starts = sorted(run["started_at"] for run in runs)
    return [starts[max(bisect_right(starts, at) - 1, 0)] for at in stored_at]


def traced(
    tables: Mapping[Listing, pd.DataFrame], runs: Sequence[Mapping[str, Any]]
) -> tuple[dict[Listing, pd.DataFrame], list[dict[str, Any]]]:
    """The tables with `asked_in` for `stored_at`, and the runs that it counts, oldest first."""
    by_start = {run["started_at"]: run for run in runs}
    started = {name: asking(runs, table["stored_at"]) for name, table in tables.items()}
    counts = Counter(start for column in started.values() for start in column)
    order = sorted(counts)
    numbered = {
        name: table.drop(columns="stored_at").assign(asked_in=list(map(order.index, started[name])))
        for name, table in tables.items()
    }
    return numbered, [
        {name: by_start[start][name] for name in CIRCUMSTANCES} | {"trials": counts[start]}
        for start in order
    ]
