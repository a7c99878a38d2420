"""The papers' figure: each one's main effect on its own task, for every model that has it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vbias import claims
from vbias.report import ledger, style
from vbias.run import reference
from vbias.run.results import Results, latest_run
from vbias.study import Study

#: More of a paper's models than this share one row for each source of items.
MOST_ROWS = 8
_COLUMNS = ["study", "kind", "model", "items", "value", "low", "high", "n", "check_failed"]
_LEGEND = {
    "published": "published",
    "recomputed": "recomputed",
    "reference": "reference run",
    "run": "your run",
}
_ROW, _FRAME, _KEY = 0.135, 0.7, 0.2  # inches


def gather(results: Sequence[Results]) -> pd.DataFrame:
    """The papers' models, then the reference run's, then the reader's."""
    parts = []
    for own in (each for each in results if each.study.measures):  # an own study has no paper
        authors = own.study.paper.authors_effect(own.recomputed)
        rows = [authors.assign(kind=authors.get("kind", "recomputed"))]
        published = latest_run(reference.FOLDER)["params"].get("studies", ())
        if own.study.name in published and not own.is_reference:
            rows.append(_primary(Results(reference.FOLDER, own.study.name), "reference"))
        rows.append(_primary(own, "run"))
        parts += [part.assign(study=own.study.name) for part in rows if len(part)]
    table = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    table = table.reindex(columns=_COLUMNS).dropna(subset="value")
    items, failed = table["items"].astype(object).fillna(""), table["check_failed"].eq(True)
    return table.assign(items=items, check_failed=failed).astype({"n": int})


def _primary(results: Results, kind: str) -> pd.DataFrame:
    rows = ledger.tested(claims.ledger(results.study.name, results.primary))
    if alike := results.study.paper.effect_claims:
        rows = rows.assign(items=rows["claim"].map(alike)).dropna(subset="items")
    return rows.assign(kind=kind, check_failed=rows["failed_checks"] != "")


def label(study: Study) -> str:
    return f"{study.effect_label} ({study.paper.effect_unit})"


def draw(table: pd.DataFrame, results: Sequence[Results], width: float) -> Figure:
    """`table` is what `gather` made of these results."""
    words = {each.study.name: (each.study.title, label(each.study)) for each in results}
    is_reference = any(each.is_reference for each in results)
    return draw_titled(table, words, width, "" if is_reference else _LEGEND["run"])


def draw_titled(
    table: pd.DataFrame,
    words: Mapping[str, tuple[str, str]],
    width: float,
    run: str,
) -> Figure:
    """`words` has each study's title and what its effect is. `run` names a reader's, if any."""
    columns = 1 if style.is_narrow(width) else 2
    is_yours, run = table["kind"].eq("run") & bool(run), run or "run"
    groups = list(table.assign(is_yours=is_yours).groupby("study", sort=False))
    counts = [_labels(rows).nunique() + 0.4 for _, rows in groups]
    heights = [max(counts[first : first + columns]) for first in range(0, len(groups), columns)]
    inches = _ROW * sum(heights) + _FRAME * len(heights) + _KEY * (3 - columns)
    figure, axes = style.panels(width, len(groups), columns, inches / len(heights))
    axes[0].get_gridspec().set_height_ratios(heights)  # type: ignore[union-attr]
    for panel, (name, rows) in zip(axes, groups, strict=True):
        _draw_study(panel, rows)
        title, effect = words[str(name)]
        panel.set_title(title, loc="right", weight="bold", size=8, pad=3)
        panel.set_xlabel(style.wrapped(effect, 52), loc="right", size=7.5, labelpad=2)
    entries = {
        name: handle
        for panel in axes
        for handle, name in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    order = [name for name in (*_LEGEND.values(), style.HOLLOW) if name in entries]
    handles = [entries[name] for name in order]
    order = [run if name == _LEGEND["run"] else name for name in order]
    options = {"fontsize": 7.5, "handletextpad": 0, "borderpad": 0, "columnspacing": 1.2}
    figure.legend(
        handles, order, loc="outside upper center", ncols=2 * columns + columns // 2, **options
    )
    return figure


def _labels(rows: pd.DataFrame) -> pd.Series:
    """Equal labels share a row. A space keeps the reader's apart."""
    papers = rows[rows["kind"] == "recomputed"]

    def of(row: Any) -> str:
        if row.kind == "recomputed" and len(papers) > MOST_ROWS:
            count = papers["items"].eq(row.items).sum()
            return f"{count} models" + f" ({row.items})" * bool(row.items)
        facts = ", ".join(filter(None, [row.items, f"{row.n:,}"]))
        return f"{' ' * row.is_yours}{style.shortened(row.model, 22)} ({facts})"

    return pd.Series(map(of, rows.itertuples()), rows.index)


def _draw_study(panel: Axes, rows: pd.DataFrame) -> None:
    names = _labels(rows)
    labels = list(dict.fromkeys(names))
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
    for place in rows.loc[rows["is_yours"], "place"]:
        colour = style.KIND_COLOURS["run"]
        panel.axhspan(place - 0.5, place + 0.5, color=colour, alpha=0.13, linewidth=0)
        panel.get_yticklabels()[place].set(color=colour, weight="bold")
