# %% [markdown]
# # What do vision-language models follow?
#
# Studies say that these models follow a nudge over the evidence. This book asks two things: **how
# biased is a model**, on a task that it can do? And **do the papers' claims hold**, on their own?

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from functools import partial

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
from vbias.report.ledger import in_words, tested

page = ReportPage("index", out, studies, models, width)
found = profile.gather(page.results)
names = ", ".join(found["model"].unique())
if page.is_reference:
    page.heading("How biased are the reference models?", "profile")
else:
    page.heading(f"Your run: {names}" if names else "Your run", "profile")
profile_figure.show(page, found, folded=page.is_reference)
if not page.is_reference:
    for step in advice.next_steps(page.results):
        page.note(f"**Next**, in {step}")
    for results in page.results:
        for part, reason in results.not_run.items():
            name = "The main setting" if part == "main" else f"The part `{part}`"
            page.note(f"{results.study.name}: **{name} was not run:** {reason}")
        for note in results.notes:
            page.note(f"{results.study.name}: {note}")
    page.say(
        "[See each trial beside its uncued counterpart](report/trials.html), or "
        "[compare your run with the reference run](report/rerun.html)."
    )
ledger, table = page.ledger, effects.gather(page.results)


# %%
def checked(study):
    """How the published claims fared, as a sentence."""
    counts = published_verdicts(ledger[ledger["study"] == study])
    same, other, open_ = (counts.get(v, 0) for v in ("reproduced", "differs", "not checkable"))
    rows = f"report/ledger.html#study={study}&kind=recomputed"
    if not same + other:
        return f"Its [{open_} claims]({rows}) cannot be checked." if open_ else ""
    said = f"Of {same + other} claims that we could check, [{same} hold]({rows})"
    if other:
        said += f", and [{other} {'differs' if other == 1 else 'differ'}]({rows}&verdict=differs)"
    return f"{said}. Another {open_} cannot be checked." if open_ else f"{said}."


stories = {}
for name in page.titles:
    if tell := notebook_files.story_of(name).get("story"):
        stories[name] = story = tell(
            ledger[ledger["study"] == name], partial(page.stored_table, name)
        )
        story["image"].thumbnail((520, 400), Image.Resampling.LANCZOS)
        story["image"] = data_url(story["image"])
        story["checked"] += f" {checked(name)}"


# %%
def untested(results, rows):
    """Why the other models have no verdict on the paper's claim."""
    reasons = {}
    for model in (each for each in results.models if each not in set(rows["model"])):
        why = results.why_not_run(model, "It ran other items or formats than the paper's.")
        reasons.setdefault(why, []).append(f"**{model}**")
    return [f"{', '.join(models)}. Not tested. {why}" for why, models in reasons.items()]


def summary_of(results):
    name = results.study.name
    rows = ledger[ledger["study"] == name]
    return {
        "name": name,
        "title": results.study.title,
        "address": f"#{name}" if name in stories else f"{name}/overview.html",
        "published": published_verdicts(rows),
        "tested": tested(rows),
        "untested": untested(results, tested(rows)),
    }


if summaries := [summary_of(each) for each in page.results if each.study.measures]:
    page.heading("Do the papers' claims hold?", "claims")
    page.say(
        "A claim is judged only on its paper's task, with its paper's statistic. If one fails for "
        "a model, that model may still be biased: [its profile](#profile) says. "
        + "`make reproduce PARAMS=faithful` asks the papers' tasks."
        * (not page.is_reference)
    )
    page.show("scoreboard", rows=summaries, has_ledger=True)
    page.show(
        "front",
        studies=summaries,
        stories=stories,
        is_reference=page.is_reference,
        prose=page.prose,
        in_words=in_words,
        evidence_address=evidence_address,
    )
if stored := [page.titles[name] for name in page.on_stored_tables]:
    page.note(
        f"The recomputed tables of {' and '.join(stored)} are the **stored** ones: the authors' "
        "data was not at hand."
    )

# %%
if len(table):
    page.heading("The papers' main effects", "effects")
    page.figure(
        effects.draw(table, page.results, width),
        "Each paper's main effect on its own task, with its 95% interval, and n in brackets. The "
        "models saw different items, so their effects compare only roughly.",
    )
    page.table(
        table.assign(study=table["study"].map(page.titles)),
        "The figure's numbers, in its units.",
        headers={"kind": "Result", "value": "Effect"},
        default_format=".2f",
        folded=True,
    )

# %% [markdown]
# ## How to read this book
#
# Three kinds of result appear. They are never mixed, and have these marks on every page:
#
# - <span class="vbias-kind published">**published**</span>: what the authors printed;
# - <span class="vbias-kind recomputed">**recomputed**</span>: our code on the outputs that they
#   released;
# - <span class="vbias-kind run">**run**</span>: models that were asked anew. The *reference run*
#   is the one published with the project. Beside your own, it is marked <span class="vbias-kind
#   reference">reference</span>.
#
# A bias can be measured only where a model can do the task. A model that cannot do a paper's gets
# an easier one, or has its answers forced. That gives it a **profile**, and never a verdict on the
# paper.
#
# Neither *unsettled* nor *inconclusive* is a null result. If a check failed, a finding is *invalid*
# and a paper's estimate is shown hollow: it [is no evidence either way](manual/verdicts.md).
#
# | To | Go to |
# |---|---|
# | Find a paper's table or figure | [From the papers to these pages](report/map.ipynb) |
# | Filter the claims, and follow one to its evidence | [The claims ledger](report/ledger.ipynb) |
# | Read what a model saw and said | [The trials](report/trials.ipynb) |
# | Look up a term | [The glossary](manual/glossary.md) |
# | Cite this book or a study | [BibTeX, versions and revisions](report/cite.ipynb) |
# | Put your own model on every page | [The manual](manual/models.md) |

# %%
if any(results.interventions for results in page.results) and notebook_files.of_chapter("helps"):
    page.say("[What helps?](helps/overview.html) has the interventions that the run also tried.")
