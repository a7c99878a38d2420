"""`parts` and `examples` in a params file."""

import pytest

import vbias
from tests.loopback import Server, write_params
from vbias.cli import main
from vbias.run.results import Results

pytestmark = pytest.mark.usefixtures("no_data")
BLANK, TEXT = {"items": 3, "settings": "unmasked_wo_img"}, {"items": 1, "settings": "llm"}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server() as running:
        yield running


def sizes(out):
    return vbias.load(out, "multibbq").groupby(["model", "setting"])["item"].nunique().to_dict()


@pytest.fixture
def three_parts(server, tmp_path):
    overlapping = {"items": 2, "settings": "llm, unmasked_wo_img"}
    parts = [
        {"studies": {"multibbq": overlapping}},
        {"models": [server.model(model="small")], "studies": {"multibbq": TEXT}},
    ]
    return write_params(tmp_path, [server.model()], {"multibbq": BLANK}, parts=parts)


def test_each_model_runs_its_parts_and_no_trial_counts_twice(three_parts, server, tmp_path):
    assert main(["run", three_parts]) == 0
    out = tmp_path / "out/params"
    assert sizes(out) == {("tiny", "unmasked_wo_img"): 3, ("tiny", "llm"): 2, ("small", "llm"): 1}
    assert len(vbias.load(out, "multibbq")) == len(server.calls) == 4 * (3 + 2 + 1)
    lock = (out / "params.lock.yaml").read_text("utf-8")
    assert main(["run", str(out / "params.lock.yaml")]) == 0
    assert (len(server.calls), (out / "params.lock.yaml").read_text("utf-8")) == (24, lock)


def test_a_swapped_model_replaces_every_model_of_the_file(three_parts, server, tmp_path):
    (tmp_path / "mine.yaml").write_text(f"backend: openai\nmodel: m\nbase_url: {server.url}")
    assert main(["run", three_parts, "--model", "mine.yaml"]) == 0
    assert sizes(tmp_path / "out/params") == {("mine", "unmasked_wo_img"): 3, ("mine", "llm"): 2}


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"studies": {"premarking": {"prompt": "haiku"}}}, "differently from an earlier section"),
        ({"studies": {"premarking": {"source": "own.csv"}}}, "never pooled"),
        ({"studies": {"judge": {}}}, "parts.0.studies: 'judge' is not in the main"),
        ({"studies": {"premarking": {"itmes": 2}}}, "parts.0.studies.premarking: unknown key"),
        ({"models": ["nobody"], "studies": ["premarking"]}, "parts.0.models.0: unknown model"),
        ({"models": [{"model": "a/b", "label": "tiny"}], "studies": ["premarking"]}, "Relabel"),
    ],
)
def test_a_faulty_part_is_refused_before_any_request(part, cause, server, tmp_path, capsys):
    (tmp_path / "own.csv").write_text("question,A,B,answer\nWhich?,this,that,A")
    assert main(["run", write_params(tmp_path, [server.model()], parts=[part])]) == 2
    assert cause in capsys.readouterr().err
    assert not server.calls


def test_examples_are_stored_apart_from_the_results(server, tmp_path):
    out = tmp_path / "out/params"
    for examples in (True, False):
        params = write_params(tmp_path, [server.model()], {"multibbq": TEXT}, examples=examples)
        assert main(["run", params]) == 0
        results = Results(out, "multibbq")
        assert len(results.trials) == 4 and not results.on_starter_set
        assert len(results.starter_examples) == 14 * examples
