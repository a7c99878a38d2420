import threading
from dataclasses import replace
from functools import partial

import pytest
from tqdm import tqdm

from tests import toy
from tests.support import Scripted, flat_images, knowing, make_params  # noqa: F401
from vbias.models import activity
from vbias.run import progress, runner
from vbias.trial import Request

(SHORT,) = toy.trials(1, 1)
LONG = replace(SHORT, max_tokens=256)


class Clock:
    def __init__(self, monkeypatch, trials):
        self.now = 0
        monkeypatch.setattr(progress, "monotonic", lambda: self.now)
        self.pace = progress.Pace([Request("", trial) for trial in trials])

    def after(self, seconds, trials=()):
        self.now += seconds
        for trial in trials:
            self.pace.count(trial)
        return self.pace.in_words()


def test_the_time_left_comes_from_whole_batches_and_runs_down_between_them(monkeypatch):
    clock = Clock(monkeypatch, [SHORT] * 96)
    assert clock.after(30, [SHORT]) == "time left not yet known"
    assert clock.after(0, [SHORT] * 31) == "about 60 s left"
    assert clock.after(20) == "about 40 s left"
    assert clock.after(50) == "slower than so far"
    assert clock.after(0, [SHORT] * 64) == "done"


def test_quick_trials_promise_nothing_about_long_replies(monkeypatch):
    clock = Clock(monkeypatch, [SHORT] * 64 + [LONG] * 640)
    assert clock.after(10, [SHORT] * 32) == "over 10 s left"
    assert clock.after(10, [SHORT] * 32) == "time left not yet known"
    assert clock.after(360, [LONG] * 32) == "about 1.9 h left"


def test_work_is_counted_while_no_reply_comes(monkeypatch):
    clock = Clock(monkeypatch, [LONG] * 2)
    activity.done["tokens written"] += 1200
    assert clock.pace.under_way() == []
    clock.after(5)
    assert clock.pace.under_way() == ["tokens written: 1,200"]
    clock.after(0, [LONG])
    clock.after(5)
    assert clock.pace.under_way() == []


class Screen:
    def __init__(self):
        self.text, self._changed = "", threading.Condition()

    def write(self, text):
        with self._changed:
            self.text += text
            self._changed.notify_all()

    def wait_for(self, words):
        with self._changed:
            assert self._changed.wait_for(lambda: words in self.text, 60), self.text


@pytest.fixture
def screen(monkeypatch):
    shown = Screen()
    monkeypatch.setattr(progress, "tqdm", partial(tqdm, file=shown, disable=False))
    for name in ("TICK", "LOG_TICK"):
        monkeypatch.setattr(progress, name, 0.01)
    return shown


def test_the_line_is_drawn_while_the_run_waits_for_a_model(screen, tmp_path, monkeypatch):
    def load(spec):
        screen.wait_for("Loading slow")
        return spec

    def script(request):
        screen.wait_for("time left not yet known")
        return "A"

    monkeypatch.setattr(Scripted, "open", load)
    toy.run(tmp_path, Scripted(model="slow", script=script), toy.trials(1))
    last = screen.text.split("\r")[-1]
    assert last.startswith("slow: toy") and "4/4" in last and "done]" in last


@pytest.mark.slow
@pytest.mark.usefixtures("flat_images", "no_data")
def test_bars_name_the_screening_the_stage_and_what_follows(screen, tmp_path):
    studies = {
        "judge": {"source": "auto", "items": 3},
        "premarking": {"source": "easy", "items": 1},
    }
    model = Scripted(model="m", script=knowing)
    runner.run(make_params([model], studies, until="settled"), tmp_path)
    for words in ("judge-screening (Camera angles", "judge, 3 of at most 3 items", "done, then "):
        assert words in screen.text
