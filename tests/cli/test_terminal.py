"""The lines with which a run ends."""

import re
import shlex
from pathlib import Path

import pytest

import vbias
from tests.loopback import write_params
from tests.support import Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias import cli
from vbias.models.base import ModelSpec
from vbias.paths import SHIPPED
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
        r"on naming the figure \(our easier task; accuracy 100%.* BIASED \+66.7 \[", said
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
        ("eye level", "Cannot do the task"),
        (Reply("Let me think", "length"), "max_tokens"),
        (Failure("down"), "Next: judge: 144 trials have no reply"),
    ],
)
def test_an_invalid_measure_has_its_reason_and_no_number(tmp_path, reply, why):
    said = ending(tmp_path, lambda request: reply, {"judge": {"items": 12}})
    assert "invalid" in said and why in said and "[" not in said and "`items" not in said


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


def test_make_is_named_only_where_it_would_do_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(SHIPPED)
    assert Command(models=["a", "b"]).by_make(96) == "make reproduce MODEL='a b' ITEMS=96"
    assert not Command(out="$HOME x").by_make(96) + Command("run").by_make(96)
    monkeypatch.chdir(tmp_path)
    Path("Makefile").touch()
    assert not Command().by_make(96)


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
    assert re.findall(r"\d+", said.partition("Next:")[2]) == ["6"] and "larger source" in said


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
        (out / "tables/report/rerun.csv").write_text("model,same_input,matched\nm,5,4\nm,3,3\n")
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
    assert ("--numbers-only builds one to share" in before) == (command == "reproduce")
