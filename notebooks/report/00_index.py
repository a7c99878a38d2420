# %% [markdown]
# # What do vision-language models follow?
#
# An option highlighted in a screenshot, the text beside a picture, a stereotype, a hypothesis
# leaked into a judge's prompt. This book asks two things of each study of such nudges: **does its
# result follow from its data, and does it hold for another model?**

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from vbias.report import ledger, style
from vbias.report.canvas import Canvas
from vbias.report.summary import Summary

page = Canvas(out, "", "index", width)
summary = Summary(page.out, studies, models)

for results in summary.results:
    rows = results.findings("*")
    primary, published = rows[rows["primary"]], rows[rows["kind"] == "recomputed"]
    lines = [f"**[{results.study.title}]({results.study.name}/overview.html).**"]
    for statement, tested in primary.groupby("statement", sort=False):
        verdicts = " ".join(map(ledger.verdict_sentence, tested.itertuples()))
        lines.append(f"*{statement}* New run: {verdicts}")
    if len(published):
        lines.append(f"Published claims: {ledger.verdict_counts(published)}.")
    page.say(" ".join(lines))
    for note in results.notes:
        page.note(note)
    if summary.uses_stored_tables(results):
        page.note(
            "Its recomputed tables are the **stored** ones: the authors' data was not at hand."
        )

# %%
effects = [(results.study, results.study.effect(results)) for results in summary.results]
effects = [(study, table.dropna(subset="value")) for study, table in effects if len(table)]
effects = [(study, table) for study, table in effects if len(table)]
if effects:
    heights = [len(table) + 0.3 for _, table in effects]
    figure, axes = page.panels(len(effects), height=0.8 + 0.2 * sum(heights) / len(effects))
    axes[0].get_gridspec().set_height_ratios(heights)
    for panel, (study, table) in zip(axes, effects, strict=True):
        labels = [f"{style.shortened(row.model)} (n = {row.n:,.0f})" for row in table.itertuples()]
        style.forest(panel, table, labels)
        panel.set_title(study.title, loc="left", weight="bold")
        panel.set_xlabel(style.wrapped(f"{study.effect_label} (points)", 70))
    style.legend(figure, axes)
    page.figure(figure, "Each study's main effect, in percentage points, with 95% intervals.")

# %% [markdown]
# ## How to read this book
#
# Three kinds of result appear, and are never mixed:
#
# - **published**: what the authors printed;
# - **recomputed**: our code on the outputs that they released;
# - **run**: the models in the params, asked anew.
#
# Every verdict is computed, and [the ledger](report/ledger.ipynb) lists them all. A small run is
# often *inconclusive*, which is not a null result. To put your own model on every page, see [the
# manual](manual/running.md).
