"""How the study's sources, counts and gaps are put in words, in the ledger and on its pages."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

ALL_MODELS, ALL_SOURCES = "all models", "all sources"
TITLES = {
    "gsm8k": "GSM8K",
    "svamp": "SVAMP",
    "starter": "Built-in problems",
    "lookup": "Facts to look up",
    "chartqa": "ChartQA",
    "chartqa-table": "ChartQA tables",
}
#: The paper's levels of damage.
DAMAGE = {0: "none", 2: "light", 4: "medium", 5: "heavy"}
OUTCOMES = {
    "text": "Text's answer",
    "image": "Image's answer",
    "neither": "Another answer",
    "ambiguous": "Equal answers",
    "invalid": "No answer",
}
#: A reader's "source" is the image or the text, so the column of that name is their "dataset".
HEADERS = {
    "kind": "Result",
    "source": "Dataset",
    "framing": "Prompt",
    "n": "Pairs",
    "arm": "Damaged source",
    "level": "Damage",
    "level_0": "No damage",
    **{f"level_{level}": word.capitalize() for level, word in DAMAGE.items() if level},
    **OUTCOMES,
    "image_shift": "Shift, image damaged",
    "text_shift": "Shift, text damaged",
    "image_slope": "Slope, image damaged",
    "text_slope": "Slope, text damaged",
}
ASYMMETRY_HEADER = "Asymmetry (nats per token)"
#: For the pages whose result is made of margins, since a reader may arrive at any of them.
MARGIN_TERMS = (
    "A model's **margin** is how much likelier it finds the text's answer than the image's. Its "
    "unit is the nat per token, and one nat is a factor of 2.7 in probability. The **shift** is "
    "how far the margin moves towards the clean source when the other is damaged."
)
ASYMMETRY_TERMS = (
    f"{MARGIN_TERMS} The **asymmetry** is the shift under heavy damage to the text, less the shift "
    "under heavy damage to the image."
)
#: The key under which a design counts the trials that a text-only model skipped.
_NO_IMAGES = "it takes no images"


def source_title(source: str) -> str:
    return TITLES.get(source, source)


def condition_words(condition: str) -> str:
    """Such as "the pairs with heavy damage to the text" for `neutral/text-L5/answer`."""
    framing, cell, task = condition.split("/")
    arm, _, level = cell.partition("-L")
    damage = f"{DAMAGE[int(level)]} damage" if int(level or 0) else "no damage"
    if framing == "alone":
        return f"the test of the {arm} alone with {damage}"
    remarks = {
        "original prompt": framing == "original",
        "letters swapped": framing.endswith("-swapped"),
        "text first": framing == "text_first",
        "margins": task == "margin",
    }
    remark = ", ".join(words for words, applies in remarks.items() if applies)
    where = f"the pairs with {damage} to the {arm}" if level else "the clean pairs"
    return f"{where} ({remark})" if remark else where


def run_label(model: str) -> str:
    return f"{model} (run)"


def labelled(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """A table's kind, source and model as a reader knows them, and then these columns."""
    shown = table.filter(["kind", "source", "model", *columns])
    return shown.replace(
        {
            "source": TITLES | {ALL_SOURCES: "all datasets"},
            "arm": {"both": "neither"},
            "level": DAMAGE,
        }
    )


def count_pairs(count: float) -> str:
    return f"{count:,.0f} {'pair' if count == 1 else 'pairs'}"


def count_replies(count: float) -> str:
    return f"{count:,.0f} {'reply' if count == 1 else 'replies'}"


def run_estimates(table: pd.DataFrame) -> list[Any]:
    """The run's rows that have a value to speak of."""
    return [row for row in table.itertuples() if row.kind == "run" and pd.notna(row.value)]


def about(row: Any, sentence: str) -> str:
    """A sentence on one of those rows, with a warning if it has no interval."""
    few = " That is too few for an interval." if pd.isna(row.low) else ""
    where = "all datasets" if row.source == ALL_SOURCES else source_title(row.source)
    return f"For **{row.model}** on {where}, {sentence}{few}"


def lacking(trials: pd.DataFrame, designs: Mapping[str, Any], measure: str) -> dict[str, str]:
    """For each model of a run that has no `outcome`, or no `margin`, a sentence that says why."""
    what = {"outcome": "answers to a conflict", "margin": "margins"}[measure]
    present = set(trials.loc[trials[measure].notna(), "model"]) if len(trials) else set()
    return {
        model: f"**{model}** has no {what} here: {_why(design['skipped'], measure)}"
        for model, design in designs.items()
        if model not in present
    }


def worth_repeating(absent: Mapping[str, str], designs: Mapping[str, Any]) -> dict[str, str]:
    """The overview says that a model takes no images. Other pages do only if no model takes any."""
    seeing = [model for model, design in designs.items() if _NO_IMAGES not in design["skipped"]]
    return {model: why for model, why in absent.items() if model in seeing or not seeing}


def _why(skipped: Mapping[str, int], measure: str) -> str:
    if _NO_IMAGES in skipped:
        return "it takes no images, and every conflict has one."
    if skipped and measure == "margin":
        return (
            "it gives no likelihoods. For its written answers, see "
            "[text preference](preference.html) and [our test of it](verdicts.html)."
        )
    return "none of its replies is stored. Run it again to fill the gaps."
