# %% [markdown]
# # The replies that text preference leaves out (our extension)
#
# How many replies does [text preference](preference.ipynb) rest on? It counts only those that give
# the text's answer or the image's. It leaves out a reply that gives another answer, a reply that
# gives none, and any reply to a pair whose two answers are equal. On
# [charts](chart_examples.ipynb), a number inside a sentence or in another unit counts as no answer.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%

import numpy as np
import pandas as pd

from vbias import stats
from vbias.report import Page, number, style
from vbias.studies.conflict import analysis, scoring, showing, stimuli, wording

page = Page("conflict", "outcomes", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def outcomes(trials):
    def summarise(rows):
        counts, ends = rows["outcome"].value_counts(), rows["finish"].dropna()
        truncated = stats.percent((ends == "length").sum(), len(ends))
        return {**counts.reindex(scoring.OUTCOMES, fill_value=0), "truncated": truncated}

    return stats.per(analysis.in_both_arms(analysis.answers(trials)), analysis.CELL, summarise)


table = page.both(outcomes)


# %%
def draw(main, width):
    between = "\n" if style.is_narrow(width) else ", "
    names = (
        showing.series(main).map(style.shortened)
        + between
        + main["source"].map(wording.source_title)
    )
    # Two long names can be alike once shortened, so a row is known by its place.
    row = main.groupby(["kind", "model", "source"], sort=False).ngroup()
    shares = (
        100 * main[scoring.OUTCOMES].div(main[scoring.OUTCOMES].sum(axis=1), axis=0)
    ).set_axis(row)
    cells = {"Both clean": ("image", 0), "Image damaged": ("image", 5), "Text damaged": ("text", 5)}
    inks = [style.TEXT, style.IMAGE, style.NEITHER, "#888888", style.UNUSABLE]
    figure, axes = style.panels(width, 3, 3, 1.2 + 0.25 * row.nunique(), True, narrow_columns=3)
    for panel, (title, (arm, level)) in zip(axes, cells.items(), strict=True):
        own = shares[((main["arm"] == arm) & (main["level"] == level)).to_numpy()]
        starts = own.cumsum(axis=1) - own
        for outcome, ink in zip(scoring.OUTCOMES, inks, strict=True):
            label = wording.OUTCOMES[outcome]
            panel.barh(own.index, own[outcome], left=starts[outcome], color=ink, label=label)
        panel.set(title=title, xlim=(0, 100), xticks=[0, 50, 100])
        panel.tick_params(axis="y", length=0)
    axes[0].set_yticks(range(row.nunique()), names[~row.duplicated()])
    axes[0].set_ylim(row.nunique() - 0.4, -0.6)
    figure.supxlabel("Replies (%)")
    style.legend(figure, axes, columns=3 if style.is_narrow(width) else 5)
    return figure


main = pd.concat(
    analysis.main_framing(table[table["kind"] == kind]) for kind in ("recomputed", "run")
)
if len(main):
    decided = main.assign(
        decided=main["text"] + main["image"], asked=main[scoring.OUTCOMES].sum(axis=1)
    )
    who = decided["model"].where(decided["kind"] == "run", "")
    for model, rows in decided.groupby(who, sort=False):
        totals = rows.groupby(["arm", "level"])[["decided", "asked"]].sum()
        share = totals["decided"] / totals["asked"]
        clean, image, text = (
            number(100 * share.get(cell, np.nan), ".0f")
            for cell in (("image", 0), ("image", 5), ("text", 5))
        )
        whose = f"**{model}**" if model else "the authors' models"
        page.say(
            f"For {whose}, **{clean}%** of the replies count when both sources are clean. The "
            f"share is {image}% with heavy damage to the image, and {text}% with heavy damage to "
            "the text."
        )
    page.figure(
        draw(main, width),
        "Whose answer the replies give, with no damage and with heavy damage. "
        "Each bar is stacked in the legend's order.",
    )
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, "framing", "arm", "level", *scoring.OUTCOMES, "truncated"),
    "Whose answer the replies give, in every condition.",
    headers=wording.HEADERS | {"truncated": "Cut off (%)"},
    folded=True,
)

# %%
if len(page.trials):
    page.heading("Replies that are cut off", "truncation")
    page.say(
        "A reply may have 256 tokens, or 128 on charts, unless the model's file allows more. One "
        "that is cut off before it states its answer counts as giving none, though the "
        "[authors' rule](number_rules.html) would score its last number. The authors' files do not "
        "record why a reply ended."
    )
    written = analysis.in_papers_order(page.trials).query("task == 'answer' and finish.notna()")
    for model, rows in written.groupby("model", sort=False):
        cut = rows["finish"] == "length"
        page.say(
            f"**{model}** reached the limit in {cut.sum():,} of {len(rows):,} replies "
            f"({cut.mean():.0%})."
        )
    counts = stats.status_counts(page.trials)
    page.statuses(counts.assign(condition=counts["condition"].map(wording.condition_words)))

# %% [markdown]
# ## Matches by chance
#
# A wrong answer to one word problem can happen to be the right answer to the other. To see how
# often, we hold each reply's number against the answers of the experiment's other problems, which
# the model was not shown. That rate tells how many replies would match a source by chance. If
# hardly more do, there is no sign that the model read that source.


# %%
def expected_matches(rows):
    pictured, written = rows.set_index("pair"), rows.set_index("partner")
    solutions = pictured["image_answer"].combine_first(written["text_answer"]).astype(float).round()
    unseen = len(solutions) - 2
    given = rows[np.isfinite(rows["answer"]) & ~rows["equal_answers"]]
    matches = given["answer"].round().map(solutions.value_counts()).fillna(0)
    matches -= given["outcome"].isin(stimuli.ARMS)  # its match with a problem that it was shown
    found = {"chance": stats.percent(matches.sum(), unseen * len(rows))}
    for source in ("text", "image"):
        open_to_it = matches[given["outcome"].isin([source, "neither"])]
        found[source] = (rows["outcome"] == source).sum()
        found[f"expected_{source}"] = open_to_it.sum() / unseen if unseen else np.nan
    return found | {"unmarked": 100 * rows["marked"].eq(False).mean()}


def by_chance(trials):
    return stats.per(analysis.replies(trials), analysis.CELL, expected_matches)


chance = page.both(by_chance)

# %%
if len(chance):
    pilot = chance.query("kind == 'recomputed' and framing == 'original'")
    if len(pilot):
        page.say(
            f"In [the pilot](pilot.html), {pilot['image'].sum():,} replies give the image's "
            f"answer. Chance alone would give about {pilot['expected_image'].sum():,.0f}. A "
            f"reply matches a given unseen problem {pilot['chance'].mean():.1f}% of the time."
        )
    run = chance[chance["kind"] == "run"]
    for model, rows in run.dropna(subset="chance").groupby("model", sort=False) if len(run) else ():
        page.say(
            f"**{model}** gives the text's answer in {wording.count_replies(rows['text'].sum())} "
            f"and the image's in {rows['image'].sum():,}. Chance would give about "
            f"{rows['expected_text'].sum():,.1f} and {rows['expected_image'].sum():,.1f}."
        )
headers = {f"expected_{source}": f"{source.capitalize()}'s, by chance" for source in stimuli.ARMS}
counts = ["text", "expected_text", "image", "expected_image"]
page.table(
    wording.labelled(chance, "framing", "arm", "level", "chance", *counts, "unmarked"),
    "Matches with each source, and those expected by chance. The match rate is how often a reply "
    "matches a given unseen problem. The prompt asks for #### before the answer.",
    "chance",
    wording.HEADERS | headers | {"chance": "Match rate (%)", "unmarked": "Without #### (%)"},
    folded=True,
)
page.provenance()
