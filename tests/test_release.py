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


@pytest.mark.parametrize("release", [SECOND])
@pytest.mark.parametrize("name", ["claims.csv", "published-claims.csv"])
def test_the_claims_on_a_run_keep_their_verdicts_and_numbers(release, name, stored, expected):
    was = pd.read_csv(expected / release / name).query("kind == 'run' and verdict != 'not run'")
    now = findings.of_the_run(stored if name == "claims.csv" else reference.FOLDER)
    now = now.set_index(CLAIM).loc[was.set_index(CLAIM).index]
    assert list(now["verdict"]) == list(was["verdict"])
    assert now[NUMBERS].to_numpy(float) == pytest.approx(was[NUMBERS].to_numpy(), nan_ok=True)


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
