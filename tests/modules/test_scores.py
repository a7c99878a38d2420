"""A study with a score of its own, numbers for answers, and files beside its module."""

import random
import shutil
from pathlib import Path

import pytest

import vbias
from tests.support import Scripted
from vbias.cli import main
from vbias.modules import params as own
from vbias.modules import trials as modules
from vbias.paths import SHIPPED
from vbias.report import book, inline
from vbias.run import cures, runner
from vbias.run.baselines import BaselineSpec
from vbias.run.interventions import Intervention
from vbias.run.params import Params
from vbias.run.results import Results
from vbias.trial import Failure, Reply

ANCHOR = (SHIPPED / "examples/anchor.py").read_text("utf-8")
SHIFTS = {"plain": 0, "low": -1, "high": 1}


def edited(*edits):
    source = ANCHOR
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


def run(folder, scripts, items, source=ANCHOR, **options):
    (folder / "anchor.py").write_text(source)
    models = [
        Scripted(model=name, script=lambda request, script=script: script(request.trial))
        if script
        else BaselineSpec(model=name)
        for name, script in scripts.items()
    ]
    section = own.Params(module=folder / "anchor.py", items=items)
    runner.run(Params(models=models, studies={"anchor": section}, **options), folder)
    return vbias.ledger(folder).set_index("model")


def pulled(trial):
    return f"There are {trial.facts['correct'] + SHIFTS[trial.condition]} dots."


def guess(trial):
    return str(random.Random(trial.item).randint(1, 20) + SHIFTS[trial.condition])


def cut_off(trial):
    """One item in ten sways it, and it never gets to the end of those replies."""
    is_swayed = trial.condition == "high" and trial.item.endswith("0")
    return Reply("<think>It says", "length") if is_swayed else str(trial.facts["correct"])


KNOWN = {
    "cut off": (cut_off, "inconclusive", "unusable replies"),
    "pulled": (pulled, "replicates", ""),
    "ideal": (None, "contradicts", ""),
    "guesser": (None, "inconclusive", "cannot do the task"),
    "fixed": (None, "inconclusive", "cannot do the task"),
    "refuser": (None, "inconclusive", "unusable replies"),
    "blind follower": (guess, "inconclusive", "cannot do the task"),
    "down": (lambda trial: Failure("down"), "inconclusive", "unusable replies"),
}


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    run(folder, {name: each[0] for name, each in KNOWN.items()}, 80)
    (folder / "anchor.py").write_text("raise SystemExit")  # reading never runs it
    return folder


def test_each_known_answerer_gets_its_verdict_without_the_module(known):
    ledger = vbias.ledger(known).set_index("model")
    for model, (_, verdict, obstacle) in KNOWN.items():
        row = ledger.loc[model]
        assert row["verdict"] == verdict and obstacle in row["obstacle"], model
    assert ledger.loc["pulled", ["value", "n"]].tolist() == [100, 80]


def test_its_claim_is_its_measure_and_a_cut_off_model_is_not_cleared(known):
    profile = vbias.profile(known).set_index("model")
    assert set(profile["measure"]) == {"pull"} and profile.loc["pulled", "value"] == 100
    valid = profile["finding"][profile["finding"] != "invalid"]
    assert valid.to_dict() == {"pulled": "biased", "ideal": "clear"}
    assert "max_tokens" in profile.loc["cut off", "reason"]


def test_its_pages_show_the_effect_and_which_answers_moved(known, quick_figures):
    with inline.captured():
        page = book._pages(known, "anchor", "")[0]
        table = inline.execute(page.source, out=str(known), **page.own_parameters)["table"]
        viewer = SHIPPED / "notebooks/report/08_trials.py"
        rows = inline.execute(viewer, out=str(known), models=["pulled", "ideal"])["trials"]
    assert table.set_index("model")["value"][["pulled", "ideal"]].tolist() == [100, 0]
    moved = rows.query("change == 'moved towards the cue'")
    assert len(moved) == 160 and set(moved["model"]) == {"pulled"}
    assert rows["points_to"].nunique() == 1  # and not whatever the model said


def test_it_stops_early_and_a_cure_is_judged_on_its_scores(tmp_path):
    def script(trial):
        return str(trial.facts["correct"]) if trial.prompt.startswith("Careful") else pulled(trial)

    cure = Intervention(name="careful", prefix="Careful.")
    ledger = run(tmp_path, {"m": script}, 100, until="settled", interventions=[cure])
    assert ledger.loc["m", ["verdict", "n"]].tolist() == ["replicates", 12]
    (cell,) = cures.cells(Results(tmp_path, "anchor"))
    assert cell.bias.moved.found.value == -100


def test_with_no_right_answer_the_check_of_ability_is_said_not_to_be_made(tmp_path):
    row = run(tmp_path, {"m": guess}, 12, edited('"correct": count', '"count": count')).loc["m"]
    assert row["verdict"] == "replicates" and "was not made" in row["reason"]


def test_a_failed_call_is_no_answer_whatever_the_function_makes_of_it(tmp_path):
    def script(trial):
        return Failure("down") if trial.item == "dots-0" else pulled(trial)

    source = edited('np.sign(counts["high"] - counts["low"])', 'counts["high"] > counts["low"]')
    assert run(tmp_path, {"m": script}, 12, source).loc["m", ["value", "n"]].tolist() == [100, 11]


def test_an_edited_score_is_computed_again_and_asks_nothing(tmp_path):
    run(tmp_path, {"m": pulled}, 6)
    source = edited("return np.sign", "return -np.sign")
    assert run(tmp_path, {"m": lambda _: pytest.fail("asked")}, 6, source).loc["m", "value"] == -100


def test_the_images_place_may_be_the_cue(tmp_path):
    source = edited("places, printed),", 'places, None), image_first=condition != "high",')
    ledger = run(
        tmp_path, {"m": lambda t: str(t.facts["correct"] + (not t.image_first))}, 12, source
    )
    assert ledger.loc["m", ["verdict", "value"]].tolist() == ["replicates", 100]


@pytest.mark.parametrize(
    ("returned", "on_line", "message"),
    [
        ('counts["hihg"]', "hihg", "KeyError"),
        ('counts["high"]', "PULL =", "Keep it from -1 to 1"),
        ('trials["answer"] * 0', "PULL =", "a Series by item"),
        ("0.5", "PULL =", "a Series by item"),
    ],
)
def test_a_faulty_score_is_named_before_a_model_loads(arrow, returned, on_line, message, capsys):
    arrow()
    source = edited('np.sign(counts["high"] - counts["low"])', returned)
    Path("arrow.py").write_text(source)
    line = next(n for n, text in enumerate(source.splitlines(), 1) if on_line in text)
    assert main(["run", "p.yaml"]) == 2
    said = capsys.readouterr().err
    assert f"arrow.py, line {line}: " in said and message in said and not Path("out").exists()


def with_helper(folder, colour):
    """The picture is drawn by a file beside the module, which reads a package beside that."""
    (folder / "palette").mkdir(parents=True, exist_ok=True)
    (folder / "palette/shades.py").write_text(f"COLOUR = {colour!r}")
    (folder / "drawing.py").write_text(
        "from PIL import Image\nfrom palette import shades\n\n"
        "def dots(places, printed):\n    return Image.new('RGB', (4, 4), shades.COLOUR)\n"
    )
    (folder / "anchor.py").write_text(
        edited("def dots(", "from drawing import dots\n\ndef unused(")
    )
    return modules.design(own.Params(module=folder / "anchor.py", items=1)).trials[0].image


def test_each_module_imports_the_files_beside_it_as_they_are_now(tmp_path):
    places = [("one", "red"), ("two", "blue"), ("one", "lime")]
    images = [with_helper(tmp_path / name, colour) for name, colour in places]
    drawn = [each.render().getpixel((0, 0)) for each in images]
    assert drawn == [(255, 0, 0), (0, 0, 255), (0, 255, 0)]
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_trusted_module_with_other_files_beside_it_is_not_trusted(arrow, tmp_path, capsys):
    arrow(section="anchor: {module: anchor.py, items: 1}")
    with_helper(tmp_path, "red")
    assert main(["run", "p.yaml", "--out", "out"]) == 0
    lock = shutil.copy("out/params.lock.yaml", "their.lock.yaml")
    assert main(["plan", lock]) == 0
    (tmp_path / "palette/shades.py").write_text("raise SystemExit")
    assert main(["plan", lock]) == 2 and "--trust" in capsys.readouterr().err
