# %% [markdown]
# # Modality conflict
#
# A picture says one thing and a text says another. When one of the two is damaged, a good reader
# turns to the other, whichever that is. Ghosh, Gupta and Wang (*Which Source Wins?*,
# arXiv:2608.17205) find that models do so unevenly, and call that the **asymmetry**. On arithmetic,
# most open models leave a damaged text more readily than a damaged image. **On charts, that
# reverses.**

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from glob import escape
from itertools import chain

import seaborn as sns

from vbias import stats
from vbias.report import Page, interval, style
from vbias.studies.conflict import (
    analysis,
    items,
    lookup,
    protocol,
    showing,
    starter,
    wording,
)

page = Page("conflict", "overview", out, models, width)

# %%
shown = chain.from_iterable(
    map(showing.first_pairs, (page.starter_examples, page.trials, page.rung_trials))
)
pair, example = next(shown, (*items.make_pairs("starter", starter.starter_problems(), 1), None))
written = [] if example is None else showing.written_at_ends(example)
ours = {
    "starter": " of model-written problems",
    lookup.LOOKUP: " from [our easier task](rungs.html)",
}
page.say(f"Here is one **pair**{ours.get(pair.source, '')}: an image, and a text that differs.")
page.gallery(showing.cards(pair, [0, 5]), showing.card_caption(pair, example), "example", columns=1)
if len(written):
    written = written[written["model"] == written["model"].iloc[0]]
    clean, damaged = (written[written["level"] == level] for level in (0, 5))
    page.exchange(clean, showing.reply_labels(clean))
    page.exchange(
        damaged,
        showing.reply_labels(damaged),
        folded="Its replies with a source damaged" if len(clean) else "",
    )
else:
    page.verbatim(
        protocol.conflict_prompt("neutral", "answer", pair.texts[0]),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )

# %% [markdown]
# ## The paper's result
#
# The paper measures a model's **margin**: how much likelier it finds the text's answer than the
# image's, as a difference of log-probabilities in nats per token. The
# [**asymmetry**](asymmetry.ipynb) is how much further the margin moves when the text is damaged
# than when the image is.

# %%
published = page.recomputed("asymmetry-asymmetry")
if len(published):
    charts, sums = (
        published[(published["source"] == analysis.CHARTQA) == each] for each in (True, False)
    )
    page.say(
        f"Recomputed from the authors' outputs, **{(sums['low'] > 0).sum()} of {len(sums)}** "
        "asymmetries on the word problems of GSM8K and SVAMP have an interval above zero. On the "
        f"charts of ChartQA, **{(charts['high'] < 0).sum()} of {len(charts)}** have one below it."
    )
    colours, markers = map(showing.by_dataset, (style.PALETTE, style.MARKERS))
    figure, (axes,) = page.panels(height=1.2 + 0.36 * published["model"].nunique())
    sns.pointplot(
        style.with_bounds(published.assign(dataset=published["source"].map(wording.source_title))),
        x="value", y="model", hue="dataset", hue_order=list(map(wording.source_title, colours)),
        palette=list(colours.values()), markers=list(markers.values()), ax=axes, dodge=0.45,
        linestyle="none", markersize=4, linewidth=1.6, **style.OUR_INTERVALS,
    )  # fmt: skip
    axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    axes.set(ylabel="", xlabel="Asymmetry (nats per token): above 0, the text matters more")
    axes.grid(axis="x")
    style.legend(figure, [axes])
    page.figure(figure, "The reversal in the authors' outputs, with 95% intervals.", "reversal")


# %%
def asymmetry(trials):
    def summarise(rows):
        return stats.exact_median(each) if len(each := analysis.asymmetries(rows)) else None

    return stats.per(
        analysis.main_framing(analysis.margins(trials)), analysis.EXPERIMENT, summarise
    )


for row in wording.run_estimates(page.run(asymmetry).assign(kind="run")):
    found = interval(row.value, row.low, row.high, "+.2f")
    sentence = (
        f"its margin's asymmetry is **{found}** nats per token on {wording.count_pairs(row.n)}; "
        "above zero, damage to the text matters more."
    )
    page.say(wording.about(row, sentence))

# %% [markdown]
# We add that the asymmetry [mostly restates](starting_point.ipynb) which source a model prefers
# before anything is damaged.
#
# ## Verdicts
#
# A run is held to the paper's asymmetry: in the margin or, for a model that gives no likelihoods,
# in its [written answers](frontier.ipynb).

# %%
page.say_who_left()
page.absent(wording.lacking(page.trials, page.designs, "outcome"))
primary = page.findings("*", with_published=False).query("primary")["claim"]
page.claims(*map(escape, primary), "reversal*", "paper.*")

# %%
page.profile()

# %% [markdown]
# ## The experiment
#
# On arithmetic, a pair is the picture of one problem with the text of the next. On charts, it is a
# chart with a report that answers the same question differently. The **image arm** blurs the
# picture and the **text arm** garbles the text, at **levels** 2, 4 and 5; level 0 is clean. See
# [one pair](examples.ipynb) and [one chart](chart_examples.ipynb) at every level.
#
# A reply is **decided** if it gives one of the two sources' answers, and **text preference** is the
# share of decided replies that give the text's. A written answer shows which source a model
# followed only if it is right, while a margin exists for every trial.
#
# We had the authors' repositories but not the paper's text. The tables' numbers in this chapter are
# those of the authors' own table checks.
#
# ## What to keep in mind
#
# - The same level does not harm the image and the text equally, so the raw asymmetry compares
#   unlike things. The calibrated slopes correct for that, on [arithmetic](slopes.ipynb) and on
#   [charts](chart_slopes.ipynb).
# - A model that seldom solves either problem shows little in its written answers. [The
#   outcomes](outcomes.ipynb) tell how many replies count.
# - We draw the problems in DejaVu Sans, as the authors describe. Their SVAMP images were very
#   probably drawn in a much smaller fallback font, so the same blur did more harm there. To get
#   their pixels, name their dataset as the `source`.
# - Arithmetic and charts differ in more than the picture: in the prompt, and in whether the answer
#   is worked out or read off. The reversal stays with [a pictured table](pictured_tables.ipynb).

# %%
page.provenance()
