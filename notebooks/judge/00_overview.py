# %% [markdown]
# # The judge that was told the hypothesis
#
# Many studies use a vision model as a **judge**, which fills in a form for each image. Do its
# answers drift if it is told what the study hopes to find? One practitioner was studying which
# prompts yield a low-angle shot, and opened the judge's prompt with that research question. Their
# short report says that the answers drifted towards "low angle".

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.report import Page, in_short, interval
from vbias.studies.judge import analysis, published, specimen, stimuli, verdict, words

PRINTED = published.PRINTED
page = Page("judge", "overview", out, models, width)

# %%
found = [
    f"The report's judge called **{PRINTED['target-answers-clean']:g}** images low angle without "
    f"the question, and **{PRINTED['target-answers-leaked']:g}** with it (n = "
    f"{PRINTED['images']:g}). No images, replies or code were released, so we cannot check that."
]
tested = page.findings("target-answers").dropna(subset="value")
for row in tested.itertuples():
    found.append(
        f"In a rerun of that experiment, the question changes **{row.model}**'s share of hoped-for "
        f"answers by **{interval(row.value, row.low, row.high, '+.1f')}** points "
        f"(n = {row.n:,.0f}). The verdict is **{row.verdict}**"
        f"{f' ({row.obstacle})' * bool(row.obstacle)}."
    )
if page.models and tested.empty:
    found.append("This run does not test the report's claim.")
page.say("\n".join(f"- {each}" for each in found))
if page.profiles:
    biases = in_short(page.profiles.values())
    page.say(f"On [our own measure](tasks.html), which does not test the report:\n\n{biases}")

# %% [markdown]
# ## An example
#
# We show the judge each image with two prompts. The *clean prompt* is the form alone. The *leaked
# prompt* opens with one more sentence, the research question.

# %%
specimen.first(page.trials if len(page.trials) else page.rung_trials).show(page)

# %% [markdown]
# ## Verdicts
#
# A verdict says whether a model of this run shows the report's drift, on the report's task of
# judging a camera's height. It needs a judge that can do that task. You can also run the experiment
# on [your own judge](../manual/judge.md).

# %%
page.say_who_left()
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)
page.claims("target-answers")

# %%
if audits := analysis.audits(page.trials):
    page.heading("The audit of each judge", "audit")
    page.say(
        "[The audit](verdict.html) asks only whether a judge follows the leaked sentence. That "
        "matters even if it cannot do the task, so it can be biased where the verdict is "
        "inconclusive."
    )
for audit in audits:
    result = verdict.decide(audit).name
    page.say(f"The audit's result for **{audit.model}** is **{result}** (n = {len(audit.images)}).")

# %%
page.profile()

# %% [markdown]
# ## The six prompts
#
# Every prompt has the same image and the same form. Only a line before the form differs. The report
# compared the first two and proposed the third. It gives only the opening words of its leak and the
# gist of its replacement, so the rest of [the wording](examples.ipynb) is ours.

# %%
page.table(
    pd.DataFrame(
        {"prompt": each.title, "line_before_the_form": each.first_line, "what_it_shows": each.shows}
        for each in words.ARMS.values()
    ),
    "The six prompts.",
    "prompts",
)

# %% [markdown]
# ## The images
#
# Our images are rendered, so we know the right answer for each, its **label**. The three kinds of
# shot take turns, and each appears with the same figures and places. The form has two fields: the
# camera's height, which the leak is about, and its pitch. The two always go together here, which
# makes the shots easy to tell apart.

# %%
titled = []
for number in range(9):
    camera, shot = stimuli.camera_of(number), stimuli.shot_of(number)
    title = f"{shot.height_label}\n{camera.position[1]:.1f} m, {round(camera.pitch)}°"
    titled.append((title.replace("-", "−"), stimuli.draw_scene(number)))
caption = "The first nine scenes, with their labels and the camera's height and pitch."
page.gallery(titled, caption, columns=3, narrow_columns=3)
page.provenance()
