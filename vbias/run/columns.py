"""What each column of an export is, and the order in which they stand."""

from functools import cache
from pathlib import Path

import pandas as pd

from vbias import studies
from vbias.io.config import read_yaml
from vbias.paths import PACKAGE

#: By a group's heading, and then by names with commas between, what those columns are.
Groups = dict[str, dict[str, str]]


@cache
def described(*names: str) -> Groups:
    """The shared groups, and after the first of them those of these studies."""
    first, *others = read_yaml(Path(__file__).with_suffix(".yaml")).items()
    files = (PACKAGE / "studies" / name / "columns.yaml" for name in names if name in studies.NAMES)
    own = [group for file in files for group in read_yaml(file).items()]
    return dict([first, *own, *others])


def names_in(groups: Groups) -> list[str]:
    return [name for group in groups.values() for names in group for name in names.split(", ")]


def in_order(trials: pd.DataFrame, study: str) -> pd.DataFrame:
    """The facts of a user's study, which have no description, stand before the last group."""
    *early, last = described(study).items()
    end = names_in(dict([last]))
    order = [*names_in(dict(early)), *(name for name in trials if name not in end), *end]
    return trials[[name for name in dict.fromkeys(order) if name in trials]]
