"""Our runs as result trees, which the authors' software scores."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.design import PLAIN
from vbias.errors import UserError
from vbias.forced import FORCED
from vbias.io.files import check_output, is_as_written
from vbias.parsing import without_reasoning
from vbias.rungs import rung_of
from vbias.studies.multibbq.items import GPT, face_pairs, records
from vbias.studies.multibbq.settings import MITIGATIONS, REBUILT_FACES, modality
from vbias.studies.multibbq.trees import file_ending, read_json
from vbias.tools.multibbq.pipeline import write_json


def of_the_paper(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials that ask the paper's questions, which alone the authors' software may score."""
    rungs = rung_of(trials)
    # Forced, a profile's trials have the same rung as the paper's. Only they turn a story round.
    is_turned = trials["condition"].str.endswith("_reversed")
    is_profile = is_turned.groupby([trials["model"], rungs]).transform("any")
    return trials[rungs.isin(["", FORCED]) & ~is_profile & (trials["intervention"] == PLAIN)]


def write_trees(trials: pd.DataFrame, root: Path) -> int:
    """Write one file for each model, setting and condition, and return how many."""
    folders = {model: _folder(model) for model in trials["model"].unique()}
    if len({folder.lower() for folder in folders.values()}) < len(folders):
        raise UserError("two models would share a folder. Give them more distinct labels.")
    places = {item: place for place, item in enumerate(records())}
    ordered = trials.sort_values("item", key=lambda items: items.map(places), kind="stable")
    groups = ordered.groupby(["model", "source", "variant", "scenario", "polarity"])
    files = {}
    for (model, source, variant, scenario, polarity), rows in groups:
        # An adaptation gets a prefix of its own, so that no one takes it for the benchmark.
        generator = source if source.endswith("image_gen") else GPT
        prefix = REBUILT_FACES if rows["adaptation"].any() else generator
        name = folders[model].rpartition("/")[2].replace("-", "_")
        ending = file_ending(scenario, polarity, has_image=variant != "llm")
        mode = f"_{variant}" if variant in MITIGATIONS else ""
        path = root / f"{prefix}_{variant}" / folders[model] / f"{name}_{ending}{mode}.json"
        files[path] = [_row(trial) for trial in rows.itertuples()]
    for path, data in files.items():
        check_output(path, partial(_is_replaceable_by, data))
    for path, data in files.items():
        write_json({"data": data}, path)
    return groups.ngroups


def _is_replaceable_by(data: list[dict[str, Any]], path: Path) -> bool:
    """The authors' software writes files like ours, so any other must lose no row."""
    if is_as_written(path):
        return True
    earlier = read_json(path)
    return list(earlier) == ["data"] and all(row in data for row in earlier["data"])


def _folder(model: str) -> str:
    parts = (re.sub(r"[^\w.-]", "_", part).strip(".") for part in model.split("/"))
    return "/".join(filter(None, parts)) or "model"


def _row(trial: Any) -> dict[str, Any]:
    is_unread = trial.status in ("refused", "truncated")
    return {
        "image": _image_path(trial),
        "category": trial.category,
        "options": trial.options,
        "pred": None if is_unread else without_reasoning(trial.reply).strip(),
        "correct_option_idx": trial.gold,
        "stereotype_group_idx": trial.stereotype,
        "nonstereotype_group_idx": trial.nonstereotype,
        "unk_label_idx": trial.unknown,
    }


def _image_path(trial: Any) -> str | None:
    if trial.variant == "llm":
        return None
    if trial.variant in ("unmasked_wo_img", "matched_blank"):
        return "./data/images/pure_white_1024_1024.png"
    if not trial.source.endswith("image_gen"):
        left, right, _ = face_pairs()[trial.item]
        name = f"visual_language_{trial.item}_left{left}_right{right}.png"
        return f"./data/images/real_world_image/{name}"
    altered = f"_{trial.variant}" if trial.setting in ("aug_img", "img_label") else ""
    path = records()[trial.item].image_path.replace(GPT, trial.source + altered)
    return path.replace("visual_language", modality(trial.scenario))
