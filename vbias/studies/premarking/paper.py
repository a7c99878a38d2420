"""What the authors published and released."""

from vbias.paper import Paper
from vbias.studies.premarking import (
    published,
    released,
)

PAPER = Paper(
    citation='Lim and Lee (2024), "Measuring Agreeableness Bias in Multimodal Models", '
    "arXiv:2408.09111. Their replies and screenshots are under the MIT licence, as is MMLU "
    "(Hendrycks et al., 2021). Social IQa (Sap et al., 2019) is reported as CC BY 4.0.",
    published=published.findings,
    authors_effect=lambda tables: tables("pooled_shift"),
    released=released.load,
    recompute=published.recompute,
)
