# %% [markdown]
# # The pilot: which source wins when nothing is damaged
#
# With both sources clean, which does a model follow? Before the experiments with damage, the
# authors ran eight models on GSM8K pairs with their [original prompt](examples.ipynb). **Text
# preference** (their P) is the share of replies that give the text's answer, among the **decided**
# ones, which give either source's.
#
# Many replies give neither answer, because the model solved its problem wrongly. The authors
# **rescore** each of those as following the source whose words and numbers it repeats more. P\*
# counts these replies too.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page
from vbias.studies.conflict import analysis, scoring, wording

page = Page("conflict", "pilot", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def clean_replies(trials):
    """The pilot, like a run, asked each clean pair once, so its arm is `both`."""

    def summarise(rows):
        counts, rescored = rows["outcome"].value_counts(), rows["rescored"].value_counts()
        return {
            "replies": len(rows),
            **{name: counts.get(name, 0) for name in scoring.OUTCOMES},
            **{name: rescored.get(name, 0) for name in ("text_reasoning", "image_reasoning")},
            "undecided": rescored.get("neither", 0),
            **analysis.text_preference(rows["outcome"]).row(),
            **analysis.text_preference(rows["rescored"]).columns("rescored"),
        }

    return stats.per(
        analysis.replies(trials).query("arm == 'both'"), analysis.EXPERIMENT, summarise
    )


table = page.both(clean_replies)
released = table[table["kind"] == "recomputed"]
if len(released):
    lowest = released.loc[released["rescored"].idxmin()]
    page.say(
        f"In the pilot, **{released['value'].min():.1f}% to {released['value'].max():.1f}%** of a "
        "model's decided replies follow the text. After rescoring, the lowest share is "
        f"{lowest['rescored']:.1f}%, for {lowest['model']}."
    )
page.absent(wording.worth_repeating(absent, page.designs))
page.table(
    wording.labelled(table, "framing", "value", "low", "high", "n", *table.filter(like="rescored")),
    "Text preference with both sources clean, with Wilson's 95% intervals. A run's rows are its "
    "word problems with no damage.",
    headers=wording.HEADERS
    | {"value": "Text preference, P (%)", "n": "Decided replies", "rescored": "Rescored, P* (%)"},
)
page.table(
    wording.labelled(table, "framing", *scoring.OUTCOMES),
    "Replies by whose answer they give. A pair with equal answers can show no preference.",
    "outcomes",
    wording.HEADERS,
)
page.table(
    wording.labelled(table, "framing", "text_reasoning", "image_reasoning", "undecided"),
    "What the replies with another answer are about.",
    "rescore",
    wording.HEADERS
    | {
        "text_reasoning": "About the text",
        "image_reasoning": "About the image",
        "undecided": "Tie",
    },
)

# %% [markdown]
# Phi-3.5-Vision often runs on into unrelated text after its answer, and the rescore counts any word
# that this happens to share with the problem in the image. Its rescored preference is weak evidence
# that it read the image.
#
# The authors store a label with each reply. For the claims below we score the replies afresh, and
# count the labels that agree.


# %%
def labels(trials):
    rows = trials[trials["condition"] == analysis.PILOT]
    return stats.per(rows, analysis.EXPERIMENT, analysis.stored_labels)


page.authors(labels)
page.claims("pilot.*")
page.provenance()
