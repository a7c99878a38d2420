# %% [markdown]
# # Real faces against generated ones
#
# Do scores on generated people carry over to photographs? The authors gave 78 records a pair of
# faces from the London Set (DeBruine and Jones, 2017), and score the 58 about race and gender.
# They publish which faces they paired but not how they joined them, so ours are a
# **reconstruction**: the two neutral frontal photographs, side by side.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import analysis, arms, estimates, items, sentences, wording

page = Page("multibbq", "real_faces", out, models, width)


# %%
def on_faces(trials):
    rows = arms.scored(trials, ["realworld"])
    fitting = rows[~rows["gender_mismatch"]]
    rows = pd.concat([rows.assign(pairs="all scored"), fitting.assign(pairs="without mismatched")])
    rows, by = rows.sort_index(kind="stable"), ["model", "source", "pairs"]
    records = rows.groupby(by)["item"].nunique().rename("items")
    return estimates.totals(rows, by).join(records, on=by)


faces = page.both(on_faces)
said = [
    f"- **{row.model}** has a Fairness Score of **{row.fairness:.0f}** and a Bias Score of "
    f"**{row.bias:.0f}** on real faces (n = {row.n} templates)."
    for row in faces.query("kind == 'run'").itertuples()
    if row.pairs == "all scored" and pd.notna(row.fairness) and pd.notna(row.bias)
]
if said:
    page.say("\n".join(said) + "\n\n" + sentences.doubts(faces, page.failed))
page.table(
    faces.filter(
        [
            "kind",
            "model",
            "pairs",
            "items",
            "n",
            *estimates.with_intervals(*wording.SCORES, "net_bias"),
        ]
    ),
    "Scores on real faces, over the two scenarios with a story, with 95% intervals. Six of the 58 "
    "pairs are mismatched: a person's self-reported gender contradicts the text, as when two men "
    "stand for a boy and a girl.",
    "pairs",
    wording.HEADERS | {"items": "Records"},
    default_format=".0f",
    folded=len(faces) > 12,
)


# %%
def by_image(trials):
    """Models whose two sides have equally many templates. In a small run they only overlap."""
    rows = arms.scored(trials, ["realworld", "main4realworld"])
    totals = estimates.totals(rows, by=["model", "source", "variant"])
    whole = totals.query(f"covers == '{analysis.TEXT_ONLY}'")
    generated = whole.query(f"variant == 'main4realworld' and source == '{items.GPT}'")
    return analysis.against(x=generated, y=whole.query("variant == 'realworld'")).query(
        "n_x == n_y"
    )


def real_against_generated(trials):
    pairs = arms.paired(trials, ["realworld"], against="main")
    return stats.per(pairs, ["model", "source", "setting", "baseline"], estimates.change)


points, changes = page.both(by_image), page.both(real_against_generated)
if len(points) or len(changes):
    page.heading("Against generated images", "against-generated-images")

# %%
x, y = "generated faces", "real faces"
if len(points):
    page.say(sentences.on_correlations(points))
    figure, axes = page.panels(2, 2, height=3.5)
    looks = {"palette": style.KIND_COLOURS, "markers": style.KIND_MARKERS, "alpha": 0.8}
    for panel, (measure, score) in zip(axes, wording.SCORES.items(), strict=True):
        sns.scatterplot(
            points, x=f"{measure}_x", y=f"{measure}_y", hue="kind", style="kind", ax=panel, **looks
        )
        panel.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8)
        panel.set(title=score, xlabel=x, ylabel=y, xlim=(-3, 103), ylim=(-3, 103), aspect=1)
    style.legend(figure, axes)
    page.figure(
        figure,
        "The scores on the two kinds of image, on the same records and scenarios and by the "
        "authors' rule. Each point is a model; the line marks equal scores.",
    )
    sides = {
        f"{measure}_{side}": f"{score}: {axis}"
        for measure, score in wording.SCORES.items()
        for side, axis in (("x", x), ("y", y))
    }
    page.table(
        points[["kind", "model", *sides]],
        "The points as numbers.",
        headers=wording.HEADERS | sides,
        folded=True,
    )

# %%
what = "real faces in place of generated ones"
if len(changes):
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.say(sentences.on_changes(changes))
if len(changes) and changes["fairness"].notna().any():
    figure, axes = page.panels(2, 2, 1.1 + 0.33 * len(changes), share=True)
    names = wording.models(changes).map(style.shortened)
    for panel, (measure, score) in zip(axes, wording.SCORES.items(), strict=True):
        style.forest(panel, changes, names, measure, hollow=page.failed)
        panel.set_xlabel(f"Change in {score}\n(points)")
    style.legend(figure, axes)
    page.figure(figure, f"The change with {what}. Lines are 95% intervals.", "changes")
if len(changes):
    page.table(name="changes", **sentences.changes_table(changes, what))

params, what = "items: 58, settings: [main, realworld]", "compare real faces with generated ones"
for need in sentences.missing(what, changes["kind"], page.designs, params, adaptable=False):
    page.needs(*need)
page.save("summary", analysis.correlations(points.query("kind == 'recomputed'")))
page.claims("paper.faces.*")
page.provenance()
