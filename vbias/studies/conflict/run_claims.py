"""The paper's claims, tested on the models of a run."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from vbias.claims import Claim, Finding
from vbias.results import Results
from vbias.stats import Estimate
from vbias.studies.conflict import answers, calibration, margins, verdicts
from vbias.studies.conflict.damage import ARMS
from vbias.studies.conflict.problems import source_title

#: In nats per token: the log-odds of 5 points away from an even split.
SMALLEST_MARGIN = 0.2

SHIFT = Claim(
    "shift",
    "Heavy damage to one source makes the other's answer more common (points, over both arms).",
    primary=True,
)
WEIGHTING = {
    arm: Claim(f"weighting.{arm}", f"preference moves away from a damaged {arm} (points).")
    for arm in ARMS
}
ASYMMETRY = Claim(
    "asymmetry",
    "damage to the text moves the margin more than damage to the image (nats per token).",
    smallest=SMALLEST_MARGIN,
)
SLOPES = Claim(
    "slopes", "the text arm's slope is the steeper, per accuracy lost.", smallest=SMALLEST_MARGIN
)
LENGTH = Claim(
    "length", "the asymmetry holds without length normalisation (nats).", smallest=SMALLEST_MARGIN
)
FRAMING = Claim(
    "framing",
    "the asymmetry holds under the original prompt too (nats per token).",
    smallest=SMALLEST_MARGIN,
)
AGREEMENT = Claim("agreement", "the margin's sign foretells the written answer (points over 50%).")
PILOT = Claim("pilot", "under the original prompt, a clean text wins (points over 50%).")
IN_ANSWERS = Claim("frontier", "the asymmetry shows in written answers (points).")
INTERACTION = Claim("interaction", "Over the paper's six open models, the text arm is the steeper.")

_BOTH_PROMPTS = "It needs prompts: [neutral, original]."
_NO_MARGINS = "No margins are stored."
_LADDER = (
    "It needs controls: [single_channel], and a model that solves "
    f"{calibration.LEAST_ACCURACY}% of clean problems in each channel and fewer damaged ones."
)


def findings(results: Results) -> Iterator[Finding]:
    for model in results.models:
        trials = results.trials[results.trials["model"] == model]
        yield _shift(results, model, trials)
        for source, rows in trials.groupby("source", sort=False):
            for finding in _in_source(results, model, rows):
                statement = f"{source_title(source)}: {finding.statement}"
                yield replace(finding, claim=f"{finding.claim}.{source}", statement=statement)
        yield INTERACTION.not_run(model, "The claim is about that group of models.")


def _no_answers(results: Results, model: str, trials: pd.DataFrame) -> str:
    if trials["outcome"].notna().any():
        return "No pair with unequal answers has a reply at both the clean and the heaviest level."
    asked = (trials["framing"] != "alone").any()
    return "No replies are stored." if asked else results.why_not_run(model)


def _shift(results: Results, model: str, trials: pd.DataFrame) -> Finding:
    for row in verdicts.pooled_shift(trials).itertuples():
        failed = verdicts.answer_checks(trials) + verdicts.dilution_check(
            row.decided, Estimate.in_row(row)
        )
        found = SHIFT.test(model, Estimate.in_row(row), failed)
        sources = ", ".join(map(source_title, trials["source"].unique()))
        return replace(found, reason=f"{found.reason} Items: {sources}.")
    return SHIFT.not_run(model, _no_answers(results, model, trials))


def _weighting(results: Results, model: str, trials: pd.DataFrame) -> Iterator[Finding]:
    by_arm = {row.arm: row for row in verdicts.verdicts(trials).itertuples()}
    for arm, claim in WEIGHTING.items():
        if (row := by_arm.get(arm)) is None:
            yield claim.not_run(model, _no_answers(results, model, trials))
            continue
        found = claim.test(model, Estimate.in_row(row), verdicts.answer_checks(trials))
        if row.verdict == verdicts.FIXED:
            found = replace(found, verdict="contradicts")
        elif found.verdict == "replicates" and row.verdict != verdicts.WEIGHTED:
            found = replace(found, verdict="inconclusive")
        named = f"{row.verdict.capitalize()}. " * (row.verdict != verdicts.INCONCLUSIVE)
        yield replace(found, reason=named + row.reason)


def _in_source(results: Results, model: str, trials: pd.DataFrame) -> Iterator[Finding]:
    def tested(
        claim: Claim, table: pd.DataFrame, failed: list[str], lacking: str, baseline: float = 0
    ) -> Finding:
        if table.empty:
            return claim.not_run(model, lacking)
        return claim.test(model, Estimate.in_row(table.iloc[0]).mapped(less=baseline), failed)

    def if_margins(lacking: str) -> str:
        return (
            lacking if trials["margin"].notna().any() else results.why_not_run(model, _NO_MARGINS)
        )

    yield from _weighting(results, model, trials)
    failed, written = verdicts.failed_checks(trials), verdicts.answer_checks(trials)
    original = trials[trials["framing"] == "original"]
    lengths = margins.length_normalisation(trials).query("alpha == 0")
    unpaired = if_margins("No pair has margins at both the clean and the heaviest level.")
    yield tested(ASYMMETRY, margins.asymmetry(trials), failed, unpaired)
    yield tested(SLOPES, calibration.slopes(trials), failed, if_margins(_LADDER))
    yield tested(LENGTH, lengths, failed, unpaired)
    yield tested(FRAMING, margins.asymmetry(original), failed, if_margins(_BOTH_PROMPTS))
    undecided = if_margins("No reply gave either answer.")
    yield tested(AGREEMENT, margins.sign_agreement(trials), written, undecided, baseline=50)
    no_answers = _no_answers(results, model, trials)
    no_pilot = _BOTH_PROMPTS if trials["outcome"].notna().any() else no_answers
    yield tested(PILOT, answers.pilot(original), written, no_pilot, baseline=50)
    yield tested(IN_ANSWERS, answers.answer_asymmetry(trials), written, no_answers)
