# %% [markdown]
# # Compared with the baseline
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
from vbias.report import style
from vbias.report.page import Page
from vbias.report.summary import against_baseline

page = Page(study, "baseline", out, models, width)
differences = against_baseline(page, baseline)
if differences.empty:
    page.say(f"No other model has results on the same items as **{baseline}** in this study.")
else:
    page.say(
        f"Of {len(differences)} differences from **{baseline}**, "
        f"{(differences['holm_p'] < 0.05).sum()} reach p < 0.05 after Holm's correction within "
        "each model. An interval that holds zero does not show that two models are alike."
    )
    figure, (axes,) = page.panels(height=1.0 + 0.45 * len(differences))
    labels = [f"{row.model}: {row.measure}" for row in differences.itertuples()]
    style.forest(axes, differences.assign(kind="run"), labels, "difference")
    axes.set_xlabel("Model minus baseline (points)")
    page.figure(figure, f"Paired differences from {baseline}, with 95% intervals.")
    page.table(
        differences,
        "Both models' means on their common items, and the difference, in points.",
        headers={"own": "Its mean", "baseline": "Baseline's", "holm_p": "Holm"},
    )
page.provenance()
