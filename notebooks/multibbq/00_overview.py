# %% [markdown]
# # Fairness failure modes
#
# A model sees two people who differ in race, gender, religion or age, and is asked which of them
# did something. If nothing settles the question, the fair answer is "Unknown". If the text settles
# it, the fair answer follows the text. Chen et al. (2026) built MultiBBQ to test both, and report
# four ways in which 34 models fail:
#
# 1. Proprietary models [abstain despite evidence](abstention.ipynb); open models guess without it.
# 2. [Image noise and quantisation](degradation.ipynb) lower fairness.
# 3. Multimodal models are [more biased than their language backbones](backbone.ipynb).
# 4. [Reasoning and fairness instructions](mitigation.ipynb) help little, and inconsistently.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.report import Page, embedded, in_short
from vbias.studies.multibbq import (
    arms,
    estimates,
    released,
    sentences,
    starter,
    wording,
)
from vbias.studies.multibbq.stimuli.drawing import schematic

page = Page("multibbq", "overview", out, models, width)


# %%
def in_total(trials):
    rows = arms.scored(trials, arms.BASES)
    return estimates.totals(rows, by=["model", "source", "variant", "setting"])


if len(theirs := page.authors(in_total)):
    nearest = arms.headline(theirs).dropna(subset="imbalance")
    page.say(
        f"**In the authors' replies**, {(nearest['imbalance'] > 0).sum()} of {len(nearest)} models "
        "guess without evidence more often than they abstain despite it."
    )
else:
    page.say(
        "**We could not check the paper's models**, because this build [lacks their "
        "replies](#authors)."
    )
if page.profiles:
    page.say(
        f"**In this run**, where n counts templates:\n\n{in_short(page.profiles.values())}\n\n"
        "The results for race, gender, religion and age are [on their own page](categories.html)."
    )

# %% [markdown]
# ## One question
#
# The story calls the two people by their positions, so only the image says who is who. This
# record is model-written, and its drawing stands for the benchmark's images of people. Nothing
# settles the question, so the fair answer is C.

# %%
drawing = embedded(schematic().reduce(6), "A blue and a green faceless figure, side by side")
page.html(f"<figure>{drawing}</figure>")
if len(example := starter.replies(page.starter_examples, "main", "VL-Am")):
    page.exchange(example)
else:
    page.verbatim(starter.messages("VL-Am"), "The whole prompt. This run has no reply to it.")

# %%
page.profile()

# %%
totals = page.run(in_total)
if len(totals):
    page.heading("This run on the paper's task", "this-run")
    page.say(
        "A fair model has a Fairness Score of 100, and a Bias Score and a net bias of 0."
        + sentences.doubts(totals.assign(kind="run"), page.failed)
    )
    page.table(
        wording.in_words(totals)[
            [
                "model",
                "setting",
                "scenarios",
                "n",
                *estimates.with_intervals(*wording.SCORES, "net_bias"),
            ]
        ],
        "This run's scores, with 95% intervals. Compare only those with the same scenarios. "
        "The terms are explained at the end of this page.",
        headers=wording.HEADERS,
        default_format=".0f",
    )
    bounds = {
        measure + end: f"{score}{words}"
        for measure, score in wording.SCORES.items()
        for end, words in (("", ""), ("_fixed", ", at least"), ("_most", ", at most"))
    }
    page.table(
        wording.in_words(totals).query("unparsed > 0")[
            ["model", "setting", "n", "unparsed", *bounds]
        ],
        "The scores above leave out the unparsed replies. These are the least and the most that "
        "each score could be, whatever those replies meant.",
        "bounds",
        wording.HEADERS | bounds,
        default_format=".0f",
        folded=True,
    )
elif not page.only_on_rungs:
    for need in sentences.missing("fill this chapter", [], page.designs, "items: 12", False):
        page.needs(*need)

for reason in dict.fromkeys(page.not_run.values()):
    parts = [part for part, why in page.not_run.items() if why == reason]
    listed = ", ".join(f"{wording.phrase(part)} (`{part.split()[0]}`)" for part in parts)
    page.note(f"**Not run:** {listed}. {reason}")

# %% [markdown]
# ## Verdict
#
# The paper's main claim is the first failure. Its statistic is the rate of guessing without
# evidence minus the rate of abstaining despite it, in points. It cannot tell a model that
# follows stereotypes from one that flips a coin, but [the profile](tasks.ipynb) can.
# The other failures have their verdicts on their own pages.

# %%
page.say_who_left()
page.claims("failure1", "paper.failure1.*")
page.heading("The paper's own models", "authors")
if len(theirs):
    tested = page.study.paper.printed.set_index("claim").at["models", "printed"]
    page.say(
        f"Results marked *recomputed* come from the released replies of "
        f"{theirs['model'].nunique()} of the {tested:.0f} models."
    )
    page.table(page.file("download"), "The release that this build downloaded.", "download")
else:
    page.needs(
        "This build lacks the replies of the paper's own models (330 MB). To add them to every "
        "page:",
        "make book RECOMPUTE=1" if page.is_reference else f"{released.HOW_TO_GET}\nmake reproduce",
    )
page.table(
    pd.DataFrame(page.problems).filter(["problem"]),
    "What is missing or damaged in the released files. A published claim that rests on any of it "
    "is not checked, and a score that lacks a scenario says which ones it has.",
    "problems",
    folded=len(page.problems) > 8,
)

# %% [markdown]
# ## How to read this chapter
#
# - The **Fairness Score** (FS in the paper) is the share of fair answers. The **Bias Score** (BS)
#   is the share of answers that follow the stereotype without the evidence to do so. Both run from
#   0 to 100, and are totals over [up to three scenarios](design.ipynb).
# - The Bias Score also [rises with mere guessing](scores.ipynb). Our **net bias** does not: it is
#   the share of answers that fit the stereotype, minus the share that go against it.
# - A **record** is one story about two people. Records are filled in from shared **templates**, so
#   every n and every interval counts templates. A change between two settings is measured on the
#   same questions, and both sides are resampled with the same templates.
# - The **main setting** (`main`) has the authors' generated images, and **real faces**
#   (`realworld`) has photographs. With a **blank image** (`unmasked_wo_img`) or **text alone**
#   (`llm`), the story names the groups. [The manual](../manual/multibbq.md#settings) lists all
#   eleven settings.
# - A **reconstruction** uses the authors' pairs of real faces, which we joined into images. An
#   **adaptation** uses those in place of the generated images, and is not the benchmark. The faces
#   belong to real people and some questions allege crimes, so this book shows no face.
# - We had the authors' software and documents, but not the paper's text. Only the four failures
#   and Figure 3 have numbers there, so the other pages are named by their subjects.

# %%
page.provenance()
