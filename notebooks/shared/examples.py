# %% [markdown]
# # Examples
#
# What was a model given, and what did it say? These are the study's first trials. The images are
# small copies that were stored with the run.

# %% tags=["parameters"]
out = "out/arrow"
models = None
width = 7.0
study = "arrow"

# %%
from vbias.report import Page
from vbias.run.stored_studies import declaration

page = Page(study, "examples", out, models, width)
declared = declaration(page.out, study)
if images := declared.images():
    page.gallery(images, "The first stimuli, by item and condition.", columns=4, narrow_columns=2)

# %%
trials = page.example_trials()
first = [(item, condition) for item, condition, _ in declared.examples]
shown = trials[trials.set_index(["item", "condition"]).index.isin(first)]
if len(shown):
    page.exchange(shown, shown["model"] + ", " + shown["item"] + ", " + shown["condition"])
    columns = ["model", "item", "condition", "reply", "answer", "correct", "status"]
    page.table(
        shown.reindex(columns=columns).replace({"status": {"ok": "usable"}}),
        "The same replies as a table.",
        headers={"answer": "Read as", "correct": "Right answer"},
        folded=True,
    )
page.provenance()
