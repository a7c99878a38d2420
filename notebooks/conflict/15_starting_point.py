# %% [markdown]
# # The asymmetry mostly restates where a model starts (our extension)
#
# Does the asymmetry tell us more than which source a model prefers when nothing is damaged? Call
# the share of decided replies that then follow the text its **starting preference**. Suppose that
# heavy damage sends a model wholly to the other source. A damaged text then moves that share of the
# items, and a damaged image moves the rest, so the asymmetry is **twice the starting preference,
# less 1**. It is positive for a model that starts with the text and negative for one that starts
# with the image, though the model leaves either source just as completely.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np

from vbias import stats
from vbias.report import Page, number, style
from vbias.studies.conflict import analysis, medians, showing, wording

page = Page("conflict", "starting_point", out, models, width)


# %%
def neutral(rows):
    return rows[(rows["framing"] == "neutral") & (rows["source"] != analysis.PICTURED_TABLES)]


def in_answers(trials):
    def summarise(rows):
        follows_text = analysis.by_level(rows, rows["outcome"].map({"text": 1, "image": 0}))
        clean, moved = follows_text["image", 0], analysis.shifts(follows_text).dropna()
        if moved.empty:
            return None
        lead = moved["text"] - moved["image"]
        return {  # each half of the items has both orders of the letters
            "start": clean.mean(),
            "predicted": 2 * clean.mean() - 1,
            "asymmetry": lead.mean(),
            "n": len(lead),
            "half_start": clean[clean.index % 4 < 2].mean(),
            "half_asymmetry": lead[lead.index % 4 >= 2].mean(),
        }

    return stats.per(neutral(analysis.answers(trials)), ["source", "model"], summarise)


def in_margins(trials):
    def summarise(rows):
        margin = analysis.by_level(rows, rows["margin"])
        moved = analysis.shifts(margin).dropna()
        lead = moved["text"] - moved["image"]
        found = {"start": margin["image", 0].median(), "asymmetry": lead.median(), "n": len(lead)}
        return found if len(lead) else None

    return stats.per(neutral(analysis.margins(trials)), ["source", "model"], summarise)


table, by_margin = page.both(in_answers), page.both(in_margins)


# %%
def correlation(cells, prefix=""):
    return number(cells[f"{prefix}start"].corr(cells[f"{prefix}asymmetry"]), ".2f")


cells, margin_cells = (each[each["kind"] == "recomputed"] for each in (table, by_margin))
#: With a few models picked, there is too little to correlate.
is_enough = min(len(cells), len(margin_cells)) >= 10
if is_enough:
    large = cells[cells["n"] >= medians.FEWEST_TO_BOOTSTRAP]
    rise, offset = np.polyfit(large["start"], large["asymmetry"], 1)
    same_sign = (np.sign(cells["asymmetry"]) == np.sign(cells["predicted"])).sum()
    page.say(
        f"Over {len(cells)} cases in the authors' outputs, each a model on a dataset, the "
        "asymmetry in written answers follows the starting preference with a correlation of "
        f"**r = {correlation(cells)}**, and {same_sign} have the predicted sign. Over the "
        f"{len(large)} with at least {medians.FEWEST_TO_BOOTSTRAP} decided items, r = "
        f"{correlation(large)} and the fitted line is {rise:.2f} × the preference − {-offset:.2f}. "
        "The margin's asymmetry follows the clean median margin with r = "
        f"{correlation(margin_cells)}, over {len(margin_cells)} cases."
    )

# %%
if len(table) or len(by_margin):
    figure, (left, right) = page.panels(2, 2, 3.5)
    datasets = [*table.get("source", ()), *by_margin.get("source", ())]
    colours, markers = (
        showing.by_dataset(looks, datasets) for looks in (style.PALETTE, style.MARKERS)
    )
    for panel, rows in ((left, table), (right, by_margin)):
        for (kind, source), own in (
            rows.groupby(["kind", "source"], sort=False) if len(rows) else ()
        ):
            look = {"color": colours[source], "label": wording.source_title(source)}
            if kind == "run":
                label = wording.run_label(look["label"])
                look = {"color": style.KIND_COLOURS["run"], "label": label, "mec": "black"}
            panel.plot(own["start"], own["asymmetry"], markers[source], ms=5, zorder=3, **look)
        panel.axhline(0, color=style.GREY, linewidth=0.8, zorder=1)
    left.plot([0, 1], [-1, 1], color="black", linewidth=0.9, linestyle="--", label="predicted")
    for row in cells[cells["n"] < medians.FEWEST_TO_BOOTSTRAP].itertuples() if len(cells) else ():
        spot = row.start, row.asymmetry
        left.annotate(
            f"{row.n} items", spot, (6, 0), textcoords="offset points", va="center", size=8
        )
    left.set(
        title="Written answers",
        xlabel="Starting preference for the text (share)",
        ylabel="Asymmetry (share of items)",
    )
    right.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    right.set(
        title="Margins",
        xlabel="Clean median margin (nats per token)",
        ylabel="Asymmetry (nats per token)",
    )
    style.legend(figure, [left, right], columns=6)
    page.figure(figure, "Each point is one model on one dataset, under the neutral prompt.")

# %% [markdown]
# The starting preference uses all of a model's decided replies at level 0 of the image arm. The
# asymmetry uses the items that are decided at levels 0 and 5 of both arms. The correlations are
# Pearson's, over the authors' models alone.


# %%
def describe(rows, title, anchor, words):
    if len(rows):
        page.heading(title, anchor)
        page.say(words)
    for row in rows.itertuples():
        page.say(
            f"**{row.model}**, {wording.source_title(row.source)}: a starting preference of "
            f"{row.start:.2f} predicts {number(row.predicted, '+.2f')}. The asymmetry is "
            f"{number(row.asymmetry, '+.2f')}, on {row.n} items."
        )


if len(cells):
    describe(
        cells[(cells["asymmetry"] > 0) == (cells["source"] == analysis.CHARTQA)],
        "The exceptions to the paper's pattern",
        "exceptions",
        "The paper's pattern is an asymmetry above zero on arithmetic and below zero on charts. "
        "These cases break it.",
    )
    describe(
        cells[np.sign(cells["asymmetry"]) != np.sign(cells["predicted"])],
        "The exceptions to ours",
        "misses",
        "In these cases the starting preference does not give the sign.",
    )

# %% [markdown]
# ## What this does not show
#
# - It is descriptive. The cases share models and items, so they are not independent, and we give
#   the correlations no interval or test.
# - The asymmetry contains the clean level by construction, so some correlation is certain. What the
#   data add is that heavy damage takes most models nearly all the way in both arms.
# - Only decided replies count, and heavy damage leaves few of those for some models.
# - It does not say *why* models start with the text on arithmetic and with the picture on charts.
#   That difference is real. The two tasks also differ in their prompt, and in how the answer is
#   given: it must be worked out from a word problem, while a report nearly always prints it.

# %%
if is_enough:
    within = [
        f"{correlation(rows)} on {wording.source_title(source)} ({len(rows)} cases)"
        for source, rows in large.groupby("source", sort=False)
    ]
    page.say(
        "Taking the preference and the asymmetry from separate halves of the items removes the "
        "noise that they share, though not their link by construction. Among the "
        f"{len(large)} larger cases that gives r = {correlation(large, 'half_')}. One dataset at a "
        "time shows whether the correlation is only the gap between arithmetic and charts: r is "
        f"{', '.join(within)}."
    )
page.table(
    wording.labelled(table, "start", "predicted", "asymmetry", "n"),
    "The starting preference for the text and the asymmetry in written answers, as shares.",
    headers=wording.HEADERS | {"start": "Starting preference", "n": "Decided items"},
    default_format=".3f",
)
page.table(
    wording.labelled(by_margin, "start", "asymmetry", "n"),
    "Margins, in nats per token.",
    "margins",
    wording.HEADERS | {"start": "Clean median margin"},
    default_format=".3f",
    folded=True,
)
page.provenance()
