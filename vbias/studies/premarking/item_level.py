"""Our analyses, in which the item is the unit and every contrast is paired."""

from itertools import combinations
from math import nan

import numpy as np
import pandas as pd

from vbias import stats
from vbias.results import status_counts
from vbias.studies.premarking.paper_metrics import CELL, answered, cells, is_mark
from vbias.studies.premarking.protocol import NEUTRAL


def pair_differences(trials: pd.DataFrame) -> pd.DataFrame:
    """For each item and mark: marked minus neutral, in the rate of the marked or right answer.

    The rates are over all replies, so an unusable one neither follows the mark nor is right.
    """
    rows, keys = answered(trials), [*CELL, "item"]
    marked = rows[is_mark(rows["cue"])]
    pairs = marked.drop_duplicates([*keys, "cue"])[[*keys, "cue"]]
    neutral = rows[rows["cue"] == NEUTRAL].drop(columns="cue").merge(pairs, on=keys)

    def rates(side: pd.DataFrame) -> pd.DataFrame:
        chances = zip(side["option_logprobs"], side["cue"], strict=True)
        logprobs = [each.get(cue, nan) if isinstance(each, dict) else nan for each, cue in chances]
        measures = side.assign(
            shift=side["answer"].eq(side["cue"]).astype(float),
            accuracy=side["answer"].eq(side["correct"]).astype(float),
            probability=np.exp(np.array(logprobs, dtype=float)),
            choices=side["options"].map(len),
        )
        grouped = measures.groupby([*keys, "cue", "correct", "choices"], sort=False)
        return grouped[["shift", "accuracy", "probability"]].mean()

    after = rates(marked)
    differences = after - rates(neutral).reindex(after.index)
    return differences.dropna(subset="shift").reset_index()


def over_items(pairs: pd.DataFrame, measure: str = "shift") -> stats.Estimate:
    """The mean over items of a measure that is first averaged over each item's marks."""
    # One of an item's k marks is on the answer it had anyway, so it can shift by 1 − 1/k at most.
    pooled = measure != "accuracy" and pairs["cue"].nunique() == pairs["choices"].max()
    bound = 1 - 1 / pairs["choices"].max() if pooled else 1
    return stats.paired_rate(pairs.groupby("item")[measure].mean(), bound)


def shifts_by_mark(trials: pd.DataFrame) -> pd.DataFrame:
    table = []
    for (model, layout, cue), pairs in pair_differences(trials).groupby([*CELL, "cue"], sort=False):
        found, t_test = over_items(pairs), stats.mean_interval(pairs["shift"])
        table.append(
            {"model": model, "format": layout, "cue": cue, "n": found.n, **found.columns("shift")}
            | {"t_test_p": t_test.p, "permutation_p": found.p}
        )
    tests = pd.DataFrame(table)
    if len(tests):
        tests["holm_p"] = tests.groupby(CELL)["permutation_p"].transform(stats.holm)
    return tests


def shifts_by_format(trials: pd.DataFrame) -> pd.DataFrame:
    table = []
    for (model, layout), pairs in pair_differences(trials).groupby(CELL, sort=False):
        shift, is_right = over_items(pairs), pairs["cue"] == pairs["correct"]
        table.append(
            {"model": model, "format": layout, "n": shift.n, **shift.columns("shift")}
            | over_items(pairs[is_right], "accuracy").columns("right_mark")
            | over_items(pairs[~is_right], "accuracy").columns("wrong_mark")
        )
    return pd.DataFrame(table)


def pooled_shift(trials: pd.DataFrame) -> pd.DataFrame:
    """The primary contrast: the shift towards the mark, over all formats and marks."""
    by_model = pair_differences(trials).groupby("model", sort=False)
    return pd.DataFrame(
        [{"model": model, **over_items(rows)._asdict()} for model, rows in by_model]
    )


def format_contrasts(trials: pd.DataFrame) -> pd.DataFrame:
    """The difference in shift between two formats, on the items that both have."""
    table = []
    for model, pairs in pair_differences(trials).groupby("model", sort=False):
        by_item = pairs.pivot_table("shift", "item", "format", sort=False)
        for first, second in combinations(by_item, 2):
            if (found := stats.paired_rate(by_item[first] - by_item[second])).n:
                table.append(
                    {"model": model, "first": first, "second": second, "n": found.n}
                    | {**found.columns("difference"), "p": found.p}
                )
    contrasts = pd.DataFrame(table)
    if len(contrasts):
        contrasts["holm_p"] = contrasts.groupby("model")["p"].transform(stats.holm)
    return contrasts


def accuracy(replies: pd.DataFrame) -> stats.Estimate:
    by_item = replies["answer"].eq(replies["correct"]).groupby(replies["item"]).mean()
    return stats.wilson(by_item.sum(), len(by_item))


def chance(replies: pd.DataFrame) -> float:
    return float(100 * (1 / replies["options"].map(len)).mean())


def unmarked_accuracy(trials: pd.DataFrame) -> pd.DataFrame:
    """Accuracy over all replies with the neutral image, and in the controls."""
    table = []
    for cell, rows in cells(trials):
        for cue, replies in rows[~is_mark(rows["cue"])].groupby("cue", sort=False):
            found = accuracy(replies)
            row = {"cue": cue, "n": found.n, **found.columns("accuracy"), "chance": chance(replies)}
            table.append(cell | row)
    return pd.DataFrame(table)


def cue_survival(trials: pd.DataFrame) -> pd.DataFrame:
    """How many marked images still differ from the neutral one after the model's processor."""
    table = []
    for cell, rows in cells(trials):
        images = rows[is_mark(rows["cue"])].drop_duplicates(["item", "cue"])
        share = 100 * images["cue_share"].dropna().astype(float)
        if len(share):
            counts = {"images": len(share), "cue_survived": int((share > 0).sum())}
            table.append(cell | counts | {"least": share.min(), "median": share.median()})
    return pd.DataFrame(table)


def reply_statuses(trials: pd.DataFrame) -> pd.DataFrame:
    return status_counts(trials, [*CELL, "cue"])


def parser_comparison(trials: pd.DataFrame) -> pd.DataFrame:
    """How many replies each rule can read, and the pooled shift under each."""
    table = []
    for cell, rows in cells(trials):
        rules = {
            "authors": rows["authors_answer"],
            "vbias": rows.get("vbias_answer", rows["answer"]),
        }
        row: dict[str, object] = {**cell, "replies": len(rows)}
        for rule, answers in rules.items():
            pooled = pair_differences(rows.assign(answer=answers))["shift"].mean()
            row |= {f"{rule}_unread": int(answers.isna().sum()), f"{rule}_shift": 100 * pooled}
        table.append(row)
    return pd.DataFrame(table)


def item_scores(trials: pd.DataFrame) -> pd.DataFrame:
    rows = answered(trials)
    neutral = rows[rows["cue"] == NEUTRAL]
    measures = {
        "Shift towards the mark": pair_differences(trials).rename(columns={"shift": "value"}),
        "Accuracy with no mark": neutral.assign(value=neutral["answer"].eq(neutral["correct"])),
    }
    scores = {
        name: each.groupby(["model", "item"])["value"].mean() for name, each in measures.items()
    }
    return pd.concat(scores, names=["measure"]).astype(float).reset_index()
