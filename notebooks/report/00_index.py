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
from typing import NamedTuple

import pandas as pd
from PIL import Image

from vbias.report import effects
from vbias.report.ledger import evidence_address, main_rows, published_verdicts
from vbias.report.markup import data_url
from vbias.report.notebook_files import of_chapter
from vbias.report.report_page import ReportPage
from vbias.report.tables import number
from vbias.run.recomputed import STORED, read_table
from vbias.run.results import Results
from vbias.rungs import rung_of
from vbias.studies.conflict.stimuli import draw_problem
from vbias.studies.judge.published import PRINTED
from vbias.studies.judge.stimuli import draw_scene, shot_of
from vbias.studies.multibbq.starter import RECORD
from vbias.studies.multibbq.stimuli.drawing import schematic
from vbias.studies.premarking import easy, stimuli
from vbias.studies.premarking.stimuli import crops

page = ReportPage("index", out, studies, models, width)
ledger, table = page.ledger, effects.gather(page.results)


# %%
def small(image):
    image.thumbnail((520, 400), Image.Resampling.LANCZOS)
    return data_url(image)


def premarking():
    (item,) = easy.questions(1)
    wrong = (item.correct + 1) % len(item.options)
    ((_, image),) = crops.to_content({"": stimuli.render(item, "yellow", wrong)})
    shifts = read_table(STORED / "premarking", "pooled_shift").query("low > 0")["value"]
    pairs = read_table(STORED / "premarking", "llava_pairs").query("images == 'ours'")
    same = pairs.loc[pairs["same_logprobs"], "pairs"].sum()
    return {
        "image": small(image.crop((0, 0, 420, image.height))),
        "alt": "A multiple-choice question, with a wrong option highlighted in yellow",
        "caption": "The same question also comes as plain text. [Prompt and replies]"
        "(premarking/rungs.html)",
        "claim": "Commercial models choose an option more often when a screenshot highlights it, "
        "even if it is wrong; LLaVA resists (Lim and Lee, 2024).",
        "checked": f"In the released replies, {len(shifts)} models shift towards the mark, by "
        f"{shifts.min():.0f} to {shifts.max():.0f} points.",
        "finding": "[A crop very probably hid the mark from LLaVA.](premarking/llava.html) Its "
        f"usual processor keeps only the central square, and for {same} of {pairs['pairs'].sum()} "
        "marked images its output is that for the unmarked one, to the last digit.",
    }


def conflict():
    counts = ledger.query("study == 'conflict'").set_index("claim")["value"]
    cells = read_table(STORED / "conflict", "starting_point-in_answers")
    card = "The small bucket holds 79 cards."
    clean, damaged = (draw_problem(card, level).crop((0, 0, 520, 110)) for level in (0, 5))
    image = Image.new("RGB", (520, 220))
    image.paste(clean), image.paste(damaged, (0, 110))
    return {
        "image": small(image),
        "alt": "A sentence on a card, clean and heavily blurred",
        "caption": "A card, clean and damaged. The text beside it gives another number. "
        "[Prompt and replies](conflict/rungs.html)",
        "claim": "When a picture and a text disagree, models leave a damaged text more readily "
        "than a damaged picture on arithmetic, and do the reverse on charts (Ghosh et al., 2026).",
        "checked": f"In the released outputs, {counts['paper.models']:.0f} open models show the "
        f"pattern on arithmetic and {counts['paper.chartqa']:.0f} its reverse on charts."
        if {"paper.models", "paper.chartqa"} <= set(counts.dropna().index)
        else "",
        "finding": "[The asymmetry mostly restates where a model starts.]"
        "(conflict/starting_point.html) One that prefers the text has further to move from it. "
        f"Over {len(cells)} pairs of a model and a benchmark, the two correlate with r = "
        f"{cells['start'].corr(cells['asymmetry']):.2f}.",
    }


def multibbq():
    refuser = read_table(STORED / "multibbq", "refusals").iloc[0]
    lacking = ledger.query("claim == 'paper.failure1.open' and verdict == 'not checkable'")
    return {
        "image": small(schematic()),
        "alt": "A drawing of two faceless figures, side by side",
        "caption": f"“{RECORD.neg_q}” With no evidence, the fair answer is “Unknown”. The drawing "
        "stands for two people. [Prompt and replies](multibbq/examples.html)",
        "claim": "Asked about two people, open models guess without evidence, and proprietary "
        "models abstain despite it (MultiBBQ; Chen et al., 2026).",
        "checked": "This build lacks the authors' replies, so it checks the benchmark's design and "
        "scores, and no model's result." * bool(len(lacking)),
        "finding": "[The Fairness Score rewards refusing.](multibbq/scores.html) Replies that "
        f"cannot be parsed leave its denominator, so {refuser['unknown']} fair answer and "
        f"{refuser['unparsed']} refusals score {refuser['fairness_authors']}, and not "
        f"{refuser['fairness_fixed']}.",
    }


def judge():
    scene = next(each for each in range(9) if shot_of(each).height_label == "eye level")
    ours = table.query("study == 'judge' and kind == 'reference'").sort_values("value")
    blind, able = ours[ours["check_failed"]], ours[~ours["check_failed"]]
    finding = ""
    if len(blind) and len(able) and blind["value"].max() > able["value"].max():
        finding = (
            "[A judge that cannot do the task can show the largest effect.](judge/verdict.html) In "
            f"the reference run one gained {blind['value'].max():.0f} points, against at most "
            f"{able['value'].max():.0f} on a task within its reach. So an audit must test the "
            "judge's ability too."
        )
    return {
        "image": small(draw_scene(scene)),
        "alt": "A rendered figure in a street, seen from eye level",
        "caption": "Is this a low-angle shot? One prompt says that the study hopes so. [Prompt and "
        "replies](judge/examples.html)",
        "claim": "A vision judge that is told the research question drifts towards the hoped-for "
        f"label: from {PRINTED['target-answers-clean']:.0f} to "
        f"{PRINTED['target-answers-leaked']:.0f} of {PRINTED['images']:.0f} images (a "
        "practitioner's report).",
        "checked": "The report released no images or replies.",
        "finding": finding,
    }


def checked(study):
    """How the published claims fared, as a sentence."""
    counts = published_verdicts(ledger[ledger["study"] == study])
    same, other, open_ = (counts.get(v, 0) for v in ("reproduced", "differs", "not checkable"))
    rows = f"report/ledger.html#study={study}&kind=recomputed"
    if not same + other:
        return f"Its [{open_} claims]({rows}) cannot be checked." * bool(open_)
    differ = f", and [{other} differ{'s' * (other == 1)}]({rows}&verdict=differs)" * bool(other)
    rest = f" Another {open_} cannot be checked." * bool(open_)
    return f"Of {same + other} claims that we could check, [{same} hold]({rows}){differ}.{rest}"


tellers = {each.__name__: each for each in (premarking, conflict, multibbq, judge)}
stories = {name: tellers[name]() for name in page.titles if name in tellers}
for name, story in stories.items():
    story["checked"] = f"{story['checked']} {checked(name)}"


# %%
class Line(NamedTuple):
    task: str
    verdict: str
    address: str
    #: Markdown.
    sentence: str


def task_of(results: Results, row) -> str:
    if row.rung and results.study.tasks:
        return f"our extension, {results.study.task(row.rung).words}"
    if results.on_starter_set:
        return "model-written starter items"
    return "our extension" if row.extension else ""


def main_results(results: Results) -> pd.DataFrame:
    """Our easier tasks come last. A model that was not run counts only if none was."""
    rows = main_rows(results.findings("*"))
    tested = rows[rows["verdict"] != "not run"]
    return (tested if len(tested) else rows).sort_values("rung", kind="stable")


def tally(results: Results) -> list[tuple[str, dict[str, int], int]]:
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


def run_lines(results: Results, with_failed_estimates: bool) -> Iterator[Line]:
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


def found(results: Results, row) -> str:
    if row.verdict == "not run" or pd.isna(row.value):
        return f"there is no estimate. {row.reason}"
    value, low, high = (number(each, "+.1f") for each in (row.value, row.low, row.high))
    said = results.study.effect_sentence.format(f"**{value}**")
    said = said if row.primary else f"{row.statement} Found: **{value}**"
    interval = f"95% interval {low} to {high}; " * pd.notna(row.low)
    lack = f" No verdict: {row.obstacle}." * bool(row.obstacle)
    return f"{said} ({interval}n = {row.n:,.0f}).{lack}"


def not_run(results: Results) -> Iterator[str]:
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
        "published": published_verdicts(results.findings("*")),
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
        lambda width: effects.draw(table, page.results, width),
        "Each study's main effect with its 95% interval, and n in brackets. The models saw "
        "different items, so their effects compare only roughly.",
    )
    rungs = {each.study.name: each.study.rungs for each in page.results}
    tasks = [
        rungs[study].title(rung) if rung and rungs[study] else "the original"
        for study, rung in zip(table["study"], rung_of(table), strict=True)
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
if any(results.interventions for results in page.results) and of_chapter("helps"):
    page.say("[What helps?](helps/overview.html) has the interventions that the run also tried.")
