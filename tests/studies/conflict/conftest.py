import json
from pathlib import Path

import pytest

import vbias
from tests.studies.conflict.observers import swatch
from vbias.studies.conflict import items


@pytest.fixture(scope="session")
def vectors():
    """Outputs of the authors' code."""
    return json.loads(Path(__file__).with_name("conflict.json").read_text("utf-8"))


@pytest.fixture(scope="session")
def authors_trials(mirror):
    return vbias.released("conflict", mirror)


@pytest.fixture
def quick_images(monkeypatch):
    """One distinct pixel for each stimulus, for scripted models, which do not look."""
    monkeypatch.setattr(items, "draw_problem", swatch)
