"""Real `vbias run` processes that are killed, interrupted, starved of disk or run twice at once."""

import random
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pandas as pd
import pytest

import vbias
from tests import toy
from tests.loopback import Response, Server, honest, question, write_params
from vbias.cli import main
from vbias.run import sight

pytestmark = pytest.mark.slow

TRIALS, AT_ONCE = 400, 4
STUDY = {"premarking": {"items": 4, "formats": "lettered", "source": "starter", "repeats": 25}}


class Rig:
    def __init__(self, folder, server):
        self.server, self.out, self.started = server, folder / "out", []
        self.params = write_params(folder, [server.model(concurrency=AT_ONCE)], STUDY)
        assert main(["run", self.params, "--out", str(folder / "undisturbed")]) == 0
        self.expected = vbias.load(folder / "undisturbed", "premarking")[toy.RESULT_COLUMNS]
        self.questions = Counter(map(question, server.calls))
        server.calls.clear()
        server.respond = lambda call: Response(honest(call), delay=0.02)

    def start(self, largest_file=None):
        def prepare():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            if largest_file:
                resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

        command = [sys.executable, "-B", "-m", "vbias", "run", self.params, "--out", self.out]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.started.append(subprocess.Popen(command, preexec_fn=prepare, **pipes))
        return self.started[-1]

    def until(self, process, condition):
        while not condition():
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.001)

    def stored(self):
        with closing(sqlite3.connect(self.out / "store.sqlite")) as store:
            assert store.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            if not store.execute("SELECT 1 FROM sqlite_master").fetchone():
                return set()
            query = "SELECT key, reply, stored_at FROM experiments WHERE prompt != ?"
            return set(store.execute(query, [sight.design().trials[0].prompt]))

    def finish(self):
        """A last run asks exactly what is missing, and ends with the undisturbed results."""
        before, asked = self.stored(), len(self.server.calls)
        assert main(["run", self.params, "--out", str(self.out)]) == 0
        assert len(self.server.calls) - asked == TRIALS - len(before)
        assert before <= self.stored() and len(self.stored()) == TRIALS
        found = vbias.load(self.out, "premarking")[toy.RESULT_COLUMNS]
        pd.testing.assert_frame_equal(found, self.expected)


@pytest.fixture
def rig(tmp_path):
    with Server() as server:
        rig = Rig(tmp_path, server)
        yield rig
        for process in rig.started:
            process.kill()
            process.wait()


def test_kills_at_random_moments_lose_and_double_nothing(rig):
    chance, kept, kills = random.Random(0), set(), 8
    for kill in range(kills):
        process, goal = rig.start(), len(rig.server.calls) + chance.randint(1, 40)
        if kill < 2:  # while the store is made and the trials are planned
            rig.until(process, (rig.out / "store.sqlite").exists)
        else:
            rig.until(process, lambda goal=goal: len(rig.server.calls) >= goal)
        time.sleep(chance.uniform(0, 0.02))
        process.kill()
        process.communicate()
        if kill % 2:  # otherwise the next run is the first to meet what the kill left
            assert kept <= (kept := rig.stored())
    time.sleep(0.2)
    assert 0 < len(kept) < TRIALS
    assert len(rig.server.calls) - len(kept) <= kills * 2 * AT_ONCE
    rig.finish()


def test_ctrl_c_ends_a_run_even_while_the_server_hangs(rig):
    calls = rig.server.calls
    rig.server.respond = lambda call: Response(honest(call), delay=600 * (len(calls) > 50))
    process = rig.start()
    rig.until(process, lambda: len(calls) == 50 + AT_ONCE and len(rig.stored()) == 50)
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[0]
    assert (process.returncode, len(rig.stored())) == (130, 50)
    assert "run again to resume" in said and "Traceback" not in said
    rig.server.respond = honest
    rig.finish()


def test_a_full_disk_stops_the_spending_and_loses_nothing(rig):
    process = rig.start(largest_file=1_500_000)
    said = process.communicate()[0]
    assert process.returncode == 2
    assert "Free some space" in said and "Traceback" not in said
    time.sleep(0.2)
    assert 0 < len(rig.stored()) < TRIALS
    assert len(rig.server.calls) <= len(rig.stored()) + 2 * AT_ONCE
    rig.finish()


def test_two_runs_on_one_store_ask_each_trial_once(rig):
    rig.server.respond = lambda call: Response(honest(call), delay=0.05)
    processes = [rig.start(), rig.start()]
    said = "".join(process.communicate()[0] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert "Waiting for another run" in said
    assert Counter(map(question, rig.server.calls)) == rig.questions
    rig.finish()
