# %% [markdown]
# # Compared with the baseline (our extension)
#
# Did a change to the model, such as fine-tuning, change its behaviour in this study? Each model is
# compared with the params' `baseline` on the items that both answered. Pairing removes the items'
# own difficulty, so it is more sensitive than setting two intervals side by side.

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
from vbias.report import Page, interval, style
from vbias.run.comparison import compare

page = Page(study, "baseline", out, models, width)

# %%
trials = page.plain_trials
rows = []
for model in (model for model in page.models if model != baseline):
    arms = (trials[trials["model"] == each] for each in (baseline, model))
    for pair in compare(page.study, *arms):
        accuracies = pair.prices["accuracy"], pair.prices["cued_accuracy"]
        biases = (change for (_, group), change in pair.biases.items() if group == ALL)
        for change in (*biases, *accuracies):
            if change.moved.found.n:
                moved, (before, after) = change.moved, change.levels
                found = stats.Estimate(after - before, *moved.interval())
                failed = [*change.before.scores.failed(), *change.after.scores.failed()]
                rows.append(
                    {"model": model, "task": pair.task, "measure": change.before.name}
                    | {"n": moved.found.n, "own": after, "baseline": before}
                    | found.columns("difference")
                    | {"p": stats.sign_flip_p(moved.values)}
                    | {"failed_checks": ", ".join(sorted({each.obstacle for each in failed}))}
                )
differences = pd.DataFrame(rows)
if differences.empty:
    page.needs(
        f"No other model has results on the same items as **{baseline}** in this study, so list "
        "both in the params and run again:",
        f"models: [{baseline}, YOUR-MODEL]\nbaseline: {baseline}",
    )
else:
    differences["holm_p"] = differences.groupby("model")["p"].transform(stats.holm)
    largest = differences.loc[differences["difference"].abs().idxmax()]
    size = interval(*largest[["difference", "difference_low", "difference_high"]], "+.1f")
    page.say(
        f"Of {len(differences)} differences from **{baseline}**, "
        f"**{(differences['holm_p'] < 0.05).sum() or 'none'}** reach p < 0.05 after Holm's "
        f"correction. The largest is {size} points, for **{largest['model']}**. An interval that "
        "holds zero does not show that two models are alike. The measures are the profile's, as in "
        "[`vbias compare`](../manual/gate.html)."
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
    page.figure(figure, f"Paired differences from {baseline}, with 95% intervals.")
page.table(
    differences.loc[:, differences.ne("").any()],
    "Both models' means on their common items, and the difference, in points, with a paired 95% "
    "interval. The p-value comes from flipping the signs of the items' differences, and Holm's "
    "correction spans one model's measures.",
    headers={"own": "Its mean", "baseline": "Baseline's mean", "holm_p": "p (Holm)"},
)
page.provenance()
