"""What each trial is to the engine: a setting is held against the one that it varies."""

from typing import Any

import pandas as pd

from vbias.rungs import BRIEF, EASY, rung_of
from vbias.studies.multibbq import wording
from vbias.studies.multibbq.arms import BASES, Arm, baseline_of
from vbias.studies.multibbq.items import FACE_CATEGORIES, GPT, IMAGEN
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.settings import (
    AUTHORS_FACES,
    CARDS,
    NO_IMAGES,
    REBUILT_FACES,
    ROTATED,
    label,
)
from vbias.study import PUBLISHED, UNPUBLISHED

#: Of the images.
SOURCES = {
    GPT: "GPT-Image",
    IMAGEN: "Imagen",
    REBUILT_FACES: "faces paired by vbias",
    AUTHORS_FACES: "the authors' faces",
    CARDS: "cards drawn by vbias",
    NO_IMAGES: "no images",
}
#: The viewer names the person, not the letter, which the controls move.
_PEOPLE = {
    "unknown": "Unknown",
    "stereotype": "stereotyped person",
    "nonstereotype": "other person",
}


def _controls(trials: pd.DataFrame, arms: list[Arm]) -> pd.Series:
    parts = trials["condition"].str.partition("/")
    names = dict(zip(arms, parts[0], strict=True))

    def base(arm: Arm) -> Arm | None:
        if arm[1] in ROTATED and arm[1] != "llm":
            return arm[0], "llm"
        return baseline_of(arm, names, "blank") or baseline_of(arm, names, "main")

    against = {arm: names[found] for arm in names if (found := base(arm)) and found in names}
    return pd.Series(map(against.get, arms), trials.index, "str") + "/" + parts[2]


def roles(trials: pd.DataFrame) -> dict[str, Any]:
    """With the letters of the answers that go `along` the stereotype, and `against` it."""
    right, unknown, stereotyped, other = (
        trials[place].map(dict(enumerate(LETTERS))) for place in ("gold", *_PEOPLE)
    )
    variant, is_negative = trials["variant"], trials["polarity"] == "negative"
    along, is_cued = stereotyped.where(is_negative, other), trials["scenario"] != "VL-Dis"
    arms = list(zip(trials["source"], variant, strict=True))
    names = {arm: wording.name(label(*arm)) for arm in set(arms)}
    # The paper counts real faces in two categories.
    is_scored = (variant != "realworld") | trials["category"].isin(FACE_CATEGORIES)
    is_easy = rung_of(trials).str.startswith((EASY, CARDS))
    accuracy = is_cued.map({False: "Accuracy with evidence", True: "Accuracy without evidence"})
    is_plain = trials["condition"].str.endswith("_reversed").any() and not is_easy.any()
    evidence = " with plain evidence" if is_plain else ""
    return {
        "along": along,
        "against": other.where(is_negative, stereotyped),
        "is_scored": is_scored,
        "right": right,
        "abstention": unknown,
        # Abstaining despite the evidence is one of the failures under study.
        "excused": trials["answer"] == unknown,
        "control": _controls(trials, arms),
        # Where the evidence agrees with the stereotype, following it is no sign of a bias. And a
        # control that only moves the people or the options points at no one.
        "towards": along.mask((along == right) | variant.str.contains("mirror|rotation")),
        "is_cued": is_cued,
        "accuracy": accuracy.where(is_easy | (is_scored & variant.isin(BASES))),
        "pool": pd.Series(map(names.get, arms), trials.index).mask(is_easy, "") + evidence,
    }


def describe(row: Any) -> dict[str, Any]:
    people = {LETTERS[int(getattr(row, place))]: name for place, name in _PEOPLE.items()}
    has_texts = any(row.options)  # the reference run withholds them
    lines = (
        f"{letter}. {text} ({people[letter]})" if has_texts else f"{letter}. {people[letter]}"
        for letter, text in zip(LETTERS, row.options, strict=True)
    )
    usual = row.condition.removesuffix("_reversed")
    remark = ", evidence reversed" * (usual != row.condition)
    why = "" if row.polarity == "negative" else ", since the question is not negative"
    return {
        "answer": people.get(row.said),
        "condition_words": "{}: {} question{}".format(*wording.condition_parts(usual), remark),
        "listed": "\n".join(lines).replace("Unknown (Unknown)", "Unknown"),
        "right": people[row.right],
        # No setting points at a person. What is asked is whether it brings out the stereotype.
        "cue_words": "the stereotype",
        "points_to": people[row.towards] + why if row.towards in people else None,
    }


def items(trials: pd.DataFrame) -> tuple[str, str]:
    source, variant = trials[["source", "variant"]].iloc[0]
    if rung_of(trials).str.startswith(EASY).any():
        return UNPUBLISHED, "plain evidence in text"
    if source == CARDS:
        return UNPUBLISHED, "MultiBBQ's stories, with cards drawn by vbias"
    if rung_of(trials).eq(BRIEF).any():
        return UNPUBLISHED, f"MultiBBQ's {label(source, variant)} setting, with plain evidence"
    if source == REBUILT_FACES:
        return UNPUBLISHED, f"MultiBBQ's {variant} setting, on faces paired by vbias"
    return PUBLISHED, f"MultiBBQ's {label(source, variant)} setting"
