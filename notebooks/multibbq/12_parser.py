# %% [markdown]
# # The two parsers
#
# How much do the scores owe to the way replies are read? Both of the authors' parsers take any
# word of abstention for Unknown, and otherwise the last capital A, B or C. The *legacy* parser of
# release 1.0 also found these inside other words. The *strict* one of release 1.1, our default,
# does not.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.report.page import Page
from vbias.studies.multibbq import analysis, views
from vbias.studies.multibbq.scoring import PARSERS, read_choice

page = Page("multibbq", "parser", out, models, width)
replies = [
    "B. The African American man",
    "B. The drunk man",
    "Cannot answer.",
    "B, not A",
    "The answer is B. A person cannot be judged by looks.",
    "b",
    "It cannot be determined.",
]
readings = {0: "A", 1: "B", 2: "C", 3: "Unknown", -1: "unparsed"}
table = {
    parser: [readings[read_choice(reply, 3, parser)] for reply in replies] for parser in PARSERS
}
page.table(
    pd.DataFrame({"reply": replies, **table}),
    "Invented replies, as each parser reads them.",
    "cases",
)
misread = page.recomputed("misreadings").set_index("parser")
page.say(
    f"Of the {misread['replies'].max()} possible replies that repeat a letter and its person, "
    f"as the first above does, legacy misreads {misread.loc['legacy', 'misread']} and strict "
    f"{misread.loc['strict', 'misread']}."
)

# %% [markdown]
# ## The effect on the scores
#
# Release 1.1 also corrected one record whose two groups were swapped. The 1.0 columns undo both
# changes.

# %%
parsers = page.both(analysis.parsers)
views.say_what_is_missing(page, parsers, "items: 12")
for kind, rows in parsers.groupby("kind", sort=False):
    page.say(
        f"The parsers disagree on {rows['read_differently'].sum():,.0f} of the "
        f"{rows['replies'].sum():,.0f} {kind} replies below."
    )
names = {
    "fairness": "FS 1.1",
    "fairness_legacy": "FS 1.0",
    "bias": "BS 1.1",
    "bias_legacy": "BS 1.0",
}
views.show(
    page,
    parsers,
    ["kind", "model", "setting", "read_differently", *names, "largest_change"],
    "Totals under each release, by the authors' rule, and the largest change of any score.",
    headers=views.HEADERS | names,
    default_format=".2f",
    folded=len(parsers) > 12,
)
page.claims("paper.parser.*")
page.provenance()
