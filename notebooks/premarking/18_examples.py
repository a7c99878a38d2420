# %% [markdown]
# # Example trials
#
# What did a model see, what was it asked, and what did it say? Here is one item in each format,
# under every mark that was asked. It is the first of its set, and was not chosen for its result.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report import Page
from vbias.studies.premarking import specimen

page = Page("premarking", "examples", out, models, width)
trials = page.example_trials()

# %%
for layout in trials["format"].unique() if len(trials) else ():
    first = specimen.first_trials(trials, layout)
    if first.empty:
        continue
    page.heading(f"The {layout} format", layout)
    if shown := specimen.answered(first, page.params, page.sources):
        page.gallery(shown.images, shown.caption, layout, columns=shown.columns)
        if shown.detail:
            caption = "The left end of the last screenshot, enlarged."
            page.gallery(shown.detail, caption, f"{layout}-detail")
    elif first["pixels"].notna().any():
        page.note(
            "The screenshots are not shown: a call failed, or their file is gone or has changed."
        )
    page.exchange(first, specimen.reply_labels(first))
page.provenance()
