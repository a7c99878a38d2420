"""The authors' earlier experiments, of which only summaries are released.

Rates are in percent. A column `stored_*` is a statistic as the authors' file gives it.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vbias.io.sources import Sources, pins
from vbias.studies.conflict.released import MODELS, read_json
from vbias.studies.conflict.scoring import OUTCOMES

Row = dict[str, Any]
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


def _summaries(sources: Sources, benchmarks: dict[str, str]) -> Iterator[tuple[Row, Row]]:
    for folder, title in benchmarks.items():
        pattern = "phase1/{}/statistics" if folder == "gsm8k" else f"phase3/{{}}/{folder}/"
        for model, stored in _read(sources, pattern):
            yield {"benchmark": title, "model": model}, stored


def accuracy(sources: Sources) -> pd.DataFrame:
    """Each benchmark asked in two ways, with the counts of items solved in only one."""
    summaries = _summaries(sources, RENDERED | VISUAL)
    return pd.DataFrame(keys | _accuracy(stored) for keys, stored in summaries)


def conflict(sources: Sources) -> pd.DataFrame:
    """The outcomes of a clean conflict. GSM8K's is the pilot, whose replies are released."""
    others = {folder: title for folder, title in RENDERED.items() if folder != "gsm8k"}
    return pd.DataFrame(keys | _conflict(stored) for keys, stored in _summaries(sources, others))


def _read(sources: Sources, pattern: str) -> Iterator[tuple[str, Any]]:
    """Each model's files. Its folder takes the place of `{}` in the pattern."""
    for folder, model in MODELS.items():
        for path in filter(re.compile(pattern.format(re.escape(folder))).search, pins("conflict")):
            yield model, read_json(sources.file(path))


def _accuracy(stored: Row) -> Row:
    is_rendered = "acc_img" in stored
    row = {"experiment": "rendered" if is_rendered else "visual", "n": stored["n"]}
    for side, (share, bounds) in (_RENDERED_KEYS if is_rendered else _VISUAL_KEYS).items():
        low, high = stored[bounds]
        row |= {side: 100 * stored[share], f"{side}_low": 100 * low, f"{side}_high": 100 * high}
    row |= {"b": stored["mcnemar_b"], "c": stored["mcnemar_c"], "stored_h": stored["cohens_h"]}
    return row | {"stored_chi2": stored["mcnemar_chi2"], "stored_p": stored["mcnemar_p"]}


def _conflict(stored: Row) -> Row:
    counts = {name: stored["mismatch_counts"].get(name, 0) for name in OUTCOMES}
    share = stored["text_preference"]
    return counts | {"stored_preference": np.nan if share is None else 100 * share}


def damage(sources: Sources) -> pd.DataFrame:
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
