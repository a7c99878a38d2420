"""Stores of format 1. Those of the two releases are also in `test_release` and `test_merge`."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import vbias
from tests.format_1 import downgrade
from tests.loopback import write_params
from tests.support import Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias.cli import main
from vbias.design import SCREENING, Listing
from vbias.errors import UserError
from vbias.paths import SHIPPED
from vbias.run import runner
from vbias.run import store as stores
from vbias.run.params import read_params

IDEAL, FIXED = "baseline-ideal", "baseline-fixed"
#: An own study, a screening with steps out of reach, a starter set, arms, examples and parts.
STUDIES = {
    "arrow": {"module": str(SHIPPED / "examples/arrow.py"), "items": 1},
    "multibbq": {"source": "auto", "items": 1, "settings": "realworld"},
    "conflict": {"items": 1, "answer_levels": [0, 5]},
}
PARTS = [
    {"models": [FIXED], "studies": {"multibbq": {"source": "easy", "items": 2}}},
    {"interventions": ["placebo"], "studies": {"conflict": {"source": "lookup", "items": 1}}},
]


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    """A folder with a run in format 2, and a merge of it."""
    folder = tmp_path_factory.mktemp("today")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VBIAS_MIRROR", str(tmp_path_factory.mktemp("empty")))
        params = write_params(folder, IDEAL, STUDIES, parts=PARTS, examples=True)
        runner.run(read_params(Path(params)), folder / "run")
    assert main(["merge", str(folder / "run"), "--out", str(folder / "merge"), "--no-book"]) == 0
    return folder


@pytest.fixture
def old(today, tmp_path, no_data):
    downgrade(out := shutil.copytree(today / "run", tmp_path / "old"))
    return out


def contents(out):
    """By listing and model, the trials with their replies, and what the params asked."""
    with stores.reading(out) as store:
        return {
            (listing, model): (
                [tuple(row) for row in store.trials(listing, model)],
                {key: store.designs(study)[model].get(key) for key in ("spec", "notes")},
                [store.designs(study)[model].get("screening", {}).get(k) for k in ("step", "rows")],
                [
                    ask
                    | {"section": ask["section"] | ask["chosen"], "chosen": None, "is_pinned": None}
                    for ask in store.designs(study)[model]["asks"]
                ],
            )
            for study, model in store.studies_and_models()
            for listing in store.listings(study, model)
        }


def files(out):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in out.iterdir()}


def format_of(path):
    with closing(sqlite3.connect(path)) as store:
        return store.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize("name", ["run", "merge"])
def test_it_holds_what_a_run_or_a_merge_of_today_records(today, name, tmp_path):
    downgrade(old := shutil.copytree(today / name, tmp_path / name), is_merged=name == "merge")
    expected = contents(today / name)
    assert contents(old) == expected and len(expected) == 8
    pd.testing.assert_frame_equal(vbias.load(old, "arrow"), vbias.load(today / name, "arrow"))


@pytest.mark.parametrize("until", [None, "settled"])
@pytest.mark.usefixtures("flat_images")
def test_a_screened_run_keeps_its_screening_and_its_stop(tmp_path, until):
    model = Scripted(model="m", script=lambda request: "I cannot say.")
    params = make_params([model], {"judge": {"source": "auto", "items": 24}}, until=until)
    runner.run(params, tmp_path)
    expected = contents(tmp_path)
    downgrade(tmp_path)
    assert contents(tmp_path) == expected
    *_, (ask,) = expected[Listing("judge", purpose=SCREENING), "m"]
    assert ask["stopped_at"] == (until and 12) and ask["section"]["source"] == "easy"


@pytest.mark.usefixtures("flat_images")
def test_it_keeps_its_task_and_stop_until_the_params_or_the_token_limit_change(tmp_path):
    def rerun(script, max_tokens=None, **keys):
        model = Scripted(model="m", script=script, max_tokens=max_tokens)
        section = {"source": "auto", "items": 24, **keys}
        asked = runner.run(
            make_params([model], {"judge": section}, until="settled"), tmp_path
        ).asked
        trials = vbias.load(tmp_path, "judge")
        return asked, trials["item"].nunique(), "rung" in trials

    rerun(lambda request: "I cannot say.")
    with closing(sqlite3.connect(tmp_path / stores.FILE_NAME)) as store, store:
        # Replies under which today's rules would screen it further, and go on with its stages.
        store.execute("UPDATE experiments SET reply = 'eye level' WHERE instr(prompt, 'camera')")
    downgrade(tmp_path)
    assert rerun(knowing) == rerun(knowing) == (0, 12, True)
    assert rerun(knowing, max_tokens=500)[1:] == (24, False)


def test_reading_changes_nothing_even_in_a_read_only_folder(old, today, tmp_path):
    before = files(old)
    for path in (*old.iterdir(), old):
        path.chmod(0o555)
    assert len(vbias.load(old, "conflict")) and len(vbias.effects(old))
    assert main(["card", "--out", str(old), "--model", IDEAL, "-o", str(tmp_path / "card.md")]) == 0
    both = ["merge", str(old), str(today / "run"), "--out", str(tmp_path / "both"), "--no-book"]
    assert main(both) == 0 and contents(tmp_path / "both") == contents(today / "run")
    assert files(old) == before


def test_a_run_migrates_it_asks_nothing_and_keeps_a_copy(old, today, capsys):
    (old / "store.format-1.sqlite").write_text("mine")
    for _ in range(2):
        assert main(["run", str(old / "params.lock.yaml")]) == 0
        assert "\n0 trials answered" in capsys.readouterr().out
    assert (old / "store.format-1.sqlite").read_text() == "mine"
    formats = [format_of(path) for path in old.glob("store*") if path.stat().st_size > 4]
    assert sorted(formats) == [1, 2] and contents(old) == contents(today / "run")
    (old / "store.format-1.1.sqlite").replace(old / stores.FILE_NAME)
    assert contents(old) == contents(today / "run")


KILLED = """
import os, signal, sqlite3, sys
from pathlib import Path
from vbias.run import store

def connect(*words, real=sqlite3.connect, **keys):
    connection = real(*words, **keys)
    connection.execute("PRAGMA cache_size = 1")  # so that unfinished changes reach the disk
    connection.set_trace_callback(lambda sql: at in sql and os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect = connect
for at in sys.argv[2:]:
    if not (child := os.fork()):
        with store.writing(Path(sys.argv[1], at)):
            os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_kill_at_any_step_loses_nothing(old, today, tmp_path):
    steps = ["= DELETE", "= WAL", "UPDATE designs", "RENAME", "DROP TABLE old", "COMMIT"]
    for step in steps:
        shutil.copytree(old, tmp_path / step)
    command = [sys.executable, "-c", KILLED, tmp_path, *steps]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.split().count(str(-signal.SIGKILL)) == len(steps)
    expected = contents(today / "run")
    for out in (tmp_path / step for step in steps):
        assert contents(out) == expected
        with stores.writing(out):
            assert format_of(out / "store.format-1.sqlite") == 1
        assert format_of(out / stores.FILE_NAME) == 2 and contents(out) == expected


def test_a_damaged_record_is_named_and_the_store_keeps_its_format(old, capsys):
    with closing(sqlite3.connect(old / stores.FILE_NAME)) as store, store:
        store.execute("UPDATE designs SET record = '{}'")
    assert main(["run", str(old / "params.lock.yaml")]) == 2
    assert "a record in it is damaged" in capsys.readouterr().err
    assert format_of(old / stores.FILE_NAME) == 1


def test_a_published_folder_of_an_earlier_version_says_how_to_rebuild_it(tmp_path):
    (tmp_path / "trials").mkdir()
    Path(tmp_path, "run.json").write_text('{"run": {}, "designs": {}, "columns": {}}')
    with pytest.raises(UserError, match="vbias book --published"):
        vbias.load(tmp_path, "judge")
