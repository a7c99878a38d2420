"""The headline figure: every study's main effect, for every model."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vbias import claims
from vbias.forced import FORCED
from vbias.report import style
from vbias.run import reference
from vbias.run.results import Results, latest_run
from vbias.rungs import rung_of

#: More of a paper's models than this share one row.
MOST_ROWS = 8
_COLUMNS = ["study", "kind", "model", "rung", "value", "low", "high", "n"]
_FLAGS = ["starter", "check_failed"]
_OURS = "on our extension:"
_LEGEND = {
    "published": "published",
    "recomputed": "recomputed",
    "reference": "reference run",
    "run": "your run",
}
_ROW, _FRAME, _KEY = 0.135, 0.6, 0.2  # inches


def gather(results: Sequence[Results]) -> pd.DataFrame:
    """The papers' models, then the reference run's, then the reader's.

    A row's `rung` is missing if it is on the paper's own task.
    """
    parts = []
    for own in results:
        authors = own.study.paper.authors_effect(own.recomputed)
        rows = [authors.assign(kind=authors.get("kind", "recomputed"))]
        if own.is_reference:
            rows.append(_primary(own, "reference"))
        else:
            if own.study.name in latest_run(reference.FOLDER)["params"].get("studies", ()):
                rows.append(_primary(Results(reference.FOLDER, own.study.name), "reference"))
            mine = _primary(own, "run")
            rows.append(mine.assign(starter=mine["rung"].isin(["", FORCED]) & own.on_starter_set))
        parts += [part.assign(study=own.study.name) for part in rows if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    table = table.reindex(columns=[*_COLUMNS, *_FLAGS]).dropna(subset="value")
    flags = {flag: table[flag].eq(True) for flag in _FLAGS}
    return table.assign(**flags, rung=table["rung"].replace("", None)).astype({"n": int})


def _primary(results: Results, kind: str) -> pd.DataFrame:
    rows = claims.ledger(results.study.name, results.primary)
    return rows.assign(kind=kind, check_failed=rows["failed_checks"] != "")


def with_one_run(table: pd.DataFrame) -> pd.DataFrame:
    """The reference run has a mark of its own only beside a reader's."""
    is_alone = not table["kind"].eq("run").any()
    return table.replace({"kind": {"reference": "run"}}) if is_alone else table


def draw(table: pd.DataFrame, results: Sequence[Results], width: float) -> Figure:
    """`table` is what `gather` made of these results."""
    words = {each.study.name: (each.study.title, each.study.effect_label) for each in results}
    return draw_titled(table, words, width)


def draw_titled(
    table: pd.DataFrame,
    words: Mapping[str, tuple[str, str]],
    width: float,
    run: str = _LEGEND["run"],
) -> Figure:
    """`words` has each study's title and what its effect is, and `run` names the reader's."""
    columns = 1 if style.is_narrow(width) else 2
    is_yours = table["kind"].eq("run")
    run = run if is_yours.any() else "run"
    groups = list(with_one_run(table).assign(is_yours=is_yours).groupby("study", sort=False))
    counts = [_labels(rows).nunique() + 0.4 + rung_of(rows).ne("").any() for _, rows in groups]
    heights = [max(counts[first : first + columns]) for first in range(0, len(groups), columns)]
    inches = _ROW * sum(heights) + _FRAME * len(heights) + _KEY * (3 - columns)
    figure, axes = style.panels(width, len(groups), columns, inches / len(heights))
    axes[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
    for panel, (name, rows) in zip(axes, groups, strict=True):
        _draw_study(panel, rows)
        title, effect = words[str(name)]
        panel.set_title(title, loc="right", weight="bold", size=8, pad=3)
        panel.set_xlabel(f"{effect} (points)", loc="right", size=7.5, labelpad=2)
    entries = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    order = [label for label in (*_LEGEND.values(), style.HOLLOW) if label in entries]
    handles = [entries[label] for label in order]
    order = [run if label == _LEGEND["run"] else label for label in order]
    options = {"fontsize": 7.5, "handletextpad": 0, "borderpad": 0, "columnspacing": 1.2}
    figure.legend(
        handles, order, loc="outside upper center", ncols=2 * columns + columns // 2, **options
    )
    return figure


def _labels(rows: pd.DataFrame) -> pd.Series:
    """Equal labels share a row. Spaces keep the reader's, and those on a rung, apart."""
    rungs = rung_of(rows)
    has_several = rungs[rungs != ""].nunique() > 1
    words = [f"{rung.replace('-', ', ')}; " * bool(rung and has_several) for rung in rungs]
    labels = pd.Series(
        [
            f"{' ' * (row.is_yours + 2 * bool(rung))}{style.shortened(row.model, 22)} "
            f"({task}{row.n:,}{' starter' * row.starter})"
            for row, rung, task in zip(rows.itertuples(), rungs, words, strict=True)
        ],
        rows.index,
    )
    papers = rows["kind"] == "recomputed"
    return labels.mask(papers & (papers.sum() > MOST_ROWS), f"{papers.sum()} models")


def _draw_study(panel: Axes, rows: pd.DataFrame) -> None:
    # Our rungs stand under a heading of their own, below all that is on the paper's task.
    is_ours = rung_of(rows) != ""
    names = _labels(rows)
    labels = list(
        dict.fromkeys([*names[~is_ours], *[_OURS] * bool(is_ours.any()), *names[is_ours]])
    )
    rows = rows.assign(place=names.map(labels.index))
    for kind, part in rows.groupby("kind", sort=False):
        colour, alone = style.KIND_COLOURS[kind], part.drop_duplicates("place", keep=False)
        panel.hlines(alone["place"], alone["low"], alone["high"], colour, linewidth=1.4)
        marker = style.KIND_MARKERS[kind]
        panel.plot(part["value"], part["place"], marker, color=colour, ms=4, label=_LEGEND[kind])
        failed = part[part["check_failed"]]
        panel.plot(failed["value"], failed["place"], marker, color=colour, mfc="white", ms=5)
    if rows["check_failed"].any():
        panel.plot([], [], "D", color=style.GREY, mfc="white", ms=5, label=style.HOLLOW)
    panel.axvline(0, color=style.GREY, linewidth=0.8, zorder=1)
    panel.set_yticks(range(len(labels)), labels)
    panel.set_ylim(len(labels) - 0.3, -0.7)
    panel.tick_params(labelsize=7.5, pad=2)
    panel.tick_params(axis="y", length=0)
    panel.grid(axis="x")
    if is_ours.any():
        panel.axhline(labels.index(_OURS), color=style.GREY, linewidth=0.7, linestyle=":")
        panel.get_yticklabels()[labels.index(_OURS)].set(color=style.GREY, style="italic")
    for place in rows.loc[rows["is_yours"], "place"]:
        colour = style.KIND_COLOURS["run"]
        panel.axhspan(place - 0.5, place + 0.5, color=colour, alpha=0.13, linewidth=0)
        panel.get_yticklabels()[place].set(color=colour, weight="bold")
