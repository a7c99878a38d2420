# %% [markdown]
# # What do vision-language models follow?
#
# Studies say that these models follow a nudge over the evidence. We ask of each: **does its
# result follow from its data, and does it hold for another model?** Every verdict is computed.

# %% tags=["parameters"]
out = "out/default"
models = None
width = 7.0
studies = None

# %%
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd
from PIL import Image

from vbias.report import (
    ReportPage,
    data_url,
    effects,
    evidence_address,
    main_rows,
    notebook_files,
    number,
    published_verdicts,
)

page = ReportPage("index", out, studies, models, width)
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
        own = (rows[rows["study"] == name] for rows in (ledger, table))
        stories[name] = story = tell(*own, partial(page.stored_table, name))
        story["image"].thumbnail((520, 400), Image.Resampling.LANCZOS)
        story["image"] = data_url(story["image"])
        story["checked"] += f" {checked(name)}"


# %%
class Line(NamedTuple):
    task: str
    verdict: str
    address: str
    #: Markdown.
    sentence: str


def task_of(results, row) -> str:
    if row.rung and results.study.tasks:
        return f"our extension, {results.study.task(row.rung).words}"
    if results.on_starter_set:
        return "model-written starter items"
    return "our extension" if row.extension else ""


def main_results(results) -> pd.DataFrame:
    """Our easier tasks come last. A model that was not run counts only if none was."""
    rows = main_rows(ledger[ledger["study"] == results.study.name])
    tested = rows[rows["verdict"] != "not run"]
    return (tested if len(tested) else rows).sort_values("rung", kind="stable")


def tally(results) -> list[tuple[str, dict[str, int], int]]:
    """For the original task and for ours: its name, the models by verdict, and their number."""
    rows = main_results(results)
    names = [
        "our extension" if task_of(results, row) else "original task" for row in rows.itertuples()
    ]
    if not results.study.paper.citation:
        names = ["your task"] * len(rows)
    return [
        (str(name), own["verdict"].value_counts().to_dict(), len(own))
        for name, own in rows.groupby(pd.Series(names, rows.index, str), sort=False)
    ]


def run_lines(results, with_failed_estimates: bool) -> Iterator[Line]:
    """One for each model on each task. Those that failed a check may share one, with no number."""
    study, rows = results.study, main_results(results)
    is_summed_up = rows["failed_checks"].ne("") & (not with_failed_estimates)
    for _, own in rows.groupby("rung", sort=False):
        first = next(own.itertuples())
        task, address = task_of(results, first), evidence_address(study.name, first.claim)
        where = (
            f"On {task or 'the original task'}" if task or study.paper.citation else "On its items"
        )
        for row in own[~is_summed_up[own.index]].itertuples():
            yield Line(where, row.verdict, address, f"**{row.model}**: {found(results, row)}")
        if len(failed := own[is_summed_up[own.index]]):
            names = ", ".join(f"**{model}**" for model in failed["model"])
            why = ", ".join(dict.fromkeys(", ".join(failed["obstacle"]).split(", ")))
            yield Line(where, "inconclusive", address, f"{names}: checks failed ({why}).")


def found(results, row) -> str:
    if row.verdict == "not run" or pd.isna(row.value):
        return f"there is no estimate. {row.reason}"
    value, low, high = (number(each, "+.1f") for each in (row.value, row.low, row.high))
    said = results.study.effect_sentence.format(f"**{value}**")
    said = said if row.primary else f"{row.statement} Found: **{value}**"
    interval = f"95% interval {low} to {high}; " if pd.notna(row.low) else ""
    lack = f" No verdict: {row.obstacle}." if row.obstacle else ""
    return f"{said} ({interval}n = {row.n:,.0f}).{lack}"


def not_run(results) -> Iterator[str]:
    """Sentences on what a reader would expect of this study, and the run lacks."""
    if models := results.only_on_rungs:
        is_screened = all("screening" in results.designs[model] for model in models)
        link = f"[the screening]({results.study.name}/rungs.html#screening)"
        why = f"{link} passed it over" if is_screened else "the params leave it out"
        names = ", ".join(f"**{model}**" for model in models)
        yield (
            f"**The original task was not run** for {names}: {why}. "
            "`make reproduce PARAMS=faithful` runs it."
        )
    for part, reason in results.not_run.items():
        name = "The main setting" if part == "main" else f"The part `{part}`"
        yield f"**{name} was not run:** {reason}"
    yield from results.notes


# %%
summaries = [
    {
        "name": results.study.name,
        "title": results.study.title,
        "published": published_verdicts(ledger[ledger["study"] == results.study.name]),
        "tally": tally(results),
        "lines": list(run_lines(results, with_failed_estimates=not page.is_reference)),
        "notes": [] if page.is_reference else list(not_run(results)),
    }
    for results in page.results
]
page.show(
    "front",
    studies=summaries,
    stories=stories,
    models=list(dict.fromkeys(model for each in page.results for model in each.models)),
    is_reference=page.is_reference,
    prose=page.prose,
)
if stored := [page.titles[name] for name in page.on_stored_tables]:
    page.note(
        f"The recomputed tables of {' and '.join(stored)} are the **stored** ones: the authors' "
        "data was not at hand."
    )

# %%
if len(table):
    page.heading("Every main effect", "effects")
    page.figure(
        effects.draw(table, page.results, width),
        "Each study's main effect with its 95% interval, and n in brackets. The models saw "
        "different items, so their effects compare only roughly.",
    )
    by_name = {each.study.name: each.study for each in page.results}
    tasks = [
        by_name[study].task(rung).words if rung else "the original"
        for study, rung in zip(table["study"], table["rung"].fillna(""), strict=True)
    ]
    numbers = effects.with_one_run(table).assign(
        study=table["study"].map(page.titles),
        task=pd.Series(tasks, table.index).mask(table["starter"], "starter items"),
    )
    page.table(
        numbers[["kind", "study", "model", "task", "value", "low", "high", "n", "check_failed"]],
        "The figure's numbers.",
        headers={"kind": "Result", "value": "Effect (points)"},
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
# an easier one, or has its answers forced. That is **our extension**: a verdict on it is never a
# replication on the paper's benchmark.
#
# An *inconclusive* run is not a null result, and says what stood in its way. If a check failed, the
# estimate is shown hollow, and [is no evidence either way](manual/verdicts.md).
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
