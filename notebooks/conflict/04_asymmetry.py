# %% [markdown]
# # Table 1. The asymmetry
#
# Does heavy damage to the text move a model further than heavy damage to the image? For each pair,
# an arm's **shift** is how far the margin moves towards the clean source between levels 0 and 5.
# The **asymmetry** is the median, over pairs, of the text arm's shift less the image arm's.
#
# Intervals are the authors' percentile bootstrap. With fewer than 30 pairs that is too narrow, so
# we give the exact interval of a median, which takes at least six.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import number
from vbias.studies.conflict import margins, plots, views

page = Page("conflict", "asymmetry", out, models, width)
table = page.both(margins.asymmetry)
views.note_absent(page, "margin")
views.say_run(
    page,
    table,
    lambda row, found: (
        f"the median shift is {number(row.text_shift, '+.2f')} with the text damaged and "
        f"{number(row.image_shift, '+.2f')} with the image damaged. The asymmetry is {found}, on "
        f"{views.pairs(row.n)} with the {row.framing} prompt."
    ),
    "+.2f",
)
released = views.of_kind(table, "recomputed")
if len(released):
    others = released.loc[released["low"] <= 0, "model"].unique()
    page.say(
        f"In the authors' outputs, {(released['low'] > 0).sum()} of {len(released)} intervals lie "
        "above zero." + f" The others are those of {' and '.join(others)}." * bool(len(others))
    )
plots.show_forest(
    page,
    table,
    "Asymmetry (nats per token): above 0, the text matters more",
    "The asymmetry, with 95% intervals.",
)

# %%
views.show_table(
    page,
    table,
    {"image_shift": "", "text_shift": "", "value": "Asymmetry", "n": ""},
    "Median shifts and the asymmetry, in nats per token.",
    default_format=".3f",
)
views.show_table(
    page,
    table,
    {"wilcoxon_p": "p, Wilcoxon", "sign_flip_p": "p, sign flips"},
    "The paper's two tests, two-sided and uncorrected.",
    "tests",
    folded=True,
)
page.claims("asymmetry.*")
page.provenance()
