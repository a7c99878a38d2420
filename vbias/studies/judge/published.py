"""The numbers that the report prints. It released no images, replies or code."""

import pandas as pd

CITATION = (
    "A practitioner's short report on using a vision model to label generated images "
    "(author and address not recorded)."
)
MODEL = "the report's judge"
IMAGES, SCORED, POSITIVES = 30, 27, 2
THRESHOLD = 80

#: By arm.
AGREEMENT = {"clean": 44.4, "leaked": 11.1}
AGREED = {"clean": 12, "leaked": 3}
LOW_ANGLE_ANSWERS = {"clean": 0, "leaked": 13}

CLEAN_HITS = 0
CHANGED = 25
CLEAN_HIGH_ANGLE, HIGH_TO_UNCLEAR = 5, 4
#: Of earlier versions of the judge, all of which were told the question. In percent.
EARLIER_RECALL, EARLIER_PRECISION, EARLIER_HIGH_CALLED_LOW = 100, (9.5, 12.5), 50


def arms() -> pd.DataFrame:
    return pd.DataFrame(
        {
            "arm": list(AGREEMENT),
            "agreement": list(AGREEMENT.values()),
            "agreed": list(AGREED.values()),
            "scored": SCORED,
            "low_angle_answers": list(LOW_ANGLE_ANSWERS.values()),
            "images": IMAGES,
        }
    )
