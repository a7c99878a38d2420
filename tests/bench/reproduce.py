"""A first default run, phase by phase, beside that of an earlier commit in its own environment."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from vbias.digest import digest, tree_digest
from vbias.paths import PACKAGE, SHIPPED, cache_folder
from vbias.run.environment import describe_environment

#: A phase ends with the last line that matches. The book takes the rest of the time.
PHASES = {
    "Start and screening": r"screening.*\d+/\d+",
    "Trials": r"trials answered",
    "Notebooks": r"^Notebooks",
}


def main(against, out):
    """A finished run is kept, under a hash of its code and the machine."""
    environment, runs = describe_environment(), {}
    commit = _output("git", "rev-parse", "--short", against).decode().strip()
    ours = tree_digest([PACKAGE, SHIPPED / "notebooks", SHIPPED / "params"])
    out.mkdir(parents=True, exist_ok=True)
    for name, code in ((commit, commit), ("Now", ours)):
        kept = out / f"reproduce-{digest(code, environment['hardware'])[:12]}.json"
        if not kept.is_file():
            is_ours = code == ours
            root = SHIPPED if is_ours else _installed(commit, out / commit)
            programs = Path(sys.executable).parent if is_ours else root / ".venv/bin"
            # A first run has yet to read the authors' files.
            shutil.rmtree(cache_folder() / "released", ignore_errors=True)
            found = timed([programs / "vbias", "reproduce", root / "params/default.yaml"])
            kept.write_text(json.dumps(found))
        runs[name] = json.loads(kept.read_bytes())
    before, now = (summary(**each) for each in runs.values())
    print(f"\n| | {' | '.join(runs)} | Ratio |\n|---|---|---|---|")
    for row in now:
        print(f"| {row} | {before[row]:g} | {now[row]:g} | {now[row] / before[row]:.2f} |")
    print(f"\n{environment['hardware']}. Memory is the peak of all processes.")


def _output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def _installed(commit, folder):
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=_output("git", "archive", commit), check=True)
    _output("make", "-C", folder, "env")
    return folder.resolve()


def timed(command):
    """In an empty folder. Each line that it prints, with its time, and the peak of its memory."""
    lines, peak, start = [], 0, time.monotonic()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with tempfile.TemporaryDirectory() as folder, psutil.Popen(command, cwd=folder, **pipes) as run:

        def read():
            for line in run.stdout:
                lines.append((time.monotonic() - start, line.strip()))
                print(line.strip(), flush=True)

        (reader := threading.Thread(target=read)).start()
        while reader.is_alive():
            with suppress(psutil.Error):  # a kernel has just ended
                each = (process.memory_full_info() for process in (run, *run.children(True)))
                peak = max(peak, sum(getattr(memory, "pss", memory.uss) for memory in each))
            reader.join(1)
        if run.wait():
            sys.exit(f"{command[0]} has failed.")
        return {"lines": lines, "seconds": time.monotonic() - start, "peak": peak}


def summary(lines, seconds, peak):
    ends = [max(at for at, line in lines if re.search(mark, line)) for mark in PHASES.values()]
    spans = zip([*PHASES, "Book"], [0, *ends], [*ends, seconds], strict=True)
    (trials,) = (line.split()[0] for _, line in lines if PHASES["Trials"] in line)
    return {f"{name}, s": round(end - start) for name, start, end in spans} | {
        "In all, s": round(seconds),
        "Memory, GB": round(peak / 1e9, 1),
        "Trials asked": int(trials),
    }
