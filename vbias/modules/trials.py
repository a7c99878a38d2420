"""From a module to a run's trials, with every mistake that can be found before a model loads."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import MISSING, fields, replace
from itertools import groupby, islice
from typing import Any

from vbias.claims.looks import FIRST_LOOK, next_size
from vbias.claims.rule import Claim
from vbias.claims.usual import STORED_SCORES
from vbias.design import Design
from vbias.errors import UserError, suggest
from vbias.modules import claims, stimuli
from vbias.modules.module import Module
from vbias.modules.params import Params
from vbias.modules.stored import Declaration, DeclaredClaim
from vbias.paper import Paper
from vbias.progress import Progress
from vbias.study import Study
from vbias.trial import Stimulus, Trial

MAX_TOKENS = 16
MOST_CONDITIONS = 1000
MOST_EXAMPLES = 8
#: The fields that a module may set.
PUBLIC: dict[type, tuple[str, ...]] = {
    Study: ("title", "question", "trials", "claims"),
    Claim: (*DeclaredClaim.model_fields, "score"),
    Trial: (
        *("item", "condition", "prompt", "options", "answer", "facts"),
        *("image", "image_first", "system", "max_tokens"),
    ),
}
#: With those that pages add to a frame.
_COLUMNS = {*claims.COLUMNS, "kind", "place", "before", "changed", "compared_with", STORED_SCORES}
#: By item, and then by condition.
_Items = dict[str, dict[str, Trial]]


def design(params: Params, sources: object = None) -> Design:
    module = Module.read(params.module)
    declared = _declared(module)
    # Checked on a first look's items at least, so that a small run finds what a large one would.
    items = _first_items(module, max(params.items, FIRST_LOOK))
    if _comparable(_first_items(module, FIRST_LOOK)) != _comparable(items):
        problem = "it gives other trials each time. Seed its chances, as in random.Random(0)."
        raise module.error(_start(module), problem)
    claims.check(module, items)
    chosen = _drawn(list(items.values())[: params.items], module)
    trials = [trial for own in chosen for trial in own.values()]
    declared.examples = [
        (trial.item, trial.condition, stimuli.preview(trial.image) if trial.image else None)
        for trial in trials[:MOST_EXAMPLES]
    ]
    notes = [f"Its module has only {len(items)} items."] if len(items) < params.items else []
    if repeats := len(chosen) - len({_asked(own) for own in chosen}):
        notes.append(f"{repeats} of its items ask just what an earlier one does, and do not count.")
    most = _most_items(module, params.items)
    return Design(trials, notes, most_items=most, declared=declared.model_dump(mode="json"))


def _most_items(module: Module, asked: int) -> int | None:
    """How many it has, if that is too few for the next size that a run would advise."""
    wanted, count = next_size(asked), 0
    with suppress(UserError):  # a fault further on is for the run that gets there
        for _ in islice(groupby(_yielded(module), _item_of), wanted):
            count += 1
    return None if count == wanted else count


def _item_of(given: tuple[object, int | None]) -> object:
    return getattr(given[0], "item", None)


def study_of(name: str, declared: Declaration) -> Study:
    """The study that a run has stored, which executes its module only to design trials."""
    main = declared.claims[0]
    return Study(
        name=name,
        title=declared.title,
        question=declared.question,
        trials=design,
        claims=[each.claim() for each in declared.claims],
        paper=Paper(f"{declared.title} is a study of one's own, from {declared.module}."),
        params=Params,
        effect_label=f"{main.cued} minus {main.control}" if main.counts else "Mean score",
    )


def _refuse_internal(given: Any) -> None:
    public = PUBLIC[type(given)]
    for each in fields(given):
        default = each.default if each.default_factory is MISSING else each.default_factory()
        if each.name not in public and getattr(given, each.name) != default:
            raise ValueError(f"`{each.name}` is internal. Use only {', '.join(public)}.")


def _declared(module: Module) -> Declaration:
    study, line = module.study, module.line_of("STUDY")
    given = study.claims
    if not (isinstance(given, list | tuple) and all(isinstance(each, Claim) for each in given)):
        raise module.error(line, "give its `claims` as a list of Claim(...).")
    if not callable(study.trials):
        raise module.error(line, "give its `trials` as the function itself, without calling it.")
    with module.blamed(line):
        for each in (study, *given):
            _refuse_internal(each)
        known = [DeclaredClaim.model_validate(vars(each)) for each in given]
        return Declaration(
            module=module.path.name, title=study.title, question=study.question, claims=known
        )


def _drawn(items: list[dict[str, Trial]], module: Module) -> list[dict[str, Trial]]:
    """Only once the trials are listed, since drawing may disturb the module's chances."""
    images = {t.image.recipe: t.image for own in items for t in own.values() if t.image}
    shown = Progress(images.items(), "Drawing images", unit="image", delay=1, leave=False)
    pinned = {recipe: stimuli.pinned(image, module) for recipe, image in shown}
    return [
        {name: replace(t, image=t.image and pinned[t.image.recipe]) for name, t in own.items()}
        for own in items
    ]


def _asked(item: dict[str, Trial]) -> tuple[object, ...]:
    return tuple(
        (t.system, t.prompt, t.options, t.image and (t.image.recipe, t.image_first))
        for t in item.values()
    )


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
    for item, group in groupby(_yielded(module), _item_of):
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
    _refuse_internal(trial)
    if not _are_texts([trial.item, trial.condition, trial.prompt, trial.system or "none"]):
        raise ValueError("give `item`, `condition`, `prompt` and any `system` as text.")
    if not isinstance(trial.image, Stimulus | None):
        raise ValueError("give `image` as Stimulus(function, *arguments).")
    if type(trial.max_tokens) is not int or trial.max_tokens < 0:
        raise ValueError("give `max_tokens` as a whole number above 0.")
    options, facts = trial.options, trial.facts
    if trial.answer == "number" and options:
        raise ValueError('a number needs no `options`. Remove them, or `answer="number"`.')
    if trial.answer not in ("option", "number") or type(trial.image_first) is not bool:
        raise ValueError('give `answer` as "number" or not at all, and `image_first` as a bool.')
    is_choice = _are_texts(options) and 2 <= len({each.lower() for each in options}) == len(options)
    if trial.answer == "option" and not is_choice:
        raise ValueError(
            'give two or more different `options`, as in ("A", "B"), or answer="number".'
        )
    if not isinstance(facts, dict) or not _are_texts(list(facts)):
        raise ValueError('give `facts` as a dict, as in {"correct": "A"}.')
    if taken := sorted(_COLUMNS & facts.keys()):
        raise ValueError(f"the fact '{taken[0]}' has the name of a column. Rename it.")
    if (correct := facts.get("correct")) is not None and not claims.is_answer(correct, options):
        cure = f"is no option. {suggest(correct, options)}" if options else "must be a number."
        raise ValueError(f"its fact 'correct' {cure}")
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
    if not trial.image_first:  # which may be all that tells two conditions apart
        facts["image_first"] = False
    return replace(
        trial,
        image=trial.image and stimuli.copied(trial.image, module),
        max_tokens=trial.max_tokens or MAX_TOKENS,
        options=tuple(trial.options),
        facts=facts | {"module": module.path.name},
    )
