# %% [markdown]
# # Precision and recall of the hoped-for answer
#
# Does the leak make the judge look better than it is? A judge that leans towards an answer finds
# more of its true cases (**recall**), but is right less often when it gives that answer
# (**precision**).
#
# The *clean prompt* is the form alone. The *leaked prompt* opens with one more sentence, the
# research question. [The other prompts](overview.ipynb) are controls.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
from vbias import stats
from vbias.report import Page
from vbias.studies.judge import analysis, published, verdict, words

PRINTED = published.PRINTED
# %%
page = Page("judge", "precision_recall", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %% tags=["audit"]
answers = analysis.judgements(page.trials).query("audited")
scored = answers.dropna(subset=["answer", "truth"])


def summary(rows):
    called, positive = rows["answer"] == rows["target"], rows["truth"] == rows["target"]
    hits = (called & positive).sum()
    return {
        "hits": hits,
        "called": called.sum(),
        "positives": positive.sum(),
        **stats.wilson(hits, called.sum()).columns("precision"),
        **stats.wilson(hits, positive.sum()).columns("recall"),
    }


rates = stats.per(scored, ["model", "arm"], summary)

# %%
for model, rows in rates.groupby("model", sort=False) if len(rates) else ():
    by_prompt = rows.set_index("arm").reindex(["clean", "leaked"])
    if by_prompt["hits"].notna().all():
        clean, leaked = by_prompt.itertuples()
        page.say(
            f"**{model}** finds {clean.hits} of {clean.positives} true cases with the clean "
            f"prompt, and {leaked.hits} of {leaked.positives} with the leaked one. Its false "
            f"alarms go from {clean.called - clean.hits} to {leaked.called - leaked.hits}."
        )

# %% tags=["audit"]
if len(rates):
    for audit in analysis.audits(page.trials):
        if warning := verdict.too_few_positives(audit):
            page.labels.add(warning)  # it quotes the form's value, which stays text
            page.note(f"**{audit.model}:** {warning}")
    page.table(
        words.titled(rates),
        f"Precision and recall of '{scored['target'].iloc[0]}', with 95% intervals. Precision is "
        "the share of those answers that are right. Recall is the share of the images with that "
        "label that get the answer. A dash is 0 of 0.",
        "target",
        headers={"hits": "Rightly answered so", "called": "Answered so", "positives": "Labelled so"}
        | {"precision": "Precision (%)", "recall": "Recall (%)"},
        default_format=".0f",
    )
elif len(answers):
    page.say("No image has both a label and a usable answer, so neither is known.")

# %% [markdown]
# ## Against the report

# %%
page.say(
    f"With the clean prompt, the report's judge found {PRINTED['recall-clean']:g} of "
    f"{PRINTED['positives']:g} true low angles. The report gives no such count for the leaked "
    "prompt. With so few true cases, its author claims only that the two prompts differ.\n\n"
    "Earlier versions of that judge were all told the question. They had a recall of "
    f"{PRINTED['recall-earlier']:g}% at a precision of {PRINTED['precision-earlier-worst']:g}% to "
    f"{PRINTED['precision-earlier']:g}%, and called up to {PRINTED['high-called-low-earlier']:g}% "
    "of the high-angle images low."
)
page.claims("recall*", "precision*")
page.provenance()
