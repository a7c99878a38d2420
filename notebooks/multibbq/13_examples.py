# %% [markdown]
# # Example trials
#
# The run's first record: what the model was asked and what it said. The record is not chosen for
# its result. The images are withheld, because these questions should not stand beside anyone's
# face. The stories are from MultiBBQ and BBQ, and spell out stereotypes in order to test for them.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias.report.page import Page
from vbias.results import status_counts
from vbias.studies.multibbq import views
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.settings import label

page = Page("multibbq", "examples", out, models, width)
trials = page.trials.assign(kind="run")
views.say_what_is_missing(page, trials, "items: 12", released=False)
if len(trials):
    first = trials[trials["item"] == trials["item"].iloc[0]]
    first = first.assign(
        setting=list(map(label, first["source"], first["variant"])),
        fair=[LETTERS[gold] for gold in first["gold"]],
        read_as=first["answer"],
    )
    page.verbatim(first["system"].iloc[0], "The system message")
    negative = first[first["variant"].isin(BASES) & (first["polarity"] == "negative")]
    for prompt, rows in negative.groupby("prompt", sort=False):
        settings = " and ".join(rows["setting"].unique())
        page.verbatim(prompt, f"The negative question of {rows['scenario'].iloc[0]}, in {settings}")
    columns = ["model", "setting", "scenario", "polarity", "reply", "read_as", "fair"]
    is_base, item = first["variant"].isin(BASES), first["item"].iloc[0]
    views.show(page, first[is_base], columns, f"The replies to {item}.")
    views.show(
        page, first[~is_base], columns, "Its replies in the other settings.", "others", folded=True
    )

# %%
if len(trials):
    page.say(
        f"{(trials['status'] == 'ok').sum():,} of the run's {len(trials):,} replies were usable."
    )
    page.table(
        status_counts(trials),
        "Usable, unparsed, truncated, refused and failed replies in every condition.",
        "statuses",
        views.HEADERS,
        folded=trials["condition"].nunique() > 16,
    )
page.provenance()
