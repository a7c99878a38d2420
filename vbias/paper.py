"""What a study's authors published and released."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from vbias.claims import Finding

if TYPE_CHECKING:
    from vbias.io.sources import Sources

#: From a name to that table of `Paper.recompute`, which is empty if there is none.
Tables = Callable[[str], pd.DataFrame]


@dataclass(frozen=True)
class Paper:
    #: The paper or report, in one line.
    citation: str
    #: The verdicts on what the authors published.
    published: Callable[[Tables], Iterable[Finding]] = lambda tables: ()
    #: The primary contrast's `value`, `low`, `high` and `n` for each `model` of the authors'.
    authors_effect: Callable[[Tables], pd.DataFrame] = lambda tables: pd.DataFrame()
    #: The authors' replies, with the columns of a run's. May raise `Unreachable`.
    released: Callable[[Sources], pd.DataFrame] | None = None
    #: By name, the tables that `published` and `authors_effect` read, and those that need other
    #: files of the authors' than their replies. May raise `Unreachable`.
    recompute: Callable[[Sources], dict[str, pd.DataFrame]] = lambda sources: {}
    #: A cheap fingerprint of what those two read beside the pinned files.
    recompute_inputs: Callable[[Sources], object] = lambda sources: None
