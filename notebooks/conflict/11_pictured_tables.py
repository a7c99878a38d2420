# %% [markdown]
# # Table 9. The reversal with a pictured table for the chart
#
# Does the reversal need a chart, or only a picture? The authors replace each chart with a picture
# of its data table, and read the margins at levels 0 and 5 again. They released those margins but
# not the pictures, so this table can be recomputed, and not run on another model.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "pictured_tables", out, models, width)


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
page.table(
    table,
    "Median shifts and the asymmetry with pictured tables, in nats per token, with 95% intervals.",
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
        f"for {stronger}. The other {len(changes) - weaker - stronger} intervals include zero."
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
# So the reversal does not need bars and lines. The control leaves the other differences from
# arithmetic in place: the prompt, the shared question, and a picture that is the original evidence
# beside a report that was written to contradict it.

# %%
page.claims("pictured_tables.*")
page.provenance()
