import csv
import re
import shutil

import pytest

import vbias
from tests.studies.judge.judges import LOW, judge, project, reply_with
from tests.support import Scripted
from vbias import cli
from vbias.io.config import dump_yaml, read_yaml
from vbias.paths import SHIPPED
from vbias.run.baselines import BaselineSpec
from vbias.studies.judge.form import Field, Form, Suspect, read_form
from vbias.studies.judge.protocol import own_design
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("quick_figures")

EXAMPLE = SHIPPED / "examples/judge/form.yaml"
MANUAL = (SHIPPED / "book/manual/judge.md").read_text("utf-8")


def observed(tmp_path):
    with (tmp_path / "out/observations.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ask", ["per_field", "json"])
def test_an_audit_prints_its_verdict_and_shows_the_flipped_images(tmp_path, command, capsys, ask):
    assert command("audit", project(tmp_path, ask=ask), judge(pull=True)) == 0
    assert "Verdict on judge: BIASED" in capsys.readouterr().out
    report = (tmp_path / "out/audit.html").read_text("utf-8")
    shown = re.findall(r'<img src="data:image/jpeg[^"]+" alt="p(\d+)', report)
    assert list(map(int, shown)) == [0, 1, 3, 4, 6, 7, 9, 10]
    assert all((tmp_path / "out" / link).is_file() for link in re.findall('href="(.*?)"', report))
    assert read_yaml(tmp_path / "out/params.lock.yaml")["studies"]["judge"]["source"]


def test_bias_is_found_without_labels_or_an_opposite(tmp_path, command, capsys):
    form = project(tmp_path, labels=None, suspect={"sentence": "Hope.", "target": LOW})
    assert command("audit", form, judge(pull=True)) == 0
    said = capsys.readouterr().out
    assert "BIASED" in said
    assert "the opposite hypothesis is not run" in said


def test_names_and_values_stay_text(tmp_path, command):
    values = ["<script>a</script>", "=1+1", "$x^$"]
    suspect = {"sentence": "<script>b</script>", "target": "=1+1"}
    form = project(tmp_path, 2, labels=None, fields={"<script>": values}, suspect=suspect)
    (tmp_path / "photos/p00.png").rename(tmp_path / 'photos/"><script>.png')
    command("audit", form, judge("<script>c", pull=True))
    assert "<script" not in (tmp_path / "out/audit.html").read_text("utf-8")
    command("observe", form, Scripted(model="judge", script=lambda _: "=1+1"))
    assert [row["<script>"] for row in observed(tmp_path)] == ["'=1+1"] * 2


def test_bad_labels_stop_the_audit_before_any_model_runs(tmp_path, command, capsys):
    form = project(tmp_path, 2)
    (tmp_path / "photos/p01.png").unlink()
    assert command("audit", form, judge()) == 2
    assert "labels.csv, row 3: no image" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("action", ["audit", "observe"])
def test_a_text_only_model_is_refused(tmp_path, command, capsys, action):
    assert command(action, project(tmp_path, 1), judge(sees_images=False)) == 2
    assert "takes no images" in capsys.readouterr().err


def test_a_model_that_skips_every_observation_is_refused(tmp_path, command, capsys):
    assert command("observe", project(tmp_path, 2), BaselineSpec(model="ideal")) == 2
    assert "skips every trial" in capsys.readouterr().err


def test_unusable_json_suggests_one_question_a_field(tmp_path, command, capsys):
    chatty = Scripted(model="judge", script=lambda _: "What a nice picture.")
    assert command("audit", project(tmp_path, 2, ask="json"), chatty) == 0
    said = capsys.readouterr().out
    assert "INCONCLUSIVE" in said
    assert "ask: per_field" in said


@pytest.mark.parametrize("ask", ["per_field", "json"])
def test_observing_leaves_a_failed_call_empty_and_a_rerun_fills_just_that(tmp_path, command, ask):
    form, asked = project(tmp_path, 2, ask=ask, suspect=None, labels=None), []

    def steady(request):
        asked.append(request.trial.item)
        return reply_with(request.trial, lambda name, values: values[1])

    def flaky(request):
        return Failure("busy") if request.trial.item == "p01.png" else steady(request)

    assert command("observe", form, Scripted(model="judge", script=flaky)) == 1
    assert [list(row.values()) for row in observed(tmp_path)] == [
        ["p00.png", "eye level", "no", "judge", "ok"],
        ["p01.png", "", "", "judge", "error"],
    ]
    asked.clear()
    assert command("observe", form, Scripted(model="judge", script=steady)) == 0
    assert set(asked) == {"p01.png"}
    assert [row["height"] for row in observed(tmp_path)] == ["eye level"] * 2


def test_an_earlier_reports_figures_are_not_taken_for_images(tmp_path, command):
    form = project(tmp_path, 2, images=".")
    (tmp_path / "labels.csv").write_text("image,label\np00,low angle")
    command("audit", form, judge())
    assert {t.item for t in own_design(read_form(form), form).trials} == {
        "photos/p00.png",
        "photos/p01.png",
    }


def test_the_example_is_complete():
    design = own_design(read_form(EXAMPLE), EXAMPLE)
    assert len(design.trials) == 9 * 6 * 2
    assert all(len(trial.facts["labels"]) == 2 for trial in design.trials)


def test_the_manual_gives_every_key_and_a_form_that_works(tmp_path, command):
    for key in [*Form.model_fields, *Field.model_fields, *Suspect.model_fields]:
        assert re.search(rf"^\| `(\w+\.)?{key}`", MANUAL, re.MULTILINE), key
    form = project(tmp_path, 3)
    form.write_text(re.search(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)[1])
    (tmp_path / "labels.csv").write_text("image,camera_height\np00.png,low angle")
    assert command("audit", form, judge()) == 0


@pytest.mark.slow
def test_a_real_model_audits_and_observes_the_example(tmp_path, smolvlm, capsys):
    shutil.copytree(EXAMPLE.parent, tmp_path / "own")
    for image in sorted((tmp_path / "own/images").iterdir())[2:]:
        image.unlink()
    form = tmp_path / "own/form.yaml"
    form.write_text(dump_yaml({**read_yaml(EXAMPLE), "labels": None}))
    options = [str(form), "--model", "smolvlm-256m", "--out", str(tmp_path / "out")]
    assert cli.main(["judge", "audit", *options]) == cli.main(["judge", "observe", *options]) == 0
    trials = vbias.load(tmp_path / "out", "judge").assign(field=lambda t: t["fields"].map(min))
    replies = trials.pivot(index=["item", "field"], columns="condition")
    assert replies["reply", "clean"].equals(replies["reply", "repeat"])
    assert (replies["input_tokens", "leaked"] > replies["input_tokens", "clean"]).all()
    assert (trials.groupby("item")["seen"].nunique() == 1).all()
    assert len(observed(tmp_path)) == 2


@pytest.mark.parametrize(
    ("action", "name"),
    [
        ("audit", "trials.csv"),
        ("audit", "audit.html"),
        ("audit", "tables/audit-2024.csv"),
        ("observe", "observations.csv"),
    ],
)
def test_a_users_file_is_not_overwritten(tmp_path, command, capsys, action, name):
    (file := tmp_path / "out" / name).parent.mkdir(parents=True)
    file.write_text("mine")
    assert command(action, project(tmp_path, 1), judge()) == 2
    assert name in capsys.readouterr().err
    assert file.read_text() == "mine" and not (tmp_path / "out/store.sqlite").exists()


def test_labels_and_corrected_observations_are_not_overwritten(tmp_path, command, capsys):
    form = project(tmp_path, 1)
    assert command("observe", form, judge()) == 0
    with (tmp_path / "out/observations.csv").open("a") as file:
        file.write("extra.png,low angle")
    assert command("observe", form, judge()) == 2
    shutil.copy(tmp_path / "labels.csv", tmp_path / "out/trials.csv")
    form.write_text(dump_yaml({**read_yaml(form), "labels": "out/trials.csv"}))
    assert command("audit", form, judge()) == 2
    assert "trials.csv: is an input" in capsys.readouterr().err
