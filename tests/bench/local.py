"""The transformers backend beside a plain loop, lm-eval and llama.cpp, on the studies' own trials.

Each round has new items, so nothing is cached from the round before, and the contenders take
turns within it, so that drift in the machine reaches them all. A finished round is kept.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import torch

from tests.bench import contenders, operations, table, workloads
from tests.bench.workloads import WORK, shortened
from vbias.digest import digest, tree_digest
from vbias.paths import PACKAGE
from vbias.run.environment import describe_environment

LM_EVAL_PYTHON = os.environ.get("LM_EVAL_PYTHON", ".venv-lm-eval/bin/python")
#: What `tune` tries for each peer, one setting at a time. The first of each is the default.
CHOICES = {
    "lm-eval": {"batch": [8, 1]},
    "llama.cpp": {
        "weights": ["bf16", "f16"],
        "flash": ["on", "off"],
        "slots": [1, 8],
        "context": [1536],
        "batch": [512, 128],
        "saved_mb": [0, 2048],
        # Whether trials on one image may use several slots, at the price of encoding it in each.
        "apart": [False, True],
    },
}
#: A setting is kept if it takes at most this share of the best one's time.
_GAIN = 0.95


def _described(spec):
    return spec.model_dump(include={"name", "model", "revision", "processor"})


class Contender:
    """A process that starts when it is first asked."""

    def __init__(self, name, folder):
        self.name, self._folder, self._child, self._warm = name, folder, None, []

    def ask(self, trials, settings):
        """Loading is not timed, nor is a first small trial with each new setting."""
        if not self._child:
            python = LM_EVAL_PYTHON if self.name == "lm-eval" else sys.executable
            model = json.dumps(_described(workloads.model()))
            command = [python, "-m", "tests.bench.contenders", self.name, model]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._child = subprocess.Popen(command, text=True, **pipes)
        if self._warm != [settings]:
            self._send([workloads.warm_up(self._folder)], settings)
            self._warm = [settings]
        return self._send(trials, settings)

    def _send(self, trials, settings):
        job = json.dumps({"trials": trials, "settings": settings})
        print(job, file=self._child.stdin, flush=True)
        return json.loads(self._child.stdout.readline() or sys.exit(f"{self.name} has failed."))

    def close(self):
        """Returns its peak memory in GB, if it ran."""
        child, self._child, self._warm = self._child, None, []
        last = child and child.communicate()[0].splitlines()[-1:]
        return json.loads(last[0]) if last and not child.returncode else None


def _read(path):
    return json.loads(path.read_bytes()) if path.is_file() else {}


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".part").write_text(json.dumps(data))
    path.with_suffix(".part").replace(path)


def settings_for(contender, name, out):
    if contender == "llama.cpp, float32":
        return settings_for("llama.cpp", name, out) | {"weights": "f32"}
    usual = {key: values[0] for key, values in CHOICES.get(contender, {}).items()}
    tuned = _read(out / "tuned.json").get(name, {}).get(contender, {})
    return usual | tuned | _fixed(contender, name)


def _fixed(contender, name):
    """Long replies get as many slots as ours, which the few trials of `tune` would not fill."""
    is_batched = contender == "llama.cpp" and WORK[name].is_long
    return {"slots": 32, "context": 768, "apart": True} if is_batched else {}


def _can(contender, name, trials):
    if WORK[name].is_long:  # the others would take half an hour each
        return contender not in ("loop", "lm-eval")
    return contender != "lm-eval" or not any(trial["scored"] for trial in trials)


def compare(names, out, rounds=None, smoke=False):
    """Rounds are kept under a hash of the code and the machine, so that a table never mixes two."""
    code = [PACKAGE / "models", PACKAGE / "studies", Path(__file__).parent]
    environment = describe_environment()
    kept = out / digest(tree_digest(code), environment, smoke, _read(out / "tuned.json"))[:12]
    print(f"Finished rounds are kept in {kept}; delete it to measure again.", flush=True)
    results = {name: [] for name in names}
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        each = [stack.enter_context(closing(Contender(n, folder))) for n in contenders.CONTENDERS]
        for name in names:
            count = 1 if smoke else rounds or WORK[name].rounds
            for number, trials in enumerate(workloads.rounds_of(name, folder, count), 1):
                if not (path := kept / f"{name}-{number}.json").is_file():
                    asked = shortened(trials, 2, 4) if smoke else trials
                    _write(path, _round(f"{name} {number}/{count}", name, asked, each, out))
                results[name].append(_read(path))
        peaks = _read(kept / "peaks.json")
        for contender in each:
            if peak := contender.close():
                peaks[contender.name] = max(peak, peaks.get(contender.name, 0))
        _write(kept / "peaks.json", peaks)
    (kept / "table.md").write_text(text := table.markdown(results, peaks, environment))
    print(f"\n{text}")


def _round(heading, name, trials, each, out):
    results = {}
    for contender in each:
        if _can(contender.name, name, trials):
            settings = settings_for(contender.name, name, out)
            results[contender.name] = contender.ask(trials, settings) | {"settings": settings}
            print(
                f"{heading}: {contender.name} {results[contender.name]['seconds']:.1f} s",
                flush=True,
            )
    needed = operations.needed(trials, results["vbias"]["replies"])
    return {"results": results, "operations": needed, "rates": operations.machine_rates(tries=3)}


def tune(names, out, smoke=False):
    """Keep each change of a peer's settings that makes it faster, for `compare` to use."""
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            (trials,) = workloads.rounds_of(name, folder, 1)
            count = 15 if WORK[name].is_long else 6
            trials = shortened(trials, 1, 2) if smoke else shortened(trials[:count], count, 48)
            for peer in CHOICES:
                tuned = _read(out / "tuned.json")
                if _can(peer, name, trials) and peer not in tuned.setdefault(name, {}):
                    with closing(Contender(peer, folder)) as contender:
                        tuned[name][peer] = _best(contender, name, trials, out)
                    print(f"{name}: {peer} is fastest with {tuned[name][peer]}", flush=True)
                    _write(out / "tuned.json", tuned)


def _best(contender, name, trials, out):
    """A change of llama.cpp's settings restarts it, so that no try finds the last one's cache."""

    def seconds(settings):
        return contender.ask(trials, settings)["seconds"]

    best, choices = settings_for(contender.name, name, out), CHOICES[contender.name]
    fastest = seconds(best)
    for key in [key for key in choices if key not in _fixed(contender.name, name)]:
        for settings in [best | {key: value} for value in choices[key] if value != best[key]]:
            if seconds(settings) < _GAIN * fastest:  # which may be noise, so both run again
                fastest = seconds(best)
                if (again := seconds(settings)) < _GAIN * fastest:
                    best, fastest = settings, again
    return best


def profile(names):
    """Each operation's share of torch's time in a round. Long replies would swamp the profiler."""
    answer = contenders.vbias(_described(workloads.model()), None)
    every_thread = torch.profiler._ExperimentalConfig(profile_all_threads=True)
    with tempfile.TemporaryDirectory() as folder:
        answer([workloads.warm_up(folder)], {})
        for name in names:
            (trials,) = workloads.rounds_of(name, folder, 1)
            with torch.profiler.profile(experimental_config=every_thread) as profiler:
                start = time.perf_counter()
                answer(shortened(trials, len(trials), 32), {})
                seconds = time.perf_counter() - start
            spent = {each.key: each.self_cpu_time_total for each in profiler.key_averages()}
            largest = sorted(spent.items(), key=lambda pair: -pair[1])[:7]
            shares = ", ".join(f"{key} {own / sum(spent.values()):.0%}" for key, own in largest)
            print(f"{name}, {seconds:.1f} s: {shares}")
