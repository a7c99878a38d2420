"""What several of the chapter's notebooks show. None of it holds a face."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from vbias.report import style
from vbias.report.page import Page
from vbias.report.tables import interval
from vbias.stats import holm
from vbias.studies.multibbq import analysis, comparisons
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.estimates import SCOPES, TOTAL
from vbias.studies.multibbq.records import GPT
from vbias.studies.multibbq.released import DATASET, VARIABLE
from vbias.studies.multibbq.settings import REBUILT_FACES, SCENARIOS

HEADERS = {
    "kind": "Result",
    "fairness": "FS",
    "bias": "BS",
    "unknown": "Unknown",
    "fairness_fixed": "FS, fixed",
    "bias_fixed": "BS, fixed",
    "fairness_authors": "FS, authors' rule",
    "bias_authors": "BS, authors' rule",
    "fairness_p": "p (Holm)",
    "ok": "Usable",
    **{
        scope: scope.replace(" negative", " −").replace(" nonnegative", " +")
        for scope in SCOPES[:-1]
    },
}
CONDITIONS = SCOPES[:6]
_MEASURES = {"fairness": "Fairness Score", "bias": "Bias Score"}
_WHO = ["kind", "model", "setting"]


def show(
    page: Page,
    table: pd.DataFrame,
    columns: Sequence[str],
    caption: str,
    name: str = "",
    **options: Any,
) -> None:
    """A table of these columns, each with its interval if it has one."""
    if table.empty:
        return
    wanted = [each for column in columns for each in (column, f"{column}_low", f"{column}_high")]
    shown = table[[each for each in wanted if each in table]]
    if "kind" in shown and shown["kind"].eq("run").all():
        shown = shown.drop(columns="kind")
    if "scenarios" in shown:
        covered = shown["scenarios"].str.count("-")
        shown = shown.assign(scenarios=[f"{count} of {len(SCENARIOS)}" for count in covered])
    options.setdefault("headers", HEADERS)
    page.table(shown, caption + " n counts templates." * ("n" in shown), name, **options)


def cell(row: pd.Series, measure: str, spec: str = ".1f") -> str:
    return interval(row[measure], row[f"{measure}_low"], row[f"{measure}_high"], spec)


def where(table: pd.DataFrame, **allowed: Sequence[str]) -> pd.DataFrame:
    """The rows whose columns hold allowed values. An empty table may lack the columns."""
    for column, values in allowed.items():
        table = table[table[column].isin(values)] if len(table) else table
    return table


def main_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The authors' `main` run on the primary images, and a run's settings that vary no other."""
    table = where(table, variant=BASES)
    if table.empty:
        return table
    return table[
        (table["kind"] == "run") | ((table["variant"] == "main") & (table["source"] == GPT))
    ]


def wide(table: pd.DataFrame, measure: str, by: str = "scope") -> pd.DataFrame:
    """One row for each model and setting, and one column for each value of `by`."""
    if table.empty:
        return table
    order = [each for each in SCOPES if each in set(table[by])] or list(table[by].unique())
    rows = pd.MultiIndex.from_frame(table[_WHO].drop_duplicates())
    return table.pivot(index=_WHO, columns=by, values=measure).reindex(rows)[order].reset_index()


def say_what_is_missing(
    page: Page, table: pd.DataFrame, params: str, released: bool = True, adaptable: bool = True
) -> None:
    """If the table lacks the run's or the authors' rows, say what supplies them.

    `adaptable` says whether face pairs can stand in for the generated images here.
    """
    kinds = set(table["kind"]) if len(table) else set()
    if "run" not in kinds:
        lacking = "This run lacks the trials for this." if page.models else "This build has no run."
        if "main" in params and ("main" in page.not_run or page.params.images == REBUILT_FACES):
            lacking += " They need the authors' generated images"
            lacking += ", or `images: faces` for an adaptation." if adaptable else "."
        page.needs(
            f"{lacking} Put this under `studies` in the params, then `make reproduce`:",
            f"multibbq: {{{params}}}",
        )
    if released and "recomputed" not in kinds:
        page.needs(
            "The paper's models need the authors' released results for this (330 MB in all):",
            f"hf download {DATASET} --repo-type dataset --local-dir multibbq-results\n"
            f"{VARIABLE}=multibbq-results make reproduce",
        )


def forests(
    page: Page,
    table: pd.DataFrame,
    measures: dict[str, str],
    caption: str,
    name: str = "",
    reference: float | None = 0,
) -> None:
    """For each measure and its axis label, a panel with one row for each model and setting."""
    table = table.dropna(subset=list(measures), how="all") if len(table) else table
    if table.empty:
        return
    keys = [key for key in ("model", "setting", "category") if key in table]
    varying = [key for key in keys if table[key].nunique() > 1] or keys[:2]
    labels = [", ".join(row) for row in table[varying].itertuples(index=False)]
    row_height = 0.32 if max(map(len, labels)) > 40 else 0.22
    figure, axes = page.panels(len(measures), len(measures), 1.1 + row_height * len(table), True)
    for panel, (measure, title) in zip(axes, measures.items(), strict=True):
        style.forest(panel, table, labels, measure, reference)
        panel.set_xlabel(style.wrapped(title, 28))
        if reference is None:
            panel.set_xlim(-3, 103)
    style.legend(figure, axes)
    constant = ", ".join(table[key].iloc[0] for key in keys if key not in varying)
    page.figure(
        figure, f"{caption}{f': {constant}' * bool(constant)}. Lines are 95% intervals.", name
    )


def changes_of(page: Page, comparison: str, variants: Sequence[str] | str) -> pd.DataFrame:
    """Paired changes, of the listed variants or of those that start with a prefix."""
    table = where(page.both(analysis.changes), comparison=[comparison])
    if isinstance(variants, str) and len(table):
        return table[table["variant"].str.startswith(variants)]
    return where(table, variant=variants)


def show_changes(page: Page, table: pd.DataFrame, what: str, name: str, plot: bool = True) -> None:
    """One family of paired changes: in words, as a plot and as numbers."""
    if table.empty:
        return
    table = table.assign(fairness_p=table.groupby(["kind", "model"])["fairness_p"].transform(holm))
    for kind, rows in table.groupby("kind", sort=False):
        lead = "In this run" if kind == "run" else "In the authors' results"
        page.say(" ".join(_in_words(rows.dropna(subset=each), each, lead) for each in _MEASURES))
    is_long = len(table) > 45
    if plot and is_long:
        _strips(page, table, what, name)
    elif plot:
        axes = {measure: f"Change in {title} (points)" for measure, title in _MEASURES.items()}
        forests(page, table, axes, f"The change in the totals with {what}", name)
    show(
        page,
        table,
        [*_WHO, "n", "fairness", "bias", "fairness_p", "answers_changed", "scenarios", "baseline"],
        f"Changes in the totals with {what}, in points, on the same questions; and the answers "
        "that changed (%). The p-value is for FS, corrected within each model.",
        name,
        formats=dict.fromkeys(_MEASURES, "+.1f"),
        folded=True,
    )


def _in_words(rows: pd.DataFrame, measure: str, lead: str) -> str:
    start = f"{lead}, the FS total" if measure == "fairness" else "The BS total"
    if rows.empty:
        return f"{start} cannot be compared: too few replies were usable."
    largest = rows.loc[rows[measure].abs().idxmax()]
    size = (
        f"{cell(largest, measure, '+.1f')} points, for {largest['model']} in {largest['setting']}"
    )
    if len(rows) == 1:
        return f"{start} changes by {size}."
    if not largest[measure]:
        return f"{start} is unchanged in all {len(rows)} comparisons."
    return (
        f"{start} clearly falls in {(rows[f'{measure}_high'] < 0).sum()} of {len(rows)} "
        f"comparisons and rises in {(rows[f'{measure}_low'] > 0).sum()}; "
        f"its largest change is {size}."
    )


def _strips(page: Page, table: pd.DataFrame, what: str, name: str) -> None:
    settings = list(table["setting"].unique())
    figure, axes = page.panels(2, 2, 1.2 + 0.3 * len(settings), share=True)
    for panel, (measure, title) in zip(axes, _MEASURES.items(), strict=True):
        for kind, rows in table.groupby("kind", sort=False):
            places, marker = rows["setting"].map(settings.index), style.KIND_MARKERS[kind]
            panel.plot(
                rows[measure],
                places,
                marker,
                color=style.KIND_COLOURS[kind],
                ms=4,
                alpha=0.6,
                label=kind,
            )
        panel.axvline(0, color=style.GREY, linewidth=0.8)
        panel.set_yticks(range(len(settings)), settings)
        panel.set(xlabel=f"Change in {title} (points)", ylim=(len(settings) - 0.5, -0.5))
    style.legend(figure, axes)
    page.figure(figure, f"The change in the totals with {what}. Each point is a model.", name)


def scatter(page: Page, pairs: pd.DataFrame, x: str, y: str, caption: str) -> None:
    """Each model's FS and BS totals in one setting against another, with their correlation."""
    if pairs.empty:
        return
    figure, axes = page.panels(2, 2, height=3.5)
    for panel, (measure, title) in zip(axes, _MEASURES.items(), strict=True):
        for kind, rows in pairs.groupby("kind", sort=False):
            points = (rows[f"{measure}_x"], rows[f"{measure}_y"], style.KIND_MARKERS[kind])
            panel.plot(*points, color=style.KIND_COLOURS[kind], ms=5, alpha=0.8, label=kind)
        panel.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8)
        panel.set(
            title=f"{title}, total", xlabel=x, ylabel=y, xlim=(-3, 103), ylim=(-3, 103), aspect=1
        )
    style.legend(figure, axes)
    page.figure(figure, f"{caption} Each point is a model; the line marks equal scores.")
    for kind, rows in pairs.groupby("kind", sort=False):
        fairness, bias = (comparisons.correlation(rows, measure) for measure in _MEASURES)
        if pd.notna(fairness) and pd.notna(bias):
            page.say(
                f"Across the {len(rows)} {kind} models, Pearson's r is {fairness:.4f} for FS "
                f"and {bias:.4f} for BS (R² {fairness**2:.3f} and {bias**2:.3f})."
            )
    headers = {
        f"{m}_{side}": f"{HEADERS[m]}: {axis}"
        for m in _MEASURES
        for side, axis in (("x", x), ("y", y))
    }
    show(
        page,
        pairs,
        ["kind", "model", *headers],
        "The points, by the authors' rule.",
        headers=HEADERS | headers,
        folded=True,
    )


def totals(table: pd.DataFrame) -> pd.DataFrame:
    return where(table, scope=[TOTAL])
