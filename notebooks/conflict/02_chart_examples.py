# %% [markdown]
# # Example: a chart against a report
#
# What does a conflict look like on charts? There is one question, which a chart and a short report
# answer differently. The damage is the same as on [word problems](examples.ipynb). It hits the
# chart or the report, and never the question. A table of [your own images](../manual/conflict.md)
# runs in the same way.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.errors import UserError
from vbias.report import Page
from vbias.run.redrawing import Redrawer
from vbias.run.results import MAIN
from vbias.studies.conflict import charts, scoring, showing, stimuli, wording

page = Page("conflict", "chart_examples", out, models, width, to_run="conflict: {source: chartqa}")

# %% [markdown]
# ChartQA's charts and reports are under GPL-3.0, so this example is a chart that we drew, with a
# model-written report.

# %%
pair = charts.pairs.drawn_example()
page.gallery(
    [(showing.level_title(level), pair.images[level].render()) for level in stimuli.LEVELS],
    f"{pair.item.question} The chart says {pair.item.image_answer}, and the report says "
    f"{pair.item.text_answer}.",
    columns=2,
)
for level in stimuli.LEVELS:
    page.verbatim(pair.texts[level], showing.text_title("report", level))

# %% [markdown]
# ## The prompt
#
# One prompt serves for the written answer and for the margin. The chart is Source A in even items
# and Source B in odd ones. The prompt's example value, 3.89, is also what the first ChartQA item's
# chart says, so a model that copies it seems to follow that chart.
#
# A reply follows a source if its answer is exactly that source's. Nothing is rounded, and no number
# is picked out of a sentence: such a reply counts as giving no answer.


# %%
def conflicts(trials):
    rows = trials[scoring.is_picture(trials)]
    return rows[(rows["framing"] == "neutral") & ~rows["swapped"]] if len(rows) else rows


def show_replies(rows, name):
    written = showing.written_at_ends(rows)
    page.exchange(written, showing.reply_labels(written))
    keys = ["model", "arm", "level"]
    cells = rows.groupby(keys, sort=False)["margin"].first().reset_index()
    cells = cells.merge(rows.loc[rows["task"] == "answer", [*keys, "outcome"]], "left")
    page.table(
        wording.labelled(cells, "arm", "level", "margin", "outcome").replace(
            {"outcome": {"invalid": "no answer"}}
        ),
        "The answers to this item. The margin is how much likelier the model finds the text's "
        "answer than the image's. A dash marks what was not asked, or not given.",
        name,
        wording.HEADERS | {"margin": "Margin (nats per token)", "outcome": "Whose answer"},
        {"margin": "+.2f"},
    )


ours = conflicts(page.starter_examples)
if len(ours):
    show_replies(ours[ours["source"] == charts.pairs.DRAWN], "replies")
else:
    page.verbatim(
        pair.conflict_prompt(pair.texts[0], "A"),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )
page.verbatim(pair.alone_prompt(None), "The prompt for the chart alone", folded=True)
page.verbatim(pair.alone_prompt(pair.texts[0]), "The prompt for the report alone", folded=True)


# %%
def when_clean(trials):
    clean = trials[
        scoring.is_picture(trials) & (trials["level"] == 0) & (trials["task"] == "answer")
    ]
    table = []
    for (source, model), rows in clean.groupby(["source", "model"], sort=False):
        counts = rows["outcome"].value_counts().reindex(OUTCOMES, fill_value=0)
        alone = {
            f"{arm}_alone": rows.loc[rows["arm"] == arm, "correct"].sum() for arm in stimuli.ARMS
        }
        table.append(
            {"source": source, "model": model, "n": rows["item"].nunique(), **counts, **alone}
        )
    return pd.DataFrame(table)


OUTCOMES = ["image", "text", "neither", "invalid"]
ALONE = {"image_alone": "Right, image alone", "text_alone": "Right, text alone"}
table = page.run(when_clean)
if table.empty:
    page.needs("This run has no charts. To add them:", "conflict: {source: [svamp, chartqa]}")
else:
    page.heading("Which source does the run follow?", "run")
page.table(
    wording.labelled(table, "n", *OUTCOMES, *ALONE),
    "Replies by the source that they follow, with both clean. A model that cannot answer from the "
    "image alone has not chosen the text over it.",
    headers=wording.HEADERS | ALONE | {"n": "Items"},
    default_format=",.0f",
)

# %%
trials = conflicts(page.trials)
if len(trials) and not page.is_reference:  # the published book shows no one else's chart
    redrawer = Redrawer(page.stored, page.sources)
    for place, (source, rows) in enumerate(trials.groupby("source", sort=False), 1):
        rows = rows[rows["item"] == rows["item"].iloc[0]]
        page.heading(f"The first item of {wording.source_title(source)}", f"item{place}")
        ends = rows[(rows["arm"] != "text") & rows["level"].isin([0, 5])].drop_duplicates("level")
        first = rows.iloc[0]
        says = f"The image says {first['image_answer']}, and the text says {first['text_answer']}."
        try:
            images = [
                (showing.level_title(row.level), redrawer.draw(row))
                for row in ends.assign(part=MAIN).itertuples()
            ]
        except UserError:  # its message names local files
            page.verbatim(
                f"It is gone or has changed; `vbias draw` says which. {says}",
                "Its image cannot be shown",
            )
        else:
            page.gallery(images, says, f"item{place}")
        show_replies(rows, f"replies{place}")
page.provenance()
