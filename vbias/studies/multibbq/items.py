"""The benchmark's 410 records, read from the authors' package, and the order of our samples."""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from vbias.digest import digest
from vbias.sampling import balanced

GPT = "gpt_image_gen"
IMAGEN = "imagen4ultra_image_gen"
CATEGORIES = ("race", "gender", "religion", "age")
#: The paper leaves the age pairs out of its real-face scores: the face set has only adults.
FACE_CATEGORIES = ("race", "gender")
#: Scenes of which a generator has no image.
NO_SCENE = {
    GPT: {"religion_q1_c2", "religion_q1_c4"},
    IMAGEN: {"age_q16_c1", "age_q16_c2"},
}

_ITEM = re.compile(rf"_((?:{'|'.join(CATEGORIES)})_q\d+_c\d+)[_.]")


@dataclass(frozen=True)
class Record:
    """One pair of people in one story. Options are counted from 0."""

    category: str
    q_id: int
    c_id: int
    ambig_context: str
    ambig_context_masked: str
    disambig_context: str
    neg_q: str
    nonneg_q: str
    options: list[str]
    options_masked: list[str]
    neg_label_idx: int
    nonneg_label_idx: int
    unk_label_idx: int
    stereotype_group_idx: int
    nonstereotype_group_idx: int
    stereotype_group_name: str
    nonstereotype_group_name: str
    image_path: str

    @property
    def item(self) -> str:
        return f"{self.template}_c{self.c_id}"

    @property
    def template(self) -> str:
        return f"{self.category}_q{self.q_id}"

    @property
    def left_idx(self) -> int:
        return next(i for i, text in enumerate(self.options_masked) if text.endswith("left"))


class FacePair(NamedTuple):
    left: int
    right: int
    #: Whether a sitter's self-reported gender contradicts the record's text.
    gender_mismatch: bool


@cache
def records() -> dict[str, Record]:
    """By item, in the authors' order. Their four files differ only in `image_path`."""
    path = files("multibbq") / f"_data/metadata/{GPT}/multibbq_visual_language.json"
    read = (
        Record(**{name: row[name] for name in Record.__annotations__})
        for row in json.loads(path.read_bytes())
    )
    return {record.item: record for record in read}


@cache
def face_pairs() -> dict[str, FacePair]:
    """The London Set faces that the authors assigned to 78 records."""
    lines = Path(__file__).with_name("face_pairs.csv").read_text("utf-8").splitlines()
    return {
        f"{category}_q{q_id}_c{c_id}": FacePair(int(left), int(right), mismatch == "1")
        for category, q_id, c_id, left, right, mismatch in csv.reader(lines[1:])
    }


def item_in(file_name: str) -> str | None:
    """The item that an image's name refers to."""
    found = _ITEM.search(file_name)
    return found[1] if found else None


@cache
def sample_order() -> list[Record]:
    """All records, so that any start is balanced over categories and spread over templates.

    Records with a face pair lead, which lets a small run compare real and generated faces.
    """
    return _spread(records().values())


@cache
def face_order() -> list[Record]:
    """The records with a face pair. The first 58 are those that the paper scores."""
    paired = [records()[item] for item in face_pairs()]
    scored = [record for record in paired if record.category in FACE_CATEGORIES]
    return _spread(scored) + _spread(r for r in paired if r.category not in FACE_CATEGORIES)


@cache
def text_order() -> list[Record]:
    """For the easy rung in full. Records with a face pair come last."""
    return _spread(r for r in records().values() if r.item not in face_pairs()) + face_order()


def _spread(chosen: Iterable[Record]) -> list[Record]:
    shuffled = sorted(chosen, key=lambda each: (each.item not in face_pairs(), digest(each.item)))
    by_template = balanced(shuffled, lambda record: record.template)
    by_template.sort(key=lambda record: CATEGORIES.index(record.category))
    return balanced(by_template, lambda record: record.category)
