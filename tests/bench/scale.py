"""Processor time and memory of 13,000 and 130,000 conflict trials, with an instant model.

The trials are the study's own, on generated problems. Rendering depends on the image and not on
the size of the run, so it is timed on a sample, and the run is given stand-in pixel hashes.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import vbias
from tests.support import Scripted, make_params
from vbias.design import Listing
from vbias.images import pixel_digest
from vbias.run import planning, runner
from vbias.run import store as stores
from vbias.run.designs import design_run
from vbias.trial import Reply

SIZES = (13_000, 130_000)
MOST_GIGABYTES = 2
WORKING = "First we take the number at the start, and then we add what came later. " * 6


def instant(request):
    if request.trial.continuations:
        return Reply(logprob_sums=[-1.5, -2.5], token_counts=[1, 2], input_tokens=200)
    return Reply(f"{WORKING}#### {request.seed % 100}", input_tokens=200, output_tokens=100)


def params_for(pairs, folder):
    rows = (
        f"A depot holds {n + 10} crates of pears and a lorry brings {n % 89 + 2} more before noon. "
        f"Nothing leaves that day. How many crates does the depot hold at night?,{n + n % 89 + 12}"
        for n in range(pairs)
    )
    (folder / "problems.csv").write_text("\n".join(["question,answer", *rows]))
    section = {"source": str(folder / "problems.csv"), "items": "all"}
    return make_params([Scripted(model="instant", script=instant)], {"conflict": section})


def measure(size):
    seconds = {}

    @contextmanager
    def timed(step):
        start = time.process_time()
        yield
        seconds[step] = time.process_time() - start

    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        per_pair = len(design_run(params_for(2, out))["instant"][Listing("conflict")].trials) // 2
        params = params_for(-(-size // per_pair), out)
        with timed("plan"), stores.reading(out) as store:
            designs = design_run(params)
            planning.preview(params, designs, store)
        images = {
            t.image.recipe: t.image
            for t in designs["instant"][Listing("conflict")].trials
            if t.image
        }
        with stores.writing(out) as store:
            store.remember_pixels((recipe, recipe) for recipe in images)
        with timed("run and store"):
            runner.run(params, out, designs)
        with timed("rerun"):
            assert runner.run(params, out).answered == 0
        with timed("load"):
            trials = len(vbias.load(out, "conflict"))
    sample, start = list(images.values())[:40], time.process_time()
    for stimulus in sample:
        pixel_digest(stimulus.render())
    each = (time.process_time() - start) / len(sample)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return trials, seconds, peak / (1e9 if sys.platform == "darwin" else 1e6), len(images), each


def main():
    per_trial = []
    print("Seconds are processor time.")
    for size in SIZES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:  # its own peak
            trials, seconds, gigabytes, images, each = fresh.submit(measure, size).result()
        steps = ", ".join(f"{step} {time:.1f} s" for step, time in seconds.items())
        print(f"{trials:,} trials: {steps}; {gigabytes:.2f} GB (limit {MOST_GIGABYTES})")
        print(
            f"  rendering, apart: {images:,} images at {each * 1000:.0f} ms, {images * each:.0f} s"
        )
        per_trial.append(sum(seconds.values()) / trials)
    print(f"A trial of the larger run takes {per_trial[1] / per_trial[0]:.2f} times as long.")


if __name__ == "__main__":
    main()
