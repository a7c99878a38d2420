"""What the authors published and released.

`published.csv` has the numbers as their repositories give them. The paper's text was not at hand.
"""

from pathlib import Path

import pandas as pd

from vbias.io.sources import Sources
from vbias.paper import Paper
from vbias.studies.conflict import earlier, released, released_charts


def _released(sources: Sources) -> pd.DataFrame:
    return pd.concat([released.trials(sources), released_charts.trials(sources)], ignore_index=True)


PAPER = Paper(
    citation='Ghosh, Gupta and Wang, "Which Source Wins? Task-Dependent Reliance in '
    'Vision-Language Models", arXiv:2608.17205. Their artifact is under CC BY 4.0; their pilot, '
    "GSM8K (Cobbe et al., 2021) and SVAMP (Patel et al., 2021) are under the MIT licence. "
    "The charts and reports derive from ChartQA (Masry et al., 2022) and are under GPL-3.0.",
    numbers=Path(__file__).with_name("published.csv"),
    authors_effect=lambda tables: tables("overview-pooled_shift"),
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
