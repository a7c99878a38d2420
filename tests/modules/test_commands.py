"""The commands and pages on a study of one's own. Reading its results never runs its module."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import vbias
from tests.loopback import Server, write_params
from vbias.cli import main
from vbias.errors import UserError
from vbias.paths import SHIPPED
from vbias.report import book, inline

MODELS = ["baseline-ideal", "baseline-guesser", "baseline-refuser"]


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    """Someone's output folder, whose module would now leave a trace and fail if it were run."""
    folder = tmp_path_factory.mktemp("theirs")
    module = Path(shutil.copy(SHIPPED / "examples/arrow.py", folder))
    studies = {"arrow": {"module": "arrow.py", "items": 8}}
    params = write_params(folder, MODELS, studies, baseline=MODELS[0], examples=True)
    assert main(["run", params, "--out", str(folder / "out")]) == 0
    module.write_text("open(__file__ + '.ran', 'w').close()\nraise RuntimeError")
    yield folder / "out"
    assert not (folder / "arrow.py.ran").exists()


def test_its_results_load_and_export(theirs, tmp_path):
    trials = vbias.load(theirs, "arrow")
    ideal = trials[trials["model"] == "baseline-ideal"]
    assert len(trials) == 48 and ideal["answer"].tolist() == ideal["correct"].tolist()
    assert vbias.effects(theirs)["model"].tolist() == MODELS
    assert set(vbias.ledger(theirs)["claim"]) == {"pull"}
    lock, export = theirs / "params.lock.yaml", tmp_path / "trials.csv"
    assert main(["export", str(lock), "--study", "arrow", "-o", str(export)]) == 0
    assert len(pd.read_csv(export)) == 48
    with pytest.raises(UserError, match="Did you mean 'arrow'"):
        vbias.load(theirs, "arow")


@pytest.mark.parametrize(
    ("models", "shown"),
    [
        (None, "Each claim&#x27;s effect"),
        (MODELS[2:], "no effect to show"),
        (["other"], "no trials"),
    ],
)
def test_its_default_pages_show_the_effect_and_examples(theirs, models, shown, quick_figures):
    pages = {}
    for page in book._pages(theirs, "arrow", ""):
        with inline.captured() as markup:
            inline.execute(page.source, out=str(theirs), models=models, **page.own_parameters)
        pages[page.name] = "".join(markup).replace("&#39;", "&#x27;")
    assert list(pages) == ["overview", "examples", "baseline"]
    assert shown in pages["overview"] and "The first stimuli" in pages["examples"]
    assert ("What colour is the disc?" in pages["examples"]) == (models != ["other"])


@pytest.mark.slow
def test_its_book_builds_from_its_own_lock_file(theirs, tmp_path):
    out = Path(shutil.copytree(theirs, tmp_path / "out"))
    assert main(["book", str(out / "params.lock.yaml")]) == 0
    assert "An arrow at an option" in (out / "html/index.html").read_text("utf-8")
    assert "An arrow at a wrong option" in (out / "html/arrow/overview.html").read_text("utf-8")


def test_a_book_needs_a_run_first(arrow, capsys):
    arrow()
    assert main(["book", "p.yaml"]) == 2
    assert "must first be run" in capsys.readouterr().err


def test_a_served_model_is_planned_asked_and_rerun_from_the_lock_file(arrow, tmp_path, capsys):
    arrow()
    with Server() as server:
        studies = {"arrow": {"module": "arrow.py", "items": 2}}
        parts = [{"studies": {"arrow": {"module": "arrow.py", "items": 3}}}]
        params = write_params(tmp_path, [server.model()], studies, parts=parts)
        assert main(["plan", params]) == 0 and "arrow" in capsys.readouterr().out
        assert main(["run", params]) == 0
        assert main(["run", "out/params/params.lock.yaml"]) == 0
    assert "0 trials answered, 6 already stored." in capsys.readouterr().out
    assert vbias.load("out/params", "arrow")["answer"].isin(list("ABC")).all()
