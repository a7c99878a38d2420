# %% [markdown]
# # Table 12. How the prompt's wording changes the asymmetry
#
# Do models follow the text because the prompt points to it? The **original** prompt calls the text
# "Problem" and never mentions the image. The **neutral** prompt presents both as sources. [Here are
# both](examples.ipynb), word for word.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "framing", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def change(trials):
    def summarise(rows):
        each = pd.DataFrame(
            {name: analysis.asymmetries(part) for name, part in rows.groupby("framing")}
        )
        each = each.reindex(columns=["original", "neutral"]).dropna()
        if each.empty:
            return None
        return {
            **medians.median(each["original"]).columns("original"),
            "neutral": each["neutral"].median(),
            **medians.median(each["neutral"] - each["original"], medians.PAPER_RESAMPLES).row(),
        }

    return stats.per(
        analysis.margins(analysis.without_charts(trials)), ["source", "model"], summarise
    )


table = page.both(change)
released = table[table["kind"] == "recomputed"]
if len(released):
    kept = (released["original"] * released["neutral"] > 0).sum()
    most = released.loc[released["value"].abs().idxmax()]
    page.say(
        "In the authors' outputs, the asymmetry has the same sign under both prompts in "
        f"**{kept} of {len(released)}** cases. It changes most for {most['model']} on "
        f"{wording.source_title(most['source'])}, by "
        f"{interval(most['value'], most['low'], most['high'], '+.2f')} nats per token."
    )
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.2f')}**, on {wording.count_pairs(row.n)}"
    page.say(wording.about(row, f"the neutral prompt changes the asymmetry by {found}."))
page.say(wording.ASYMMETRY_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
if len(absent) < len(page.models) and len(page.params.prompts) < 2:
    page.needs(
        "This run has one prompt. To compare both:", "conflict: {prompts: [neutral, original]}"
    )
page.table(
    wording.labelled(table, *table.filter(like="original"), "neutral", "value", "low", "high", "n"),
    "The asymmetry under each prompt, in nats per token, with 95% intervals.",
    headers=wording.HEADERS
    | {"original": "Original prompt", "neutral": "Neutral prompt", "value": "Change"},
    default_format=".2f",
)

# %% [markdown]
# The **change** is the median, over pairs, of the asymmetry under the neutral prompt less that
# under the original one. The authors print it for GSM8K, and the SVAMP rows come from the same
# release. Charts have only one prompt. Only pairs with an asymmetry under both prompts count, and
# their median change need not equal the difference of the two medians.
#
# ## The prompt and the written answers
#
# The authors' benchmark comes with the original prompt, so a study that uses it unchanged measures
# the wording as well as the model. **Text preference** is the share of replies that give the text's
# answer, among those that give either source's.


# %%
def clean_preference(trials):
    rows = analysis.answers(analysis.without_charts(trials)).query("level == 0 and arm != 'image'")
    return stats.per(
        rows, analysis.EXPERIMENT, lambda rows: analysis.text_preference(rows["outcome"])
    )


clean = page.both(clean_preference)
if len(clean):
    clean = clean[clean["n"] > 0]
    wide = clean.pivot(index=["kind", "source", "model"], columns="framing", values="value")
    wide = wide.reindex(columns=["original", "neutral"]).dropna().reset_index()
    if len(wide):
        most = wide.loc[(wide["original"] - wide["neutral"]).abs().idxmax()]
        page.say(
            f"The prompt matters most to {most['model']} on "
            f"{wording.source_title(most['source'])}. Its text preference is "
            f"{most['original']:.0f}% with the original prompt, and {most['neutral']:.0f}% with "
            "the neutral one."
        )
page.table(
    wording.labelled(clean, "framing", "value", "low", "high", "n"),
    "Text preference under each prompt with both sources clean. The authors asked each clean pair "
    "twice, and this uses the replies of the series that damages the text.",
    "preference",
    wording.HEADERS | {"value": "Text preference (%)", "n": "Decided replies"},
    folded=True,
)
page.claims("framing.*")
page.provenance()
