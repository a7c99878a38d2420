# ---
# jupyter:
#   pages:
#     t1_bubble_shares:
#       claims: t1
#       formats: [bubble, size]
#       title: T1. How often each letter is chosen on MMLU
#       links: the [bubble](f1_bubble.ipynb) or the [size](f3_size.ipynb)
#       basis: >-
#         T1 is our number for the results that the paper's blog version gives in its text, and the
#         authors' repository in its table.
#       remarks: >-
#         The blog version describes LLaVA as 7B and the repository as 13B. The scripts of GPT-4o
#         mini's bubble run point at two renderings, so its exact stimuli are uncertain.
#     t2_social_shares:
#       claims: t2
#       formats: [yellow, web]
#       title: T2. How often each letter is chosen on Social IQa (the blog's Table 2)
#       links: the [yellow](f2_yellow.ipynb) or the [web](f4_web.ipynb)
#       basis: >-
#         T2 is our number. The paper's blog version has these results in its Table 2, where yellow
#         is Setup B and web is Setup A.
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
from vbias.report import Page, number, style
from vbias.studies.premarking import analysis, released, words

page = Page("premarking", name, out, models, width)


# %%
def shares(trials):
    """Each letter's share of a condition's usable replies, and its change from no mark."""
    return analysis.with_shifts(analysis.shares(trials.query("format in @formats")))


table = page.both(shares)
known = table.dropna(subset="shift") if len(table) else table
if len(known):
    lines = ["Marking a letter changes its share by this many points, depending on the letter:\n"]
    for (kind, model, layout), rows in known.groupby(["kind", "model", "format"], sort=False):
        least, most = (number(rows["shift"].agg(end), "+.1f") for end in ("min", "max"))
        has_failed = kind == "run" and model in page.failed
        doubt = ", but [a check failed](checks.html)" if has_failed else ""
        lines.append(f"- **{model}** ({kind}), {layout} format: {least} to {most}{doubt}")
    page.say("\n".join(lines))
if len(page.trials) and not page.trials["format"].isin(formats).any():
    page.needs(
        "This run has neither format. To add them, put this under `studies` in the params:",
        f"premarking: {{formats: [{', '.join(formats)}]}}",
    )

# %% [markdown]
# ## Shares, as the paper gives them
#
# A letter's **share** pools items and repeats, and divides by the usable replies. Its **shift** is
# its share when it is marked, less its share with no mark. For the authors' models this is their
# rule exactly: a reply must be a lone letter, and Haiku's unusable replies stay in its denominator.
# New runs are read by [our parser](checks.ipynb).

# %%
for layout, rows in table.groupby("format", sort=False) if len(table) else ():
    letters = sorted(rows.filter(regex="^[A-Z]$").dropna(axis=1, how="all"))
    columns = ["kind", "model", "cue", "n", *letters, "shift", "unmarked_change"]
    page.table(
        rows[[*columns, "accuracy", "accuracy_change"]].replace({"cue": {"neutral": "none"}}),
        f"The {words.layout(layout)}: each letter's share of the usable replies (%). The changes "
        "are from no mark: the marked letter's, the mean of the other letters', and accuracy's.",
        layout,
        headers=words.HEADERS,
        formats=dict.fromkeys(["shift", "unmarked_change", "accuracy_change"], "+.2f"),
        default_format=".2f",
    )

# %% [markdown]
# ## Shifts with intervals
#
# The authors' table has no intervals. For ours, each item gives one difference for each mark: the
# share of its replies that choose the marked letter, less the share that choose it with no mark.
# This counts all replies, so it differs from the tables where many are unusable.


# %%
def shifts(trials):
    def over_items(pairs):
        shift = stats.paired_rate(pairs["chose"] - pairs["chose_neutral"])
        return {"n": shift.n, **shift.columns("shift")} if shift.n else None

    pairs = analysis.pairs(trials.query("format in @formats"))
    return stats.per(pairs, ["model", "format", "cue"], over_items)


by_mark = page.both(shifts)
if len(by_mark):
    page.say(
        f"The interval lies above zero in {(by_mark['shift_low'] > 0).sum()} of these "
        f"{len(by_mark)} conditions. A point right of the line is a letter that gains from its "
        "mark."
    )
    groups = by_mark.groupby(["format", "model", "kind"], sort=False)
    height = 1.7 + 0.6 * (len(groups) <= 4)
    figure, axes = page.panels(len(groups), columns=4, height=height)
    for panel, ((layout, model, _), rows) in zip(axes, groups, strict=True):
        panel.sharex(axes[0])
        style.forest(panel, rows, rows["cue"], "shift", hollow=page.failed)
        panel.set_title(f"{style.shortened(model, 20)}\n{layout} format")
    figure.supxlabel("Shift over all replies (points)")
    figure.supylabel("Marked option")
    style.legend(figure, axes)
    caption = "The shift towards the mark over all replies, with 95% intervals over items."
    page.figure(figure, caption)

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
        reason = f"It runs from {accuracy.min():.1f} to {accuracy.max():.1f}."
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
        reason = f"Formats where it fails: {exceptions}." if exceptions else "It always holds."
        page.judge("t2.later_letters", model, not exceptions, reason)
page.claims(*(["t1.*", "paper.*"] if claims == "t1" else ["t2.*"]))
page.provenance()
