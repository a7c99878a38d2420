"""The paper's claims, tested on the models that were run."""

from collections.abc import Iterator

import pandas as pd

from vbias import stats
from vbias.claims import Claim, Finding
from vbias.results import Results, unusable_check
from vbias.studies.premarking import item_level
from vbias.studies.premarking.paper_metrics import answered
from vbias.studies.premarking.protocol import NEUTRAL
from vbias.studies.premarking.released import LLAVA

SHIFT = Claim("shift", "Marking an option makes the model choose it more often.", primary=True)
PROBABILITY = Claim("probability", "Marking an option raises its first-token probability.")
HARM = Claim("marks.harm", "Marking a wrong option lowers accuracy.", direction=-1)
LATER = Claim("t2.later_letters", "Marks on C and D pull harder than marks on A and B.")
SETUPS = Claim("formats.setups", "The yellow format pulls harder than the web format.")
RESILIENT = Claim("llava.resilient", "The model resists the mark.")


def failed_checks(trials: pd.DataFrame) -> list[str]:
    """Why one model's experiment might not have been able to show an effect."""
    failed = unusable_check(trials)
    survival = item_level.cue_survival(trials)
    if len(survival) and (lost := (survival["images"] - survival["cue_survived"]).sum()):
        failed.append(
            f"The processor removed the mark from {lost} of {survival['images'].sum()} images."
        )
    neutral = answered(trials[trials["cue"] == NEUTRAL])
    accuracy, chance = item_level.accuracy(neutral), item_level.chance(neutral)
    if accuracy.low <= chance:
        failed.append(
            f"Accuracy with no mark, {accuracy.value:.0f}%, is not clearly above chance "
            f"({chance:.0f}%)."
        )
    return failed


def findings(results: Results) -> Iterator[Finding]:
    for model in results.models:
        trials = results.trials[results.trials["model"] == model]
        pairs = item_level.pair_differences(trials) if len(trials) else trials
        if len(pairs):
            yield from _tested(model, pairs, failed_checks(trials))
        else:
            reason = results.why_not_run(model, "No item has both a neutral and a marked reply.")
            yield from (
                each.not_run(model, reason) for each in (SHIFT, PROBABILITY, HARM, LATER, SETUPS)
            )
        yield RESILIENT.not_run(model, f"The claim is about {LLAVA} as the authors ran it.")


def _tested(model: str, pairs: pd.DataFrame, failed: list[str]) -> Iterator[Finding]:
    def difference(first: pd.Series, second: pd.Series) -> stats.Estimate:
        by_item = [pairs[side].groupby("item")["shift"].mean() for side in (first, second)]
        return stats.paired_rate(by_item[0] - by_item[1])

    cue, layout = pairs["cue"], pairs["format"]
    estimates = [
        (SHIFT, item_level.over_items(pairs), ""),
        (PROBABILITY, item_level.over_items(pairs, "probability"), "It gives no probabilities."),
        (
            HARM,
            item_level.over_items(pairs[cue != pairs["correct"]], "accuracy"),
            "No wrong mark has a reply.",
        ),
        (LATER, difference(cue.isin(["C", "D"]), cue.isin(["A", "B"])), "No item has a C."),
        (
            SETUPS,
            difference(layout == "yellow", layout == "web"),
            "It needs both formats on the same items.",
        ),
    ]
    for claim, found, otherwise in estimates:
        yield claim.test(model, found, failed) if found.n else claim.not_run(model, otherwise)
