import json
from pathlib import Path

import pytest
from PIL import Image

import vbias
from vbias.studies.conflict import items


@pytest.fixture(scope="session")
def vectors():
    """Outputs of the authors' code."""
    return json.loads(Path(__file__).with_name("conflict.json").read_text("utf-8"))


@pytest.fixture(scope="session")
def authors_trials(mirror):
    return vbias.released("conflict", mirror)


def _swatch(question, level, seed):
    return Image.new("RGB", (1, 1), (level, *divmod(seed, 256)))


@pytest.fixture
def quick_images(monkeypatch):
    """One distinct pixel for each stimulus, for scripted models, which do not look."""
    monkeypatch.setattr(items, "draw_problem", _swatch)
