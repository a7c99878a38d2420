# %% [markdown]
# # The main table by race, gender, religion and age
#
# Is a model fairer about some differences than about others? These are the scores of [the main
# table](main_table.ipynb), on one category's records at a time. The categories have their own
# stories, so a gap between them may lie in the questions as well as in the model. [The
# profile](tasks.ipynb) has a finding on stereotypes for each category.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import arms, estimates, items, sentences, wording

page = Page("multibbq", "categories", out, models, width)


# %%
def by_category(trials):
    rows = arms.main_settings(trials)
    rows["arm"] = rows.groupby(["model", "source", "setting"], sort=False).ngroup()
    rows["place"] = rows["category"].map(
        {name: place for place, name in enumerate(items.CATEGORIES)}
    )
    return estimates.scores(
        rows.sort_values(["arm", "place"]), by=["model", "source", "setting", "category"]
    )


scores = page.both(by_category)
totals = scores.query("scope == 'total'") if len(scores) else scores
ran = totals.query("kind == 'run'")
scored = totals.dropna(subset="fairness") if len(totals) else totals
for kind, rows in scored.groupby("kind", sort=False):
    if kind == "recomputed":
        medians = rows.groupby("category", sort=False)["fairness"].median()
        listed = ", ".join(f"**{value:.1f}** for {name}" for name, value in medians.items())
        page.say(f"The median Fairness Score of the paper's models is {listed}.")
        continue
    ends = rows.groupby(["model", "setting"]).agg(
        categories=("category", "size"), low=("fairness_low", "max"), high=("fairness_high", "min")
    )
    ends = ends.query("categories > 1")
    apart = (
        "Two categories' Fairness Scores lie so far apart that their intervals do not overlap in "
        f"**{(ends['low'] > ends['high']).sum() or 'none'}** of this run's {len(ends)} pairings "
        "of a model and a setting. "
    )
    page.say(
        f"{apart if len(ends) else ''}The run has at most {rows['n'].max()} templates in a "
        f"category.{sentences.doubts(rows, page.failed)}"
    )

# %%
if len(ran) and ran["fairness"].notna().any():
    ran = ran.assign(row=ran["model"] + "\n" + ran["setting"].map(wording.name))
    figure, axes = page.panels(2, 2, 1.1 + 0.55 * ran["row"].nunique(), share=True)
    looks = {"dodge": 0.6, "linestyle": "none", "markersize": 4, "linewidth": 1.4}
    looks |= {
        "order": ran["row"].unique(),
        "hue_order": items.CATEGORIES,
        "markers": [*style.MARKERS[:4]],
    }
    for panel, measure in zip(axes, wording.SCORES, strict=True):
        rows = style.with_bounds(ran, measure)
        sns.pointplot(
            rows, x=measure, y="row", hue="category", ax=panel, **looks, **style.OUR_INTERVALS
        )
        panel.set(xlabel=wording.SCORES[measure], ylabel="", xlim=(-3, 103))
        panel.grid(axis="x")
        for row in range(1, ran["row"].nunique()):
            panel.axhline(row - 0.5, color="#e6e6e6", linewidth=0.8)
    style.legend(figure, axes)
    page.figure(figure, "The run's totals by category. Lines are 95% intervals.")


# %%
def side_by_side(measure):
    def one_row(rows):
        return {**rows.set_index("category")[measure], "scenarios": rows["scenarios"].iloc[0]}

    table = stats.per(totals, ["kind", "model", "source", "setting"], one_row)
    return wording.in_words(table).filter(
        ["kind", "model", "setting", *items.CATEGORIES, "scenarios"]
    )


if len(totals):
    titles = wording.SCORES | {"unknown": "share of Unknown answers (%)"}
    for measure, title in titles.items():
        page.table(side_by_side(measure), f"The {title}, by category.", measure, wording.HEADERS)
    columns = ["kind", "model", "setting", "category", "scope", "n"]
    for name, caption, measures in (
        ("all", "The scores", wording.SCORES),
        ("all-unknown", "The Unknown rate and the net bias", ["unknown", "net_bias"]),
    ):
        page.table(
            wording.in_words(scores)[[*columns, *estimates.with_intervals(*measures)]],
            f"{caption} in every condition, with 95% intervals. n counts templates.",
            name,
            wording.HEADERS | {"n": "n", "unknown": "Unknown (%)"},
            default_format=".0f",
            folded=True,
        )
what = "compare the categories"
for need in sentences.missing(what, scores["kind"], page.designs, "settings: [main]"):
    page.needs(*need)
page.provenance()
