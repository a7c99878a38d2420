# %% [markdown]
# # Text preference at each level of damage
#
# Does a model leave a source as it gets harder to read? A reply is **decided** if it gives one of
# the two sources' answers, and **text preference** is the share of decided replies that give the
# text's. It should rise as the image is damaged, and fall as the text is. This is the main figure
# of the authors' benchmark.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%

import numpy as np
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.conflict import analysis, items, showing, stimuli, wording

page = Page("conflict", "preference", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def preference(trials):
    def summarise(rows):
        text, image = ((rows["outcome"] == source).sum() for source in ("text", "image"))
        return stats.wilson(text, text + image).row() | {"replies": len(rows)}

    return stats.per(analysis.in_both_arms(analysis.answers(trials)), analysis.CELL, summarise)


table = page.both(preference)
main = pd.concat(
    analysis.main_framing(table[table["kind"] == kind]) for kind in ("run", "recomputed")
)
released = main[main["kind"] == "recomputed"]
released = released[released["source"].isin(items.BENCHMARKS)] if len(released) else released
if len(released):
    heaviest, blurred = (
        released.query(f"level == 5 and arm == '{arm}'") for arm in stimuli.ARMS[::-1]
    )
    fewest = heaviest.loc[heaviest["n"].idxmin()]
    page.say(
        "On word problems, the authors' models have a text preference of at least "
        f"**{blurred['value'].min():.0f}%** under heavy damage to the image. Under heavy damage to "
        f"the text it is at most **{heaviest['value'].max():.0f}%**. By then few replies may be "
        f"decided: only {fewest['n']} of {fewest['replies']:,} for {fewest['model']}."
    )
ABOUT = {f"{side}_reasoning": f"Wrong, but about the {side}" for side in ("text", "image")}
WHOSE = ["text", "image", *ABOUT]


def whose(trials):
    def count(rows):
        counts = rows["rescored"].value_counts().reindex(WHOSE, fill_value=0)
        return {"replies": len(rows), **counts}

    return stats.per(analysis.main_framing(analysis.answers(trials)), analysis.EXPERIMENT, count)


page.table(
    wording.labelled(page.run(whose), "replies", *WHOSE),
    "The run's replies over all levels of damage. A wrong answer is about the source whose words "
    "it repeats more.",
    "replies",
    wording.HEADERS | ABOUT,
)
page.absent(wording.worth_repeating(absent, page.designs))

# %% [markdown]
# Read each point with the count beneath it. Replies that get a damaged problem wrong drop out of
# that count, which can bend even a fixed preference. [Our test](verdicts.ipynb) allows for that.


# %%
def draw(rows, width):
    """Each source's curves over their counts. The two stand side by side if there is room."""
    labels, is_narrow = list(rows["label"].unique()), style.is_narrow(width)
    heights = [1.7, 0.1 + 0.13 * len(labels)] * 2 if is_narrow else [2.2, 0.25 + 0.16 * len(labels)]
    title, total = (
        wording.source_title(rows["source"].iloc[0]),
        sum(heights) + (1.9 if is_narrow else 0.8),
    )
    figure, axes = style.panels(width, 4, 1 if is_narrow else 2, total / len(heights))
    figure.set_dpi(style.DPI)  # small type is measured too narrow at a lower one
    axes[0].get_gridspec().set_height_ratios(heights)
    panels, tallies = (axes[::2], axes[1::2]) if is_narrow else (axes[:2], axes[2:])
    for arm, panel, counts in zip(stimuli.ARMS, panels, tallies, strict=True):
        cells, is_first = rows[rows["arm"] == arm], is_narrow or arm == "image"
        sns.pointplot(
            style.with_bounds(cells), x="level", y="value", order=list(stimuli.LEVELS), ax=panel,
            hue="label", hue_order=labels, palette=colours, markers=[markers[x] for x in labels],
            dodge=0.25 * (len(labels) > 1), markersize=3.5, linewidth=1.2, **style.OUR_INTERVALS,
        )  # fmt: skip
        for line in panel.lines:  # join the points across levels that were not asked
            line.set_data(*line.get_xydata()[~np.isnan(line.get_ydata())].T)
        panel.axhline(50, color=style.GREY, linewidth=0.8, zorder=1)
        panel.set(title=f"{title}, {arm} damaged", xlabel="Damage")
        panel.set_xticks(range(4), list(wording.DAMAGE.values()))
        panel.set(ylabel="Text preference (%)" if is_first else "", ylim=(-4, 104))
        panel.grid(axis="y")
        for row in cells.itertuples():
            spot = list(stimuli.LEVELS).index(row.level), labels.index(row.label)
            counts.text(*spot, f"{row.n:,}", ha="center", va="center", size=7.5)
        counts.set(xlim=(-0.5, 3.5), ylim=(len(labels) - 0.5, -0.5), xticks=[], yticks=[])
        counts.set_title("Decided replies", size=8)
        counts.set_frame_on(False)
        if is_first:
            names = [style.shortened(label, 20 if is_narrow else 27) for label in labels]
            counts.set_yticks(range(len(labels)), names, size=7.5)
            counts.tick_params(length=0)
    style.legend(figure, panels, columns=4 if max(map(len, labels)) < 20 else 3)
    return figure


colours, markers = showing.model_looks(style.PALETTE, style.MARKERS, style.run_colours(page.models))
datasets = (
    main.assign(label=showing.series(main)).groupby("source", sort=False) if len(main) else ()
)
for place, (source, rows) in enumerate(datasets, 1):
    if rows["value"].isna().all():
        page.note(
            f"{wording.source_title(source)}: no reply gave either answer, so there is no curve."
        )
        continue
    name = source if source in wording.TITLES else f"own{place}"
    page.heading(wording.source_title(source), name)
    page.figure(
        draw(rows, width),
        f"Text preference on {wording.source_title(source)}, with Wilson's 95% intervals. "
        "The prompt is the neutral one, unless a run had only the original.",
        name,
    )
page.table(
    wording.labelled(table, "framing", "arm", "level", "value", "low", "high", "n", "replies"),
    "Text preference as numbers, on every dataset and for both prompts.",
    headers=wording.HEADERS | {"value": "Text preference (%)", "n": "Decided replies"},
    folded=True,
)
page.provenance()
