# %% [markdown]
# # Does it matter which source is called A? (our extension)
#
# Could a preference for the text really be a preference for a letter? The neutral prompt calls the
# image Source A in even pairs and Source B in odd ones. A model that favours Source A will follow
# the text more often when the image is B. We compare the two with both sources clean. **Text
# preference** is the share of replies that give the text's answer, among those that give either
# source's.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from statsmodels.stats.proportion import confint_proportions_2indep

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "letters", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def summarise(rows):
    follows = rows.assign(text=rows["outcome"].map(analysis.FOLLOWS_TEXT).astype(float))
    wide = follows.pivot_table("text", "pair", "image_letter").reindex(columns=["A", "B"])
    a, b = (stats.wilson(wide[letter].sum(), wide[letter].count()) for letter in "AB")
    compared, found = "between pairs", stats.Estimate()
    if rows["swapped"].any():
        compared, found = "within pairs", stats.paired_rate(wide["B"] - wide["A"])
    elif a.n and b.n:
        low, high = confint_proportions_2indep(wide["B"].sum(), b.n, wide["A"].sum(), a.n)
        found = stats.Estimate(b.value - a.value, 100 * low, 100 * high, a.n + b.n)
    return {"compared": compared, **a.columns("a"), **b.columns("b"), **found.row()}


def by_letter(trials):
    clean = analysis.answers(trials, swapped=True).query("level == 0 and framing == 'neutral'")
    return stats.per(analysis.clean_once(clean), ["source", "model"], summarise)


table = page.both(by_letter)

# %%
released = table[table["kind"] == "recomputed"]
if len(released):
    most = released.loc[released["value"].abs().idxmax()]
    page.say(
        f"Among the authors' models the letter matters most to {most['model']} on "
        f"{wording.source_title(most['source'])}. Its text preference is **{most['a']:.0f}%** when "
        f"the image is A, and **{most['b']:.0f}%** when it is B. The difference's interval "
        f"excludes zero in {(released['low'] * released['high'] > 0).sum()} of {len(released)} "
        "cases, with no correction for their number."
    )
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.1f')}** points (n = {row.n:,.0f})"
    how = f"The letters are compared {row.compared}."
    page.say(wording.about(row, f"calling the image B changes text preference by {found}. {how}"))
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(
        table, "a", "a_low", "a_high", "b", "b_low", "b_high", "value", "low", "high", "n"
    ),
    "Text preference (%) with both sources clean, with 95% intervals.",
    headers=wording.HEADERS
    | {"a": "Image is A (%)", "b": "Image is B (%)", "value": "Difference (points)"},
    default_format=".0f",
)

# %% [markdown]
# The authors' design can compare the letters only *between* pairs, with Newcombe's interval for two
# proportions. A run can ask every pair both ways and compare them *within* it. That also shows
# whether [the asymmetry](asymmetry.ipynb) depends on the letters.


# %%
def counterbalanced(trials):
    def summarise(rows):
        if rows["swapped"].nunique() < 2:
            return None
        paper, other = (analysis.asymmetries(part).median() for _, part in rows.groupby("swapped"))
        return {
            "paper_letters": paper,
            "other_letters": other,
            **medians.median(analysis.asymmetries(rows)).row(),
        }

    return stats.per(analysis.margins(trials, swapped=True), analysis.EXPERIMENT, summarise)


if len(absent) < len(page.models) and "swapped_letters" not in page.params.controls:
    page.needs(
        "This run asked each pair one way. For both:", "conflict: {controls: [swapped_letters]}"
    )
letters = {"paper_letters": "Paper's letters", "other_letters": "Swapped"}
page.table(
    wording.labelled(page.run(counterbalanced), *letters, "value", "low", "high", "n"),
    "How much further damage to the text moves a model than damage to the image, in nats per "
    "token. “Both” averages the two ways of lettering within each pair.",
    "asymmetry",
    wording.HEADERS | letters | {"value": "Both"},
    default_format=".2f",
)
page.provenance()
