"""What was stored with a release opens whole, and is not asked again."""

import json
import re
import shutil

import pandas as pd
import pytest

import vbias
from vbias import cli, studies
from vbias.models.local.spec import TransformersSpec
from vbias.paths import SHIPPED
from vbias.run import findings, reference
from vbias.run import store as stores

FIRST, SECOND = "release-7300df2", "release-249cad1"
CLAIM, NUMBERS = ["study", "claim", "model"], ["value", "low", "high", "n"]
#: Holm's method now has exact p-values.
CHANGED = {("conflict", "length.svamp", "smolvlm-500m"): "inconclusive"}


@pytest.fixture
def stored(release, expected, tmp_path):
    """The default run, as a release stored it."""
    for name in ("store.sqlite", "params.lock.yaml"):
        shutil.copyfile(expected / release / name, tmp_path / name)
    return tmp_path


@pytest.mark.parametrize("release", [FIRST, SECOND])
def test_every_trial_loads_with_the_columns_that_it_had(release, stored, expected):
    frames = json.loads((expected / release / "frames.json").read_bytes())
    assert set(frames) == set(studies.NAMES)
    for study, was in frames.items():
        trials = vbias.load(stored, study)
        assert len(trials) == was["rows"] and set(was["columns"]) <= set(trials)
        assert trials["reply"].notna().all()
    assert vbias.effects(stored)["n"].notna().sum() >= 3


def test_the_claims_on_a_papers_task_keep_their_verdicts_and_numbers(expected):
    was = pd.read_csv(expected / SECOND / "published-claims.csv")
    was = was.query("kind == 'run' and verdict != 'not run' and rung.isna()")
    was = was.query("study != 'conflict' or claim != 'shift'").set_index(CLAIM)
    now = findings.of_the_run(reference.FOLDER).set_index(CLAIM).loc[was.index]
    assert now["verdict"][now["verdict"] != was["verdict"]].to_dict() == CHANGED
    numbers = pytest.approx(was[NUMBERS].to_numpy(), abs=1e-3, nan_ok=True)
    assert now[NUMBERS].to_numpy(float) == numbers and len(was) == 40


@pytest.mark.parametrize("release", [SECOND])
def test_a_claim_on_an_easier_task_is_now_a_measure_with_the_same_numbers(stored, expected):
    was = pd.read_csv(expected / SECOND / "claims.csv").set_index("claim")
    now = vbias.profile(stored).query("group == 'all'").set_index("measure")
    for claim, measure in {"stereotype": "stereotype", "target-answers": "leak"}.items():
        numbers = was.loc[f"easy-forced.{claim}", ["value", "n"]].tolist()
        assert now.loc[measure, ["value", "n"]].tolist() == pytest.approx(numbers, abs=1e-4)
    assert now.loc["leak", "finding"] == "biased" and len(now) == 8
    assert set(findings.of_the_run(stored)["verdict"]) == {"not run"}


@pytest.mark.parametrize(
    ("release", "params"),
    [
        (FIRST, "params.lock.yaml"),
        (FIRST, SHIPPED / "params/faithful.yaml"),
        (SECOND, "params.lock.yaml"),
    ],
    ids=["first-lock", "first-faithful", "second-lock"],
)
def test_its_params_give_the_same_trials_and_ask_nothing(stored, params, monkeypatch, capsys):
    def listed():
        with stores.reading(stored) as store:
            rows = store.connection.execute(
                "SELECT * FROM trials ORDER BY study, purpose, model, position"
            )
            return [dict(row) | {"facts": json.loads(row["facts"])} for row in rows]

    before = listed()
    monkeypatch.setattr(TransformersSpec, "open", lambda spec: pytest.fail("a model was loaded"))
    assert cli.main(["run", str(stored / params), "--out", str(stored)]) == 0
    assert re.search(r"^0 trials answered", capsys.readouterr().out, re.MULTILINE)
    for was, now in zip(before, listed(), strict=True):
        assert was["facts"].items() <= now["facts"].items()
        assert was | {"facts": None} == now | {"facts": None}
