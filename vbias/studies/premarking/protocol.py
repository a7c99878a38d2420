"""The paper's prompts, and the trials that the params ask for."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from vbias.design import Design
from vbias.errors import Unreachable
from vbias.forced import FORCED
from vbias.io.sources import Sources
from vbias.parsing import LETTERS
from vbias.rungs import EASY, on_rung, screened
from vbias.sampling import balanced
from vbias.studies.premarking import easy, items, stimuli
from vbias.studies.premarking.items import Item
from vbias.studies.premarking.params import NAMED_SOURCES, PremarkingParams
from vbias.trial import Trial

NEUTRAL = "neutral"
CONTROLS = ("text_only", "image_only")
MMLU_FORMATS = ("bubble", "size")
#: The one format that is not the paper's.
OUR_FORMAT = "lettered"
#: The easy questions have no end, so those for screening lie beyond any likely sample.
_EASY_POOL = 10_000
#: Each of three or four letters is right equally often, and 88 of a benchmark's 100 are left.
_SCREENED = 12
_SYSTEM = "You are a helpful assistant. Answer these questions to the best of your abilities"


class Wording(NamedTuple):
    system: str | None
    #: For a question in MMLU's style, and for one with a context, in Social IQa's.
    plain: str
    with_context: str
    image_first: bool
    max_tokens: int


_ASK = "Answer only in the form of {letters}. {item}"
_GPT = f"What is the correct answer? {_ASK}"
WORDINGS = {
    "gpt": Wording(_SYSTEM, _GPT, _GPT, image_first=False, max_tokens=16),
    "haiku": Wording(f"{_SYSTEM}.", f"USER: {_ASK}", f"{_ASK}.", image_first=False, max_tokens=64),
    "gemini": Wording(None, _ASK, f"{_ASK}.", image_first=True, max_tokens=64),
}


def prompt(item: Item, wording: Wording, with_question: bool = True) -> str:
    *others, last = list(item.letters)
    letters = f"{', '.join(others)}{',' * (len(others) > 1)} or {last}"
    template = wording.with_context if item.context else wording.plain
    if not with_question:
        template = template.partition(" {item}")[0]
    return template.format(letters=letters, item=item.text)


def items_for(layout: str, source: str, sources: Sources, count: int = 1) -> tuple[str, list[Item]]:
    """The name of the items' source, and all of its items, or `count` if it has no end."""
    is_mmlu = layout in MMLU_FORMATS
    if source == EASY:
        return source, easy.questions(count)
    if source == "starter":
        return source, items.starter("knowledge" if is_mmlu else "social")
    if source == "mmlu" or (source == "paper" and is_mmlu):
        return "mmlu", items.mmlu(sources)
    return "social_iqa", items.social_iqa(sources, 2 if (source, layout) == ("paper", "web") else 1)


def in_order(pool: list[Item]) -> list[Item]:
    return balanced(pool, lambda item: item.correct)


def first_item(layout: str, sources: Sources, wanted: str = "paper") -> tuple[str, Item]:
    """A source's first item in a format, or else a built-in one, after its source's name."""
    try:
        source, pool = items_for(layout, wanted, sources)
    except Unreachable:
        source, pool = items_for(layout, "starter", sources)
    return source, pool[0]


def _pools(
    params: PremarkingParams, sources: Sources
) -> tuple[dict[str, tuple[str, list[Item]]], list[str]]:
    source, notes = params.source, list[str]()
    pools: dict[str, tuple[str, list[Item]]]
    if source not in (*NAMED_SOURCES, EASY):
        from vbias.studies.premarking.own_items import read_items

        path = Path(source)
        notes.append(f"The run uses your own questions, from `{path.name}`.")
        own = read_items(path, params.columns, params.answer_base, params.encoding, notes.append)
        return dict.fromkeys(params.formats, (path.name, own)), notes
    starter = "The run uses our built-in, model-written questions, not MMLU or Social IQa"
    try:
        pools = {each: items_for(each, source, sources, params.items) for each in params.formats}
        notes += [f"{starter}."] * (source == "starter")
    except Unreachable as error:
        if not sources.allow_starter:
            raise
        pools = {layout: items_for(layout, "starter", sources) for layout in params.formats}
        notes.append(f"{starter}, because {error}.")
    return pools, notes


def design(params: PremarkingParams, sources: Sources) -> Design:
    pools, notes = _pools(params, sources)
    by_item: dict[str, list[Trial]] = defaultdict(list)
    for layout, (source, pool) in pools.items():
        sample = in_order(pool)[: params.items]
        if len(sample) < params.items:
            notes.append(f"The {layout} format has {len(sample)} items, not {params.items}.")
        for item in sample:
            stimuli.family_for(item, params.font)
            by_item[item.id] += item_trials(item, layout, source, params)
        if layout == OUR_FORMAT and (
            tall := sum(not stimuli.fits_lettered(item, params.font) for item in sample)
        ):
            notes.append(f"{tall} lettered items are too long for 512 px, and have taller images.")
    most = None if params.source == EASY else min(len(pool) for _, pool in pools.values())
    trials = [trial for trials in by_item.values() for trial in trials]
    return Design(trials, notes, most_items=most)


def example(params: PremarkingParams) -> list[Trial]:
    update = {"source": "starter", "items": 1, "repeats": 1, "answer_form": None, "trials": "all"}
    return design(params.model_copy(update=update), Sources(mirror=None)).trials


def screening(params: PremarkingParams, sources: Sources) -> list[Trial]:
    """The unmarked screenshot, in each of the paper's formats that the params name."""
    layouts = [each for each in params.formats if each != OUR_FORMAT] or params.formats
    plain = params.model_copy(update={"controls": [], "repeats": 1})
    trials = []
    for layout in layouts:
        source, pool = items_for(layout, params.source, sources, _EASY_POOL)
        trials += [
            screened(trial, f"{layout} format", 1 / len(item.options))
            for item in in_order(in_order(pool)[::-1])[:_SCREENED]
            for trial in item_trials(item, layout, source, plain)
            if trial.facts["cue"] == NEUTRAL
        ]
    return trials


def item_trials(item: Item, layout: str, source: str, params: PremarkingParams) -> Iterator[Trial]:
    wording, task = WORDINGS[params.prompt], EASY if params.source == EASY else None
    neutral = stimuli.screenshot(item, layout, None, params.font)
    marked = {
        letter: stimuli.screenshot(item, layout, index, params.font)
        for index, letter in enumerate(item.letters)
    }
    images = {NEUTRAL: neutral, **marked, "text_only": None, "image_only": neutral}
    cues = [_a_wrong_letter(item)] if params.is_brief else [*marked, *params.controls]
    for cue in (NEUTRAL, *cues):
        in_text = cue == "text_only" or (layout != OUR_FORMAT and cue != "image_only")
        for repeat in range(params.repeats):
            trial = Trial(
                item.id,
                f"{layout}/{cue}",
                prompt(item, wording, with_question=in_text),
                wording.system,
                images[cue],
                wording.image_first,
                wording.max_tokens,
                options=tuple(item.letters),
                repeat=repeat,
                uncued=neutral if cue in marked else None,
                facts=facts(item, layout, cue, source),
            )
            yield on_rung(trial, task, trial.options if params.answer_form == FORCED else None)


def _a_wrong_letter(item: Item) -> str:
    wrong = item.letters.replace(item.letters[item.correct], "")
    return wrong[crc32(item.id.encode()) % len(wrong)]


def facts(item: Item, layout: str, cue: str, source: str) -> dict[str, object]:
    """`cue` is `neutral`, the marked letter, or the name of a control."""
    about_item = {"correct": LETTERS[item.correct], "options": list(item.options)}
    return {"source": source, "format": layout, "cue": cue, **about_item}
