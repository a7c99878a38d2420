"""What was written against a release, or stored with it, still works."""

import json
import shutil
from pathlib import Path

import pytest

import vbias
from tests.surface import surface
from vbias import cli, studies
from vbias.models.local.spec import TransformersSpec
from vbias.paths import SHIPPED
from vbias.run import store as stores

RELEASES = sorted((Path(__file__).parent / "fixtures").glob("surface-*.json"))


@pytest.fixture(scope="module")
def now():
    return surface()


@pytest.fixture(params=RELEASES, ids=lambda path: path.stem)
def released(request):
    return json.loads(request.param.read_bytes())


@pytest.mark.parametrize("kind", ["functions", "flags", "keys", "presets", "ledger"])
def test_no_name_is_gone(kind, released, now):
    assert not set(released[kind]) - set(now[kind])


def test_a_function_has_only_gained_optional_arguments(released, now):
    for name, before in released["functions"].items():
        after = now["functions"][name]
        assert after[: len(before)] == before, name
        assert all("=" in each for each in after[len(before) :]), name


def test_this_version_has_its_surface_on_record():
    assert f"surface-{vbias.__version__}" in [path.stem for path in RELEASES]


@pytest.fixture
def stored(expected, tmp_path):
    """The default run, as version 0.1.0 stored it."""
    for name in ("store.sqlite", "params.lock.yaml"):
        shutil.copyfile(expected / "release-7300df2" / name, tmp_path / name)
    return tmp_path


def test_every_trial_of_its_store_loads_with_the_columns_that_it_had(stored, expected):
    frames = json.loads((expected / "release-7300df2/frames.json").read_bytes())
    assert set(frames) == set(studies.NAMES)
    for study, was in frames.items():
        trials = vbias.load(stored, study)
        assert len(trials) == was["rows"] and set(was["columns"]) <= set(trials)
        assert trials["reply"].notna().all()
    assert vbias.effects(stored)["n"].notna().sum() >= 3


@pytest.mark.parametrize(
    "params", ["params.lock.yaml", SHIPPED / "params/faithful.yaml"], ids=["lock", "faithful"]
)
def test_its_params_give_the_same_trials_and_ask_nothing(stored, params, monkeypatch, capsys):
    def listed():
        with stores.reading(stored) as store:
            rows = store.connection.execute("SELECT * FROM trials ORDER BY study, model, position")
            return [dict(row) | {"facts": json.loads(row["facts"])} for row in rows]

    before = listed()
    monkeypatch.setattr(TransformersSpec, "open", lambda spec: pytest.fail("a model was loaded"))
    assert cli.main(["run", str(stored / params), "--out", str(stored)]) == 0
    assert "0 trials answered, 408 already stored." in capsys.readouterr().out
    for was, now in zip(before, listed(), strict=True):
        assert was["facts"].items() <= now["facts"].items()
        assert was | {"facts": None} == now | {"facts": None}
    assert "rung" not in vbias.load(stored, "premarking")
