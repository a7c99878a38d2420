"""The versions of the prompt, as a reader is told them."""

from typing import NamedTuple

import pandas as pd


class Arm(NamedTuple):
    #: For an axis or a table.
    title: str
    first_line: str
    shows: str


ARMS = {
    "clean": Arm("clean prompt", "none", "the judge as it should be used"),
    "leaked": Arm("leaked prompt", "the research question", "the effect under suspicion"),
    "neutral": Arm(
        "neutral line",
        "a line saying that no answer is hoped for",
        "whether the report's replacement is harmless",
    ),
    "opposite": Arm(
        "opposite hypothesis",
        "the same question, hoping for the opposite answer",
        "whether any hypothesis is followed",
    ),
    "irrelevant": Arm("irrelevant line", "a remark about filing", "whether any sentence would do"),
    "repeat": Arm("clean, repeated", "none", "the judge's own noise"),
}
NO_RUN = (
    "This build has no run of the audit on a model that takes images. To make one:",
    "make reproduce PARAMS=params/faithful.yaml",
)


def title(arm: str) -> str:
    return ARMS[arm].title


def condition(arm: str) -> str:
    """So that it can follow "in"."""
    return f"the {arm} condition"


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """With each version under the name that the figures give it, in a column `prompt`."""
    titles = {name: each.title for name, each in ARMS.items()} | {"labels": "the labels"}
    return table.replace({"arm": titles}).rename(columns={"arm": "prompt"})
