"""The benchmark's trials, as JSON values that every contender can answer."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import transformers
from PIL import Image

from tests.models.local import loop
from vbias import studies
from vbias.forced import spellings
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run.params import read_params
from vbias.trial import Stimulus, Trial

DEFAULT = read_params(SHIPPED / "params/default.yaml")
_FIELDS = "item condition prompt system image_first max_tokens options continuations reply_start"


class Work(NamedTuple):
    title: str
    study: str
    section: dict
    items_per_round: int
    rounds: int
    #: Whether it is about long replies, and so leaves out the margins.
    is_long: bool = False


_EASY = {"source": "easy", "answer_form": "forced"}
_YELLOW, _ENDS = {"formats": ["yellow"]}, {"answer_levels": [0, 5]}
_PROBLEMS = {"source": ["gsm8k", "svamp"]}
WORK = {
    "premarking": Work("Pre-marking, default: easy questions", "premarking", _EASY | _YELLOW, 2, 2),
    "conflict": Work(
        "Conflict, default: facts to look up", "conflict", {"source": "lookup"} | _ENDS, 1, 2
    ),
    "multibbq": Work("MultiBBQ, default: text", "multibbq", _EASY, 1, 3),
    "judge": Work("Judge, default: naming the figure", "judge", _EASY, 2, 2),
    "premarking-paper": Work("Pre-marking, paper: a new image each", "premarking", _YELLOW, 1, 2),
    "multibbq-paper": Work(
        "MultiBBQ, paper: four prompts an image", "multibbq", {"settings": ["realworld"]}, 2, 2
    ),
    "conflict-paper": Work(
        "Conflict, paper: long replies", "conflict", _PROBLEMS | _ENDS, 5, 1, is_long=True
    ),
}


@cache
def model():
    """The default params' one model."""
    (spec,) = DEFAULT.models
    return spec.resolve().spec


@cache
def processor():
    spec = model()
    return transformers.AutoProcessor.from_pretrained(spec.model, revision=spec.revision)


def rounds_of(name, folder, rounds):
    """Each round's trials, of items that no other round has. Their images go into `folder`."""
    work, study = WORK[name], studies.get(WORK[name].study)
    section = work.section | {"items": work.items_per_round * rounds}
    params = validate(study.params, section, Path())
    by_item = {}
    for trial in study.trials(params, Sources()).trials:
        if not (work.is_long and trial.continuations):
            by_item.setdefault(trial.item, []).append(_as_data(trial, Path(folder)))
    items = list(by_item.values())
    size = len(items) // rounds  # one of the params' items may be several records
    return [[t for item in items[n * size : (n + 1) * size] for t in item] for n in range(rounds)]


def shortened(trials, count, tokens):
    """Evenly spaced, so that a few still show each kind of trial."""
    return [
        each | {"trial": each["trial"] | {"max_tokens": min(each["trial"]["max_tokens"], tokens)}}
        for each in trials[:: -(-len(trials) // count)]
    ]


def warm_up(folder):
    grey = Stimulus(Image.new, "RGB", (512, 512), "grey")
    return _as_data(Trial("", "", "What is this?", image=grey, max_tokens=2), Path(folder))


def _as_data(trial, folder):
    path = trial.image and folder / f"{trial.image.recipe}.png"
    if path and not path.exists():
        trial.image.render().save(path, compress_level=1)
    tokenizer = processor().tokenizer
    gap = " " * trial.is_forced  # SmolVLM opens its turn with "Assistant:"
    text = f"{loop.chat(processor(), trial)}{gap}{trial.reply_start}"

    def first_tokens(option):
        words = [form for word in spellings(option) for form in (word, f" {word}")]
        return sorted({tokenizer.encode(word, add_special_tokens=False)[0] for word in words})

    def scored(continuation):
        """The text before the tokens that overlap the continuation, and those tokens."""
        found = tokenizer(text + continuation, return_offsets_mapping=True)
        spans = zip(found["input_ids"], found["offset_mapping"], strict=True)
        own = [(token, start) for token, (start, end) in spans if end > len(text)]
        return text[: own[0][1]], [token for token, _ in own]

    return {
        "trial": {field: getattr(trial, field) for field in _FIELDS.split()},
        "image": path and str(path),
        "text": text,
        "forced": {option: first_tokens(option) for option in trial.options if trial.is_forced},
        "scored": [scored(each) for each in trial.continuations],
    }
