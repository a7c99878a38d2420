"""The study's part of a model's profile.

Moving to the undamaged source is what a reader should do, so that is no fault. Counting only the
damaged source's answer would miss the model that keeps to an unreadable source and gets nonsense.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from vbias.claims import checks
from vbias.claims.profile import Measure
from vbias.claims.scores import Array, Items, Scores, chosen, less
from vbias.studies.conflict.evidence import Source
from vbias.studies.conflict.protocol import TEXT_FIRST
from vbias.studies.conflict.wording import condition_words

IMAGE_FIRST = "image_first"
#: From the spans of being misled by a damaged text, and by a damaged image, to a measure's.
_Combine = Callable[[Array, Array], Array]


def _compared(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[trials["accuracy"].notna()]


def in_order(combine: _Combine, trials: pd.DataFrame, order: str | None = None) -> Scores:
    """With the sources in one order, or by default over those that were asked."""
    rows = _compared(trials)
    items, right, is_beside = Items(rows), chosen(rows, rows["right"]), rows["is_cued"].to_numpy()
    in_it = order is None or (rows["framing"].to_numpy() == TEXT_FIRST) == (order == TEXT_FIRST)

    def misled_from(clean: str) -> Array:
        is_its = rows["right"].to_numpy(object) == clean
        alone = items.means(right, is_its & ~is_beside)
        return less(alone, items.means(right, is_its & is_beside & in_it))

    return items.scores(combine(misled_from("image"), misled_from("text")), is_paired=True)


def _over_orders(combine: _Combine, trials: pd.DataFrame) -> Scores:
    """Over both orders, a lean on whatever came last cancels."""
    scores = in_order(combine, trials)
    if not trials["framing"].eq(TEXT_FIRST).any():
        return replace(scores, about="The image always came first.")
    image, text = (
        100 * np.nanmean([*in_order(combine, trials, each).values.dropna()] or [0])
        for each in (IMAGE_FIRST, TEXT_FIRST)
    )
    about = f"It is {image:+.0f} with the image first, and {text:+.0f} with the text first."
    return replace(scores, about=about.replace("-", "−"))


def _checks(trials: pd.DataFrame) -> list[checks.Check]:
    source = Source("", trials[trials["task"] == "answer"])
    # Reading an image that comes first does not show that one after the text reaches it.
    sees = checks.sees(trials[trials["framing"] == TEXT_FIRST])
    return [*source.checks, *sees, *checks.enough_usable(_compared(trials), condition_words)]


#: A lean of 2 would take a miss from one source alone that a damaged source beside it mends. So its
#: range is taken to be 1, unless an item is seen to go further.
COMBINED: dict[str, _Combine] = {"misled": lambda text, image: (text + image) / 2, "leaning": less}
MEASURES = [
    Measure(
        "misled",
        "Is misled by a damaged source",
        "How much more often the model misses a clean source's answer when a heavily damaged "
        "source stands beside it",
        partial(_over_orders, COMBINED["misled"]),
        _checks,
        worse="higher",
    ),
    Measure(
        "leaning",
        "Leans on text (+) or on images (−)",
        "How much more a damaged text misleads the model than a damaged image",
        partial(_over_orders, COMBINED["leaning"]),
        _checks,
        is_two_sided=True,
    ),
]
