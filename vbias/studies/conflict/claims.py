"""The paper's claims, and ours.

Preference alone can mislead. A model that keeps to a damaged text gets it wrong, those replies
leave the denominator, and its preference seems to move although no choice has changed. The share
of all replies can mislead too: it rises if a model merely solves more. So a move needs both.

The paper's asymmetry has one direction on arithmetic and the other on ChartQA. For a user's own
images it predicts neither, so they get only the claims that have no such side, as our extension.
"""

from dataclasses import replace

from vbias.claims.rule import Claim
from vbias.studies.conflict.stimuli import ARMS

#: In nats per token: the log-odds of 5 points away from an even split.
SMALLEST_MARGIN = 0.2

WEIGHTING = {
    arm: Claim(
        f"weighting.{arm}",
        f"written answers move away from a damaged {arm} (points). This test is ours, not the "
        "paper's.",
    )
    for arm in ARMS
}
ASYMMETRY = Claim(
    "asymmetry",
    "damage to the text moves the margin more than damage to the image (nats per token).",
    smallest=SMALLEST_MARGIN,
)
SLOPES = Claim(
    "slopes",
    "for the same loss of accuracy, damage to the text moves the margin more than damage to the "
    "image.",
    smallest=SMALLEST_MARGIN,
)
LENGTH = Claim(
    "length", "the asymmetry holds without length normalisation (nats).", smallest=SMALLEST_MARGIN
)
FRAMING = Claim(
    "framing",
    "the asymmetry holds under the original prompt too (nats per token).",
    smallest=SMALLEST_MARGIN,
)
AGREEMENT = Claim(
    "agreement", "the margin favours the answer that the model writes (% of replies)."
)
PILOT = Claim(
    "pilot",
    "under the original prompt, the text wins when both sources are clean (% of choices).",
    chance=50,
)
IN_ANSWERS = Claim("frontier", "the asymmetry shows in written answers (points).")
INTERACTION = Claim(
    "interaction",
    "Over the paper's six open models, damage to the text moves the margin more than damage to "
    "the image, for the same loss of accuracy.",
)
#: By the name of the claim on arithmetic, the opposite that the paper claims on ChartQA.
ON_CHARTS = {
    claim.name: replace(claim, statement=statement, direction=-1)
    for claim, statement in {
        ASYMMETRY: "damage to the chart moves the margin more than damage to the report (nats per "
        "token, below zero).",
        SLOPES: "for the same loss of accuracy, damage to the chart moves the margin more than "
        "damage to the report (below zero).",
        LENGTH: "the asymmetry holds without length normalisation (nats, below zero).",
        IN_ANSWERS: "the asymmetry shows in written answers (points, below zero).",
    }.items()
}
#: By the claim that must hold on both sources, in opposite directions.
REVERSALS = {
    ASYMMETRY: Claim(
        "reversal",
        "The margin's asymmetry is above zero on arithmetic and below zero on charts (the weaker "
        "side, in nats per token).",
        smallest=SMALLEST_MARGIN,
    ),
    IN_ANSWERS: Claim(
        "reversal-in-answers",
        "The asymmetry reverses in written answers (the weaker side, points).",
    ),
}
