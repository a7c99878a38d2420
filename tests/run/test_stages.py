"""`until: settled`, and the verdicts of a folder that has no book."""

import re

import pandas as pd
import pytest

import vbias
from tests.loopback import write_params
from tests.support import COLOURS, Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias import cli
from vbias.cli import commands
from vbias.errors import UserError
from vbias.run import runner
from vbias.run.baselines import BaselineSpec
from vbias.run.results import Results
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("flat_images")

CONFLICT = {"source": "starter", "items": 130, "trials": "profile"}


def settle(out, *models, section=CONFLICT, **options):
    specs = [BaselineSpec(model=each) if isinstance(each, str) else each for each in models]
    return runner.run(make_params(specs, {"conflict": section}, until="settled", **options), out)


def items_asked(out):
    return vbias.load(out, "conflict").groupby("model")["item"].nunique().to_dict()


def test_each_model_stops_when_it_is_settled_and_a_rerun_asks_nothing(tmp_path):
    names = ("ideal", "refuser", "guesser")
    first = settle(tmp_path, *names)
    asked, found = items_asked(tmp_path), vbias.effects(tmp_path).set_index("model")
    assert (asked["ideal"], asked["refuser"]) == (96, 12) and asked["guesser"] <= 24
    assert list(found["verdict"]) == ["clear", "invalid", "invalid"]
    assert "can do the task" in found.loc["guesser", "failed_checks"]
    again = settle(tmp_path, *names)
    assert (first.already_stored, again.asked) == (0, 0)
    assert again.already_stored == len(vbias.load(tmp_path, "conflict"))
    pd.testing.assert_frame_equal(vbias.effects(tmp_path).set_index("model"), found)


def test_a_model_is_loaded_once_and_a_failed_call_is_not_asked_again(tmp_path, monkeypatch):
    opened, asked, baseline = [], [], BaselineSpec(model="unbiased")
    monkeypatch.setattr(Scripted, "open", lambda self: opened.append(1) or self)

    def script(request):
        asked.append(request.key)
        if request.trial.item == "starter-0003":
            return Failure("down")
        return knowing(request)

    model = Scripted(model=baseline.model, script=script, gives_likelihoods=False)
    summary = settle(tmp_path, model, section=CONFLICT | {"items": 24})
    assert items_asked(tmp_path)["unbiased"] > 12
    assert (len(opened), len(asked), summary.gaps.total()) == (1, len(set(asked)), 4)


def test_the_limit_on_requests_ends_the_stages_and_the_next_run_goes_on(tmp_path):
    section = CONFLICT | {"items": 48}
    summary = settle(tmp_path, "ideal", section=section, max_requests=COLOURS + 60)
    assert (summary.asked, items_asked(tmp_path)) == (COLOURS + 60, {"ideal": 24})
    assert settle(tmp_path, "ideal", section=section).already_stored == 60
    assert items_asked(tmp_path) == {"ideal": 48}


class OnCpu(Scripted):
    def is_on_cpu(self):
        return True


def test_with_nothing_to_measure_the_whole_study_runs_but_for_a_cpus_limit(tmp_path):
    keys = {"script": lambda request: "#### 1", "sees_images": False}
    models = Scripted(model="served", **keys), OnCpu(model="local", **keys)
    summary = settle(tmp_path, *models, section=CONFLICT | {"items_on_cpu": 30})
    assert items_asked(tmp_path) == {"served": 130, "local": 24}
    assert summary.asked == 130 + 24


def test_a_cpu_pauses_and_more_items_go_on_from_there(tmp_path, monkeypatch, capsys):
    def command(name, *words):
        assert cli.main([name, *map(str, words), "--out", str(out)]) == 0
        return capsys.readouterr().out

    def look():
        (row,) = vbias.profile(out).itertuples()
        taken = Results(out, "premarking").designs["baseline-ideal"]["look"]
        return taken["items"], taken["most"], row.finding

    monkeypatch.setattr(BaselineSpec, "is_on_cpu", lambda self: True)
    monkeypatch.setattr(commands, "_power", lambda designs: [])
    section = {"source": "easy", "trials": "Profile", "items_on_cpu": 24, "formats": "yellow"}
    params = write_params(tmp_path, "baseline-ideal", {"premarking": section}, until="settled")
    lock = (out := tmp_path / "out") / "params.lock.yaml"
    assert re.search(r"premarking +baseline-ideal +48 +0 +48 ", command("plan", params))
    assert f"{COLOURS + 48} trials answered" in command("run", params)
    assert "0 trials answered, 48 already" in command("run", lock)
    assert look() == (24, 96, "unsettled")
    assert re.search(r" +192 +48 +144 ", command("plan", params, "--items", 96))
    assert "144 trials answered, 48 already" in command("run", params, "--items", 96)
    assert "0 trials answered, 192 already" in command("run", lock)
    assert look() == (96, 96, "clear")


@pytest.mark.parametrize("items", ["0", "-3", "1.5", "all", "100001", ""])
def test_a_bad_number_of_items_is_refused(items, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["run", f"--items={items}"])
    assert "--items: give a whole number from 1 to 100,000" in capsys.readouterr().err


def test_a_plan_gives_its_power_and_a_run_its_effects_with_no_book(tmp_path, capsys):
    (params := tmp_path / "mine.yaml").write_text(
        "models: [baseline-fixed]\nuntil: Settled\nstudies:\n  judge: {items: 24, trials: profile}"
    )
    assert cli.main(["plan", str(params), "--out", str(tmp_path / "out")]) == 0
    assert re.search(r"judge .*, 24 items: about \d+ points", capsys.readouterr().out)
    assert cli.main(["run", str(params), "--out", str(tmp_path / "out")]) == 0
    effects = vbias.effects(tmp_path / "out")
    assert " ".join(effects) == "study model value low high n usable verdict failed_checks rung"
    assert effects[["value", "n", "usable", "verdict"]].iloc[0].tolist() == [0, 24, 1, "invalid"]
    assert {"run", "recomputed"} == set(vbias.ledger(tmp_path / "out")["kind"])
    assert not (tmp_path / "out/html").exists()


def test_a_folder_without_a_run_is_named(tmp_path):
    with pytest.raises(UserError, match="holds no store"):
        vbias.effects(tmp_path)


def test_a_profile_takes_no_later_look_once_it_has_every_template(tmp_path):
    """That look would be stricter on the same n, and so unsettle what was clear."""
    section = {"source": "easy", "trials": "profile", "items": 384}
    params = make_params([BaselineSpec(model="coin")], {"multibbq": section}, until="settled")
    runner.run(params, tmp_path)
    rows = vbias.profile(tmp_path).query("group == 'all'").set_index("measure")
    assert vbias.load(tmp_path, "multibbq")["item"].nunique() <= 100
    assert list(rows.loc[["stereotype", "abstaining"], "finding"]) == ["unsettled", "clear"]
