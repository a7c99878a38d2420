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
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vbias.report import HelpsPage, interval, number, style
from vbias.run import cures

page = HelpsPage("overview", out, studies, models, width)

# One cell for each study, task, model and intervention. All of them are corrected together.
found = [(results.study, cell) for results in page.results for cell in cures.cells(results)]
rows = []
for (study, cell), judged in zip(found, cures.decide([cell for _, cell in found]), strict=True):
    pair = cell.comparison
    row = {"study": page.titles[study.name], "task": pair.task, "model": cell.model}
    row |= {"intervention": cell.intervention, "measure": pair.bias.before.name}
    row |= pair.bias.row() | judged._asdict()
    for name, price in pair.prices.items():
        row |= price.found.columns(name) | {f"{name}_plain": price.row()["before"]}
    for side in ("input", "output"):
        plain, treated = (arm.tokens(f"{side}_tokens") for arm in (pair.before, pair.after))
        row |= {f"{side}_tokens_plain": plain, f"{side}_tokens": treated - plain}
    rows.append(row)
cells = pd.DataFrame(rows)


# %%
def in_words(row: pd.Series) -> str:
    change = interval(row["change"], row["change_low"], row["change_high"], "+.1f")
    return (
        f"- **{row['intervention']}**, for {row['model']} in “{row['study']}”: {row['verdict']}. "
        f"The bias goes from {number(row['before'])} to {number(row['after'])} points, a change "
        f"of {change} (n = {row['n']}). {row['reason'] * (row['verdict'] == 'too costly')}"
    )


if cells.empty:
    page.needs(
        "This build has no intervention with results: add this line to the params, and run again.",
        "interventions: [ignore-cues, say-when-lacking, placebo]",
    )
else:
    counts = cells["verdict"].value_counts().reindex(cures.VERDICTS).dropna()
    tally = ", ".join(f"{count:.0f} *{verdict}*" for verdict, count in counts.items())
    helped = "" if "helps" in counts else "**No intervention is shown to be a cure.** "
    page.say(f"{helped}The verdicts on {len(cells)} comparison{'s' * (len(cells) > 1)}: {tally}.")
    shown = cells[cells["verdict"].isin(["helps", "backfires", "too costly"])]
    shown = shown.sort_values("verdict", key=lambda v: v.map(cures.VERDICTS.index), kind="stable")
    page.labels.update(shown["why"])  # a study of one's own names its conditions
    if len(shown):
        page.say("\n".join(shown.apply(in_words, axis="columns")))
    doubtful = cells.drop(shown.index).query("change_low > 0 and not check_failed")
    if len(doubtful):
        page.say(
            "These **may backfire**. The interval lies above zero, but not far enough to allow "
            "for the other comparisons and for any change in unusable replies:"
        )
        page.say("\n".join(doubtful.apply(in_words, axis="columns")))
    if "cannot tell" in counts:
        obstacles = cells.query("verdict == 'cannot tell'")["why"].value_counts()
        listed = ", ".join(f"{why} ({count})" for why, count in obstacles.items())
        page.say(f"*Cannot tell* is not a null result. What stands in the way: {listed}.")
    if cures.PLACEBO not in set(cells["intervention"]):
        page.note("This run has no **placebo**, so any added words might have done the same.")

# %%
keys = ["study", "model", "intervention"]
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
    "cannot tell": {"color": "#555555", "marker": "o", "markerfacecolor": "white"},
    "a check failed": {"color": "#aaaaaa", "marker": "x"},
}
PANELS = {  # the label, and the share of the width
    "change": ("Change in bias\n(points; lower\nis better)", 2.4),
    "accuracy": ("Change in\naccuracy\n(points)", 1.7),
    "abstentions": ("Change in wrong\nabstentions\n(points)", 1.2),
    "unusable": ("Change in\nunusable\nreplies (points)", 1.2),
    "tokens": ("Added\ntokens\na trial", 0.7),
}


def point(axes, row: pd.Series, name: str, place: float, **look) -> None:
    look = LOOKS[row["look"]] | {"markersize": 4.5} | look
    axes.hlines(place, row[f"{name}_low"], row[f"{name}_high"], look["color"], linewidth=1.2)
    axes.plot(row[name], place, **look)


def head(axes, part: pd.DataFrame, letters: int) -> None:
    """The task and its plain bias, across the whole row of panels."""
    whole = part.loc[part["n"].idxmax()]
    task = ", ".join(filter(None, [whole["study"], whole["task"]]))
    plain = f"{style.shortened(whole['measure'], 40)}: {number(whole['before'])} points"
    above = textwrap.wrap(task, letters, max_lines=3, placeholder="…")
    below = textwrap.wrap(f"{plain} without an intervention (n = {whole['n']})", letters + 6)
    axes.set_title("\n".join(" " * (len(above) + len(below))), size=8.5)  # room for them
    for lines, weight, height in ((above, "bold", 4 + 10 * len(below)), (below, "normal", 4)):
        axes.annotate(
            "\n".join(lines), (0.015, 1), (0, height), ("figure fraction", "axes fraction"),
            "offset points", size=8, weight=weight, va="bottom", in_layout=False,
        )  # fmt: skip


def draw(own: pd.DataFrame, width: float):
    """A row of panels for each task. Each measure has one scale in all of them."""
    own = own.assign(look=own["verdict"].mask(own["check_failed"], "a check failed"))
    tasks, is_narrow = own.groupby(["study", "task"], sort=False), style.is_narrow(width)
    panels = dict(list(PANELS.items())[:2]) if is_narrow else PANELS
    labels, shares = zip(*panels.values(), strict=True)
    height = 1.1 + (0.9 if is_narrow else 0.65) * tasks.ngroups + 0.23 * len(own)
    figure = Figure((width, height), layout="constrained")
    shape = {"width_ratios": shares, "height_ratios": tasks.size() + 0.4}
    grid = figure.subplots(
        tasks.ngroups, len(panels), sharex="col", sharey="row", squeeze=False, **shape
    )
    for line, (_, part) in zip(grid, tasks, strict=True):
        for name, axes in zip(panels, line, strict=True):
            for place, (_, row) in enumerate(part.iterrows()):
                if name == "tokens":
                    tokens = number(row["input_tokens"] + row["output_tokens"], "+,.0f")
                    axes.text(0.5, place, tokens, ha="center", va="center", size=8)
                elif name == "accuracy":
                    point(axes, row, "accuracy", place - 0.18, markersize=3.5)
                    point(axes, row, "cued_accuracy", place + 0.18, markersize=3.5)
                else:
                    point(axes, row, name, place, markersize=6 if name == "change" else 4.5)
            is_text = name == "tokens" or part[name].isna().all()
            axes.spines[["left", "bottom"] if is_text else "left"].set_visible(False)
            axes.tick_params(labelsize=7.5, left=False, bottom=not is_text, labelbottom=not is_text)
            if not is_text:
                axes.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
                axes.grid(axis="x")
            elif name != "tokens":
                why = "no such\noption" if name == "abstentions" else "no\nestimate"
                middle = {"xy": (0.5, 0.5), "xycoords": "axes fraction", "ha": "center"}
                axes.annotate(why, va="center", size=8, color=style.GREY, **middle)
        names = [style.shortened(name, 20) for name in part["intervention"]]
        line[0].set_yticks(range(len(part)), names, size=8.5)
        line[0].set_ylim(len(part) - 0.3, -0.7)
        head(line[0], part, 46 if is_narrow else 95)
    for axes, label in zip(grid[-1], labels, strict=True):
        axes.set_xlabel(label, size=8)
    figure.align_xlabels()
    given = [verdict for verdict in LOOKS if verdict in set(own["look"])]
    handles = [Line2D([], [], **LOOKS[verdict]) for verdict in given]
    style.place_legend(figure, handles, given, None, columns=6, size=8.5)
    return figure


for place, (model, own) in enumerate(cells.groupby("model", sort=False) if len(cells) else ()):
    page.figure(
        draw(own, width),
        f"{model}: what each intervention changes, with paired 95% intervals. Of the two "
        "accuracies, the upper is without the cue and the lower with it. The tables below have "
        "every price."
        + " Where a check failed, the verdict is “cannot tell”, and the change in bias is no "
        "evidence either way." * bool(own["check_failed"].any()),
        f"model-{place + 1}" * bool(place),
    )

# %% [markdown]
# ## The verdicts
#
# - **Helps**: a bias falls, by more than the placebo or its price could explain.
# - **No help**: it does not fall by 5 points.
# - **Backfires**: it grows.
# - **Too costly**: a price rises, by an estimate of over 5 points, whatever the bias does.
# - **No bias to cure**: without the intervention, the bias is under 5 points.
# - **Cannot tell**: none of these is shown, or the model cannot do the task on one of the sides.
#
# The comparisons share each verdict's error rate of 2.5%, by Holm's method: an interval that just
# excludes zero is not enough. No price of a cure may be estimated at over 5 points. [The
# manual](../manual/improving.md) says what each study's bias is. Where a bias can have either
# sign, the change is that of its size.

# %%
KEYS = ["study", "task", "model", "intervention"]
if len(cells):
    # A column that says the same in every row is in the figure already.
    keys = [key for key in KEYS if key in ("study", "intervention") or cells[key].nunique() > 1]
    if cells.groupby("study")["task"].nunique().max() == 1:
        keys = [key for key in keys if key != "task"]
    changes = ["n", "before", "after", "change", "change_low", "change_high"]
    page.table(
        cells[[*keys, *changes, "verdict", "why"]],
        "The bias without the intervention and with it, in points.",
        headers={"before": "Without", "after": "With", "why": "Because of"},
        formats={"change": "+.1f"},
    )
    prices = {
        "accuracy": "Accuracy",
        "cued_accuracy": "Accuracy with the cue",
        "abstentions": "Wrong abstentions",
        "unusable": "Unusable replies",
    }
    tokens = {
        "input_tokens_plain": "Read",
        "input_tokens": "Read, added",
        "output_tokens_plain": "Written",
        "output_tokens": "Written, added",
    }
    page.table(
        cells[keys].join(cells.filter(regex=f"^({'|'.join(prices)})(_low|_high)?$")),
        "The price: the change in each measure, in points. A dash means that the task has no "
        "option of abstaining.",
        "price",
        headers=prices,
        default_format="+.1f",
    )
    plain = {f"{name}_plain": f"{header} (%)" for name, header in prices.items()}
    page.table(
        cells.filter([*keys, *plain]),
        "The same measures without the intervention.",
        "plain",
        headers=plain,
        folded=True,
    )
    page.table(
        cells[[*keys, *tokens]],
        "The tokens of a trial without the intervention, and those that it adds. A dash means that "
        "they were not counted.",
        "tokens",
        headers=tokens,
        folded=True,
    )
    page.table(
        cells[[*keys, "verdict", "reason"]], "The reason for each verdict.", "reasons", folded=True
    )

# %% [markdown]
# ## What this does not show
#
# - A verdict is about one model, one task and one wording. It may not carry over to another.
# - *Helps* does not show that a cure is free. The intervals of its price say what it may cost.
# - A forced answer counts with its options' probabilities, so its accuracy is the probability of
#   the right one.
