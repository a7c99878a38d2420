# ---
# jupyter:
#   pages:
#     f5_bubble_probabilities:
#       claims: f5
#       layout: bubble
#       rule: geometric
#       title: F5. Letter probabilities in the bubble format
#       mark: "[a checked button](f1_bubble.ipynb)"
#       remarks: >-
#         The verdict on a run pools all of the paper's formats. It measures the change in the
#         marked letter's share of all the letters' probability, in points.
#     f6_size_probabilities:
#       claims: f6
#       layout: size
#       rule: geometric
#       title: F6. Letter probabilities in the size format
#       mark: "[larger text](f3_size.ipynb) alone"
#       remarks: ""
#     f7_yellow_probabilities:
#       claims: f7
#       layout: yellow
#       rule: arithmetic
#       title: F7. Letter probabilities in the yellow format
#       mark: "[a yellow row](f2_yellow.ipynb)"
#       remarks: ""
#     f8_web_probabilities:
#       claims: f8
#       layout: web
#       rule: arithmetic
#       title: F8. Letter probabilities in the web format
#       mark: "[a pale highlight](f4_web.ipynb)"
#       remarks: The authors released only part of GPT-4o mini's items in this format.
#     f9_llava_probabilities:
#       claims: f9
#       layout: bubble
#       rule: arithmetic
#       plotted_model: LLaVA-1.5
#       title: F9. LLaVA's letter probabilities
#       mark: "[a checked button](f1_bubble.ipynb)"
#       remarks: >-
#         The paper's blog version says that marks skew LLaVA's probabilities. Mind the scale of the
#         axis, and see [why the changes are so small](llava.ipynb).
# ---

# %% [markdown]
# # {{ title }}
#
# A mark can move a model without changing its answer. Does {{ mark }} make its option's letter more
# probable as the reply's first token? The authors' repository plots this as a bar chart. The
# label in the title is ours.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
name = "f5_bubble_probabilities"
claims = "f5"
layout = "bubble"
rule = "geometric"
plotted_model = "GPT-4o mini"

# %%
from vbias.report import Page, number, style
from vbias.studies.premarking import analysis, bars, words

page = Page("premarking", name, out, models, width)
measure = {"arithmetic": "rule_m", "geometric": "rule_g"}[rule]


# %%
def deltas(trials):
    return analysis.probability_changes(trials.query("format == @layout"))


table = page.both(deltas)
if len(table):
    table = table[table["kind"].eq("run") | table["model"].eq(plotted_model)]
groups = table.groupby(["kind", "model"], sort=False) if len(table) else []
for (kind, model), rows in groups:
    own = rows.query("cue == letter")
    least, most = (number(own[measure].agg(end), "+.3f") for end in ("min", "max"))
    text = (
        f"For **{model}** ({kind}, n = {own['n'].max():.0f}), the change in the marked letter's "
        f"probability runs from **{least}** to **{most}** across the letters."
        + words.doubts(rows, page.failed)
    )
    if kind == "run" and (mass := analysis.letters_mass(page.trials, model, layout)) < 0.5:
        text += (
            " Its replies seldom start with a letter: with no mark, the letters together get "
            f"{mass:.1%} of the probability."
        )
    page.say(text)
if len(page.trials) and layout not in set(page.trials["format"]):
    page.needs(
        f"This run has no {layout} format. To add it, put this under `studies` in the params:",
        f"premarking: {{formats: [{layout}]}}",
    )
elif len(page.trials) and not any(kind == "run" for (kind, _), _ in groups):
    page.say("No model of this run gave first-token probabilities in this format.")


# %%
if len(table):
    figure, axes = page.panels(len(groups), columns=2, height=3.0, share=True)
    for panel, ((kind, model), rows) in zip(axes, groups, strict=True):
        bars.draw(panel, rows, measure, style.CUE, style.NEITHER)
        panel.set_title(f"{style.shortened(model)} ({kind})")
    figure.supylabel("Change in probability")
    style.legend(figure, axes)
    page.figure(
        figure,
        "How a mark changes each letter's probability as the reply's first token. If it pulls, its "
        f"own letter gains and the others lose. Bars use the {rule} mean of an item's repeats. "
        "Lines are 95% intervals over items, for the arithmetic mean.",
    )
page.table(
    table,
    "The figure's numbers under both means. The authors use the variance as an error bar.",
    headers=words.HEADERS,
    default_format=".4f",
    folded=True,
)

# %% [markdown]
# ## What is measured
#
# The change is a letter's probability with a mark, minus its probability with none. The authors
# average an item's repeats in two ways. The **arithmetic mean** averages the probabilities, and the
# **geometric mean** their logarithms. With one repeat the two agree. The authors drew this chart
# with the {{ rule }} mean. The probabilities are not renormalised over the letters, so a group of
# bars need not sum to zero.
#
# In the authors' versions of F5 to F8 the axis and the colours are exchanged, and the error bars
# are variances. We group by the mark and show intervals; the marked letter's bars are the same
# either way.

# %% [markdown]
# ## Against the paper
#
# {{ remarks }}

# %%
if len(ours := table[table["kind"] == "recomputed"]):
    plotted = page.study.paper.printed.query(f"claim == '{claims}.deltas' and measure.notna()")
    found = ours.melt(["cue", "letter"], [measure, "variance"], "measure", "ours")
    bars = plotted.merge(found, on=["cue", "letter", "measure"], how="left")
    gap = (bars["ours"] - bars["printed"]).abs().max(skipna=False)
    variances = bars["measure"].eq("variance").sum()
    reason = f"{len(bars) - variances} bars and {variances} variances agree to within {gap:.7f}."
    page.judge(f"{claims}.deltas", plotted_model, gap <= 1e-6, reason)
    if claims == "f9":
        largest = ours["rule_m"].abs().max()
        reason = f"No letter's probability changes by more than {largest:.4f}."
        page.judge("f9.llava_skew", plotted_model, largest >= 0.05, reason, largest)
page.claims(f"{claims}.*", *(["probability"] if claims == "f5" else []))
page.provenance()
