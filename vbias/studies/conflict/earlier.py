"""The authors' earlier experiments, of which only summaries are released, and the checks on them.

Rates are in percent. A column `stored_*` is a statistic as the authors' file gives it.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vbias.claims import Finding, not_checkable, recomputed
from vbias.io.sources import Sources, pins
from vbias.paper import Tables
from vbias.studies.conflict.released import MODELS, read_json
from vbias.studies.conflict.scoring import OUTCOMES
from vbias.studies.conflict.wording import ALL_MODELS

#: A word problem is given as text, or as a picture of that text.
RENDERED = {"gsm8k": "GSM8K", "svamp": "SVAMP", "math": "MATH", "aqua_rat": "AQuA-RAT"}
#: A question about a picture is asked without it, or with it.
VISUAL = {"chartqa": "ChartQA", "ai2d": "AI2D", "mathvista": "MathVista", "scienceqa": "ScienceQA"}
#: The authors' keys for an accuracy and its interval.
_RENDERED_KEYS = {"text": ("acc_text", "text_ci_95"), "image": ("acc_img", "img_ci_95")}
_VISUAL_KEYS = {
    "text": ("acc_text_only", "text_ci_95"),
    "image": ("acc_multimodal", "multimodal_ci_95"),
}


def tables(sources: Sources) -> dict[str, pd.DataFrame]:
    summaries = [
        ({"benchmark": title, "model": model}, stored)
        for folder, title in (RENDERED | VISUAL).items()
        for model, stored in _read(
            sources, "phase1/{}/statistics" if folder == "gsm8k" else f"phase3/{{}}/{folder}/"
        )
    ]
    conflicts = [
        keys | _conflict(stored)
        for keys, stored in summaries
        if keys["benchmark"] not in ("GSM8K", *VISUAL.values())  # GSM8K's is the pilot
    ]
    return {
        "earlier_accuracy": pd.DataFrame(keys | _accuracy(stored) for keys, stored in summaries),
        "earlier_conflict": pd.DataFrame(conflicts),
        "earlier_damage": _damage(sources),
    }


def _read(sources: Sources, pattern: str) -> Iterator[tuple[str, Any]]:
    """Each model's files. Its folder takes the place of `{}` in the pattern."""
    for folder, model in MODELS.items():
        for path in filter(re.compile(pattern.format(re.escape(folder))).search, pins("conflict")):
            yield model, read_json(sources.file(path))


def _accuracy(stored: dict[str, Any]) -> dict[str, Any]:
    is_rendered = "acc_img" in stored
    row = {"experiment": "rendered" if is_rendered else "visual", "n": stored["n"]}
    for side, (share, bounds) in (_RENDERED_KEYS if is_rendered else _VISUAL_KEYS).items():
        low, high = stored[bounds]
        row |= {side: 100 * stored[share], f"{side}_low": 100 * low, f"{side}_high": 100 * high}
    row |= {"b": stored["mcnemar_b"], "c": stored["mcnemar_c"], "stored_h": stored["cohens_h"]}
    return row | {"stored_chi2": stored["mcnemar_chi2"], "stored_p": stored["mcnemar_p"]}


def _conflict(stored: dict[str, Any]) -> dict[str, Any]:
    counts = {name: stored["mismatch_counts"].get(name, 0) for name in OUTCOMES}
    share = stored["text_preference"]
    return counts | {"stored_preference": np.nan if share is None else 100 * share}


def _damage(sources: Sources) -> pd.DataFrame:
    """Accuracy by kind of damage. We read a count of `correct` replies at four levels."""
    correct = {
        (model, stored["level"]): stored["error_distribution"].get("correct", 0)
        for model, stored in _read(sources, "phase4/{}/level_")
    }
    return pd.DataFrame(
        {"model": model, "level": int(level), "damage": each["name"], "n": stored["n"]}
        | {"value": 100 * each["accuracy"], "as_text": 100 * stored["text_baseline"]}
        | {"correct": correct.get((model, int(level)), np.nan)}
        for model, stored in _read(sources, "phase4/{}/noise_summary")
        for level, each in stored["levels"].items()
    )


def paired_statistics(accuracy: pd.DataFrame) -> pd.DataFrame:
    """Adds McNemar's test and Cohen's h, and whether a row's stored numbers are `consistent`.

    The authors' h and c - b favour the text for word problems, and the picture otherwise.
    """
    from scipy.stats import chi2
    from statsmodels.stats.proportion import proportion_confint, proportion_effectsize

    b, c, n = (accuracy[name] for name in "bcn")
    text, image = accuracy["text"] / 100, accuracy["image"] / 100
    sign = np.where(accuracy["experiment"] == "rendered", -1, 1)
    table = accuracy.assign(
        gain=100 * (image - text),
        chi2=(abs(b - c) - 1) ** 2 / (b + c),
        p=lambda rows: chi2.sf(rows["chi2"], 1),
        h=proportion_effectsize(image, text),
    )
    pairs = [(table[name], table[f"stored_{name}"]) for name in ("chi2", "p")]
    pairs += [(sign * table["h"], table["stored_h"]), (sign * (c - b) / n, image - text)]
    for side, share in (("text", text), ("image", image)):
        low, high = proportion_confint((share * n).round(), n, method="beta")
        pairs += [(100 * low, table[f"{side}_low"]), (100 * high, table[f"{side}_high"])]
    return table.assign(consistent=np.all([np.isclose(*pair) for pair in pairs], axis=0))


def findings(tables: Tables, gain: dict[str, float]) -> Iterator[Finding]:
    """`gain` has the `least` and the `most` that the authors say a picture adds, in points."""
    table = paired_statistics(tables("earlier_accuracy"))
    for title, rows in table.groupby("benchmark", sort=False):
        statement = (
            f"{title}: for how many models McNemar's test, Cohen's h, the gap and both intervals "
            "follow from the stored counts."
        )
        yield _all_of(f"accuracy.{str(title).lower()}", statement, rows["consistent"])

    visual = table[table["experiment"] == "visual"].sort_values("gain")
    for end, row in (("least", visual.iloc[0]), ("most", visual.iloc[-1])):
        statement = f"The {end} that a question's picture adds to accuracy, in points."
        cause = (
            "The range that opens the authors' README is not that of their files, which give "
            f"{row['gain']:.1f} for {row['model']} on {row['benchmark']}."
        )
        claim = f"earlier.gain.{end}"
        yield recomputed(claim, statement, ALL_MODELS, gain[end], row["gain"], 0, cause)

    for title, rows in tables("earlier_conflict").groupby("benchmark", sort=False):
        name, decided = f"preference.{str(title).lower()}", rows["text"] + rows["image"]
        if decided.any():
            statement = f"{title}: how many models' text preferences follow from the stored counts."
            same = np.isclose(100 * rows["text"] / decided, rows["stored_preference"])
            yield _all_of(name, statement, same)
        else:
            reason = "No reply of any model is labelled text or image, so the files give none."
            yield not_checkable(f"earlier.{name}", f"{title}: text preference.", ALL_MODELS, reason)

    rows = tables("earlier_damage").dropna(subset="correct")
    statement = (
        "Damaged images: how many accuracies follow from a count, at the paper's four levels."
    )
    yield _all_of("damage", statement, np.isclose(100 * rows["correct"] / rows["n"], rows["value"]))


def _all_of(name: str, statement: str, holds: Any) -> Finding:
    return recomputed(f"earlier.{name}", statement, ALL_MODELS, len(holds), holds.sum(), 0)
