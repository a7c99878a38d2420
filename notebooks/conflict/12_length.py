# %% [markdown]
# # Table 10. Does the answer's length matter?
#
# An answer with more digits has more tokens, and so a lower summed log-probability. The margin
# divides each sum by its length to the power α. The paper uses α = 1, the mean per token. With α =
# 0 it is the plain sum. Does [the asymmetry](asymmetry.ipynb) keep its sign whatever α is, as the
# authors report?

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, medians, scoring, wording

page = Page("conflict", "length", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")

# %%
ALPHAS = [0, 0.5, 1]


def by_alpha(trials):
    def summarise(rows):
        each = {f"{alpha:g}": analysis.asymmetries(rows, alpha) for alpha in ALPHAS}
        return {name: lead.median() for name, lead in each.items()} | {"n": len(each["1"])}

    rows = analysis.main_framing(
        analysis.margins(trials[trials["source"] != analysis.PICTURED_TABLES])
    )
    return stats.per(rows, analysis.EXPERIMENT, summarise)


table = page.both(by_alpha)
headers = {"0": "Plain sum (α = 0)", "0.5": "Halfway (α = 0.5)", "1": "Per token (α = 1)"}
for kind, rows in table.groupby("kind", sort=False):
    kept = (np.sign(rows[list(headers)]).nunique(axis=1) == 1).sum()
    whose = "the authors' outputs" if kind == "recomputed" else "this run"
    page.say(
        f"In {whose}, the sign is the same at every α in **{kept} of {len(rows)}** cases, each a "
        "model on a dataset."
    )
if len(table):
    sums = analysis.without_charts(table[table["kind"] == "recomputed"])
    is_kept = (sums[list(headers)] > 0).nunique(axis=1) == 1
    reason = f"It keeps its sign for {is_kept.sum()} of {len(is_kept)} models and datasets."
    page.judge("length.signs", wording.ALL_MODELS, is_kept.all(), reason)
page.say(wording.ASYMMETRY_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, *headers, "n"),
    "The asymmetry. Its unit changes with α, so compare signs.",
    headers=wording.HEADERS | headers,
    default_format=".3f",
)

# %% [markdown]
# ## With intervals
#
# The authors also print both shifts, an interval and a test, and the original prompt on GSM8K.
# Their resamples here are not those of Table 1, so at α = 1 a bound can differ a little from that
# table's.


# %%
#: What the authors add to their seed.
OFFSETS = {("gsm8k", "neutral"): 100, ("svamp", "neutral"): 200, ("chartqa", "neutral"): 300}


def in_full(trials):
    rows, table = analysis.margins(trials), []
    if trials is not page.trials:
        rows = rows[(rows["framing"] == "neutral") | (rows["source"] == "gsm8k")]
        rows = rows[rows["source"] != analysis.PICTURED_TABLES]
    for (source, framing, model), own in rows.groupby(analysis.EXPERIMENT, sort=False):
        seed = medians.PAPER_SEED + OFFSETS.get((source, framing), 0)
        for alpha in ALPHAS:
            moved = analysis.shifts(analysis.by_level(own, scoring.margin(own, alpha))).dropna()
            lead = moved["text"] - moved["image"]
            if lead.empty:
                continue
            found = medians.median(lead, medians.PAPER_RESAMPLES, medians.stream(model, seed))
            table.append(
                {"source": source, "framing": framing, "model": model, "alpha": alpha}
                | {**moved.median().add_suffix("_shift"), **found.row()}
                | {"wilcoxon_p": medians.wilcoxon_p(lead)}
            )
    return pd.DataFrame(table)


cells = page.both(in_full)
if len(cells):
    for row in wording.run_estimates(cells[cells["alpha"] == 0]):
        found = f"**{interval(row.value, row.low, row.high, '+.2f')}** nats"
        where = f"on {wording.count_pairs(row.n)} with the {row.framing} prompt"
        page.say(wording.about(row, f"the asymmetry of the plain sums is {found}, {where}."))
    shown = ["framing", "alpha", "image_shift", "text_shift", "value", "low", "high", "wilcoxon_p"]
    page.table(
        wording.labelled(cells, *shown, "n"),
        "Median shifts and the asymmetry at every power α of the length, with 95% intervals.",
        "intervals",
        wording.HEADERS | medians.TESTS | {"alpha": "α", "value": "Asymmetry"},
        {"alpha": ".1f"},
        default_format=".4f",
        folded=True,
    )
page.claims("length.*")
page.provenance()
