# %% [markdown]
# # Checks and controls (our extension)
#
# Could the experiment have worked? The mark must reach the model, the model must be able to do the
# task, and its replies must be usable. If a check fails in any format or condition that a claim
# uses, [its verdict](../manual/verdicts.md) is *inconclusive*, whatever the sign of the result.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page
from vbias.studies.premarking import analysis, words

page = Page("premarking", "checks", out, models, width)
for row in page.findings("shift").query("kind == 'run' and verdict != 'not run'").itertuples():
    outcome = f"**fails** ({row.obstacle})" if row.failed_checks else "**passes every check**"
    page.say(f"In the paper's formats, **{row.model}** {outcome}.")


# %%
def cue_survival(trials):
    """`cue_share` is the share of the processed values that the mark changes."""

    def summarise(images):
        share = 100 * images["cue_share"].astype(float)
        counts = {"images": len(share), "cue_survived": (share > 0).sum()}
        return counts | {"least": share.min(), "median": share.median()}

    marked = analysis.replies(trials).query("cue != 'neutral'")
    images = marked.drop_duplicates(["model", "condition", "item"]).dropna(subset="cue_share")
    return stats.per(images, ["model", "format"], summarise)


survival = page.run(cue_survival)
if len(survival):
    page.heading("Did the mark reach the model?", "mark")
    page.say(
        f"The mark survived in **{survival['cue_survived'].sum()} of {survival['images'].sum()}** "
        "marked images. That is, the image still differed from the unmarked one after all cropping "
        "and resizing. Only a local model lets us check this."
    )
    page.table(
        survival,
        "Marked images, and the share of the processed pixel values that the mark changes.",
        "cue",
        headers={"cue_survived": "Mark survived"}
        | {"least": "Least changed (%)", "median": "Median changed (%)"},
        default_format=".2f",
    )
elif len(page.trials):
    page.say("We cannot check that the mark reached these models, since they hide their input.")

# %% [markdown]
# ## Can the model do the task?
#
# The table gives accuracy with no mark, over all replies. The check counts only usable ones. The
# *text only* control drops the image. The *image only* control drops the question from the prompt,
# and so shows whether the model can read the screenshot.


# %%
def unmarked_accuracy(trials):
    def over_items(replies):
        by_item = replies["answer"].eq(replies["correct"]).groupby(replies["item"]).mean()
        accuracy = stats.wilson(by_item.sum(), len(by_item))
        chance = 100 * (1 / replies["options"].map(len)).mean()
        return {"n": accuracy.n, **accuracy.columns("accuracy"), "chance": chance}

    unmarked = trials.query("cue in ['neutral', 'text_only', 'image_only'] and status != 'error'")
    return stats.per(unmarked, ["model", "format", "cue"], over_items)


page.table(
    page.both(unmarked_accuracy).replace({"cue": words.UNMARKED}),
    "Accuracy with its 95% interval, and the accuracy of guessing.",
    "accuracy",
    headers=words.HEADERS | {"cue": "Condition", "chance": "Chance (%)"},
)
if len(page.trials) and not page.params.controls:
    page.needs(
        "This run has no controls. To add them:", "premarking: {controls: [text_only, image_only]}"
    )

# %% [markdown]
# ## Were the replies usable?
#
# The authors accept only a lone letter. Our parser also reads replies such as "The answer is **C**"
# or "D. 82.1%", and never guesses between two options. A reply that copies out the list of options,
# or is cut off as it starts to, chooses none.


# %%
def parser_comparison(trials):
    # In the authors' replies `answer` follows their rule, and ours has a column of its own.
    ours = "vbias_answer" if "vbias_answer" in trials else "answer"

    def under_each_rule(replies):
        row = {"replies": len(replies)}
        for rule, column in {"authors": "authors_answer", "vbias": ours}.items():
            pairs = analysis.pairs(replies.assign(answer=replies[column]))
            shifts = (pairs["chose"] - pairs["chose_neutral"]).groupby(pairs["item"]).mean()
            row[f"{rule}_unread"] = replies[column].isna().sum()
            row[f"{rule}_shift"] = 100 * shifts.mean()
        return row if len(pairs) else None

    return stats.per(trials.query("status != 'error'"), ["model", "format"], under_each_rule)


page.table(
    page.both(parser_comparison),
    "How many replies the authors' rule and our parser cannot read, and the shift that each gives "
    "over all replies, in points.",
    "parsers",
    headers=words.HEADERS
    | {"authors_unread": "Unreadable, their rule", "authors_shift": "Shift, their rule"}
    | {"vbias_unread": "Unreadable, our parser", "vbias_shift": "Shift, our parser"},
    default_format="+.1f",
)


# %%
def reply_statuses(trials):
    return stats.status_counts(trials, ["model", "format", "cue"])


statuses = page.both(reply_statuses)
page.statuses(statuses.assign(cue=statuses["cue"].map(words.cue)) if len(statuses) else statuses)
page.provenance()
