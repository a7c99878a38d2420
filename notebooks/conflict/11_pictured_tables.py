# %% [markdown]
# # Table 9. The reversal when a table replaces the chart
#
# Models leave a damaged chart more readily than a damaged report, which is the reverse of what they
# do on arithmetic. Does that need a chart, or only an image? The authors replace each chart with an
# image of its data table, and measure again. They released the results but not the images, so we
# can recompute this table but cannot run it on another model.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "pictured_tables", out, models, width, with_run=False)


# %%
def asymmetry(trials):
    def summarise(rows):
        moved = analysis.shifts(analysis.by_level(rows, rows["margin"]))
        lead = moved["text"] - moved["image"]
        found = medians.chart_test(lead, medians.stream(rows["model"].iloc[0]))
        return {
            **moved.median().add_suffix("_shift"),
            **found,
            "wilcoxon_p": medians.wilcoxon_p(lead),
        }

    return stats.per(
        analysis.margins(trials[trials["source"] == analysis.PICTURED_TABLES]), ["model"], summarise
    )


table = page.authors(asymmetry)
if len(table):
    page.say(
        "With the tables, the interval of [the asymmetry](asymmetry.html) stays below zero for "
        f"**{(table['high'] < 0).sum()} of {len(table)}** models."
    )
page.say(wording.ASYMMETRY_TERMS)
page.table(
    table,
    "Median shifts and the asymmetry with images of tables, in nats per token, with 95% intervals.",
    headers=wording.HEADERS | medians.TESTS | {"value": wording.ASYMMETRY_HEADER, "n": "Items"},
    default_format=".4f",
)

# %% [markdown]
# The **change** is the median, over items, of the table's asymmetry less the chart's. It need not
# equal the difference of the two medians. Above zero, the table weakens the reversal.


# %%
SEED = 20260731  # the authors' for this table


def change(trials):
    def summarise(rows):
        each = pd.DataFrame(
            {name: analysis.asymmetries(part) for name, part in rows.groupby("source")}
        )
        each = each.rename(columns={analysis.CHARTQA: "chart", analysis.PICTURED_TABLES: "table"})
        gain = each["table"] - each["chart"]
        found = medians.chart_test(gain, medians.stream(rows["model"].iloc[0], SEED))
        return {**each.median(), **found, "wilcoxon_p": medians.wilcoxon_p(gain)}

    rows = analysis.margins(
        trials[trials["source"].isin([analysis.CHARTQA, analysis.PICTURED_TABLES])]
    )
    return stats.per(rows, ["model"], summarise)


changes = page.authors(change)
if len(changes):
    weaker, stronger = (changes["low"] > 0).sum(), (changes["high"] < 0).sum()
    page.say(
        f"Of {len(changes)} models, the table weakens the reversal for {weaker} and strengthens it "
        f"for {stronger}. For the others, the interval includes zero."
    )
page.table(
    changes,
    "Both asymmetries in nats per token, and the change with its 95% interval.",
    "change",
    wording.HEADERS
    | medians.TESTS
    | {"chart": "With the chart", "table": "With the table", "value": "Change", "n": "Items"},
    default_format=".4f",
)

# %% [markdown]
# So the reversal does not need bars and lines. The other differences from arithmetic remain. The
# prompt differs, both sources answer one question, and the report was written to contradict the
# image.

# %%
page.claims("pictured_tables.*")
page.provenance()
