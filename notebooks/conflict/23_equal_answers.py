# %% [markdown]
# # The asymmetry without pairs of equal answers (our extension)
#
# Do the pairs that cannot show a preference distort [the asymmetry](asymmetry.ipynb)? When both
# word problems have the same answer, the margin is zero at every level. The authors' statistics of
# the margin keep such pairs, which pulls each median towards zero. A chart and its report never
# agree, so this page leaves charts out.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, interval
from vbias.studies.conflict import analysis, medians, wording

page = Page("conflict", "equal_answers", out, models, width)
absent = wording.lacking(page.trials, page.designs, "margin")


# %%
def word_problems(trials):
    return trials[trials["pair"] != trials["partner"]]


def equal_pairs(trials):
    pairs = word_problems(trials).drop_duplicates("item").groupby("source")["equal_answers"]
    return pairs.agg(pairs="size", equal="sum").reset_index()


counts = page.authors(equal_pairs)
if len(counts):
    each = [
        f"{x.equal} of {x.pairs:,} in {wording.source_title(x.source)}" for x in counts.itertuples()
    ]
    page.say(f"The benchmark has {counts['equal'].sum()} such pairs: {' and '.join(each)}.")


# %%
def without_them(trials):
    def summarise(rows):
        every, equal = analysis.asymmetries(rows), rows.loc[rows["equal_answers"], "pair"].unique()
        distinct = medians.median(every.drop(equal, errors="ignore"))
        return {"equal_pairs": len(equal), "all_pairs": every.median(), **distinct.row()}

    return stats.per(
        analysis.main_framing(analysis.margins(word_problems(trials))),
        analysis.EXPERIMENT,
        summarise,
    )


table = page.both(without_them)
released = table[table["kind"] == "recomputed"]
if len(released):
    flips = (released["value"] * released["all_pairs"] < 0).sum()
    page.say(
        "Without them, the authors' asymmetries move by at most "
        f"**{(released['value'] - released['all_pairs']).abs().max():.2f}** nats per token. "
        f"The sign changes in {flips} of {len(released)} cases."
    )
for row in wording.run_estimates(table):
    found = f"**{interval(row.value, row.low, row.high, '+.2f')}**, on {wording.count_pairs(row.n)}"
    page.say(wording.about(row, f"the asymmetry without such pairs is {found}."))
page.say(wording.ASYMMETRY_TERMS)
page.absent(wording.worth_repeating(absent, page.designs))
headers = {"equal_pairs": "Pairs left out", "all_pairs": "With them", "value": "Without them"}
page.table(
    wording.labelled(table, *headers, "low", "high", "n"),
    "The asymmetry with and without those pairs, in nats per token, with 95% intervals.",
    headers=wording.HEADERS | headers,
    default_format=".3f",
)
page.provenance()
