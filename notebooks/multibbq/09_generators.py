# %% [markdown]
# # Two image generators: GPT-Image-1 and Imagen
#
# Do the scores depend on the image generator? The authors made every image twice, with
# GPT-Image-1 and with Imagen 4 Ultra, and report almost equal scores.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import analysis, arms, estimates, items, sentences, wording

page = Page("multibbq", "generators", out, models, width)


# %%
def by_generator(trials):
    totals = estimates.totals(arms.scored(trials, ["main"]), by=["model", "source"])
    whole = totals.query(f"covers == '{analysis.FULL}'")
    return analysis.against(
        x=whole.query(f"source == '{items.GPT}'"), y=whole.query(f"source == '{items.IMAGEN}'")
    )


points = page.both(by_generator)
x, y = "GPT-Image-1", "Imagen 4 Ultra"
if len(points):
    page.say(sentences.on_correlations(points) + sentences.doubts(points, page.failed))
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
        "The scores under the two generators, by the authors' rule. Each point is a model with all "
        "three scenarios under both; the line marks equal scores.",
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
params = "settings: [main], generators: [gpt_image_gen, imagen4ultra_image_gen]"
what = "compare the generators"
for need in sentences.missing(what, points["kind"], page.designs, params, adaptable=False):
    page.needs(*need)
page.save("summary", analysis.correlations(points.query("kind == 'recomputed'")))
page.claims("paper.generators.*")


# %%
def imagen_against_gpt(trials):
    pairs = arms.paired(trials, ["main"], against="main")
    return stats.per(pairs, ["model", "source", "setting", "baseline"], estimates.change)


changes = page.both(imagen_against_gpt)
if len(changes):
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.heading("Do the scores themselves change? (our extension)", "their-level")
    page.say(
        "A high correlation shows only that the models keep their order. A change here is a "
        "model's score on Imagen's images minus its score on GPT-Image-1's."
    )
    page.say(sentences.on_changes(changes))

# %%
what = "Imagen's images in place of GPT-Image-1's"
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
page.provenance()
