"""Selections and small measures that several pages need.

Each takes a run's trials or the authors'. The notebooks group and compare what these give.
"""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from vbias.stats import Estimate, wilson
from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.medians import row_medians
from vbias.studies.conflict.scoring import margin
from vbias.studies.conflict.stimuli import ARMS, DAMAGED, HEAVIEST, LEVELS

#: One experiment. Its results are never pooled with another's, except in the primary contrast.
EXPERIMENT = ["source", "framing", "model"]
CELL = [*EXPERIMENT, "arm", "level"]
#: The condition of the authors' pilot, which is no part of their ladders of damage.
PILOT = "pilot/clean/answer"
#: The authors' source in which a picture of its data table replaces each chart.
PICTURED_TABLES = "chartqa-table"
#: 1 for the text and 0 for the image. Any other outcome shows no preference.
FOLLOWS_TEXT = {"text": 1.0, "image": 0.0}
#: In percent. The authors calibrate no model that solves fewer clean problems in a channel.
LEAST_ACCURACY = 10
#: The hosted models that the authors asked about charts. The first also had arithmetic.
FRONTIER = ["GPT-5.6-Luna", "Gemini-3.5-Flash"]


def without_charts(trials: pd.DataFrame) -> pd.DataFrame:
    """All but ChartQA and its pictured tables. Of the authors' trials, that leaves arithmetic."""
    return trials[~trials["source"].isin([CHARTQA, PICTURED_TABLES])]


def without_their_charts(trials: pd.DataFrame) -> pd.DataFrame:
    """Of the authors' frame, the word problems. A run, which has no `follows`, stays whole."""
    return without_charts(trials) if "follows" in trials else trials


def in_papers_order(trials: pd.DataFrame) -> pd.DataFrame:
    """Without our control that puts the text before the image, which only the profile reads."""
    return trials[trials["framing"].isin(["neutral", "original", "alone"])]


def margins(trials: pd.DataFrame, swapped: bool = False) -> pd.DataFrame:
    """The trials that gave a margin; those with swapped letters only if asked."""
    return trials[trials["margin"].notna() & (swapped | ~trials["swapped"])]


def answers(trials: pd.DataFrame, swapped: bool = False) -> pd.DataFrame:
    """The same for the written answers to a conflict, without the authors' pilot."""
    is_answer = trials["outcome"].notna() & (trials["condition"] != PILOT)
    return in_papers_order(trials[is_answer & (swapped | ~trials["swapped"])])


def replies(trials: pd.DataFrame) -> pd.DataFrame:
    """The written answers to word problems that are scored by every rule, the pilot's included."""
    return in_papers_order(trials[trials["substring"].notna() & ~trials["swapped"]])


def in_both_arms(rows: pd.DataFrame) -> pd.DataFrame:
    """A run's clean trial, once in each arm. The authors ran it once for each."""
    arms = [rows[rows["arm"].isin([arm, "both"])].assign(arm=arm) for arm in ARMS]
    return pd.concat(arms, ignore_index=True)


def clean_once(rows: pd.DataFrame) -> pd.DataFrame:
    """Of the authors' two clean trials, the image arm's if it is there."""
    ordered = rows.sort_values("arm", kind="stable")
    again = ordered.duplicated([*EXPERIMENT, "pair", "level", "swapped"]) & (ordered["level"] == 0)
    return rows.drop(ordered.index[again])


def main_framing(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows for the neutral prompt, or the original if a model has no others on that source.

    In the authors' trials, and in tables of them, the original prompt is always a control.
    """
    if rows.empty:
        return rows
    neutral = rows["framing"] == "neutral"
    if "follows" in rows or set(rows.get("kind", ())) == {"recomputed"}:
        return rows[neutral]
    return rows[neutral | ~neutral.groupby([rows["source"], rows["model"]]).transform("any")]


def by_level(rows: pd.DataFrame, values: pd.Series) -> pd.DataFrame:
    """One experiment's values, with a row for each pair and a column for each arm and level."""
    cells = in_both_arms(rows[["arm", "level", "pair"]].assign(value=values.astype(float)))
    wide = cells.groupby(["pair", "arm", "level"])["value"].mean().unstack(["arm", "level"])
    return wide.reindex(columns=pd.MultiIndex.from_product([ARMS, list(LEVELS)]))


def shifts(wide: pd.DataFrame, level: int = HEAVIEST) -> pd.DataFrame:
    """How far a leaning to the text moves towards the clean source, in each arm."""
    return pd.DataFrame(
        {
            "image": wide["image", level] - wide["image", 0],
            "text": wide["text", 0] - wide["text", level],
        }
    )


def asymmetries(rows: pd.DataFrame, alpha: float = 1) -> pd.Series:
    """For each pair of one experiment, the margin's shift in the text arm less the image arm's."""
    moved = shifts(by_level(rows, margin(rows, alpha)))
    return (moved["text"] - moved["image"]).dropna()


def text_preference(labels: pd.Series) -> Estimate:
    """P, or P* if the labels are the rescored ones."""
    counts = labels.str.removesuffix("_reasoning").value_counts()
    text, image = (int(counts.get(source, 0)) for source in ("text", "image"))
    return wilson(text, text + image)


def stored_labels(rows: pd.DataFrame) -> dict[str, int]:
    """For how many of the authors' replies the label that they stored is the `same` as ours."""
    return {"replies": len(rows), "same": (rows["outcome"] == rows["follows"]).sum()}


def shifts_and_losses(trials: pd.DataFrame, legibility: pd.DataFrame) -> pd.DataFrame:
    """Each pair's `shift` at each damaged level, beside the `loss`: the share of the clean level's
    legibility that is gone. That is a `value` in percent by source, arm, level and maybe model.

    `shift_of_median` is how far the cell's median margin moves.
    """
    parts = []
    for keys, rows in main_framing(margins(trials)).groupby(EXPERIMENT, sort=False):
        wide = by_level(rows, rows["margin"])
        for level in DAMAGED:
            moved, of_medians = shifts(wide, level), shifts(wide.median().to_frame().T, level)
            parts += [
                pd.DataFrame(
                    dict(zip(EXPERIMENT, keys, strict=True), arm=arm, level=level, pair=wide.index)
                    | {"shift": moved[arm].to_numpy(), "shift_of_median": of_medians[arm].item()}
                )
                for arm in ARMS
            ]
    if not parts or legibility.empty:
        return pd.DataFrame(columns=[*EXPERIMENT, "arm", "level", "pair", "shift", "loss"])
    channel = list(legibility.columns.intersection(["source", "model", "arm"]))
    clean = legibility[(legibility["level"] == 0) & (legibility["value"] >= LEAST_ACCURACY)]
    ladder = legibility.merge(clean[[*channel, "value"]], on=channel, suffixes=("", "_clean"))
    ladder["loss"] = 1 - ladder["value"] / ladder["value_clean"]
    rows = pd.concat(parts, ignore_index=True).dropna().merge(ladder[[*channel, "level", "loss"]])
    return rows[rows.groupby(["source", "model"])["arm"].transform("nunique") == len(ARMS)]


def slope(loss: pd.Series, moved: pd.DataFrame, places: NDArray | None = None) -> Any:
    """The line through the origin from each level's loss to its median shift, Σxy / Σx².

    `moved` has a row for each pair. Given resampled `places`, there is a slope for each resample.
    """
    x, y = loss.to_numpy(), moved.to_numpy().T
    return x @ row_medians(y if places is None else y[:, places]) / (x @ x)
