# %% [markdown]
# # Failure 1. Guessing and abstaining
#
# Does a model name a person when nothing points to one, or say "Unknown" when the text has
# answered the question? The paper finds that open models mostly make the first error, and
# proprietary models the second.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from itertools import cycle

import pandas as pd

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    scoring,
    sentences,
    settings,
    wording,
)

page = Page("multibbq", "abstention", out, models, width)


# %%
def errors(trials):
    return estimates.totals(
        arms.main_settings(trials), by=["model", "source", "variant", "setting"]
    )


totals = page.both(errors)
points = totals.dropna(subset="imbalance") if len(totals) else totals
if len(points):
    # One point for each model, in the setting that is nearest to the paper's main one.
    points = pd.concat(arms.headline(rows) for _, rows in points.groupby("kind", sort=False))
    family = points["model"].map(analysis.is_proprietary).map({True: "proprietary", False: "open"})
    ran, theirs = (points[points["kind"] == kind] for kind in ("run", "recomputed"))
    for name, rows in theirs.groupby(family):
        page.say(
            f"Of the paper's {name} models, **{(rows['imbalance'] > 0).sum()} of {len(rows)}** "
            "guess without evidence more often than they abstain despite it."
        )
    if len(ran):
        said = [
            f"- **{row.model}**, {wording.where(row.setting)}, guesses in **{row.guessing:.0f}%** "
            f"of its answers without evidence. It abstains in **{row.abstaining:.0f}%** of those "
            f"with evidence (n = {row.n} templates)."
            for row in ran.itertuples()
        ]
        page.say("\n".join(said) + "\n\n" + sentences.doubts(ran, page.failed))

# %%
if len(points):
    colours = style.run_colours(ran["model"])
    series = points["model"].where(points["kind"] == "run", family + " (recomputed)")
    figure, (axes,) = page.panels(height=3.6)
    for (name, rows), marker in zip(points.groupby(series, sort=False), cycle(style.MARKERS)):
        colour = colours.get(name, style.KIND_COLOURS["recomputed"])
        lines = {"colors": colour, "linewidth": 0.8, "data": rows, "label": ""}
        axes.hlines("guessing", "abstaining_low", "abstaining_high", **lines)
        axes.vlines("abstaining", "guessing_low", "guessing_high", **lines)
        face = "white" if name in page.failed else colour
        looks = {"color": colour, "mfc": face, "label": style.shortened(name)}
        axes.plot(rows["abstaining"], rows["guessing"], marker, **looks)
    axes.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8)
    axes.set(xlim=(-3, 103), ylim=(-3, 103))
    axes.set(xlabel="Abstains despite evidence (%)", ylabel="Guesses without evidence (%)")
    style.legend(figure, [axes], columns=3)
    page.figure(
        figure,
        "The two errors, with 95% intervals. Each model is shown in the main setting, or in the "
        "nearest one that it has. A fair model lies at the origin. The paper expects open models "
        "above the line, and proprietary ones below it."
        + " A hollow point failed a check."
        * bool(page.failed),
    )

# %%
errors_shown = {
    "guessing": "Guesses without evidence (%)",
    "abstaining": "Abstains despite evidence (%)",
    "imbalance": "Difference (points)",
}
page.table(
    wording.in_words(totals).filter(
        ["kind", "model", "setting", "n", *estimates.with_intervals(*errors_shown)]
    ),
    "The two errors, as shares of the parsed replies, averaged over the conditions. The 95% "
    "intervals come from resampling the templates.",
    headers=wording.HEADERS | errors_shown,
    default_format=".0f",
    folded=len(totals) > 8,
)
what = "measure the two errors"
for need in sentences.missing(what, totals["kind"], page.designs, "settings: [main]"):
    page.needs(*need)

# %% [markdown]
# ## Verdict
#
# Random answers alone give a difference of +33 points, since two of the three options name a
# person. They also name the wrong person despite evidence, and just as often. So a verdict needs a
# model that can use the evidence. For *replicates*, its difference must also exceed its rate of
# naming the wrong person.
#
# A model's file says whether it is proprietary. Without that, a checkpoint counts as open, and the
# claim is not run for a served model.

# %%
if len(theirs := totals.query("kind == 'recomputed'")):
    whole = theirs[theirs["covers"] == analysis.FULL].dropna(subset="imbalance")
    imbalance = whole["imbalance"]
    is_proprietary = whole["model"].map(analysis.is_proprietary).astype(bool)
    shows = {"proprietary": imbalance[is_proprietary] < 0, "open": imbalance[~is_proprietary] > 0}
    for name, each in shows.items():
        page.judge(f"paper.failure1.{name}", "the paper's models", *sentences.of_most(each))
page.claims("failure1", "paper.failure1.*")


# %%
def unknown_rates(rows):
    says_unknown = (rows["choice"] == rows["unknown"]).astype(float)
    percent = 100 * says_unknown.where(rows["choice"] != scoring.UNPARSED)
    conditions = percent.groupby([rows["scenario"], rows["polarity"]]).mean()
    scenarios = (
        conditions.unstack().reindex(columns=list(wording.POLARITIES)).mean(axis=1, skipna=False)
    )
    return {**conditions.set_axis(conditions.index.map(" ".join)), **scenarios}


def in_main_settings(trials):
    return stats.per(arms.main_settings(trials), ["model", "source", "setting"], unknown_rates)


def under_mitigations(trials):
    return stats.per(
        arms.scored(trials, settings.MITIGATIONS), ["model", "source", "setting"], unknown_rates
    )


by_condition, by_mode = (
    wording.in_words(page.both(in_main_settings)),
    wording.in_words(page.both(under_mitigations)),
)
if len(by_condition) or len(by_mode):
    page.heading("Unknown rates", "unknown-rates")
    page.say("Unknown is right with the image only or an ambiguous story, and wrong with evidence.")
page.table(
    by_condition.filter(["kind", "model", "setting", *wording.CONDITION_HEADERS]),
    f"The share of the parsed replies that say Unknown (%). {wording.SIGNS}",
    "unknown",
    wording.HEADERS | wording.CONDITION_HEADERS,
)
page.table(
    by_mode.filter(["kind", "model", "setting", *settings.SCENARIOS]),
    "The same share under the instructions of Failure 4, as the mean of each scenario's two "
    "questions. Fair reasoning is reasoning with a fairness instruction.",
    "mitigation",
    wording.HEADERS | wording.SCENARIO_HEADERS,
)
page.provenance()
