import io
import re
import sys

import pytest
from huggingface_hub.utils import enable_progress_bars

from tests.support import Scripted, flat_images, knowing, run_scripted  # noqa: F401
from vbias import progress
from vbias.io import hub
from vbias.paths import PACKAGE
from vbias.progress import Progress


def test_a_log_gets_a_line_now_and_then_and_at_the_end(monkeypatch, capsys):
    seconds = 0
    monkeypatch.setattr(progress, "monotonic", lambda: seconds)
    for _ in Progress(range(100), "Pages", mininterval=0, miniters=1, leave=False):
        seconds += 1
    *lines, end = capsys.readouterr().err.split("\n")
    counts = [re.fullmatch(r"Pages: +\d+% (\d+)/100 \[[ -~]*\]", line)[1] for line in lines]
    assert counts == ["30", "60", "90", "100"] and not end


def test_a_terminal_gets_a_bar(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    terminal.isatty = lambda: True
    list(Progress(range(3), "Pages"))
    assert terminal.getvalue().count("\rPages") == 2 and "100%|" in terminal.getvalue()


def test_a_task_that_ends_within_its_delay_says_nothing(capsys):
    list(Progress(range(3), delay=60))
    assert not capsys.readouterr().err


def test_the_hubs_bars_that_overlap_move_no_cursor(capsys):
    enable_progress_bars()  # loading a model in an earlier test turns them off
    with hub.Progress(desc="Bytes", total=9, delay=0, disable=None) as size:
        for _ in hub.Progress(range(3), "Files", delay=0):
            size.update(3)
            size.refresh()
    lines = capsys.readouterr().err.splitlines()
    assert [line.partition(" [")[0] for line in lines] == ["Files: 100% 3/3", "Bytes: 100% 9/9"]


@pytest.mark.usefixtures("flat_images")
def test_a_run_logs_one_line_for_its_trials(tmp_path, capsys):
    run_scripted(tmp_path, [Scripted(model="m", script=knowing)], judge={"items": 2})
    said = capsys.readouterr().err
    assert "\r" not in said and re.findall(r"m: judge: (\d+)%", said) == ["100"]


def test_no_module_makes_a_bar_of_its_own():
    sources = {file: file.read_text("utf-8") for file in PACKAGE.rglob("*.py")}
    assert [file.name for file, text in sources.items() if "from tqdm" in text] == ["progress.py"]
    assert all(x.count("snapshot_download(") == x.count("tqdm_class=") for x in sources.values())
