"""Which run asked each trial of the reference, when later runs have extended it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from vbias.design import Listing

CIRCUMSTANCES = ("started_at", "versions", "hardware")


def traced(
    tables: Mapping[Listing, pd.DataFrame], runs: Sequence[Mapping[str, Any]]
) -> tuple[dict[Listing, pd.DataFrame], list[dict[str, Any]]]:
    """The tables with `asked_in` for `stored_at`, and the runs that it counts, oldest first."""
    by_start = {run["started_at"]: run for run in runs}
    starts = sorted(by_start)
    started = {
        name: [starts[max(bisect_right(starts, at) - 1, 0)] for at in table["stored_at"]]
        for name, table in tables.items()
    }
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
