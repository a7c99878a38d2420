# %% [markdown]
# # Example trials
#
# The first record of each setting: what the model was asked and what it said. The record is not
# chosen for its result. The images are withheld, because these questions should not stand beside
# anyone's face. The stories are from MultiBBQ and BBQ, and spell out stereotypes in order to test
# for them.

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
for (source, variant), rows in (
    trials.groupby(["source", "variant"], sort=False) if len(trials) else []
):
    first = rows[rows["item"] == rows["item"].iloc[0]]
    if variant in BASES:
        page.say(f"**{label(source, variant)}**, record `{first['item'].iloc[0]}`")
        page.verbatim(first["system"].iloc[0], "The system message")
        page.verbatim(first["prompt"].iloc[-2], "The disambiguated, negative prompt")
    first = first.assign(fair=[LETTERS[gold] for gold in first["gold"]], read_as=first["answer"])
    page.table(
        first[["model", "scenario", "polarity", "reply", "read_as", "fair", "status"]],
        f"The replies to {first['item'].iloc[0]} in {label(source, variant)}.",
        f"{source}-{variant}",
        folded=variant not in BASES,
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
