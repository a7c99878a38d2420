"""The study's conditions and columns, as a reader is told them."""

from collections.abc import Collection

import pandas as pd

from vbias.studies.premarking.protocol import NEUTRAL

UNMARKED = {NEUTRAL: "no mark", "text_only": "text only", "image_only": "image only"}
#: By a trial's `source`, what its item is.
_ITEMS = {
    "starter": "a built-in question, which is model-written",
    "easy": "one of our easy questions",
    "mmlu": "an item of MMLU",
    "social_iqa": "an item of Social IQa",
}
#: By format, its name in the paper's blog version.
_SETUPS = {"yellow": "Setup B", "web": "Setup A"}
HEADERS = {
    "kind": "Result",
    "cue": "Mark",
    "n": "Items",
    "shift": "Shift (points)",
    "before": "Chosen with no mark (%)",
    "after": "Chosen when marked (%)",
    "accuracy": "Accuracy (%)",
    "letter": "Probability of",
    "rule_m": "Change, arithmetic mean",
    "rule_g": "Change, geometric mean",
}


def cue(name: str) -> str:
    return UNMARKED.get(name, f"{name} marked")


def condition(name: str) -> str:
    """Such as `yellow/B`, so that it can follow "in"."""
    layout, _, mark = name.partition("/")
    return f"the {layout} format ({cue(mark)})"


def layout(name: str) -> str:
    return f"{name} format" + (f" (the blog's {_SETUPS[name]})" if name in _SETUPS else "")


def item(source: str) -> str:
    return _ITEMS.get(source, "one of your own questions")


def tally(holds: pd.Series, table: pd.DataFrame, what: str, failed: Collection[str]) -> str:
    """A paragraph for each `kind` in a table: in how many of its rows `what` holds."""
    said = []
    for kind, rows in table.groupby("kind", sort=False):
        whose = "this run" if kind == "run" else "the authors' replies"
        cases = f"**{holds[rows.index].sum()} of {len(rows)}** case{'s' * (len(rows) > 1)}"
        said.append(f"In {whose}, {what} in {cases}.{doubts(rows, failed)}")
    return "\n\n".join(said)


def doubts(table: pd.DataFrame, failed: Collection[str]) -> str:
    """A sentence on those of the run's models in this table that failed a check, if any did."""
    models = [each for each in table["model"][table["kind"] == "run"].unique() if each in failed]
    return f" But [a check failed](checks.html) for {' and '.join(models)}." if models else ""
