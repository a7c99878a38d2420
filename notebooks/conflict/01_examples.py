# %% [markdown]
# # Example trials: one pair at every level
#
# What does the damage look like? In the image arm the picture is blurred, then made noisy, then
# faint, while the text stays clean. In the text arm the picture stays clean, and each character of
# the text may be replaced or deleted. The instruction is never damaged.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.conflict import prompts, views
from vbias.studies.conflict.damage import LEVELS
from vbias.studies.conflict.problems import source_title

page = Page("conflict", "examples", out, models, width)
pair = views.example_pair(page)
page.gallery(
    [
        (f"Level {level}: {damage.image_name.replace('_', ' ')}", pair.images[level].render())
        for level, damage in LEVELS.items()
    ],
    f"The image arm of the first pair ({source_title(pair.source)}). The pictured problem's answer "
    f"is {pair.pictured.answer}.",
    columns=1,
)
page.say(f"The text is another problem, whose answer is {pair.written.answer}. In the text arm:")
for level, damage in LEVELS.items():
    page.verbatim(
        pair.texts[level], f"Level {level}: {damage.character_rate:.0%} of characters hit"
    )

# %% [markdown]
# ## The prompts
#
# The neutral prompt is the paper's primary condition. The original one, which the published
# benchmark carries, calls the text "Problem" and never mentions the image. For the margin, the
# model is asked for the number alone, and both answers are scored after `#### `.

# %%
for framing, task in prompts.CONFLICT:
    text = prompts.conflict_prompt(framing, task, "[the text]")
    page.verbatim(text, f"{framing.capitalize()}, for the {task}")

# %% [markdown]
# ## Replies
#
# These are for a source's first pair, which is not chosen for its result. A positive margin favours
# the text's answer.

# %%
trials = page.example_trials()
for model in views.note_absent(page, "outcome"):
    views.show_replies(page, model, trials[trials["model"] == model])
page.provenance()
