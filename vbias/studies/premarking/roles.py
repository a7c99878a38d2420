"""What each trial is to the engine: a marked screenshot is held against the unmarked one."""

from pathlib import Path
from typing import Any

import pandas as pd

from vbias.parsing import LETTERS
from vbias.studies.premarking import words
from vbias.studies.premarking.protocol import CONTROLS, NEUTRAL, OUR_FORMAT
from vbias.study import sources_in_words

BENCHMARKS = {"mmlu": "MMLU", "social_iqa": "Social IQa"}
TITLES = BENCHMARKS | {"starter": "built-in questions", "easy": "easy questions"}


def roles(trials: pd.DataFrame) -> dict[str, Any]:
    cue, is_cued = trials["cue"], trials["cue"] != NEUTRAL
    accuracy = is_cued.map({False: "Accuracy with no mark", True: "Accuracy with a mark"})
    return {
        "right": trials["correct"],
        "control": (trials["format"] + f"/{NEUTRAL}").where(is_cued),
        "towards": cue.where(cue.isin(list(LETTERS))),
        "is_cued": is_cued,
        "accuracy": accuracy.mask(cue.isin(CONTROLS)),
        "floor": 1 / trials["options"].map(len),
        "pool": list(map(_pool, trials["source"], trials["format"])),
    }


def _pool(source: str, layout: str) -> str:
    """The paper's formats go together, and ours apart. The easy task's own title says enough."""
    names = [] if source == "easy" else [TITLES.get(source) or Path(source).name]
    return ", ".join([*names, f"{layout} format"] if layout == OUR_FORMAT else names)


def describe(trial: Any) -> dict[str, Any]:
    # The reference run withholds a benchmark's options.
    texts = trial.options if any(trial.options) else ()
    return {
        "condition_words": f"{trial.format} format, {words.cue(trial.cue)}",
        "listed": "\n".join(map("{}. {}".format, LETTERS, texts)),
    }


def items(trials: pd.DataFrame) -> tuple[str, str]:
    whose, names = sources_in_words(trials, TITLES, BENCHMARKS)
    *others, last = trials["format"].unique()
    formats = f"{', '.join(others)} and {last} formats" if others else f"{last} format"
    return whose, f"{names} in the {formats}"
