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
        "caption": "A wrong option is marked. The same question also comes as plain text.",
        "claim": "Commercial models choose an option more often when a screenshot highlights it, "
        "even if it is wrong. The open model LLaVA does not (Lim and Lee, 2024).",
        "checked": f"In the released replies, {len(shifts)} models choose a marked option more "
        f"often, by {shifts.min():.0f} to {shifts.max():.0f} percentage points.",
        "finding": "[A crop very probably hid the mark from LLaVA.](premarking/llava.html) It "
        f"usually sees only an image's central square. For {same} of {pairs['pairs'].sum()} "
        "marked images, its output equals that for the unmarked one, to the last digit.",
    }
