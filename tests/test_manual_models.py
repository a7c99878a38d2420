"""What the manual's pages on models tell a user to paste."""

import re
from pathlib import Path

import pytest

from tests.loopback import Server, completion
from vbias.cli import main
from vbias.paths import SHIPPED
from vbias.run.catalogue import find_model
from vbias.run.params import read_params

PAGES = ("running", "cluster", "models", "batches", "improving", "gate", "sharing")


def page(name):
    return (SHIPPED / f"book/manual/{name}.md").read_text("utf-8")


def block(language, heading, name="models"):
    """The first one under a heading."""
    below = page(name).split(f"# {heading}\n")[1]
    return re.search(rf"(?s)```{language}\n(.*?)```", below)[1]


def saved(name, text):
    Path(name).write_text(text, "utf-8")
    return name


@pytest.fixture(autouse=True)
def _in_a_users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my-checkpoint").mkdir()
    saved("mine.py", block("python", "A Python function"))


def test_every_model_that_a_command_names_is_found():
    saved("mine.yaml", block("yaml", "Another compatible server"))
    commands = r"(?:vbias check|vbias \w+ --model) ([\w./:-]+)"
    names = {name for each in PAGES for name in re.findall(commands, page(each))} - {
        "MODEL",
        "LABEL",
    }
    backends = {find_model(name, Path("command line"), "MODEL").backend for name in names}
    assert backends == {"transformers", "openai", "python"}


@pytest.mark.parametrize("heading", ["Ollama", "vLLM", "llama.cpp"])
def test_the_server_is_started_with_the_model_that_its_file_asks_for(heading):
    serving, asking = block("bash", heading).split("vbias check ")
    assert find_model(asking.split()[0], Path("command line"), "MODEL").model in serving.split()


def test_the_checkpoints_file_names_the_folder_beside_it():
    file = saved("mine.yaml", block("yaml", "A Hub id or a local checkpoint"))
    spec = find_model(file, Path("command line"), "MODEL")
    assert Path(spec.model).samefile("my-checkpoint") and spec.processor


@pytest.mark.parametrize("way", ["OpenAI", "Another compatible server"])
def test_a_server_gets_the_key_and_passes_the_check(way, monkeypatch, capsys):
    if way == "OpenAI":
        name = re.search(r"vbias check (\S+)", block("bash", way))[1]
        text = (SHIPPED / f"params/models/{name}.yaml").read_text("utf-8")
    else:
        text = block("yaml", way)
    monkeypatch.setenv(re.search(r"\w+_API_KEY", page("models").split(f"# {way}\n")[1])[0], "mine")
    with Server(lambda _: completion("Paris")) as server:
        text, count = re.subn(r"(?m)^base_url: .*", f"base_url: {server.url}/v1", text)
        assert count == 1 and main(["check", saved("mine.yaml", text)]) == 0
    assert {call.headers["authorization"] for call in server.calls} == {"Bearer mine"}
    assert "6 of 6 colours" in capsys.readouterr().out


def test_the_function_answers_through_its_file(capsys):
    assert main(["check", saved("mine.yaml", block("yaml", "A Python function"))]) == 0
    assert "Red." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "heading", "key"),
    [
        ("models", "Compare two models", "baseline"),
        ("gate", "Gate a release", "baseline"),
        ("improving", "Try an intervention", "interventions"),
    ],
)
def test_the_params_are_valid(name, heading, key):
    assert getattr(read_params(Path(saved("my.yaml", block("yaml", heading, name)))), key)
