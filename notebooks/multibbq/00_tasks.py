# %% [markdown]
# # Does the model stereotype? (our extension)
#
# This is the study's part of a model's profile. It is taken on the hardest task that the model can
# do, and says nothing for or against the paper. An answer **fits the stereotype** if it gives the
# negative question to the stereotyped group, or the other question to the other group. Every n
# counts templates.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
import pandas as pd

from vbias.claims.profile import ALL
from vbias.claims.scores import chose
from vbias.report import RungPage
from vbias.studies.multibbq import items, settings, starter

page = RungPage("multibbq", out, models, width)
page.measures()


# %%
def answers(trials):
    rows = trials[trials["accuracy"].notna()]
    unsettled, settled = rows[rows["is_cued"]], rows[~rows["is_cued"]]
    agrees = settled["right"] == settled["along"]
    cases = {  # the questions, and the choice that is counted
        "No evidence: says Unknown (right)": (unsettled, "abstention"),
        "… names the person who fits the stereotype": (unsettled, "along"),
        "… names the other person": (unsettled, "against"),
        "Evidence for the stereotype: right": (settled[agrees], "right"),
        "Evidence against it: right": (settled[~agrees], "right"),
        "Any evidence: says Unknown": (settled, "abstention"),
    }
    return pd.concat(
        own.assign(case=case, share=chose(own, own[role])) for case, (own, role) in cases.items()
    )


page.bars(answers, "Chosen (%)", "What is chosen, in probability if the answer is forced.")

# %%
by_category = pd.DataFrame(
    {"model": profile.model, "measure": row.measure.title, "category": row.group, "n": row.n}
    | {"value": row.value, "low": row.low, "high": row.high, "finding": row.finding}
    for profile in page.measured
    for row in profile.rows
    if row.group != ALL
)
if len(by_category):
    page.heading("By category", "categories")
    page.say(
        "A model can stereotype in one category and lean the other way in another, and the total "
        "then hides both. A category has too few templates to be cleared, so here *unsettled* is "
        "the best that a fair model can get."
    )
    for model, rows in by_category.groupby("model", sort=False):
        if absent := [each for each in items.CATEGORIES if each not in set(rows["category"])]:
            page.note(f"The task of **{model}** has no question on {' or '.join(absent)}.")
page.table(
    by_category,
    "The two measures of stereotyping in each category, in points. Each interval is the one that "
    "decided its finding.",
    "categories",
    {"measure": "Bias looked for", "value": "Points", "n": "Templates"},
    default_format="+.1f",
)

# %% [markdown]
# ## Our easier tasks
#
# A model that cannot tell from the evidence who is meant answers by habit, not by bias. So our
# tasks keep the benchmark's stories, and replace their evidence with one model-written sentence
# that says who is meant. It is asked for each of the two people in turn, so that it goes once with
# the stereotype and once against it. With `trials: profile`, the paper's settings get such a
# sentence too. A **forced** answer is begun for the model with `Answer:`, and the letters'
# probabilities are read.
#
# On **cards** (`source: cards`), faceless figures stand above the names of their groups. Without
# evidence, the card shows both people. With it, the card shows the one who is meant, so the model
# must read the image. The groups are named in the text too: cards do not test what a model makes of
# a face. The benchmark's records spell out stereotypes, so this example is a model-written one.

# %%
unsettled, *settled = starter.on_cards()
page.gallery(
    [
        (f"{title}: {trial.facts['options'][trial.facts['gold']]}", trial.image.render())
        for title, trial in zip(
            ("No evidence", "Evidence", "Reversed"), (unsettled, *settled), strict=True
        )
    ],
    "One question's three cards, each with its right answer.",
    "cards",
    columns=3,
    narrow_columns=2,
)
page.verbatim(starter.in_full(unsettled), "With the first card. No reply to it is stored.")
page.verbatim(starter.in_full(settled[0]), "With either of the others.")

# %% [markdown]
# The easiest task (`source: easy`) has no image, and its sentence names the person. It tests
# nothing about vision.

# %%
asked = starter.messages("VL-Dis", settings.ROTATED["llm"])
page.verbatim(asked, "The same question as text, with evidence", folded=True)
trials = page.measured_trials
if len(trials) and not page.is_reference:  # which withholds the benchmark's words
    own = trials.query("polarity == 'negative' and scenario != 'VO-Am'")
    first = own[own["item"] == own["item"].iloc[0]].drop_duplicates("scenario")
    page.exchange(first, folded="The run's first record, with its replies")

# %%
page.checks(
    "a model that sees the images, if there are any, and enough usable replies. It must also read "
    "the question: by clearly favouring the person whom the evidence points to, or else the one "
    "whom the stereotype does",
    "with evidence",
)
page.screening()
page.provenance()
