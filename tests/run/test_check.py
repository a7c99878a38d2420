import os
import subprocess
import sys

import pytest

from tests.loopback import Server, colour_in, completion, error
from vbias.cli import main
from vbias.io.config import dump_yaml
from vbias.run.check import examine, report


def pretend(sees=True, reads_system=True, logprobs=True, counts=True, constrains=True):
    def respond(call):
        *system, user = call.body["messages"]
        said = (sees and colour_in(call.body)) or "Paris"
        tokens = len(str([system * reads_system, user]).split()) if counts else None
        top = {"B": -0.1, "A": -3} if logprobs and call.body.get("logprobs") else None
        if "fruit" in user["content"]:
            said = '{"answer": "B"}' if constrains and "response_format" in call.body else "B"
        return completion(said, top=top, usage=(tokens, 1))

    return respond


def abilities(found):
    return {name: verdict.able for name, verdict in found.items()}


ALL = {"answers": True, "image": True, "system message": True, "probabilities": True}
ALL["forced answers"] = True


@pytest.mark.parametrize(
    ("server_lacks", "expected"),
    [
        ({}, {}),
        ({"sees": False}, {"image": False}),
        ({"reads_system": False}, {"system message": False}),
        ({"counts": False}, {"system message": None}),
        ({"logprobs": False}, {"probabilities": False, "forced answers": False}),
    ],
)
def test_each_silent_omission_of_a_server_is_found(server_lacks, expected):
    with Server(pretend(**server_lacks)) as server:
        server.hides_probes = server.names_colours = False
        assert abilities(examine(server.spec())) == ALL | {"likelihoods": False} | expected
    assert len(server.calls) == 12


@pytest.mark.parametrize(
    ("means", "server_lacks", "said"),
    [
        ("logprobs", {}, "yes from the first token: the options get 95% of"),
        ("logprobs", {"logprobs": False}, "no The server ignores `logprobs`"),
        ("choice", {}, "yes by a constrained choice"),
        ("choice", {"constrains": False}, "no The server ignores `response_format`"),
        ("none", {}, "no its server cannot force an answer"),
    ],
)
def test_it_says_whether_and_how_an_answer_is_forced(means, server_lacks, said):
    with Server(pretend(**server_lacks)) as server:
        text = " ".join(report(examine(server.spec(forced_answers=means))).split())
    assert f"forced answers {said}" in text


def test_a_refused_feature_gets_its_cure_and_the_rest_is_still_checked():
    def respond(call):
        return error(400, "Unknown name logprobs") if "logprobs" in call.body else pretend()(call)

    with Server(respond) as server:
        text = " ".join(report(examine(server.spec())).split())
    assert "Set `top_logprobs: 0`" in text
    assert "option probabilities no needs: probabilities" in text
    assert "generated answers yes" in text and "likelihood margins no" in text


def test_a_passing_fault_is_not_taken_for_a_lack():
    def respond(call):
        return error(503) if "logprobs" in call.body else pretend()(call)

    with Server(respond) as server:
        assert examine(server.spec())["probabilities"].able is None


@pytest.mark.parametrize(
    ("response", "status", "message"),
    [
        (completion("Paris"), 0, "What it can run"),
        (completion("", "length"), 1, "max_tokens: 4096"),
        (error(401, "Bad key"), 2, "refuses access"),
        (error(500, "Down"), 2, "500: Down"),
    ],
)
def test_the_exit_status_says_whether_it_answers(tmp_path, capsys, response, status, message):
    with Server(lambda call: response) as server:
        (tmp_path / "model.yaml").write_text(dump_yaml(server.model()))
        assert main(["check", str(tmp_path / "model.yaml")]) == status
    assert message in "".join(capsys.readouterr())
    assert len(server.calls) <= 6


@pytest.mark.slow
def test_a_real_vision_model_can_do_everything(smolvlm):
    assert abilities(examine(smolvlm)) == ALL | {"likelihoods": True}


@pytest.mark.slow
def test_a_downloaded_model_loads_without_waiting_for_a_dead_hub(smolvlm, dead_url):
    command = [sys.executable, "-m", "vbias", "check", "smolvlm-256m"]
    environment = {**os.environ, "HF_ENDPOINT": dead_url}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert "Retrying" not in done.stderr


@pytest.mark.slow
def test_a_real_text_model_lacks_only_images(smollm):
    assert abilities(examine(smollm)) == ALL | {"likelihoods": True, "image": False}
