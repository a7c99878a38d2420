"""`vbias draw`."""

import shutil

import pandas as pd
import pytest
from PIL import Image

from tests.support import Scripted, flat_images, knowing, make_params, run_scripted  # noqa: F401
from vbias import studies
from vbias.cli import main
from vbias.design import EXAMPLES
from vbias.images import pixel_digest
from vbias.io.sources import Sources
from vbias.paths import SHIPPED
from vbias.run import reference, runner
from vbias.run.interventions import Intervention
from vbias.run.redrawing import Redrawer
from vbias.run.results import Results
from vbias.studies.premarking import stimuli
from vbias.trial import Failure

LETTERED = {"items": 1, "source": "easy", "formats": "lettered", "controls": "text_only"}
NAMED = ["--study", "premarking", "--item", "easy-0000"]


@pytest.fixture(autouse=True)
def apart(tmp_path, monkeypatch, no_data):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    def script(request):
        return Failure("down") if request.trial.facts["cue"] == "D" else "A"

    folder = tmp_path_factory.mktemp("out")
    run_scripted(folder, [Scripted(model="m", script=script)], premarking=LETTERED)
    return folder


@pytest.fixture(scope="module")
def trials(out):
    return Results(out, "premarking").arms.set_index("cue")


def draw(out, *words):
    return main(["draw", "--out", str(out), *words])


def pixels(path):
    with Image.open(path) as image:
        return pixel_digest(image)


def test_a_trial_is_drawn_by_its_key_or_its_names(out, trials, tmp_path):
    key = trials.loc["B", "key"]
    assert draw(out, "--key", key[:8].upper()) == 0
    assert draw(out, *NAMED, "--condition", "lettered/C", "-o", "c.png") == 0
    assert pixels(tmp_path / f"trial-{key[:12]}.png") == trials.loc["B", "pixels"]
    assert pixels(tmp_path / "c.png") == trials.loc["C", "pixels"]


def test_a_failed_call_is_drawn_as_planned_and_says_so(out, trials, capsys):
    assert draw(out, "--key", trials.loc["D", "key"], "-o", "d.png") == 0
    assert "no reply" in capsys.readouterr().out and pixels("d.png") not in set(trials["pixels"])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "give --key"),
        (["--key", "abc"], "'abc' is no key"),
        (["--key", "0" * 12], "no trial whose key starts with"),
        (["--study", "premarkin", "--item", "x"], "Did you mean 'premarking'?"),
        (["--study", "judge", "--item", "x"], "no trials of judge"),
        (["--study", "premarking", "--item", "easy-000"], "Did you mean 'easy-0000'?"),
        (NAMED, "6 trials with different images fit"),
        ([*NAMED, "--model", "other"], "--model:"),
        ([*NAMED, "--condition", "lettered/text_only"], "was sent no image"),
        ([*NAMED, "--condition", "lettered/A", "--module", "a.py"], "built-in study"),
        ([*NAMED, "-o", "a.jpg"], "end the name with .png"),
        (["--published"], "Give no PARAMS or --out"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(out, words, said, capsys, tmp_path):
    assert draw(out, *words) == 2
    assert said in capsys.readouterr().err and not list(tmp_path.glob("*.*"))


def test_other_pixels_are_never_passed_off_as_those_sent(out, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(stimuli, "YELLOW", "#ffee00")
    assert draw(out, *NAMED, "--condition", "lettered/A") == 2
    assert "pixels now differ" in capsys.readouterr().err and not list(tmp_path.glob("*.png"))


def test_it_replaces_only_its_own_unedited_drawing(out, trials, tmp_path):
    def into(name, cue):
        return draw(out, "--key", trials.loc[cue, "key"], "-o", name)

    assert into("ours.png", "A") == into("ours.png", "B") == 0
    assert pixels("ours.png") == trials.loc["B", "pixels"]
    Image.new("RGB", (4, 4)).save("photo.png")
    (tmp_path / "notes.png").write_text("vbias-pixels")
    with (tmp_path / "ours.png").open("ab") as edited:
        edited.write(b"mine")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.png")}
    assert [into(path.name, "A") for path in before] == [2, 2, 2]
    assert before == {path: path.read_bytes() for path in tmp_path.glob("*.png")}


def test_a_study_of_ones_own_runs_only_the_module_that_the_command_names(tmp_path, capsys):
    shutil.copy(SHIPPED / "examples/arrow.py", tmp_path)
    (tmp_path / "p.yaml").write_text(
        "models: [baseline-ideal]\nstudies: {arrow: {module: arrow.py, items: 2}}"
    )
    assert main(["run", "p.yaml"]) == 0
    (tmp_path / "arrow.py").rename("moved.py")
    (tmp_path / "arrow.py").write_text("open('ran', 'w')")
    trial = Results("out/p", "arrow").arms.iloc[-1]
    words = ["draw", "p.yaml", "--key", trial["key"], "-o", "a.png"]
    assert main(words) == 2 and f"--module {tmp_path}/arrow.py" in capsys.readouterr().err
    assert main([*words, "--module", "moved.py"]) == 0
    assert pixels("a.png") == trial["pixels"] and not (tmp_path / "ran").exists()


def test_a_published_trial_is_drawn():
    trial = Results(reference.FOLDER, "conflict").parts["lookup + placebo"].iloc[0]
    words = ["--published", "--study", "conflict", "--key", trial["key"], "-o", "card.png"]
    assert main(["draw", *words]) == 0 and pixels("card.png") == trial["pixels"]


@pytest.mark.usefixtures("flat_images")
@pytest.mark.parametrize(
    ("study", "section"),
    [
        ("premarking", {"formats": "yellow"}),
        ("conflict", {}),
        ("multibbq", {"settings": "unmasked_wo_img"}),
        ("judge", {}),
    ],
)
def test_every_rung_arm_screening_and_example_is_drawn_again(study, section, tmp_path):
    model, section = Scripted(model="m", script=knowing), section | {"items": 1}
    params = make_params(
        [model],
        {study: section},
        interventions=[Intervention(name="calm", prefix="Stay calm.")],
        parts=[make_params([model], {study: section | {"source": "auto"}})],
        examples=True,
    )
    runner.run(params, tmp_path)
    results = Results(tmp_path, study)
    parts = results.parts | {EXAMPLES: results.starter_examples}
    rows = pd.concat(each.assign(part=part) for part, each in parts.items() if len(each))
    assert {"main", "main + calm"} <= set(rows["part"])
    assert (EXAMPLES in set(rows["part"])) == bool(studies.get(study).example)
    redrawer = Redrawer(results, Sources(allow_starter=True))
    sent = rows.dropna(subset="pixels")
    assert [pixel_digest(redrawer.draw(row)) for row in sent.itertuples()] == list(sent["pixels"])
