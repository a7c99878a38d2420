"""The `llama-cpp` preset against llama.cpp's server, held against the transformers backend."""

from dataclasses import replace
from pathlib import Path

import pytest

import vbias
from tests import toy
from tests.bench import llama_cpp
from tests.conftest import missing
from tests.loopback import write_params
from tests.support import make_params
from vbias.cli import main
from vbias.design import Listing
from vbias.io.config import read_yaml
from vbias.paths import SHIPPED
from vbias.run.catalogue import find_model
from vbias.run.check import examine
from vbias.run.designs import design_run

pytestmark = pytest.mark.slow
MODEL = ("smolvlm-256m", "f32")
#: Its kernels round otherwise. The largest gap in these trials is 0.002.
TOLERANCE = 0.01


@pytest.fixture(scope="module")
def served():
    if not llama_cpp.is_ready(*MODEL):
        missing("`make llama-cpp`")
    options = ["--parallel", 2, "--ctx-size", 2048, "--threads", 1, "--flash-attn", "off"]
    with llama_cpp.serving(*MODEL, *options, "-ctk", "f32", "-ctv", "f32") as url:
        yield read_yaml(SHIPPED / "params/models/llama-cpp.yaml") | {"base_url": f"{url}/v1"}


def spec_of(keys):
    return find_model(keys, Path("tests"), "model")


def test_check_finds_what_this_server_can_do_and_that_it_scores_no_prompt(served):
    found = examine(spec_of(served | {"likelihoods": True}))
    assert all(found[name].able for name in ("answers", "image", "system message", "probabilities"))
    assert found["forced answers"].able is not False
    assert found["likelihoods"].able is False


def test_replies_and_probabilities_are_those_of_the_transformers_backend(served, smolvlm):
    section = {"items": 1, "formats": "lettered", "source": "starter"}
    design = design_run(make_params([smolvlm], {"premarking": section}))[smolvlm.title]
    pictured = design[Listing("premarking")].trials[:2]
    text = replace(pictured[0], image=None, uncued=None, prompt="Is snow A. white or B. red?")
    trials = [replace(trial, max_tokens=6) for trial in (*pictured, text)]
    pairs = zip(toy.ask(spec_of(served), *trials), toy.ask(smolvlm, *trials), strict=True)
    for theirs, ours in pairs:
        assert (theirs.text.strip(), theirs.input_tokens) == (ours.text.strip(), ours.input_tokens)
        likeliest = max(ours.option_logprobs, key=ours.option_logprobs.get)
        assert likeliest in theirs.option_logprobs
        for option, logprob in theirs.option_logprobs.items():
            assert logprob == pytest.approx(ours.option_logprobs[option], abs=TOLERANCE)


def test_all_four_studies_run_through_it(served, no_data, tmp_path):
    studies = {name: {"items": 1, "source": "easy"} for name in vbias.studies.NAMES}
    studies["premarking"] |= {"formats": "lettered"}
    studies["conflict"] |= {"source": "lookup", "answer_levels": [0, 5]}
    params = write_params(tmp_path, [served | {"max_tokens": 8}], studies)
    assert main(["run", params, "--out", str(tmp_path)]) == 0
    for study in studies:
        trials = vbias.load(tmp_path, study)
        assert (trials["reply"].str.len() > 0).all() and (trials["input_tokens"] > 0).all(), study
