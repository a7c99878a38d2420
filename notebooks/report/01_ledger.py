# %% [markdown]
# # The claims ledger
#
# Every claim of every paper, with a computed verdict and a link to its evidence. What differs from
# a paper comes first. The verdicts are [defined below](#what-the-verdicts-mean).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import numpy as np
import pandas as pd
from markupsafe import Markup

from vbias.report import VERDICTS, ReportPage, statements_html

page = ReportPage("ledger", out, studies, models, width)
ledger = page.ledger
ORDER = [
    *("differs", "contradicts", "replicates", "inconclusive"),
    *("reproduced", "not checkable", "not run"),
]

# %%
counts = pd.crosstab(ledger["study"], ledger["verdict"]).reindex(
    index=ledger["study"].unique(),
    columns=[verdict for verdict in VERDICTS if verdict in set(ledger["verdict"])],
)
page.table(
    counts.rename(index=page.titles).rename_axis(index="study", columns=None).reset_index(),
    "The ledger's rows by verdict. A row is one claim about one model.",
    folded=True,
)
for results in [] if page.is_reference else page.results:
    for note in results.notes:
        page.note(f"**{results.study.title}.** {note}")
if stored := [page.titles[name] for name in page.on_stored_tables]:
    page.note(f"The recomputed rows of {' and '.join(stored)} rest on **stored** tables.")
if len(ledger):
    ranked = ledger.sort_values("verdict", key=lambda each: each.map(ORDER.index), kind="stable")
    groups = (group for _, group in ranked.groupby(["study", "statement"], sort=False))
    menus = {
        "study": {name: page.titles[name] for name in ledger["study"].unique()},
        "kind": {each: each for each in sorted(ledger["kind"].unique())},
        "verdict": {each: each for each in ranked["verdict"].unique()},
        "model": {each: each for each in sorted(ledger["model"].unique(), key=str.casefold)},
    }
    table = statements_html(groups, ledger, "evidence", page.titles)
    page.show("ledger", menus=menus, table=Markup(table), count=len(ledger))

# %% [markdown]
# ## What the verdicts mean
#
# A published claim is **reproduced** if our code finds it in the authors' released outputs, to the
# digits that they print. It **differs** if not, and is **not checkable** if they do not settle it.
#
# For a new run, a claim declares its direction, the value that chance gives, and its smallest
# effect of interest: 5 percentage points unless it says otherwise. It **replicates** if the 95%
# interval excludes chance in that direction, and **contradicts** if the interval rules out the
# smallest effect. Either needs every check on the experiment to pass; anything else is
# **inconclusive**, and says why. A model's secondary claims in each study are corrected together by
# Holm's method. [The manual](../manual/verdicts.md) has the whole rule, and [simulated
# answerers](calibration.ipynb) show how often it errs.
#
# A claim marked **our extension** is about a task, answer form or format that we added. It is an
# experiment of its own, and never counts for a paper's claim.
#
# ## Items needed
#
# Some claims are inconclusive only for want of items. An interval narrows with the square root of
# n, and settles its claim at the latest when it is too narrow to hold both chance and the smallest
# effect. A large effect shows much sooner.

# %%
unsettled = ledger.query("obstacle == 'too few items'")
too_wide = ((unsettled["high"] - unsettled["low"]) / unsettled["smallest"].abs()).astype(float)
needed = np.ceil(unsettled["n"].astype(float) * too_wide**2).where(too_wide > 1)
if unsettled.empty:
    page.say("No claim of this run lacks only items.")
page.table(
    unsettled[["study", "statement", "model", "n"]].assign(
        study=unsettled["study"].map(page.titles), needed=needed
    ),
    "About how many items would settle each claim that lacks nothing else. It counts what the "
    "claim's n counts, such as templates or pairs with a usable answer, and may exceed what a "
    "benchmark holds.",
    "items_needed",
    headers={"n": "Items now", "needed": "Items needed"},
    formats={"needed": ",.0f"},
    folded=True,
)
