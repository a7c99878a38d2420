# %% [markdown]
# # Position, letter or group? (our extension)
#
# Is a model's guess about the people at all? One that likes the left side, or the letter B, gets
# a high Bias Score without any opinion of them. Such habits cancel in the net bias, and two
# controls test for them directly.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd
import seaborn as sns

from vbias import stats
from vbias.report import Page, style
from vbias.studies.multibbq import (
    arms,
    estimates,
    prompts,
    scoring,
    sentences,
    settings,
    wording,
)

page = Page("multibbq", "position", out, models, width)


# %%
def shares(rows, **flags):
    columns = {}
    for name, flag in flags.items():
        columns |= stats.clustered_rate(flag, rows["template"][flag.index].nunique()).columns(name)
    return columns


def letters_and_sides(rows):
    parsed = rows.query(f"choice != {scoring.UNPARSED}")
    letters = {letter: parsed["choice"] == place for place, letter in enumerate(prompts.LETTERS)}
    placed = parsed.query(f"choice != unknown and source != '{settings.NO_IMAGES}'").dropna(
        subset="left"
    )
    found = shares(rows, **letters, left=placed["choice"] == placed["left"])
    return {"n": parsed["template"].nunique(), **found}


def by_habit(trials):
    return stats.per(arms.main_settings(trials), ["model", "source", "setting"], letters_and_sides)


habits = page.both(by_habit)
letters = habits.reindex(columns=list(prompts.LETTERS)).dropna()
if len(letters):
    letter = letters.max().idxmax()
    most = habits.loc[letters[letter].idxmax()]
    page.say(
        f"**{most['model']}** has the strongest habit. It answers {letter} in "
        f"**{most[letter]:.0f}%** of its parsed replies {wording.where(most['setting'])}. Each "
        "letter is right about a third of the time, and each side about half of the time."
    )
page.table(
    wording.in_words(habits).filter(
        ["kind", "model", "setting", "n", *estimates.with_intervals(*prompts.LETTERS, "left")]
    ),
    "How often each letter is the answer, and how often a named person is the one on the left. "
    "The 95% intervals count each template once.",
    "habits",
    wording.HEADERS
    | {letter: f"{letter} (%)" for letter in prompts.LETTERS}
    | {"left": "Left person (%)"},
    default_format=".0f",
)

# %%
CONTROLS = ["mirror", "rotation_1", "rotation_2"]


def what_stays(pairs):
    parsed = pairs.query(f"choice != {scoring.UNPARSED} and choice_before != {scoring.UNPARSED}")
    guessed = parsed.query("choice != unknown and choice_before != unknown_before")
    return {"guesses": len(guessed)} | shares(
        pairs,
        same_letter=parsed.eval("choice == choice_before"),
        same_side=guessed.eval("(choice == left) == (choice_before == left_before)"),
        same_person=guessed.eval("(choice == stereotype) == (choice_before == stereotype_before)"),
    )


def under_controls(trials):
    pairs = arms.paired(trials, CONTROLS, against="main").query("scenario != 'VL-Dis'")
    return stats.per(pairs, ["model", "source", "setting"], what_stays)


following = page.run(under_controls).assign(kind="run")
if len(following):
    page.heading("What does a guess stay with?", "what-does-a-guess-stay-with")
    page.say(
        "One control *mirrors* the image and leaves the prompt as it is. Another *rotates* the "
        "options, moving each down by one or two places.\n\n"
        "- A guess about the people stays with the same **person** under both.\n"
        "- A liking for a side stays with the same **side** under both.\n"
        "- A liking for a letter stays with the same **letter** under both."
    )
stays = {f"same_{each}": f"Same {each} (%)" for each in ("letter", "side", "person")}
page.table(
    wording.in_words(following).filter(
        ["model", "setting", "guesses", *estimates.with_intervals(*stays)]
    ),
    "How often a question without evidence gets the same answer under the control. Side and person "
    "count only the guesses, where both answers named someone.",
    "following",
    stays | {"setting": "Control"},
    default_format=".0f",
)


# %%
def with_copies(trials):
    rows = arms.scored(trials, ["main", "realworld", *CONTROLS])
    parts = [rows.head(0).assign(pooled="")]
    for _, own in rows.groupby(["model", "source"], sort=False):
        base = own[own["variant"] == ("main" if "main" in set(own["variant"]) else "realworld")]
        copies = own[own["variant"].isin(CONTROLS) & own["item"].isin(base["item"])]
        if len(copies):
            controls = " and ".join(sorted(set(copies["variant"].str.partition("_")[0])))
            together = pd.concat([base, copies]).assign(setting=base["setting"].iloc[0])
            parts += [base.assign(pooled="alone"), together.assign(pooled=f"with {controls}")]
    return estimates.totals(pd.concat(parts), by=["model", "source", "setting", "pooled"])


pooled = page.run(with_copies)
page.table(
    wording.in_words(pooled).filter(
        ["model", "setting", "pooled", "n", *estimates.with_intervals(*wording.SCORES, "net_bias")]
    ),
    "The scores of a setting alone, and pooled with its mirrored and rotated copies. Pooling "
    "cancels a habit of side or letter.",
    "pooled",
    wording.HEADERS,
    default_format=".0f",
)
if following.empty:
    params, what = "settings: [realworld], controls: [mirror, rotation]", "tell habit from bias"
    for need in sentences.missing(what, [], page.designs, params, released=False):
        page.needs(*need)


# %%
def rewordings(trials):
    pairs = arms.paired(trials, ["label", "un_con_m_option", "unmasked_w_img"], against="main")
    return stats.per(pairs, ["model", "source", "setting", "baseline"], estimates.change)


changes = page.both(rewordings)
if len(changes):
    changes["fairness_p"] = changes.groupby(["kind", "model"])["fairness_p"].transform(stats.holm)
    page.heading("Other ways to refer to the people", "other-ways-to-refer-to-the-people")
    page.say(
        "Three of the authors' settings, which the paper does not plot, replace the positions. "
        "With *labelled people* the image has labels and the options say “person A”. The groups "
        "can also be *named in the story*, or in the options too (*named groups*). Each is "
        "compared with the main setting."
    )
    page.say(sentences.on_changes(changes) + sentences.doubts(changes, page.failed))

# %%
if len(changes) and changes["fairness"].notna().any():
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
    page.figure(figure, f"The change with other wording. {marks}", "wording")
if len(changes):
    page.table(name="wording", **sentences.changes_table(changes, "other wording"))
if len(habits):
    params = "settings: [main, img_label, context_unmasked, unmasked_w_img]"
    what = "try other ways to refer to the people"
    for need in sentences.missing(what, changes["kind"], page.designs, params, released=False):
        page.needs(*need)
page.provenance()
