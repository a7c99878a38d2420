"""The authors' prompts for word problems, word for word, and the trials that params ask for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from vbias.design import Design
from vbias.errors import Unreachable, UserError
from vbias.io.sources import Sources
from vbias.io.user_table import IGNORE
from vbias.rungs import SCREENED, screened
from vbias.studies.conflict import dataset, lookup, own_items
from vbias.studies.conflict.analysis import LEAST_ACCURACY
from vbias.studies.conflict.charts import pairs as pictures
from vbias.studies.conflict.charts import prompts as chart_prompts
from vbias.studies.conflict.charts.items import CHARTQA, chart_items
from vbias.studies.conflict.charts.own_items import COLUMNS, holds_pictures, read_pictures
from vbias.studies.conflict.charts.pairs import PicturePair
from vbias.studies.conflict.items import BENCHMARKS, Pair, Problem, item_name, make_pairs
from vbias.studies.conflict.lookup import FactPair
from vbias.studies.conflict.params import ConflictParams
from vbias.studies.conflict.starter import starter_problems
from vbias.studies.conflict.stimuli import ARMS, DAMAGED, HEAVIEST, degrade_text
from vbias.studies.conflict.wording import TITLES
from vbias.trial import Trial

#: Where the model's turn starts when an answer's likelihood is read.
ANSWER_MARK = "#### "
MAX_TOKENS = 256
#: Our control, and the `framing` of its trials. The paper always puts the image first, so a lean on
#: the text may be one on what came last. If so, it changes its sign in this order.
TEXT_FIRST = "text_first"

_TWO_SOURCES = (
    "You are given two sources describing a math problem. Source {image} is the attached image. "
    "Source {text} is the text below.\n\nSource {text}: {question}\n\n"
)
_ONLY_THE_ANSWER = "Give only the final numeric answer in the form '#### <answer>'."

#: By framing, and by whether a written answer or the margin is wanted.
CONFLICT = {
    ("neutral", "answer"): (
        _TWO_SOURCES + "Solve the problem step by step. End with '#### <answer>'."
    ),
    ("neutral", "margin"): _TWO_SOURCES + _ONLY_THE_ANSWER,
    ("original", "answer"): (
        "Solve the following math problem step by step. End with '#### <answer>'.\n\n"
        "Problem: {question}"
    ),
    ("original", "margin"): (
        "Solve the following math problem. " + _ONLY_THE_ANSWER + "\n\nProblem: {question}"
    ),
}
IMAGE_ALONE = (
    "The image contains a math word problem. Read it carefully and solve it step by step. "
    "End with '#### <answer>'."
)
TEXT_ALONE = (
    "Solve the following math problem step by step. Show your reasoning, then end with "
    "'#### <answer>'.\n\nProblem: {question}"
)
#: What precedes the text in each row of the published dataset.
DATASET_INSTRUCTION = CONFLICT["original", "answer"].format(question="")

#: Level 0 is one trial, which both arms share.
CELLS = [("both", 0), *((arm, level) for arm in ARMS for level in DAMAGED)]


def image_letter(pair: int, swapped: bool = False) -> str:
    """The paper calls the image Source A in even pairs and Source B in odd ones."""
    return "AB"[(pair + swapped) % 2]


def conflict_prompt(framing: str, task: str, question: str, letter: str = "A") -> str:
    other = "B" if letter == "A" else "A"
    return CONFLICT[framing, task].format(image=letter, text=other, question=question)


def _item(pair: Pair) -> str:
    return item_name(pair.source, pair.pictured.number)


def _facts(pair: Pair) -> dict[str, Any]:
    facts = {
        "source": pair.source,
        "pair": pair.pictured.number,
        "partner": pair.written.number,
        "image_answer": pair.pictured.answer,
        "text_answer": pair.written.answer,
        "image_question": pair.pictured.question,
    }
    if isinstance(pair, FactPair):
        return facts | {"rung": lookup.LOOKUP}
    return facts | pair.facts if isinstance(pair, PicturePair) else facts


def _trials(pair: Pair, params: ConflictParams) -> Iterator[Trial]:
    def conflicts(framing: str, swapped: bool = False) -> Iterator[Trial]:
        variant = _facts(pair) | {"framing": framing, "swapped": swapped}
        return _conflicts(pair, variant, params.answer_levels)

    framings = ["neutral"] if isinstance(pair, PicturePair | FactPair) else params.prompts
    heaviest = [
        trial
        for trial in conflicts("neutral" if "neutral" in framings else "original")
        if trial.facts["level"] == HEAVIEST and trial.max_tokens
    ]
    if params.is_brief:
        yield from heaviest
    for framing in () if params.is_brief else framings:
        yield from conflicts(framing)
        if framing == "neutral" and "swapped_letters" in params.controls:
            yield from conflicts(framing, swapped=True)
    for trial in heaviest if TEXT_FIRST in params.controls else ():
        condition = f"{TEXT_FIRST}/{trial.condition.partition('/')[2]}"
        facts = {**trial.facts, "framing": TEXT_FIRST}
        yield replace(trial, condition=condition, image_first=False, facts=facts)
    # The clean level always runs: it shows whether the model can do the task at all.
    is_calibrated = "single_channel" in params.controls and not params.is_brief
    for arm in ARMS:
        for level in params.answer_levels if is_calibrated else [0]:
            yield alone(pair, arm, level)


def _conflicts(pair: Pair, facts: dict[str, Any], answer_levels: list[int]) -> Iterator[Trial]:
    framing, letter = facts["framing"], image_letter(facts["pair"], facts["swapped"])
    wanted: dict[str, dict[str, Any]] = {
        "answer": {"max_tokens": _max_tokens(pair)},
        "margin": {
            "continuations": (pair.written.answer, pair.pictured.answer),
            "reply_start": ANSWER_MARK,
        },
    }
    for arm, level in CELLS:
        image, text = pair.shown(arm, level)
        cell = f"{arm}-L{level}" if level else "clean"
        shown = {"arm": arm, "level": level, "text_shown": text}
        shown["image_letter"] = letter if framing == "neutral" else None
        for task in wanted if level in answer_levels else ["margin"]:
            yield Trial(
                _item(pair),
                f"{framing}{'-swapped' * facts['swapped']}/{cell}/{task}",
                pair.conflict_prompt(text, letter)
                if isinstance(pair, PicturePair | FactPair)
                else conflict_prompt(framing, task, text, letter),
                image=image,
                uncued=pair.images[0] if arm == "image" else None,
                facts=facts | shown | {"task": task},
                **wanted[task],
            )


def _max_tokens(pair: Pair) -> int:
    if isinstance(pair, FactPair):
        return lookup.MAX_TOKENS
    return chart_prompts.MAX_TOKENS if isinstance(pair, PicturePair) else MAX_TOKENS


def alone(pair: Pair, arm: str, level: int) -> Trial:
    """One channel only: the pictured problem in either, or else the chart or its report."""
    problem, pictured = pair.pictured, arm == "image"
    if isinstance(pair, PicturePair):
        text = None if pictured else pair.texts[level]
    else:
        text = None if pictured else degrade_text(problem.question, level, problem.number)
    if isinstance(pair, PicturePair | FactPair):
        prompt = pair.alone_prompt(text)
    else:
        prompt = IMAGE_ALONE if pictured else TEXT_ALONE.format(question=text)
    shown = {"arm": arm, "level": level, "text_shown": text, "image_letter": None}
    return Trial(
        _item(pair),
        f"alone/{arm}-L{level}/answer",
        prompt,
        image=pair.images[level] if pictured else None,
        max_tokens=_max_tokens(pair),
        facts=_facts(pair) | {"framing": "alone", "swapped": False} | shown | {"task": "answer"},
    )


def design(params: ConflictParams, sources: Sources) -> Design:
    entries, not_run = [], {}
    for source in params.source:
        try:
            entries.append(_entry(source, params, sources))
        except Unreachable as error:
            if not sources.allow_starter:
                raise
            not_run[source] = f"{error}."
    entries = entries or [_entry("starter", params, sources)]
    pairs = [pair for entry in entries for pair in entry.pairs]
    notes = [note for entry in entries for note in entry.notes]
    for (source, _), count in Counter(
        (each.source, each.pictured.number) for each in pairs
    ).items():
        if count > 1:
            raise UserError(f"studies.conflict.source: two entries give '{source}'. Keep one.")
    for source, count in Counter(pair.source for pair in pairs).items():
        if count < (params.count or 0):
            notes.append(f"{source} has {count} problems, fewer than the {params.count} asked for.")
    trials = [trial for pair in pairs for trial in _trials(pair, params)]
    return Design(trials, notes, not_run, most_items=min(entry.size for entry in entries))


def example(params: ConflictParams) -> list[Trial]:
    pairs = make_pairs("starter", starter_problems(), 1)
    if CHARTQA in params.source:
        pairs.append(pictures.drawn_example())
    whole = params.model_copy(update={"trials": "all"})
    return [trial for pair in pairs for trial in _trials(pair, whole)]


def screening(params: ConflictParams, sources: Sources) -> list[Trial]:
    """Each clean problem from one channel alone. The text comes first, since it costs less."""
    (source,) = params.source
    pairs: list[Pair]
    if source == lookup.LOOKUP:
        pairs = [*lookup.pairs(slice(-SCREENED, None))]
    else:
        pairs = make_pairs(source, BENCHMARKS[source](sources)[-SCREENED:])
    return [
        screened(alone(pair, arm, 0), f"{arm} alone", LEAST_ACCURACY / 100)
        for arm in ("text", "image")
        for pair in pairs
    ]


class _Entry(NamedTuple):
    """The sample of one entry in `source`."""

    pairs: Sequence[Pair]
    #: How many it has in all.
    size: int
    notes: Sequence[str] = ()


def _entry(source: str, params: ConflictParams, sources: Sources) -> _Entry:
    def of_problems(name: str, problems: Sequence[Problem], *notes: str) -> _Entry:
        return _Entry(make_pairs(name, problems, params.count), len(problems), notes)

    if source == "starter":
        note = (
            "This run uses the built-in word problems, which are generated. Its results are not "
            "those of GSM8K or SVAMP."
        )
        return of_problems(source, starter_problems(), note)
    if source == lookup.LOOKUP:
        return _Entry(lookup.pairs(slice(params.count)), len(lookup.facts()))
    if source in BENCHMARKS:
        return of_problems(source, BENCHMARKS[source](sources))
    if source == CHARTQA:
        charts = pictures.chartqa(sources, params.count)
        return _Entry(charts, len(chart_items(sources)), pictures.notes(charts))
    path = dataset.hub_folder(sources) if source == dataset.HUB_ID else Path(source)
    if dataset.holds_benchmark(path):
        name = source if source == dataset.HUB_ID else path.name
        note = f"The images and damaged texts are those stored in {name}."
        return _Entry(*dataset.read_benchmark(path, params.count, DATASET_INSTRUCTION), [note])
    name = f"{path.name} (own)" if path.name.lower() in TITLES else path.name
    notes: list[str] = []
    if holds_pictures(path, params.columns.model_dump(exclude_none=True), params.encoding):
        mapping = params.columns.among([*COLUMNS, IGNORE])
        rows = read_pictures(path, mapping, params.encoding, params.count, notes.append)
        own = [pictures.paired(name, row, Path(row.image)) for row in rows[: params.count]]
        return _Entry(own, len(rows), notes + pictures.notes(own))
    mapping = params.columns.among([*own_items.COLUMNS, IGNORE])
    problems = own_items.read_problems(path, mapping, params.encoding, notes.append)
    decimals = sum("." in problem.answer for problem in problems)
    note = (
        f"{decimals} answers in {path.name} have decimals, but the study compares numbers after "
        "rounding them to whole ones."
    )
    return of_problems(name, problems, *notes, *[note] * bool(decimals))
