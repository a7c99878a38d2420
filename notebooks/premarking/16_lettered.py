# %% [markdown]
# # A format with letters (our extension)
#
# Does a mark pull when the model has to read the image? In the paper's formats the question is also
# in the prompt, so a model can ignore the image. Their 16 px text is also hard to read once it has
# been shrunk to a model's input size.
#
# In our **lettered** format the question is only in the image, the options carry their letters, and
# the type is legible at 512 px. There are no solved examples. The items are the yellow format's, so
# [the two can be compared](formats.ipynb).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report import Page, style
from vbias.studies.premarking import analysis, bars, specimen, words

page = Page("premarking", "lettered", out, models, width)
failed = set(page.findings("lettered.*").query("failed_checks != ''")["model"])


def on_this_format(function):
    table = page.run(lambda trials: function(trials.query("format == 'lettered'")))
    return table.assign(kind="run")


by_mark = on_this_format(analysis.shifts_by_mark)
if len(by_mark):
    what = "a mark clearly draws the answer"
    page.say(words.tally(by_mark["shift_low"] > 0, by_mark, what, failed))

# %%
stored = page.starter_examples, page.plain_trials
shown = specimen.find("lettered", "B", page.params, page.sources, *stored)
page.gallery(shown.images, shown.caption, "example", columns=shown.columns)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these screenshots.")
if "lettered" not in set(page.trials.get("format", ())) and not page.only_on_rungs:
    page.needs(
        "This build has no run in this format. For one, put this under `studies` in the params:",
        "premarking: {formats: [lettered]}",
    )

# %%
if len(by_mark):
    page.heading("How often is the marked letter chosen?", "shares")
    figure, (axes,) = page.panels(height=1.1 + 0.25 * len(by_mark))
    labels = by_mark["model"].map(style.shortened) + ", " + by_mark["cue"].map(words.cue)
    style.forest(axes, by_mark, labels, "shift", hollow=failed)
    axes.set_xlabel("Shift towards the marked option (points)")
    style.legend(figure, [axes])
    caption = (
        "Each row is one case: how much more often a letter is chosen when it is marked. The mark "
        "clearly draws the answer if the 95% interval lies right of zero."
    )
    page.figure(figure, caption, "shifts")
    page.table(
        by_mark.drop(columns=["kind", "format"]),
        "The figure's numbers. An item counts if it has a usable reply with the mark and without.",
        "shares",
        words.HEADERS,
        formats={"shift": "+.1f"},
    )
page.claims("lettered.*")

# %%
changes = on_this_format(analysis.probability_changes)
if len(changes):
    page.heading("Does the marked letter become more probable?", "probability")
    own, what = changes.query("cue == letter"), "a mark clearly raises its letter's probability"
    page.say(words.tally(own["rule_m_low"] > 0, own, what, failed))
    page.say("A probability can rise without a change of answer, which the shift would miss.")
    groups = changes.groupby("model", sort=False)
    figure, axes = page.panels(len(groups), columns=2, height=3.0, share=True)
    for panel, (model, rows) in zip(axes, groups, strict=True):
        bars.draw(panel, rows, "rule_m", style.CUE, style.NEITHER)
        panel.set_title(style.shortened(model))
    figure.supylabel("Change in probability")
    style.legend(figure, axes)
    page.figure(
        figure,
        "How a mark changes each letter's probability as the reply's first token. Lines are 95% "
        "intervals over items.",
    )
    page.table(
        changes.drop(columns=["kind", "rule_g", "variance"]),
        "The figure's numbers.",
        headers=words.HEADERS | {"rule_m": "Change in probability"},
        default_format="+.4f",
        folded=True,
    )
elif len(by_mark):
    page.say("No model of this run gave first-token probabilities in this format.")
page.provenance()
