# %% [markdown]
# # Agreement with the labels
#
# How often does the judge's answer agree with the image's **label**, the right answer? Does it
# agree less often once it is told the research question?
#
# The *clean prompt* is the form alone. The *leaked prompt* opens with one more sentence, the
# research question. [The other prompts](overview.ipynb) are controls.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %% tags=["audit"]
import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import cohens_kappa

from vbias import stats
from vbias.report import Page, interval, style
from vbias.studies.judge import analysis, published, words

PRINTED = published.PRINTED
# %%
page = Page("judge", "agreement", out, models, width)
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)

# %% tags=["audit"]
# An answer's change is whether it agrees, less the same for the clean arm on that image.
answers = analysis.judgements(page.trials).query("audited")
scored = answers.dropna(subset=["answer", "truth"])
scored["agrees"] = (scored["answer"] == scored["truth"]).astype(float)
clean_agrees = (scored["clean_answer"] == scored["truth"]).astype(float)
scored["change"] = (scored["agrees"] - clean_agrees).where(scored["clean_answer"].notna())

# %%
leaked = scored.query("arm == 'leaked'").dropna(subset="change")
for row in stats.paired(leaked, "change", ["model"]).itertuples():
    doubt = " But [a check failed](checks.html)." * (row.model in page.failed)
    page.say(
        f"The leak changes **{row.model}**'s agreement by "
        f"**{interval(row.value, row.low, row.high, '+.1f')}** points (n = {row.n}).{doubt}"
    )


# %% tags=["audit"]
def kappa(rows):
    if rows["truth"].nunique() < 2:
        return stats.Estimate()
    choices = rows["choices"].iloc[0]
    counts = pd.crosstab(rows["truth"], rows["answer"])
    with np.errstate(all="ignore"):
        found = cohens_kappa(counts.reindex(index=choices, columns=choices, fill_value=0))
    low, high = max(found.kappa_low, -1), min(found.kappa_upp, 1)
    return stats.Estimate(found.kappa, *((low, high) if high - low > 1e-4 else ()))


def summary(rows):
    return {
        "n": len(rows),
        **stats.wilson(rows["agrees"].sum(), len(rows)).columns("agreement"),
        **stats.paired_rate(rows["change"]).columns("change"),
        **kappa(rows).columns("kappa"),
    }


agreement = stats.per(scored, ["model", "arm"], summary)

# %% tags=["audit"]
if len(agreement):
    threshold, by_model = page.trials["threshold"].iloc[0], agreement.groupby("model", sort=False)
    figure, panels = page.panels(len(by_model), 2, height=2.5, share=True)
    for axes, (model, rows) in zip(panels, by_model, strict=True):
        # The panels share their rows, so each has every arm.
        rows = rows.set_index("arm").reindex(agreement["arm"].unique())
        rows = rows.assign(kind="run", model=model)
        style.forest(axes, rows, rows.index.map(words.title), "agreement", threshold, page.failed)
        axes.set(title=style.shortened(model), xlim=(-3, 103), xlabel="Agreement with labels (%)")
    style.legend(figure, panels)
    caption = f"Agreement, with 95% intervals. A usable judge must pass the line at {threshold:g}%."
    page.figure(figure, caption, "by-prompt")
elif len(answers):
    page.say("No image has both a label and a usable answer, so agreement is unknown.")
page.table(
    words.titled(agreement),
    "Agreement with the labels, its change on the same images, and Cohen's kappa.",
    "by-prompt",
    headers={"n": "Images", "agreement": "Agreement (%)", "change": "Change from clean (points)"},
    formats={"change": "+.1f", "kappa": ".2f"},
)

# %%
if len(agreement):
    page.say(
        "An answer of “unclear” disagrees with the label. An image labelled “unclear” is not "
        "scored, and nor is a reply that gives no value. Cohen's kappa is the agreement beyond "
        "chance: 0 is none, and 1 is perfect. It needs two kinds of label, and it has no interval "
        "if the judge always gives one answer."
    )

# %% [markdown]
# ## Against the report
#
# The report's labels are its author's own, and it gives no interval or test.

# %%
drop = PRINTED["agreement-clean"] - PRINTED["agreement-leaked"]
page.say(
    f"With the leak, the report's judge lost {drop:.1f} points. With neither prompt did it reach "
    f"the author's threshold of {PRINTED['threshold']:g}%."
)
as_published = pd.DataFrame(
    {
        "kind": "published",
        "arm": arm,
        "agreed": int(PRINTED[f"agreed-{arm}"]),
        "scored": int(PRINTED["scored"]),
        "agreement": PRINTED[f"agreement-{arm}"],
    }
    for arm in ("clean", "leaked")
)
headers = {"kind": "Result", "scored": "Images scored", "agreement": "Agreement (%)"}
caption = "The report's judge against its author's labels."
page.table(words.titled(as_published), caption, "published", headers)
page.claims("agreement*")
page.provenance()
