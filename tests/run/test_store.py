import sqlite3
import threading
from contextlib import closing

import pytest

import vbias
from tests import toy
from tests.format_1 import FIXTURE
from tests.support import Scripted, flat_images, make_params  # noqa: F401
from vbias.design import Listing
from vbias.errors import UserError
from vbias.run import runner
from vbias.run import store as stores
from vbias.run.frames import read_unparsed
from vbias.run.interventions import Intervention
from vbias.trial import Reply, Trial

MODEL = Scripted(model="scripted", script=lambda request: "A")


def execute(out, script):
    with closing(sqlite3.connect(out / stores.FILE_NAME)) as connection:
        connection.executescript(script)


@pytest.fixture
def version_1(tmp_path):
    execute(tmp_path, FIXTURE.read_text("utf-8"))
    return tmp_path


def test_a_store_of_format_1_opens_whole(version_1):
    trials = vbias.load(version_1, "premarking")
    assert list(trials["status"]) == ["ok", "refused", "truncated", "error"]
    first = trials.iloc[0]
    assert (first["reply"], first["answer"], first["input_tokens"]) == ("B – café", "B", 70)
    assert first["option_logprobs"] == {"A": -2.0, "B": -0.25}
    assert trials["error"].iloc[3] == "The connection was dropped."
    assert list(read_unparsed(version_1, "observed", role="observer")["reply"]) == ["low angle"]
    with stores.reading(version_1) as store:
        assert [run["models"] for run in store.runs()] == [["scripted"]]
        assert store.designs("premarking")["scripted"]["params"]["items"] == 1
        assert len(store.pixels_by_recipe()) == 4


def test_a_store_of_format_1_still_answers_its_questions_and_takes_new_ones(version_1):
    design = [Trial("1", "plain", text, max_tokens=4) for text in ("An old one?", "A new one?")]
    summary = toy.run(version_1, MODEL, design)
    assert (summary.already_stored, summary.answered) == (1, 1)
    assert list(toy.results(version_1)["reply"]) == ["An old reply.", "A"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda out: execute(out, "CREATE TABLE t (a); PRAGMA user_version = 99"),
            "format, 99, needs a newer vbias",
        ),
        (lambda out: execute(out, "CREATE TABLE accounts (a)"), "not made by vbias"),
        (lambda out: (out / stores.FILE_NAME).write_bytes(b"text" * 500), "not a database"),
    ],
)
def test_a_file_that_is_not_our_store_is_refused_and_left_alone(tmp_path, spoil, message):
    spoil(tmp_path)
    before = (tmp_path / stores.FILE_NAME).read_bytes()
    for use in (stores.reading, stores.writing):
        with pytest.raises(UserError, match=rf"store\.sqlite: .*{message}"), use(tmp_path):
            pass
    assert (tmp_path / stores.FILE_NAME).read_bytes() == before


def test_reading_makes_and_changes_nothing(tmp_path):
    (tmp_path / stores.FILE_NAME).touch()
    for out in (tmp_path, tmp_path / "absent"):
        with stores.reading(out) as store:
            assert store.runs() == []
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [
        ("store.sqlite", 0)
    ]


def test_a_reader_sees_replies_as_they_arrive_and_the_store_ends_as_one_file(tmp_path):
    def count_stored(request):
        return str(toy.results(tmp_path)["reply"].notna().sum())

    toy.run(tmp_path, Scripted(model="counter", script=count_stored), toy.trials(1))
    assert list(toy.results(tmp_path)["reply"]) == ["0", "1", "2", "3"]
    with stores.reading(tmp_path) as store:
        assert store.connection.execute("PRAGMA journal_mode").fetchone()[0] == "delete"


def test_a_run_waits_for_a_reader_that_is_in_the_middle_of_a_query(tmp_path):
    toy.run(tmp_path, MODEL, toy.trials(1))
    reader = sqlite3.connect(tmp_path / stores.FILE_NAME, check_same_thread=False)
    rows = reader.execute("SELECT * FROM trials")
    threading.Timer(0.5, lambda: (rows.close(), reader.close())).start()
    assert toy.run(tmp_path, MODEL, toy.trials(2)).answered == 4


@pytest.mark.usefixtures("flat_images")
def test_a_trial_is_listed_with_its_study_intervention_purpose_task_and_source(tmp_path):
    sections = {"judge": {"source": "auto", "items": 1}}
    cure = Intervention(name="calm", prefix="Stay calm.")
    runner.run(make_params([MODEL], sections, interventions=[cure]), tmp_path)
    with stores.reading(tmp_path) as store:
        query = "SELECT study, model, intervention, purpose, task, source FROM trials"
        rows = set(map(tuple, store.connection.execute(query)))
        (ask,) = store.designs("judge")["scripted"]["asks"]
    assert {(*row[:2], row[-1]) for row in rows} == {("judge", "scripted", "rendered scenes")}
    assert {row[2:5] for row in rows} == {
        ("none", "screening", ""),
        ("none", "screening", "forced"),
        ("none", "result", "easy-forced"),
        ("calm", "result", "easy-forced"),
    }
    assert ask["chosen"] == {"source": "easy", "answer_form": "forced"}


def test_scores_are_attached_by_item_to_one_list_until_it_is_listed_again(tmp_path):
    models = [MODEL, Scripted(model="other", script=MODEL.script)]
    toy.run(tmp_path, models, toy.trials(2, 2))
    with stores.writing(tmp_path) as store:
        store.attach_scores(Listing("toy"), "scripted", {"item-1": {"pull": 1}})
        store.attach_scores(Listing("toy"), "scripted", {"item-0": {"pull": 0.5}, "gone": 1})
    scored = toy.results(tmp_path).dropna(subset="claim scores")
    assert scored[["model", "item", "claim scores"]].to_numpy().tolist() == 2 * [
        ["scripted", "item-0", {"pull": 0.5}]
    ]
    toy.run(tmp_path, models, toy.trials(2, 2))
    assert "claim scores" not in toy.results(tmp_path)


def test_any_text_is_stored_as_it_came(tmp_path):
    text = "'); DROP TABLE experiments; -- \x00 🙂\r\n"
    toy.run(tmp_path, Scripted(model="odd", script=lambda request: text), toy.trials(1, 1))
    assert list(toy.results(tmp_path)["reply"]) == [text]


def test_an_infinity_reaches_no_frame(tmp_path):
    endless = Reply("A", option_logprobs={"A": float("inf"), "B": -1.0})
    toy.run(tmp_path, Scripted(model="m", script=lambda request: endless), toy.trials(1, 1))
    (logprobs,) = toy.results(tmp_path)["option_logprobs"]
    assert logprobs == pytest.approx({"A": float("nan"), "B": -1.0}, nan_ok=True)
