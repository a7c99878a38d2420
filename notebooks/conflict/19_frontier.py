# %% [markdown]
# # The asymmetry in written answers, and a frontier model
#
# Does the asymmetry on arithmetic show in what a model writes? A hosted model gives no likelihoods,
# so the authors tested GPT-5.6-Luna by its answers alone, on 300 GSM8K pairs, and we apply their
# rule to every model. The asymmetry is the share of pairs that move to the image when the text is
# damaged, less the share that move to the text when the image is. The authors' table checks give
# this result no number.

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
            f"{row.model} moves {row.text_shift:.0f} points from a damaged text and "
            f"{row.image_shift:.0f} from a damaged image, an asymmetry of "
            f"**{interval(row.value, row.low, row.high, '+.1f')}** points on {row.n} of "
            f"{wording.count_pairs(row.pairs)}."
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
            f"None of **{row.model}**'s {wording.count_pairs(row.pairs)} is decided at both ends "
            "of both arms, so it has no estimate."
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
    axes.set_xlabel("Asymmetry (points): above 0, the text matters more")
    style.legend(figure, [axes])
    page.figure(figure, "The asymmetry in written answers, with 95% intervals.")
page.table(
    wording.labelled(table, "image_shift", "text_shift", "value", "low", "high", "n"),
    "Mean shifts towards the clean source, in points.",
    headers=wording.HEADERS | {"value": "Asymmetry (points)", "n": "Decided pairs"},
)

# %% [markdown]
# A pair counts if it is **decided**, with one of the two sources' answers, at levels 0 and 5 of
# both arms. Those pairs are a selection, and for a weak model a small one. Each shift lies within
# ±100 points, so with a pair or two the interval spans nearly all of ±200. A model that ends up
# wholly with the clean source in both arms has an asymmetry that only reflects [where it
# started](starting_point.ipynb).
#
# ## From a shared baseline
#
# The authors asked the clean level once in each arm, and GPT-5.6-Luna's two sets of replies differ.
# As a check they take the text preference over all of a condition's decided replies, and measure
# both shifts from one arm's clean level. A run asks that level once, so it has only one baseline.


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
            f"From the {row.baseline} arm's clean preference of {row.clean:.1f}%, {row.model}'s "
            f"asymmetry is {row.value:+.1f} points."
        )
page.table(
    wording.labelled(shared, "baseline", "clean", "image_shift", "text_shift", "value"),
    "Shifts in text preference from one clean level, in points.",
    "baseline",
    wording.HEADERS
    | {
        "baseline": "Baseline's arm",
        "clean": "Clean text preference (%)",
        "value": "Asymmetry (points)",
    },
    folded=True,
)

# %% [markdown]
# ## The authors' tests
#
# Their own interval is a percentile bootstrap over pairs, and we repeat its draws. The figure has
# ours, which also holds for a few pairs.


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
    page.authors(preference),
    "Its text preference at both ends of each arm, with Wilson's 95% intervals.",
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
