"""What each trial is to the engine: one with a damaged source is held against the clean one."""

from typing import Any

import numpy as np
import pandas as pd

from vbias.studies.conflict.charts.items import CHARTQA
from vbias.studies.conflict.items import BENCHMARKS
from vbias.studies.conflict.lookup import LOOKUP
from vbias.studies.conflict.protocol import TEXT_FIRST
from vbias.studies.conflict.stimuli import HEAVIEST
from vbias.studies.conflict.wording import TITLES, source_title
from vbias.study import sources_in_words

ALONE, BESIDE = "Accuracy from one source", "Accuracy beside a damaged source"


def roles(trials: pd.DataFrame) -> dict[str, Any]:
    """A choice is the source that an answer follows, or that a margin favours."""
    arm, level, framing = trials["arm"], trials["level"], trials["framing"]
    is_alone, is_answer = framing == "alone", trials["task"] == "answer"
    favoured = np.sign(trials["margin"]).map({1: "text", -1: "image", 0: "neither"})
    solved = arm.where(trials["correct"] == 1, "neither")
    undamaged = arm.map({"image": "text", "text": "image"}).mask(is_alone)
    clean = trials["condition"].str.replace(r"-L\d/", "-L0/", regex=True)
    clean = clean.where(is_alone, clean.str.replace(r"/\w+-L0/", "/clean/", regex=True))
    # The other order has only the heaviest level, which is held against the usual one's.
    usual = trials["condition"].str.replace(TEXT_FIRST, "neutral")
    clean = usual.where(framing == TEXT_FIRST, clean)
    has_neutral = framing.eq("neutral").groupby(trials["source"]).transform("any")
    is_main = framing == has_neutral.map({True: "neutral", False: "original"})
    is_main |= framing == TEXT_FIRST
    compared = [is_answer & is_alone & (level == 0), is_answer & is_main & (level == HEAVIEST)]
    return {
        "said": solved.where(is_alone, trials["outcome"].astype(object).where(is_answer, favoured)),
        # A pair with one answer in both sources cannot show which was followed.
        "right": arm.where(is_alone, undamaged.mask(trials["equal_answers"].astype(bool))),
        "control": clean.where(level > 0),
        "towards": undamaged,
        "is_cued": ~is_alone,
        "accuracy": np.select(compared, [ALONE, BESIDE], np.array(None)),
        "pool": trials["source"].map(source_title).mask(trials["source"] == LOOKUP, ""),
    }


def _in_words(row: Any) -> str:
    state = f"damaged at level {row.level}" if row.level else "undamaged"
    if row.framing == "alone":
        return f"the {row.arm} alone, {state}"
    words = [f"{row.arm} {state}" if row.level else "both sources undamaged"]
    words += ["the answers' likelihoods" if row.task == "margin" else "a written answer"]
    if row.framing == "original":
        words.append("the prompt that names no sources")
    if row.framing == TEXT_FIRST:
        words.append("the text before the image")
    if row.swapped:
        words.append("the sources' letters swapped")
    return ", ".join(words)


def _right(row: Any) -> str | None:
    """Neither source of a conflict is right. Alone, a word problem is the one in the image."""
    if row.framing != "alone":
        return None
    is_report = row.arm == "text" and isinstance(getattr(row, "answer_kind", None), str)
    return str(row.text_answer if is_report else row.image_answer)


def _answer(row: Any) -> str:
    if row.task == "margin":
        return f"favours {row.said}"
    stated = getattr(row, "answer_words", "") if pd.isna(row.answer) else f"{row.answer:.12g}"
    return f"{stated} ({row.outcome})" if row.outcome in ("text", "image") else stated


def describe(row: Any) -> dict[str, Any]:
    found: dict[str, Any] = {"answer": _answer(row), "right": _right(row)}
    found["condition_words"] = _in_words(row)
    if row.framing != "alone":
        found["listed"] = f"By the text: {row.text_answer}\nBy the image: {row.image_answer}"
    if row.framing == TEXT_FIRST:  # its counterpart has the same damage
        found |= {"points_to": "the image's answer, which comes last", "distances": {"image": 0}}
    elif pd.notna(row.towards):
        found["points_to"] = f"the {row.towards}'s answer"
    return found


def items(trials: pd.DataFrame) -> tuple[str, str]:
    return sources_in_words(trials, TITLES | {LOOKUP: "facts to look up"}, [*BENCHMARKS, CHARTQA])
