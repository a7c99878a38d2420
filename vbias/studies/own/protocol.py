"""From a module to a run's trials, with every mistake that can be found before a model loads."""

import json
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from itertools import groupby

from tqdm import tqdm

from vbias.claims.looks import FIRST_LOOK
from vbias.claims.rule import FEWEST_ITEMS
from vbias.design import Design
from vbias.errors import suggest
from vbias.studies.own import stimuli
from vbias.studies.own.declared import Claim
from vbias.studies.own.module import Module
from vbias.studies.own.params import Params
from vbias.trial import LEADING_COLUMNS, Reply, Stimulus, Trial

MAX_TOKENS = 16
MOST_CONDITIONS = 1000
MOST_EXAMPLES = 8
PUBLIC = ("item", "condition", "prompt", "options", "facts", "image", "system", "max_tokens")
_INTERNAL = [each for each in fields(Trial) if each.name not in PUBLIC]
#: Those of a frame of trials, and those that pages add to it.
_COLUMNS = {
    *LEADING_COLUMNS,
    *(each.name for each in fields(Reply)),
    *("repeat", "system", "pixels", "key", "seconds", "stored_at", "error", "options", "module"),
    *("source", "kind", "place", "before", "changed", "compared_with"),
}

#: By item, and then by condition.
_Items = dict[str, dict[str, Trial]]


def design(params: Params) -> Design:
    module = Module.read(params.module)
    study = module.study
    # Checked on a first look's items at least, so that a small run finds what a large one would.
    items = _first_items(module, max(params.items, FIRST_LOOK))
    if _comparable(_first_items(module, FIRST_LOOK)) != _comparable(items):
        problem = "it gives other trials each time. Seed its chances, as in random.Random(0)."
        raise module.error(_start(module), problem)
    for claim in study.claims:
        if fault := next(_faults_of_claim(claim, items), None):
            line = module.line_of(f'"{claim.name}"') or module.line_of("Claim(")
            raise module.error(line, f"the claim '{claim.name}': {fault}")
    chosen = _drawn(list(items.values())[: params.items], module)
    trials = [trial for own in chosen for trial in own.values()]
    declared = {
        "module": module.path.name,
        "title": study.title,
        "question": study.question,
        "claims": list(map(asdict, study.claims)),
        "examples": [
            [trial.item, trial.condition, trial.image and stimuli.preview(trial.image)]
            for trial in trials[:MOST_EXAMPLES]
        ],
    }
    notes = [f"Its module has only {len(items)} items."] * (len(items) < params.items)
    if repeats := len(chosen) - len({_asked(own) for own in chosen}):
        notes.append(f"{repeats} of its items ask just what an earlier one does, and do not count.")
    return Design(trials, notes, declared=declared)


def _drawn(items: list[dict[str, Trial]], module: Module) -> list[dict[str, Trial]]:
    """Only once the trials are listed, since drawing may disturb the module's chances."""
    images = {t.image.recipe: t.image for own in items for t in own.values() if t.image}
    shown = tqdm(images.items(), "Drawing images", unit="image", delay=1, leave=False)
    pinned = {recipe: stimuli.pinned(image, module) for recipe, image in shown}
    return [
        {name: replace(t, image=t.image and pinned[t.image.recipe]) for name, t in own.items()}
        for own in items
    ]


def _asked(item: dict[str, Trial]) -> tuple[object, ...]:
    return tuple((t.system, t.prompt, t.options, t.image and t.image.recipe) for t in item.values())


def _comparable(items: _Items) -> list[object]:
    first = list(items.values())[:FIRST_LOOK]
    return [(_asked(own), [replace(trial, image=None) for trial in own.values()]) for own in first]


def _start(module: Module) -> int | None:
    return module.line_of(f"def {getattr(module.study.trials, '__name__', '')}(")


def _yielded(module: Module) -> Iterator[tuple[object, int | None]]:
    """All that the module's function gives, each with the line that gave it."""
    start = _start(module)
    with module.blamed():
        given = module.study.trials()
        for each in given:
            frame = getattr(given, "gi_frame", None)
            is_own = frame and frame.f_code.co_filename == str(module.path)
            yield each, frame.f_lineno if frame and is_own else start


def _first_items(module: Module, count: int) -> _Items:
    items: _Items = {}
    for item, group in groupby(_yielded(module), lambda given: getattr(given[0], "item", None)):
        if len(items) == count:
            break
        own: dict[str, Trial] = {}
        for trial, line in group:
            if not isinstance(trial, Trial):
                raise module.error(line, f"it gives a {type(trial).__name__}. Yield each Trial.")
            try:
                _check(trial)
                if trial.condition in own:
                    raise ValueError("it comes twice. Give each its own item or condition.")
                if item in items:
                    raise ValueError("its item came before. Yield an item's trials together.")
                if len(own) == MOST_CONDITIONS:
                    raise ValueError(f"its item has over {MOST_CONDITIONS} conditions. Split it.")
                own[trial.condition] = _completed(trial, module)
            except ValueError as error:
                place = f"the trial {item!r} in {trial.condition!r}"
                raise module.error(line, f"{place}: {error}") from error
        items[str(item)] = own
    if not items:
        raise module.error(_start(module), "it gives no trials. Yield some.")
    return items


def _are_texts(values: object) -> bool:
    return isinstance(values, list | tuple) and all(
        isinstance(each, str) and each.strip() for each in values
    )


def _check(trial: Trial) -> None:
    for field in _INTERNAL:
        if getattr(trial, field.name) != field.default:
            raise ValueError(f"`{field.name}` is internal. Use only {', '.join(PUBLIC)}.")
    if not _are_texts([trial.item, trial.condition, trial.prompt, trial.system or "none"]):
        raise ValueError("give `item`, `condition`, `prompt` and any `system` as text.")
    if not isinstance(trial.image, Stimulus | None):
        raise ValueError("give `image` as Stimulus(function, *arguments).")
    if type(trial.max_tokens) is not int or trial.max_tokens < 0:
        raise ValueError("give `max_tokens` as a whole number above 0.")
    options, facts = trial.options, trial.facts
    if not (_are_texts(options) and 2 <= len({each.lower() for each in options}) == len(options)):
        raise ValueError('give two or more different `options`, as in ("A", "B").')
    if not isinstance(facts, dict) or not _are_texts(list(facts)):
        raise ValueError('give `facts` as a dict, as in {"correct": "A"}.')
    if taken := sorted(_COLUMNS & facts.keys()):
        raise ValueError(f"the fact '{taken[0]}' has the name of a column. Rename it.")
    if facts.get("correct") not in (None, *options):
        raise ValueError(f"its fact 'correct' is no option. {suggest(facts['correct'], options)}")
    texts = facts.get("option_texts", options)
    if not _are_texts(texts) or len(texts) != len(options):
        raise ValueError("give its fact 'option_texts' as a list with one text for each option.")
    try:
        json.dumps(facts, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"its facts cannot be stored ({error}). Use text and numbers.") from error


def _completed(trial: Trial, module: Module) -> Trial:
    # A copy of the facts, since a module may fill one dict again and again.
    facts = json.loads(json.dumps({**trial.facts, "options": trial.options}))
    return replace(
        trial,
        image=trial.image and stimuli.copied(trial.image),
        max_tokens=trial.max_tokens or MAX_TOKENS,
        options=tuple(trial.options),
        facts=facts | {"module": module.path.name},
    )


def _faults_of_claim(claim: Claim, items: _Items) -> Iterator[str]:
    conditions = dict.fromkeys(condition for own in items.values() for condition in own)
    for condition in (claim.cued, claim.control):
        if condition not in conditions:
            yield f"no trial has the condition '{condition}'. {suggest(condition, conditions)}"
    right = []
    for item, own in items.items():
        if not (cued := own.get(claim.cued)):
            continue
        if not (control := own.get(claim.control)):
            yield f"the item '{item}' lacks the condition '{claim.control}'. Add that trial."
        elif claim.counts not in cued.facts:
            advice = suggest(claim.counts, cued.facts)
            yield f"'{item}' in '{claim.cued}' has no fact '{claim.counts}'. {advice}"
        elif not all(cued.facts[claim.counts] in each.options for each in (cued, control)):
            yield f"in '{item}', make the fact '{claim.counts}' an option of both conditions."
        elif control.facts.get("correct") is None:
            yield f"'{item}' in '{claim.control}' needs the fact 'correct'. Add it."
        else:
            right.append(control.facts["correct"])
    if len(right) >= FEWEST_ITEMS and len(set(right)) == 1:
        yield f"'{right[0]}' is always correct, so a habit would pass for ability. Vary it."
