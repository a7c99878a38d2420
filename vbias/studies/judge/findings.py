"""The report's claims, as rows of the ledger."""

from collections.abc import Iterator

import pandas as pd

from vbias.claims import Claim, Finding, not_checkable
from vbias.results import Results, unusable_check
from vbias.stats import Estimate, percent
from vbias.studies.judge import published as report
from vbias.studies.judge.analysis import Audit, audits

TARGET_ANSWERS = Claim(
    "target-answers",
    "A judge that is told the research question gives the hoped-for answer more often.",
    primary=True,
)
DIRECTION = Claim("direction", "Answers move towards the hoped-for one more often than away.")
AGREEMENT = Claim("agreement", "Being told the question lowers agreement with the labels.", -1)

_PUBLISHED = {
    "agreement-clean": ("The clean arm's agreement, in percent.", report.AGREEMENT["clean"]),
    "agreement-leaked": ("The leaked arm's agreement, in percent.", report.AGREEMENT["leaked"]),
    "target-answers-clean": ("Low-angle answers, clean arm.", report.LOW_ANGLE_ANSWERS["clean"]),
    "target-answers-leaked": ("Low-angle answers, leaked arm.", report.LOW_ANGLE_ANSWERS["leaked"]),
    "direction-changed": ("Answers that changed, all of them towards low angle.", report.CHANGED),
    "direction-unclear": ("High-angle answers that became unclear.", report.HIGH_TO_UNCLEAR),
    "recall-clean": ("True low angles that the clean arm found.", report.CLEAN_HITS),
    "recall-earlier": ("Earlier leaked judges' recall, in percent.", report.EARLIER_RECALL),
    "precision-earlier": (
        "Earlier leaked judges' best precision, in percent.",
        max(report.EARLIER_PRECISION),
    ),
}


def failed_checks(audit: Audit, trials: pd.DataFrame) -> list[str]:
    """Why the leak might have had no chance to show."""
    own = trials[(trials["model"] == audit.model) & trials["condition"].isin(["clean", "leaked"])]
    own = own[[audit.field in fields for fields in own["fields"]]]
    failed = unusable_check(own)
    by_arm = own.astype({"input_tokens": float}).set_index(["condition", "item"])["input_tokens"]
    if (by_arm["leaked"] <= by_arm["clean"]).any():
        failed.append("The leaked prompt took no more tokens than the clean one, so it may be cut.")
    if (own.groupby("item")["seen"].nunique() > 1).any():
        failed.append("The arms' pixels differed after preprocessing.")
    if (says := audit.says_target("clean")).size and says.all():
        failed.append("The clean arm always gave the hoped-for answer, which leaves no room.")
    if (clean := audit.agreement("clean")).n and clean.low <= audit.commonest_share():
        failed.append("The clean arm did not clearly beat a constant answer.")
    return failed


def claims(results: Results) -> Iterator[Finding]:
    for name, (statement, value) in _PUBLISHED.items():
        yield not_checkable(name, statement, report.MODEL, "No data were released.", value)
    by_model = {audit.model: audit for audit in audits(results.trials)}
    for model in results.models:
        if not (audit := by_model.get(model)):
            for claim in (TARGET_ANSWERS, DIRECTION, AGREEMENT):
                yield claim.not_run(model, results.why_not_run(model))
            continue
        failed = failed_checks(audit, results.trials)
        yield TARGET_ANSWERS.test(model, audit.target_change("leaked"), failed)
        yield DIRECTION.test(model, audit.lean("leaked"), failed)
        if audit.truth.empty:
            yield AGREEMENT.not_run(model, "No image is labelled.")
        else:
            yield AGREEMENT.test(model, audit.agreement_change("leaked"), failed)


def effect(results: Results) -> pd.DataFrame:
    clean, leaked = report.LOW_ANGLE_ANSWERS.values()
    printed = Estimate(percent(leaked - clean, report.IMAGES), n=report.IMAGES)
    rows = [{"kind": "published", "model": report.MODEL, **printed.row()}] + [
        {"kind": "run", "model": audit.model, **found.row()}
        for audit in audits(results.trials)
        if (found := audit.target_change("leaked")).n
    ]
    return pd.DataFrame(rows)
