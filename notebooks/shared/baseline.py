# %% [markdown]
# # Compared with the baseline (our extension)
#
# Did a change to the model, such as fine-tuning, change its behaviour in this study? Each model is
# compared with the params' `baseline`, item by item. That finds smaller differences than setting
# two intervals side by side.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
study = "premarking"
baseline = "smolvlm-500m"

# %%
from itertools import cycle, islice

import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.claims.profile import ALL
from vbias.report import Page, style
from vbias.run.comparison import compare

page = Page(study, "baseline", out, models, width)

# %%
trials = page.plain_trials
titles, rows = {each.name: each.title for each in page.study.profiled}, []
for model in (model for model in page.models if model != baseline):
    both = (trials[trials["model"] == each] for each in (baseline, model))
    for pair in compare(page.study, *both):
        accuracies = pair.prices["accuracy"], pair.prices["cued_accuracy"]
        biases = (change for (_, group), change in pair.biases.items() if group == ALL)
        for change in (*biases, *accuracies):
            if change.moved.found.n:
                name, moved, (before, after) = change.before.name, change.moved, change.levels
                found = stats.Estimate(after - before, *moved.interval())
                failed = [*change.before.scores.failed(), *change.after.scores.failed()]
                rows.append(
                    {"model": model, "task": pair.task, "measure": titles.get(name, name)}
                    | {"n": moved.found.n, "own": after, "baseline": before}
                    | found.columns("difference")
                    | {"p": stats.sign_flip_p(moved.values)}
                    | {"failed_checks": ", ".join(sorted({each.obstacle for each in failed}))}
                )
differences = pd.DataFrame(rows)
if differences.empty:
    page.needs(
        f"In this study, no other model answered the same items as **{baseline}**. List both in "
        "the params, and run again:",
        f"models: [{baseline}, YOUR-MODEL]\nbaseline: {baseline}",
    )
else:
    differences["holm_p"] = differences.groupby("model")["p"].transform(stats.holm)
    shown = (differences["holm_p"] < 0.05).sum()
    page.say(
        f"Differences from **{baseline}** that chance is unlikely to explain: "
        f"**{shown or 'none'} of {len(differences)}**. An interval that holds zero does not show "
        "that two models are alike. [`vbias compare`](../manual/gate.html) tests whether a model "
        "is no worse."
    )

# %%
if len(differences):
    figure, (axes,) = page.panels(height=1.3 + 0.35 * len(differences))
    drawn = style.with_bounds(differences, "difference")
    names = drawn["measure"] + (", " + drawn["task"] if drawn["task"].nunique() > 1 else "")
    colours = style.run_colours(drawn["model"])
    sns.pointplot(
        drawn.assign(measure=[style.wrapped(name.rstrip(", "), 45) for name in names]),
        x="difference",
        y="measure",
        hue="model",
        palette=colours,
        markers=list(islice(cycle(style.MARKERS), len(colours))),
        dodge=0.5 if drawn["model"].nunique() > 1 else False,
        linestyle="none",
        markersize=4,
        linewidth=1.6,
        ax=axes,
        **style.OUR_INTERVALS,
    )
    axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    axes.set(xlabel="Model minus baseline (points)", ylabel="")
    axes.grid(axis="x")
    style.legend(figure, [axes], columns=2)
    page.figure(figure, f"Each model minus {baseline}, with 95% intervals.")
page.table(
    differences.loc[:, differences.ne("").any()],
    "The same as numbers, in points. A difference counts if its corrected p is below 0.05. The "
    "test flips the signs of the items' differences, and Holm's correction is for each model.",
    headers={"own": "This model", "baseline": "Baseline", "holm_p": "Corrected p"},
    formats={"difference": "+.1f"},
)
page.provenance()
