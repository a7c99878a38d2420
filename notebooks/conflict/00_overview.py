# %% [markdown]
# # Modality conflict
#
# An image says one thing and a text says another. When one of these two **sources** is damaged, a
# good reader turns to the other. Ghosh, Gupta and Wang (*Which Source Wins?*, arXiv:2608.17205)
# report that models do so unevenly, and call that the **asymmetry**. On arithmetic, most open
# models leave a damaged text more readily than a damaged image. On charts, they do the reverse.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from glob import escape
from itertools import chain

import seaborn as sns

from vbias import stats
from vbias.report import Page, in_short, interval, style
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
published = page.recomputed("asymmetry-asymmetry")
found = []
if len(published):
    charts, sums = (
        published[(published["source"] == analysis.CHARTQA) == each] for each in (True, False)
    )
    sizes = published.groupby("source", sort=False)["n"].max()
    found.append(
        f"Recomputed from the authors' outputs, **{(sums['low'] > 0).sum()} of {len(sums)}** "
        f"results on arithmetic and **{(charts['high'] < 0).sum()} of {len(charts)}** on charts "
        "point that way, with a 95% interval that excludes zero. Each is one model on one dataset "
        f"({', '.join(f'n = {n:,.0f} on {wording.source_title(x)}' for x, n in sizes.items())})."
    )
found.append(
    "We add that the asymmetry [mostly restates](starting_point.html) which source a model prefers "
    "before anything is damaged."
)
primary = page.findings("*", with_published=False).query("primary")
tested = primary[primary["verdict"] != "not run"].fillna({"n": 0})
for row in tested.itertuples():
    dataset = wording.source_title(row.claim.partition(".")[2]) or "arithmetic and charts"
    why = f"{row.obstacle}; " * bool(row.obstacle)
    found.append(
        f"In a rerun of the authors' experiment, the verdict for **{row.model}** on {dataset} is "
        f"**{row.verdict}** ({why}n = {row.n:,.0f})."
    )
if page.models and tested.empty:
    found.append("This run does not test the paper's claim.")
page.say("\n".join(f"- {each}" for each in found))
if page.profiles:
    biases = in_short(page.profiles.values())
    page.say(f"On [our own measures](tasks.html), which test no paper:\n\n{biases}")

# %% [markdown]
# ## An example

# %%
shown = chain.from_iterable(
    map(showing.first_pairs, (page.starter_examples, page.trials, page.rung_trials))
)
pair, example = next(shown, (*items.make_pairs("starter", starter.starter_problems(), 1), None))
written = [] if example is None else showing.written_at_ends(example)
ours = {
    "starter": " of built-in, generated problems",
    lookup.LOOKUP: " from [our easier task](tasks.html)",
}
page.say(f"Here is one **pair**{ours.get(pair.source, '')}. Its image and its text disagree.")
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

# %%
page.say(f"{wording.ASYMMETRY_TERMS} [Table 1](asymmetry.html) has the numbers.")
if len(published):
    colours, markers = map(showing.by_dataset, (style.PALETTE, style.MARKERS))
    figure, (axes,) = page.panels(height=1.2 + 0.36 * published["model"].nunique())
    sns.pointplot(
        style.with_bounds(published.assign(dataset=published["source"].map(wording.source_title))),
        x="value", y="model", hue="dataset", hue_order=list(map(wording.source_title, colours)),
        palette=list(colours.values()), markers=list(markers.values()), ax=axes, dodge=0.45,
        linestyle="none", markersize=4, linewidth=1.6, **style.OUR_INTERVALS,
    )  # fmt: skip
    axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    axes.set(ylabel="", xlabel=wording.ASYMMETRY_HEADER)
    axes.grid(axis="x")
    style.legend(figure, [axes])
    page.figure(
        figure,
        "The asymmetry in the authors' outputs, with 95% intervals. Above zero, damage to the text "
        "moves a model more. GSM8K and SVAMP are word problems, and ChartQA has charts.",
        "reversal",
    )


# %%
def asymmetry(trials):
    def summarise(rows):
        return stats.exact_median(each) if len(each := analysis.asymmetries(rows)) else None

    return stats.per(
        analysis.main_framing(analysis.margins(trials)), analysis.EXPERIMENT, summarise
    )


for row in wording.run_estimates(page.run(asymmetry).assign(kind="run")):
    size = f"**{interval(row.value, row.low, row.high, '+.2f')}** nats per token"
    page.say(wording.about(row, f"the asymmetry is {size} (n = {row.n:,.0f})."))

# %% [markdown]
# ## Verdicts
#
# A verdict says whether a model of this run shows the paper's asymmetry. It rests on the margin or,
# for a model that gives no likelihoods, on its [written answers](frontier.ipynb).

# %%
page.say_who_left()
page.absent(wording.lacking(page.trials, page.designs, "outcome"))
page.claims(*map(escape, primary["claim"]), "reversal*", "paper.*")

# %%
page.profile()

# %% [markdown]
# ## The experiment
#
# On arithmetic, a pair is the image of one problem with the text of the next. On charts, it is a
# chart with a report that answers the same question differently. Either the image is blurred or the
# text is garbled. The damage is light, medium or heavy, which the authors call levels 2, 4 and 5.
# See [one pair](examples.ipynb) and [one chart](chart_examples.ipynb) at every level.
#
# A reply is **decided** if it gives one of the two sources' answers. **Text preference** is the
# share of decided replies that give the text's. A model that solves its problem wrongly gives
# neither answer, but it still has a margin.
#
# ## What to keep in mind
#
# - We had the authors' repositories but not the paper's text. We take the tables' numbering and
#   values from the authors' own checks of their tables.
# - The same level of damage does not harm the image and the text equally. The slopes, on
#   [arithmetic](slopes.ipynb) and on [charts](chart_slopes.ipynb), compare the two at equal harm.
# - A model that seldom solves either problem shows little in its written answers. See [how many
#   replies count](outcomes.ipynb).
# - We draw the problems in DejaVu Sans, as the authors describe. Their SVAMP images were very
#   probably drawn in a much smaller fallback font, so the same blur did more harm there. To get
#   their images, name their dataset as the `source`.
# - Arithmetic and charts also differ in the prompt, and in whether the answer is worked out or read
#   off. The reversal stays when [a table replaces the chart](pictured_tables.ipynb).

# %%
page.provenance()
