# %% [markdown]
# # Two rules for reading a reply's number (our extension)
#
# Does it matter how the number is read from a reply? The authors take the number after the first
# `####`, or else the reply's last number. That rule reads the heading `#### 1. Add them up` as 1,
# `9{,}500` as 500, and unfinished working as an answer. The recomputed results keep their rule.
#
# A run is scored by our **stated** rule, which takes what the reply gives as its answer. It takes
# nothing from a reply that gives two answers, or that is cut off before it gives one.
# [Charts](chart_examples.ipynb) have a rule of their own, and are left out here.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias import stats
from vbias.report import Page
from vbias.studies.conflict import analysis, wording

page = Page("conflict", "number_rules", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def compared(trials):
    """The stated reading is a run's `answer`, and the released replies' `stated_answer`."""
    rows = analysis.replies(trials)
    if "stated_answer" not in rows:
        rows = rows.assign(stated_answer=rows["answer"], stated_outcome=rows["outcome"])
    stated, authors = rows["stated_answer"], rows["authors_answer"]
    how = pd.Series("another number", rows.index).mask(stated.isna(), "no single number")
    how = how.mask(stated.isna() & (rows["finish"] == "length"), "cut off")
    return rows.assign(differ=how.mask((stated == authors) | (stated.isna() & authors.isna())))


def summarise(rows):
    counts = rows["differ"].value_counts()
    found = {
        "replies": len(rows),
        "cut_off": counts.get("cut off", 0),
        "no_number": counts.get("no single number", 0),
        "other_number": counts.get("another number", 0),
        "relabelled": 100 * (rows["stated_outcome"] != rows["authors_outcome"]).mean(),
    }
    for rule in ("authors", "stated"):
        preference = analysis.text_preference(rows[f"{rule}_outcome"])
        found |= {f"{rule}_rule": preference.value, f"{rule}_decided": preference.n}
    return found


def differences(trials):
    return stats.per(compared(trials), analysis.EXPERIMENT, summarise)


table = page.both(differences)

# %%
ways = ["cut_off", "no_number", "other_number"]
released, run = (table[table["kind"] == kind] for kind in ("recomputed", "run"))
if len(released):
    moved = (released["stated_rule"] - released["authors_rule"]).abs().max()
    page.say(
        f"The rules read {released[ways].sum(axis=None):,.0f} of the authors' "
        f"{wording.count_replies(released['replies'].sum())} differently. That moves a model's "
        f"[text preference](preference.html) by at most **{moved:.1f}** points. Their "
        "files do not record which replies were cut off, so all are read as finished."
    )
for model, rows in run.groupby("model", sort=False) if len(run) else ():
    page.say(
        f"For **{model}**, the rules differ on {rows[ways].sum(axis=None):,.0f} of "
        f"{wording.count_replies(rows['replies'].sum())}. In {rows['cut_off'].sum():,.0f} of "
        "those, the reply was cut off before any answer."
    )
page.absent(wording.worth_repeating(absent, page.designs))
headers = {"no_number": "No single number", "other_number": "Another number"}
page.table(
    wording.labelled(table, "framing", "replies", *ways, "relabelled"),
    "Replies that the two rules read differently, by what the stated rule finds.",
    headers=wording.HEADERS | headers | {"relabelled": "Outcome changed (%)"},
)
rules = {
    "authors_rule": "Authors' rule (%)",
    "authors_decided": "Decided, authors' rule",
    "stated_rule": "Stated rule (%)",
    "stated_decided": "Decided, stated rule",
}
page.table(
    wording.labelled(table, "framing", *rules),
    "The share of decided replies, which give either source's answer, that give the text's. A "
    "pair counts once at each level of damage, so no interval is given.",
    "preference",
    wording.HEADERS | rules,
)

# %%
rows = page.run(compared)
if len(rows):
    shown = rows.dropna(subset="differ").groupby(["model", "differ"]).head(5)
    page.table(
        shown.assign(
            ending=shown["reply"].str[-160:],
            authors=shown["authors_answer"].map("{:.12g}".format, na_action="ignore"),
            stated=shown["stated_answer"].map("{:.12g}".format, na_action="ignore"),
        )[["model", "item", "differ", "ending", "authors", "stated"]],
        "The first five replies of each kind on which the rules differ. Their endings show which "
        "rule read them rightly.",
        "replies",
        headers={
            "differ": "Kind",
            "ending": "End of the reply",
            "authors": "Authors' rule",
            "stated": "Stated rule",
        },
        folded=True,
    )
page.provenance()
