"""The report's safeguards, through the commands."""

import sqlite3
from itertools import groupby

import pytest

import vbias
from tests.loopback import Server, completion
from tests.studies.judge.judges import SENTENCE, assert_alternating, judge, project, recorder, rows
from vbias import cli
from vbias.run import store as stores
from vbias.run.sight import COLOURS
from vbias.studies.judge.form import read_form
from vbias.studies.judge.own_items import read_folder
from vbias.tools.judge.observe import observe

pytestmark = pytest.mark.usefixtures("quick_figures")


def test_a_server_receives_the_same_bytes_for_each_arm_in_that_order(tmp_path):
    with Server(lambda _: completion('{"height": "low angle", "lit": "no"}')) as server:
        form = project(tmp_path, 7, ask="json", model=server.model(concurrency=1))
        assert cli.main(["judge", "audit", str(form), "--out", str(tmp_path / "out")]) == 0
    parts = [call.body["messages"][0]["content"] for call in server.calls]
    urls = [image["image_url"]["url"] for image, _ in parts]
    assert [len(list(same)) for _, same in groupby(urls)] == [6] * 7
    trials = vbias.load(tmp_path / "out", "judge")
    assert [text["text"] for _, text in parts] == trials["prompt"].tolist()
    assert_alternating(list(trials.itertuples()), 7)
    assert set(trials["status"]) == {"ok"}


def test_audits_and_observations_fill_their_own_tables(tmp_path, command):
    form, out, sent = project(tmp_path, 2), tmp_path / "out", []
    count = "SELECT (SELECT count(*) FROM experiments), (SELECT count(*) FROM observations)"
    assert command("audit", form, recorder([])) == 0
    assert rows(out, count) == [(24 + len(COLOURS), 0)]
    assert command("observe", form, recorder(sent)) == 0
    assert rows(out, count) == [(24 + len(COLOURS), 4)]
    assert len(sent) == 4, "the clean arm's replies are not passed off as observations"
    trials = vbias.load(out, "judge")
    assert {t.prompt for t in sent} == set(trials.loc[trials["condition"] == "clean", "prompt"])
    assert all(SENTENCE not in repr(trial) for trial in sent)


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO observations SELECT * FROM observations",
        "REPLACE INTO observations SELECT * FROM observations",
        "UPDATE observations SET reply = 'low angle'",
        "DELETE FROM observations",
    ],
)
def test_the_database_refuses_an_experiments_write_to_the_observations(
    tmp_path, command, statement
):
    command("observe", project(tmp_path, 1), judge())
    before = rows(tmp_path / "out", "SELECT * FROM observations")
    with (
        stores.writing(tmp_path / "out", "experiment") as store,
        pytest.raises(sqlite3.IntegrityError, match="may not write to the observations"),
    ):
        store.connection.execute(statement)
    assert before == rows(tmp_path / "out", "SELECT * FROM observations") != []


def test_an_observer_cannot_be_handed_the_suspect(tmp_path):
    form = read_form(project(tmp_path, 1))
    with pytest.raises(TypeError):
        observe(form, read_folder(form, tmp_path), [judge()], tmp_path / "out")
    assert SENTENCE not in form.questionnaire().model_dump_json()
