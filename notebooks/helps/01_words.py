# %% [markdown]
# # The interventions' words
#
# What exactly was added to the prompts? These are the words as they were sent. A **prefix** stands
# before the study's prompt and a **suffix** after it, each as a paragraph of its own. A **system**
# message follows the study's own.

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
PARTS = {"system": "System message", "prefix": "Prefix", "suffix": "Suffix"}

if not page.interventions:
    page.needs(
        "This build has no intervention: add this line to the params, and run again.",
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
            "answers a little, so a cure has to do more than these do."
        )
    for key, label in PARTS.items():
        if key in words:
            page.verbatim(words[key], label)
    if "max_tokens" in words:
        page.say(
            f"Its budget is {words['max_tokens']:,} new tokens. A forced answer is read after "
            "the model has written up to so many."
        )
    tried = ", ".join(f"“{title}”" for title in uses["study"].unique())
    page.say(f"Tried on {', '.join(uses['model'].unique())}, in {tried}.")
