"""Mistakes in a module or its section, and what makes its stimuli be drawn again."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import vbias
from tests.support import COLOURS, Scripted
from vbias import digest
from vbias.cli import main
from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.modules import params, trials
from vbias.run import runner
from vbias.run import store as stores
from vbias.run.baselines import BaselineSpec
from vbias.run.params import Params

DRAWN = "Stimulus(card, texts[LETTERS.index(correct)], texts, arrow_at)"
#: The edit, a text on the line that is named, and a part of the message.
MISTAKES = {
    "syntax": (("def trials():", "def trials()"), "def trials", "not valid Python"),
    "no study": (("STUDY =", "STUDI ="), None, "defines no STUDY"),
    "not a study": (("STUDY = Study", "STUDY = dict"), "STUDY", "no vbias.Study"),
    "import": (("import random", "import neighbour"), "neighbour", "Install it"),
    "exit": (("import random", "raise SystemExit"), "SystemExit", "SystemExit"),
    "in trials": (("chances.shuffle(cards)", "1 / 0"), "1 / 0", "ZeroDivisionError"),
    "in drawing": (("210), colour", "210), 'reed'"), "reed", "unknown color"),
    "no picture": (("return image", "return"), "def card", "returns no image"),
    "field": (("counts=", "count="), "PULL =", "unexpected keyword argument 'count'"),
    "one arm": (('cued="arrow"', 'cued="plain"'), '"pull"', "Name two"),
    "claim twice": (("[PULL]", "[PULL, PULL]"), "STUDY", "two claims have one name"),
    "condition": (('cued="arrow"', 'cued="arow"'), '"pull"', "Did you mean 'arrow'?"),
    "fact": (('counts="pointed_at"', 'counts="pointed"'), '"pull"', "mean 'pointed_at'?"),
    "no key": (('"correct": correct, ', ""), '"pull"', "needs the fact 'correct'"),
    "one key": (('"correct": correct', '"correct": "A"'), '"pull"', "always correct"),
    "twice": (('f"disc-{number}"', '"disc"'), "yield", "comes twice"),
    "apart": (("disc-{number}", "disc-{number % 2}"), "yield", "together"),
    "column": (('"option_texts"', '"model"'), "yield", "name of a column"),
    "internal": (("options=LETTERS", "options=LETTERS, repeat=1"), "yield", "is internal"),
    "options": (("options=LETTERS", 'options="ABC"'), "yield", "different `options`"),
    "unseeded": (("Random(0)", "Random()"), "def trials", "Seed its chances"),
    "unseeded drawing": (
        ("(512, 512), ", "(512, 512), random.getrandbits(24) or "),
        "def card",
        "Seed",
    ),
    "study's internals": (("claims=[PULL]", "claims=[PULL], unit='x'"), "STUDY", "is internal"),
    "no list": (("[PULL]", "PULL"), "STUDY", "as a list"),
    "called": (("trials=trials", "trials=trials()"), "STUDY", "without calling"),
    "smallest": (("counts=", "smallest=0, counts="), "STUDY", "Claim smallest"),
    "both ways": (("counts=", "score=len, counts="), '"pull"', "not both"),
    "neither way": (('counts="pointed_at",', ""), '"pull"', "all of `cued`"),
    "number": (("options=LETTERS", 'options=LETTERS, answer="number"'), "yield", "no `options`"),
    "lambda": (("Stimulus(card,", "Stimulus(lambda *a: card(*a),"), "yield", "top of a file"),
    "object": (("texts, arrow_at),", "texts, chances),"), "yield", "is given a Random"),
    "not a trial": (("yield Trial(", "yield dict("), "yield", "Yield each Trial"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_with_its_line_before_a_model_loads(arrow, mistake, capsys, monkeypatch):
    edit, on_line, message = MISTAKES[mistake]
    lines = enumerate(arrow(*edit).splitlines(), 1)
    place = next((f", line {n}" for n, line in lines if on_line and on_line in line), "")
    monkeypatch.setattr(BaselineSpec, "open", lambda spec: pytest.fail("a model was loaded"))
    assert main(["run", "p.yaml"]) == 2
    said = capsys.readouterr().err
    assert f"arrow.py{place}: " in said and message in said
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("judge: {module: arrow.py}", "p.yaml: studies: 'judge' is a built-in study"),
        ("../up: {module: arrow.py}", "no safe file name"),
        ("report: {module: arrow.py}", "Choose another name"),
        ("arrow: {items: 2}", "needs a `module`"),
        ("arrow: {module: p.yaml}", "studies.arrow.module: name a Python file"),
        ("arrow: {module: gone.py}", "gone.py does not exist"),
        ("arrow: {module: arrow.py, item: 2}", "Did you mean 'items'?"),
        (
            "arrow: {module: arrow.py}\nparts: {studies: {arrow: {module: b.py}}}",
            "`studies`' module",
        ),
    ],
)
def test_a_mistake_in_its_section_is_named(arrow, section, message, capsys):
    arrow(section=section)
    assert main(["plan", "p.yaml"]) == 2
    assert message in capsys.readouterr().err


def first_stimulus():
    return trials.design(params.Params(module="arrow.py", items=1)).trials[0].image


def test_an_edit_asks_again_only_what_it_changed(arrow, capsys):
    for edit, answered, stored in [
        ((), COLOURS + 24, 0),
        (("pull the", "sway the"), 0, 24),
        (('"black", 14', '"red", 14'), 12, 12),
    ]:
        arrow(*edit)
        assert main(["run", "p.yaml"]) == 0
        assert f"{answered} trials answered, {stored} already" in capsys.readouterr().out


def test_a_neighbouring_file_is_not_read(arrow, monkeypatch, tmp_path):
    arrow()
    Path("other.py").write_text("")
    read, file_digest = [], digest.file_digest
    monkeypatch.setattr(digest, "file_digest", lambda path: read.append(path) or file_digest(path))
    first_stimulus()
    assert [path.name for path in read if path.is_relative_to(tmp_path)] == ["arrow.py"]


PHOTO = "Image.open(__file__.replace('arrow.py', 'a.png'))"
#: Ways in which a picture comes from the file a.png.
FILES = {
    "path": (DRAWN, "Stimulus(vbias.images.load_image, Path(__file__).parent / 'a.png')"),
    "text": (DRAWN, "Stimulus(vbias.images.load_image, 'a.png')"),
    "opened inside": ("return image", f"return {PHOTO}"),
}
IMPORTS = ("import random", "import random, vbias\nfrom pathlib import Path")


def paint(colour):
    (image := Image.new("RGB", (4, 4), colour)).save("a.png")
    return pixel_digest(image)


def run_on(script):
    section = params.Params(module="arrow.py", items=2)
    model = Scripted(model="m", script=script)
    return runner.run(Params(models=[model], studies={"arrow": section}), Path("out"))


def seen(request):
    return pixel_digest(request.trial.image.render())


@pytest.mark.parametrize("way", FILES)
def test_the_pixels_that_are_keyed_and_sent_are_the_files_present_ones(arrow, way):
    arrow(*FILES[way], *IMPORTS)
    for colour, answered in ("red", COLOURS + 2), ("blue", 2), ("red", 0):
        pixels = paint(colour)
        assert run_on(seen).answered == answered
        stored = vbias.load("out", "arrow")
        assert {*stored["pixels"], *stored["reply"]} == {pixels}


def test_a_picture_that_changes_during_a_run_is_not_sent(arrow):
    arrow(*FILES["text"], *IMPORTS)
    pixels = paint("red")

    def seen_and_changed(request):
        reply = seen(request)
        paint("blue")
        return reply

    with pytest.raises(UserError, match="drew another image"):
        run_on(seen_and_changed)
    assert set(vbias.load("out", "arrow")["reply"].dropna()) == {pixels}


def test_a_drawing_that_is_unseeded_in_one_late_item_stops_the_run_before_any_trial(arrow):
    unseeded = "def noise():\n    return Image.frombytes('L', (8, 8), random.randbytes(64))\n\n\n"
    late = f"Stimulus(noise) if number == 11 else {DRAWN}"
    arrow("def trials():", f"{unseeded}def trials():", DRAWN, late)
    assert main(["run", "p.yaml"]) == 2
    with stores.reading(Path("out")) as store:
        assert not store.designs("arrow")


def test_a_function_may_change_its_arguments(arrow):
    listed = ("texts, arrow_at),", "list(texts), arrow_at),")
    arrow(*listed, "    return image", "    texts.reverse()\n    return image")
    stimulus = first_stimulus()
    assert stimulus.render() == stimulus.render()


def test_another_process_draws_a_stimulus_without_the_file(arrow):
    arrow()
    stimulus = first_stimulus()
    Path("arrow.py").unlink()
    code = (
        "import pickle, sys, vbias; "
        "print(vbias.images.pixel_digest(pickle.load(sys.stdin.buffer).render()))"
    )
    drawn = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(stimulus))
    assert drawn.decode().strip() == pixel_digest(stimulus.render())
