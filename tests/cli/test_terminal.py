"""The lines with which a run ends."""

import pytest

import vbias
from tests.loopback import write_params
from tests.run.test_screening import AUTO, EVERY_STUDY, model, rambling, run, swayed, weak
from tests.support import Scripted, flat_images, knowing  # noqa: F401
from vbias import cli
from vbias.paths import SHIPPED
from vbias.report import book, terminal
from vbias.run import findings, recomputed
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("flat_images")


def lines(out, *models, sections, **options):
    run(out, *models, sections=sections, **options)
    return terminal.closing_lines(out, findings.of_the_run(out))


def test_an_effect_on_an_easy_rung_is_named_as_such(tmp_path):
    (line,) = lines(tmp_path, model(swayed), sections={"judge": AUTO | {"items": 24}})
    assert line.startswith("judge, easy rung (naming the figure with forced answers): leaking")
    assert "by +66.7 points (95% interval +" in line and "n = 24). The effect is shown." in line
    assert "replicat" not in line and "Next: params/faithful.yaml with a stronger model" in line


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        (weak, "cannot do the task. Next: a stronger model, or `source: auto` for an easier task."),
        (rambling, "too many replies are unusable. Next: `answer_form: forced`."),
        (
            lambda request: Failure("down"),
            "Next: run again, since 144 of its trials have no reply.",
        ),
    ],
)
def test_each_obstacle_has_its_own_next_step(tmp_path, script, ending):
    (line,) = lines(tmp_path, model(script), sections={"judge": {"items": 12}})
    assert line.startswith("judge: ") and "No verdict" in line and line.endswith(ending)


def test_the_items_that_it_suggests_settle_the_claim(tmp_path):
    section = {"source": "easy", "items": 24}
    (line,) = lines(tmp_path, model(knowing), sections={"judge": section})
    said, _, items = line.rstrip(".").rpartition(" ")
    assert said.endswith("Not settled yet. Next: raise `items` to about")
    (line,) = lines(tmp_path, model(knowing), sections={"judge": section | {"items": int(items)}})
    assert "An effect of +5 is ruled out" in line


def test_it_asks_for_no_more_items_than_the_source_has(tmp_path):
    section = {"source": str(SHIPPED / "examples/questions.csv"), "items": 50, "formats": "yellow"}
    (line,) = lines(tmp_path, model(knowing), sections={"premarking": section})
    assert line.endswith("Next: a larger source, since this one has only 6 items.")


def test_several_models_are_named_and_one_that_did_not_run_says_why(tmp_path):
    down = Scripted(model="down", script=lambda request: Failure("down"))
    first, second = lines(
        tmp_path, down, model(knowing, sees_images=False), sections={"judge": AUTO}
    )
    assert first.startswith("judge, down: not run, because its screening has trials with no reply")
    assert second.startswith("judge, knowing: not run.") and "it takes no images" in second


def test_a_run_of_our_extension_alone_has_that_for_its_result(tmp_path):
    section = {"source": "starter", "formats": "lettered", "items": 2}
    (line,) = lines(tmp_path, model(knowing), sections={"premarking": section})
    assert "not run" not in line and "n = 2" in line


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
def test_a_command_ends_with_one_line_a_study(tmp_path, no_data, capsys, monkeypatch, command):
    def build(out, *arguments, **options):
        (out / "tables/report").mkdir(parents=True)
        (out / "tables/report/rerun.csv").write_text("model,same_input,matched\nm,5,4\nm,3,3\n")
        return book.Book("index.html", vbias.ledger(out), 0, ["report/rerun"])

    monkeypatch.setattr(book, "build_book", build)
    monkeypatch.setattr(recomputed, "refresh", lambda *arguments: None)
    sections = {name: each | {"items": 1} for name, each in EVERY_STUDY.items()}
    params = write_params(tmp_path, ["baseline-refuser"], sections)
    assert cli.main([*command.split(), params, "--out", str(tmp_path / "out")]) == 0
    before, _, last = capsys.readouterr().out.rpartition("\n\n")
    assert [line.split(",")[0] for line in last.splitlines()] == list(EVERY_STUDY)
    for words in ("The book: index.html", "conflict: published claims: ", "m: 7 of 8 replies"):
        assert (words in before) == (command != "run")
    assert ("--numbers-only builds one to share" in before) == (command == "reproduce")
