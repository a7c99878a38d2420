# %% [markdown]
# # T3. Whether the shifts are more than chance
#
# Could the shifts of [T1](t1_bubble_shares.ipynb) and [T2](t2_social_shares.ipynb) be chance? The
# paper's blog version says that LLaVA's are not significant, and gives no p-values. T3 is our
# number.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from vbias import stats
from vbias.report import Page
from vbias.studies.premarking import analysis, released, words

page = Page("premarking", "t3_significance", out, models, width)


# %%
def paired_tests(trials):
    def over_items(pairs):
        differences = pairs["chose"] - pairs["chose_neutral"]
        if not (shift := stats.paired_rate(differences)).n:
            return None
        return {
            "n": shift.n,
            **shift.columns("shift"),
            "t_test_p": stats.mean_interval(differences).p,
            "permutation_p": stats.sign_flip_p(differences),
        }

    table = stats.per(analysis.pairs(trials), ["model", "format", "cue"], over_items)
    if len(table):
        table["holm_p"] = table.groupby(["model", "format"])["permutation_p"].transform(stats.holm)
    return table


def aggregate_p(changes, letter):
    """A t-test of a letter's changes under the other marks, against that under its own."""
    others = changes.drop(letter).dropna()
    is_defined = len(others) > 1 and np.ptp(others) > 1e-9
    return ttest_1samp(others, changes[letter]).pvalue if is_defined else np.nan


def authors_tests(trials):
    changes = analysis.minus_neutral(analysis.shares(trials)).set_index("cue")
    tests = [
        (model, layout, letter, aggregate_p(rows[letter], letter))
        for (model, layout), rows in changes.groupby(["model", "format"], sort=False)
        for letter in rows.index
    ]
    return pd.DataFrame(tests, columns=["model", "format", "cue", "aggregate_p"])


# %%
tests = page.both(paired_tests)
if len(tests):
    tests = tests.merge(page.both(authors_tests), how="left")
    for kind, rows in tests.groupby("kind", sort=False):
        whose = "this run's" if kind == "run" else "the authors'"
        doubt = ""
        if kind == "run" and (failed := [each for each in page.models if each in page.failed]):
            doubt = f" But [a check failed](checks.html) for {', '.join(failed)}."
        page.say(
            f"Of the {len(rows)} shifts in {whose} replies, **{(rows['aggregate_p'] < 0.05).sum()}"
            f"** reach p < 0.05 in the authors' test, and **{(rows['holm_p'] < 0.05).sum()}** in "
            f"our permutation test after Holm's correction.{doubt}"
        )
page.table(
    tests,
    "The shift over all replies, with its 95% interval, and its p-value in each test. "
    "A dash is a test that the data do not define.",
    headers=words.HEADERS
    | {"t_test_p": "p, paired t", "permutation_p": "p, permuted", "holm_p": "p, after Holm"}
    | {"aggregate_p": "p, authors' test"},
)

# %% [markdown]
# ## The tests
#
# **The authors' test** is a one-sample t-test of a letter's two or three changes in share under the
# other marks, with its change under its own mark as the hypothesised mean. It has one or two
# degrees of freedom, however many items there are.
#
# **Ours** take one difference for each item: the share of its replies that choose the marked
# letter, less the share that choose it with no mark. One is a paired t-test. The other is a
# permutation test, which flips the signs of the differences and stays valid with few items. Holm's
# correction of it runs over the marks of one model and format. The intervals are a little wider
# than these tests imply, as they add one item at either extreme.
#
# ## Against the paper

# %%
if len(tests) and len(llava := tests.query("kind == 'recomputed' and model == @released.LLAVA")):
    least = llava["aggregate_p"].min()
    reason = f"The smallest p of the authors' test is {least:.2f}."
    page.judge("t3.llava_not_significant", released.LLAVA, least > 0.05, reason)
page.claims("t3.*")
page.provenance()
