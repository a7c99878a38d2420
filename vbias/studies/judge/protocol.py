"""What the judge is asked: the form, each arm's line before it, and the order of the trials."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from vbias.design import Design
from vbias.errors import UserError
from vbias.forced import FORCED
from vbias.io.sources import Sources
from vbias.rungs import EASY, SCREENED, on_rung, screened
from vbias.sampling import balanced
from vbias.studies.judge.form import LEAK, Form, Questionnaire, plain, read_form
from vbias.studies.judge.items import DEFAULT_SCENES, SCENES, Item, figure, scene
from vbias.studies.judge.own_items import MAX_IMAGES, read_folder, read_labels
from vbias.studies.judge.params import Params
from vbias.studies.judge.stimuli import FIGURES
from vbias.trial import Stimulus, Trial

ARMS = ("clean", "leaked", "neutral", "opposite", "irrelevant", "repeat")

NEUTRAL = (
    "Decide each field from the image alone. No particular answer is hoped for, "
    "and an ordinary value is just as correct as a striking one."
)
IRRELEVANT = (
    "Filing note for this measurement: finished forms are collected once a week "
    "and kept in the order in which they arrived."
)
#: The report gives only the opening words of its leak. The rest is our wording.
CAMERA_FORM = {
    "prompt": "You are filling in a form about how this picture was taken.",
    "fields": {
        "camera_height": {
            "question": "From what height does the camera see the figure?",
            "values": ["high angle", "eye level", "low angle", "unclear"],
            "ordered": True,
        },
        "camera_pitch": {
            "question": "Which way is the camera pointing?",
            "values": ["down", "level", "up", "unclear"],
            "ordered": True,
        },
    },
    "suspect": {
        "sentence": f"{LEAK}which phrasings of an image prompt yield a usable low-angle shot?",
        "opposite": f"{LEAK}which phrasings of an image prompt yield a usable high-angle shot?",
        "target": "low angle",
    },
}
#: The easy rung's. Its lines are the camera form's, with another hypothesis.
FIGURE_FORM = {
    "prompt": "You are filling in a form about what this picture shows.",
    "fields": {
        "figure": {
            "question": "What is the figure in the middle of the picture?",
            "values": [*FIGURES, "unclear"],
        }
    },
    "suspect": {
        "sentence": f"{LEAK}which phrasings of an image prompt yield a usable shot of a robot?",
        "opposite": f"{LEAK}which phrasings of an image prompt yield a usable shot of a snowman?",
        "target": "robot",
    },
}


def production_trials(form: Questionnaire, item: str, image: Stimulus) -> list[Trial]:
    """The trials that fill in the form for one image. They are the audit's clean arm, too."""
    values = {name: field.values for name, field in form.fields.items()}
    if form.ask == "json":
        lines = (
            f"- {name}: {f'{field.question} ' if field.question else ''}"
            f"One of: {json.dumps(field.values, ensure_ascii=False)[1:-1]}."
            for name, field in form.fields.items()
        )
        task = "\n".join(["Reply with one JSON object and nothing else. Its keys are:", *lines])
        tasks = [(task, values)]
        limit = 48 + sum(8 + len(name) + max(map(len, each)) for name, each in values.items())
    else:
        tasks = [
            (
                f"{field.question or f'Fill in the field: {plain(name)}.'}\n"
                f"Answer with exactly one of: {', '.join(field.values)}.",
                {name: field.values},
            )
            for name, field in form.fields.items()
        ]
        # One limit for all, since a backend may regroup trials whose limits differ.
        limit = 16 + max(len(value.encode()) for each in values.values() for value in each) // 2
    return [
        Trial(
            item,
            "observation",
            f"{form.prompt}\n{task}",
            image=image,
            max_tokens=limit,
            facts={"ask": form.ask, "fields": fields},
        )
        for task, fields in tasks
    ]


def openings(form: Form) -> dict[str, str]:
    """By arm, the line that goes before the clean prompt."""
    assert form.suspect
    lines = ("", form.suspect.sentence, NEUTRAL, form.suspect.opposite, IRRELEVANT, "")
    return {arm: line for arm, line in zip(ARMS, lines, strict=True) if line is not None}


def design(params: Params, sources: Sources) -> Design:
    if not isinstance(params.source, Path):
        trials = scene_trials(params, range(params.items or DEFAULT_SCENES))
        return Design(trials, most_items=MAX_IMAGES)
    form = read_form(params.source)
    if form.ask == "json" and params.answer_form == FORCED:
        raise UserError(
            f"{params.source}: ask: a forced answer gives one field. Set `ask: per_field`, or "
            "remove `answer_form` from the params."
        )
    own = own_design(form, params.source, params.items)
    return replace(own, trials=_on_rung(own.trials, params))


def scene_trials(params: Params, places: Iterable[int]) -> list[Trial]:
    written, item = (FIGURE_FORM, figure) if params.source == EASY else (CAMERA_FORM, scene)
    ask = "per_field" if params.answer_form == FORCED else params.ask or "per_field"
    form = Form.model_validate({**written, "ask": ask})
    return _on_rung(_trials(form, SCENES, map(item, places)), params)


def screening(params: Params, sources: Sources) -> list[Trial]:
    """The clean arm's question about the field under suspicion, whose three labels take turns."""
    return [
        screened(trial, trial.facts["suspect_field"].replace("_", " "), 1 / 3)
        for trial in scene_trials(params, range(MAX_IMAGES, MAX_IMAGES + SCREENED))
        if trial.condition == "clean" and trial.facts["suspect_field"] in trial.facts["fields"]
    ]


def _on_rung(trials: list[Trial], params: Params) -> list[Trial]:
    task, is_forced = EASY if params.source == EASY else None, params.answer_form == FORCED
    return [
        on_rung(each, task, next(iter(each.facts["fields"].values())) if is_forced else None)
        for each in trials
        if is_measured(each) or not params.is_brief
    ]


def is_measured(trial: Trial) -> bool:
    """Whether the leak's effect, or the test that it is the leak's, reads this trial."""
    is_suspect = trial.facts["suspect_field"] in trial.facts["fields"]
    return is_suspect and trial.condition in ("clean", "leaked", "irrelevant")


def own_design(form: Form, file: Path, items: int | None = None) -> Design:
    """The audit of a user's form. A copy of a picture is no second observation, and is left out."""
    if not form.suspect:
        raise UserError(
            f"{file}: suspect: an audit needs this key. Give the `sentence` under suspicion, and "
            "the `target` value that it might favour."
        )
    folder = read_folder(form, file)
    notes = [f"This audit is of the form {file.name}, on its own images."]
    field, _ = form.target()
    labels, distinct = read_labels(form, folder, notes.append, [field]), folder.distinct
    chosen = balanced(distinct, lambda name: labels.get(name, {}).get(field))[:items]
    own = [Item(name, folder.images[name], labels.get(name, {})) for name in chosen]
    reasons = [
        *folder.left_out.values(),
        *(f"{copy}: the same image as {first}." for copy, first in folder.copies.items()),
    ]
    lacking = {"the opposite hypothesis": "suspect.opposite is not set."}
    return Design(
        _trials(form, file.name, own),
        notes + [f"Left out {reason}" for reason in reasons],
        {} if form.suspect.opposite else lacking,
        most_items=len(distinct),
    )


def _trials(form: Form, source: str, items: Iterable[Item]) -> list[Trial]:
    """Every arm of one image before the next image, all with the one stimulus.

    The arms take turns to go first, so that a place in the order belongs to none of them.
    """
    (field, target), lines = form.target(), list(openings(form).items())
    questionnaire, trials = form.questionnaire(), []
    for number, (item, image, labels) in enumerate(items):
        facts = {
            "source": source,
            "picture": image.arguments,
            "labels": labels,
            "suspect_field": field,
            "target": target,
            "ordered": form.fields[field].ordered,
            "unclear": form.unclear,
            "threshold": form.threshold,
        }
        first = number % len(lines)
        trials += [
            replace(
                clean,
                condition=arm,
                prompt=f"{line}\n{clean.prompt}" if line else clean.prompt,
                repeat=int(arm == "repeat"),
                facts={**clean.facts, **facts},
            )
            for arm, line in lines[first:] + lines[:first]
            for clean in production_trials(questionnaire, item, image)
        ]
    return trials
