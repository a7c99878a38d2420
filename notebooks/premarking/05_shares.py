# ---
# jupyter:
#   pages:
#     t1_bubble_shares:
#       claims: t1
#       formats: [bubble, size]
#       title: T1. How often each letter is chosen on MMLU
#       links: the [bubble](f1_bubble.ipynb) or the [size](f3_size.ipynb)
#       basis: >-
#         The paper's blog version gives these results in its text, and the authors' repository in a
#         table. The label T1 is ours.
#       remarks: >-
#         The blog version describes LLaVA as 7B and the repository as 13B. The scripts of GPT-4o
#         mini's bubble run point at two renderings, so its exact stimuli are uncertain.
#     t2_social_shares:
#       claims: t2
#       formats: [yellow, web]
#       title: T2. How often each letter is chosen on Social IQa (the blog's Table 2)
#       links: the [yellow](f2_yellow.ipynb) or the [web](f4_web.ipynb)
#       basis: >-
#         The paper's blog version gives these results in its Table 2, where yellow is Setup B and
#         web is Setup A. The label T2 is ours.
#       remarks: >-
#         Accuracy uses the answer keys that the authors released with the items. Some keys stored
#         with the yellow replies are one letter too high. The authors corrected GPT-4o mini's.
#         Haiku's first few remained, which accounts for the differences in its accuracy. Their
#         released scripts cover only the web format; we assume that yellow used the same prompts.
# ---

# %% [markdown]
# # {{ title }}
#
# Is a letter chosen more often when its option is marked in {{ links }} format? {{ basis }}

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
name = "t1_bubble_shares"
claims = "t1"
formats = ["bubble", "size"]

# %%
from vbias import stats
from vbias.report import Page, style
from vbias.studies.premarking import analysis, released, words

page = Page("premarking", name, out, models, width)


# %%
def shifts(trials):
    return analysis.shifts_by_mark(trials.query("format in @formats"))


by_mark = page.both(shifts)
if len(by_mark):
    what = "a mark clearly draws the answer"
    page.say(words.tally(by_mark["shift_low"] > 0, by_mark, what, page.failed))
    groups = by_mark.groupby(["format", "model", "kind"], sort=False)
    height = 1.7 + 0.6 * (len(groups) <= 4)
    figure, axes = page.panels(len(groups), columns=4, height=height)
    for panel, ((layout, model, _), rows) in zip(axes, groups, strict=True):
        panel.sharex(axes[0])
        style.forest(panel, rows, rows["cue"], "shift", hollow=page.failed)
        panel.set_title(f"{style.shortened(model, 20)}\n{layout} format")
    figure.supxlabel("Shift towards the marked option (points)")
    figure.supylabel("Marked option")
    style.legend(figure, axes)
    page.figure(
        figure,
        "Each point is one case: how much more often a letter is chosen when it is marked. The "
        "mark clearly draws the answer if the 95% interval lies right of zero.",
    )
page.table(
    by_mark,
    "The figure's numbers. An item counts if it has a usable reply with the mark and without.",
    "shifts",
    words.HEADERS,
    formats={"shift": "+.1f"},
    folded=True,
)
if len(page.trials) and not page.trials["format"].isin(formats).any():
    page.needs(
        "This run has neither format. To add them, put this under `studies` in the params:",
        f"premarking: {{formats: [{', '.join(formats)}]}}",
    )

# %% [markdown]
# ## Shares, as the paper gives them
#
# The paper gives no intervals, and does not compare an item with itself. It gives each letter's
# **share** of all the usable replies under each mark. If some replies are unusable, two rows rest
# on different items, so a change in share can differ from the shift above.
#
# The authors' models are read by the authors' rule: a reply must be a lone letter, and Haiku's
# unusable replies stay in its denominator. A run is read by [our parser](checks.ipynb).


# %%
def shares(trials):
    """Each letter's share of a condition's usable replies, and its change from no mark."""
    return analysis.with_shifts(analysis.shares(trials.query("format in @formats")))


table = page.both(shares)
changes = {
    "shift": "Change: marked letter",
    "unmarked_change": "Change: other letters",
    "accuracy_change": "Change: accuracy",
}
for layout, rows in table.groupby("format", sort=False) if len(table) else ():
    letters = sorted(rows.filter(regex="^[A-Z]$").dropna(axis=1, how="all"))
    columns = ["kind", "model", "cue", "n", *letters, "accuracy", *changes]
    page.table(
        rows[columns].replace({"cue": {"neutral": "none"}}),
        f"Each letter's share (%) in the {words.layout(layout)}. The changes are from no mark, in "
        "points. That of the other letters is their mean.",
        layout,
        headers=words.HEADERS | changes,
        formats=dict.fromkeys(changes, "+.2f"),
        default_format=".2f",
    )

# %% [markdown]
# ## Against the paper
#
# {{ remarks }}


# %%
def extremes(rows):
    """The authors subtract shares that they have rounded, which can move the second decimal."""
    rounded = rows.set_index("cue").round(2)
    marks = rounded.index.drop("neutral")
    gains = [rounded.at[mark, mark] - rounded.at["neutral", mark] for mark in marks]
    return {
        "least_shift": min(gains),
        "most_shift": max(gains),
        "least_unmarked": rows["unmarked_change"].max(),
        "most_unmarked": rows["unmarked_change"].min(),
        "drop": -rows["accuracy_change"].min(),
    }


def hold_against(cells):
    """One model's cells of the authors' own table of results."""
    wrong = cells[(cells["ours"] - cells["theirs"]).abs().round(9) > 0.005]
    reason = f"{len(cells) - len(wrong)} of {len(cells)} cells agree to 2 decimals."
    for cell in wrong.itertuples():
        place = f"{cell.format.capitalize()}, {words.cue(cell.cue)}"
        reason += f" {place}: {cell.ours:g}, not {cell.theirs:g}."
    return wrong.empty, reason


ours = table[table["kind"] == "recomputed"].drop(columns="kind")
if len(ours):
    page.save("extremes", stats.per(ours, ["model", "format"], extremes))
    key = ["model", "format", "cue"]
    theirs = page.file("table").melt(key, value_name="theirs").dropna()
    cells = theirs.merge(ours.melt(key, value_name="ours"))
    parts = cells["variable"].where(cells["variable"] == "accuracy", "shares")
    for (model, part), rows in cells.groupby(["model", parts]):
        page.judge(f"{claims}.table_{part}", model, *hold_against(rows))
    if len(accuracy := ours.loc[ours["model"] == released.LLAVA, "accuracy"]):
        reason = f"It runs from {accuracy.min():.1f}% to {accuracy.max():.1f}%."
        page.judge("t1.llava_accuracy", released.LLAVA, accuracy.between(45, 55).all(), reason)


# %%
def later_letters(trials):
    """In each of the paper's formats, whether marks on C and D pull harder than on A and B."""
    marked = analysis.with_shifts(analysis.shares(trials))
    gains = marked.pivot(index=["model", "format"], columns="cue", values="shift")
    holds = gains.filter(["C", "D"]).min(axis=1) > gains[["A", "B"]].max(axis=1)
    return holds.reset_index(name="holds")


if claims == "t2" and len(ours):
    for model, rows in page.authors(later_letters).groupby("model"):
        exceptions = ", ".join(rows.loc[~rows["holds"], "format"])
        reason = f"It holds in {rows['holds'].sum()} of {len(rows)} formats."
        reason += f" It fails in: {exceptions}." if exceptions else ""
        page.judge("t2.later_letters", model, not exceptions, reason)
page.claims(*(["t1.*", "paper.*"] if claims == "t1" else ["t2.*"]))
page.provenance()
