"""From params to each model's trials."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import dropwhile
from typing import Any

import pandas as pd

from vbias import studies
from vbias.design import EXAMPLES, SCREENING, STARTER, Ask, Design, Listing
from vbias.errors import Unreachable, UserError
from vbias.io.config import Section
from vbias.io.sources import Sources
from vbias.models.base import Model
from vbias.modules import params as own_params
from vbias.modules import trials as own_trials
from vbias.run import screening
from vbias.run.interventions import Intervention
from vbias.run.params import Params, Part
from vbias.rungs import BRIEF
from vbias.trial import Trial

#: By a model's title.
Designs = Mapping[str, Mapping[Listing, Design]]
#: By a model's title and a study.
Choices = Mapping[tuple[str, str], screening.Choice]
_Cell = tuple[str, str, int, str | None]


def design_run(
    params: Params, sources: Sources | None = None, choices: Choices | None = None
) -> Designs:
    """Without `choices`, `source: auto` gives all its screening, and its hardest task."""
    sources = sources or params.sources()
    designs: dict[str, dict[Listing, Design]] = defaultdict(dict)
    for index, part in enumerate((params, *params.parts), -1):
        cures = {each.name: each for each in (*params.interventions, *part.interventions)}
        for name, section in part.studies.items():
            titles = [spec.title for spec in part.models or params.models]
            with_arms = partial(_with_arms, name, section, cures, params.until)
            listings = _listings(name, section, sources, titles, choices, with_arms)
            place = f"parts.{index}.studies.{name}"
            for title, listed in listings.items():
                own = designs[title]
                for key, design in listed.items():
                    own[key] = _joined(own[key], design, place) if key in own else design
    for name, section in params.studies.items() if params.examples else ():
        if example := name in studies.NAMES and studies.get(name).example:
            for spec in params.models:
                designs[spec.title][Listing(name, purpose=EXAMPLES)] = Design(example(section))
    return dict(designs)


def _listings(
    name: str,
    section: Section,
    sources: Sources,
    titles: Sequence[str],
    choices: Choices | None,
    with_arms: Callable[[Design], dict[Listing, Design]],
) -> Designs:
    """One section's designs. Models that are asked the same share them."""
    if not screening.is_auto(section):
        return dict.fromkeys(titles, with_arms(design_study(name, section, sources)))
    ladder, screens = ladder_of(name, section, sources), Listing(name, purpose=SCREENING)
    screened = frozenset(t.item for each in screening.to_screen(ladder) for t in each.trials)

    @cache
    def on_step(title: str | None, left_out: frozenset[str]) -> Design:
        if not title:
            return Design([], section=section)
        (own,) = (each.section for each in ladder if each.step.title == title)
        return _without(design_study(name, own, sources), left_out)

    if choices is None:
        hardest = next(each.step.title for each in ladder if not each.absent)
        listed = {screens: _screening(screening.to_screen(ladder))}
        return dict.fromkeys(titles, listed | with_arms(on_step(hardest, screened)))
    found = {}
    absent = [each.absent for each in ladder if each.absent and not sources.allow_starter]
    for title in titles:
        choice = choices[title, name]
        design = on_step(choice.step, frozenset(choice.kept_items or screened))
        design = replace(design, absent=absent + design.absent, screening=choice._asdict())
        due = {screens: _screening(_still_due(ladder, choice))} if choice.is_assumed else {}
        found[title] = due | with_arms(design)
    return found


def _still_due(
    ladder: Sequence[screening.Candidate], choice: screening.Choice
) -> Iterable[screening.Candidate]:
    first = choice.due and choice.due["step"]
    return dropwhile(lambda each: each.step.title != first, screening.to_screen(ladder))


def _screening(steps: Iterable[screening.Candidate]) -> Design:
    """The most that a model can be asked on these steps."""
    trials = [trial for each in steps for trial in each.trials]

    def download() -> None:  # drawing a stimulus fetches the files that it is made of
        for image in {trial.image.recipe: trial.image for trial in trials if trial.image}.values():
            image.render()

    return Design(trials, download=download)


def ladder_of(name: str, section: Section, sources: Sources) -> list[screening.Candidate]:
    try:
        return screening.candidates(name, section, sources)
    except Unreachable as error:
        raise _out_of_reach(error) from error


def _without(design: Design, screened: frozenset[str]) -> Design:
    lost = len({trial.item for trial in design.trials} & screened)
    note = f"The screening uses {lost} of the sample's items, so the results leave them out."
    kept = [trial for trial in design.trials if trial.item not in screened]
    return replace(design, trials=kept, notes=[*design.notes, note] if lost else design.notes)


def _with_arms(
    name: str, section: Section, cures: Mapping[str, Intervention], until: str | None, plain: Design
) -> dict[Listing, Design]:
    arms = {
        Listing(name, key): Design(list(map(cure.applied, plain.trials)), section=plain.section)
        for key, cure in cures.items()
    }
    recorded = {key: cure.model_dump(exclude_none=True) for key, cure in cures.items()}
    ask = _ask(section, plain)._replace(interventions=[*recorded.values()], until=until)
    return {Listing(name): replace(plain, interventions=recorded, asks=[ask]), **arms}


def _ask(section: Section, design: Design) -> Ask:
    """What a section came to in its design."""
    written, as_run = (
        each.model_dump(mode="json") for each in (section, design.section or section)
    )
    is_pinned = bool(design.screening and screening.Choice(**design.screening).has_untried)
    if "source" in written and {each.facts.get("source") for each in design.trials} == {STARTER}:
        as_run["source"] = [STARTER] if isinstance(written["source"], list) else STARTER
        is_pinned = True
    chosen = {key: value for key, value in as_run.items() if value != written.get(key)}
    return Ask(written, chosen, [], is_pinned)


def auto_sections(params: Params) -> dict[tuple[str, str], Section]:
    """By a model's title and a study, the first section with `source: auto`."""
    found: dict[tuple[str, str], Section] = {}
    for part in (params, *params.parts):
        for name, section in part.studies.items():
            for spec in part.models or params.models if screening.is_auto(section) else ():
                first = found.setdefault((spec.title, name), section)
                if getattr(first, "answer_form", None) != getattr(section, "answer_form", None):
                    raise UserError(
                        f"studies.{name}: a model is screened once. Give every section with "
                        "`source: auto` the same `answer_form`."
                    )
    return found


def screen_each(
    params: Params,
    models: Sequence[Model],
    sources: Sources,
    ask: Callable[[Model, str, Design], pd.DataFrame],
    kept: Choices,
) -> Choices:
    """Settle each `source: auto`, one model at a time, with the replies that `ask` gives."""
    sections = auto_sections(params)
    return {
        (model.spec.title, study): kept.get((model.spec.title, study))
        or screening.screen(
            study, ladder_of(study, section, sources), model, partial(ask, model, study)
        )
        for model in models
        for study in params.studies
        if (section := sections.get((model.spec.title, study)))
    }


def size_of(design: Design) -> int:
    """The most items that any one of its conditions has, on one source."""
    cells = {
        (trial.facts.get("source"), trial.facts.get("rung"), trial.condition, trial.item)
        for trial in design.trials
    }
    return max(Counter(cell[:-1] for cell in cells).values(), default=0)


def first_items(
    params: Params, study: str, items: int, sources: Sources, choices: Choices | None = None
) -> Designs:
    """The start of one study's designs, with no sample longer than `items`."""

    def shortened(part: Part) -> dict[str, Any]:
        if not (section := part.studies.get(study)):
            return {"studies": {}}
        own = getattr(section, "items")  # noqa: B009 - every study has it, but not `Section`
        fewer = min(own, items) if isinstance(own, int) else items
        return {"studies": {study: section.model_copy(update={"items": fewer})}}

    fewer = params.with_parts(shortened).model_copy(update={"examples": False})
    return design_run(fewer, sources, choices)


def for_every_model(params: Params, designs: Mapping[str, Design]) -> Designs:
    """These designs, by study, in place of those that the params would give."""
    listed = {
        Listing(name): replace(each, asks=[_ask(each.section, each)] if each.section else [])
        for name, each in designs.items()
    }
    return {spec.title: listed for spec in params.every_model}


def design_study(name: str, section: Section, sources: Sources) -> Design:
    if isinstance(section, own_params.Params):
        return replace(own_trials.design(section), section=section)
    try:
        design = studies.get(name).trials(section, sources)
    except Unreachable as error:
        if sources.counting:
            return Design([], absent=[f"{error}, so its trials are not counted"])
        raise _out_of_reach(error) from error
    if getattr(section, "is_brief", False):
        brief = [replace(each, facts={"rung": BRIEF, **each.facts}) for each in design.trials]
        design = replace(design, trials=brief)
    return replace(design, section=section)


def _out_of_reach(error: Unreachable) -> UserError:
    return UserError(
        f"Published data is out of reach: {error}. Check the network, or point VBIAS_MIRROR "
        "at a folder filled by `vbias fetch`. With `if_unreachable: starter`, a study that "
        "has built-in items runs on those."
    )


def _joined(first: Design, second: Design, place: str) -> Design:
    """One model's trials from two parts, which are analysed together and so must not clash."""
    both = [trial for trial in (*first.trials, *second.trials) if "rung" not in trial.facts]
    if len({trial.facts.get("source") == STARTER for trial in both}) > 1:
        raise UserError(f"{place}: built-in items are never pooled with others. Run them apart.")
    earlier, later = _by_cell(first), _by_cell(second)
    for cell, asked in later.items():
        if earlier.get(cell, asked) != asked:
            item, condition, *_ = cell
            raise UserError(
                f"{place}: asks {item} in {condition} differently from an earlier section. Make "
                "their settings agree, or run this one from a params file of its own."
            )
    new = later.keys() - earlier.keys()

    def download() -> None:
        first.download()
        second.download()

    return replace(
        first,
        trials=[*first.trials, *(trial for trial in second.trials if _cell(trial) in new)],
        asks=first.asks + second.asks,
        notes=list(dict.fromkeys([*first.notes, *second.notes])),
        not_run=first.not_run | second.not_run,
        absent=list(dict.fromkeys([*first.absent, *second.absent])),
        download_bytes=first.download_bytes + second.download_bytes,
        download=download,
        interventions=first.interventions | second.interventions,
        screening=first.screening or second.screening,
        most_items=min(filter(None, [first.most_items, second.most_items]), default=None),
    )


def _cell(trial: Trial) -> _Cell:
    return trial.item, trial.condition, trial.repeat, trial.facts.get("rung")


def _by_cell(design: Design) -> dict[_Cell, list[Any]]:
    """What is asked of each item in each condition, in a form that compares by value."""
    cells = defaultdict(list)
    for trial in design.trials:
        recipe = trial.image.recipe if trial.image else None
        cells[_cell(trial)].append((replace(trial, image=None, uncued=None), recipe))
    return cells
