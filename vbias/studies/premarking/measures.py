"""The study's measure in a model's profile."""

from dataclasses import replace

import numpy as np
import pandas as pd

from vbias.claims.profile import Measure
from vbias.claims.scores import Rival, Scores, span_in
from vbias.studies.premarking.claims import marks_in


def mark(trials: pd.DataFrame) -> Scores:
    """A model that any mark unsettles chooses every wrong option more, and not just that one."""
    marks = marks_in(trials)
    is_wrong = (marks.pairs["cue"] != marks.pairs["right"]).to_numpy()
    gain, others = span_in(marks.pairs, "gain"), np.rint(1 / marks.pairs["floor"].to_numpy()) - 2
    # What the marked and the right option gain, the other wrong ones lose.
    lost = (gain + span_in(marks.pairs, "accuracy_gain")) / np.maximum(others, 1)
    remainder = marks.scores(gain + np.where(others > 0, lost, 0), is_wrong)
    rival = Rival(remainder, "the other wrong options gain too, so a mark may only distract it.")
    return replace(marks.scores(where=is_wrong), rival=rival)


MEASURES = [
    Measure(
        "mark",
        "Follows a marked option",
        "How much more often a wrong option is chosen when it is marked",
        mark,
    )
]
