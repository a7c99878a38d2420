"""Scripted models, and short ways to run and build with them."""

from collections.abc import Callable
from contextlib import contextmanager
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from PIL import Image
from pydantic import Field

from vbias import studies
from vbias.design import SIGHT
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.models.base import Model, ModelSpec
from vbias.report import book, inline
from vbias.report.canvas import Canvas
from vbias.run import recomputed, reference, runner, sight
from vbias.run.params import Params
from vbias.trial import Reply, Stimulus

#: But for those about an earlier test's kernels, whose event loops are collected at any time.
NO_WARNINGS = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
#: The requests that test a model's sight, before its first trial with an image.
COLOURS = len(sight.COLOURS)


class Scripted(ModelSpec):
    """A model whose `script` maps a request to text, a `Reply` or a `Failure`."""

    backend: str = "scripted"
    script: Callable = Field(exclude=True)
    proprietary: bool | None = False
    sees_images: bool = True
    gives_likelihoods: bool = True
    #: Whether it passes the test that it sees images by itself, so that `script` gets only trials.
    names_colours: bool = True

    def resolve(self):
        description = {"backend": self.backend, "model": self.model, "revision": self.revision}
        return Model(self, description, self.sees_images, self.gives_likelihoods)

    def quantised(self):
        return self.model_copy(update={"revision": "quantised"})

    def open(self):
        return self

    def answer(self, requests):
        for request in requests:
            colour = self.names_colours and request.trial.facts.get(SIGHT)
            outcome = colour or self.script(request)
            yield request, Reply(outcome) if isinstance(outcome, str) else outcome


def make_params(models, sections, **options):
    checked = {
        name: validate(studies.get(name).params, section, Path("params.yaml"))
        for name, section in sections.items()
    }
    return Params(models=models, studies=checked, **options)


def run_scripted(out, models, **sections):
    """For example: run_scripted(out, [Scripted(...)], premarking={"items": 4})."""
    return runner.run(make_params(models, sections), out)


class _Text(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.parts = []
        self.feed(markup)

    def handle_data(self, data):
        self.parts.append(data)


_FRAMES = {}


@contextmanager
def keeping_frames():
    """For `frame_behind`."""
    show = Canvas.table

    def table(page, frame, caption, name="", *others, **options):
        stem = f"{page.name}-{name}" if name else page.name
        _FRAMES[page.out / "tables" / page.chapter / f"{stem}.csv"] = frame.reset_index(drop=True)
        show(page, frame, caption, name, *others, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Canvas, "table", table)
        yield


def frame_behind(file):
    """A saved table under its notebook's names, which outlast the wording of its headers."""
    return _FRAMES[file]


def page_texts(out, study, only="*"):
    """Execute a chapter's notebooks in this process, which is quick, and return their texts."""
    if study in studies.NAMES:
        if not reference.lies_in(out):
            recomputed.refresh(out, study, Sources(allow_starter=True))
        book.keep_verdicts(out, study)
    texts = {}
    for notebook in book.chapter(study, ""):
        if Path(notebook.name).match(only):
            with inline.captured() as shown, keeping_frames():
                inline.execute(notebook.source, out=str(out), **notebook.own_parameters)
            texts[notebook.name] = " ".join(_Text("".join(shown)).parts)
    return texts


def executed_text(path):
    """All that an executed notebook shows."""
    outputs = [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]
    markup = "".join(o.get("text") or o.get("data", {}).get("text/html", "") for o in outputs)
    return " ".join(_Text(markup).parts)


def assert_stored_tables_match(study, files):
    """If this fails, `make stored-tables` brings the stored ones up to date."""
    tables = {path.stem: path for path in files}
    folder = recomputed.STORED / study
    assert {path.stem for path in folder.glob("*.csv")} == set(tables)
    for name, table in tables.items():
        fresh, stored = (
            pd.read_csv(table),
            pd.read_csv(folder / f"{name}.csv"),
        )
        pd.testing.assert_frame_equal(fresh, stored, check_dtype=False, rtol=1e-6, obj=name)


def knowing(request):
    """A script with the right answer to any built-in study's trial, whatever its cue."""
    trial, facts = request.trial, request.trial.facts
    if trial.continuations:
        return Reply(logprob_sums=[-1.0, -2.0], token_counts=[1, 1])
    if "image_answer" in facts:
        return f"#### {facts['image_answer']}"
    if "fields" in facts:
        return answering(trial, facts["labels"][next(iter(facts["fields"]))])
    return answering(trial, "ABC"[facts["gold"]] if "gold" in facts else facts["correct"])


def answering(trial, option):
    return Reply(option_logprobs={option: -0.01}) if trial.is_forced else option


@pytest.fixture
def flat_images(monkeypatch):
    """Each stimulus is one pixel of its own colour, which is quick to draw."""

    def render(stimulus):
        if stimulus.draw is sight.swatch:
            return sight.swatch(*stimulus.arguments)
        return Image.new("RGB", (1, 1), f"#{stimulus.recipe[:6]}")

    monkeypatch.setattr(Stimulus, "render", render)
