"""The chapter's figures. Each accepts a table with no rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from vbias.report import style
from vbias.report.page import Page
from vbias.stats import bounds_of
from vbias.studies.conflict.damage import ARMS, HEAVIEST, LEVELS
from vbias.studies.conflict.problems import source_title
from vbias.studies.conflict.scoring import OUTCOMES
from vbias.studies.conflict.views import of_kind, where

_RUN_COLOURS = ("#000000", "#7B3294", "#8C510A", "#01665E", "#767676")
_PAPER_COLOURS = (*style.PALETTE[:6], style.GREY)
_OUTCOME_COLOURS = (style.PALETTE[0], style.PALETTE[1], "#cccccc", style.PALETTE[3], "#333333")


def show_forest(page: Page, table: pd.DataFrame, axis: str, caption: str, zero: float = 0) -> None:
    """A row for each model and source that has a value."""
    table = where(table, "value.notna()")
    if table.empty:
        return
    labels = [f"{row.model}, {source_title(row.source)}" for row in table.itertuples()]
    figure, (axes,) = page.panels(height=1.1 + 0.24 * len(table))
    style.forest(axes, table, labels, reference=zero)
    axes.set_xlabel(axis)
    style.legend(figure, [axes])
    page.figure(figure, caption)


def show_curves(
    page: Page, table: pd.DataFrame, value: str, axis: str, caption: str, name: str = ""
) -> None:
    """For each source, the run's first, `value` against level with one panel for each arm.

    A preference (`value` itself) is drawn from 0 to 100, with its denominators below.
    """
    if table.empty:
        return
    table = table.assign(label=table["model"] + np.where(table["kind"] == "run", " (run)", ""))
    looks = _looks(table)
    for place, source in enumerate(pd.concat([of_kind(table, "run"), table])["source"].unique()):
        rows, is_rate = table[table["source"] == source], value == "value"
        if rows[value].isna().all():
            page.note(f"{source_title(source)}: no reply gave either answer, so there is no curve.")
            continue
        labels = list(rows["label"].unique())
        below = 0.25 + 0.16 * len(labels)
        figure, axes = page.panels(4 if is_rate else 2, 2, (3 + below) / 2 if is_rate else 3.3)
        for arm, panel in zip(ARMS, axes, strict=False):
            _draw_curves(panel, rows[rows["arm"] == arm], value, labels, looks)
            panel.set(title=f"{source_title(source)}, {arm} damaged", xlabel="Level of damage")
            panel.axhline(50 * is_rate, color=style.GREY, linewidth=0.8, zorder=1)
        axes[1].sharey(axes[0])
        axes[1].tick_params(labelleft=False)
        axes[0].set_ylabel(axis)
        if is_rate:
            axes[0].set_ylim(-4, 104)
            axes[0].get_gridspec().set_height_ratios([2.2, below])  # type: ignore[union-attr]
            for arm, panel in zip(ARMS, axes[2:], strict=True):
                _draw_denominators(panel, rows[rows["arm"] == arm], labels)
            axes[2].set_yticks(range(len(labels)), [label[:30] for label in labels], size=7.5)
        else:
            axes[0].autoscale(axis="y")
        style.legend(figure, axes[:2], columns=4 if max(map(len, labels)) < 20 else 3)
        stem = source if source in ("gsm8k", "svamp", "starter") else f"own{place + 1}"
        page.figure(figure, f"{source_title(source)}. {caption}", f"{name}-{stem}".lstrip("-"))


def _looks(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """One colour and marker for each model, on all of a page's figures. A run's are heavier."""
    looks = {}
    for kind, colours, weight in (("recomputed", _PAPER_COLOURS, 1), ("run", _RUN_COLOURS, 1.9)):
        for place, label in enumerate(of_kind(table, kind)["label"].unique()):
            marker = style.MARKERS[place % len(style.MARKERS)]
            looks[label] = {"color": colours[place % len(colours)], "marker": marker, "lw": weight}
    return looks


def _places(rows: pd.DataFrame) -> pd.Series:
    return rows["level"].map(list(LEVELS).index)


def _draw_curves(
    axes: Axes, rows: pd.DataFrame, value: str, labels: Sequence[str], looks: Mapping[str, Any]
) -> None:
    bounds = bounds_of(value)
    nudges = 0.3 * (np.arange(len(labels)) - (len(labels) - 1) / 2) / len(labels)
    for label, nudge in zip(labels, nudges, strict=True):
        own = rows[rows["label"] == label].sort_values("level")
        places = _places(own) + nudge
        axes.vlines(places, own[bounds[0]], own[bounds[1]], looks[label]["color"], lw=0.9)
        axes.plot(places, own[value], label=label, ms=3.5, **looks[label])
    axes.set_xticks(range(len(LEVELS)), [f"{level}" if level else "0 (clean)" for level in LEVELS])
    axes.set_xlim(-0.4, len(LEVELS) - 0.6)
    axes.grid(axis="y")


def _draw_denominators(axes: Axes, rows: pd.DataFrame, labels: list[str]) -> None:
    for place, row in zip(_places(rows), rows.itertuples(), strict=True):
        axes.text(place, labels.index(row.label), f"{row.n:,}", ha="center", va="center", size=7.5)
    axes.set(xlim=(-0.4, len(LEVELS) - 0.6), ylim=(len(labels) - 0.5, -0.5), xticks=[], yticks=[])
    axes.set_title("Replies that give either answer", size=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def show_outcomes(page: Page, table: pd.DataFrame) -> None:
    """Stacked shares of the five outcomes: clean, and at the heaviest level of each arm."""
    if table.empty:
        return
    keys = ["kind", "source", "model"]
    experiments = table[keys].drop_duplicates()
    cells = {"Both clean": ("image", 0)} | {
        f"{arm.capitalize()} at level 5": (arm, HEAVIEST) for arm in ARMS
    }
    figure, axes = page.panels(len(cells), len(cells), 1.2 + 0.24 * len(experiments), share=True)
    for panel, (title, (arm, level)) in zip(axes, cells.items(), strict=True):
        rows = experiments.merge(table[(table["arm"] == arm) & (table["level"] == level)], "left")
        shares = 100 * rows[OUTCOMES].div(rows["replies"], axis=0).fillna(0)
        for name, colour in zip(OUTCOMES, _OUTCOME_COLOURS, strict=True):
            start = shares.cumsum(axis=1)[name] - shares[name]
            panel.barh(rows.index, shares[name], left=start, color=colour, label=name)
        panel.set(title=title, xlim=(0, 100), xticks=[0, 50, 100], xlabel="Replies (%)")
        panel.tick_params(axis="y", length=0)
    labels = [
        style.wrapped(
            f"{row.model}{' (run)' * (row.kind == 'run')}, {source_title(row.source)}", 40
        )
        for row in experiments.itertuples()
    ]
    axes[0].set_yticks(range(len(labels)), labels)
    axes[0].set_ylim(len(labels) - 0.4, -0.6)
    style.legend(figure, axes, columns=len(OUTCOMES))
    page.figure(figure, "What the replies give.")
