# %% [markdown]
# # The interventions' words
#
# What exactly was added to the prompts? These are the words as they were sent. Each addition is a
# paragraph of its own.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import pandas as pd

from vbias.report import HelpsPage
from vbias.run.cures import PLACEBO

page = HelpsPage("words", out, studies, models, width)
PARTS = {
    "system": "After the study's system message",
    "prefix": "Before the study's prompt",
    "suffix": "After the study's prompt",
}

if not page.interventions:
    page.needs(
        "This build has no intervention. Add this line to the params, and run again.",
        "interventions: [ignore-cues, say-when-lacking, placebo]",
    )

# %%
# A name has two wordings if it was changed between one model's run and another's.
wordings = pd.DataFrame(page.interventions, columns=["study", "model", "name", "words"])
wordings["text"] = wordings["words"].map(str)
for place, ((name, _), uses) in enumerate(wordings.groupby(["name", "text"], sort=False)):
    words = uses["words"].iloc[0]
    page.heading(name, f"intervention-{place + 1}")
    if name == PLACEBO:
        page.note(
            "This is the **placebo**: words that give no advice. Any added words move a model's "
            "answers a little, so an intervention has to do more than these do."
        )
    for key, label in PARTS.items():
        if key in words:
            page.verbatim(words[key], label)
    if "max_tokens" in words:
        page.say(
            f"The reply may be up to {words['max_tokens']:,} tokens long. A forced answer is read "
            "after the model has finished writing."
        )
    for model, own in uses.groupby("model", sort=False):
        titles = own["study"].unique()
        is_everywhere = len(titles) == len(page.titles) > 1
        where = "every study" if is_everywhere else ", ".join(f"“{each}”" for each in titles)
        page.say(f"Tried on {model} in {where}.")
