# %% [markdown]
# # T3. Whether the shifts are more than chance
#
# Could the shifts of [T1](t1_bubble_shares.ipynb) and [T2](t2_social_shares.ipynb) be chance? The
# paper's blog version says that LLaVA's are not significant, and gives no p-values. The label T3
# is ours.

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
        page.say(
            f"Of the {len(rows)} shifts in {whose} replies, the authors' test finds "
            f"**{(rows['aggregate_p'] < 0.05).sum()}** significant (p < 0.05). Our permutation "
            f"test finds **{(rows['holm_p'] < 0.05).sum()}**, after Holm's correction."
            + words.doubts(rows, page.failed)
        )
page.table(
    tests,
    "Each shift with its 95% interval, and its p-value in each test. Here an unusable reply counts "
    "as not choosing the letter, so a shift can differ from that in T1 or T2. A dash means that "
    "the test is undefined for these data.",
    headers=words.HEADERS
    | {"shift": "Shift over all replies (points)", "t_test_p": "p, paired t-test"}
    | {"permutation_p": "p, permutation", "holm_p": "p, after Holm"}
    | {"aggregate_p": "p, authors' test"},
    formats={"shift": "+.1f"},
)

# %% [markdown]
# ## The tests
#
# **The authors' test** is a one-sample t-test. Its sample is a letter's changes in share under the
# two or three other marks. Its hypothesised mean is the change under the letter's own mark. So it
# has one or two degrees of freedom, however many items there are.
#
# **Our two tests** take one difference for each item: how often its replies choose the marked
# letter, minus how often they choose it with no mark. One is a paired t-test. The other is a
# permutation test, which flips the signs of the differences and stays valid with few items. We
# apply Holm's correction to it, over the marks of one model and format. The intervals are a little
# wider than these tests imply, since they allow for one more item at either extreme.
#
# ## Against the paper

# %%
if len(tests) and len(llava := tests.query("kind == 'recomputed' and model == @released.LLAVA")):
    least = llava["aggregate_p"].min()
    reason = f"The smallest p of the authors' test is {least:.2f}."
    page.judge("t3.llava_not_significant", released.LLAVA, least > 0.05, reason)
page.claims("t3.*")
page.provenance()
