"""The numbers that the report prints. It released no images, replies or code."""

from pathlib import Path

import pandas as pd

CITATION = (
    "A practitioner's short report on using a vision model to label generated images "
    "(author and address not recorded)."
)
MODEL = "the report's judge"

#: By quantity: the number `printed`, its `meaning`, and the `source` that prints it.
TABLE = pd.read_csv(Path(__file__).with_suffix(".csv"), index_col="claim")
PRINTED: dict[str, float] = TABLE["printed"].to_dict()
