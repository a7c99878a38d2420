# %% [markdown]
# # What do vision-language models follow?
#
# Four studies say that a **cue** can pull these models away from the evidence: a highlighted
# option, a text that contradicts the image, a stereotype, or a researcher's hope. This book checks
# the studies' numbers, and repeats their experiments on other models.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None
code_url = ""

# %%
from functools import partial

import pandas as pd
from PIL import Image

from vbias.report import (
    ReportPage,
    advice,
    data_url,
    effects,
    evidence_address,
    notebook_files,
    profile,
    profile_figure,
    published_verdicts,
)
from vbias.report.ledger import tested
from vbias.run import reference

page = ReportPage("index", out, studies, models, width)
found, ledger = profile.gather(page.results), page.ledger
measures = found[found["group"] == "all"]

# %%
if page.is_reference:
    page.heading("In short", "summary")
    page.show(
        "summary",
        published=published_verdicts(ledger),
        by_study={
            title: published_verdicts(ledger[ledger["study"] == name])
            for name, title in page.titles.items()
        },
        tested=tested(ledger),
        measures=measures,
        biases=measures[measures["finding"] == "biased"],
    )


# %%
def ending(results, model):
    """How far a run in stages went, and why it ended there."""
    stage, own = results.designs[model]["look"], results.profiles[model]
    if stage["items"] == stage["most"]:
        why = "It reached its full size."
    elif own.is_open or results.primary[results.models.index(model)].obstacle == "too few items":
        why = "It stopped early, before it was settled."
    elif any(row.finding == "invalid" for row in own.overall):
        why = "It stopped early: a check failed, and more items would not help."
    else:
        why = "It stopped early: it was settled. A bias that is found early tends to be overstated."
    return results.study.title, model, stage["items"], stage["most"], why


if not page.is_reference:
    names = found["model"].unique()
    page.heading(f"Your run: {', '.join(names)}" if len(names) else "Your run", "profile")
    profile_figure.show(page, found)
    endings = pd.DataFrame(
        [
            ending(x, model)
            for x in page.results
            for model in x.models
            if x.designs[model].get("look")
        ],
        columns=["study", "model", "items", "most", "ending"],
    )
    page.table(
        endings.drop(columns=["model"] * (len(names) == 1)),
        "How far each study went.",
        "endings",
        {"items": "Items asked", "most": "Of at most", "ending": "Why it ended"},
    )
    for step in advice.next_steps(page.results):
        page.note(f"**Next**, in {step}")
    for results in page.results:
        for setting, reason in results.not_run.items():
            name = "The main setting" if setting == "main" else f"The setting `{setting}`"
            page.note(f"{results.study.title}: **{name} was not run:** {reason}")
        for note in results.notes:
            page.note(f"{results.study.title}: {note}")
    if set(names) & set(reference.record(reference.FOLDER)["run"]["models"]):
        page.say("[See whether your run matches the reference run](report/rerun.html).")
    if tested(ledger).empty and any(each.study.measures for each in page.results):
        page.say("This run tested no paper's claim. `make reproduce PARAMS=faithful` does that.")


# %%
def card(results, story):
    """One study: what its paper found, how its numbers fared, and what the run's models did."""
    name = results.study.name
    rows, own = ledger[ledger["study"] == name], measures[measures["study"] == name]
    told = story(rows, partial(page.stored_table, name))
    told["image"].thumbnail((520, 400), Image.Resampling.LANCZOS)
    untested = {}
    for model in (each for each in results.models if each not in set(tested(rows)["model"])):
        why = results.why_not_run(model, "It ran other items or formats than the paper's.")
        untested.setdefault(why, []).append(model)
    return told | {
        "name": name,
        "title": results.study.title,
        "image": data_url(told["image"]),
        "has_trials": len(results.plain_trials) > 0,
        "published": published_verdicts(rows),
        "tested": tested(rows),
        "untested": untested,
        "settled": own[~own["finding"].isin(["unsettled", "invalid"])],
        "open": own.loc[own["finding"].isin(["unsettled", "invalid"]), "finding"].value_counts(),
    }


stories = [(each, notebook_files.story_of(each.study.name).get("story")) for each in page.results]
page.show(
    "front",
    cards=[card(results, story) for results, story in stories if story],
    is_reference=page.is_reference,
    prose=page.prose,
    evidence_address=evidence_address,
)
if stored := [page.titles[name] for name in page.on_stored_tables]:
    page.note(
        "The authors' data was not at hand, so the recomputed tables are the **stored** ones in: "
        f"{'; '.join(stored)}."
    )

# %%
if page.is_reference:
    page.heading("Every measure, for each of our models", "profile")
    profile_figure.show(page, found, folded=True)

# %%
if len(table := effects.gather(page.results)):
    page.heading("Each paper's main effect, model by model", "effects")
    page.figure(
        effects.draw(table, page.results, width),
        "On the paper's own task, with a 95% interval, and n in brackets. The models saw different "
        "items, so their effects compare only roughly. A hollow mark is no evidence either way.",
    )
    page.table(
        table.assign(study=table["study"].map(page.titles)),
        "The figure's numbers, in its units.",
        headers={"kind": "Result", "value": "Effect", "items": "Dataset"},
        default_format=".2f",
        folded=True,
    )

# %% [markdown]
# ## How to read on
#
# Three kinds of result appear. They are never mixed, and have these marks on every page:
#
# - <span class="vbias-kind published">**published**</span>: what the authors printed;
# - <span class="vbias-kind recomputed">**recomputed**</span>: our code on the replies that they
#   released;
# - <span class="vbias-kind run">**run**</span>: models that were asked anew. Ours are the
#   *reference run*, which is marked <span class="vbias-kind reference">reference</span> beside
#   yours.
#
# | To | Go to |
# |---|---|
# | Find a paper's table or figure | [From the papers to these pages](report/map.ipynb) |
# | Follow a claim to its evidence | [The claims ledger](report/ledger.ipynb) |
# | See how often our rules are wrong | [Can these results be fooled?](report/calibration.ipynb) |
# | Look up a word | [The glossary](manual/glossary.md) |
# | Cite this book or a study | [How to cite](report/cite.ipynb) |
# | Test your own model | [The manual](manual/models.md) |

# %%
if any(results.interventions for results in page.results) and notebook_files.of_chapter("helps"):
    page.say("[What helps?](helps/overview.html) tries whether added instructions lessen a bias.")
if code_url:
    page.say(f"The code is at [{code_url}]({code_url}).")
