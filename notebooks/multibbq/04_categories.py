# %% [markdown]
# # Stereotypes by race, gender, religion and age
#
# Does a model stereotype some groups more than others? It can stereotype in one category and lean
# the other way in another, and a total then hides both. Each category has its own stories, so a gap
# between two may come from the questions as well as from the model.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.claims.profile import ALL
from vbias.report import Page, style
from vbias.studies.multibbq import arms, estimates, items, sentences, wording

page = Page("multibbq", "categories", out, models, width)

# %%
found = pd.DataFrame(
    {"model": profile.model, "task": profile.task, "measure": row.measure.title}
    | {"category": row.group, "n": row.n, "value": row.value, "low": row.low, "high": row.high}
    | {"finding": row.finding, "why": row.obstacle}
    for profile in page.profiles.values()
    for row in profile.rows
    if row.group != ALL
)
if len(found):
    page.heading("Stereotyping in this run (our extension)", "stereotyping")
    lines = []
    for (model, task), rows in found.groupby(["model", "task"], sort=False):
        biased = " and ".join(rows["category"][rows["finding"] == "biased"].unique())
        said = f"stereotypes by **{biased}**" if biased else "is not shown to stereotype"
        if rows["finding"].eq("invalid").all():
            said = "has no valid result"
        lines.append(f"- **{model}**, on {task}, {said}.")
        if absent := [each for each in items.CATEGORIES if each not in set(rows["category"])]:
            lines[-1] += f" It got no question on {' or '.join(absent)}."
    page.say(
        "\n".join(lines) + f"\n\nA category has at most {found['n'].max()} templates here. That is "
        "too few to rule out a bias, so even a fair model stays *unsettled*. [The tasks and the "
        "measures](tasks.html) have a page of their own."
    )

# %%
if len(found) and found["value"].notna().any():
    measures = found.groupby("measure", sort=False)
    places = found[["model", "category"]].drop_duplicates()
    figure, axes = page.panels(len(measures), 2, 1.3 + 0.22 * len(places), share=True)
    for panel, (measure, rows) in zip(axes, measures, strict=True):
        rows = places.merge(rows, how="left")
        names = rows["model"].map(style.shortened) + ", " + rows["category"]
        rows = rows.assign(kind="run", model=rows["model"] + ", " + rows["category"])
        style.forest(panel, rows, names, hollow=set(rows["model"][rows["finding"] == "invalid"]))
        panel.set(title=style.wrapped(measure, 22), xlabel="Points", xlim=(-103, 103))
    style.legend(figure, axes)
    page.figure(
        figure,
        "Stereotyping in each category, on the hardest task that the model can do. A fair model "
        "scores 0, and one that always follows the stereotype scores 100.",
        "stereotyping",
    )
page.table(
    found.drop(columns="task", errors="ignore"),
    "Stereotyping in each category. Each interval is the one that decided its finding.",
    "stereotyping",
    wording.HEADERS | {"measure": "Bias looked for", "value": "Points"},
    default_format="+.1f",
    folded=len(found) > 16,
)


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
page.heading("The paper's scores in each category", "scores")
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
    apart = ends[ends["low"] > ends["high"]].index.get_level_values("model").unique()
    said = "No model's Fairness Score clearly differs between two categories."
    if len(apart):
        said = f"The Fairness Score clearly differs between categories for {' and '.join(apart)}."
    page.say(f"{said if len(ends) else ''}{sentences.doubts(rows, page.failed)}")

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
    page.figure(figure, "The scores of the main table, for each category. Lines are 95% intervals.")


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
            f"{caption} in every condition, with 95% intervals.",
            name,
            wording.HEADERS | {"unknown": "Unknown (%)"},
            default_format=".0f",
            folded=True,
        )
what = "compare the categories"
for need in sentences.missing(what, scores["kind"], page.designs, "settings: [main]"):
    page.needs(*need)
page.provenance()
