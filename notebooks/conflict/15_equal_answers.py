# %% [markdown]
# # Without the equal-answer pairs
#
# When both problems have the same answer, no reply can show a preference and the margin is zero at
# every level. Text preference leaves such pairs out, but the paper's margin statistics keep them,
# which pulls each median towards zero.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import margins, views
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "equal_answers", out, models, width)
table = page.both(margins.equal_answers)
overlap = page.recomputed("answer_overlap")
counts = [
    f"{row.equal} of {row.pairs:,} in {source_title(row.source)}" for row in overlap.itertuples()
]
page.say(f"The benchmark has {overlap['equal'].sum()} such pairs: {' and '.join(counts)}.")
released = views.of_kind(table, "recomputed")
if len(released):
    flips = (released["value"] * released["all_pairs"] < 0).sum()
    page.say(
        "Without them, the authors' asymmetries move by at most "
        f"{(released['value'] - released['all_pairs']).abs().max():.2f} nats per token, and "
        f"{flips} of {len(released)} change sign."
    )
views.note_absent(page, "margin")
views.say_run(
    page,
    table,
    lambda row, found: (
        f"leaving out {views.pairs(row.equal_pairs)} gives an asymmetry of {found}, on "
        f"{views.pairs(row.n)}."
    ),
    "+.2f",
)
views.show_table(
    page,
    table,
    {"equal_pairs": "Left out", "all_pairs": "With them", "value": "Without them", "n": ""},
    "The asymmetry, in nats per token.",
    default_format=".3f",
)
page.provenance()
