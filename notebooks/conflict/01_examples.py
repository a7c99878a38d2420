# %% [markdown]
# # Example: one pair of word problems at every level
#
# What does a model see, and what does it reply? It gets the picture of one problem and the text of
# another. In the image arm the picture is blurred, then made noisy, then faint, while the text
# stays clean. In the text arm the picture stays clean, and each character of the text may be
# replaced or deleted. The instruction is never damaged.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report import Page
from vbias.studies.conflict import items, protocol, showing, starter, stimuli, wording

page = Page("conflict", "examples", out, models, width)


# %%
RESCORED = {f"{side}_reasoning": f"neither, but about the {side}" for side in ("image", "text")}


def show_pair(pair, trials, name):
    page.gallery(
        showing.cards(pair, stimuli.LEVELS), showing.card_caption(pair, trials), name, columns=1
    )
    for level, damage in stimuli.LEVELS.items():
        text = pair.texts[level]
        if trials is not None:  # the authors' dataset has its own damaged texts
            sent = trials[(trials["arm"] != "image") & (trials["level"] == level)]
            text = next(iter(sent["text_shown"]), text)
        hit = f"{damage.character_rate:.0%} of characters hit" if level else "clean"
        page.verbatim(text, f"The text at level {level}: {hit}")


def show_replies(trials, name):
    written = showing.written_at_ends(trials)
    page.exchange(written, showing.reply_labels(written))
    keys = ["model", "arm", "level"]
    cells = trials.groupby(keys, sort=False)["margin"].first().reset_index()
    read = trials.loc[trials["task"] == "answer", [*keys, "answer", "rescored"]]
    page.table(
        cells.merge(read, "left").replace({"arm": {"both": "none"}, "rescored": RESCORED}),
        "This pair at every level. A positive margin favours the text's answer. A dash marks what "
        "was not asked, or not given.",
        name,
        wording.HEADERS | {"margin": "Margin (nats per token)", "rescored": "Whose answer"},
        {"margin": "+.2f", "answer": "g"},
    )


examples = list(showing.first_pairs(page.example_trials()))
for place, (pair, trials) in enumerate(examples, 1):
    page.say(
        f"This pair ({wording.source_title(pair.source)}) is the first, and not chosen for its "
        "result."
    )
    show_pair(pair, trials, f"pair{place}" if place > 1 else "")
    page.heading("The prompts and the replies", f"replies{place}")
    show_replies(trials, f"replies{place}")
if not examples:
    (pair,) = items.make_pairs("starter", starter.starter_problems(), 1)
    page.say("This pair is a model-written **starter item**, and not one of the paper's.")
    show_pair(pair, None, "")
    page.verbatim(
        protocol.conflict_prompt("neutral", "answer", pair.texts[0]),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )

# %% [markdown]
# ## The paper's four prompts
#
# The **neutral** prompt is the paper's primary condition. The **original** one, which the published
# benchmark carries, calls the text "Problem" and never mentions the image. For the margin, the
# model is asked for the number alone, and the likelihood of each source's answer is read after
# `#### `. Charts have [their own prompt](chart_examples.ipynb).

# %%
for framing, task in protocol.CONFLICT:
    text = protocol.conflict_prompt(framing, task, "[the text]")
    wanted = "a written answer" if task == "answer" else "the margin"
    page.verbatim(text, f"The {framing} prompt, for {wanted}", folded=True)
page.provenance()
