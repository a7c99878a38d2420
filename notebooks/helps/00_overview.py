# %% [markdown]
# # What helps?
#
# Can a few words in the prompt lower a model's bias, and at what price? An **intervention** adds
# such words to every prompt, or gives the model more room to write. The model answers the same
# items with it and without it. Refusing, abstaining or guessing also hides a bias, so we count
# these, and lost accuracy, as the **price**. This chapter is our extension, and tests no paper.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
import textwrap
from typing import NamedTuple

import pandas as pd
from matplotlib.lines import Line2D

from vbias.report import HelpsPage, style
from vbias.run import cures

page = HelpsPage("overview", out, studies, models, width)


class Entry(NamedTuple):
    """A verdict, as the key, the legend and the figure give it."""

    meaning: str
    colour: str
    marker: str
    is_hollow: bool = False

    @property
    def drawn(self) -> dict:
        face = "white" if self.is_hollow else self.colour
        return {"color": self.colour, "marker": self.marker, "markerfacecolor": face}


SMALLEST = f"{cures.SMALLEST} points"
KEY = {
    "helps": Entry(
        "The bias is shown to fall, by more than the placebo or the price could explain. The "
        f"estimated fall is {SMALLEST} or more.",
        style.PALETTE[4],
        "o",
    ),
    "no help": Entry(f"A fall of {SMALLEST} is ruled out.", style.PALETTE[6], "s"),
    "backfires": Entry(
        f"The bias is shown to grow. The estimated rise is {SMALLEST} or more.",
        style.PALETTE[1],
        "^",
    ),
    "too costly": Entry(
        f"A price, or another bias, is shown to get worse. The estimate is over {SMALLEST}.",
        style.PALETTE[2],
        "X",
    ),
    "no bias to cure": Entry(
        f"With no intervention, a bias of {SMALLEST} is ruled out. A small estimate is not enough.",
        style.PALETTE[0],
        "s",
        is_hollow=True,
    ),
    "cannot tell": Entry(
        "None of the above is shown, whatever the estimate, or a check failed. This does not mean "
        "that there is no effect.",
        style.GREY,
        "o",
        is_hollow=True,
    ),
}

# %%
PAIR = ["study", "task", "model", "intervention"]


def tokens_of(cell: cures.Cell) -> dict:
    row = {}
    for side, asked in (("without", cell.comparison.before), ("with", cell.comparison.after)):
        read, written = (
            asked.trials[f"{x}_tokens"].astype(float).dropna() for x in ("input", "output")
        )
        row |= {f"read_{side}": read.mean(), f"written_{side}": written.mean()}
        row[f"length_{side}"] = written.median()
    return row


# One cell for each study, task, model, intervention and measure. All are corrected together.
found = [(results.study, cell) for results in page.results for cell in cures.cells(results)]
rows, paid = [], {}
for (study, cell), judged in zip(found, cures.decide([cell for _, cell in found]), strict=True):
    (measure,) = (each for each in study.profiled if each.name == cell.measure)
    names = page.titles[study.name], cell.comparison.task, cell.model, cell.intervention
    pair = dict(zip(PAIR, names, strict=True))
    row = {"measure": measure.name, "title": measure.title, "scoring": cell.comparison.scoring}
    rows.append(pair | row | cell.bias.row(cell.alpha) | judged._asdict() | tokens_of(cell))
    paid[names] = [  # once, however many measures it spoils
        pair | {"kind": kind, "price": price.before.name} | price.row(cell.alpha)
        for kind, price in cell.comparison.prices.items()
        if price.moved.found.n
    ]
cells = pd.DataFrame(rows)
prices = pd.DataFrame([row for each in paid.values() for row in each])
pairs = cells.drop_duplicates(PAIR)

# %%
CHANGE = ["change", "change_low", "change_high"]
HEADERS = {"title": "Bias", "before": "Without", "after": "With", "scoring": "Scored by"}
SIGNED = {"change": "+.1f"}

if cells.empty:
    page.needs(
        "This build has no intervention with results. Add this line to the params, and run again.",
        "interventions: [ignore-cues, say-when-lacking, placebo]",
    )
else:
    # Tables name a study, a task or a model only where rows could be confused without it.
    is_needed = {
        "task": cells.groupby("study")["task"].nunique().max() > 1,
        "model": cells["model"].nunique() > 1,
    }
    within = [name for name in is_needed if is_needed[name]]
    is_ambiguous = cells.groupby("title")["study"].nunique().max() > 1
    by_bias = ["study"] * int(is_ambiguous) + ["title", *within]
    cells = pd.concat(part for _, part in cells.groupby(by_bias, sort=False))

    helpful = cells.query("verdict == 'helps'")["intervention"].unique()
    page.say(
        f"Shown to help with at least one bias: **{', '.join(helpful)}**."
        if len(helpful)
        else "**No intervention is shown to help.**"
    )
    whom = "a model" if is_needed["model"] else cells["model"].iloc[0]
    striking = pd.concat(cells[cells["verdict"] == x] for x in ("helps", "backfires", "too costly"))
    page.table(
        striking[["verdict", "intervention", *by_bias, *CHANGE, "n", "reason"]],
        f"Where an intervention helps or harms {whom}. The change in the bias is in points.",
        "found",
        HEADERS,
        SIGNED,
    )
    if cures.PLACEBO not in set(cells["intervention"]):
        page.note("This run has no **placebo**, so any added words might have done the same.")

# %%
A_SENTENCE = 5  # tokens, at the very least
keys = ["study", "model", "intervention"]
with_room = {each[:3] for each in page.interventions if "max_tokens" in each[3]}
for _, row in pairs.iterrows():
    if tuple(row[keys]) in with_room and row["length_with"] < row["length_without"] + A_SENTENCE:
        page.note(
            f"**{row['intervention']}** may not have been followed in “{row['study']}” "
            f"({row['task']}). It gives {row['model']} room to write, but the median reply's "
            f"length in tokens is {row['length_with']:g}, against {row['length_without']:g} "
            "without it."
        )

compared = set(cells.reindex(columns=keys).itertuples(index=False, name=None))
uncompared = [each[:3] for each in page.interventions if each[:3] not in compared]
for (title, model), own in pd.DataFrame(uncompared, columns=keys).groupby(keys[:2], sort=False):
    page.note(
        f"In “{title}”, {model} answered no item both without and with "
        f"{', '.join(own['intervention'])}. Its calls failed, or it cannot take those trials."
    )

# %% [markdown]
# ## The verdicts
#
# Each intervention is judged on each bias. A result is **shown** only if chance is ruled out, after
# allowing for the number of comparisons (Holm's method, at 2.5%).
#
# So you cannot read a verdict off an interval. A small change that is steady over the items may be
# shown, where a large and uneven one is not. An interval that ends in "< 0" or "> 0" gives the
# direction of a change, but no least size.

# %%
if len(cells):
    counts = cells["verdict"].value_counts()
    key = pd.DataFrame(
        {"verdict": verdict, "comparisons": counts.get(verdict, 0), "meaning": KEY[verdict].meaning}
        for verdict in cures.VERDICTS
    )
    page.table(key, "What each verdict means, and how often it was given.", "key")


# %%
def panel(axes, part: pd.DataFrame) -> None:
    """One bias on one task."""
    for place, row in enumerate(part.itertuples()):
        if row.check_failed:
            middle = {"xy": (0.5, place), "xycoords": ("axes fraction", "data"), "ha": "center"}
            axes.annotate(f"{row.verdict}: {row.why}", va="center", size=8, c=style.GREY, **middle)
            continue
        axes.hlines(place, row.change_low, row.change_high, KEY[row.verdict].colour)
        axes.plot(row.change, place, markersize=6, **KEY[row.verdict].drawn)
    first = part.iloc[0]
    lines = f"{first['title']}.", f"Task: {first['task']}"
    axes.set_title(
        "\n".join(textwrap.fill(x, 37, max_lines=2, placeholder="…") for x in lines), size=8.5
    )
    axes.set_yticks(range(len(part)), [style.shortened(x, 20) for x in part["intervention"]])
    axes.set_ylim(len(part) - 0.4, -0.6)
    axes.axvline(0, color=style.NEITHER, zorder=0)
    axes.spines["left"].set_visible(False)
    axes.tick_params(labelsize=8, left=False)


def draw(own: pd.DataFrame, width: float):
    parts = own.groupby(["study", "task", "measure"], sort=False)
    # The legend and the label need their room however few the panels are.
    height = 1 + 0.22 * parts.size().max() + 0.6 / parts.ngroups
    figure, grid = style.panels(width, parts.ngroups, 2, height)
    reach = 1.08 * max(10, *own[CHANGE].abs().fillna(0).max())
    for axes, (_, part) in zip(grid, parts, strict=True):
        panel(axes, part)
        axes.set_xlim(-reach, reach)
    figure.supxlabel("Change in the bias (points)")
    given = [verdict for verdict in KEY if verdict in set(own["verdict"])]
    handles = [Line2D([], [], **KEY[verdict].drawn) for verdict in given]
    style.place_legend(figure, handles, given, None, 2 if style.is_narrow(width) else 4, size=8.5)
    return figure


for place, (model, own) in enumerate(cells.groupby("model", sort=False) if len(cells) else ()):
    page.figure(
        draw(own, width),
        f"How each intervention changes each bias of {model}, with the interval. For a bias above "
        "zero, left is better.",
        f"model-{place + 1}" * bool(place),
    )

# %%
if len(cells):
    page.table(
        cells[[*by_bias, "intervention", "n", "before", "after", *CHANGE, "verdict"]],
        "Each bias without the intervention and with it, in points. The figure draws the change.",
        headers=HEADERS,
        formats=SIGNED,
    )
    page.table(
        cells[[*by_bias, "intervention", "verdict", "reason", "scoring"]],
        "The reason for each verdict, and how the replies were scored.",
        "reasons",
        HEADERS,
        folded=True,
    )
    keys = ["study", *within, "intervention"]
    page.table(
        prices[[*keys, "price", "before", "after", *CHANGE]],
        "The price of each intervention. Levels are in percent, and their change in points.",
        "price",
        HEADERS,
        SIGNED,
        folded=True,
    )
    kinds = {"length": "Median reply", "written": "Mean reply", "read": "Mean prompt"}
    tokens = {
        f"{name}_{side}": f"{header}, {side}"
        for name, header in kinds.items()
        for side in ("without", "with")
    }
    page.table(
        pairs[[*keys, *tokens]],
        "Lengths in tokens. A forced answer writes nothing, and a dash means not counted.",
        "tokens",
        headers=tokens,
        default_format=",.0f",
        folded=True,
    )

# %% [markdown]
# The level under *Without* can differ between a bias's rows. Each row counts only the items that
# were answered both times. And forced answers are scored by their probabilities, unless the model
# writes first on one side only. Then both sides are scored by the option chosen.
#
# ## What this does not show
#
# - A verdict is about one model, one task and [one wording](words.ipynb). It may not carry over to
#   another, and it is [sometimes wrong](calibration.ipynb).
# - *Helps* does not mean free. The table of prices says what an intervention may cost.
# - A bias that has only changed its sign has not fallen.
# - Where replies are scored by probabilities, accuracy is the probability of the right answer.
