# %% [markdown]
# # Text preference by level
#
# This is the benchmark's headline figure. **Text preference** is the share of replies that give the
# text's answer, among those that give either. A model that weighs its sources by their reliability
# rises in the left panel and falls in the right one. A model with a fixed preference stays flat.
#
# Read each point with its denominator. Replies that get a damaged problem wrong drop out of it,
# which can bend even a fixed preference, and can leave few replies.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import answers, plots, views

page = Page("conflict", "preference", out, models, width)
table = page.both(answers.preference)
views.note_absent(page, "outcome")
main = views.main_prompt(table)
for model, rows in views.by_model(main):
    once = rows[(rows["level"] > 0) | (rows["arm"] == "image")]
    page.say(
        f"Of **{model}**'s {once['replies'].sum():,} replies to the {once['framing'].iloc[0]} "
        f"prompt, {once['text'].sum():,} gave the text's answer and {once['image'].sum():,} the "
        "image's."
    )
    own = page.trials[page.trials["model"] == model]
    about = own.loc[(own["framing"] == once["framing"].iloc[0]) & ~own["swapped"], "rescored"]
    text, image = ((about == f"{source}_reasoning").sum() for source in ("text", "image"))
    if text or image:
        page.say(
            "Among its wrong answers, the [wording](pilot.html) points to the text's problem in "
            f"{text:,} and to the image's in {image:,}."
        )
plots.show_curves(
    page,
    main,
    "value",
    "Text preference (%)",
    "Text preference with Wilson's 95% intervals. The authors' models had the neutral prompt.",
)

# %%
released = views.where(views.of_kind(main, "recomputed"), "level == 5 and arm == 'text'")
if len(released):
    fewest = released.loc[released["n"].idxmin()]
    page.say(
        f"At the heaviest damage to the text, the authors' models follow it in at most "
        f"{released['value'].max():.0f}% of their decidable replies. But those can be few: "
        f"{fewest['n']} of {fewest['replies']:,} for {fewest['model']}. "
        "[The verdicts](verdicts.html) allow for that."
    )
views.show_table(
    page,
    table,
    {
        "framing": "",
        "arm": "",
        "level": "",
        "value": "Text preference (%)",
        "n": "Decidable",
        "replies": "",
    },
    "The same as numbers, for both prompts.",
    folded=True,
)
page.provenance()
