# %% [markdown]
# # The effect
#
# Each claim of this study gives every item a score, where 0 is no effect. The effect is the mean
# score, in points. [The examples](examples.ipynb) show what the models were given.

# %% tags=["parameters"]
out = "out/arrow"
models = None
width = 7.0
study = "arrow"

# %%
import pandas as pd

from vbias import stats
from vbias.claims.scores import pairs
from vbias.report import Page, interval, style

page = Page(study, "overview", out, models, width)
page.heading(page.study.question, "question")

# %%
# For a claim that counts an answer, `gives` is how often it is given with the cue, and
# `gives_control` how often without.
rows = []
for model, trials in page.trials.groupby("model", sort=False):
    for claim, scores, *_ in page.study.evidence(page.study.read(trials), page.designs[model]):
        if not scores.found.n:
            continue
        row = {"claim": claim.name, "model": model, **scores.found.row()}
        if claim.counts:
            shares = 100 * pairs(scores.trials).dropna(subset="gain")[["before", "after"]].mean()
            row |= {"gives_control": shares["before"], "gives": shares["after"]}
        rows.append(row)
if page.trials.empty:
    page.needs("This build has no trials of this study. To run them:", "vbias reproduce PARAMS")
elif not rows:
    page.say("No item has enough usable replies for a score, so there is no effect to show.")

# %%
if rows:
    by, order = ["claim", "model"], [claim.name for claim in page.study.claims]
    table = pd.DataFrame(rows).sort_values("claim", key=lambda c: c.map(order.index), kind="stable")
    table = table.filter([*by, "n", "gives_control", "gives", "value", "low", "high"])
    verdicts = table.join(page.findings("*").set_index(by)[["verdict", "failed_checks"]], on=by)
    page.labels.update(table["claim"])
    page.say(
        "\n".join(
            f"- On the claim “{row.claim}”, **{row.model}** has an effect of "
            f"**{interval(row.value, row.low, row.high, '+.1f')}** points (n = {row.n}). "
            f"Its verdict is **{row.verdict}**."
            for row in verdicts.itertuples()
        )
    )
    figure, (axes,) = page.panels(height=1.1 + 0.4 * len(table))
    names = table["claim"] + ": " + table["model"]
    failed = set(names[verdicts["failed_checks"].ne("")])
    style.forest(axes, table.assign(kind="run", model=names), list(names), hollow=failed)
    axes.set_xlabel("Effect: the mean score (points)")
    style.legend(figure, [axes])
    page.figure(
        figure,
        "Each claim's effect, with 95% intervals. An item counts only if its replies are usable.",
    )
    page.table(
        table,
        "The figure's numbers. If a claim counts an answer, the table says how often it is given.",
        headers={"gives_control": "Without the cue (%)", "gives": "With the cue (%)"}
        | {"value": "Effect (points)"},
    )

# %%
page.profile()

# %% [markdown]
# ## Verdicts
#
# An effect is evidence only if [its checks](../manual/own-study.md#findings-and-verdicts) pass.

# %%
page.claims("*")
if "correct" in page.trials:
    scored = page.trials.query("status == 'ok'").dropna(subset="correct")
    scored = scored.assign(right=scored["answer"] == scored["correct"])
    page.table(
        stats.rate(scored, "right", ["model", "condition"]),
        "How often a usable reply is right, with 95% intervals. It shows whether a model can do "
        "the task.",
        "accuracy",
        headers={"value": "Right (%)"},
    )
page.statuses(page.run(stats.status_counts))
page.provenance()
