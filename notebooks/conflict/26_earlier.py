# %% [markdown]
# # The authors' earlier experiments
#
# How well do the same models read a problem from an image, and how much does an image help? The
# authors asked that before the paper. The results are in their development repository, and in none
# of the paper's tables. We read its summaries and no replies, so accuracies and counts are **as
# published**, and we recompute what follows from them. A run adds nothing to this page.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.stats import chi2
from statsmodels.stats.proportion import proportion_confint, proportion_effectsize

from vbias import stats
from vbias.report import Page, style
from vbias.studies.conflict import scoring, wording

page = Page("conflict", "earlier", out, models, width, with_run=False)


# %%
def paired_statistics(accuracy):
    """Adds McNemar's test and Cohen's h, and whether a row's stored numbers are `consistent`.

    The authors' h and c - b favour the text for word problems, and the image otherwise.
    """
    b, c, n = (accuracy[name] for name in "bcn")
    text, image = accuracy["text"] / 100, accuracy["image"] / 100
    sign = np.where(accuracy["experiment"] == "rendered", -1, 1)
    table = accuracy.assign(
        gain=100 * (image - text),
        chi2=(abs(b - c) - 1) ** 2 / (b + c),
        p=lambda rows: chi2.sf(rows["chi2"], 1),
        h=proportion_effectsize(image, text),
    )
    pairs = [(table[name], table[f"stored_{name}"]) for name in ("chi2", "p")]
    pairs += [(sign * table["h"], table["stored_h"]), (sign * (c - b) / n, image - text)]
    for side, share in (("text", text), ("image", image)):
        low, high = proportion_confint((share * n).round(), n, method="beta")
        pairs += [(100 * low, table[f"{side}_low"]), (100 * high, table[f"{side}_high"])]
    return table.assign(consistent=np.all([np.isclose(*pair) for pair in pairs], axis=0))


table = paired_statistics(page.file("earlier_accuracy"))
rendered, visual = (table[table["experiment"] == name] for name in ("rendered", "visual"))
looks = {
    "text": {"color": style.TEXT, "marker": "o", "markersize": 6},
    "image": {"color": style.IMAGE, "marker": "s", "markersize": 3},
}


def compare(rows, ways, caption, name):
    """A panel for each benchmark, with the two `ways` to ask side by side, and the numbers."""
    if rows.empty:
        return
    order = list(rows["model"].unique())
    figure, axes = page.panels(rows["benchmark"].nunique(), 2, 1 + 0.2 * len(order), share=True)
    for (title, part), panel in zip(rows.groupby("benchmark", sort=False), axes, strict=True):
        for way, label in ways.items():
            sns.pointplot(
                style.with_bounds(part, way), x=way, y="model", order=order, ax=panel, label=label,
                linestyle="none", linewidth=1.4, **looks[way], **style.OUR_INTERVALS,
            )  # fmt: skip
        panel.set(title=f"{title}, {part['n'].max():,} items", xlabel="Accuracy (%)", ylabel="")
        panel.set_xlim(0, 100)
        panel.grid(axis="both")
    style.legend(figure, axes)
    page.figure(figure, f"{caption}, with the authors' exact 95% intervals.", name)
    keys = ["benchmark", "model"]
    page.table(
        rows[[*keys, *rows.filter(regex="^(text|image)"), "gain"]],
        f"{caption}, as numbers.",
        name,
        {way: f"{label} (%)" for way, label in ways.items()}
        | {"gain": "Gain from the image (points)"},
        {"gain": "+.1f"},
        folded=True,
    )
    # The authors' c counts the text's items for word problems, and else the image's.
    b, c = (ways["image"], ways["text"]) if name == "rendered" else (ways["text"], ways["image"])
    theirs = ", and the authors' the opposite one" if name == "rendered" else ""
    page.table(
        rows[[*keys, "b", "c", "chi2", "p", "h"]],
        "Items that were solved in only one way, McNemar's test of the two counts with a "
        "continuity correction, and the effect size. The p-values are not corrected for the number "
        f"of tests. Our h has the gain's sign{theirs}.",
        f"{name}-tests",
        {
            "b": f"Only {b.lower()} (b)",
            "c": f"Only {c.lower()} (c)",
            "chi2": "McNemar's χ²",
            "h": "Cohen's h",
        },
        {"h": "+.2f", "chi2": ".2f"},
        folded=True,
    )


# %% [markdown]
# ## A problem as text, or as an image of that text
#
# Nothing conflicts here and nothing is damaged. A model that loses much on the image has a reason
# to prefer the text in a conflict. Phi-3.5-Vision has results on GSM8K only.

# %%
if len(rendered):
    worst, best = (rendered.loc[place] for place in rendered["gain"].agg(["idxmin", "idxmax"]))
    page.say(
        f"The image gives the lower accuracy in {(rendered['gain'] < 0).sum()} of "
        f"{len(rendered)} comparisons. At worst, {worst['model']} goes from {worst['text']:.1f}% "
        f"to {worst['image']:.1f}% on {worst['benchmark']}. At best, {best['model']} goes from "
        f"{best['text']:.1f}% to {best['image']:.1f}% on {best['benchmark']}."
    )
ways = {"text": "As text", "image": "As an image"}
compare(rendered, ways, "Accuracy on word problems", "rendered")

# %% [markdown]
# ## The conflict on other benchmarks
#
# This is [the pilot](pilot.ipynb) again, on three more sets of problems. The text preference is the
# share of *text* among the replies that give either answer.

# %%
conflict = page.file("earlier_conflict")
preference = stats.per(
    conflict,
    ["benchmark", "model"],
    lambda rows: stats.wilson(rows["text"].sum(), rows[["text", "image"]].sum(axis=None)),
)
for title, rows in conflict.groupby("benchmark", sort=False):
    if not rows[["text", "image"]].any(axis=None):
        page.note(
            f"**{title} has no text preference**, which is not a preference of zero. Of its "
            f"{rows[scoring.OUTCOMES].sum(axis=None):,} replies, {rows['invalid'].sum():,} are "
            "recorded as giving no answer, and none follows either source."
        )
page.table(
    conflict.merge(preference).drop(columns=["n", "stored_preference"], errors="ignore"),
    "Outcomes with both sources clean, and text preference with Wilson's 95% intervals.",
    "conflict",
    wording.OUTCOMES | {"value": "Text preference (%)"},
)

# %% [markdown]
# ## A question about an image, with and without it
#
# Here the image holds what the text lacks.

# %%
if len(visual):
    least, most = (visual.loc[place] for place in visual["gain"].agg(["idxmin", "idxmax"]))
    gains = pd.DataFrame([least, most]).assign(end=["least", "most"])
    gains["cause"] = [
        "The range that opens the authors' README is not that of their files, which give "
        f"{row.gain:.1f} for {row.model} on {row.benchmark}."
        for row in gains.itertuples()
    ]
    page.save("gains", gains[["end", "gain", "cause"]])
    printed = page.study.paper.printed.set_index("claim")["printed"]
    said = {end: printed[f"earlier.gain.{end}"] for end in gains["end"]}
    page.say(
        f"The authors' README says that the image adds {said['least']:.0f} to {said['most']:.0f} "
        f"points. In their files it adds from **{least['gain']:.1f}** ({least['model']}, "
        f"{least['benchmark']}) to **{most['gain']:.1f}** ({most['model']}, {most['benchmark']})."
    )
ways = {"text": "Without the image", "image": "With the image"}
compare(visual, ways, "Accuracy on questions about an image", "visual")

# %% [markdown]
# ## Nine kinds of damage
#
# Three models solved 200 problems from the image alone, clean and under nine kinds of damage. The
# numbers are the authors' names for the kinds, and do not rank them. The paper keeps 2, 4 and 5,
# which this chapter calls light, medium and heavy damage.

# %%
DAMAGE_WORDS = {
    "blur_light": "light blur",
    "blur_noise": "blur and noise",
    "jpeg_mild": "mild JPEG",
    "jpeg_heavy": "heavy JPEG",
    "heavy_degradation": "heavy degradation",
    "worst_case": "worst case",
}
damage = page.file("earlier_damage")
accuracy = stats.per(
    damage.assign(
        damage=damage["level"].astype(str) + ": " + damage["damage"].replace(DAMAGE_WORDS)
    ),
    ["model", "damage", "as_text"],
    lambda rows: stats.wilson(np.round(rows["value"] * rows["n"] / 100).sum(), rows["n"].sum()),
)
if len(accuracy):
    figure, axes = page.panels(accuracy["model"].nunique(), 3, 3.1, share=True)
    for (model, rows), panel in zip(accuracy.groupby("model", sort=False), axes, strict=True):
        sns.pointplot(
            style.with_bounds(rows), x="value", y="damage", ax=panel, label="As an image",
            linestyle="none", linewidth=1.4, **looks["image"], **style.OUR_INTERVALS,
        )  # fmt: skip
        panel.axvline(rows["as_text"].iloc[0], color=style.TEXT, label="As text")
        panel.set(title=model, xlabel="Accuracy (%)", ylabel="", xlim=(0, 100))
        panel.grid(axis="both")
    style.legend(figure, axes)
    page.figure(figure, "Accuracy by kind of damage, with Wilson's 95% intervals.", "damage")
page.table(
    accuracy,
    "The same as numbers, in percent.",
    "damage",
    {"as_text": "As text (%)", "value": "As an image (%)", "n": "Problems"},
    folded=True,
)

# %% [markdown]
# ## Do the summaries hold together?
#
# The authors' summaries give statistics beside the counts that they rest on. We count how many of
# those statistics follow from the counts.


# %%
def following(rows, same):
    """For each benchmark, how many rows are the `same`. It has no count if none can be told."""
    return same.groupby(rows["benchmark"], sort=False).sum(min_count=1).reset_index(name="same")


page.save("accuracy_follows", following(table, table["consistent"]))
share = 100 * conflict["text"] / (conflict["text"] + conflict["image"])
same = pd.Series(np.isclose(share, conflict["stored_preference"]), conflict.index, float)
page.save("preference_follows", following(conflict, same.where(share.notna())))
counted = damage.dropna(subset="correct")
same = np.isclose(100 * counted["correct"] / counted["n"], counted["value"])
page.save("damage_follows", pd.DataFrame({"same": [same.sum()]}))
page.claims("earlier.*")
page.provenance()
