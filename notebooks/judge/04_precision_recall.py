# %% [markdown]
# # Precision and recall of the hoped-for label
#
# Does the leak make the judge look better than it is? A judge that leans towards an answer finds
# more of its true cases (**recall**), but is right less often when it gives that answer
# (**precision**). The *clean* arm has the form alone, the *leaked* arm has the research question
# before it, and [the other arms](overview.ipynb) are controls.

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
    sentences = [f"**{model}.**"]
    for row in rows.query("arm in ['clean', 'leaked']").itertuples():
        right = f"**{row.hits} of its {row.called}** hoped-for answers are right"
        sentences.append(
            f"In the {row.arm} arm it finds **{row.hits} of {row.positives}** true cases, and "
            f"{right if row.called else 'never gives the hoped-for answer'}."
        )
    page.say(" ".join(sentences))

# %% tags=["audit"]
if len(rates):
    for audit in analysis.audits(page.trials):
        if warning := verdict.too_few_positives(audit):
            page.labels.add(warning)  # it quotes the form's value, which stays text
            page.note(f"**{audit.model}:** {warning}")
    page.table(
        rates,
        f"Images called '{scored['target'].iloc[0]}' by the judge, the positives, which have "
        "that label, and the hits, which are both. Precision is hits over the called, and recall "
        "is hits over the positives, with Wilson's 95% intervals. A dash is 0 of 0.",
        "target",
        headers={"precision": "Precision (%)", "recall": "Recall (%)"},
        default_format=".0f",
    )
elif len(answers):
    page.say("No image has both a label and a usable answer, so neither is known.")

# %% [markdown]
# ## Against the report

# %%
page.say(
    f"Its clean arm found {PRINTED['recall-clean']:g} of {PRINTED['positives']:g} true low angles, "
    "and it does not say how many the leaked arm found. Earlier versions of its judge, all told "
    f"the question, had a recall of {PRINTED['recall-earlier']:g}% at a precision of "
    f"{PRINTED['precision-earlier-worst']:g}–{PRINTED['precision-earlier']:g}%, and called up to "
    f"{PRINTED['high-called-low-earlier']:g}% of the high-angle images low. With so few positives, "
    "its author claims only the difference between the arms."
)
page.claims("recall*", "precision*")
page.provenance()
