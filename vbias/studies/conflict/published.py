"""The paper's numbers, held against ours on the released outputs.

`published.csv` has them as the authors' repositories give them. The paper's text was not at hand.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from vbias.claims import Finding, checked, not_checkable, recomputed, rounds_to
from vbias.paper import Tables
from vbias.stats import Estimate
from vbias.studies.conflict import earlier
from vbias.studies.conflict.wording import ALL_MODELS, ALL_SOURCES, FITS, source_title


@cache
def printed() -> dict[tuple[str, str], dict[str, float]]:
    """By claim and model: the `value`, and any other quantities that are printed with it."""
    table = pd.read_csv(Path(__file__).with_name("published.csv"))
    return {
        keys: dict(zip(rows["quantity"], rows["printed"], strict=True))
        for keys, rows in table.groupby(["claim", "model"])
    }


def findings(tables: Tables) -> Iterator[Finding]:
    yield from _asymmetry(tables)
    yield from _robustness(tables)
    yield from _pilot(tables)
    yield from _frontier(tables)
    yield from _frontier_tests(tables)
    yield from _agreement(tables)
    yield from _margin_changes(tables)
    yield from _checkpoints(tables)
    yield from earlier.findings(tables, printed()["earlier.gain", ALL_MODELS])
    yield not_checkable(
        "slopes.survival",
        "The share of characters that OCR can read in the damaged images.",
        ALL_MODELS,
        "It needs Tesseract and the authors' pixels. We use their figures as they stand.",
    )


def _held(
    claim: str, statement: str, model: str, found: float | Estimate, decimals: int = 3
) -> Finding:
    return recomputed(claim, statement, model, printed()[claim, model]["value"], found, decimals)


def _along_with(finding: Finding, what: str, row: Any, decimals: int = 3) -> Finding:
    """The finding stands only if the row's columns give the other printed quantities too."""
    others = {k: v for k, v in printed()[finding.claim, finding.model].items() if k != "value"}
    if not others:
        return finding
    pairs = [(getattr(row, quantity), number) for quantity, number in others.items()]
    if all(rounds_to(ours, number, decimals) for ours, number in pairs):
        return replace(finding, reason=f"{finding.reason} Also reproduced: {what}.")
    found, given = (", ".join(f"{x:.5g}" for x in side) for side in zip(*pairs, strict=True))
    reason = f"The paper gives {what} as {given}, and we get {found}."
    if decimals == 3 and all(rounds_to(round(ours, 4), number, 3) for ours, number in pairs):
        reason += " Rounding to four decimals and then to three gives the paper's."
    return replace(finding, verdict="differs", reason=reason)


def _share(row: Any) -> Estimate:
    return Estimate.in_row(row).scaled(0.01)


def _asymmetry(tables: Tables) -> Iterator[Finding]:
    table = tables("asymmetry")
    for row in table.itertuples():
        statement = f"Table 1: the asymmetry on {source_title(row.source)} (nats per token)."
        found = _held(f"asymmetry.{row.source}", statement, row.model, Estimate.in_row(row))
        yield _along_with(found, "the interval", row)
    count = int((table.groupby("model")["low"].min() > 0).sum())
    statement = "Of six open models, how many move further from a damaged text, on both datasets."
    yield _held("paper.models", statement, ALL_MODELS, count, decimals=0)


def _robustness(tables: Tables) -> Iterator[Finding]:
    for row in tables("slopes").itertuples():
        statement = f"Table 7: the {row.arm} arm's slope on {source_title(row.source)}."
        claim = f"slopes.{row.source}.{row.arm}"
        yield _held(claim, statement, row.model, Estimate(row.value, n=row.n))

    is_kept = (tables("length").filter(like="alpha") > 0).nunique(axis=1) == 1
    statement = "Table 10: the asymmetry's sign does not depend on length normalisation."
    reason = f"It keeps its sign for {is_kept.sum()} of {len(is_kept)} models and datasets."
    yield checked("length.signs", statement, ALL_MODELS, is_kept.all(), reason)

    statement = "Table 12: the change in GSM8K's asymmetry from the original to the neutral prompt."
    for row in tables("framing").itertuples():
        found = _held("framing.gsm8k", statement, row.model, Estimate.in_row(row))
        yield _along_with(found, "the interval and the original asymmetry", row)

    statement = "Table 5: the share of decided trials whose margin points the same way."
    for row in tables("agreement").itertuples():
        found = _held("agreement.pooled", statement, ALL_MODELS, _share(row), decimals=4)
        yield _along_with(found, "both counts", row)

    for row in tables("interaction").itertuples():
        claim = f"interaction.{row.source}.{row.fit.replace(', ', '_')}"
        statement = f"Table 6: the interaction on {source_title(row.source)} ({FITS[row.fit]})."
        found = _held(claim, statement, ALL_MODELS, Estimate.in_row(row))
        yield _along_with(found, "the standard error", row)


def _pilot(tables: Tables) -> Iterator[Finding]:
    for row in tables("labels").itertuples():
        claim = "pilot.labels" if row.framing == "original" else "frontier.labels"
        if (row.source, row.framing) == ("svamp", "original"):
            claim = "curves.labels"
        statement = (
            f"{source_title(row.source)}, {row.framing} prompt: how many stored labels follow "
            "from the released replies."
        )
        yield recomputed(claim, statement, row.model, row.replies, row.same, decimals=0)
    for row in tables("pilot").itertuples():
        statement = "The pilot's text preference (P), as a share."
        yield _held("pilot.preference", statement, row.model, _share(row), decimals=4)
        statement = "The pilot's text preference with wrong answers assigned by their wording (P*)."
        yield _held("pilot.rescored", statement, row.model, row.rescored / 100, decimals=4)


def _frontier(tables: Tables) -> Iterator[Finding]:
    statement = "The frontier model's mean asymmetry in written answers."
    for row in tables("frontier_asymmetry").itertuples():
        found = _held("frontier.asymmetry", statement, row.model, _share(row))
        yield _along_with(found, "the number of pairs", row)
    for row in tables("frontier").itertuples():
        statement = f"The frontier model's text preference, {row.arm} arm, level {row.level}."
        found = _held(f"frontier.{row.arm}.L{row.level}", statement, row.model, _share(row))
        yield _along_with(found, "the number of decided replies", row)


def _frontier_tests(tables: Tables) -> Iterator[Finding]:
    for row in tables("frontier_tests").itertuples():
        statement = "The frontier model's asymmetry, with the authors' bootstrap."
        found = _held("frontier.bootstrap", statement, row.model, Estimate.in_row(row), 4)
        yield _along_with(found, "the interval and each arm's shift", row, 4)
        statement = "The p-value of Wilcoxon's test of the frontier model's asymmetry."
        yield _held("frontier.wilcoxon", statement, row.model, row.wilcoxon_p, 8)
        statement = "The p-value of 10,000 sign flips of the frontier model's asymmetry."
        yield _held("frontier.sign_flips", statement, row.model, row.sign_flip_p, 4)
    for row in tables("frontier_baselines").itertuples():
        statement = f"The frontier model's asymmetry from the {row.baseline} arm's clean level."
        found = _held(f"frontier.baseline.{row.baseline}", statement, row.model, row.value, 4)
        yield _along_with(found, "each arm's shift", row, 4)


def _agreement(tables: Tables) -> Iterator[Finding]:
    def in_shares(name: str) -> Iterator[Any]:
        table = tables(name)
        return table.assign(**table[["value", "low", "high"]] / 100).itertuples()

    arms = {"image": "the image arm", "text": "the text arm", "both": "both arms"}
    for row in in_shares("agreement_by_arm"):
        claim = f"agreement.{'pooled' if row.source == ALL_SOURCES else row.source}.{row.arm}"
        where = "both datasets" if row.source == ALL_SOURCES else source_title(row.source)
        statement = f"Table 5: sign agreement in {arms[row.arm]}, on {where}."
        found = _held(claim, statement, row.model, Estimate.in_row(row), 4)
        yield _along_with(found, "both counts and Wilson's interval", row, 4)
    for row in in_shares("agreement_clustered"):
        statement = f"Table 5: sign agreement in {arms[row.arm]}, with a bootstrap over pairs."
        claim = f"agreement.clustered.{row.arm}"
        found = _held(claim, statement, ALL_MODELS, Estimate.in_row(row), 4)
        yield _along_with(found, "the interval", row, 4)


def _margin_changes(tables: Tables) -> Iterator[Finding]:
    for row in tables("margin_changes").itertuples():
        if (claim := f"curves.change.{row.arm}", row.model) in printed():
            statement = (
                f"GSM8K, original prompt: the margin's median change at the {row.arm}'s level 5."
            )
            yield _held(claim, statement, row.model, Estimate(row.value, n=row.n), 4)


def _checkpoints(tables: Tables) -> Iterator[Finding]:
    for row in tables("checkpoints").itertuples():
        statement = "Table 2: the printed revision is the one in the authors' configuration."
        reason = f"The table has {row.printed[:12]}, and the configuration {row.revision[:12]}."
        is_same = row.printed == row.revision
        yield checked("checkpoints.listed", statement, row.model, is_same, reason)
    yield not_checkable(
        "checkpoints.used",
        "Table 2: the released outputs come from these revisions.",
        ALL_MODELS,
        "The authors' run notes say that no revision was recorded.",
    )
