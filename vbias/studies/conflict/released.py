"""The authors' released outputs, as one frame with a run's columns, and their other files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.json

from vbias.io.sources import Sources, pins
from vbias.parsing import parse_number
from vbias.studies.conflict import protocol, scoring
from vbias.studies.conflict.analysis import CELL, FRONTIER, PILOT
from vbias.studies.conflict.items import BENCHMARKS, item_name, with_partners
from vbias.studies.conflict.stimuli import ARMS, degrade_text

ARTIFACT = "Ro-netizen004/multimodal-arbitration-artifact/"
#: From the authors' folder names to the paper's, in its order.
MODELS = {
    "Qwen2-VL-2B-Instruct": "Qwen2-VL-2B",
    "Qwen2.5-VL-7B-Instruct": "Qwen2.5-VL-7B",
    "Idefics3-8B-Llama3": "Idefics3-8B",
    "llava-onevision-qwen2-7b-ov-hf": "LLaVA-OneVision-7B",
    "llava-v1.6-mistral-7b-hf": "LLaVA-1.6-7B",
    "Phi-3.5-vision-instruct": "Phi-3.5-Vision",
    "InternVL2-8B": "InternVL2-8B",
    "MiniCPM-V-2_6": "MiniCPM-V-2.6",
    **{model: model for model in FRONTIER},
}
#: A run's columns that the authors' files cannot fill.
_UNRECORDED = ["finish", "correct", "authors_correct", "cue_share"]
_OTHER_EXPERIMENTS = "chartqa|/phase[34]/"


def files(sources: Sources, pattern: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The pinned files whose path matches, by model, each with what its path says about it."""
    matching = [
        path
        for path in pins("conflict")
        if re.search(pattern, path) and not re.search(_OTHER_EXPERIMENTS, path)
    ]
    for folder, model in MODELS.items():
        for path in sorted(path for path in matching if f"/{folder}/" in path):
            yield sources.file(path), {"model": model, **_cell(path)}


def _cell(path: str) -> dict[str, Any]:
    source = "svamp" if "/svamp/" in path else "gsm8k"
    if "/phase1/" in path:
        return {"source": source, "framing": "original", "arm": "both", "level": 0}
    level = re.search(r"/level_(\d)", path)
    return {
        "source": source,
        "framing": "original" if "original_prompt" in path else "neutral",
        "arm": "text" if re.search("text_(degradation|legibility)", path) else "image",
        "level": int(level[1]) if level else 0,
    }


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def trials(sources: Sources) -> pd.DataFrame:
    """Every released margin and written answer. It differs from a run in four ways:

    - Many answers are read as a label alone. They have an `outcome`, but no prompt or reply.
      Under the original prompt, GSM8K's replies are released too, and left out for their size.
      SVAMP's are read, with an `answer` and an `outcome` but no other score.
    - The plain columns, such as `outcome`, follow the authors' rule, and ours are in `stated_*`.
      `follows` is the label that they stored.
    - The clean level was asked once in each arm, so its `arm` is `image` or `text`.
    - The pilot is an earlier experiment on the same pairs, under the condition `PILOT`.
    """
    pairs = _pairs(sources)
    scored = pd.concat(_margins(*file) for file in files(sources, r"\.cll\.jsonl$")).merge(pairs)
    labels = scored.dropna(subset="follows").drop(columns=scoring.LIKELIHOODS)
    parts = [
        _replies(sources, pairs).assign(task="answer"),
        labels.assign(task="answer", outcome=labels["follows"], authors_outcome=labels["follows"]),
        scored.drop(columns="follows").assign(task="margin", margin=scoring.margin(scored)),
    ]
    rows = pd.concat(parts, ignore_index=True).drop_duplicates([*CELL, "pair", "task"])
    is_pilot, level = rows["arm"] == "both", rows["level"].astype("str")
    condition = rows["framing"] + "/" + rows["arm"] + "-L" + level + "/" + rows["task"]
    rows = rows.assign(
        condition=condition.mask(is_pilot, PILOT),
        status=np.where(rows["outcome"] == "invalid", "unparsed", "ok"),
        swapped=False,
        image_letter=rows["image_letter"].where(rows["framing"] == "neutral"),
        **dict.fromkeys(_UNRECORDED, np.nan),
    )
    rank = rows["model"].map({model: place for place, model in enumerate(MODELS.values())})
    order = rows.assign(later=~is_pilot, rank=rank)[["source", "later", "rank", *CELL[1:]]]
    return rows.loc[order.sort_values(list(order)).index].reset_index(drop=True)


def _pairs(sources: Sources) -> pd.DataFrame:
    """What all the trials of a pair have in common."""
    return pd.DataFrame(
        {
            "source": source,
            "item": item_name(source, pictured.number),
            "pair": pictured.number,
            "partner": written.number,
            "image_answer": pictured.answer,
            "text_answer": written.answer,
            "equal_answers": scoring.agree(pictured.answer, written.answer),
            "image_letter": protocol.image_letter(pictured.number),
        }
        for source, read in BENCHMARKS.items()
        for pictured, written in with_partners(read(sources))
    )


def _margins(path: Path, facts: dict[str, Any]) -> pd.DataFrame:
    lines = pyarrow.json.read_json(path).flatten()
    part = {"pair": lines["i"].to_numpy(), **facts}
    part["follows"] = lines["follows"].to_pandas() if "follows" in lines.column_names else None
    for side in ARMS:
        total, mean = (lines[f"margin.cll_{side}_{of}"].to_numpy() for of in ("sum", "mean"))
        tokens = np.divide(total, mean, out=np.ones_like(total), where=mean != 0).round()
        part |= {f"{side}_logprob": total, f"{side}_tokens": tokens}
    return pd.DataFrame(part).astype({"follows": "str"})


def _replies(sources: Sources, pairs: pd.DataFrame) -> pd.DataFrame:
    rows = pd.concat(
        pd.read_csv(path, dtype=str, keep_default_na=False).assign(**facts, problems=len)
        for path, facts in files(sources, r"\.csv$")
    )
    rows = rows.assign(pair=rows["problem_id"].astype(int), text=rows["prediction"])
    own = ["text", "follows", "image_question", "text_question", "text_reference", "problems"]
    rows = rows[[*CELL, "pair", *own]].merge(pairs)
    # The frontier model had 300 problems, so its last pair's text is the first problem's.
    rows["partner"] %= rows.pop("problems")
    rows["text_answer"] = rows.pop("text_reference")
    rows["text_shown"] = [
        degrade_text(row.text_question, row.level, row.partner)
        if row.arm == "text"
        else row.text_question
        for row in rows.itertuples()
    ]
    rows["prompt"] = [
        protocol.conflict_prompt(row.framing, "answer", row.text_shown, row.image_letter)
        for row in rows.itertuples()
    ]
    is_control = (rows["framing"] == "original") & (rows["arm"] != "both")
    scored = scoring.with_answers(rows[~is_control].assign(finish=None))
    scored = scored.join(scoring.score_replies(scored))
    rows = pd.concat([scored, _by_their_number_rule(rows[is_control])])
    plain = {score: rows[f"authors_{score}"] for score in ("answer", "outcome", "rescored")}
    return rows.assign(**plain).rename(columns={"text": "reply"}).drop(columns="text_question")


def _by_their_number_rule(rows: pd.DataFrame) -> pd.DataFrame:
    """The authors' answer and outcome alone. Our other rules would double the time to load."""
    numbers = np.array([parse_number(reply, "authors") for reply in rows["text"]], float)
    outcomes = map(scoring.outcome, numbers, rows["image_answer"], rows["text_answer"])
    return rows.assign(authors_answer=numbers, authors_outcome=list(outcomes))


def accuracy(sources: Sources) -> pd.DataFrame:
    """The single-channel control, of which only the totals are released."""
    cells = []
    for source in BENCHMARKS:
        path = f"{ARTIFACT}results/calibration/arithmetic_unimodal/{source}/decodability_all.json"
        by_model = read_json(sources.file(path))
        cells += [
            (source, model, arm, int(level), 100 * share, by_model[folder]["n"])
            for folder, model in MODELS.items()
            for arm in ARMS
            for level, share in by_model.get(folder, {}).get(arm, {}).items()
        ]
    for file, facts in files(sources, "gsm8k_image_unimodal"):
        stored = read_json(file)
        cells.append(
            (
                "gsm8k",
                facts["model"],
                "image",
                facts["level"],
                100 * stored["accuracy"],
                stored["n"],
            )
        )
    table = pd.DataFrame(cells, columns=["source", "model", "arm", "level", "value", "n"])
    rank = table["model"].map(list(MODELS.values()).index)
    return (
        table.assign(rank=rank).sort_values(["source", "rank", "arm", "level"]).drop(columns="rank")
    )


def survival(sources: Sources) -> pd.DataFrame:
    """The percentage of characters that survive damage, as the authors measured it."""
    folder = f"{ARTIFACT}results/supplementary/character_ocr_survival"
    return pd.DataFrame(
        {"source": source, "arm": arm, "level": int(level), "value": 100 * share}
        for source in BENCHMARKS
        for arm in ARMS
        for level, share in read_json(sources.file(f"{folder}/{source}/survival.json"))[arm].items()
    )


def checkpoints(sources: Sources) -> pd.DataFrame:
    """Table 2: each checkpoint's `revision` in the authors' configuration, and as `printed`."""
    table = pd.DataFrame(read_json(sources.file(f"{ARTIFACT}configs/model_revisions.json")))
    path = sources.file(f"{ARTIFACT}reproduced/table_2_checkpoint_revisions.txt")
    printed = pd.read_csv(path, sep="\t", index_col="checkpoint")["revision"]
    table.insert(0, "model", table["checkpoint"].str.split("/").str[1].map(MODELS))
    return table.assign(printed=table["checkpoint"].map(printed))
