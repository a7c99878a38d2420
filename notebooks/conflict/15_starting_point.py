# %% [markdown]
# # The asymmetry mostly restates where a model starts (our extension)
#
# The **asymmetry** is how much further a model moves from a damaged text than from a damaged image.
# Does it tell us more than which source the model prefers when nothing is damaged? A model that
# starts with the text has far to move when the text is damaged, and nowhere to move when the image
# is.
#
# Call the share of a model's choices that follow the text, with both sources clean, its **starting
# preference**. Suppose that heavy damage sends it wholly to the other source. A damaged text then
# moves that share of the items, and a damaged image moves the rest. So the asymmetry would be
# **twice the starting preference, less 1**, though the model leaves both sources just as
# completely.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd

from vbias import stats
from vbias.report import Page, style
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
    return cells[f"{prefix}start"].corr(cells[f"{prefix}asymmetry"])


cells, margin_cells = (each[each["kind"] == "recomputed"] for each in (table, by_margin))
#: With a few models picked, there is too little to correlate.
is_enough = min(len(cells), len(margin_cells)) >= 10
if is_enough:
    large = cells[cells["n"] >= medians.FEWEST_TO_BOOTSTRAP]
    rise, offset = np.polyfit(large["start"], large["asymmetry"], 1)
    same_sign = (np.sign(cells["asymmetry"]) == np.sign(cells["predicted"])).sum()
    page.say(
        "In the authors' written answers, the asymmetry follows the starting preference with a "
        f"correlation of **r = {correlation(cells):.2f}**. That is over {len(cells)} cases, each a "
        f"model on a dataset, and {same_sign} of them have the predicted sign. In the {len(large)} "
        f"cases with at least {medians.FEWEST_TO_BOOTSTRAP} items, the fitted line is "
        f"{rise:.2f} × the preference − {-offset:.2f}."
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
    left.plot(
        [0, 1],
        [-1, 1],
        color="black",
        linewidth=0.9,
        linestyle="--",
        label="twice the preference, less 1",
    )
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
    style.legend(figure, [left, right], columns=3)
    page.figure(figure, "Each point is one model on one dataset, under the neutral prompt.")
    page.say(wording.MARGIN_TERMS)

# %% [markdown]
# A reply is **decided** if it gives one of the two sources' answers. The starting preference uses
# all of a model's decided replies to the clean pairs. The asymmetry uses the items that are also
# decided with each source heavily damaged. The correlations are Pearson's, over the authors' models
# alone.


# %%
SHARES = wording.HEADERS | {
    "start": "Starting preference",
    "predicted": "Predicted asymmetry",
    "n": "Decided items",
}
if len(cells):
    against_paper = (cells["asymmetry"] > 0) == (cells["source"] == analysis.CHARTQA)
    against_ours = np.sign(cells["asymmetry"]) != np.sign(cells["predicted"])
    if against_paper.any() or against_ours.any():
        page.heading("The exceptions", "exceptions")
    for name, is_one, caption in (
        ("exceptions", against_paper, "Cases that go against the paper's pattern."),
        ("misses", against_ours, "Cases in which the starting preference does not give the sign."),
    ):
        rows = wording.labelled(cells[is_one], "start", "predicted", "asymmetry", "n")
        page.table(rows, caption, name, SHARES, default_format=".2f")

# %% [markdown]
# ## What this does not show
#
# - It is descriptive. The cases share models and items, so they are not independent, and we give
#   the correlations no interval or test.
# - The asymmetry is measured from the starting preference, so some correlation is certain. What the
#   data add is that heavy damage takes most models nearly all the way, whichever source it hits.
# - Only decided replies count, and heavy damage leaves few of those for some models.
# - It does not say *why* models start with the text on arithmetic and with the image on charts.
#   That difference is real. The two tasks also differ in their prompt, and in how the answer is
#   given: it must be worked out from a word problem, while a report nearly always prints it.

# %%
if is_enough:
    enough = f"at least {medians.FEWEST_TO_BOOTSTRAP} items"
    ways = [
        ("Written answers", cells, ""),
        (f"Written answers, {enough}", large, ""),
        ("The same, from separate halves of the items", large, "half_"),
        *(
            (f"{wording.source_title(source)} alone, {enough}", rows, "")
            for source, rows in large.groupby("source", sort=False)
        ),
        ("Margins", margin_cells, ""),
    ]
    page.say(
        "Separate halves of the items remove the noise that the two numbers share. One dataset at "
        "a time shows whether the correlation is only the gap between arithmetic and charts."
    )
    page.table(
        pd.DataFrame(
            {"way": way, "cases": len(rows), "r": correlation(rows, prefix)}
            for way, rows, prefix in ways
        ),
        "The correlation between where a model starts and its asymmetry.",
        "correlations",
        {"way": "Measured on", "r": "Correlation (r)"},
        default_format=".2f",
    )
page.table(
    wording.labelled(table, "start", "predicted", "asymmetry", "n"),
    "The starting preference for the text and the asymmetry in written answers, as shares.",
    headers=SHARES,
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
