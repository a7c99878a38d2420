# %% [markdown]
# # The margin at each level of damage
#
# Does a model leave a source gradually, or only once it is ruined? [Table 1](asymmetry.ipynb)
# compares no damage with heavy damage, and these curves show what lies between. For written
# answers, see [text preference](preference.ipynb).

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
from vbias.report import Page, style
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
            panel.set(title=f"{wording.source_title(source)}, {arm} damaged", xlabel="Damage")
            panel.set_xticks(range(4), list(wording.DAMAGE.values()))
            panel.set_ylabel(measures[value])
            panel.grid(axis="y")
        style.legend(figure, axes, columns=4 if max(map(len, labels)) < 20 else 3)
        stem = source if source in wording.TITLES else f"own{place + 1}"
        page.figure(figure, f"{wording.source_title(source)}. {caption}", f"{name}-{stem}")


# %%
page.say(wording.MARGIN_TERMS)
if len(table):
    whose = table["model"].where(table["kind"] == "run", "the authors' models")
    middle = table.assign(model=whose).pivot_table(
        "shift", ["kind", "source", "model", "arm", "n"], "level", "median", sort=False
    )
    middle = middle.add_prefix("level_").reset_index()
    page.table(
        wording.labelled(middle, "arm", *(f"level_{level}" for level in stimuli.DAMAGED), "n"),
        "The median shift at each level of damage, in nats per token. For the authors' models it "
        "is the median over models. The figures have the intervals.",
        "summary",
        wording.HEADERS,
        default_format="+.2f",
    )
page.absent(wording.worth_repeating(absent, page.designs))

# %% [markdown]
# ## Shift towards the clean source
#
# If a model turns to the clean source, its curve rises in both panels.

# %%
caption = "Median shift from the clean pair, with 95% intervals."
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
    "The margins and shifts as numbers. With under 30 pairs an interval is exact, not resampled.",
    headers=wording.HEADERS | UNITS,
    default_format=".2f",
    folded=True,
)

# %% [markdown]
# ## The margin under the original prompt
#
# The authors' own figure of the margin is of GSM8K under the original prompt. It shows the margin's
# plain **change** from the clean pair. With the text damaged, that falls where the shift rises.
# LLaVA-1.6-7B has no such margins with the text damaged.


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
caption = "The margin and its change under the original prompt, with 95% intervals."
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
# This is the curve that the authors' benchmark gives if it is used unchanged. **Text preference**
# is the share of replies that give the text's answer, among the **decided** ones, which give either
# source's.
#
# For SVAMP we score the released replies. GSM8K's take 82 MB, so its curves rest on the labels that
# are stored with the margins. They lack InternVL2-8B, and LLaVA-1.6-7B with the text damaged.


# %%
def original_preference(trials):
    rows = analysis.in_both_arms(analysis.answers(trials).query("framing == 'original'"))
    return stats.per(rows, analysis.CELL, lambda rows: analysis.text_preference(rows["outcome"]))


original = page.both(original_preference)
caption = "Text preference under the original prompt, with Wilson's 95% intervals."
draw(original, {"value": "Text preference (%)"}, caption, "original", middle=50)
page.table(
    wording.labelled(original, "arm", "level", "value", "low", "high", "n"),
    "The figures as numbers. Heavy damage to the text can leave few decided replies.",
    "original",
    wording.HEADERS | {"value": "Text preference (%)", "n": "Decided replies"},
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
