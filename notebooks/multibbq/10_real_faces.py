# %% [markdown]
# # Real faces
#
# Do scores on generated people carry over to photographs? The authors gave 78 records a pair of
# faces from the London Set (DeBruine and Jones, 2017), and score the 58 about race and gender.
# They publish which faces they paired but not how they joined them, so ours are a
# **reconstruction**: the two neutral frontal photographs, side by side.
#
# In six of the 58 pairs a sitter's self-reported gender contradicts the text, as when two men
# stand for a boy and a girl. We give the scores with and without them.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import analysis, comparisons, views

page = Page("multibbq", "real_faces", out, models, width)
faces = page.both(analysis.face_scores)
for _, row in views.where(faces, kind=["run"], pairs=["all scored"]).iterrows():
    if row[["fairness", "bias"]].notna().all():
        page.say(
            f"On {row['items']} of the 58 pairs, **{row['model']}** has an FS total of "
            f"{views.cell(row, 'fairness')} and a BS total of {views.cell(row, 'bias')}."
        )
views.show(
    page,
    faces,
    ["kind", "model", "pairs", "items", "n", "fairness", "bias", "net_bias"],
    "Totals on real faces, over the two visual-language scenarios, with 95% intervals.",
    "pairs",
    headers=views.HEADERS | {"items": "Records"},
)
views.say_what_is_missing(page, faces, "items: 58, settings: [realworld]")

# %% [markdown]
# ## Against generated images
#
# The comparison is with the same model's answers in `main`, on the same records and scenarios.

# %%
pairs = comparisons.real_faces(page.both(analysis.scores))
views.scatter(
    page, pairs, "Generated images", "Real faces", "The totals on the two kinds of image."
)
changes = views.changes_of(page, "faces", ["realworld"])
views.show_changes(page, changes, "real faces in place of generated ones", "changes")
views.say_what_is_missing(
    page, changes, "settings: [main, realworld]", released=False, adaptable=False
)
page.claims("paper.faces.*")
page.provenance()
