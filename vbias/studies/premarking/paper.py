"""What the authors published and released."""

from pathlib import Path

from vbias.paper import Paper
from vbias.studies.premarking import released

PAPER = Paper(
    citation='Lim and Lee (2024), "Measuring Agreeableness Bias in Multimodal Models", '
    "arXiv:2408.09111. Their replies and screenshots are under the MIT licence, as is MMLU "
    "(Hendrycks et al., 2021). Social IQa (Sap et al., 2019) is reported as CC BY 4.0.",
    numbers=Path(__file__).with_name("published.csv"),
    authors_effect=lambda tables: tables("overview-pooled_shift"),
    released=released.load,
    files={"table": released.published_shares, "squares": released.central_squares},
)
