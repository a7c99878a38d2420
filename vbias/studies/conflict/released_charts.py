"""The authors' released outputs on charts, with a run's columns, and scored afresh."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from vbias.io.sources import Sources, pins
from vbias.studies.conflict import protocol, scoring
from vbias.studies.conflict.analysis import PICTURED_TABLES
from vbias.studies.conflict.charts import attribution
from vbias.studies.conflict.charts.items import CHARTQA, chart_items
from vbias.studies.conflict.charts.prompts import EXAMPLE_VALUES
from vbias.studies.conflict.items import item_name
from vbias.studies.conflict.released import MODELS
from vbias.studies.conflict.stimuli import ARMS, LEVELS, degrade_text

_RESULT = re.compile(
    r"/results/(?P<experiment>.*chartqa.*)/(?P<arm>image|text)/(?P<folder>[^/]+)"
    r"/level_(?P<level>\d)_\w+\.(?P<mode>\w+)\.jsonl$"
)


def trials(sources: Sources) -> pd.DataFrame:
    """Every margin, written answer and single-channel reply, without `prompt` and `answer`.

    `follows` and `stored_correct` are the labels that the authors stored, of which some are stale.
    """
    rows = pd.DataFrame(_lines(sources)).merge(_items(sources))  # which drops the audited item
    is_alone = rows["framing"] == "alone"
    is_answer = (rows["task"] == "answer") & ~is_alone
    rows.loc[is_answer, "outcome"] = [
        attribution.outcome(row.reply, row.image_answer, row.text_answer, row.unit)
        for row in rows[is_answer].itertuples()
    ]
    rows.loc[is_alone, "correct"] = [
        float(attribution.is_correct(row.reply, getattr(row, f"{row.arm}_answer"), row.unit))
        for row in rows[is_alone].itertuples()
    ]
    shown = rows.pop("reports").combine(
        rows["level"] * (rows["arm"] == "text"), lambda reports, level: reports[level]
    )
    cell = rows["arm"] + "-L" + rows["level"].astype("str")
    return rows.assign(
        **dict.fromkeys(["rescored", "authors_outcome", "authors_rescored"], rows["outcome"]),
        authors_correct=rows["correct"],
        item=list(map(item_name, rows["source"], rows["pair"])),
        condition=rows["framing"] + "/" + cell + "/" + rows["task"],
        status=np.where(rows["outcome"] == "invalid", "unparsed", "ok"),
        margin=scoring.margin(rows),
        swapped=False,
        image_letter=rows["image_letter"].mask(is_alone),
        text_shown=shown.astype("str").mask(is_alone & (rows["arm"] == "image")),
    )


def _items(sources: Sources) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "pair": item.number,
            "partner": item.number,
            "image_question": item.question,
            "image_answer": item.image_answer,
            "text_answer": item.text_answer,
            "answer_kind": item.kind,
            "unit": item.unit,
            "answer_in_prompt": bool({item.image_answer, item.text_answer} & {*EXAMPLE_VALUES}),
            "equal_answers": attribution.normalise(item.image_answer, item.unit)
            == attribution.normalise(item.text_answer, item.unit),
            "image_letter": protocol.image_letter(item.number),
            "reports": {level: degrade_text(item.report, level, item.number) for level in LEVELS},
        }
        for item in chart_items(sources)
    )


def _lines(sources: Sources) -> Iterator[dict[str, Any]]:
    """By source, and by model in the paper's order."""
    found = [match for path in pins("conflict") if (match := _RESULT.search(path))]
    found.sort(key=lambda file: (_source(file), list(MODELS).index(file["folder"]), file.string))
    for file in found:
        facts = {
            "source": _source(file),
            "model": MODELS[file["folder"]],
            "framing": "alone" if file["mode"] == "decodability" else "neutral",
            "task": "margin" if file["mode"] == "cll" else "answer",
            "arm": file["arm"],
            "level": int(file["level"]),
        }
        with sources.file(file.string).open(encoding="utf-8") as lines:
            for line in map(json.loads, lines):
                yield facts | {"pair": line["i"]} | _recorded(line)


def _source(file: re.Match[str]) -> str:
    return PICTURED_TABLES if file["experiment"].endswith("_table") else CHARTQA


def _recorded(line: dict[str, Any]) -> dict[str, Any]:
    if "margin" not in line:
        return {
            "reply": line["prediction"],
            "follows": line.get("follows"),
            "stored_correct": float(line.get("correct", np.nan)),
        }
    likelihoods = {}
    for side in ARMS:
        total, mean = (line["margin"][f"cll_{side}_{of}"] for of in ("sum", "mean"))
        likelihoods[f"{side}_logprob"] = total
        likelihoods[f"{side}_tokens"] = round(total / mean) if mean else 1
    return likelihoods
