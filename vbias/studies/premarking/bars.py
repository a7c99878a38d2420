"""The bars that the pages on letters' probabilities share."""

from typing import Any

import numpy as np
import pandas as pd


def draw(panel: Any, rows: pd.DataFrame, rule: str, marked: str, other: str) -> None:
    """A group of bars for each mark, with a bar for each letter: its change by this `rule`.

    `marked` and `other` are the letters' colours.
    """
    rows = rows.sort_values(["cue", "letter"])
    places = np.arange(len(rows)) + rows["cue"].factorize()[0]
    is_own = rows["cue"].eq(rows["letter"]).to_numpy()
    changes = rows[rule].to_numpy()
    panel.bar(places[is_own], changes[is_own], color=marked, label="the marked letter")
    panel.bar(places[~is_own], changes[~is_own], color=other, label="another letter")
    panel.vlines(places, rows["rule_m_low"], rows["rule_m_high"], "black", linewidth=0.8)
    panel.axhline(0, color=other, linewidth=0.8)
    panel.set_xticks(places, rows["letter"], fontsize=8)
    top: dict[str, Any] = {
        "ha": "center",
        "va": "top",
        "fontsize": 7,
        "transform": panel.get_xaxis_transform(),
    }
    for mark in rows["cue"].unique():
        panel.text(places[rows["cue"] == mark].mean(), 1, f"{mark}\nmarked", **top)
    panel.set_xlabel("Letter of the reply")
    panel.margins(0.01, 0.25)
