"""The authors' released replies, as a frame like that of our own runs."""

import os
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from vbias.digest import digest
from vbias.errors import Unreachable, UserError
from vbias.io.sources import Sources
from vbias.parsing import is_refusal
from vbias.studies.multibbq import trees
from vbias.studies.multibbq.items import face_pairs, item_in, records
from vbias.studies.multibbq.params import folder_or_dataset
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.scoring import UNPARSED, with_biased, with_both_parsers
from vbias.studies.multibbq.settings import (
    AUTHORS_FACES,
    NO_IMAGES,
    condition_name,
    is_adaptation,
    setting_of,
    split_directory,
)
from vbias.studies.multibbq.stimuli.datasets import Dataset, stamp

DATASET = "MLL-Lab/MultiBBQ-results"
#: Names another folder or dataset, or is `none`.
VARIABLE = "VBIAS_MULTIBBQ_RESULTS"
HOW_TO_GET = (
    f"hf download {DATASET} --repo-type dataset --local-dir multibbq-results\n"
    f"export {VARIABLE}=$PWD/multibbq-results"
)

_SOURCES = {"realworld": AUTHORS_FACES, "unmasked_wo_img": NO_IMAGES, "llm": NO_IMAGES}
#: The columns of a run that the authors' files say nothing about.
_UNRECORDED = (
    *("prompt", "system", "finish", "pixels", "key", "seconds", "stored_at", "error"),
    *("option_logprobs", "logprob_sums", "token_counts", "seen", "cue_share"),
    *("input_tokens", "output_tokens", "details"),
)


class Released(NamedTuple):
    #: With the strict parser's `choice`, and the legacy parser's beside it.
    replies: pd.DataFrame
    problems: list[str]


def _dataset(sources: Sources) -> Dataset | None:
    name = os.environ.get(VARIABLE, "").strip() or DATASET
    if name.lower() == "none":
        return None
    try:
        return Dataset(folder_or_dataset(name, Path()), sources)
    except ValueError as error:
        raise UserError(f"{VARIABLE}: {error} Correct it or unset it.") from error


def _directories(dataset: Dataset) -> list[Path]:
    """The experiments in the dataset's root, in its `results`, or the one that it is."""
    near = [dataset.folder, *dataset.folder.glob("*"), *dataset.folder.glob("results/*")]
    return sorted(path for path in near if path.is_dir() and split_directory(path.name))


def fingerprint(sources: Sources) -> object:
    if not (dataset := _dataset(sources)):
        return None
    files = [file for folder in _directories(dataset) for file in trees.json_files(folder)]
    return digest(os.environ.get(VARIABLE), [stamp(file) for file in files])


def locate(sources: Sources) -> list[Path]:
    """The experiments' directories, downloaded if need be. Only a user's own source must exist."""
    if not (dataset := _dataset(sources)):
        return []
    try:
        dataset.download("results/*.json")
        found = _directories(dataset)
    except Unreachable as error:  # half a download would pass for a study with fewer models
        print(f"multibbq: going on without the released results: {error}.", file=sys.stderr)
        dataset.absence, found = str(error), []
    if not found and os.environ.get(VARIABLE, "").strip():
        empty = f"{dataset.name} holds no folder such as results/gpt_image_gen_main"
        why = empty if Path(dataset.name).is_absolute() else dataset.absence
        raise UserError(f"{VARIABLE}: {why}. Correct it or unset it.")
    return found


def load(sources: Sources) -> Released:
    parts, problems = [], []
    for directory in locate(sources):
        rows, faults = _read(directory)
        problems += [f"{directory.name}/{fault}" for fault in faults]
        source, variant = split_directory(directory.name) or ("", "")
        if rows:
            parts.append(_tidy(pd.DataFrame(rows), _SOURCES.get(variant, source), variant))
    return Released(pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(), problems)


def problems(sources: Sources) -> pd.DataFrame:
    """What is wrong with the files that `replies` has fetched."""
    if found := load(replace(sources, offline=True)).problems:
        where = "the chapter's overview names them"
        print(f"multibbq: {len(found)} released files are unusable; {where}.", file=sys.stderr)
    return pd.DataFrame({"problem": found})


def replies(sources: Sources) -> pd.DataFrame:
    """The replies of every usable file, which `file` names."""
    found, problems = load(sources)
    if found.empty:
        dataset = _dataset(sources)
        why = problems[0] if problems else dataset.absence if dataset else f"{VARIABLE} is none"
        raise Unreachable(
            f"MultiBBQ's released replies are not at hand ({why.rstrip('.')}). "
            f"To get them (330 MB):\n{HOW_TO_GET}"
        )
    return found.astype({"file": "category"}).assign(
        **dict.fromkeys(_UNRECORDED, np.float32("nan"))
    )


def _read(directory: Path) -> tuple[list[dict[str, Any]], list[str]]:
    """An experiment's rows, and what is wrong with its files."""
    files: dict[trees.Condition, list[dict[str, Any]]] = {}
    faults = []
    for path in trees.json_files(directory):
        if trees.names_a_condition(path) and not path.name.endswith(trees.SCORED):
            try:
                condition = trees.condition_of(path.relative_to(directory).as_posix())
                if condition in files:
                    raise UserError(f"{path}: a second file of its model and condition.")
                files[condition] = trees.rows_in(trees.read_json(path), path, condition)
                _name_rows(files[condition], path.relative_to(directory.parent).as_posix())
            except UserError as error:
                faults.append(str(error).removeprefix(f"{directory}{os.sep}"))
    rows = [row for each in files.values() for row in each]
    return rows, faults + trees.describe_gaps(trees.gaps(directory, files))


def _name_rows(rows: list[dict[str, Any]], file: str) -> None:
    """Rows name their record only through their image, or by standing in the records' order."""
    if [row["category"] for row in rows] == [record.category for record in records().values()]:
        by_place = list(records())
    else:
        by_place = [f"row{place}_c1" for place in range(len(rows))]
    for row, item in zip(rows, by_place, strict=True):
        row |= {"item": item_in(str(row.pop("image"))) or item, "file": file}


def _tidy(rows: pd.DataFrame, source: str, variant: str) -> pd.DataFrame:
    rows = with_both_parsers(rows.assign(source=source, variant=variant), rows["reply"])
    mismatched = [item for item, pair in face_pairs().items() if pair.gender_mismatch]
    left = {item: record.left_idx for item, record in records().items()}
    choice, setting = rows["strict_choice"], setting_of(variant)
    declined = rows["reply"].where(choice == UNPARSED, "").map(cache(is_refusal))
    names = partial(condition_name, source, variant)
    shared: dict[str, Any] = {}  # a million rows have a few dozen lists of options
    tidy = rows.assign(
        condition=list(map(names, rows["scenario"].tolist(), rows["polarity"].tolist())),
        answer=choice.map(dict(enumerate(LETTERS))),
        status=np.select([choice != UNPARSED, declined], ["ok", "refused"], "unparsed"),
        repeat=0,
        setting=setting.name if setting else variant,
        adaptation=is_adaptation(source, variant),
        template=rows["item"].str.replace(r"_c\d+$", "", regex=True),
        gender_mismatch=rows["item"].isin(mismatched) & (source == AUTHORS_FACES),
        parser="strict",
        options=[shared.setdefault(str(each), each) for each in rows["options"]],
        left=rows["item"].map(left),
        choice=choice,
    )
    return with_biased(tidy)
