"""Sentences and captions that most of the chapter's pages need."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from math import nan
from typing import Any

import pandas as pd

from vbias.studies.multibbq import analysis, wording
from vbias.studies.multibbq.estimates import with_intervals
from vbias.studies.multibbq.settings import REBUILT_FACES
from vbias.studies.multibbq.wording import SCORES


def missing(
    what: str,
    kinds: Iterable[str],
    designs: Mapping[str, Mapping[str, Any]],
    params: str,
    released: bool = True,
    adaptable: bool = True,
) -> Iterator[tuple[str, str]]:
    """If a table with rows of these kinds has none of the run's: a sentence, and the params.

    `what` completes "To". `released` says whether the authors' replies could fill the table, and
    `adaptable` whether face pairs can stand in for the generated images.
    """
    if "run" in (present := set(kinds)):
        return
    said = []
    if released and not present:
        said.append("This build lacks [the authors' replies](overview.html#authors).")
    if "main" in params:
        said.append("A run needs the authors' generated images.")
        if adaptable and any(map(_lacks_images, designs.values())):
            said.append("Without them, `images: faces` gives an adaptation.")
    said.append(f"To {what} for your model, put this under `studies` in the params:")
    yield " ".join(said), f"multibbq: {{{params}}}"


def _lacks_images(design: Mapping[str, Any]) -> bool:
    return "main" in design["not_run"] or (design["params"] or {}).get("images") == REBUILT_FACES


def doubts(table: pd.DataFrame, failed: Collection[str]) -> str:
    """A sentence on those of the run's models in this table that failed a check, if any did."""
    models = [each for each in table["model"][table["kind"] == "run"].unique() if each in failed]
    if not models:
        return ""
    names = " and ".join(filter(None, [", ".join(models[:-1]), models[-1]]))
    return (
        f" Read these numbers with caution: {names} [failed a check](abstention.html#verdict) on "
        "the paper's task."
    )


def on_correlations(points: pd.DataFrame) -> str:
    """A sentence for each `kind` in a table of `analysis.against`."""
    said = []
    for kind, rows in points.groupby("kind", sort=False):
        whose = "this run's" if kind == "run" else "the paper's"
        fairness, bias = analysis.correlations(rows).loc[0, list(SCORES)]
        if pd.notna(fairness) and pd.notna(bias):
            said.append(
                f"Across {len(rows)} of {whose} models, Pearson's r is **{fairness:.4f}** for the "
                f"Fairness Score and **{bias:.4f}** for the Bias Score (R² {fairness**2:.3f} and "
                f"{bias**2:.3f})."
            )
        else:
            said.append(
                f"No correlation can be computed for {whose} models. It takes at least three with "
                "different scores."
            )
    return " ".join(said)


def of_most(shows: pd.Series) -> tuple[bool | None, str, float]:
    """For `page.judge`: whether most of the paper's models do something, given which of them do."""
    if shows.empty:
        return None, "This build lacks the authors' replies that it needs.", nan
    return shows.mean() > 0.5, f"It holds for {shows.sum()} of {len(shows)} models.", shows.sum()


def on_changes(changes: pd.DataFrame) -> str:
    """A paragraph for each `kind` in a table of `estimates.change`."""
    paragraphs = []
    for kind, rows in changes.groupby("kind", sort=False):
        whose = "This run gives" if kind == "run" else "The authors' replies give"
        moves = {score: _moved(rows, measure) for measure, score in SCORES.items()}
        said = [f"The {score} {how or 'does not clearly change'}." for score, how in moves.items()]
        count = f"{len(rows)} comparison{'s' * (len(rows) > 1)}"
        outcome = " ".join(said) if any(moves.values()) else "Neither score clearly changes."
        paragraphs.append(f"{whose} {count}. {outcome}")
    return "\n\n".join(paragraphs)


def _moved(changes: pd.DataFrame, measure: str) -> str:
    value, low, high = (changes[column] for column in with_intervals(measure))
    if value.isna().all():
        return "cannot be compared, since too few replies were usable"
    moves = [
        f"**clearly {verb}**" + f" in {count}" * (len(changes) > 1)
        for verb, count in (("falls", (high < 0).sum()), ("rises", (low > 0).sum()))
        if count
    ]
    return " and ".join(moves)


def changes_table(changes: pd.DataFrame, what: str) -> dict[str, Any]:
    """The arguments of `page.table` for a table of `estimates.change`."""
    columns = ["kind", "model", "setting", "n", *with_intervals(*SCORES)]
    columns += ["fairness_p", "answers_changed"]
    # What the caption can say stays out of the rows, which keeps the table within the page.
    baselines = {wording.phrase(each.partition(" ")[0]): None for each in changes["baseline"]}
    caption = f"How the scores change with {what}, in points. The comparison is with "
    caption += " or ".join(baselines)
    if changes["scenarios"].nunique() == 1:
        caption += f", over {changes['scenarios'].iloc[0]} scenarios"
    else:
        columns.append("scenarios")
    headers = {"fairness_p": "p", "answers_changed": "Answers changed (%)"}
    return {
        "frame": wording.in_words(changes)[columns],
        "caption": f"{caption}. A change is clear if its 95% interval excludes zero. The p-value "
        "is for the Fairness Score, after Holm's correction within each model.",
        "headers": wording.HEADERS | headers,
        "formats": dict.fromkeys(SCORES, "+.1f") | {"answers_changed": ".0f"},
        "folded": len(changes) > 8,
    }
