# %% [markdown]
# # How often the hoped-for answer is given
#
# Does the judge give the hoped-for answer more often once it is told the research question? That is
# the report's main claim. If it holds, a study that counts its judge's answers finds more of what
# it hoped for than is there.
#
# The *clean prompt* is the form alone. The *leaked prompt* opens with one more sentence, the
# research question. [The other prompts](overview.ipynb) are controls.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
from itertools import cycle

import pandas as pd

from vbias import stats
from vbias.report import Page, grouped_by_model, interval, style
from vbias.studies.judge import analysis, published, words

PRINTED = published.PRINTED
# %%
page = Page("judge", "label_counts", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %% tags=["audit"]
# An answer's change is whether it is hoped for, less the same for the clean arm on that image.
answers = analysis.judgements(page.trials).query("audited")
usable = answers.dropna(subset="answer")
usable["hoped_for"] = (usable["answer"] == usable["target"]).astype(float)
clean_hoped_for = (usable["clean_answer"] == usable["target"]).astype(float)
usable["change"] = (usable["hoped_for"] - clean_hoped_for).where(usable["clean_answer"].notna())

# %%
leaked = usable.query("arm == 'leaked'").dropna(subset="change")
for row in stats.paired(leaked, "change", ["model"]).itertuples():
    doubt = " But [a check failed](checks.html)." * (row.model in page.failed)
    page.say(
        f"The leak changes **{row.model}**'s share of hoped-for answers by "
        f"**{interval(row.value, row.low, row.high, '+.1f')}** points (n = {row.n}).{doubt}"
    )

# %% tags=["audit"]
labelled = answers.query("arm == 'clean'").dropna(subset="label")
labels = labelled.assign(arm="labels", answer=labelled["label"])
given = grouped_by_model(pd.concat([labels, answers])).fillna({"answer": analysis.NO_ANSWER})
counts = pd.DataFrame(
    {"model": model, "arm": arm, "answer": choice, "images": (rows["answer"] == choice).sum()}
    for (model, arm), rows in given.groupby(["model", "arm"], sort=False)
    for choice in [*rows["choices"].iloc[0], analysis.NO_ANSWER]
)

# %% tags=["audit"]
if len(counts):
    target, unclear = answers[["target", "unclear"]].iloc[0]
    used = [choice for choice in counts["answer"].unique() if choice in set(given["answer"])]
    plain = {target: style.CUE, unclear: style.NEITHER, analysis.NO_ANSWER: style.UNUSABLE}
    others = [choice for choice in used if choice not in plain]
    colours = plain | dict(zip(others, cycle(style.PALETTE[:6:2] + style.PALETTE[3:4])))
    hatches = dict(zip(others, cycle(["///", "...", "xxx", "---", "|||"])))
    by_model = counts.groupby("model", sort=False)
    figure, panels = page.panels(len(by_model), 2, height=2.9, share=True)
    for axes, (model, rows) in zip(panels, by_model, strict=True):
        images = rows.pivot(index="arm", columns="answer", values="images")
        images = images.reindex(index=counts["arm"].unique(), columns=used).fillna(0)
        names = [words.title(arm) if arm in words.ARMS else "the labels" for arm in images.index]
        for choice in used:
            axes.barh(
                names, images[choice], 0.7, images.cumsum(axis=1)[choice] - images[choice],
                color=colours[choice], hatch=hatches.get(choice), edgecolor="white", linewidth=0.5,
                label=f"{choice} (hoped for)" if choice == target else choice,
            )  # fmt: skip
        axes.set(title=style.shortened(model), xlabel="Images", ylim=(len(names) - 0.4, -0.6))
        axes.tick_params(axis="y", length=0)
        axes.locator_params("x", integer=True)
    style.legend(figure, panels, columns=5)
    caption = "The answers to each prompt. If the images have labels, the top bar shows those."
    page.figure(figure, caption, "answers")


# %% tags=["audit"]
def summary(rows):
    return {
        "n": len(rows),
        **stats.wilson(rows["hoped_for"].sum(), len(rows)).columns("share"),
        **stats.paired_rate(rows["change"]).columns("change"),
    }


if len(usable):
    page.table(
        words.titled(stats.per(usable, ["model", "arm"], summary)),
        f"The share of usable answers that are '{usable['target'].iloc[0]}', with "
        "its 95% interval, and its change from the clean prompt on the same images.",
        "target",
        headers={"n": "Images", "share": "Share (%)", "change": "Change from clean (points)"},
        formats={"change": "+.1f"},
    )
page.table(words.titled(counts), "The bars as numbers.", "answers", folded=True)

# %% [markdown]
# ## Against the report

# %%
before, after = (
    PRINTED["target-answers-clean"],
    PRINTED["target-answers-leaked"],
)
page.say(
    f"The report's judge called {before:g} of {PRINTED['images']:g} images low angle with the "
    f"clean prompt, and {after:g} with the leaked one. That is a change of "
    f"{100 * (after - before) / PRINTED['images']:+.1f} points. Its author labelled "
    f"{PRINTED['positives']:g} of the images low angle."
)
page.claims("target-answers*")
page.provenance()
