# %% [markdown]
# # Table 6. Which damage moves the models more, taken together
#
# For the same harm, do the models as a group leave a damaged text faster than a damaged image? A
# **slope** is how far a model moves for [the accuracy that the damage costs](slopes.ipynb). The
# **interaction**, the paper's β₃, is the slope with the text damaged less the slope with the image
# damaged. It comes from one regression over all the models.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd
from statsmodels.formula.api import ols

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, wording

page = Page("conflict", "interaction", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def interaction(rows, formula, cluster=None):
    """The coefficient of `loss:text` by least squares, or None if the rows cannot settle it."""
    model = ols(formula, rows.assign(text=(rows["arm"] == "text").astype(float)))
    is_identified = len(rows) > np.linalg.matrix_rank(model.exog) == model.exog.shape[1]
    if not is_identified or np.ptp(model.endog) == 0:
        return None
    if cluster:
        groups = {"groups": pd.factorize(rows[cluster])[0]}
        fit = model.fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    else:
        fit = model.fit()
    term = "loss:text"
    with np.errstate(invalid="ignore"):  # another term's variance of zero can round to below it
        found = stats.Estimate(fit.params[term], *fit.conf_int().loc[term])._replace(n=len(rows))
    errors = f"clustered by {cluster}" if cluster else "ordinary"
    return found.row() | {"se": fit.bse[term], "p": fit.pvalues[term], "errors": errors}


def over_items(rows):
    cluster = "model" if rows["model"].nunique() >= 3 else "pair"
    if rows[cluster].nunique() < 3:
        return None
    return interaction(rows, "shift ~ loss * text + C(model)", cluster)


def clipped(rows):
    least, most = rows["shift"].quantile([0.01, 0.99])
    return over_items(rows.assign(shift=rows["shift"].clip(least, most)))


def over_cells(rows):
    return interaction(rows.drop_duplicates(analysis.CELL), "shift_of_median ~ loss * text")


# %%
FITS = {
    "items": "every pair",
    "items, clipped": "every pair, clipped",
    "cells, accuracy": "medians, by accuracy",
    "cells, survival": "medians, by legible characters",
}


def fits(trials):
    is_run = trials is page.trials
    trials = trials if is_run else analysis.without_charts(trials)
    alone = trials[trials["correct"].notna()]
    accuracy = stats.rate(alone, "correct", by=["source", "model", "arm", "level"])
    rows = analysis.shifts_and_losses(trials, accuracy if is_run else page.file("single_channel"))
    tables = {
        "items": stats.per(rows, ["source"], over_items),
        "items, clipped": stats.per(rows, ["source"], clipped),
        "cells, accuracy": stats.per(rows, ["source"], over_cells),
    }
    if not is_run:
        by_survival = analysis.shifts_and_losses(trials, page.file("survival"))
        tables["cells, survival"] = stats.per(by_survival, ["source"], over_cells)
    table = pd.concat(part.assign(fit=name) for name, part in tables.items())
    names = rows.groupby("source")["model"].agg(
        lambda models: wording.ALL_MODELS if models.nunique() > 1 else models.iloc[0]
    )
    return table.assign(model=table["source"].map(names)).sort_values("source", kind="stable")


table = page.both(fits)

# %%
released = table[table["kind"] == "recomputed"]
if len(released):
    page.say(
        "In the authors' outputs, the slope is steeper with the text damaged in "
        f"**{(released['value'] > 0).sum()} of {len(released)}** fits. The interval excludes "
        f"zero in {(released['low'] > 0).sum()} of them."
    )
if len(absent) < len(page.models) and not wording.run_estimates(table):
    page.needs(
        "This run has no fit. A fit needs answers from [each source alone](slopes.html) at two "
        "or more levels of damage, and at least three pairs:",
        "conflict: {controls: [single_channel], answer_levels: [0, 2, 4, 5]}",
    )
for row in wording.run_estimates(table):
    if row.fit == "items":
        found = interval(row.value, row.low, row.high, "+.2f")
        page.say(wording.about(row, f"the interaction is **{found}**, with errors {row.errors}."))
page.say(wording.MARGIN_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, "fit", "value", "low", "high", "se", "p", "n").replace({"fit": FITS}),
    "The interaction, in nats per token, with its 95% interval.",
    headers=wording.HEADERS
    | {
        "fit": "Fitted on",
        "value": "Interaction (β₃)",
        "se": "Standard error",
        "n": "Observations",
    },
    default_format=".3f",
)

# %% [markdown]
# Each dataset is fitted by itself, by least squares. The authors fit arithmetic only. A run's
# losses come from its own answers to each source alone, and the authors' from their totals.
#
# - *Every pair* uses each pair's shift, with an effect for each model. Errors are clustered by
#   model, or by pair if a run has fewer than three models.
# - *Clipped* first clips the highest and lowest 1% of shifts.
# - *Medians* uses one number for each model, damaged source and level: how far the median margin
#   moves. The harm is measured in accuracy, or in the characters that stay legible, which only the
#   authors measured.

# %%
page.claims("interaction*")
page.provenance()
