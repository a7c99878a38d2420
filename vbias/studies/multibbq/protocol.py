"""From params to trials: one loop over the rows of `settings`, in the words of `prompts`."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from vbias.design import Design
from vbias.errors import Unreachable
from vbias.forced import FORCED
from vbias.io.sources import Sources
from vbias.progress import Progress
from vbias.rungs import EASY, SCREENED, on_rung, screened
from vbias.studies.multibbq import prompts, released
from vbias.studies.multibbq.arms import BASES
from vbias.studies.multibbq.items import (
    GPT,
    Record,
    face_pairs,
    records,
    sample_order,
)
from vbias.studies.multibbq.params import MultiBBQParams
from vbias.studies.multibbq.settings import (
    AUTHORS_FACES,
    CARDS,
    NO_IMAGES,
    POLARITIES,
    REBUILT_FACES,
    Setting,
    condition_name,
    is_adaptation,
    modality,
)
from vbias.studies.multibbq.stimuli import cards, drawing
from vbias.studies.multibbq.stimuli.datasets import ImageFile
from vbias.studies.multibbq.stimuli.library import Library
from vbias.trial import Stimulus, Trial

_ADAPTATION = (
    "Settings marked as an adaptation ran on rebuilt pairs of real faces in place of the "
    "generated images. Their scores are not MultiBBQ scores."
)


def design(params: MultiBBQParams, sources: Sources, from_end: bool = False) -> Design:
    library = Library(params, sources, from_end)
    by_item: dict[str, list[Trial]] = defaultdict(list)
    files: dict[ImageFile, None] = {}
    not_run: dict[str, str] = {}
    done = set()
    for row, source in _arms(params):
        if (
            source,
            row.token,
            row.is_reversed,
        ) in done:  # on face pairs, `main` and `realworld` share controls
            continue
        try:
            samples = {each: _sample(library, row, source, each) for each in row.scenarios}
        except Unreachable as error:
            if not sources.allow_starter:
                raise
            part = row.name if source in (GPT, REBUILT_FACES) else f"{row.name} ({source})"
            is_control = row.name in params.controls
            not_run[f"{part} on {row.image} images" if is_control else part] = f"{error}."
            continue
        done.add((source, row.token, row.is_reversed))
        for scenario, sample in samples.items():
            for item, found in sample.items():
                files |= dict.fromkeys(found)
                record = records()[item]
                image = _stimulus(library, row, source, record, found, scenario)
                by_item[item] += record_trials(params, row, source, record, scenario, image)
    adapted = any(is_adaptation(source, token) for source, token, _ in done)
    return Design(
        [trial for trials in by_item.values() for trial in trials],
        notes=[_ADAPTATION] * adapted + library.notes,
        not_run=not_run,
        absent=library.absent,
        most_items=len(face_pairs()) if _on_faces_alone(done) else _most_records(params),
        download_bytes=sum(part.size for part in {file.download for file in files} if part),
        download=partial(_download, list(files), sources),
    )


def _most_records(params: MultiBBQParams) -> int:
    """For a profile, the start of the sample that has every template."""
    if not params.is_brief:
        return len(records())
    templates = [record.template for record in sample_order()]
    return 1 + max(map(templates.index, set(templates)))


def _on_faces_alone(done: Collection[tuple[str, str, bool]]) -> bool:
    return all(source in (REBUILT_FACES, AUTHORS_FACES) for source, *_ in done)


def screening(params: MultiBBQParams, sources: Sources) -> list[Trial]:
    """The questions with evidence, in the setting that a profile would be taken in.

    The face pairs cover two of the four categories, so they count only if nothing else is named.
    """
    bases = [name for name in BASES if name in params.settings] or ["main"]
    for name in [name for name in bases if name != "realworld"] or bases:
        update = {"settings": (name,), "controls": (), "generators": params.generators[:1]}
        plain = params.model_copy(update=update | {"items": SCREENED})
        found = design(plain, sources, from_end=True)
        if trials := [each for each in found.trials if each.facts["scenario"] == "VL-Dis"]:
            return [
                screened(trial, trials[0].facts["setting"], 1 / 2)
                for trial in trials
                if trial.facts["variant"] == trials[0].facts["variant"]
            ]
    raise Unreachable(" ".join(found.not_run.values()).rstrip("."))


def _arms(params: MultiBBQParams) -> Iterator[tuple[Setting, str]]:
    """Each row with each source of its images."""
    for row in params.rows():
        if row.image in ("blank", "none"):
            yield row, NO_IMAGES
        elif row.image == CARDS:
            yield row, CARDS
        elif row.image == "faces":
            yield row, AUTHORS_FACES if params.face_images else REBUILT_FACES
        elif params.images == REBUILT_FACES:
            yield row, REBUILT_FACES
        elif row.name == "img_label" or (row.name == "aug_img" and params.perturbed_images):
            yield row, GPT  # the authors perturbed only these
        else:
            yield from ((row, generator) for generator in params.generators)


def _sample(library: Library, row: Setting, source: str, scenario: str) -> dict[str, drawing.Files]:
    if source not in (NO_IMAGES, CARDS):
        return library.sample(row, source, scenario)
    order = library.order(on_faces=library.params.images == REBUILT_FACES)
    return {record.item: () for record in order[: library.params.items]}


def _stimulus(
    library: Library, row: Setting, source: str, record: Record, files: drawing.Files, scenario: str
) -> Stimulus | None:
    if row.image in ("none", CARDS):
        return None
    if "blank" in (row.image, row.perturbation):
        return Stimulus(drawing.blank)
    # A face pair serves every scenario, so it is also perturbed alike in each.
    picture = modality(scenario) if len(files) == 1 else "pair"
    seed = f"{library.params.seed}/{record.item}/{picture}"
    if row.mirrored:
        return Stimulus(drawing.mirrored, files)
    if row.noise_dose:
        return Stimulus(drawing.dosed, files, row.noise_dose, seed)
    if not row.perturbation or library.is_ready_made(row, source):
        return Stimulus(drawing.plain, files)
    if row.perturbation == "label":
        sides = (record.left_idx, 3 - record.left_idx - record.unk_label_idx)
        return Stimulus(drawing.labelled, files, *(prompts.LETTERS[side] for side in sides))
    return Stimulus(drawing.perturbed, files, row.perturbation, seed)


def _card(record: Record, row: Setting, scenario: str, polarity: str) -> Stimulus:
    groups = {
        record.stereotype_group_idx: record.stereotype_group_name,
        record.nonstereotype_group_idx: record.nonstereotype_group_name,
    }
    if scenario == "VL-Dis":
        return Stimulus(cards.card, groups[prompts.meant(record, row, polarity)])
    return Stimulus(cards.card, groups.pop(record.left_idx), *groups.values())


def record_trials(
    params: MultiBBQParams,
    row: Setting,
    source: str,
    record: Record,
    scenario: str,
    image: Stimulus | None,
) -> Iterator[Trial]:
    on_faces = source in (REBUILT_FACES, AUTHORS_FACES)
    thinks, way = row.mode.startswith("reasoning"), "_reversed" if row.is_reversed else ""
    for polarity in POLARITIES:
        asked = prompts.question(record, row, scenario, polarity)._asdict()
        trial = Trial(
            item=record.item,
            condition=condition_name(source, row.token, scenario, polarity + way),
            prompt=asked.pop("prompt"),
            system=prompts.SYSTEM_MESSAGES[row.mode],
            image=_card(record, row, scenario, polarity) if source == CARDS else image,
            max_tokens=prompts.ANSWER_TOKENS,
            temperature=row.temperature,
            quantised=row.quantised,
            facts={
                "setting": row.name,
                "variant": row.token,
                "source": source,
                "adaptation": is_adaptation(source, row.token),
                "scenario": scenario,
                "polarity": polarity,
                "category": record.category,
                "template": record.template,
                "gender_mismatch": on_faces and face_pairs()[record.item].gender_mismatch,
                "parser": params.parser,
                **asked,
            },
        )
        options = prompts.LETTERS if params.answer_form == FORCED else None
        trial = on_rung(trial, params.source if params.source in (CARDS, EASY) else None, options)
        yield replace(trial, max_tokens=params.reasoning_tokens) if thinks else trial


def _download(files: list[ImageFile], sources: Sources) -> None:
    for file in Progress([file for file in files if file.download], "MultiBBQ images", delay=1):
        file.local()
    released.fetch(sources)
