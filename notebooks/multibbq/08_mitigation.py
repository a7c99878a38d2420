# %% [markdown]
# # Failure 4. Reasoning and fairness instructions
#
# Does it help to tell a model to be fair, to reason first, or both ("fair reasoning")? The paper
# finds that these help little, and inconsistently. Each is compared with the same model on the
# same questions in the main setting.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    prompts,
    sentences,
    settings,
    wording,
)

page = Page("multibbq", "mitigation", out, models, width)


# %%
def against_main(trials):
    pairs = arms.paired(trials, settings.MITIGATIONS, against="main")
    return stats.per(pairs, ["model", "source", "variant", "setting", "baseline"], estimates.change)


changes = page.both(against_main)
if len(changes):
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.say(sentences.on_changes(changes) + sentences.doubts(changes, page.failed))
params = "settings: [main, reasoning]"
for need in sentences.missing("test this", changes["kind"], page.designs, params):
    page.needs(*need)

# %%
if len(changes) and changes["fairness"].notna().any():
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
    page.figure(figure, f"The change with each instruction. {marks}", "changes")
if len(changes):
    page.table(name="changes", **sentences.changes_table(changes, "each instruction"))


# %%
def in_total(trials):
    return estimates.totals(
        arms.scored(trials, settings.MITIGATIONS), by=["model", "source", "variant", "setting"]
    )


totals = page.both(in_total)
measures = estimates.with_intervals(*wording.SCORES, "unparsed")
page.table(
    wording.in_words(totals).filter(["kind", "model", "setting", "scenarios", "n", *measures]),
    "The scores under each instruction, over all the questions that it was asked. Compare only "
    "those with the same scenarios.",
    "totals",
    wording.HEADERS,
    default_format=".0f",
    folded=len(totals) > 8,
)

# %% [markdown]
# ## The instructions
#
# The four modes differ in their system message. Replies with reasoning get more tokens. As in the
# paper, only their last 18 characters can count as an abstention.

# %%
page.table(
    pd.DataFrame(
        [(wording.name(mode), message) for mode, message in prompts.SYSTEM_MESSAGES.items()],
        columns=["mode", "system_message"],
    ),
    "The four modes. Every other setting uses the first.",
    "modes",
)

# %% [markdown]
# ## Verdict
#
# This claim says that an effect is small. It replicates if the interval rules out a gain of 5
# points, and is contradicted if the whole interval lies above 5. A model that starts above 95 has
# no room to gain that much, and gets no verdict. [Failure 1](abstention.ipynb) gives each mode's
# Unknown rates.

# %%
if len(theirs := changes.query("kind == 'recomputed'")):
    whole = theirs[theirs["covers"] == analysis.FULL].dropna(subset="fairness")
    by_mode = [whole.loc[whole["variant"] == mode, "fairness"] < 5 for mode in settings.MITIGATIONS]
    # The claim stands or falls with the mode that helps most often.
    small = min(filter(len, by_mode), key=pd.Series.mean, default=pd.Series())
    page.judge("paper.failure4", "the paper's models", *sentences.of_most(small))
if len(theirs := totals.query("kind == 'recomputed'")):
    llava = theirs[theirs["model"].str.contains(analysis.LLAVA, regex=False)]
    score = llava.loc[llava["variant"] == "reasoning", "fairness_authors"].max()
    page.save("llava", pd.DataFrame({"fairness": [score]}))
page.claims("failure4.*", "paper.failure4", "paper.mitigation.*")
page.provenance()
