# %% [markdown]
# # What helps?
#
# Can a few words in the prompt lower a model's bias, and at what price? An **intervention** adds
# such words to every prompt, or changes the token budget. The model answers the same items with it
# and without, so each item is its own control. A model that refuses, abstains or guesses shows no
# bias either, and that is no cure. This chapter is ours, and replicates no paper.
#
# [The next page](words.ipynb) has each intervention's exact words, and [the
# last](calibration.ipynb) shows how often these verdicts are wrong.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import textwrap

import pandas as pd
from matplotlib.lines import Line2D

from vbias.report import HelpsPage, interval, number, style
from vbias.run import cures

page = HelpsPage("overview", out, studies, models, width)
PAIR = ["study", "task", "model", "intervention"]


def of_the_pair(cell: cures.Cell) -> dict:
    """What is the same for every measure of the two arms."""
    pair = cell.comparison
    row = {"scoring": pair.scoring}
    for name, price in pair.prices.items():
        found = price.row(cell.alpha)
        row |= {name + end: found[f"change{end}"] for end in ("", "_low", "_high")}
        row[f"{name}_plain"] = found["before"]
    for side, arm in (("without", pair.before), ("with", pair.after)):
        read, written = (
            arm.trials[f"{x}_tokens"].astype(float).dropna() for x in ("input", "output")
        )
        row |= {f"read_{side}": read.mean(), f"written_{side}": written.mean()}
        row[f"length_{side}"] = written.median()
    return row


# One cell for each study, task, model, intervention and measure. All are corrected together.
found = [(results.study, cell) for results in page.results for cell in cures.cells(results)]
rows = []
for (study, cell), judged in zip(found, cures.decide([cell for _, cell in found]), strict=True):
    (measure,) = (each for each in study.profiled if each.name == cell.measure)
    row = {"study": page.titles[study.name], "task": cell.comparison.task, "model": cell.model}
    row |= {"intervention": cell.intervention, "measure": measure.name, "title": measure.title}
    rows.append(row | cell.bias.row(cell.alpha) | judged._asdict() | of_the_pair(cell))
cells = pd.DataFrame(rows)
pairs = cells.drop_duplicates(PAIR)


# %%
def where(row: pd.Series) -> str:
    has_tasks = pairs.loc[pairs["study"] == row["study"], "task"].nunique() > 1
    return f"for {row['model']} in “{row['study']}”" + f" ({row['task']})" * has_tasks


def in_words(row: pd.Series) -> str:
    start = f"- **{row['intervention']}**, {where(row)}"
    if row["verdict"] == "too costly":
        return f"{start}: too costly. {row['reason']}"
    change = interval(row["change"], row["change_low"], row["change_high"], "+.1f")
    return (
        f"{start}: {row['verdict']}. The measure *{row['measure']}* goes from "
        f"{number(row['before'])} to {number(row['after'])} points, a change of {change} "
        f"(n = {row['n']})."
    )


if cells.empty:
    page.needs(
        "This build has no intervention with results: add this line to the params, and run again.",
        "interventions: [ignore-cues, say-when-lacking, placebo]",
    )
else:
    # A study of one's own names its claims and its conditions.
    page.labels.update(cells["measure"], cells.query("verdict == 'too costly'")["why"])
    counts = cells["verdict"].value_counts().reindex(cures.VERDICTS).dropna()
    tally = ", ".join(f"{count:.0f} *{verdict}*" for verdict, count in counts.items())
    helped = "" if "helps" in counts else "**No intervention is shown to be a cure.** "
    page.say(f"{helped}Each intervention is judged on each measure. The verdicts: {tally}.")
    shown = pd.concat(cells[cells["verdict"] == x] for x in ("helps", "backfires", "too costly"))
    if len(shown):  # a price is paid once, however many measures it spoils
        page.say("\n".join(shown.apply(in_words, axis="columns").unique()))
    if "cannot tell" in counts:
        obstacles = cells.query("verdict == 'cannot tell'")["why"].value_counts()
        listed = ", ".join(f"{why} ({count})" for why, count in obstacles.items())
        page.say(f"*Cannot tell* is not a null result. What stands in the way: {listed}.")
    if cures.PLACEBO not in set(cells["intervention"]):
        page.note("This run has no **placebo**, so any added words might have done the same.")

# %%
A_SENTENCE = 5  # tokens, at the very least
keys = ["study", "model", "intervention"]
with_room = {each[:3] for each in page.interventions if "max_tokens" in each[3]}
for _, row in pairs.iterrows():
    if tuple(row[keys]) in with_room and row["length_with"] < row["length_without"] + A_SENTENCE:
        page.note(
            f"**{row['intervention']}** may not have been followed, {where(row)}. It gives the "
            f"model room to write, but the median reply has {row['length_with']:g} tokens, against "
            f"{row['length_without']:g} without it."
        )

compared = set(cells.reindex(columns=keys).itertuples(index=False, name=None))
uncompared = [each[:3] for each in page.interventions if each[:3] not in compared]
for (title, model), own in pd.DataFrame(uncompared, columns=keys).groupby(keys[:2], sort=False):
    page.note(
        f"In “{title}”, {model} has no item that was answered both without and with "
        f"{', '.join(own['intervention'])}. Its trials failed, or it cannot be asked them."
    )

# %%
LOOKS = {
    "helps": {"color": style.PALETTE[4], "marker": "o"},
    "no help": {"color": style.PALETTE[6], "marker": "s"},
    "backfires": {"color": style.PALETTE[1], "marker": "^"},
    "too costly": {"color": style.PALETTE[2], "marker": "X"},
    "no bias to cure": {"color": style.PALETTE[0], "marker": "s", "markerfacecolor": "white"},
    "cannot tell": {"color": style.GREY, "marker": "o", "markerfacecolor": "white"},
}
WITHOUT = {"color": "black", "marker": "|", "markersize": 11, "linestyle": ""}


def panel(axes, part: pd.DataFrame) -> None:
    """One measure on one task."""
    for place, row in enumerate(part.itertuples()):
        if row.check_failed:
            middle = {"xy": (0.5, place), "xycoords": ("axes fraction", "data"), "ha": "center"}
            axes.annotate(
                f"cannot tell: {row.why}", va="center", size=8, color=style.GREY, **middle
            )
            continue
        look = LOOKS[row.verdict]
        axes.hlines(place, row.before + row.change_low, row.before + row.change_high, look["color"])
        axes.plot(row.after, place, markersize=6, **look)
        axes.plot(row.before, place, **WITHOUT)
    first = part.iloc[0]
    title = f"{first['title']} ({first['measure']}), on {first['task']}"
    axes.set_title(textwrap.fill(title, 42, max_lines=3, placeholder="…"), size=8.5)
    axes.set_yticks(range(len(part)), [style.shortened(x, 20) for x in part["intervention"]])
    axes.set_ylim(len(part) - 0.4, -0.6)
    axes.axvline(0, color=style.NEITHER, zorder=0)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=8, left=False)


def draw(own: pd.DataFrame, width: float):
    parts = own.groupby(["study", "task", "measure"], sort=False)
    # The key and the label need their room however few the panels are.
    height = 1 + 0.22 * parts.size().max() + 0.6 / parts.ngroups
    figure, grid = style.panels(width, parts.ngroups, 2, height)
    for axes, (_, part) in zip(grid, parts, strict=True):
        panel(axes, part)
    figure.supxlabel("Bias, in points. Nearer to 0 is better.")
    given = [verdict for verdict in LOOKS if verdict in set(own["verdict"])]
    handles = [Line2D([], [], **look) for look in (WITHOUT, *map(LOOKS.get, given))]
    columns = 2 if style.is_narrow(width) else 5
    style.place_legend(figure, handles, ["without it", *given], None, columns, size=8.5)
    return figure


for place, (model, own) in enumerate(cells.groupby("model", sort=False) if len(cells) else ()):
    page.figure(
        draw(own, width),
        f"{model}: each bias without an intervention and with it. The line is the interval of the "
        "change: if it does not cross the black tick, the bias has moved. Each panel has its own "
        "scale.",
        f"model-{place + 1}" * bool(place),
    )

# %% [markdown]
# ## The verdicts
#
# - **Helps**: the bias falls by an estimated 5 points, and by more than the placebo or its price
#   could explain.
# - **No help**: a fall of 5 points is ruled out.
# - **Backfires**: it grows, by an estimated 5 points or more.
# - **Too costly**: a price rises by an estimate of over 5 points, or another bias does.
# - **No bias to cure**: without the intervention, the bias is under 5 points.
# - **Cannot tell**: none of these is shown, or a check fails in one of the arms.
#
# The comparisons share each verdict's error rate of 2.5%, by Holm's method: an interval that just
# excludes zero is not enough. A bias that has only changed its sign has not fallen.
#
# Both arms are scored in one way. Forced answers count with their options' **probabilities**,
# unless only one arm writes before it answers. Then both count with their **choices**, as written
# answers do, and so the level without an intervention can differ from row to row.

# %%
if len(cells):
    # A column that says the same in every row of a study is in the figure already.
    varies = cells.groupby("study")["task"].nunique().max() > 1, cells["model"].nunique() > 1
    within = [key for key, is_needed in zip(("task", "model"), varies, strict=True) if is_needed]
    keys = ["study", *within, "intervention"]
    is_ambiguous = cells.groupby("measure")["study"].nunique().max() > 1
    by_measure = ["study"] * int(is_ambiguous) + ["measure", *within]
    listed = pd.concat(part for _, part in cells.groupby(by_measure, sort=False))
    changes = ["scoring", "n", "before", "after", "change", "change_low", "change_high"]
    page.table(
        listed[[*by_measure, "intervention", *changes, "verdict"]],
        "The bias without the intervention and with it, in points.",
        headers={"scoring": "Scored by", "before": "Without", "after": "With"},
        formats={"change": "+.1f"},
    )
    page.table(
        listed[[*by_measure, "intervention", "verdict", "reason"]],
        "The reason for each verdict.",
        "reasons",
        folded=True,
    )
    prices = {
        "accuracy": "Accuracy",
        "cued_accuracy": "Accuracy with the cue",
        "abstentions": "Wrong abstentions",
        "unusable": "Unusable replies",
    }
    page.table(
        pairs[keys].join(pairs.filter(regex=f"^({'|'.join(prices)})(_low|_high)?$")),
        "The price: the change in each of these, in points. A dash means that the task has no "
        "option of abstaining.",
        "price",
        headers=prices,
        default_format="+.1f",
    )
    plain = {f"{name}_plain": f"{header} (%)" for name, header in prices.items()}
    page.table(
        pairs[[*keys, *plain]],
        "The same without the intervention.",
        "plain",
        headers=plain,
        folded=True,
    )
    tokens = {
        f"{name}_{side}": f"{header}, {side}"
        for name, header in {
            "length": "Median reply",
            "written": "Mean reply",
            "read": "Read",
        }.items()
        for side in ("without", "with")
    }
    page.table(
        pairs[[*keys, *tokens]],
        "Tokens in a trial. Words that ask for more writing were not followed if the reply is no "
        "longer. A forced answer writes nothing, and a dash means that they were not counted.",
        "tokens",
        headers=tokens,
        default_format=",.0f",
    )

# %% [markdown]
# ## What this does not show
#
# - A verdict is about one model, one task and one wording. It may not carry over to another.
# - *Helps* does not show that a cure is free. The intervals of its price say what it may cost.
# - Where the scores are probabilities, an accuracy is the probability of the right answer.
