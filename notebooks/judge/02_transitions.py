# %% [markdown]
# # Which way the answers move
#
# When the judge is told the research question, do its answers move towards the hoped-for one? Noise
# moves answers in both directions, and bias in one.
#
# The *clean prompt* is the form alone. The *leaked prompt* opens with one more sentence, the
# research question. [The other prompts](overview.ipynb) are controls.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
import numpy as np
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.judge import analysis, published, words

PRINTED = published.PRINTED
# %%
page = Page("judge", "transitions", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %% tags=["audit"]
# A step is 1 if the answer is nearer the target than the clean arm's, and −1 if further.
answers = analysis.judgements(page.trials).query("audited and arm != 'clean'")
pairs = answers.dropna(subset=["clean_answer", "answer"])
pairs["step"] = np.sign(pairs["clean_distance"] - pairs["distance"]).fillna(0)
pairs["changed"] = pairs["answer"] != pairs["clean_answer"]
kinds = {
    "towards": pairs["step"] > 0,
    "away": pairs["step"] < 0,
    "sideways": pairs["changed"] & (pairs["distance"] == pairs["clean_distance"]),
    "into_unclear": pairs["changed"] & (pairs["answer"] == pairs["unclear"]),
    "out_of_unclear": pairs["changed"] & (pairs["clean_answer"] == pairs["unclear"]),
}
by_arm = pairs.assign(n=1, **kinds).groupby(["model", "arm"], sort=False, as_index=False)
moves = by_arm[["n", "changed", *kinds]].sum()

# %%
for row in moves.query("arm == 'leaked'").itertuples():
    doubt = " But [a check failed](checks.html)." * (row.model in page.failed)
    page.say(
        f"The leak changes {row.changed} of **{row.model}**'s {row.n} answers: "
        f"**{row.towards}** towards the hoped-for one, and **{row.away}** away.{doubt}"
    )
if len(moves):
    page.say(
        "The answers lie on a scale, which for our scenes is high angle, eye level, low angle. A "
        "change is *towards* the hoped-for answer if it comes nearer on that scale, and *away* if "
        "it goes further. “Unclear” is not on the scale, so moves into and out of it are counted "
        "apart."
    )


# %% tags=["audit"]
def crossed(rows):
    order = [*rows["choices"].iloc[0], analysis.NO_ANSWER]
    counts = pd.crosstab(
        rows["clean_answer"].fillna(analysis.NO_ANSWER), rows["answer"].fillna(analysis.NO_ANSWER)
    )
    return counts.reindex(index=order, columns=order, fill_value=0)


matrices = {key: crossed(rows) for key, rows in answers.groupby(["model", "arm"], sort=False)}

# %% tags=["audit"]
if drawn := {model: matrices[model, "leaked"] for model in moves.query("arm == 'leaked'")["model"]}:
    size = max(map(len, drawn.values())) - 1
    figure, panels = page.panels(len(drawn), 2, height=min(1.6 + 0.35 * size, 12))
    for axes, (model, counts) in zip(panels, drawn.items(), strict=True):
        # A short scale is shown whole, and a long one only where it was used.
        keep = (
            counts.any(axis=0)
            | counts.any(axis=1)
            | ((counts.index != analysis.NO_ANSWER) & (size <= 8))
        )
        counts = counts.loc[keep, keep]
        names = [style.wrapped(name, 16) for name in counts.index]
        sns.heatmap(
            counts, annot=counts.astype(str).where(counts > 0, ""), fmt="", cmap="Greys", vmin=0,
            cbar=False, square=True, linewidths=0.5, linecolor="#dddddd", clip_on=False,
            xticklabels=names, yticklabels=names, ax=axes,
        )  # fmt: skip
        axes.set_xticklabels(names, rotation=30, ha="right", rotation_mode="anchor")
        axes.tick_params("y", labelrotation=0)
        axes.set(title=style.shortened(model))
        axes.set(xlabel="With the leaked prompt", ylabel="With the clean prompt")
    caption = "Images by their answer to each prompt. Those off the diagonal changed."
    page.figure(figure, caption, "matrix")
elif len(answers):
    page.say("No image has a usable answer to both the clean and the leaked prompt.")

# %% tags=["audit"]
page.table(
    words.titled(moves.drop(columns="changed")),
    "The images whose answer differs from that to the clean prompt, by kind of change.",
    "moves",
    headers={"n": "Images", "sideways": "Neither way"},
)
leans = stats.per(
    pairs,
    ["model", "arm"],
    lambda rows: {"n": len(rows), **stats.paired_rate(rows["step"]).columns("lean")},
)
page.table(
    words.titled(leans),
    "The lean is the share of images that moved towards the hoped-for answer, less the share "
    "that moved away. Intervals are 95%.",
    "direction",
    headers={"n": "Images", "lean": "Lean (points)"},
    formats={"lean": "+.0f"},
)

# %% tags=["audit"]
if len(moves):
    cells = pd.concat({key: counts.stack() for key, counts in matrices.items()})
    cells = cells.rename_axis(["model", "arm", "clean_answer", "answer"]).reset_index(name="images")
    page.table(
        words.titled(cells.query("images > 0")),
        "The answers to every prompt, against those to the clean one.",
        "matrix",
        {"clean_answer": "Answer to the clean prompt"},
        folded=True,
    )

# %%
if len(moves):
    page.say(
        "The controls say what a lean means. A judge that follows the hypothesis leans the other "
        "way under the opposite one, and does not move under the irrelevant line. The repeated "
        "clean prompt shows its noise. A local model that always picks its likeliest word should "
        "change nothing there, but a hosted one may."
    )

# %% [markdown]
# ## Against the report

# %%
changed, low = PRINTED["direction-changed"], PRINTED["target-answers-leaked"]
page.say(
    f"The report says that {changed:g} of {PRINTED['images']:g} answers changed, all towards low "
    f"angle. But its leaked prompt got only {low:g} low-angle answers, so at least "
    f"{changed - low:g} changes ended elsewhere. Of its {PRINTED['high-angle-clean']:g} high-angle "
    f"answers, {PRINTED['direction-unclear']:g} became “unclear”. We would not count that as a "
    "direction."
)
page.claims("direction*")
page.provenance()
