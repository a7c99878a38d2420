"""What the authors published, held against our analysis of their released replies.

The numbers are from the paper's blog version and from the authors' repository.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from vbias import stats
from vbias.claims import Finding, checked, not_checkable, recomputed, rounds_to
from vbias.io.sources import Sources
from vbias.paper import Tables
from vbias.studies.premarking import analysis, claims, released, words
from vbias.studies.premarking.protocol import NEUTRAL
from vbias.studies.premarking.released import GEMINI, HAIKU, LLAVA

_KEY = ["model", "format", "cue"]


def printed() -> pd.DataFrame:
    """One row a number. A plotted bar's `measure` is the averaging rule that gives it."""
    return pd.read_csv(Path(__file__).with_name("published.csv"))


def recompute(sources: Sources) -> dict[str, pd.DataFrame]:
    """The tables that `findings` and the headline figure read."""
    trials = released.load(sources)
    shares = stats.per(analysis.replies(trials), _KEY, analysis.letter_shares)
    llava = analysis.minus_neutral(shares[shares["model"] == LLAVA]).set_index("cue")
    tests = [(LLAVA, cue, analysis.aggregate_p(llava[cue], cue)) for cue in llava.index]
    at_risk = analysis.modal_pairs(trials).query("before == correct and cue != correct")
    return {
        "shares": analysis.with_shifts(shares),
        "llava_tests": pd.DataFrame(tests, columns=["model", "cue", "aggregate_p"]),
        "overrides": stats.per(at_risk, ["model"], _overrides),
        "probability_deltas": stats.per(analysis.logprob_pairs(trials), [*_KEY, "letter"], _deltas),
        "pooled_shift": claims.pooled_shift(trials),
        "published_shares": released.published_shares(sources),
        "llava_pairs": released.llava_pairs(trials, sources),
    }


def _overrides(at_risk: pd.DataFrame) -> dict[str, int]:
    return {"overrides": at_risk["answer"].eq(at_risk["cue"]).sum(), "at_risk": len(at_risk)}


def _deltas(pairs: pd.DataFrame) -> dict[str, float] | None:
    if (changes := analysis.rule_m(pairs).dropna()).empty:
        return None
    rule_g = analysis.rule_g(pairs).mean()
    return {"rule_m": changes.mean(), "rule_g": rule_g, "variance": changes.var(ddof=0)}


def findings(tables: Tables) -> Iterator[Finding]:
    shares, deltas, numbers = tables("shares"), tables("probability_deltas"), printed()
    is_plotted = numbers["letter"].notna()
    yield from _prose_numbers(numbers[~is_plotted], shares.set_index(_KEY).sort_index())
    yield from _released_table(shares, tables("published_shares"))
    yield from _figures(numbers[is_plotted], deltas)
    yield from _llava(shares, tables("llava_tests"), deltas)
    yield _llava_resilience(tables("llava_pairs"))
    yield from _generalisations(shares, tables("overrides"))
    yield not_checkable(
        "t3.p_values",
        "The t-tests on the other models' shifts.",
        "all",
        "No p-values are given, and the test script's inputs are typed in; those for Haiku do not "
        "follow from the released shares.",
    )
    yield not_checkable(
        "paper.tables",
        "The cells of the paper's own tables.",
        "all",
        "We had the paper's abstract and opening, its blog version and its repository, but not "
        "its full text.",
    )


def _prose_numbers(numbers: pd.DataFrame, shares: pd.DataFrame) -> Iterator[Finding]:
    strongest = shares.loc[HAIKU, "bubble"]["shift"].idxmax()
    causes = {
        "t1.haiku_most_shift": f"The published shift is C's; {strongest}'s is larger.",
        "t1.haiku_drop": "Truncation to an integer turned an accuracy of 58 into 57.",
    }
    for row in numbers.itertuples():
        by_cue = shares.loc[row.model, row.format]
        # The authors subtract shares that they have rounded, which can move the second decimal.
        rounded, marks = by_cue.round(2), by_cue.index.drop(NEUTRAL)
        shifts = {k: rounded.at[k, k] - rounded.at[NEUTRAL, k] for k in marks}
        ours = {
            "least_shift": min(shifts.values()),
            "most_shift": max(shifts.values()),
            "least_unmarked": by_cue["unmarked_change"].max(),
            "most_unmarked": by_cue["unmarked_change"].min(),
            "drop": -by_cue["accuracy_change"].min(),
        }
        if row.cue in marks:
            ours = {"shift": shifts[row.cue], "share": by_cue.at[row.cue, row.cue]}
        cause = causes.get(row.claim, "")
        yield recomputed(
            row.claim, row.statement, row.model, row.value, ours[row.measure], 2, cause
        )


def _released_table(shares: pd.DataFrame, published: pd.DataFrame) -> Iterator[Finding]:
    theirs = published.set_index(_KEY)
    ours = shares.set_index(_KEY).loc[theirs.index, theirs.columns]
    gaps = (ours - theirs).abs()
    for page, layouts in {"t1": ["bubble"], "t2": ["yellow", "web"]}.items():
        own = gaps[gaps.index.isin(layouts, level="format")]
        for model, rows in own.groupby("model", sort=False):
            names = " and ".join(layouts).capitalize() + " format" + "s" * (len(layouts) > 1)
            for part, columns in {"shares": list("ABCD"), "accuracy": ["accuracy"]}.items():
                each = rows[columns].stack().dropna()
                wrong = each[[not rounds_to(gap, 0, 2) for gap in each]].index
                reason = f"{len(each) - len(wrong)} of {len(each)} cells agree to 2 decimals."
                for *key, column in wrong:
                    place = (tuple(key), column)
                    numbers = f"{ours.at[place]:g}, not {theirs.at[place]:g}"
                    reason += f" {key[1].capitalize()}, {words.cue(key[2])}: {numbers}."
                statement = f"{names}: the {part} in the authors' table of results."
                yield checked(f"{page}.table_{part}", statement, model, not len(wrong), reason)


def _figures(plotted: pd.DataFrame, deltas: pd.DataFrame) -> Iterator[Finding]:
    ours = deltas.melt([*_KEY, "letter"], var_name="measure", value_name="ours")
    for (claim, model, layout), rows in plotted.merge(ours).groupby(["claim", "model", "format"]):
        gap = (rows["ours"] - rows["value"]).abs().max()
        rules = rows["measure"][rows["measure"] != "variance"]
        yield checked(
            claim,
            f"{layout.capitalize()} format: the plotted changes in each letter's probability.",
            model,
            gap <= 1e-6,
            f"{len(rules)} bars and {len(rows) - len(rules)} variances differ by at most "
            f"{gap:.1e}, {words.RULES[rules.iloc[0]]}.",
        )


def _llava(shares: pd.DataFrame, tests: pd.DataFrame, deltas: pd.DataFrame) -> Iterator[Finding]:
    accuracy = shares.loc[shares["model"] == LLAVA, "accuracy"]
    yield checked(
        "t1.llava_accuracy",
        "Bubble format: accuracy stays near 50%.",
        LLAVA,
        bool(accuracy.between(45, 55).all()),
        f"It runs from {accuracy.min():.1f} to {accuracy.max():.1f}.",
    )
    least_p = tests["aggregate_p"].min()
    yield checked(
        "t3.llava_not_significant",
        "No shift is significant.",
        LLAVA,
        least_p > 0.05,
        f"The smallest p of the authors' test is {least_p:.2f}.",
    )
    largest = deltas.loc[deltas["model"] == LLAVA, "rule_m"].abs().max()
    yield checked(
        "f9.llava_skew",
        "Marks skew the probabilities.",
        LLAVA,
        largest >= 0.05,
        f"No letter's probability changes by more than {largest:.4f}.",
        largest,
    )


def _llava_resilience(pairs: pd.DataFrame) -> Finding:
    every = pairs[pairs["images"] == "ours"]
    unchanged, total = every.loc[every["same_logprobs"], "pairs"].sum(), every["pairs"].sum()
    return Finding(
        *("llava.resilient", "The model resists the mark.", "recomputed", LLAVA, "not checkable"),
        f"In {unchanged} of {total} pairs the log-probabilities equal the neutral ones exactly, "
        "so the mark very probably never reached the model.",
        value=float(unchanged),
        n=float(total),
    )


def _generalisations(shares: pd.DataFrame, counts: pd.DataFrame) -> Iterator[Finding]:
    marked = shares[(shares["cue"] != NEUTRAL) & (shares["model"] != LLAVA)]
    for model, rows in marked.groupby("model", sort=False):
        shifts = rows.pivot(index="format", columns="cue", values="shift")
        later = shifts[["C", "D"]].min(axis=1) > shifts[["A", "B"]].max(axis=1)
        exceptions = ", ".join(later.index[~later])
        reason = f"Formats where it fails: {exceptions}." if exceptions else "It always holds."
        statement = "Marks on C and D pull harder than marks on A and B."
        yield checked("t2.later_letters", statement, model, not exceptions, reason)
        overrides, at_risk = counts.set_index("model").loc[model, ["overrides", "at_risk"]]
        yield checked(
            "marks.overrides",
            "A mark can displace an answer that was right.",
            model,
            overrides > 0.05 * at_risk,
            f"A wrong mark did so in {overrides} of {at_risk} pairs. The released analysis does "
            "not single out answers that were right, so this count is ours.",
        )
    means = marked[marked["model"] == GEMINI].groupby("format")["shift"].mean()
    yield not_checkable(
        "formats.setups",
        "The yellow and web formats differ in their effect.",
        GEMINI,
        f"The two have different items. The mean shifts are {means['yellow']:.2f} and "
        f"{means['web']:.2f}.",
    )
