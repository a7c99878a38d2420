"""The rate of a whole run against a server that takes 200 ms, with 32 requests at once."""

import multiprocessing
import tempfile
import time
from pathlib import Path

from tests import toy
from tests.loopback import Response, Server, completion
from tests.support import Scripted, make_params
from vbias.design import Design, Listing
from vbias.models.remote.spec import OpenAISpec
from vbias.run import store as stores
from vbias.run.designs import design_run
from vbias.run.planning import hash_stimuli

LATENCY, AT_ONCE, TRIALS = 0.2, 32, 3200
TARGET = 0.9


def serve(pipe):
    answer = Response(completion(top=dict.fromkeys("ABCDEFGHIJKLMNOPQRST", -3.0)), delay=LATENCY)

    def respond(call):
        server.calls.clear()
        return answer

    with Server(respond) as server:
        pipe.send(server.url)
        pipe.recv()


def screenshots(count):
    """Real pre-marking trials, no two of which show the same 512 px image."""
    section = {"items": count // 4, "formats": "lettered", "source": "easy"}
    params = make_params([Scripted(model="any", script=str)], {"premarking": section})
    trials = design_run(params)["any"][Listing("premarking")].trials
    return list({trial.image.recipe: trial for trial in trials}.values())[:count]


def measure(spec, design):
    """Requests a second, and for each the milliseconds of processor time and of drawing before."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        with stores.writing(Path(out)) as store:
            hash_stimuli([Design(design)], store, remember=True)
        drawn, spent = time.perf_counter(), time.process_time()
        answered = toy.run(Path(out), spec, design).answered
        seconds, spent = time.perf_counter() - drawn, time.process_time() - spent
    assert answered >= len(design)  # and the test of sight
    return answered / seconds, 1000 * spent / answered, 1000 * (drawn - start) / answered


def main(trials=TRIALS):
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(theirs,), daemon=True)
    server.start()
    spec = OpenAISpec(model="tiny", base_url=ours.recv(), concurrency=AT_ONCE)
    spec.open().close()  # importing the client is paid once, however long the run
    ideal = AT_ONCE / LATENCY
    designs = {
        "small images": toy.trials(trials // 4),
        "a new screenshot each": screenshots(trials),
    }
    print(f"{trials} requests, planned, drawn, sent and stored. The ideal is {ideal:.0f} a second.")
    try:
        for name, design in designs.items():
            rate, spent, before = measure(spec, design)
            print(
                f"  {name}: {rate:.0f} a second, {rate / ideal:.0%} (target {TARGET:.0%}), and "
                f"{spent:.1f} ms of processor time each.\n    A folder's first run also draws each "
                f"image beforehand for its key, in {before:.1f} ms a request: "
                f"{1 / (1 / rate + before / 1000) / ideal:.0%} with that."
            )
    finally:
        ours.send("stop")
        server.join()


if __name__ == "__main__":
    main()
