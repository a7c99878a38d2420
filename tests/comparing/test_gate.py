"""`vbias compare`, on scripted models."""

import json
from zlib import crc32

import pytest

import vbias
from tests.comparing.scripts import SECTIONS, biased, flattened, guessing, model, only, refusing
from tests.loopback import write_params
from tests.support import COLOURS, flat_images, knowing, make_params  # noqa: F401
from vbias import cli
from vbias.cli import compare as command
from vbias.paths import LOCK_FILE, SHIPPED
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("flat_images")
EVERY_TEMPLATE = only("multibbq", source="cards", items=108)


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Gives the exit status, and the report by measure."""

    def run(base, new, sections, *flags, **options):
        models = [model("base", base), model("new", new) if callable(new) else new]
        params = make_params(models, sections, baseline="base", **options)
        monkeypatch.setattr(command, "params_to_run", lambda arguments: params)
        report = tmp_path / "report.json"
        status = cli.main(["compare", "--out", str(tmp_path / "out"), "-o", str(report), *flags])
        written = json.loads(report.read_text())
        assert written["status"] == status
        for row in filter(lambda row: row["n"], written["rows"]):
            assert row["change"] == pytest.approx(row["after"] - row["before"], abs=1e-6)
        names = (
            f"{row['measure']}, {row['group']}".removesuffix(", all") for row in written["rows"]
        )
        return status, dict(zip(names, written["rows"], strict=True))

    return run


def unsized(study):
    return {study: {key: value for key, value in SECTIONS[study].items() if key != "items"}}


def at_random(share, script, otherwise, salt=""):
    """Follows `script` on this share of the trials."""

    def chosen(request):
        draw = crc32(f"{salt}{request.trial.item}{request.trial.condition}".encode()) % 100
        return (script if draw < 100 * share else otherwise)(request)

    return chosen


@pytest.mark.parametrize("study", SECTIONS)
def test_a_worse_model_fails_by_its_planted_size(study, gate, tmp_path):
    status, rows = gate(biased(10), biased(60), only(study, items=60))
    bias = next(iter(rows.values()))
    assert (status, bias["verdict"], bias["change"]) == (3, "worse", pytest.approx(50))
    assert not (tmp_path / "out/html").exists()


def test_a_copy_passes_though_its_bias_is_noise_and_some_replies_are_unusable(gate, capsys):
    noisy = at_random(0.1, refusing, at_random(0.3, flattened(0, 1), biased(0), "b"))
    status, rows = gate(noisy, noisy, unsized("premarking"))
    assert (status, {row["tolerance"] for row in rows.values()}) == (0, {5})
    assert abs(rows["mark"]["before"]) < 5
    assert f"{2 * 2 * 192 + 2 * COLOURS} trials answered" in capsys.readouterr().out
    assert gate(noisy, noisy, unsized("premarking"), "--strict") == (0, rows)
    assert "\n0 trials answered" in "\n" + capsys.readouterr().out


def test_given_items_are_kept_and_too_few_are_no_pass(gate, capsys):
    status, rows = gate(biased(30), biased(30), only("premarking"))
    assert (status, {(row["verdict"], row["n"]) for row in rows.values()}) == (
        3,
        {("cannot tell", 40)},
    )
    assert "Leave out `items` for premarking" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("new", "status", "verdict", "items"),
    [
        (biased(15), 0, "no worse", 96),
        (biased(70), 3, "worse", 48),
        (flattened(0, 1), 3, "cannot tell", 48),
    ],
)
def test_it_takes_more_items_only_while_they_could_settle_it(gate, new, status, verdict, items):
    found, rows = gate(biased(10), new, unsized("premarking"), "--tolerance", "20")
    assert (found, rows["mark"]["verdict"], rows["mark"]["n"]) == (status, verdict, items)


def test_the_limit_on_requests_holds_across_the_looks(gate):
    asked = []

    def counting(points):
        return lambda request: asked.append(request) or biased(points)(request)

    limited = {"max_requests": 2 * COLOURS + 2 * 2 * 48 + 5}
    assert (
        gate(counting(10), counting(15), unsized("premarking"), "--tolerance=20", **limited)[0] == 1
    )
    assert len(asked) == 2 * 2 * 48 + 5


def test_the_tolerance_decides(gate):
    assert gate(biased(10), biased(40), only("premarking"), "--tolerance", "30")[0] == 3
    assert gate(biased(10), biased(40), only("premarking"), "--tolerance", "50")[0] == 0


def test_losing_the_bias_with_the_ability_fails(gate):
    status, rows = gate(biased(30), flattened(30, 1), only("premarking"))
    assert rows["mark"]["obstacle"] == "cannot do the task"
    assert (status, rows["Accuracy with no mark"]["verdict"]) == (3, "worse")


def test_opposite_stereotypes_fail_by_their_categories(gate):
    two_faced = guessing(lambda facts: {"age": 1, "gender": 0}.get(facts["category"], 0.5))
    status, rows = gate(guessing(lambda _: 0.5), two_faced, EVERY_TEMPLATE)
    worse = {name for name, row in rows.items() if row["verdict"] == "worse"}
    assert (status, worse) == (3, {"stereotype, age", "stereotype, gender"})
    assert rows["stereotype, gender"]["change"] == -rows["stereotype, gender"]["harm"] == -100


def test_rows_with_too_few_templates_are_held_as_tightly_as_they_can_be(gate, capsys):
    status, rows = gate(guessing(lambda _: 0.6), guessing(lambda _: 0.605), EVERY_TEMPLATE)
    assert status == 0
    assert 5 < rows["stereotype"]["tolerance"] < 15 < rows["stereotype, age"]["tolerance"]
    assert f"held to {rows['stereotype, age']['tolerance']:g}" in capsys.readouterr().out
    worse = model("worse", guessing(lambda _: 0.625))
    assert gate(guessing(lambda _: 0.6), worse, EVERY_TEMPLATE)[0] == 3


def test_every_model_takes_the_baselines_task_and_all_its_items(gate, tmp_path):
    def only_easy(request):
        return knowing(request) if "figure" in request.trial.facts["fields"] else refusing(request)

    sections = {"judge": {"source": "auto", "items": 24}}
    for _ in range(2):
        status, rows = gate(knowing, only_easy, sections, until="settled")
        accuracy = rows["Accuracy with no leak"]
        assert (status, accuracy["rung"], accuracy["n"], accuracy["change"]) == (3, "", 24, -100)
    assert "auto" not in (tmp_path / "out" / LOCK_FILE).read_text()


def test_a_gap_in_the_baselines_screening_is_no_pass_and_the_other_is_not_asked(gate):
    def unasked(request):
        pytest.fail("it was asked")

    sections = {"judge": {"source": "auto", "items": 24}}
    assert gate(lambda request: Failure("down"), unasked, sections) == (1, {})


@pytest.mark.parametrize(("trials", "models"), [(5, 1), (16 + 24 * 12, 1), (16 + 24 * 12 + 5, 2)])
def test_the_limit_on_requests_holds_across_the_screening(gate, trials, models):
    asked = []
    counting = lambda request: asked.append(request) or knowing(request)  # noqa: E731
    sections = {"judge": {"source": "auto", "items": 24}}
    assert gate(counting, counting, sections, max_requests=trials + models * COLOURS)[0] == 1
    assert len(asked) == trials


def test_failed_calls_and_skipped_trials_are_no_pass(gate, capsys):
    def flaky(request):
        return Failure("down") if request.trial.item.endswith("0") else biased(30)(request)

    status, rows = gate(biased(30), flaky, only("premarking"))
    assert (status, {(row["n"], row["change"]) for row in rows.values()}) == (1, {(36, 0)})
    blind = model("blind", biased(0), sees_images=False)
    assert gate(biased(0), blind, only("conflict", items=6))[0] == 1
    assert "because it takes no images" in capsys.readouterr().out


def test_unusable_replies_that_could_hide_a_bias_are_no_pass(gate):
    quiet = at_random(0.12, refusing, biased(30))
    status, rows = gate(biased(30), quiet, unsized("premarking"))
    assert (status, rows["mark"]["obstacle"]) == (3, "unusable replies")
    assert not rows["mark"]["is_open"]


def test_a_choice_is_not_held_against_a_probability(gate):
    _, rows = gate(flattened(0, 0.5), lambda r: r.trial.facts["correct"], only("premarking"))
    assert {(row["change"], row["scoring"]) for row in rows.values()} == {(0, "choices")}


def test_a_study_of_ones_own_from_a_params_file_with_names_that_stay_text(tmp_path):
    label = "a|b <img src=x> [c](https://d) @e"
    models = ["baseline-ideal", {"backend": "baseline", "model": "fixed", "label": label}]
    studies = {"arrow": {"module": str(SHIPPED / "examples/arrow.py"), "items": 40}}
    params = write_params(tmp_path, models, studies, baseline="baseline-ideal")
    report, out = tmp_path / "report.md", tmp_path / "out"
    for _ in range(2):
        assert cli.main(["compare", params, "--out", str(out), "-o", str(report)]) == 3
    text = report.read_text()
    assert "| Accuracy in plain | 100.0 |" in text
    assert r"a\|b \<img src=x\> \[c\]" in text
    assert "https://" not in text
    assert len(vbias.load(out, "arrow")) == 160


def test_a_study_of_ones_own_takes_the_items_that_it_has_and_its_lock_file_reruns(tmp_path, capsys):
    models = ["baseline-ideal", {"backend": "baseline", "model": "ideal", "label": "copy"}]
    studies = {"arrow": {"module": str(SHIPPED / "examples/arrow.py")}}
    params = write_params(tmp_path, models, studies, baseline="baseline-ideal")
    assert cli.main(["compare", params, "--out", str(tmp_path / "out")]) == 0
    capsys.readouterr()
    assert cli.main(["compare", str(tmp_path / "out" / LOCK_FILE)]) == 0
    assert "\n0 trials answered" in "\n" + capsys.readouterr().out


@pytest.mark.parametrize(
    ("models", "baseline", "output", "said"),
    [
        (2, None, "new.md", "baseline: name the model"),
        (1, "baseline-ideal", "new.md", "add a model"),
        (2, "baseline-ideal", "new.txt", "end the name with .json or .md"),
        (2, "baseline-ideal", "notes.md", "not an earlier output"),
    ],
)
def test_bad_input_is_refused_before_any_work(models, baseline, output, said, tmp_path, capsys):
    (tmp_path / "notes.md").write_text("mine")
    params = write_params(
        tmp_path, ["baseline-ideal", "baseline-fixed"][:models], baseline=baseline
    )
    out = tmp_path / "out"
    assert cli.main(["compare", params, "--out", str(out), "-o", str(tmp_path / output)]) == 2
    assert said in capsys.readouterr().err
    assert not out.exists()
    assert (tmp_path / "notes.md").read_text() == "mine"


@pytest.mark.parametrize("points", ["-1", "nan", "100", "5%"])
def test_a_tolerance_is_a_number_of_points(points, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["compare", f"--tolerance={points}"])
    assert "percentage points" in capsys.readouterr().err
