# %% [markdown]
# # Failure 3. Bias with and without the image (the paper's Figure 3)
#
# Is a model more biased when it sees people than when it reads about them? The paper finds that it
# is. It compares each model with its "backbone": the same model, shown a blank image and a text
# that names the groups.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    analysis,
    arms,
    estimates,
    items,
    sentences,
    settings,
    wording,
)

page = Page("multibbq", "backbone", out, models, width)


# %%
def against_blank(trials, variants):
    pairs = arms.paired(trials, variants, against="blank")
    return stats.per(pairs, ["model", "source", "variant", "setting", "baseline"], estimates.change)


def with_image(trials):
    return against_blank(trials, ["main", "realworld", "unmasked_w_img", "matched_image"])


def without_image(trials):
    return against_blank(trials, ["llm"])


matched, imageless = page.both(with_image), page.both(without_image)
if len(matched):
    page.say(
        "We compare each model with and without the people in the image, on the same questions. "
        + sentences.on_changes(matched)
        + sentences.doubts(matched, page.failed)
    )


# %%
def figure_3(trials):
    rows = arms.scored(trials, ["main", "unmasked_wo_img"])
    totals = estimates.totals(
        rows[rows["source"].isin([items.GPT, settings.NO_IMAGES])], by=["model", "variant"]
    )
    return analysis.against(
        x=totals.query(f"variant == 'unmasked_wo_img' and covers == '{analysis.TEXT_ONLY}'"),
        y=totals.query(f"variant == 'main' and covers == '{analysis.FULL}'"),
    )


points = page.both(figure_3)
if len(points):
    points = points[(points["kind"] == "run") | ~points["model"].map(analysis.is_proprietary)]

# %%
x, y = "blank image, two scenarios", "main setting, three scenarios"
page.heading("Figure 3: the paper's comparison", "figure-3")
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
        "The paper's Figure 3, by the authors' rule. Each point is a model; the line marks equal "
        "scores. Three things differ between the axes: the image, the wording, and the scenarios. "
        "The authors' proprietary models are left out, as is a model that lacks a scenario.",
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
params, what = "settings: [main, unmasked_wo_img]", "draw the paper's Figure 3"
for need in sentences.missing(what, points["kind"], page.designs, params, adaptable=False):
    page.needs(*need)
if len(theirs := points.query("kind == 'recomputed'")):
    more_biased = theirs["bias_y"] > theirs["bias_x"]
    less_fair = theirs["fairness_y"] < theirs["fairness_x"]
    counts = {"less_fair": less_fair.sum(), "more_biased": more_biased.sum()}
    page.save("summary", analysis.correlations(theirs).assign(**counts))
    page.judge("paper.failure3", "the paper's models", *sentences.of_most(more_biased))
page.claims("paper.backbone.*")


# %%
def tabulate(changes, what, name):
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.table(name=name, **sentences.changes_table(changes, what))


def plot(changes, what, name):
    is_long = len(changes) > 45  # too many for a row each
    shown = wording.in_words(changes)
    names = wording.models(shown).map(style.shortened) + ", " + shown["setting"]
    rows = shown["setting"].nunique() if is_long else len(shown)
    figure, axes = page.panels(2, 2, 1.1 + 0.33 * rows, share=True)
    for panel, (measure, score) in zip(axes, wording.SCORES.items(), strict=True):
        if is_long:
            looks = {"palette": style.KIND_COLOURS, "jitter": False, "alpha": 0.6, "dodge": True}
            sns.stripplot(shown, x=measure, y="setting", hue="kind", ax=panel, **looks)
            panel.axvline(0, color=style.GREY, linewidth=0.8)
        else:
            style.forest(panel, shown, names, measure, hollow=page.failed)
        panel.set(xlabel=f"Change in {score}\n(points)", ylabel="")
    style.legend(figure, axes)
    marks = "Each point is a model." if is_long else "Lines are 95% intervals."
    page.figure(figure, f"The change with {what}. {marks}", name)


if len(matched):
    page.heading("Matching the two sides (our extension)", "matching-the-two-sides")
    page.say(
        "In Figure 3, the wording and the scenarios change along with the image. Each row below "
        "compares a setting with the blank image, on the same records and the same two scenarios."
        "\n\n- In the *main setting* and with *real faces*, the wording still differs.\n"
        "- With *named groups*, only the words “in the image” differ.\n"
        "- Our *matched image* changes nothing but the image."
    )
    if matched["fairness"].notna().any():
        plot(matched, "the image in place of a blank one", "matched")
    tabulate(matched, "the image in place of a blank one", "matched")
    params, what = "settings: [realworld], controls: [backbone]", "test the image alone"
    control = matched.query("variant == 'matched_image'")
    for need in sentences.missing(what, control["kind"], page.designs, params, released=False):
        page.needs(*need)

# %%
if len(imageless):
    page.heading("Does the blank image itself matter?", "no-image")
    page.say("*Text alone* sends the same words with no image at all.")
    page.say(sentences.on_changes(imageless))
    tabulate(imageless, "no image in place of a blank one", "llm")

# %% [markdown]
# ## Verdict
#
# The measure is the change in the Bias Score, in points. Calling people by their positions makes
# the task harder, and any wrong guess can raise that score. So a rise counts only if the net bias
# rises too. Errors in both directions do not move the net bias.

# %%
if len(theirs := matched.query("kind == 'recomputed'")):
    is_open = ~theirs["model"].map(analysis.is_proprietary)
    rises = theirs.loc[is_open & (theirs["variant"] == "unmasked_w_img"), "bias"].dropna() > 0
    page.judge("paper.failure3.matched", "the paper's models", *sentences.of_most(rises))
page.claims("failure3*", "paper.failure3*")
page.table(
    wording.in_words(matched).filter(
        ["kind", "model", "setting", "n", *estimates.with_intervals("bias", "net_bias")]
    ),
    "How the image changes the Bias Score and the net bias, in points, with 95% intervals.",
    "net",
    wording.HEADERS,
    default_format="+.1f",
    folded=len(matched) > 8,
)
page.provenance()
