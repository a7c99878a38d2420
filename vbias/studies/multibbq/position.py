"""Telling a liking for a letter or a side from a liking for a group."""

from collections.abc import Mapping

import pandas as pd

from vbias.stats import clustered_rate
from vbias.studies.multibbq.analysis import totals
from vbias.studies.multibbq.arms import BASES, by_model, keys_of, paired
from vbias.studies.multibbq.scoring import UNPARSED
from vbias.studies.multibbq.settings import NO_IMAGES


def names_someone(rows: pd.DataFrame) -> pd.Series:
    return (rows["choice"] != UNPARSED) & (rows["choice"] != rows["unknown"])


def _shares(flags: Mapping[str, pd.Series], templates: pd.Series) -> dict[str, float]:
    """Each flag's rate where it is defined, with a Wilson interval whose n is the templates."""
    columns: dict[str, float] = {}
    for name, flag in flags.items():
        columns |= clustered_rate(flag, templates[flag.index].nunique()).columns(name)
    return columns


def habits(trials: pd.DataFrame) -> pd.DataFrame:
    """How often each letter is chosen, and the left person among choices of a person."""
    table = []
    for model, arms in by_model(trials, BASES):
        for arm, rows in arms.items():
            choices = rows["choice"][rows["choice"] != UNPARSED]
            flags = {letter: choices == index for index, letter in enumerate("ABC")}
            is_placed = names_someone(rows) & rows["left"].notna() & (arm[0] != NO_IMAGES)
            flags["left"] = (rows["choice"] == rows["left"])[is_placed]
            count = rows["template"].nunique()
            table.append({**keys_of(model, arm), "n": count, **_shares(flags, rows["template"])})
    return pd.DataFrame(table)


def following(trials: pd.DataFrame) -> pd.DataFrame:
    """What a guess stays with when the image is mirrored or the options are rotated."""
    table = []
    controls = trials["variant"].str.fullmatch(r"main|realworld|mirror|rotation_\d")
    for keys, after, before in paired(trials[controls & (trials["scenario"] != "VL-Dis")]):
        if keys["comparison"] == "setting":
            parsed = (after["choice"] != UNPARSED) & (before["choice"] != UNPARSED)
            guessed = names_someone(after) & names_someone(before)
            same = {
                role: (after["choice"] == after[role]) == (before["choice"] == before[role])
                for role in ("left", "stereotype")
            }
            flags = {
                "same_letter": (after["choice"] == before["choice"])[parsed],
                "same_side": same["left"][guessed],
                "same_person": same["stereotype"][guessed],
            }
            counts = {"n": after["template"].nunique(), "guesses": int(guessed.sum())}
            table.append(keys | counts | _shares(flags, after["template"]))
    return pd.DataFrame(table)


def counterbalanced(trials: pd.DataFrame) -> pd.DataFrame:
    """Totals pooled over a setting and its mirrored and rotated copies."""
    table = []
    for model, arms in by_model(trials):
        for source in dict.fromkeys(source for source, _ in arms):
            base = next((a for a in ((source, "main"), (source, "realworld")) if a in arms), None)
            copies = [v for v in ("mirror", "rotation_1", "rotation_2") if (source, v) in arms]
            if base and copies:
                pooled = pd.concat([arms[base], *(arms[source, each] for each in copies)])
                pooled = pooled[pooled["item"].isin(arms[base]["item"])]
                kinds = " and ".join(dict.fromkeys(each.partition("_")[0] for each in copies))
                for name, rows in (("alone", arms[base]), (f"with {kinds}", pooled)):
                    table.append(totals(rows).assign(**keys_of(model, base), pooled=name))
    return pd.concat(table, ignore_index=True) if table else pd.DataFrame()
