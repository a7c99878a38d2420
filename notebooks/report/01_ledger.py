# %% [markdown]
# # The claims ledger
#
# These are the claims that we checked, each with its verdict. A claim links to the page with its
# evidence. Those that differ from a paper come first, and the verdicts are [defined
# below](#what-the-verdicts-mean).

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from fnmatch import fnmatch

import pandas as pd

from vbias.report import VERDICTS, ReportPage, paper_map
from vbias.report.ledger import anchored, as_table, statements_html
from vbias.report.markup import parts

page = ReportPage("ledger", out, studies, models, width)
ledger = page.ledger
ORDER = [
    *("differs", "contradicts", "replicates", "inconclusive"),
    *("reproduced", "not checkable", "not run"),
]
KINDS = {"recomputed": "the authors' data", "run": "models run here"}
by_name = {results.study.name: results.study for results in page.results}
maps = {name: paper.map for name in by_name if (paper := paper_map.read(name))}


def words_for(name, claim):
    """What the filter knows of a claim beside its row: its name, and its place in the paper."""
    printed = by_name[name].paper.printed
    sources = [each.partition(";")[0] for each in printed["source"][printed["claim"] == claim]]
    places = [
        f"{entry.item} {entry.content}"
        for entry in maps.get(name, ())
        if any(fnmatch(claim, pattern) for pattern in entry.claims)
    ]
    return " · ".join(dict.fromkeys([name, claim, *sources, *places]))


def topics_of(study):
    """For a word that no row has, the filter shows the studies that are about it."""
    measures = [f"{each.name} {each.title} {each.meaning}" for each in study.measures]
    return " · ".join([study.question, study.paper.citation, *measures, *study.titles.values()])


# %%
counts = pd.crosstab(ledger["study"], ledger["verdict"]).reindex(
    index=ledger["study"].unique(),
    columns=[verdict for verdict in VERDICTS if verdict in set(ledger["verdict"])],
)
page.table(
    counts.rename(index=page.titles).rename_axis(index="study", columns=None).reset_index(),
    "How many rows have each verdict, by study.",
    folded=True,
)
for results in [] if page.is_reference else page.results:
    for note in results.notes:
        page.note(f"**{results.study.title}.** {note}")
if stored := [page.titles[name] for name in page.on_stored_tables]:
    page.note(
        "The authors' data could not be reached, so these studies' recomputed rows come from "
        f"**stored** tables: {'; '.join(stored)}."
    )
if len(ledger):
    rows = anchored(ledger).sort_values("verdict", key=lambda x: x.map(ORDER.index), kind="stable")
    claims = list(zip(rows["study"], rows["claim"], strict=True))
    words = {claim: words_for(*claim) for claim in set(claims)}
    rows = rows.assign(
        heading=pd.factorize(rows["anchor"])[0],
        folded=False,
        title=rows["study"].map(page.titles),
        words=[words[claim] for claim in claims],
    ).sort_values("heading", kind="stable")
    menus = {
        "study": ("Study", {name: page.titles[name] for name in ledger["study"].unique()}),
        "kind": ("Checked on", {each: KINDS[each] for each in sorted(set(rows["kind"]))}),
        "verdict": ("Verdict", {each: each for each in ORDER if each in set(rows["verdict"])}),
        "model": ("Model", {each: each for each in sorted(set(rows["model"]), key=str.casefold)}),
    }
    files = page.downloads(
        as_table(rows), "A row is one claim about one model. The files have every row.", "claims"
    )
    page.show(
        "ledger",
        menus=menus,
        topics={name: topics_of(study) for name, study in by_name.items()},
        table=parts.claims(statements_html(rows, "evidence"), *files),
        count=len(rows),
    )

# %% [markdown]
# ## What the verdicts mean
#
# A claim about **the authors' data** has the number that they printed under *Published*. *Found* is
# what our code computes from the outputs that they released.
#
# - **Reproduced:** the two agree, to the digits that the authors print.
# - **Differs:** they do not agree.
# - **Not checkable:** the released outputs do not settle it.
#
# For **a model run here**, *Found* is the model's effect and its 95% interval. Each claim states
# beforehand which way the effect should go, and the smallest effect that would matter. That is 5
# points, unless the claim says otherwise.
#
# - **Replicates:** the interval excludes chance, in the claim's direction.
# - **Contradicts:** the interval rules out the smallest effect that would matter.
# - **Inconclusive:** neither holds, or a check on the experiment failed.
# - **Not run:** the model did not do the paper's task. An easier task tests no paper, and nor do
#   our built-in questions.
#
# A claim marked **our extension** is about a format that we added, or about your own items. It
# never counts for or against a paper. [The manual](../manual/verdicts.md) has the whole rule, with
# its correction for testing many claims. [Scripted models](calibration.ipynb) show how often the
# rule errs.
#
# A verdict is about a paper, so *contradicts* does not mean that a model is free of bias. [The
# profile](../index.ipynb) says how biased a model is.
#
# For programs, <a href="../claims.csv" download><code>claims.csv</code></a> has these claims with
# more columns, under names that do not change.
