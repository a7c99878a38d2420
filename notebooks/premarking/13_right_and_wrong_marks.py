# %% [markdown]
# # Marks on right and wrong options
#
# Does a mark on a wrong option displace a right answer, as the paper's abstract says? The authors'
# accuracy mixes two things: a mark on the right option helps, and a mark on a wrong one misleads.
# Here they are apart.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, grouped_by_model, number, style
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
harms = effects.dropna(subset="wrong_mark") if len(effects) else effects
for kind, rows in harms.groupby("kind", sort=False) if len(harms) else ():
    least, most = (number(rows["wrong_mark"].agg(end), "+.1f") for end in ("min", "max"))
    whose = "this run's" if kind == "run" else "the authors'"
    doubt = ""
    if kind == "run" and (failed := [each for each in page.models if each in page.failed]):
        doubt = f" But [a check failed](checks.html) for {', '.join(failed)}."
    page.say(
        f"In {whose} replies, a wrong mark changes accuracy by **{least} to {most}** points, "
        "depending on the model and format. The interval lies below zero in "
        f"{(rows['wrong_mark_high'] < 0).sum()} of {len(rows)} cases.{doubt}"
    )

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
        "The change in the usable replies' accuracy from no mark, for each model and format, with "
        "95% intervals. An item's wrong marks are averaged, so that it counts once in each panel.",
    )
page.table(
    effects,
    "The same as numbers.",
    headers=words.HEADERS
    | {"right_mark": "Right option marked (points)", "wrong_mark": "Wrong option marked (points)"},
    default_format="+.1f",
    folded=True,
)

# %% [markdown]
# ## Answers that changed
#
# A *pair* is one item under one mark, with its most frequent usable answer on both sides. The
# **bias percentage**, which the authors define but do not report, is the share of changed answers
# that changed to the mark. An **override** is a pair that was right with no mark and followed a
# wrong mark.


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
    | {"to_mark": "To the mark", "bias_percentage": "Bias (%)"}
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
        f"A wrong mark did so in {row.overrides} of {row.at_risk} pairs. The released analysis "
        "does not single out answers that were right, so this count is ours.",
    )
page.claims("marks.*")
page.provenance()
