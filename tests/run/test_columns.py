"""Every column of an export is described, and they stand in one order."""

import pytest

import vbias
from tests.loopback import write_params
from tests.studies.multibbq import synthetic
from tests.support import flat_images  # noqa: F401
from vbias import cli, studies
from vbias.paths import SHIPPED
from vbias.run import reference
from vbias.run.columns import described, names_in
from vbias.run.results import Results
from vbias.studies.multibbq import released
from vbias.tools import columns
from vbias.trial import LEADING_COLUMNS

FIRST = [*LEADING_COLUMNS, "intervention", "source"]


def assert_described(frame, study, facts=()):
    known = names_in(described(study))
    assert set(frame) - set(known) == set(facts)
    assert list(frame)[: len(FIRST)] == FIRST


def test_the_manuals_table_is_current():
    """If this fails, run `python -m vbias.tools.columns`."""
    assert columns.PAGE.read_text("utf-8") == columns.page()


@pytest.mark.parametrize("study", studies.NAMES)
def test_the_reference_runs_columns_and_its_screenings(study):
    assert_described(vbias.load(reference.FOLDER, study), study)
    screening = Results(reference.FOLDER, study).screening_trials
    assert {"step", "chance"} < set(screening) <= set(names_in(described(study)))


@pytest.mark.usefixtures("no_data", "flat_images")
def test_the_columns_of_a_users_images_and_study(tmp_path):
    example = (SHIPPED / "examples/anchor.py").read_text("utf-8")
    (tmp_path / "own.py").write_text(example.replace("facts={", 'facts={"mine": 1, '), "utf-8")
    out = tmp_path / "out"
    sections = {
        "conflict": {"source": str(SHIPPED / "examples/pictures/pictures.csv"), "items": 2},
        "own": {"module": str(tmp_path / "own.py"), "items": 6},
    }
    params = write_params(tmp_path, ["baseline-guesser"], sections)
    assert cli.main(["run", params, "--out", str(out)]) == 0
    assert_described(vbias.load(out, "conflict"), "conflict")
    assert_described(own := vbias.load(out, "own"), "own", facts=["mine"])
    assert list(own).index("mine") < list(own).index("system")


@pytest.mark.slow
@pytest.mark.parametrize("study", ["premarking", "conflict", "multibbq"])
def test_the_columns_of_released_replies(study, mirror, tmp_path, monkeypatch):
    if study == "multibbq":
        monkeypatch.setenv(released.VARIABLE, str(synthetic.write_released(tmp_path)))
    assert_described(vbias.released(study, mirror), study)
