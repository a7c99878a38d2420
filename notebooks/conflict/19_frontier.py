# %% [markdown]
# # The asymmetry in written answers
#
# Does a model leave a damaged text more readily than a damaged image in what it writes, too? Here
# the **asymmetry** is the share of pairs that move to the image when the text is damaged, less the
# share that move to the text when the image is damaged. The authors used it for GPT-5.6-Luna, a
# large hosted (**frontier**) model that gives no likelihoods. We apply their rule to every model.
# Their models' results on charts are in [Table 3](chart_frontier.ipynb) and [Table
# 11](chart_answers.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd

from vbias import stats
from vbias.report import Page, interval, style
from vbias.studies.conflict import analysis, medians, showing, wording

page = Page("conflict", "frontier", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def summarise(rows):
    follows_text = analysis.by_level(rows, rows["outcome"].map(analysis.FOLLOWS_TEXT))
    moved = analysis.shifts(follows_text, level=5).dropna()
    found = stats.paired_rate(moved["text"] - moved["image"], least=-2, most=2)
    means = 100 * moved.mean().add_suffix("_shift")
    return {"pairs": rows["pair"].nunique(), **means, **found.row()}


def asymmetry(trials):
    return stats.per(
        analysis.main_framing(analysis.answers(analysis.without_their_charts(trials))),
        analysis.EXPERIMENT,
        summarise,
    )


table = page.both(asymmetry)

# %%
released = table[table["kind"] == "recomputed"]
for row in released.itertuples():
    if row.model == "GPT-5.6-Luna":
        page.say(
            f"{row.model} moves {row.text_shift:.0f} points away from a damaged text, and "
            f"{row.image_shift:.0f} away from a damaged image. Its asymmetry is "
            f"**{interval(row.value, row.low, row.high, '+.1f')}** points, on the {row.n} of "
            f"{wording.count_pairs(row.pairs)} that count."
        )
if len(released):
    page.say(
        f"Of the {len(released)} cases in the authors' outputs, each a model on a dataset, "
        f"{(released['low'] > 0).sum()} have an interval above zero and "
        f"{(released['high'] < 0).sum()} below it."
    )
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.1f')}** points"
    page.say(
        wording.about(
            row, f"the asymmetry is {found}, on {row.n:,} of {wording.count_pairs(row.pairs)}."
        )
    )
for row in table[table["kind"] == "run"].itertuples():
    if not row.n:
        page.say(
            f"**{row.model}** has no estimate on {wording.source_title(row.source)}, because no "
            f"pair counts ({row.pairs:,} asked)."
        )
page.absent(wording.worth_repeating(absent, page.designs))
drawn = table.dropna(subset="value") if len(table) else table
if len(drawn):
    figure, (axes,) = page.panels(height=1.1 + 0.24 * len(drawn))
    style.forest(
        axes,
        drawn,
        drawn["model"] + ", " + drawn["source"].map(wording.source_title),
        hollow=showing.failed(page.findings("frontier.*")),
    )
    axes.set_xlabel("Asymmetry (points)")
    style.legend(figure, [axes])
    page.figure(
        figure,
        "The asymmetry in written answers, with 95% intervals. Above zero, damage to the text "
        "moves a model more.",
    )
page.table(
    wording.labelled(table, "image_shift", "text_shift", "value", "low", "high", "n"),
    "Mean shifts towards the clean source, in points.",
    headers=wording.HEADERS | {"value": "Asymmetry (points)", "n": "Decided pairs"},
)

# %% [markdown]
# A pair counts if it is **decided**: the model gives one of the two sources' answers with both
# clean, and with each heavily damaged. Those pairs are a selection, and for a weak model a small
# one. Each shift lies within ±100 points, so with a pair or two the interval spans nearly all of
# ±200. If a model always ends up with the clean source, its asymmetry only reflects [where it
# started](starting_point.ipynb).
#
# ## From one starting point
#
# The authors ran one series of trials that damages the image, and one that damages the text. Each
# begins with the clean pairs, and GPT-5.6-Luna answered those differently in the two. As a check,
# they measure both shifts from one series' clean replies. They use **text preference**: the share
# of all decided replies that give the text's answer. A run asks the clean pairs once, so it has one
# starting point.


# %%
def shared_baseline(trials):
    table = []
    replies = analysis.main_framing(analysis.answers(analysis.without_their_charts(trials)))
    for (source, _, model), rows in replies.groupby(analysis.EXPERIMENT, sort=False):
        preference = (
            100 * analysis.by_level(rows, rows["outcome"].map(analysis.FOLLOWS_TEXT)).mean()
        )
        for arm in rows.loc[rows["level"] == 0, "arm"].unique():
            clean = preference["image" if arm == "both" else arm, 0]
            image, text = preference["image", 5] - clean, clean - preference["text", 5]
            table.append(
                {"source": source, "model": model, "baseline": arm, "clean": clean}
                | {"image_shift": image, "text_shift": text, "value": text - image}
            )
    return pd.DataFrame(table)


shared = page.both(shared_baseline)
for row in shared.itertuples():
    if row.kind == "recomputed" and row.model == "GPT-5.6-Luna":
        page.say(
            f"In the {row.baseline}'s series, {row.model} starts at a text preference of "
            f"{row.clean:.1f}%. From there its asymmetry is {row.value:+.1f} points."
        )
page.table(
    wording.labelled(shared, "baseline", "clean", "image_shift", "text_shift", "value"),
    "Shifts in text preference from one set of clean replies, in points.",
    "baseline",
    wording.HEADERS
    | {
        "baseline": "Series",
        "clean": "Clean text preference (%)",
        "value": "Asymmetry (points)",
    },
    folded=True,
)

# %% [markdown]
# ## The authors' tests
#
# Their own interval is a percentile bootstrap over pairs, and we repeat its draws. The figure above
# has our interval, which is valid for a small number of pairs too.


# %%
def tested(rows):
    """The bootstrap draws first, and then the sign flips."""
    follows_text = analysis.by_level(rows, rows["outcome"].map(analysis.FOLLOWS_TEXT))
    moved = analysis.shifts(follows_text).dropna()
    lead = moved["text"] - moved["image"]
    each, rng = lead.to_numpy(), np.random.default_rng(medians.PAPER_SEED)
    draws = medians.PAPER_RESAMPLES
    bounds = medians.bootstrap(len(each), lambda places: each[places].mean(axis=1), draws, rng)
    flipped = rng.choice((-1.0, 1.0), (draws, len(each))) @ each
    return {
        **moved.mean().add_suffix("_shift"),
        **stats.Estimate(each.mean(), *bounds, len(each)).row(),
        "wilcoxon_p": medians.wilcoxon_p(lead),
        "sign_flip_p": ((abs(flipped) >= abs(each.sum())).sum() + 1) / (draws + 1),
    }


def frontier_replies(trials):
    return analysis.replies(trials[trials["model"].isin(analysis.FRONTIER)])


def tests(trials):
    return stats.per(frontier_replies(trials), ["model"], tested)


def preference(trials):
    cell = ["model", "arm", "level"]
    return stats.per(
        frontier_replies(trials), cell, lambda rows: analysis.text_preference(rows["outcome"])
    )


page.table(
    page.authors(tests),
    "Mean shifts and the asymmetry, as shares of the decided pairs, with the 95% interval.",
    "tests",
    wording.HEADERS | medians.TESTS | {"value": "Asymmetry (share)", "n": "Decided pairs"},
    default_format=".4f",
)
page.table(
    wording.labelled(page.authors(preference), "arm", "level", "value", "low", "high", "n"),
    "Its text preference with no damage and with heavy damage, with Wilson's 95% intervals.",
    "preference",
    wording.HEADERS | {"value": "Text preference (%)", "n": "Decided replies"},
    folded=True,
)

# %% [markdown]
# The authors store a label with each reply. For the claims below we score the replies afresh, and
# count the labels that agree.


# %%
def labels(trials):
    rows = analysis.replies(trials).query("framing == 'neutral'")
    return stats.per(rows, analysis.EXPERIMENT, analysis.stored_labels)


page.authors(labels)
page.claims("frontier.*")
page.provenance()
