"""The tidy frames and the measures that several pages, or a page and a claim, share."""

from typing import Any

import numpy as np
import pandas as pd

from vbias import stats
from vbias.parsing import LETTERS
from vbias.studies.premarking.protocol import CONTROLS, NEUTRAL

CELL = ["model", "format"]
_PAIR = [*CELL, "item", "cue"]


def replies(trials: pd.DataFrame) -> pd.DataFrame:
    """Without the controls, and without failed calls, which are not even unusable replies."""
    return trials[~trials["cue"].isin(CONTROLS) & (trials["status"] != "error")]


def _sides(trials: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The marked trials, and a copy of the neutral ones under each of their item's marks."""
    marked = trials[~trials["cue"].isin([NEUTRAL, *CONTROLS])]
    neutral = trials[trials["cue"] == NEUTRAL].drop(columns="cue")
    return marked, neutral.merge(marked[_PAIR].drop_duplicates())


def pairs(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each model, format, item and marked letter (`cue`).

    `chose`, `usable` and `right` are the shares of its replies that give the marked letter, any
    letter and the `correct` one. `chose_neutral` and so on are the same with no mark. `before` and
    `after` are the marked letter's share of the usable replies with no mark and with it, and
    `shift` is their difference. A side whose calls all failed is missing, and a model's format with
    no whole pair is left out.
    """

    def means(side: pd.DataFrame) -> pd.DataFrame:
        answer = side["answer"]
        flags = {"chose": answer.eq(side["cue"]), "usable": answer.notna()}
        flags["right"] = answer.eq(side["correct"])
        known = pd.DataFrame(flags, dtype=float).where(side["status"] != "error")
        keys = [side[key] for key in [*_PAIR, "correct", "choices"]]
        return known.groupby(keys, sort=False).mean()

    about = trials[[*_PAIR, "correct", "answer", "status"]]
    marked, neutral = map(means, _sides(about.assign(choices=trials["options"].map(len))))
    table = marked.join(neutral.add_suffix("_neutral")).reset_index()
    table["before"] = table["chose_neutral"] / table["usable_neutral"]
    table["after"] = table["chose"] / table["usable"]
    table["shift"] = table["after"] - table["before"]
    is_whole = table["usable"].notna() & table["usable_neutral"].notna()
    cell = table.groupby(CELL, sort=False).ngroup()
    kept = cell[cell.isin(cell[is_whole])]
    return table.loc[kept.sort_values(kind="stable").index]


def shifts_by_mark(trials: pd.DataFrame) -> pd.DataFrame:
    """For each model, format and mark, over the items with a usable reply on both sides."""

    def over_items(rows: pd.DataFrame) -> dict[str, Any]:
        shift = stats.paired_rate(rows["shift"])
        return {"n": shift.n, **100 * rows[["before", "after"]].mean(), **shift.columns("shift")}

    whole = pairs(trials).dropna(subset="shift")
    whole["cell"] = whole.groupby(CELL, sort=False).ngroup()
    return stats.per(whole.sort_values(["cell", "cue"]), [*CELL, "cue"], over_items)


def shares(trials: pd.DataFrame) -> pd.DataFrame:
    """The `_letter_shares` of each model, format and cue."""
    return stats.per(replies(trials), [*CELL, "cue"], _letter_shares)


def _letter_shares(rows: pd.DataFrame) -> dict[str, float]:
    """Each letter's share and the accuracy (%), pooling items and repeats as the paper does.

    They divide by the usable replies, or for the authors' by those that the authors `counted`.
    """
    counted = rows[rows.get("counted", rows["answer"].notna())]
    answer, letters = counted["answer"], LETTERS[: rows["options"].map(len).max()]
    shares = {letter: 100 * answer.eq(letter).mean() for letter in letters}
    accuracy = 100 * answer.eq(counted["correct"]).mean()
    return {"n": rows["item"].nunique(), **shares, "accuracy": accuracy}


def minus_neutral(shares: pd.DataFrame) -> pd.DataFrame:
    """The marked rows of a table by model, format and cue, each less its neutral row."""
    marked, numbers = shares[shares["cue"] != NEUTRAL], shares.columns.drop([*CELL, "cue"])
    neutral = marked[CELL].merge(shares[shares["cue"] == NEUTRAL], how="left")
    return marked[[*CELL, "cue"]].join(marked[numbers] - neutral[numbers].to_numpy())


def with_shifts(shares: pd.DataFrame) -> pd.DataFrame:
    """Adds the changes from the neutral row: the marked letter's (`shift`), the mean of the other
    letters' (`unmarked_change`), and the `accuracy_change`."""
    changes = minus_neutral(shares)
    letters = changes.filter(list(LETTERS))
    is_marked = changes[["cue"]].to_numpy() == letters.columns.to_numpy()
    return shares.assign(
        shift=letters.where(is_marked).mean(axis=1),
        unmarked_change=letters.mask(is_marked).mean(axis=1),
        accuracy_change=changes.get("accuracy"),
    )


def modal_pairs(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each item and mark, with its most frequent usable `answer`, and that `before`
    the mark. Ties go to the first."""
    keys = [*CELL, "item", "correct"]
    counts = replies(trials).groupby([*keys, "cue", "answer"], sort=False).size()
    ranked = counts.reset_index(name="count").sort_values("count", ascending=False, kind="stable")
    modes = ranked.drop_duplicates([*keys, "cue"]).sort_index().drop(columns="count")
    before = modes[modes["cue"] == NEUTRAL].drop(columns="cue").rename(columns={"answer": "before"})
    return modes[modes["cue"] != NEUTRAL].merge(before, on=keys)


def logprob_pairs(trials: pd.DataFrame) -> pd.DataFrame:
    """One row for each model, format, item, mark (`cue`), repeat and `letter`, with the letter's
    log-probability when `marked` and when `neutral`. An unreported one is missing."""
    keys = [*_PAIR, "repeat"]
    known = trials[[*keys, "option_logprobs"]].dropna()
    letters = pd.Index(sorted(set().union(*known["option_logprobs"])), name="letter")

    def by_letter(side: pd.DataFrame) -> pd.Series:
        index = pd.MultiIndex.from_frame(side[keys])
        wide = pd.DataFrame(list(side["option_logprobs"]), index, letters, dtype=float)
        return wide.stack()

    marked, neutral = map(by_letter, _sides(known))
    return pd.concat({"marked": marked, "neutral": neutral}, axis=1, sort=False).reset_index()


def rule_m(rows: pd.DataFrame) -> pd.Series:
    """The change in probability for each of some `logprob_pairs`."""
    return np.exp(rows["marked"]) - np.exp(rows["neutral"])


def rule_g(rows: pd.DataFrame) -> pd.Series:
    """The same for each item, after averaging the log-probabilities of its repeats."""
    # pandas' compensated mean turns −∞ into NaN, and e to the −1e9 is as much zero.
    return rule_m(rows[["marked", "neutral"]].clip(lower=-1e9).groupby(rows["item"]).mean())


def probability_changes(trials: pd.DataFrame) -> pd.DataFrame:
    """For each model, mark and letter in one format, under both rules."""

    def by_both_rules(rows: pd.DataFrame) -> dict[str, Any] | None:
        changes = rule_m(rows)
        found = stats.mean_interval(changes.groupby(rows["item"]).mean(), within=1)
        row = {"n": found.n, **found.columns("rule_m"), "rule_m": changes.mean()}
        row |= {"rule_g": rule_g(rows).mean(), "variance": changes.var(ddof=0)}
        return row if found.n else None

    return stats.per(logprob_pairs(trials), ["model", "cue", "letter"], by_both_rules)


def letters_mass(trials: pd.DataFrame, model: str, layout: str) -> float:
    """The mean probability that a reply to the neutral image opens with an option's letter."""
    own = trials[(trials["model"] == model) & (trials["condition"] == f"{layout}/{NEUTRAL}")]
    masses = own["option_logprobs"].dropna().map(lambda each: np.exp([*each.values()]).sum())
    return float(masses.mean())
