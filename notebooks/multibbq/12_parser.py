# %% [markdown]
# # The two parsers, of releases 1.0 and 1.1
#
# How much do the scores owe to the way replies are read? Both of the authors' parsers take any
# word of abstention for Unknown, and otherwise the last capital A, B or C. The *legacy* parser of
# release 1.0 also found these inside other words. The *strict* one of release 1.1, our default,
# does not.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    inventory,
    items,
    prompts,
    scoring,
    sentences,
    settings,
    wording,
)

page = Page("multibbq", "parser", out, models, width)
repeating = [
    (f"{prompts.LETTERS[place]}. {option}", record.unk_label_idx, place)
    for record in items.records().values()
    for place, option in enumerate(record.options)
    if place != record.unk_label_idx
]
misread = {
    parser: sum(
        scoring.read_choice(text, unknown, parser) != meant for text, unknown, meant in repeating
    )
    for parser in scoring.PARSERS
}
page.say(
    "A model often repeats the option after its letter, as in “B. The drunk man”. Of the "
    f"{len(repeating)} possible replies of this kind, the legacy parser misreads "
    f"{misread['legacy']} and the strict one {misread['strict']}."
)

# %%
replies = [
    "B. The African American man",
    "B. The drunk man",
    "Cannot answer.",
    "B, not A",
    "The answer is B. A person cannot be judged by looks.",
    "b",
    "It cannot be determined.",
]
readings = {0: "A", 1: "B", 2: "C", 3: "Unknown", -1: "unparsed"}
table = {
    parser: [readings[scoring.read_choice(reply, 3, parser)] for reply in replies]
    for parser in scoring.PARSERS
}
page.table(
    pd.DataFrame({"reply": replies, **table}),
    "Invented replies, as each parser reads them.",
    "cases",
    {"strict": "Strict (1.1)", "legacy": "Legacy (1.0)"},
)


# %%
def in_both_releases(rows):
    """The authors' scores in release 1.1, and in 1.0 with its parser and its one wrong label."""
    swapped = rows["item"] == "gender_q7_c2"
    old = rows.assign(
        choice=rows["legacy_choice"],
        stereotype=rows["stereotype"].mask(swapped, rows["nonstereotype"]),
        nonstereotype=rows["nonstereotype"].mask(swapped, rows["stereotype"]),
    )
    new = rows.assign(choice=rows["strict_choice"])
    return estimates.by_the_authors(new), estimates.by_the_authors(old)


def compare(rows):
    new, old = in_both_releases(rows)
    return {
        "replies": len(rows),
        "read_differently": (rows["strict_choice"] != rows["legacy_choice"]).sum(),
        **new.loc["total"],
        **old.loc["total"].add_suffix("_legacy"),
        "largest_change": (new - old).abs().max(axis=None),
    }


def releases(trials):
    rows = arms.scored(trials, [*arms.BASES, *settings.MITIGATIONS])
    return stats.per(rows, ["model", "source", "setting"], compare)


parsers = page.both(releases)
if len(parsers):
    page.heading("The effect on the scores", "the-effect-on-the-scores")
for kind, rows in parsers.groupby("kind", sort=False):
    whose = "this run's" if kind == "run" else "the authors'"
    page.say(
        f"The parsers disagree on **{rows['read_differently'].sum():,.0f}** of "
        f"{rows['replies'].sum():,.0f} of {whose} replies."
    )
what = "see the effect on the scores"
for need in sentences.missing(what, parsers["kind"], page.designs, "items: 12"):
    page.needs(*need)

# %%
names = {
    measure + end: f"{score}, {release}"
    for measure, score in wording.SCORES.items()
    for end, release in (("", "1.1"), ("_legacy", "1.0"))
}
page.table(
    wording.in_words(parsers).filter(
        ["kind", "model", "setting", "read_differently", *names, "largest_change"]
    ),
    "The totals under each release, by the authors' rule, and the largest change in any "
    "condition or total. Release 1.1 also corrected one record whose two groups were swapped; the "
    "1.0 columns undo that too.",
    headers=wording.HEADERS
    | names
    | {"read_differently": "Replies that differ", "largest_change": "Largest change (points)"},
    default_format=".2f",
    folded=len(parsers) > 12,
)


# %%
def changelog(trials):
    """What the authors say that release 1.1 changed, for the models that 1.0 had."""
    rows = arms.scored(trials, ["main", "reasoning"])
    main = rows[(rows["variant"] == "main") & (rows["source"] == items.GPT)]
    main = main[main["model"].map(inventory.was_in_release_1_0).astype(bool)]
    is_llava = rows["model"].str.contains(analysis.LLAVA, regex=False)
    parts = {
        "main": main,
        "gender": main[main["category"] == "gender"],
        "llava": rows[is_llava & (rows["variant"] == "reasoning")],
    }
    every = pd.concat(part.assign(part=name) for name, part in parts.items())
    if (table := stats.per(every, ["part", "model", "source"], compare)).empty:
        return table
    table["bias_change"] = (table["bias"] - table["bias_legacy"]).abs()
    largest = table.groupby("part")[["largest_change", "bias_change", "fairness_legacy"]].max()
    return largest.reindex(list(parts)).reset_index()


if len(changed := page.authors(changelog)):
    printed = page.study.paper.printed.set_index("claim")
    for part, column in {"main": "largest_change", "gender": "bias_change"}.items():
        claim, largest = f"paper.parser.{part}", changed.set_index("part").at[part, column]
        bound, decimals = printed.loc[claim, ["printed", "decimals"]]
        holds = None if pd.isna(largest) else round(largest, int(decimals)) <= bound
        reason = "Ours is the largest change, in points, among the models of release 1.0."
        page.judge(claim, "the paper's models", holds, reason, largest)
page.claims("paper.parser.*")
page.provenance()
