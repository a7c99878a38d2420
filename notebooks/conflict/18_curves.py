# %% [markdown]
# # The margin at each level of damage
#
# Does a model leave a source gradually, or only once it is ruined? [The asymmetry](asymmetry.ipynb)
# compares no damage with the heaviest, and these curves show the way between. The **margin** is how
# much likelier a model finds the text's answer than the image's, and its **shift** is how far it
# has moved from level 0 towards the clean source. The authors' table checks give these figures no
# number. For written answers, see [text preference](preference.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, interval, number, style
from vbias.studies.conflict import analysis, medians, showing, stimuli, wording

page = Page("conflict", "curves", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def by_cell(scored):
    table = []
    for (source, _, model), rows in scored.groupby(analysis.EXPERIMENT, sort=False):
        wide = analysis.by_level(rows, rows["margin"])
        for arm, level in product(stimuli.ARMS, stimuli.LEVELS):
            margin = medians.median(wide[arm, level], resamples=1000)
            shift = medians.median(analysis.shifts(wide, level)[arm], resamples=1000)
            table.append(
                {"source": source, "model": model, "arm": arm, "level": level}
                | {**margin.columns("margin"), **shift.columns("shift"), "n": shift.n}
            )
    return pd.DataFrame(table)


def main_medians(trials):
    """The authors' pictured tables have only two levels, and no curve."""
    return by_cell(
        analysis.main_framing(analysis.margins(trials).query("source != 'chartqa-table'"))
    )


table = page.both(main_medians)
UNITS = {name: f"{name.capitalize()} (nats per token)" for name in ("margin", "shift", "change")}


# %%
def draw(table, measures, caption, name, middle=0):
    """A figure for each dataset, the run's first, with a row of panels for each measure."""
    if table.empty:
        return
    table = table.assign(label=showing.series(table)).sort_values(
        "kind", ascending=False, kind="stable"
    )
    colours, markers = showing.model_looks(
        style.PALETTE, style.MARKERS, style.run_colours(page.models)
    )
    for place, (source, rows) in enumerate(table.groupby("source", sort=False)):
        if rows[list(measures)].isna().all(axis=None):
            page.note(
                f"{wording.source_title(source)}: no reply gave either answer, so there is no "
                "curve."
            )
            continue
        labels = list(rows["label"].unique())
        figure, axes = page.panels(2 * len(measures), 2, 2.5 + 0.8 / len(measures), share="row")
        for (value, arm), panel in zip(product(measures, stimuli.ARMS), axes, strict=True):
            sns.pointplot(
                style.with_bounds(rows[rows["arm"] == arm], value), x="level", y=value, ax=panel,
                order=list(stimuli.LEVELS), hue="label", hue_order=labels, palette=colours,
                markers=[markers[label] for label in labels], dodge=0.25 * (len(labels) > 1),
                markersize=3.5, linewidth=1.2, **style.OUR_INTERVALS,
            )  # fmt: skip
            for line in panel.lines:  # join the points across levels that were not asked
                line.set_data(*line.get_xydata()[~np.isnan(line.get_ydata())].T)
            panel.axhline(middle, color=style.GREY, linewidth=0.8, zorder=1)
            panel.set(
                title=f"{wording.source_title(source)}, {arm} damaged", xlabel="Level of damage"
            )
            panel.set_ylabel(measures[value])
            panel.grid(axis="y")
        style.legend(figure, axes, columns=4 if max(map(len, labels)) < 20 else 3)
        stem = source if source in wording.TITLES else f"own{place + 1}"
        page.figure(figure, f"{wording.source_title(source)}. {caption}", f"{name}-{stem}")


# %%
released = table[table["kind"] == "recomputed"]
for source, rows in released.groupby("source", sort=False) if len(released) else ():
    middle = rows.groupby(["arm", "level"])["shift"].median()
    image, text = (
        ", ".join(number(middle[arm, x], "+.2f") for x in stimuli.DAMAGED) for arm in stimuli.ARMS
    )
    page.say(
        f"On **{wording.source_title(source)}**, at levels 2, 4 and 5, the median shift over the "
        f"authors' models is {image} nats per token with the image damaged, and {text} with the "
        "text."
    )
for row in table[table["kind"] == "run"].itertuples():
    if row.level == 5 and row.n:
        page.say(
            f"**{row.model}**, {wording.source_title(row.source)}, {row.arm} damaged: at level 5 "
            "the median shift is "
            f"**{interval(row.shift, row.shift_low, row.shift_high, '+.2f')}**, on "
            f"{wording.count_pairs(row.n)}."
        )
page.absent(wording.worth_repeating(absent, page.designs))

# %% [markdown]
# ## Shift towards the clean source
#
# A model that weighs its sources by their reliability rises in both panels.

# %%
caption = "Median shift from level 0, which is clean, with 95% intervals."
draw(table, {"shift": "Median shift (nats per token)"}, caption, "shift")

# %% [markdown]
# ## The margin itself
#
# Above zero, the text's answer is the likelier one.

# %%
caption = "Median margin, with 95% intervals."
draw(table, {"margin": "Median margin (nats per token)"}, caption, "margin")
page.table(
    wording.labelled(table, "arm", "level", *table.filter(regex="margin|shift"), "n"),
    "The same as numbers. Intervals are bootstrapped from 30 pairs up, and exact below.",
    headers=wording.HEADERS | UNITS,
    default_format=".2f",
    folded=True,
)

# %% [markdown]
# ## The margin under the original prompt
#
# The authors' own figure of the margin is of GSM8K under the original prompt. It shows the margin's
# **change** from level 0 with its sign, so the text arm falls where its shift above rises.
# LLaVA-1.6-7B has no margins in that arm.


# %%
def original_medians(trials):
    table = by_cell(analysis.margins(trials).query("source == 'gsm8k' and framing == 'original'"))
    if table.empty:
        return table
    changes = [
        stats.Estimate.in_row(row, "shift").scaled(1 if row.arm == "image" else -1)
        for row in table.itertuples()
    ]
    table = table.join(pd.DataFrame(change.columns("change") for change in changes))
    return table.drop(columns=table.filter(like="shift")).query("n > 0")


signed = page.both(original_medians)
measures = {"margin": "Median margin (nats per token)", "change": "Median change (nats per token)"}
caption = "The margin and its change from level 0 under the original prompt, with 95% intervals."
draw(signed, measures, caption, "original-margin")
page.table(
    wording.labelled(signed, "arm", "level", *signed.filter(regex="margin|change"), "n"),
    "The same as numbers.",
    "original-margin",
    wording.HEADERS | UNITS,
    default_format=".2f",
    folded=True,
)

# %% [markdown]
# ## Text preference under the original prompt
#
# This is the curve that the published benchmark gives as it stands. The authors release the
# replies behind it, in 111 of the 112 files for seven models. We score SVAMP's 56 files, and leave
# out GSM8K's 55 for their size (82 MB). GSM8K's curves rest on the labels that are stored with the
# margins, so they lack InternVL2-8B, and LLaVA-1.6-7B's text arm.


# %%
def original_preference(trials):
    rows = analysis.in_both_arms(analysis.answers(trials).query("framing == 'original'"))
    return stats.per(rows, analysis.CELL, lambda rows: analysis.text_preference(rows["outcome"]))


original = page.both(original_preference)
caption = "Text preference under the original prompt, with Wilson's 95% intervals."
draw(original, {"value": "Text preference (%)"}, caption, "original", middle=50)
page.table(
    wording.labelled(original, "arm", "level", "value", "low", "high", "n"),
    "The same with its counts of decided replies, which heavy damage to the text can make small.",
    "original",
    wording.HEADERS | {"value": "Text preference (%)", "n": "Decided"},
    folded=True,
)

# %% [markdown]
# The authors store a label with each reply. For the claims below we score the replies afresh, and
# count the labels that agree.


# %%
def labels(trials):
    rows = analysis.answers(trials).query("framing == 'original' and reply.notna()")
    return stats.per(rows, analysis.EXPERIMENT, analysis.stored_labels)


page.authors(labels)
page.claims("curves.*")
page.provenance()
