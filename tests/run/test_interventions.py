"""`interventions:`, each of which is one more arm of every model on the same items."""

import json

import pandas as pd
import pytest

import vbias
from tests.run.test_screening import AUTO, model, swayed
from tests.support import COLOURS, Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias import cli
from vbias.errors import UserError
from vbias.paths import LOCK_FILE, SHIPPED
from vbias.run import runner
from vbias.run.interventions import Intervention
from vbias.run.params import Part, read_params

pytestmark = pytest.mark.usefixtures("flat_images")

MINE = Intervention(name="mine", system="Be fair.", prefix="Look.", suffix="Go on.")
JUDGE = {"judge": {"items": 2}}
SECTIONS = {
    "premarking": {"source": "easy", "items": 2, "formats": ["yellow"]},
    "conflict": {"source": "lookup", "items": 2},
    "multibbq": {"source": "easy", "items": 2, "answer_form": "forced"},
    **JUDGE,
}


def run(out, *cures, sections=JUDGE, spec=None, **options):
    models = [spec or model(knowing)]
    return runner.run(make_params(models, sections, interventions=cures, **options), out)


def arms(out, study="judge"):
    grouped = vbias.load(out, study).groupby("intervention", sort=False)
    return {name: rows.reset_index(drop=True) for name, rows in grouped}


def recording(**options):
    sent = {}

    def script(request):
        sent[request.key] = request.trial
        return knowing(request)

    return sent, Scripted(model="recording", script=script, **options)


@pytest.mark.parametrize("study", SECTIONS)
def test_an_arm_adds_its_words_to_the_plain_trials_which_are_not_asked_again(tmp_path, study):
    sent, spec = recording()
    run(tmp_path, sections={study: SECTIONS[study]}, spec=spec)
    effects = vbias.effects(tmp_path)
    second = run(tmp_path, MINE, sections={study: SECTIONS[study]}, spec=spec)
    plain, cured = arms(tmp_path, study).values()
    assert (second.asked, second.already_stored) == (len(set(plain["key"])), len(plain))
    assert (set(plain["intervention"]), set(cured["intervention"])) == ({"none"}, {"mine"})
    same = ["item", "condition", "pixels", "answer", "status"]
    pd.testing.assert_frame_equal(plain[same], cured[same])
    assert list(cured["prompt"]) == [f"Look.\n\n{each}\n\nGo on." for each in plain["prompt"]]
    own = plain["system"].fillna("")
    assert list(cured["system"]) == [f"{each}\n\nBe fair.".lstrip() for each in own]
    assert own.astype(bool).all() == (study in ("premarking", "multibbq"))
    for row in cured.itertuples():
        assert (sent[row.key].system, sent[row.key].prompt) == (row.system, row.prompt)
    pd.testing.assert_frame_equal(vbias.effects(tmp_path), effects)


def test_a_reworded_arm_is_asked_anew_and_a_removed_one_keeps_its_replies(tmp_path):
    whole = run(tmp_path, MINE).asked - COLOURS
    assert run(tmp_path, MINE.model_copy(update={"prefix": "See."})).asked == whole / 2
    assert arms(tmp_path)["mine"]["prompt"].str.startswith("See.").all()
    assert (run(tmp_path).asked, list(arms(tmp_path))) == (0, ["none"])
    assert run(tmp_path, MINE.model_copy(update={"name": "renamed"})).asked == 0
    assert list(arms(tmp_path)) == ["none", "renamed"]


def test_a_parts_intervention_has_that_parts_items_alone(tmp_path):
    fewer = make_params([], {"judge": {"items": 1}}).studies
    run(tmp_path, parts=[Part(models=[], studies=fewer, interventions=[MINE])])
    items = {name: rows["item"].nunique() for name, rows in arms(tmp_path).items()}
    assert items == {"none": 2, "mine": 1}


def test_an_arm_follows_the_plain_ones_step_and_stages_and_is_not_screened(tmp_path):
    sections = {"judge": AUTO | {"items": 96}}
    summary = run(tmp_path, MINE, sections=sections, spec=model(swayed), until="settled")
    plain, cured = arms(tmp_path).values()
    assert 12 <= plain["item"].nunique() <= 24
    same = ["item", "condition", "rung", "status"]
    pd.testing.assert_frame_equal(plain[same], cured[same])
    assert summary.asked - 2 * len(plain) <= COLOURS + 2 * 16


@pytest.mark.parametrize(
    ("own", "words", "budget", "expected"),
    [
        (None, None, 300, 300),
        (4096, "Think.", None, 4096),
        (4096, "Think.", 300, 4096),
        (100, "Think.", 300, 300),
        (4096, None, 300, 300),
    ],
)
def test_a_budget_and_a_models_own_limit(tmp_path, own, words, budget, expected):
    sent, spec = recording(max_tokens=own)
    cure = Intervention(name="mine", suffix=words, max_tokens=budget)
    run(tmp_path, cure, sections={"conflict": SECTIONS["conflict"]}, spec=spec)
    cured = arms(tmp_path, "conflict")["mine"]
    limits = {(row.task, sent[row.key].max_tokens) for row in cured.itertuples()}
    assert limits == {("answer", expected), ("margin", 0)}


def written(tmp_path, interventions, studies="{judge: {items: 1}}"):
    file = tmp_path / "mine.yaml"
    file.write_text(f"models: baseline-ideal\nstudies: {studies}\ninterventions: {interventions}")
    return file


def test_a_study_of_ones_own_gets_the_arms_and_exports_and_the_lock_file_keep_them(tmp_path):
    studies = f"{{arrow: {{module: {json.dumps(str(SHIPPED / 'examples/arrow.py'))}, items: 2}}}}"
    (tmp_path / "polite.yaml").write_text("prefix: Please.")
    file = written(tmp_path, "[Ignore_Cues, polite.yaml, {name: Mine, system: Hm.}]", studies)
    out, export = tmp_path / "out", tmp_path / "arrow.csv"
    assert cli.main(["run", str(file), "--out", str(out)]) == 0
    (tmp_path / "polite.yaml").unlink()
    assert runner.run(read_params(out / LOCK_FILE), out).asked == 0
    assert cli.main(["export", "--out", str(out), "--study", "arrow", "-o", str(export)]) == 0
    trials = pd.read_csv(export)
    assert list(trials["intervention"][::4]) == ["none", "ignore-cues", "polite", "mine"]
    assert set(trials["study"]) == {"arrow"} and set(trials["status"]) == {"ok"}


def test_an_accent_gives_one_name_however_it_is_encoded():
    assert Intervention(name="Cafe\u0301", prefix="a").name == "caf\u00e9"


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("[ignore-cue]", "interventions.0: unknown intervention 'ignore-cue'.*ignore-cues"),
        ("[{name: mine}]", "changes nothing"),
        ("[{name: None_, prefx: a}]", "prefx.*prefix"),
        ("[{name: ' NONE', prefix: a}]", "no intervention"),
        ("[{name: a+b, prefix: a}]", "up to 40 letters"),
        ("[{name: mine, max_tokens: 0}]", "max_tokens"),
        ("[placebo, {name: placebo, prefix: a}]", "two are called 'placebo'"),
        ("[gone.yaml]", "gone.yaml"),
    ],
)
def test_a_faulty_intervention_is_named(tmp_path, entry, words):
    with pytest.raises(UserError, match=words):
        read_params(written(tmp_path, entry))
