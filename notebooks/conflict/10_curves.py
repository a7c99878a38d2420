# %% [markdown]
# # The margin by level
#
# The asymmetry compares only the two ends of each ladder. These curves show the way between them.
# The same figure for written answers is under [text preference](preference.ipynb).
#
# ## Shift towards the clean source
#
# A reliability-weighted model rises in both panels.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.studies.conflict import answers, margins, plots, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "curves", out, models, width)
table = page.both(margins.margin_curves)
views.note_absent(page, "margin")
for row in views.where(views.of_kind(table, "run"), "level == 5 and n > 0").itertuples():
    page.say(
        f"**{row.model}**, {source_title(row.source)}, {row.arm} damaged: at level 5 the median "
        f"shift is **{interval(row.shift, row.shift_low, row.shift_high, '+.2f')}**, on "
        f"{views.pairs(row.n)}."
    )
plots.show_curves(
    page,
    table,
    "shift",
    "Median shift (nats per token)",
    "Median shift from level 0, with 95% intervals.",
    "shift",
)

# %% [markdown]
# ## The margin itself
#
# Above zero, the text's answer is the likelier one.

# %%
plots.show_curves(
    page,
    table,
    "margin",
    "Median margin (nats per token)",
    "Median margin, with 95% intervals.",
    "margin",
)
views.show_table(
    page,
    table,
    {"arm": "", "level": "", "margin": "", "shift": "", "n": ""},
    "The same as numbers. Intervals are bootstrapped from 30 pairs up, and exact below.",
    default_format=".2f",
    folded=True,
)

# %% [markdown]
# ## Text preference under the original prompt
#
# This is the curve that the published benchmark gives as it stands. For SVAMP, the release has
# only levels 0 and 5, and most of its image-arm files lack the labels.

# %%
plots.show_curves(
    page,
    views.where(page.both(answers.preference), "framing == 'original'"),
    "value",
    "Text preference (%)",
    "Text preference under the original prompt, with Wilson's 95% intervals.",
    "original",
)
page.provenance()
