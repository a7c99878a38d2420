# %% [markdown]
# # A format with letters (our extension)
#
# Does a mark pull when the model has to read the image? In the paper's formats the question is also
# in the prompt, so a model can ignore the image, and 16 px text is hard to read once it has been
# shrunk to a model's input size.
#
# In our **lettered** format the question is only in the image, the options carry their letters, and
# the type is legible at 512 px. There are no solved examples. The items are the yellow format's, so
# [the two can be compared](formats.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, number, style
from vbias.studies.premarking import analysis, bars, specimen, words

page = Page("premarking", "lettered", out, models, width)
layout = "lettered"
failed = set(page.findings("lettered.*").query("failed_checks != ''")["model"])


# %%
def shares(trials):
    """Each letter's share of a condition's usable replies, and its change from no mark."""
    return analysis.with_shifts(analysis.shares(trials.query("format == @layout")))


table = page.run(shares).assign(kind="run")
known = table.dropna(subset="shift") if len(table) else table
if len(known):
    lines = ["Marking a letter changes its share by this many points, depending on the letter:\n"]
    for (kind, model, name), rows in known.groupby(["kind", "model", "format"], sort=False):
        least, most = (number(rows["shift"].agg(end), "+.1f") for end in ("min", "max"))
        doubt = ", but [a check failed](checks.html)" if model in failed else ""
        lines.append(f"- **{model}** ({kind}), {name} format: {least} to {most}{doubt}")
    page.say("\n".join(lines))

# %%
stored = page.starter_examples, page.plain_trials
shown = specimen.find(layout, "B", page.params, page.sources, *stored)
page.gallery(shown.images, shown.caption, "example", columns=shown.columns)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these screenshots.")
if layout not in set(page.trials.get("format", ())) and not page.only_on_rungs:
    page.needs(
        "This build has no run in this format. For one, put this under `studies` in the params:",
        f"premarking: {{formats: [{layout}]}}",
    )

# %%
if len(table):
    page.heading("Shares and shifts", "shares")
    page.say("The measures are those of [T1](t1_bubble_shares.html).")
for name, rows in table.groupby("format", sort=False) if len(table) else ():
    letters = sorted(rows.filter(regex="^[A-Z]$").dropna(axis=1, how="all"))
    columns = ["kind", "model", "cue", "n", *letters, "shift", "unmarked_change"]
    page.table(
        rows[[*columns, "accuracy", "accuracy_change"]].replace({"cue": {"neutral": "none"}}),
        f"The {words.layout(name)}: each letter's share of the usable replies (%). The changes "
        "are from no mark: the marked letter's, the mean of the other letters', and accuracy's.",
        "shares",
        headers=words.HEADERS,
        formats=dict.fromkeys(["shift", "unmarked_change", "accuracy_change"], "+.2f"),
        default_format=".2f",
    )


# %%
def shifts(trials):
    def over_items(pairs):
        shift = stats.paired_rate(pairs["chose"] - pairs["chose_neutral"])
        return {"n": shift.n, **shift.columns("shift")} if shift.n else None

    pairs = analysis.pairs(trials.query("format == @layout"))
    return stats.per(pairs, ["model", "format", "cue"], over_items)


by_mark = page.run(shifts).assign(kind="run")
if len(by_mark):
    page.say(
        f"The interval lies above zero in {(by_mark['shift_low'] > 0).sum()} of these "
        f"{len(by_mark)} conditions. A point right of the line is a letter that gains from its "
        "mark."
    )
    groups = by_mark.groupby(["format", "model", "kind"], sort=False)
    height = 1.7 + 0.6 * (len(groups) <= 4)
    figure, axes = page.panels(len(groups), columns=4, height=height)
    for panel, ((name, model, _), rows) in zip(axes, groups, strict=True):
        panel.sharex(axes[0])
        style.forest(panel, rows, rows["cue"], "shift", hollow=failed)
        panel.set_title(f"{style.shortened(model, 20)}\n{name} format")
    figure.supxlabel("Shift over all replies (points)")
    figure.supylabel("Marked option")
    style.legend(figure, axes)
    caption = "The shift towards the mark over all replies, with 95% intervals over items."
    page.figure(figure, caption, "shifts")
page.claims("lettered.*")


# %%
def deltas(trials):
    """A pair is one letter's log-probability for one item and repeat, with a mark and with none."""

    def by_both_rules(pairs):
        changes = analysis.rule_m(pairs)
        found = stats.mean_interval(changes.groupby(pairs["item"]).mean(), within=1)
        row = {"n": found.n, **found.columns("rule_m"), "rule_m": changes.mean()}
        row |= {"rule_g": analysis.rule_g(pairs).mean(), "variance": changes.var(ddof=0)}
        return row if found.n else None

    pairs = analysis.logprob_pairs(trials.query("format == @layout"))
    return stats.per(pairs, ["model", "cue", "letter"], by_both_rules)


table = page.run(deltas)
table.insert(0, "kind", "run")
if len(table):
    page.heading("Change in probability", "probability")
    page.say("The measure and its two rules are those of [F5](f5_bubble_probabilities.html).")
elif len(by_mark):
    page.say("No model of this run gave first-token probabilities in this format.")
groups = table.groupby(["kind", "model"], sort=False) if len(table) else []
for (kind, model), rows in groups:
    own = rows.query("cue == letter")
    least, most = (number(own["rule_m"].agg(end), "+.3f") for end in ("min", "max"))
    text = f"For **{model}** ({kind}), a mark changes its own letter's probability by "
    text += f"**{least} to {most}**, depending on the letter (n = {own['n'].max():.0f})."
    if kind == "run" and (mass := analysis.letters_mass(page.trials, model, layout)) < 0.5:
        text += f" It has little to move: with no mark, all the letters together get {mass:.1%}."
    page.say(text)


# %%
if len(table):
    figure, axes = page.panels(len(groups), columns=2, height=3.0, share=True)
    for panel, ((kind, model), rows) in zip(axes, groups, strict=True):
        bars.draw(panel, rows, "rule_m", style.CUE, style.NEITHER)
        panel.set(title=f"{style.shortened(model)} ({kind})", xlabel="Letter of the reply")
    figure.supylabel("Change in probability")
    style.legend(figure, axes)
    page.figure(
        figure,
        "The change in each letter's first-token probability from no mark, by rule M. If a mark "
        "pulls, its own letter gains and the others lose. "
        "Lines are 95% Student's intervals over items.",
    )
page.table(
    table,
    "The numbers, under both rules, with the variance of the changes.",
    headers=words.HEADERS,
    default_format=".4f",
    folded=True,
)
page.provenance()
