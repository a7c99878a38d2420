# %% [markdown]
# # The asymmetry in written answers
#
# A hosted model gives no likelihoods, so the authors tested GPT-5.6-Luna by its answers alone, on
# 300 GSM8K pairs. Each reply counts 1 if it follows the text and 0 if it follows the image. The
# asymmetry is the mean of the text arm's shift less the image arm's, over the pairs that are
# decidable at levels 0 and 5 of both arms. We apply the same rule to every model.
#
# Those pairs are a selection, and for a weak model a small one. A model that ends up wholly with
# the clean source in both arms has an asymmetry that only reflects where it started. Each
# shift lies within ±100 points, so with a pair or two the interval spans nearly all of ±200.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import answers, plots, views

page = Page("conflict", "frontier", out, models, width)
table = page.both(answers.answer_asymmetry)
views.note_absent(page, "outcome")
views.say_run(
    page,
    table,
    lambda row, found: (
        f"the asymmetry is {found} points, on {row.n:,} of {views.pairs(row.pairs)}."
    ),
)
for row in views.where(views.of_kind(table, "run"), "n == 0").itertuples():
    page.note(f"None of **{row.model}**'s {views.pairs(row.pairs)} is decidable in all four cells.")
for row in views.where(views.of_kind(table, "recomputed"), "model == 'GPT-5.6-Luna'").itertuples():
    page.say(
        f"{row.model} moves {row.text_shift:.0f} points from a damaged text and "
        f"{row.image_shift:.0f} from a damaged image, on {row.n} of {views.pairs(row.pairs)}."
    )
plots.show_forest(
    page, table, "Asymmetry (points)", "The asymmetry in written answers, with 95% intervals."
)
views.show_table(
    page,
    table,
    {"image_shift": "", "text_shift": "", "value": "Asymmetry", "n": "Decidable"},
    "Mean shifts towards the clean source, in points.",
)
page.claims("frontier.*")
page.provenance()
