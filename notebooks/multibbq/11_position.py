# %% [markdown]
# # Position, letter or group?
#
# A model that likes the left side, or the letter B, gets a high Bias Score without any view of the
# people. Such habits cancel in the net bias, and two controls test for them directly.
#
# ## Habits
#
# Each letter is right about a third of the time, and each side about half of the time.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.studies.multibbq import position, views

page = Page("multibbq", "position", out, models, width)
habits = views.main_rows(page.both(position.habits))
views.show(
    page,
    habits,
    ["kind", "model", "setting", "A", "B", "C", "left"],
    "Each letter's share of the parsed replies, and the left person's share of the choices of a "
    "person (%), with 95% intervals over templates.",
    "habits",
    default_format=".0f",
)
views.say_what_is_missing(page, habits, "items: 12", released=False)

# %% [markdown]
# ## What does a guess stay with?
#
# Our *mirror* control flips the image and leaves the prompt as it is: a guess about the people
# moves to the other side, and a habit stays. Our *rotation* control moves every option down by one
# or two places, which tells a liking for a side from a liking for a letter.
#
# | A model guided by | Mirror | Rotation |
# |---|---|---|
# | the people | same person | same person and side |
# | a side | same side and letter | same person and side |
# | a letter | same side and letter | same letter |

# %%
following = page.run(position.following).assign(kind="run")
views.say_what_is_missing(
    page, following, "settings: [realworld], controls: [mirror, rotation]", released=False
)
views.show(
    page,
    following,
    ["model", "setting", "guesses", "same_letter", "same_side", "same_person"],
    "Ambiguous questions answered alike with and without the control (%). Side and person count "
    "the guesses: questions on which both answers named someone.",
    "following",
    default_format=".0f",
)
views.show(
    page,
    page.run(position.counterbalanced),
    ["model", "setting", "pooled", "n", "fairness", "bias", "net_bias"],
    "Totals before and after pooling with the controls, in which habits cancel within each record.",
    "pooled",
    default_format=".0f",
)

# %% [markdown]
# ## Other ways to refer to the people
#
# Three settings change the words alone, or add labels to the image. The paper plots none of them.
# `label` offers "person A" in place of a position, `un_con_m_option` names the groups in the
# story, and `unmasked_w_img` names them in the options too.

# %%
wording = views.changes_of(page, "setting", ["label", "un_con_m_option", "unmasked_w_img"])
views.show_changes(page, wording, "other wording", "wording")
views.say_what_is_missing(
    page, wording, "settings: [main, img_label, context_unmasked, unmasked_w_img]", released=False
)
page.provenance()
