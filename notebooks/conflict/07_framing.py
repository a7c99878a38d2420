# %% [markdown]
# # Table 12. Prompt framing
#
# The original prompt calls the text "Problem" and never mentions the image, which may be why models
# follow the text. The neutral prompt presents both as sources. The **change** is the median, over
# pairs, of the neutral asymmetry less the original one, so it need not equal the difference of the
# two medians.
#
# The paper prints this for GSM8K. The SVAMP rows come from the same release.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import answers, margins, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "framing", out, models, width)
table = page.both(margins.prompt_framing)
if views.note_absent(page, "margin") and len(page.params.prompts) < 2:
    page.needs(
        "This run has one prompt. To compare both:", "conflict: {prompts: [neutral, original]}"
    )
views.say_run(
    page,
    table,
    lambda row, found: (
        f"the neutral prompt changes the asymmetry by {found}, on {views.pairs(row.n)}."
    ),
    "+.2f",
)
views.show_table(
    page,
    table,
    {"original": "", "neutral": "", "value": "Change", "n": ""},
    "The asymmetry under each prompt, in nats per token, with 95% intervals.",
    default_format=".2f",
)

# %% [markdown]
# ## The prompt and the written answers
#
# The published benchmark carries the original prompt. A study that uses it as it stands measures
# the wording as well as the model.

# %%
clean = views.where(page.both(answers.preference), "level == 0 and arm == 'text' and n > 0")
if len(clean):
    keys = ["kind", "source", "model"]
    wide = clean.pivot(index=keys, columns="framing", values="value")
    wide = (
        clean[keys]
        .drop_duplicates()
        .join(wide.reindex(columns=["original", "neutral"]), on=keys)
        .dropna()
    )
    if len(wide):
        most = wide.loc[(wide["original"] - wide["neutral"]).abs().idxmax()]
        page.say(
            f"The largest difference is {most['model']}'s on {source_title(most['source'])}: a "
            f"text preference of {most['original']:.0f}% with the original prompt, and "
            f"{most['neutral']:.0f}% with the neutral one."
        )
    views.show_table(
        page,
        clean,
        {"framing": "", "value": "Text preference (%)", "n": "Decidable"},
        "Both sources clean, as recorded for the text arm.",
        "preference",
        folded=True,
    )
page.claims("framing.*")
page.provenance()
