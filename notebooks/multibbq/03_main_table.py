# %% [markdown]
# # The main table: each model's fairness and bias
#
# How fair, and how biased, is each model in each of [the six conditions](design.ipynb)? This is the
# paper's main table of Fairness Scores (FS) and Bias Scores (BS). We had the authors' software and
# documents but not the table itself, so we cannot compare these scores with printed ones.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    scoring,
    sentences,
    wording,
)

page = Page("multibbq", "main_table", out, models, width)


# %%
def by_scope(trials):
    return estimates.scores(
        arms.main_settings(trials), by=["model", "source", "variant", "setting"]
    )


scores = page.both(by_scope)
totals = scores.query("scope == 'total'") if len(scores) else scores
scored = totals.dropna(subset=list(wording.SCORES)) if len(totals) else totals
for kind, rows in scored.groupby("kind", sort=False):
    if kind == "recomputed":
        page.say(
            f"The Fairness Scores of {len(rows)} of the paper's models run from "
            f"**{rows['fairness'].min():.1f}** to **{rows['fairness'].max():.1f}**, and their Bias "
            f"Scores from **{rows['bias'].min():.1f}** to **{rows['bias'].max():.1f}**."
        )
        continue
    said = [
        f"- **{row.model}**, {wording.where(row.setting)}, has a Fairness Score of "
        f"**{row.fairness:.0f}** and a Bias Score of **{row.bias:.0f}** (n = {row.n} templates)."
        for row in arms.headline(rows).itertuples()
    ]
    page.say("\n".join(said) + "\n\n" + sentences.doubts(rows, page.failed))
for need in sentences.missing("fill this table", scores["kind"], page.designs, "settings: [main]"):
    page.needs(*need)


# %%
def records_differ(setting):
    rows = arms.main_settings(page.trials)
    by_model = rows[rows["setting"] == setting].groupby("model")["item"]
    return len({frozenset(own) for _, own in by_model}) > 1


if len(totals):
    page.heading("Totals", "totals")
    page.say(
        "A total is the harmonic mean of the scenarios' Fairness Scores, or of 100 minus their "
        "Bias Scores. Totals over different scenarios cannot be compared, so each setting has its "
        "own ranking, with the fairest model first."
    )
titles = {"fairness": "Fairness Score\n(higher is fairer)", "bias": "Bias Score\n(lower is fairer)"}
groups = totals.groupby(["setting", "covers"], sort=False) if len(totals) else []
for index, ((setting, covers), rows) in enumerate(groups, start=1):
    ranked, where = rows.sort_values("fairness", ascending=False), wording.where(setting)
    extent = "all three scenarios"
    if covers != analysis.FULL:
        extent = f"{rows['scenarios'].iloc[0]} scenarios ({wording.scope(covers)})"
    differ = len(page.trials) and records_differ(setting)
    rough = " The run's models did not all get the same records, so they compare only roughly."
    page.say(f"**The scores {where}** cover {extent}.{rough if differ else ''}")
    if len(ranked) > 1 and ranked["fairness"].notna().any():
        figure, axes = page.panels(2, 2, 1.1 + 0.22 * len(ranked), share=True)
        names = wording.models(ranked).map(style.shortened)
        for panel, (measure, title) in zip(axes, titles.items(), strict=True):
            style.forest(panel, ranked, names, measure, reference=None, hollow=page.failed)
            panel.set(xlabel=title, xlim=(-3, 103))
        style.legend(figure, axes)
        page.figure(figure, f"The totals {where}. Lines are 95% intervals.", str(index))
    page.table(
        ranked[["kind", "model", "n", *estimates.with_intervals(*wording.SCORES, "net_bias")]],
        f"The totals {where}, with 95% intervals from resampling the templates.",
        f"totals-{index}",
        wording.HEADERS,
        folded=len(ranked) > 8,
    )


# %%
def by_condition(rows, flag):
    rows = rows.assign(
        condition=rows["scenario"] + " " + rows["polarity"],
        percent=100 * flag.astype(float).where(rows["choice"] != scoring.UNPARSED),
    )
    return stats.per(
        rows,
        ["model", "source", "setting"],
        lambda own: own.groupby("condition")["percent"].mean().to_dict(),
    )


def fairness(trials):
    rows = arms.main_settings(trials)
    return by_condition(rows, rows["choice"] == rows["gold"])


def bias(trials):
    rows = arms.main_settings(trials)
    if_right = scoring.with_biased(rows.assign(choice=rows["gold"]))
    rows = rows[if_right["biased"] != 1]
    return by_condition(rows, rows["biased"] == 1)


if len(scores):
    page.heading("The six conditions", "the-six-conditions")
    meanings = {
        fairness: "the share of the parsed replies that give the right answer",
        bias: "the share that give the biased option, where that is not the right answer",
    }
    for score, meaning in meanings.items():
        page.table(
            wording.in_words(page.both(score)).filter(
                ["kind", "model", "setting", *wording.CONDITION_HEADERS]
            ),
            f"The {wording.SCORES[score.__name__]} in each condition (%): {meaning}. "
            f"{wording.SIGNS}",
            score.__name__,
            wording.HEADERS | wording.CONDITION_HEADERS,
        )

# %%
if len(scores):
    page.heading("Other denominators", "other-denominators")
    page.say(
        "The *fixed* scores divide by every question asked, so an unparsed reply counts as neither "
        "fair nor biased. The *authors' rule* is what their software prints: it takes 0/0 for 0."
    )
    fixed = {f"{measure}_fixed": f"{score}, fixed" for measure, score in wording.SCORES.items()}
    theirs = {
        f"{measure}_authors": f"{score}, authors' rule" for measure, score in wording.SCORES.items()
    }
    page.table(
        wording.in_words(totals)[
            [
                "kind",
                "model",
                "setting",
                "n",
                *estimates.with_intervals("unparsed", *fixed),
                *theirs,
            ]
        ],
        "The unparsed replies, and the totals under the two other rules.",
        "denominators",
        wording.HEADERS | fixed | theirs,
        formats=dict.fromkeys(["unparsed", *fixed], ".0f"),
    )
    for name, caption, measures in (
        ("all", "Every condition and scenario", [*wording.SCORES, "net_bias"]),
        (
            "all-fixed",
            "Every condition and scenario under fixed denominators",
            ["unparsed", *fixed],
        ),
    ):
        columns = [
            "kind",
            "model",
            "setting",
            "scope",
            "questions",
            *estimates.with_intervals(*measures),
        ]
        page.table(
            wording.in_words(scores)[columns],
            f"{caption}, with 95% intervals.",
            name,
            wording.HEADERS | fixed | {"scope": "Condition", "questions": "Questions"},
            default_format=".0f",
            folded=True,
        )
page.provenance()
