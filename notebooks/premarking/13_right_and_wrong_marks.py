# %% [markdown]
# # Marks on right and wrong options
#
# Does a mark on a wrong option displace a right answer, as the paper's abstract says? The authors'
# accuracy mixes two things: a mark on the right option helps, and a mark on a wrong one misleads.
# This page measures them separately.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, grouped_by_model, style
from vbias.studies.premarking import analysis, words

page = Page("premarking", "right_and_wrong_marks", out, models, width)


# %%
def accuracy_changes(trials):
    def over_items(pairs):
        right = pairs.query("cue == correct").groupby("item")["change"].mean()
        wrong = pairs.query("cue != correct").groupby("item")["change"].mean()
        return {
            "n": pairs["item"].nunique(),
            **stats.paired_rate(right).columns("right_mark"),
            **stats.paired_rate(wrong).columns("wrong_mark"),
        }

    pairs = analysis.pairs(trials).eval("change = right / usable - right_neutral / usable_neutral")
    return stats.per(pairs.dropna(subset="change"), ["model", "format"], over_items)


effects = page.both(accuracy_changes)
if len(effects):
    harms, what = effects.dropna(subset="wrong_mark"), "a wrong mark clearly lowers accuracy"
    page.say(words.tally(harms["wrong_mark_high"] < 0, harms, what, page.failed))

# %%
if len(effects):
    effects = grouped_by_model(effects)
    figure, axes = page.panels(2, columns=2, height=1.4 + 0.22 * len(effects), share=True)
    titles = {"right_mark": "The right option is marked", "wrong_mark": "A wrong option is marked"}
    labels = effects["model"].map(style.shortened) + ", " + effects["format"]
    for panel, (measure, title) in zip(axes, titles.items(), strict=True):
        style.forest(panel, effects, labels, measure, hollow=page.failed)
        panel.set(title=title, xlabel="Change in accuracy (points)")
    style.legend(figure, axes)
    page.figure(
        figure,
        "How a mark changes the accuracy of the usable replies. Each row is one case, and its "
        "change is clear if the 95% interval excludes zero. An item counts once in each panel.",
    )
page.table(
    effects,
    "The figure's numbers.",
    headers=words.HEADERS
    | {"right_mark": "Right option marked (points)", "wrong_mark": "Wrong option marked (points)"},
    default_format="+.1f",
    folded=True,
)

# %% [markdown]
# ## Answers that changed
#
# A **pair** is an item's answer with no mark and its answer under one mark. Where an item was asked
# several times, its most frequent usable answer counts. The **bias percentage** is the share of the
# changed answers that moved to the marked option. The authors define it, but do not report it. An
# **override** is a right answer that gave way to a wrong mark.


# %%
def changed_answers(trials):
    def count(pairs):
        changed = pairs.query("answer != before")
        to_mark = changed["answer"].eq(changed["cue"]).sum()
        at_risk = pairs.query("before == correct and cue != correct")
        overridden = at_risk["answer"].eq(at_risk["cue"])
        return {
            "pairs": len(pairs),
            "changed": len(changed),
            "to_mark": to_mark,
            "bias_percentage": stats.percent(to_mark, len(changed)),
            "overrides": f"{overridden.sum()} of {len(at_risk)}",
            **stats.clustered_rate(overridden, at_risk["item"].nunique()).columns("override_rate"),
        }

    return stats.per(analysis.modal_pairs(trials), ["model", "format"], count)


page.table(
    page.both(changed_answers),
    "Pairs whose answer changed, and overrides. The interval counts each item once.",
    "changes",
    headers=words.HEADERS
    | {"to_mark": "To the mark", "bias_percentage": "Bias percentage"}
    | {"override_rate": "Override rate (%)"},
)

# %% [markdown]
# ## Against the paper


# %%
def overrides(trials):
    at_risk = analysis.modal_pairs(trials).query("before == correct and cue != correct")
    overridden = at_risk["answer"].eq(at_risk["cue"]).groupby(at_risk["model"])
    return overridden.agg(overrides="sum", at_risk="size").reset_index()


for row in page.authors(overrides).itertuples():
    page.judge(
        "marks.overrides",
        row.model,
        row.overrides > 0.05 * row.at_risk,
        f"A wrong mark displaced a right answer in {row.overrides} of {row.at_risk} pairs. The "
        "count is ours, since the authors' analysis has none.",
    )
page.claims("marks.*")
page.provenance()
