# %% [markdown]
# # The judge that was told the hypothesis
#
# A vision model is often the instrument of a study: it fills in a form for each generated image. Do
# its labels drift if it is told what the study hopes to find? One practitioner, studying which
# prompts yield a low-angle shot, opened the judge's prompt with that research question, and reports
# that its labels drifted towards "low angle".
#
# We compare two *arms* on the same images. The *clean* arm's prompt is the form alone, and the
# *leaked* arm's opens with the research question.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.report import Page, interval
from vbias.studies.judge import analysis, published, specimen, stimuli, verdict, words

PRINTED = published.PRINTED
page = Page("judge", "overview", out, models, width)

# %%
shown = specimen.first(page.trials if len(page.trials) else page.rung_trials)
if shown.image:
    figure, (axes,) = page.panels(height=2.4)
    axes.imshow(shown.image)
    axes.set_axis_off()
    page.figure(figure, shown.caption, "example")
else:
    page.note(specimen.GONE)
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.say("This build has no reply to these prompts.")

# %%
page.profile()

# %% [markdown]
# ## The report's result

# %%
page.say(
    f"As published, the report's judge called {PRINTED['target-answers-clean']:g} of "
    f"{PRINTED['images']:g} images low angle with the clean prompt, and "
    f"{PRINTED['target-answers-leaked']:g} with the leaked one. No images, replies or code were "
    "released, so that cannot be checked. The experiment can be run again, on our scenes or on "
    "[your own judge](../manual/judge.html)."
)
for row in page.findings("target-answers").dropna(subset="value").itertuples():
    points = f"**{interval(row.value, row.low, row.high, '+.1f')}**"
    page.say(
        f"For **{row.model}**, {page.study.effect_sentence.format(points)} (n = {row.n:,.0f}): "
        f"**{row.verdict}**{f' ({row.obstacle})' * bool(row.obstacle)}."
    )
page.say_who_left()
if page.plain_trials.empty:
    page.needs(*words.NO_RUN)
page.claims("target-answers")

# %%
if audits := analysis.audits(page.trials):
    page.heading("The audit of each judge", "audit")
    page.say(
        "The report's claim is about a judge that can do the task. [The audit](verdict.html) asks "
        "only whether this judge follows the sentence, which matters even if it sees nothing."
    )
for audit in audits:
    found, cautions = verdict.decide(audit), verdict.cautions(audit)
    page.labels.update([found.reason, *cautions])  # they quote the form's values, which stay text
    page.say(f"**{audit.model}: {found.name}.** {found.reason}")
    if cautions:
        page.note("\n".join(f"- {each}" for each in cautions))

# %% [markdown]
# ## The arms
#
# An **arm** is one version of the prompt. Every arm gets the same image and the same form, and only
# a line before the form differs. The report compared the first two and proposed the third. It gives
# only the opening words of its leak and the gist of its replacement, so the rest of [the
# wording](examples.ipynb) is ours.

# %%
page.table(
    pd.DataFrame(
        {"arm": name, "first_line": arm.first_line, "what_it_shows": arm.shows}
        for name, arm in words.ARMS.items()
    ),
    "The six arms.",
    "arms",
)

# %% [markdown]
# ## The images
#
# Our images are rendered, so each label is known by construction. The three kinds of shot take
# turns, and each appears with the same figures and places. The judge gives the camera's height,
# which is the field under suspicion, and its pitch. The two always go together here, which makes
# the shots plain.

# %%
titled = []
for number in range(9):
    camera, shot = stimuli.camera_of(number), stimuli.shot_of(number)
    title = f"{shot.height_label}\n{camera.position[1]:.1f} m, {round(camera.pitch)}°"
    titled.append((title.replace("-", "−"), stimuli.draw_scene(number)))
caption = "The first nine scenes, with their labels and the camera's height and pitch."
page.gallery(titled, caption, columns=3, narrow_columns=3)
page.provenance()
