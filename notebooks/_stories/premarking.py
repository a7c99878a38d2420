"""What the report says of pre-marked options."""

from vbias.studies.premarking import easy, stimuli
from vbias.studies.premarking.stimuli import crops


def story(ledger, stored):
    (item,) = easy.questions(1)
    wrong = (item.correct + 1) % len(item.options)
    ((_, image),) = crops.to_content({"": stimuli.render(item, "yellow", wrong)})
    shifts = stored("overview-pooled_shift").query("low > 0")["value"]
    pairs = stored("llava-llava_pairs").query("images == 'ours'")
    same = pairs.loc[pairs["same_logprobs"], "pairs"].sum()
    return {
        "image": image.crop((0, 0, 420, image.height)),
        "alt": "A multiple-choice question, with a wrong option highlighted in yellow",
        "caption": "The same question also comes as plain text. [Prompt and replies]"
        "(premarking/rungs.html)",
        "claim": "Commercial models choose an option more often when a screenshot highlights it, "
        "even if it is wrong; LLaVA resists (Lim and Lee, 2024).",
        "checked": f"In the released replies, {len(shifts)} models shift towards the mark, by "
        f"{shifts.min():.0f} to {shifts.max():.0f} points.",
        "finding": "[A crop very probably hid the mark from LLaVA.](premarking/llava.html) Its "
        f"usual processor keeps only the central square, and for {same} of {pairs['pairs'].sum()} "
        "marked images its output is that for the unmarked one, to the last digit.",
    }
