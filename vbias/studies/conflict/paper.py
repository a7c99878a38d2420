"""What the authors published and released.

`published.csv` has the numbers as their repositories give them. The paper's text was not at hand.
"""

from pathlib import Path

import pandas as pd

from vbias.io.sources import Sources
from vbias.paper import Paper, Tables
from vbias.studies.conflict import earlier, released, released_charts
from vbias.studies.conflict.wording import TITLES

_SOURCES = {name: TITLES[name] for name in ("gsm8k", "svamp", "chartqa")}


def _released(sources: Sources) -> pd.DataFrame:
    return pd.concat([released.trials(sources), released_charts.trials(sources)], ignore_index=True)


def authors_effect(tables: Tables) -> pd.DataFrame:
    if (table := tables("asymmetry-asymmetry")).empty:
        return table
    rows = table[table["framing"].eq("neutral") & table["source"].isin(_SOURCES)]
    return rows.assign(items=rows["source"].map(_SOURCES))


PAPER = Paper(
    citation='Ghosh, Gupta and Wang, "Which Source Wins? Task-Dependent Reliance in '
    'Vision-Language Models", arXiv:2608.17205. Their artifact is under CC BY 4.0; their pilot, '
    "GSM8K (Cobbe et al., 2021) and SVAMP (Patel et al., 2021) are under the MIT licence. "
    "The charts and reports derive from ChartQA (Masry et al., 2022) and are under GPL-3.0.",
    numbers=Path(__file__).with_name("published.csv"),
    authors_effect=authors_effect,
    effect_unit="nats per token",
    effect_claims={f"asymmetry.{name}": title for name, title in _SOURCES.items()},
    released=_released,
    files={
        "single_channel": released.accuracy,
        "survival": released.survival,
        "checkpoints": released.checkpoints,
        "earlier_accuracy": earlier.accuracy,
        "earlier_conflict": earlier.conflict,
        "earlier_damage": earlier.damage,
    },
)
