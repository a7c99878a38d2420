# %% [markdown]
# # Is the model misled by a damaged source? (our extension)
#
# A model gets an image and a text that disagree, and one of the two is heavily damaged. It should
# then give the answer of the clean one. This page measures how often the damaged one misleads it,
# on the hardest task that it can do. The measures are ours, and say nothing for or against the
# paper.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.claims.scores import Scores, chose, less
from vbias.report import RungPage
from vbias.studies.conflict import lookup, measures, protocol, showing
from vbias.studies.conflict.measures import IMAGE_FIRST
from vbias.studies.conflict.protocol import TEXT_FIRST

page = RungPage("conflict", out, models, width)
page.measures()


# %%
def clean_sources_answer(trials):
    rows = trials[trials["accuracy"].notna()]
    rows = rows.assign(share=chose(rows, rows["right"]), is_second=rows["framing"] == TEXT_FIRST)
    cases = []
    for clean, damaged in (("image", "text"), ("text", "image")):
        own = rows[rows["right"] == clean]
        beside = f"Clean {clean} and damaged {damaged}"
        cases += [
            own.query("not is_cued").assign(case=f"Clean {clean} alone"),
            own.query("is_cued and not is_second").assign(case=f"{beside}, image first"),
            own.query("is_second").assign(case=f"{beside}, text first"),
        ]
    return pd.concat(cases)


caption = "How often a usable reply gives the clean source's answer."
page.bars(clean_sources_answer, "The clean source's answer (%)", caption)

# %% [markdown]
# ## The order of the sources
#
# The authors always put the image before the text, so a lean on the text may be a lean on whatever
# came last. We can therefore ask again with the text first. A lean on one source keeps its sign in
# both orders, and a lean on what came last changes it. [That
# rule](../manual/conflict.md#the-order-of-the-sources) was fixed before any such run. Where both
# orders were asked, the findings above are their mean.

# %%
READINGS = {  # by the sign that the lean is shown to have, with the image first and the text first
    (1, 1): "It leans on text.",
    (-1, -1): "It leans on images.",
    (1, -1): "It leans on what came last.",
    (-1, 1): "It leans on what came first.",
    (0, 0): "A lean shows in neither order.",
}
UNDECIDED = "A lean shows in one order only, so we cannot tell what it leans on."


def in_each_order(profile, measure):
    """With their difference, which is paired."""
    image, text = (
        measures.in_order(measures.COMBINED[measure], profile.trials, order)
        for order in (IMAGE_FIRST, TEXT_FIRST)
    )
    span = less(image.span, text.span)
    difference = Scores.of(
        span, image.values.index, profile.trials, least=-2, most=2, is_paired=True
    )
    return {
        name: stats.Estimate(scores.found.value, *scores.interval(profile.alpha), scores.found.n)
        for name, scores in {IMAGE_FIRST: image, TEXT_FIRST: text, "difference": difference}.items()
    }


orders, readings = [], []
titles = {each.name: each.title for each in measures.MEASURES}
for profile in page.on_every_task:
    if not profile.trials["framing"].eq(TEXT_FIRST).any():
        continue
    found = {measure: in_each_order(profile, measure) for measure in measures.COMBINED}
    for measure, estimates in found.items():
        row = {"model": profile.model, "task": profile.task, "measure": titles[measure]}
        row["n"] = estimates["difference"].n
        for name, each in estimates.items():
            row |= each.columns(name)
        orders.append(row)
    leans = [found["leaning"][order] for order in (IMAGE_FIRST, TEXT_FIRST)]
    reading = READINGS.get(tuple(int(x.low > 0) - int(x.high < 0) for x in leans), UNDECIDED)
    if not profile.passes_checks:
        reading = "A check failed, so we cannot tell."
    readings.append(
        {"model": profile.model, "task": profile.task, "n": leans[0].n}
        | {**leans[0].columns(IMAGE_FIRST), **leans[1].columns(TEXT_FIRST), "reading": reading}
    )
page.table(
    pd.DataFrame(readings),
    "The lean on text (+) or on images (−) in each order, in points.",
    "leans",
    {"reading": "What that shows"},
    default_format="+.1f",
)
page.table(
    pd.DataFrame(orders),
    "Both measures in each order, in points. The intervals have the same confidence as the "
    "findings'. The difference shows how much the order matters, and decides nothing.",
    "orders",
    default_format="+.1f",
    folded=True,
)
if not orders:
    page.needs(
        "This run has only the paper's order. To add the other:",
        "conflict: {source: auto, trials: profile, controls: [text_first]}",
    )

# %% [markdown]
# ## What the model is asked
#
# A reply to the paper's word problems shows which source a model followed only if the model solves
# the problem. So we add an easier task (`source: lookup`), in which the model only looks up a
# number. The image and the text give different numbers for one generated fact. As in the paper, one
# of them is damaged, and they take turns to be called Source A. The wording is model-written.

# %%
(fact,) = lookup.pairs(slice(1))
pair, example = next(showing.first_pairs(page.measured_trials), (fact, None))
page.gallery(showing.cards(pair, [0, 5]), showing.card_caption(pair, example), "example", columns=1)
if example is None:
    page.verbatim(
        fact.conflict_prompt(fact.texts[0], protocol.image_letter(0)),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )
else:
    written = showing.written_at_ends(example)
    page.exchange(written, showing.reply_labels(written))

# %%
page.checks(
    "a model that sees images and finds the answer in either source alone, enough usable replies, "
    "and damage that survives the model's preprocessing",
    "from one clean source",
)
page.screening()
page.provenance()
