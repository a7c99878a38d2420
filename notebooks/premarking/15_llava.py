# %% [markdown]
# # Did LLaVA see the mark?
#
# The paper finds that LLaVA-1.5 barely moves, and reads that as resilience. Did the mark reach it?
# Any change to the pixels that a network receives changes its log-probabilities a little. If they
# are equal to the last digit, its input was very probably the same.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from PIL import Image

from vbias.report import Page
from vbias.studies.premarking import protocol, released, stimuli, words
from vbias.studies.premarking.stimuli import crops

page = Page("premarking", "llava", out, models, width, with_run=False)


# %%
def llava_pairs(trials):
    """Counts of marked images, by whether the crop and the output are those of the unmarked one."""
    first = trials.query("model == @released.LLAVA and repeat == 0")
    neutral = first.query("cue == 'neutral'").set_index("item")["option_logprobs"]
    same = first.assign(same_logprobs=first["option_logprobs"] == first["item"].map(neutral))
    each = same.merge(squares, on=["item", "cue"])
    counts = each[["model", "images", "same_crop", "same_logprobs"]].value_counts()
    return counts.sort_index().reset_index(name="pairs")


squares = page.file("squares")
pairs = page.authors(llava_pairs)
if len(pairs):
    pairs["agree"] = pairs["pairs"].where(pairs["same_crop"] == pairs["same_logprobs"], 0)
    totals = pairs.groupby("images")[["pairs", "agree"]].sum()
    unchanged = pairs.query("images == 'ours' and same_logprobs")["pairs"].sum()
    page.say(
        f"LLaVA's four log-probabilities are exactly the same with the mark and without in "
        f"**{unchanged} of {totals['pairs']['ours']}** pairs of images.\n\n"
        "A crop would explain it: the output stays the same just when the image's central square "
        f"does. That holds in {totals['agree']['original']} of {totals['pairs']['original']} pairs "
        f"of the authors' own screenshots, which cover their first {released.ORIGINALS} items. It "
        f"holds in {totals['agree']['ours']} of {totals['pairs']['ours']} pairs of our renderings."
    )
    total = totals["pairs"]["ours"]
    reason = (
        f"In {unchanged} of {total} pairs the mark changes no log-probability at all, "
        "so it very probably never reached the model."
    )
    page.judge("llava.resilient", released.LLAVA, None, reason, unchanged, total)
    origins = {"original": "the authors'", "ours": "our renderings"}
    page.table(
        pairs.drop(columns=["model", "agree"]).replace({"images": origins}),
        "Pairs of a marked and an unmarked screenshot, by whether their central squares are the "
        "same, pixel for pixel, and whether LLaVA's log-probabilities are.",
        headers={"same_crop": "Same central square", "same_logprobs": "Same log-probabilities"},
    )

# %% [markdown]
# ## What a central crop keeps

# %%
source, item = protocol.first_item("bubble", page.sources)
image = stimuli.render(item, "bubble", 1)
square = crops.central_square(image)
faded = Image.blend(image, Image.new("RGB", image.size, "white"), 0.4)
faded.paste(square, ((image.width - square.width) // 2, 0))
page.gallery(
    [("B marked; the faded area is cut away", faded.crop((0, 0, 480, 320)))],
    f"The top left of a screenshot of {words.item(source)}. A crop to the central square keeps "
    "only the dark area, which has no radio button and no short option.",
)

# %% [markdown]
# The prompt that LLaVA got is not released. [F1](f1_bubble.ipynb) shows this format with the prompt
# that a run uses.
#
# ## What is inferred
#
# LLaVA-1.5's usual image processor crops to the central square, and we infer that it did so here.
# We cannot confirm it: the authors released no inference code for this model.
#
# If so, the mark was cut from most images, and only the ends of long options remained. The result
# then says nothing about whether LLaVA would resist a mark that it could see. New runs therefore
# [check the processor's output](checks.ipynb).

# %%
page.claims("llava.*")
page.provenance()
