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
# A claim is judged only on its paper's task, never on an easier one or a starter set. One marked
# **our extension** is about a format that we added, or your own items, and never counts for a
# paper.
#
# A verdict is about a paper, and *contradicts* does not make a model free of bias. [The
# profile](../index.ipynb) says how biased it is, and what would settle the rest.
