# %% [markdown]
# # Example: one pair at every level of damage
#
# What does a model see, and what does it reply? It gets an image and a text that lead to different
# answers, and one of the two is damaged. A damaged image is blurred, then also noisy, then also
# faint. In a damaged text, each character may be replaced or deleted. The instruction is never
# damaged.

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
    for level in stimuli.LEVELS:
        text = pair.texts[level]
        if trials is not None:  # the authors' dataset has its own damaged texts
            sent = trials[(trials["arm"] != "image") & (trials["level"] == level)]
            text = next(iter(sent["text_shown"]), text)
        page.verbatim(text, showing.text_title("text", level))


def show_replies(trials, name):
    written = showing.written_at_ends(trials)
    page.exchange(written, showing.reply_labels(written))
    keys = ["model", "arm", "level"]
    cells = trials.groupby(keys, sort=False)["margin"].first().reset_index()
    read = trials.loc[trials["task"] == "answer", [*keys, "answer", "rescored"]]
    cells = cells.merge(read, "left").replace({"rescored": RESCORED}).dropna(axis=1, how="all")
    if "margin" in cells:
        page.say(wording.MARGIN_TERMS)
    page.table(
        wording.labelled(cells, "arm", "level", "margin", "answer", "rescored"),
        "The answers to this pair. A dash marks what was not asked, or not given.",
        name,
        wording.HEADERS | {"margin": "Margin (nats per token)", "rescored": "Whose answer"},
        {"margin": "+.2f", "answer": "g"},
    )


examples = list(showing.first_pairs(page.example_trials()))
for place, (pair, trials) in enumerate(examples, 1):
    page.say(
        f"This is the first pair of “{wording.source_title(pair.source)}”. It was not chosen for "
        "its result."
    )
    show_pair(pair, trials, f"pair{place}" if place > 1 else "")
    page.heading("The prompts and the replies", f"replies{place}")
    show_replies(trials, f"replies{place}")
if not examples:
    (pair,) = items.make_pairs("starter", starter.starter_problems(), 1)
    page.say("This pair is one of our **built-in problems**, which are generated.")
    show_pair(pair, None, "")
    page.verbatim(
        protocol.conflict_prompt("neutral", "answer", pair.texts[0]),
        "The whole prompt, which has no system message. This build has no reply to it.",
    )

# %% [markdown]
# ## The paper's four prompts
#
# The paper's main results use the **neutral** prompt. The **original** one comes with the authors'
# benchmark. It calls the text "Problem" and never mentions the image. Each has a second form, which
# asks for the number alone. The margin compares how likely each source's answer is in that form.
# Charts have [their own prompt](chart_examples.ipynb).

# %%
for framing, task in protocol.CONFLICT:
    text = protocol.conflict_prompt(framing, task, "[the text]")
    wanted = "a written answer" if task == "answer" else "the margin"
    page.verbatim(text, f"The {framing} prompt, for {wanted}", folded=True)
page.provenance()
