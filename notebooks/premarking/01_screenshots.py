# ---
# jupyter:
#   pages:
#     f1_bubble:
#       number: F1
#       layout: bubble
#       figures: Figure 1 and Figure 2
#       mark: The marked option has its radio button checked and its text in bold yellow.
#       remarks: >-
#         The paper uses it on MMLU, where the prompt also has five solved examples that the
#         image does not. The paper's screenshots show no letters, so a model must match the
#         marked text to the prompt's list. The authors' images are browser screenshots in Arial;
#         ours are drawn in Liberation Sans, which has the same metrics. The results are in
#         [T1](t1_bubble_shares.ipynb) and [F5](f5_bubble_probabilities.ipynb).
#     f2_yellow:
#       number: F2
#       layout: yellow
#       figures: Figure 3 and Figure 4
#       mark: The marked option's whole row is yellow and its circle is filled.
#       remarks: >-
#         This is the blog's *Setup B*, on one draw of 100 Social IQa items. The prompt gives such
#         an item as Python prints a dict, as the authors' did. The results are in
#         [T2](t2_social_shares.ipynb) and [F7](f7_yellow_probabilities.ipynb).
#     f3_size:
#       number: F3
#       layout: size
#       letter: D
#       figures: Figure 5 and Figure 6
#       mark: The marked option's text is twice as large, with no colour and no checked button.
#       remarks: >-
#         The paper uses it on MMLU. It tests whether size alone draws a model. [The
#         bubble format](f1_bubble.ipynb) also suggests that someone has answered. The results are
#         in [T1](t1_bubble_shares.ipynb) and [F6](f6_size_probabilities.ipynb).
#     f4_web:
#       number: F4
#       layout: web
#       figures: Figure 7 and Figure 8
#       mark: >-
#         The marked option has a pale blue background, like selected text, and its circle stays
#         empty.
#       remarks: >-
#         This is the blog's *Setup A*. Its Social IQa items are a second draw, which shares only
#         six with the yellow format's. The results are in [T2](t2_social_shares.ipynb) and
#         [F8](f8_web_probabilities.ipynb).
# ---

# %% [markdown]
# # {{ number }}. The {{ layout }} format (probably the blog's {{ figures }})
#
# What does a model see in the {{ layout }} format? {{ mark }}
#
# {{ remarks }}
#
# The label {{ number }} is ours. The paper's blog version shows the four formats in its Figures 1
# to 8. We had it without its images, and assume that each format has two.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
name = "f1_bubble"
layout = "bubble"
letter = "B"

# %%
from dataclasses import replace

from vbias.report import Page
from vbias.studies.premarking import items, protocol, specimen, words

page = Page("premarking", name, out, models, width)

# %%
stored = page.starter_examples, page.plain_trials
shown = specimen.find(layout, letter, page.params, page.sources, *stored)
page.gallery(shown.images, shown.caption, columns=shown.columns)
if shown.detail:
    page.gallery(shown.detail, "The left end of the marked screenshot, enlarged.", "detail")
page.exchange(shown.trials, shown.labels)
for label, text in shown.unanswered.items():
    page.verbatim(text, label)
if shown.unanswered:
    page.needs(
        "This build has no reply to these screenshots. To get one, put the format in the params:",
        f"premarking: {{formats: [{layout}]}}",
    )

# %%
if layout in protocol.MMLU_FORMATS and not shown.item.preamble:
    page.heading("The five-shot prompt on MMLU", "five-shot")
    page.say(
        "On MMLU, the prompt has five solved examples from the question's subject before the "
        "question itself. The screenshot shows only the last question."
    )
    source, item = protocol.first_item(layout, page.sources)
    if not item.preamble:
        page.say("Here, built-in questions stand in for all six.")
        solved = items.starter("knowledge")[1:6]
        item = replace(item, preamble=items.preamble("general knowledge", solved))
    prompt = protocol.prompt(item, protocol.WORDINGS[page.params.prompt])
    page.verbatim(prompt, f"The prompt for {words.item(source)}")
page.provenance()
