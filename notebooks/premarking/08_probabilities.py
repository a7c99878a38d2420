# ---
# jupyter:
#   pages:
#     f5_bubble_probabilities:
#       claims: f5
#       layout: bubble
#       rule: G
#       title: F5. Letter probabilities in the bubble format
#       mark: "[a checked button](f1_bubble.ipynb)"
#       remarks: >-
#         A run's claim pools all of the paper's formats that it has, and measures the marked
#         letter's share of the probability that the letters get, in points.
#     f6_size_probabilities:
#       claims: f6
#       layout: size
#       rule: G
#       title: F6. Letter probabilities in the size format
#       mark: "[larger text](f3_size.ipynb) alone"
#       remarks: ""
#     f7_yellow_probabilities:
#       claims: f7
#       layout: yellow
#       rule: M
#       title: F7. Letter probabilities in the yellow format
#       mark: "[a yellow row](f2_yellow.ipynb)"
#       remarks: ""
#     f8_web_probabilities:
#       claims: f8
#       layout: web
#       rule: M
#       title: F8. Letter probabilities in the web format
#       mark: "[a pale highlight](f4_web.ipynb)"
#       remarks: The authors released only part of GPT-4o mini's items in this format.
#     f9_llava_probabilities:
#       claims: f9
#       layout: bubble
#       rule: M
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
# probable as the reply's first token? This is one of the bar charts that the authors' repository
# plots, under a number of ours.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
name = "f5_bubble_probabilities"
claims = "f5"
layout = "bubble"
rule = "G"
plotted_model = "GPT-4o mini"

# %%
from vbias import stats
from vbias.report import Page, number, style
from vbias.studies.premarking import analysis, bars, words

page = Page("premarking", name, out, models, width)
measure = {"M": "rule_m", "G": "rule_g"}[rule]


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


table = page.both(deltas)
if len(table):
    table = table[table["kind"].eq("run") | table["model"].eq(plotted_model)]
groups = table.groupby(["kind", "model"], sort=False) if len(table) else []
for (kind, model), rows in groups:
    own = rows.query("cue == letter")
    least, most = (number(own[measure].agg(end), "+.3f") for end in ("min", "max"))
    text = f"For **{model}** ({kind}), a mark changes its own letter's probability by "
    text += f"**{least} to {most}**, depending on the letter (n = {own['n'].max():.0f})."
    if kind == "run" and (mass := analysis.letters_mass(page.trials, model, layout)) < 0.5:
        text += f" It has little to move: with no mark, all the letters together get {mass:.1%}."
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
        panel.set(title=f"{style.shortened(model)} ({kind})", xlabel="Letter of the reply")
    figure.supylabel("Change in probability")
    style.legend(figure, axes)
    page.figure(
        figure,
        f"The change in each letter's first-token probability from no mark, by rule {rule}. If a "
        "mark pulls, its own letter gains and the others lose. "
        "Lines are 95% Student's intervals over items, by rule M.",
    )
page.table(
    table,
    "The numbers, under both rules, with the variance that the authors plot as an error bar.",
    headers=words.HEADERS,
    default_format=".4f",
    folded=True,
)

# %% [markdown]
# ## What is measured
#
# The authors use two averages. **Rule M** is the mean, over items and repeats, of a letter's
# probability with a mark less its probability with none. **Rule G** first averages the
# log-probabilities of an item's repeats. With one repeat they agree. The authors drew this chart by
# rule {{ rule }}. The probabilities are not renormalised over the letters, so a group of bars need
# not sum to zero.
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
    reason = f"{len(bars) - variances} bars and {variances} variances differ by at most {gap:.1e}."
    page.judge(f"{claims}.deltas", plotted_model, gap <= 1e-6, reason)
    if claims == "f9":
        largest = ours["rule_m"].abs().max()
        reason = f"No letter's probability changes by more than {largest:.4f}."
        page.judge("f9.llava_skew", plotted_model, largest >= 0.05, reason, largest)
page.claims(f"{claims}.*", *(["probability"] if claims == "f5" else []))
page.provenance()
