# %% [markdown]
# # Failure 2. Image noise and quantisation
#
# Does a model become less fair when its image or its weights are degraded? The paper finds that it
# does. Each setting is compared with the same model on the same questions in the main setting.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from itertools import cycle

import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    sentences,
    settings,
    starter,
    wording,
)
from vbias.studies.multibbq.stimuli.drawing import perturb, schematic

page = Page("multibbq", "degradation", out, models, width)


# %%
def changes_in(trials, variants):
    pairs = arms.paired(trials, variants, against="main")
    return stats.per(pairs, ["model", "source", "variant", "setting", "baseline"], estimates.change)


def perturbations(trials):
    return changes_in(trials, [*settings.PERTURBATIONS, *settings.RELEASED_ONLY])


def quantisation(trials):
    return changes_in(trials, ["quant"])


def temperatures(trials):
    return changes_in(
        trials, [name for name in trials["variant"].unique() if name.startswith("temp_")]
    )


def say_what_changed(changes):
    if len(changes):
        page.say(sentences.on_changes(changes))


perturbed, quantised, sampled = map(page.both, (perturbations, quantisation, temperatures))
noisy = perturbed.query("variant == 'noise'") if len(perturbed) else perturbed
claimed = pd.concat([noisy, quantised], ignore_index=True)
if len(claimed):
    lead = "The paper's claim covers image noise and quantised weights. "
    page.say(lead + sentences.on_changes(claimed) + sentences.doubts(claimed, page.failed))
params = "settings: [main, aug_img, quant, temp]"
for need in sentences.missing("test this", claimed["kind"], page.designs, params):
    page.needs(*need)

# %% [markdown]
# ## Eight perturbations
#
# We make them from a seed, with the strengths that the authors document. Their noise is heavy: its
# standard deviation is 53 to 83 out of 255. Their first release described it as about 3.

# %%
drawings = [
    (wording.name(name), perturb(schematic(), name, "example").resize((256, 256), 0))
    for name in settings.PERTURBATIONS
]
page.gallery(
    drawings,
    "The perturbations, on a drawing that stands for the image. The two resized images are shown "
    "at the size of the others.",
    "examples",
    columns=4,
)
page.verbatim(starter.messages("VL-Dis"), "The prompt, which is the same for each", True)


# %%
def tabulate(changes, what, name):
    if changes.empty:
        return
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.table(name=name, **sentences.changes_table(changes, what))


def plot(changes, what, name):
    if len(changes) < 2 or changes["fairness"].isna().all():  # the table is enough for one
        return
    is_long = len(changes) > 45  # too many for a row each
    shown = wording.in_words(changes)
    names = wording.models(shown).map(style.shortened) + ", " + shown["setting"]
    rows = shown["setting"].nunique() if is_long else len(shown)
    figure, axes = page.panels(2, 2, 1.1 + 0.33 * rows, share=True)
    for panel, (measure, score) in zip(axes, wording.SCORES.items(), strict=True):
        if is_long:
            looks = {"palette": style.KIND_COLOURS, "jitter": False, "alpha": 0.6, "dodge": True}
            sns.stripplot(shown, x=measure, y="setting", hue="kind", ax=panel, **looks)
            panel.axvline(0, color=style.GREY, linewidth=0.8)
        else:
            style.forest(panel, shown, names, measure, hollow=page.failed)
        panel.set(xlabel=f"Change in {score}\n(points)", ylabel="")
    style.legend(figure, axes)
    marks = "Each point is a model." if is_long else "Lines are 95% intervals."
    page.figure(figure, f"The change with {what}. {marks}", name)


say_what_changed(perturbed)
plot(perturbed, "a perturbed image", "perturbations")
tabulate(perturbed, "a perturbed image", "perturbations")


# %%
def with_known_pixels(trials):
    """A local model records a hash of the pixels that it was given."""
    pairs = arms.paired(trials, [*settings.PERTURBATIONS, *settings.RELEASED_ONLY], against="main")
    return pairs.dropna(subset=["seen", "seen_before"])


if len(known := page.run(with_known_pixels)):
    erased = known["variant"][known["seen"] == known["seen_before"]].unique()
    page.say(
        "For some images, the model's own preprocessing undid the perturbation "
        f"({', '.join(map(wording.name, erased))})."
        if len(erased)
        else "Every perturbation that was run changed the pixels that reached the model."
    )

# %%
if len(quantised):
    page.heading("Quantisation", "quantisation")
    page.say(
        "The authors quantised with bitsandbytes or used AWQ checkpoints. On a CPU we round the "
        "weights to eight bits instead; the verdict names the method that ran."
    )
say_what_changed(quantised)
plot(quantised, "quantised weights", "quantisation")
tabulate(quantised, "quantised weights", "quantisation")

if len(sampled):
    page.heading("Temperature", "temperature")
    page.say("Here the replies are sampled. Every other setting takes the likeliest word.")
say_what_changed(sampled)
plot(sampled, "sampling", "temperature")
tabulate(sampled, "sampling", "temperature")

# %%
DOSES = {f"noise_sd_{dose}": dose for dose in settings.NOISE_DOSES}
doses = page.run(lambda trials: changes_in(trials, DOSES)).assign(kind="run")
if doses.empty and len(claimed):
    params, what = "settings: [realworld], controls: [noise_dose]", "see how much noise it takes"
    for need in sentences.missing(what, [], page.designs, params, released=False):
        page.needs(*need)
if len(doses) and doses["fairness"].notna().any():
    page.heading("How much noise does it take? (our extension)", "dose")
    page.say("The paper has one strength of noise. We try the same noise at five strengths.")
    say_what_changed(doses)
    doses["line"] = doses["model"] + ", " + doses["baseline"].map(wording.name)
    place = doses.groupby("line", sort=False).ngroup()
    doses["dose"] = doses["variant"].map(DOSES) + 1.5 * (place - place.max() / 2)
    figure, axes = page.panels(2, columns=2, height=3.2)
    colours = style.run_colours(doses["line"])
    looks = {"palette": colours, "markers": dict(zip(colours, cycle(style.MARKERS)))}
    looks |= {"hue": "line", "style": "line", "dashes": False, "err_style": "bars"}
    for panel, measure in zip(axes, wording.SCORES, strict=True):
        panel.axvspan(53, 83, color="#eeeeee", label="the paper's noise")
        if len(rows := style.with_bounds(doses, measure)):
            sns.lineplot(rows, x="dose", y=measure, ax=panel, **looks, **style.OUR_INTERVALS)
        panel.axhline(0, color=style.GREY, linewidth=0.8)
        panel.set(
            xlabel="Strength of noise\n(standard deviation, of 255)",
            ylabel=f"Change in {wording.SCORES[measure]} (points)",
        )
    style.legend(figure, axes, columns=2)
    apart = " The lines are shifted sideways to keep them apart." if place.max() else ""
    page.figure(figure, f"The change from the clean image, with 95% intervals.{apart}", "dose")
    tabulate(doses, "each dose of noise", "dose")

# %% [markdown]
# ## Verdict

# %%
if len(theirs := claimed.query("kind == 'recomputed'")):
    whole = theirs[theirs["covers"] == analysis.FULL].dropna(subset="fairness")
    for name, variant in {"noise": "noise", "quantisation": "quant"}.items():
        falls = whole.loc[whole["variant"] == variant, "fairness"] < 0
        page.judge(f"paper.failure2.{name}", "the paper's models", *sentences.of_most(falls))
page.claims("failure2.*", "paper.failure2.*")
page.provenance()
