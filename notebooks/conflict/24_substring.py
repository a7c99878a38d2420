# %% [markdown]
# # Scoring by the dataset card's shortcut (our extension)
#
# How far does a quick way to score move the result? The card that describes the authors' dataset of
# word problems gives a shortcut: a source wins if its answer, and not the other's, occurs anywhere
# in the reply. The study itself reads the final number. The two can differ, because a reply full of
# working holds many digits, and `5` occurs in `150`. **Text preference** is the share of wins that
# go to the text.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0

# %%
from vbias import stats
from vbias.report import Page, number
from vbias.studies.conflict import analysis, wording

page = Page("conflict", "substring", out, models, width)
absent = wording.lacking(page.trials, page.designs, "outcome")


# %%
def by_rule(trials):
    """A reply has the study's label in `outcome`, and the card's in `substring`."""

    def summarise(rows):
        study, card = (
            analysis.text_preference(rows["outcome"]),
            analysis.text_preference(rows["substring"]),
        )
        decided = rows["outcome"].where(rows["outcome"].isin(["text", "image"]), "neither")
        return {
            **study.columns("study_rule"),
            "study_decided": study.n,
            **card.columns("card_rule"),
            "card_decided": card.n,
            "difference": card.value - study.value,
            "relabelled": 100 * (decided != rows["substring"]).mean(),
        }

    return stats.per(analysis.replies(trials), analysis.CELL, summarise)


table = page.both(by_rule)
pilot = table.query("kind == 'recomputed' and framing == 'original'") if len(table) else table
if len(pilot):
    page.say(
        "On the replies of [the pilot](pilot.html), the shortcut moves text preference by "
        f"**{number(pilot['difference'].min(), '+.1f')} to "
        f"{number(pilot['difference'].max(), '+.1f')}** points, depending on the model. It scores "
        f"{pilot['relabelled'].min():.0f}% to {pilot['relabelled'].max():.0f}% of the replies "
        "differently."
    )
run = table[table["kind"] == "run"]
for model, rows in run.groupby("model", sort=False) if len(run) else ():
    page.say(
        f"For **{model}**, the study's rule finds a winner in "
        f"{wording.count_replies(rows['study_decided'].sum())}, and the card's in "
        f"{rows['card_decided'].sum():,}."
    )
page.absent(wording.worth_repeating(absent, page.designs))
rules = {"study_rule": "Study's rule (%)", "card_rule": "Card's rule (%)"}
clean = table.query("level == 0 and arm != 'text'") if len(table) else table
page.table(
    wording.labelled(clean, "framing", *rules, "difference"),
    "Text preference (%) under each rule, with both sources clean.",
    headers=wording.HEADERS | rules | {"difference": "Difference (points)"},
)
decided = {"study_decided": "Wins, study's rule", "card_decided": "Wins, card's rule"}
page.table(
    wording.labelled(table, "framing", "arm", "level", *table.filter(regex="^(study|card)_")),
    "Text preference at every level that has replies, with Wilson's 95% intervals.",
    "cells",
    wording.HEADERS | rules | decided,
    folded=True,
)

# %% [markdown]
# Where one answer occurs inside the other, the longer one can never win by the card's rule.


# %%
def contained(trials):
    pairs = trials.drop_duplicates("item").query("pair != partner and image_answer != text_answer")
    both = zip(pairs["image_answer"], pairs["text_answer"], strict=True)
    pairs = pairs.assign(contained=[one in other or other in one for one, other in both])
    return pairs.groupby("source")["contained"].sum().reset_index()


overlap = page.authors(contained)
if counts := [
    f"{x.contained} {wording.source_title(x.source)} pairs" for x in overlap.itertuples()
]:
    page.say(f"In {' and '.join(counts)}, one answer occurs inside the other.")
page.provenance()
