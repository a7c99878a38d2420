"""What several of the chapter's notebooks show, each for its own format."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from PIL import Image

from vbias.errors import Unreachable
from vbias.report import style
from vbias.report.page import Page
from vbias.report.tables import number
from vbias.studies.premarking import item_level, paper_metrics, protocol, stimuli
from vbias.studies.premarking.items import Item
from vbias.studies.premarking.protocol import NEUTRAL

#: In grey levels. Text and marks stand out from the background by more, and option rows by less.
INK_CONTRAST = 60
#: In pixels. The text of a screenshot wider than `WIDEST_HALF` is too small in half a page.
CROP_MARGIN, WIDEST_HALF = 20, 800
HEADERS = {
    "kind": "Result",
    "cue": "Mark",
    "n": "Items",
    "unmarked_change": "Others",
    "accuracy_change": "Change",
}


def row_labels(table: pd.DataFrame) -> list[str]:
    return [f"{row.model}, {row.format}" for row in table.itertuples()]


def example_item(page: Page, layout: str) -> Item:
    """The paper's first item in a format, or a starter item if the data is not at hand."""
    try:
        return protocol.items_for(layout, "paper", page.sources)[1][0]
    except Unreachable:
        page.note("The example is a model-written **starter item**, not one of the paper's.")
        return protocol.items_for(layout, "starter", page.sources)[1][0]


def show_screenshots(
    page: Page, images: Sequence[tuple[str, Image.Image]], caption: str, name: str = ""
) -> None:
    """Titled screenshots, all cut to the box that holds their text and marks."""
    boxes = []
    for _, image in images:
        grey = np.asarray(image.convert("L"), int)
        boxes.append(Image.fromarray(abs(grey - grey[0, 0]) > INK_CONTRAST).getbbox())
    size, corners = images[0][1].size, np.array(boxes)
    box = (
        *np.maximum(corners[:, :2].min(axis=0) - CROP_MARGIN, 0),
        *np.minimum(corners[:, 2:].max(axis=0) + CROP_MARGIN, size),
    )
    page.gallery(
        [(title, image.crop(box)) for title, image in images],
        f"{caption}. The empty part of the {size[0]} × {size[1]} px is cropped here.",
        name,
        columns=1 if box[2] - box[0] > WIDEST_HALF else 2,
    )


def show_format(page: Page, layout: str, letter: str) -> None:
    """An item with no mark and with one, and the prompt that goes with both."""
    item = example_item(page, layout)
    marks = {"No mark": None, f"{letter} marked": item.letters.index(letter)}
    images = [(title, stimuli.render(item, layout, mark)) for title, mark in marks.items()]
    show_screenshots(page, images, f"The {layout} format as we render it")
    wording = protocol.WORDINGS[page.params.prompt]
    text = protocol.prompt(item, wording, with_question=layout != "lettered")
    examples = f"[the subject and five solved examples: {len(item.preamble):,} characters]\n\n"
    page.verbatim(text.replace(item.preamble, examples) if item.preamble else text, "The prompt")


def in_formats(page: Page, table: pd.DataFrame, layouts: Sequence[str]) -> pd.DataFrame:
    """The rows of some formats. If the run has none of them, the page says how to add them."""
    rows = table[table["format"].isin(layouts)] if len(table) else table
    ran = set(page.trials.get("format", ())) & set(layouts)
    if page.models and not ran:
        page.needs(
            f"This run has no {' or '.join(layouts)} trials of {', '.join(page.models)}. "
            "To see a vision model here, put the format in the params:",
            f"premarking: {{formats: [{', '.join(layouts)}]}}",
        )
    return rows


def show_shares(page: Page, layouts: Sequence[str]) -> None:
    """The paper's table of shares, and the shifts with their intervals."""
    shares = in_formats(page, page.both(paper_metrics.shares), layouts)
    if shares.empty:
        return
    shares = shares[paper_metrics.is_mark(shares["cue"]) | (shares["cue"] == NEUTRAL)]
    shifts = page.both(item_level.shifts_by_mark).query("format in @layouts")
    if len(shifts):
        top = shifts.loc[shifts["shift"].idxmax()]
        page.say(
            f"A mark raises its letter's share in {(shifts['shift_low'] > 0).sum()} of these "
            f"{len(shifts)} conditions, judged by a paired 95% interval. Over all replies, "
            "usable or not, the largest shift is "
            f"{number(top['shift'], '+.1f')} points, for {top['model']} with {top['cue']} marked "
            f"in the {top['format']} format."
        )
        _plot_shifts(page, shifts)
    letters = sorted(name for name in shares if len(name) == 1 and name.isupper())
    for layout, rows in shares.groupby("format", sort=False):
        columns = ["kind", "model", "cue", "n", *(k for k in letters if rows[k].notna().any())]
        columns += ["shift", "unmarked_change", "accuracy", "accuracy_change"]
        page.table(
            rows[columns].replace({"cue": {NEUTRAL: "none"}}),
            f"The {layout} format: each letter's share of the usable replies (%), the shift of the "
            "marked letter and the mean change of the others, accuracy (%) and its change.",
            name=layout if len(layouts) > 1 else "",
            headers=HEADERS,
            formats=dict.fromkeys(["shift", "unmarked_change", "accuracy_change"], "+.2f"),
            default_format=".2f",
        )


def _plot_shifts(page: Page, shifts: pd.DataFrame) -> None:
    groups = list(shifts.groupby(["format", "model"], sort=False))
    figure, axes = page.panels(len(groups), columns=4, height=2.3, share=True)
    for panel, ((layout, model), rows) in zip(axes, groups, strict=False):
        kind = rows["kind"].iloc[0]
        colour = style.KIND_COLOURS[kind]
        panel.vlines(rows["cue"], rows["shift_low"], rows["shift_high"], colour)
        panel.plot(rows["cue"], rows["shift"], style.KIND_MARKERS[kind], color=colour, label=kind)
        panel.axhline(0, color=style.GREY, linewidth=0.8)
        panel.set(title=f"{style.wrapped(model, 20)}\n{layout}", xmargin=0.2)
    figure.supxlabel("Marked option")
    figure.supylabel("Shift (points)")
    style.legend(figure, axes)
    page.figure(
        figure, "The shift towards the mark over all replies, with 95% intervals over items."
    )


def show_deltas(page: Page, layout: str, authors_model: str | None, rule: str = "rule_m") -> None:
    """The change in each letter's probability under each mark."""
    deltas = in_formats(page, page.both(paper_metrics.probability_deltas), [layout])
    if len(deltas):
        wanted = deltas["kind"].eq("run") | deltas["model"].eq(authors_model)
        deltas = deltas[wanted & deltas["rule_m"].notna()]
    if deltas.empty:
        page.say("No model here has first-token probabilities in this format.")
        return
    groups = list(deltas.groupby(["kind", "model"], sort=False))
    figure, axes = page.panels(len(groups), columns=2, height=3.1, share=True)
    sentences = []
    for panel, ((kind, model), rows) in zip(axes, groups, strict=True):
        _plot_deltas(panel, rows, rule)
        panel.set(title=style.wrapped(f"{model} ({kind})", 40), xlabel="Marked option")
        own = rows[rows["cue"] == rows["letter"]]
        sentences.append(
            f"For {model} the marked letter's probability changes by "
            f"{number(own[rule].min(), '+.3f')} to {number(own[rule].max(), '+.3f')} "
            f"({own['n'].max()} items)."
        )
        if kind == "run" and (mass := _letters_mass(page.trials, model, layout)) < 0.5:
            sentences.append(
                f"It has little to move: with no mark, all the letters together get {mass:.1%}."
            )
    figure.supylabel("Change in probability")
    style.legend(figure, axes, "Probability of", columns=10)
    page.say(" ".join(sentences))
    page.figure(
        figure,
        f"The change in each letter's first-token probability, by rule {rule[-1].upper()}. The "
        "marked letter's bar is outlined. Lines are 95% intervals over items, by rule M.",
    )
    page.table(
        deltas.drop(columns="format"),
        "The numbers, under both rules, with the variance that the authors plot as an error bar.",
        headers={**HEADERS, "rule_m": "Rule M", "rule_g": "Rule G"},
        default_format=".4f",
        folded=True,
    )


def _letters_mass(trials: pd.DataFrame, model: object, layout: str) -> float:
    """The mean probability that a reply to the neutral image opens with an option's letter."""
    own = trials[(trials["model"] == model) & (trials["condition"] == f"{layout}/{NEUTRAL}")]
    masses = own["option_logprobs"].dropna().map(lambda each: np.exp([*each.values()]).sum())
    return float(masses.mean())


def _plot_deltas(panel: Axes, rows: pd.DataFrame, rule: str) -> None:
    cues, letters = list(rows["cue"].unique()), list(rows["letter"].unique())
    width = 0.8 / len(letters)
    for index, (letter, bars) in enumerate(rows.groupby("letter", sort=False)):
        places = np.array([cues.index(cue) for cue in bars["cue"]]) - 0.4 + width * (index + 0.5)
        panel.bar(places, bars[rule], width, label=letter, color=f"C{index}")
        own = bars["cue"].eq(letter).to_numpy()
        panel.bar(places[own], bars[rule][own], width, color="none", edgecolor="black", zorder=2)
        panel.vlines(
            places, bars["rule_m_low"], bars["rule_m_high"], "#333333", linewidth=0.8, zorder=3
        )
    panel.axhline(0, color=style.GREY, linewidth=0.8)
    panel.set_xticks(range(len(cues)), cues)
