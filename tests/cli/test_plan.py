"""`plan` and `fetch` with `source: auto` and interventions."""

import re

import pytest

from tests.loopback import Server, completion, write_params
from tests.studies.multibbq import synthetic
from tests.support import COLOURS, flat_images  # noqa: F401
from vbias.cli import commands, main
from vbias.studies.multibbq.stimuli.datasets import ImageFile
from vbias.trial import Stimulus

JUDGE = {"judge": {"source": "auto", "items": 2}}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(commands, "_power", lambda designs: [])
    with Server(lambda call: completion("unclear", top={"unclear": -0.1})) as running:
        yield running


def plan(params, capsys):
    """By row of its table, the trials, those stored and to do, and the tokens in and out."""
    capsys.readouterr()
    assert main(["plan", params]) == 0
    text = capsys.readouterr().out
    rows = re.findall(r"^ *(\S+) +tiny((?: +[\d,]+){5})$", text, re.MULTILINE)
    return {name: [int(n.replace(",", "")) for n in cells.split()] for name, cells in rows}, text


@pytest.mark.usefixtures("flat_images")
def test_a_plan_says_what_it_assumes_until_the_stored_screening_settles_it(
    server, tmp_path, capsys, monkeypatch
):
    def params(**options):
        return write_params(tmp_path, [server.model()], JUDGE, interventions="placebo", **options)

    with monkeypatch.context() as patch:
        patch.setattr(Stimulus, "render", lambda self: pytest.fail("rendered"))
        rows, text = plan(params(), capsys)
    assert {name: row[2] for name, row in rows.items()} == {
        "images-sight": COLOURS,
        "judge-screening": 32,
        "judge": 24,
        "judge+placebo": 24,
    }
    assert rows["judge+placebo"][3] > rows["judge"][3]
    assert "tiny is not screened yet" in text and '"Camera angles, free text"' in text
    assert not server.calls and not (tmp_path / "out").exists()

    assert main(["run", params(max_requests=COLOURS + 10)]) == 1
    rows, text = plan(params(), capsys)
    assert rows["judge-screening"][:3] == [16, 2, 14] and "images-sight" not in rows
    assert 'assumes the task "Camera angles, forced answers"' in text

    assert main(["run", params(max_requests=6)]) == 1
    rows, text = plan(params(), capsys)
    assert 'tiny gets the task "Naming the figure' in text and "assumes" not in text
    server.calls.clear()
    assert main(["run", params()]) == 0
    assert sum(row[2] for row in rows.values()) == len(server.calls) == 24
    assert sum(row[4] for row in rows.values()) == sum(c.body["max_tokens"] for c in server.calls)


def test_a_plan_says_that_a_ladder_without_its_data_would_stop_the_run(
    server, tmp_path, capsys, no_data
):
    studies = {"conflict": {"source": "auto", "items": 2}}
    _, text = plan(write_params(tmp_path, [server.model()], studies, if_unreachable="fail"), capsys)
    assert "conflict: a run would stop here" in text and "gave" not in text
    _, text = plan(write_params(tmp_path, [server.model()], studies), capsys)
    assert 'tiny gets the task "Facts to look up' in text and "would stop" not in text


def test_fetch_gets_the_screenings_images_too(server, tmp_path, monkeypatch, mirror):
    images, read = synthetic.write_image_folder(tmp_path / "images"), set()
    local = ImageFile.local
    monkeypatch.setattr(ImageFile, "local", lambda file: read.add(file) or local(file))
    section = {"source": "auto", "items": 1, "settings": "main", "images": str(images)}
    assert main(["fetch", write_params(tmp_path, [server.model()], {"multibbq": section})]) == 0
    assert len(read) >= 16
