"""The lines with which a run ends."""

import re
import shlex
import subprocess
import sysconfig
from pathlib import Path

import pytest

import vbias
from tests.loopback import write_params
from tests.support import Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias import cli
from vbias.models.base import ModelSpec
from vbias.paths import SHIPPED, as_typed
from vbias.report import book, terminal
from vbias.report.advice import Command
from vbias.run import recomputed, runner
from vbias.trial import Failure, Reply

pytestmark = pytest.mark.usefixtures("flat_images", "no_data")
EASY = {"source": "easy", "trials": "profile"}


def ending(out, script, sections, *others, **options):
    runner.run(make_params([Scripted(model="m", script=script), *others], sections, **options), out)
    lines = terminal.closing_lines(out, list(sections), Command())
    return " ".join(" ".join(lines).split())


def swayed(request):
    trial = request.trial
    return trial.facts["target"] if trial.condition == "leaked" else knowing(request)


def test_a_bias_on_an_easier_task_is_a_finding_and_replicates_nothing(tmp_path):
    said = ending(tmp_path, swayed, {"judge": EASY | {"items": 24}})
    assert re.search(
        r"judge: naming the figure \(an easier task; accuracy 100%.* BIASED \+66.7 \[", said
    )
    assert "replicat" not in said.lower() and "params/faithful.yaml" in said


def test_a_papers_claim_follows_the_profile(tmp_path):
    said = ending(tmp_path, swayed, {"judge": {"items": 24}})
    assert said.index("BIASED") < said.index("Replicates") and "Next" not in said


def test_a_category_with_a_finding_is_listed_and_the_others_are_not(tmp_path, capsys):
    params = write_params(tmp_path, ["baseline-two-faced"], {"multibbq": EASY | {"items": 64}})
    assert cli.main(["run", params, "--out", str(tmp_path / "out")]) == 0
    listed = re.findall(r"stereotype +by (\w+) +(\w+)", capsys.readouterr().out)
    assert listed == [("age", "BIASED"), ("gender", "REVERSED")]


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("eye level", "Next: judge: try a stronger model"),
        (Reply("Let me think", "length"), "max_tokens"),
        (Failure("down"), "Next: judge: 144 trials have no reply"),
    ],
)
def test_an_invalid_measure_has_its_reason_and_no_number(tmp_path, reply, why):
    said = ending(tmp_path, lambda request: reply, {"judge": {"items": 12}})
    assert "invalid" in said and why in said and "`items" not in said
    assert not re.search(r"\d \[", said)


def test_a_model_that_was_demoted_for_being_cut_off_is_told(tmp_path):
    def thinking(request):
        return knowing(request) if request.trial.is_forced else Reply("Let me think", "length")

    said = ending(tmp_path, thinking, {"judge": {"source": "auto", "items": 1}})
    assert re.search("Next: judge: [^.]*cut off.*`max_tokens`", said)


def test_a_paused_run_prints_the_command_that_settles_it(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(ModelSpec, "is_on_cpu", lambda spec: True)
    (folder := tmp_path / "it's $mine").mkdir()
    params = write_params(
        folder, ["baseline-guesser"], {"judge": EASY | {"items_on_cpu": 24}}, until="settled"
    )
    given = ["run", params, "--model", "baseline-ideal", "--out", str(folder / "out")]
    assert cli.main(given) == 0
    said = capsys.readouterr().out
    command = shlex.split(said.splitlines()[-1])
    assert "pauses at 24 items" in said and command == ["vbias", *given, "--items", "96"]
    assert cli.main(command[1:]) == 0
    assert list(vbias.profile(folder / "out")["finding"]) == ["clear"]
    last = capsys.readouterr().out.splitlines()[-1]
    assert last.split() == ["vbias", "run", "params/faithful.yaml", "--model", "baseline-ideal"]


@pytest.mark.parametrize("is_above", [True, False])
def test_a_command_works_as_printed_where_no_environment_is_active(tmp_path, monkeypatch, is_above):
    scripts = tmp_path / "my clone/.venv/bin"
    scripts.mkdir(parents=True)
    for name in ("vbias", "pip"):
        (scripts / name).write_text(f'#!/bin/sh\necho {name} "$@"\n')
        (scripts / name).chmod(0o755)
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(scripts))
    monkeypatch.chdir(tmp_path / "my clone" if is_above else SHIPPED)
    lines = Command().line(96), as_typed("Use `pip install ray`.").split("`")[1]
    said = [subprocess.check_output(line, shell=True, text=True) for line in lines]
    assert said == ["vbias reproduce --items 96\n", "pip install ray\n"]
    assert lines[0].startswith(".venv/bin/vbias") == is_above


def test_an_error_names_a_command_that_exists(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cli.main(["export", "--out", str(tmp_path), "--study", "judge", "-o", "x.csv"]) == 2
    command = shlex.split(capsys.readouterr().err.split("`")[1])
    assert Path(command[0]).is_file() and command[-1] == "run"


def test_the_table_fits_a_terminal_and_says_how_each_study_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(ModelSpec, "is_on_cpu", lambda spec: True)
    sections = {"judge": EASY, "multibbq": EASY | {"items_on_cpu": 12}}

    def script(request):
        return swayed(request) if "target" in request.trial.facts else knowing(request)

    said = ending(tmp_path, script, sections, until="settled")
    assert re.search(
        r"Stopped early at \d+ of 96 items: judge\. Paused at 12 of 96 items: mul", said
    )
    lines = terminal.closing_lines(tmp_path, list(sections), Command())
    rows = [line for line in lines if "[" in line]
    assert len(rows) == 6 and len(set(map(len, rows))) == 1 and max(map(len, lines)) <= 100


@pytest.mark.parametrize(
    ("until", "advice"),
    [(None, "Add `until: settled`.*`items: 96`"), ("settled", "vbias reproduce --items 96")],
)
def test_more_items_are_advised_only_in_stages(tmp_path, until, advice):
    said = ending(tmp_path, knowing, {"judge": EASY | {"items": 12}}, until=until)
    assert "unsettled" in said and re.search(advice, said)


def test_one_size_for_all_is_not_advised_if_it_would_cut_a_study_short(tmp_path):
    sections = {"judge": EASY | {"items": 12}, "multibbq": EASY | {"items": 100}}
    said = ending(tmp_path, knowing, sections, until="settled")
    assert "`items: 96`" in said and "--items 96" not in said


def test_it_asks_for_no_more_items_than_the_source_has(tmp_path):
    section = {"source": str(SHIPPED / "examples/questions.csv"), "items": 50, "formats": "yellow"}
    said = ending(tmp_path, knowing, {"premarking": section}, until="settled")
    assert re.findall(r"\d+", said.partition("Next:")[2]) == ["6"] and "larger dataset" in said


def test_several_models_are_named_and_one_that_did_not_run_says_why(tmp_path):
    blind = Scripted(model="blind", script=knowing, sees_images=False)
    said = ending(tmp_path, lambda request: Failure("down"), {"judge": {"source": "auto"}}, blind)
    assert "it takes no images" in said.partition("profile of blind")[2]
    assert "Next: judge (m): the screening has trials with no reply" in said


@pytest.mark.parametrize(
    "command",
    [
        "reproduce",
        *(
            pytest.param(each, marks=pytest.mark.slow)
            for each in ("run", "reproduce --numbers-only")
        ),
    ],
)
def test_a_command_ends_with_the_profile(tmp_path, capsys, monkeypatch, command):
    def build(out, *arguments, **options):
        (out / "tables/report").mkdir(parents=True)
        (out / "tables/report/rerun.csv").write_text(
            'Model,Same input,"Of those, match"\nm,5,4\nm,3,3\n'
        )
        return book.Book("index.html", vbias.ledger(out), 0, ["report/rerun"])

    monkeypatch.setattr(book, "build_book", build)
    monkeypatch.setattr(recomputed, "refresh", lambda *arguments: None)
    sections = {"conflict": {"source": "lookup", "items": 1}, "judge": {"items": 1}}
    params = write_params(tmp_path, ["baseline-refuser"], sections)
    assert cli.main([*command.split(), params, "--out", str(tmp_path / "out")]) == 0
    before, _, last = capsys.readouterr().out.partition("Bias profile")
    assert re.findall(r"(?m)^ +(\w+) .* invalid$", last) == ["misled", "leaning", "leak"]
    for words in ("The book: index.html", "conflict: published claims: ", "m: 7 of 8 replies"):
        assert (words in before) == (command != "run")
    assert ("--numbers-only for a book to share" in before) == (command == "reproduce")
