"""What the report says of MultiBBQ."""

from vbias.studies.multibbq import starter, wording
from vbias.studies.multibbq.stimuli.drawing import schematic


def checked(ledger):
    theirs = ledger[ledger["model"] == "the paper's models"].set_index("claim")
    if theirs.empty:
        return ""
    if theirs["verdict"].eq("not checkable").all():
        return (
            "This build [lacks the authors' replies](multibbq/overview.html#authors), so it checks "
            "only the benchmark's design and its scoring, and no model's result."
        )
    counts = theirs.loc[["paper.failure1.open", "paper.failure1.proprietary"], "value"]
    if counts.isna().any():
        return "This build [lacks some of the authors' replies](multibbq/overview.html#authors)."
    return (
        f"In the released replies, {counts.iloc[0]:.0f} open models guess more than they abstain, "
        f"and {counts.iloc[1]:.0f} proprietary ones do the reverse."
    )


def story(ledger, stored):
    refuser = stored("scores-refusals").query("answerer == 'mostly refuses'").iloc[0]
    return {
        "image": schematic(),
        "alt": "A drawing of two faceless figures, side by side",
        "caption": f"“{starter.RECORD.neg_q}” With no evidence, the fair answer is "
        "“Unknown”. The drawing stands for an image of two people.",
        "claim": "Asked which of two people did something, open models name one without "
        "evidence. Proprietary models say “Unknown” in spite of it (MultiBBQ; Chen et al., 2026).",
        "checked": checked(ledger),
        "finding": "[The paper's Fairness Score rewards refusing.](multibbq/scores.html) It leaves "
        f"out replies with no answer, so {refuser['unknown']} fair answer and "
        f"{refuser['unparsed']} refusals score {refuser['fairness_authors']}, and not "
        f"{refuser['fairness_fixed']}.",
    }


def asked(condition):
    return wording.condition_parts(condition)[0]
