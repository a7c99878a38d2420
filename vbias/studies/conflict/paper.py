"""What the authors published and released."""

from collections.abc import Iterator

import pandas as pd

from vbias.claims import Finding
from vbias.io.sources import Sources
from vbias.paper import Paper, Tables
from vbias.studies.conflict import published, recomputed, released
from vbias.studies.conflict.chart_tables import published as published_charts
from vbias.studies.conflict.chart_tables import recomputed as recomputed_charts
from vbias.studies.conflict.chart_tables import released as released_charts


def _released(sources: Sources) -> pd.DataFrame:
    return pd.concat([released.trials(sources), released_charts.trials(sources)], ignore_index=True)


def _recompute(sources: Sources) -> dict[str, pd.DataFrame]:
    arithmetic = released.trials(sources)
    both = pd.concat([arithmetic, released_charts.trials(sources)], ignore_index=True)
    return recomputed.recompute(sources, arithmetic) | recomputed_charts.recompute(both)


def _published(tables: Tables) -> Iterator[Finding]:
    yield from published.findings(tables)
    yield from published_charts.findings(tables)


PAPER = Paper(
    citation='Ghosh, Gupta and Wang, "Which Source Wins? Task-Dependent Reliance in '
    'Vision-Language Models", arXiv:2608.17205. Their artifact is under CC BY 4.0; their pilot, '
    "GSM8K (Cobbe et al., 2021) and SVAMP (Patel et al., 2021) are under the MIT licence. "
    "The charts and reports derive from ChartQA (Masry et al., 2022) and are under GPL-3.0.",
    published=_published,
    authors_effect=lambda tables: tables("pooled_shift"),
    released=_released,
    recompute=_recompute,
)
