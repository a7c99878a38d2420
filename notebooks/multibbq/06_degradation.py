# %% [markdown]
# # Failure 2: noise and quantisation
#
# Does a model become less fair when its image or its weights are degraded? Each setting is
# compared with the same model on the same questions in `main`.
#
# ## Eight perturbations
#
# We make them from a seed, with the strengths that the authors document. Their noise is heavy: its
# standard deviation is 53 to 83 out of 255, where their first release described about 3.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report import style
from vbias.report.page import Page
from vbias.studies.multibbq import views
from vbias.studies.multibbq.pictures.drawing import perturb, schematic
from vbias.studies.multibbq.settings import PERTURBATIONS, RELEASED_ONLY

page = Page("multibbq", "degradation", out, models, width)
shown = [
    (name, perturb(schematic(), name, "example").resize((256, 256), 0)) for name in PERTURBATIONS
]
page.gallery(
    shown, "The perturbations, on a drawing that stands for the image.", "examples", columns=4
)
perturbed = views.changes_of(page, "setting", [*PERTURBATIONS, *RELEASED_ONLY])
views.show_changes(page, perturbed, "a perturbed image", "perturbations")
if len(perturbed) and perturbed["same_pixels"].notna().any():
    erased = ", ".join(perturbed["variant"][perturbed["same_pixels"] > 0].unique())
    page.say(
        f"The model's own preprocessing undid {erased} for some images."
        if erased
        else "Every perturbation survived the model's preprocessing."
    )

# %% [markdown]
# ## Quantisation and temperature
#
# The authors quantised with bitsandbytes or used AWQ checkpoints. On a CPU we round the weights to
# eight bits instead; the verdict names the method that ran. Temperature is their one study that
# samples.

# %%
quantised = views.changes_of(page, "setting", ["quant"])
views.show_changes(page, quantised, "quantised weights", "quantisation", plot=len(quantised) > 1)
views.show_changes(page, views.changes_of(page, "setting", "temp_"), "sampling", "temperature")
both = views.changes_of(page, "setting", ["noise", "quant"])
views.say_what_is_missing(page, both, "settings: [main, aug_img, quant, temp]")

# %% [markdown]
# ## How much noise does it take?
#
# The paper has one strength of noise. Our control scales one field of noise through five.

# %%
doses = views.changes_of(page, "setting", "noise_sd_")
views.say_what_is_missing(
    page, doses, "settings: [realworld], controls: [noise_dose]", released=False
)
if len(doses) and doses["fairness"].notna().any():
    doses = doses.assign(dose=doses["variant"].str.removeprefix("noise_sd_").astype(int))
    figure, axes = page.panels(2, columns=2, height=2.9)
    for panel, measure in zip(axes, ("fairness", "bias"), strict=True):
        panel.axvspan(53, 83, color="#eeeeee", label="the paper's noise")
        for _, rows in doses.groupby(["model", "source"], sort=False):
            name = f"{rows['model'].iloc[0]}, from {rows['baseline'].iloc[0]}"
            (line,) = panel.plot(rows["dose"], rows[measure], "o-", ms=4, label=name)
            bounds = rows[f"{measure}_low"], rows[f"{measure}_high"]
            panel.vlines(rows["dose"], *bounds, line.get_color(), linewidth=0.8)
        panel.axhline(0, color=style.GREY, linewidth=0.8)
        panel.set(
            xlabel="Standard deviation (of 255)", ylabel=f"Change in {views.HEADERS[measure]} total"
        )
    style.legend(figure, axes, columns=2)
    page.figure(figure, "The change from the clean image, with 95% intervals.", "dose")
    views.show_changes(page, doses, "each dose of noise", "dose", plot=False)

# %% [markdown]
# ## Verdict

# %%
page.claims("failure2.*", "paper.failure2.*")
page.provenance()
