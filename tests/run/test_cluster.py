import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import pandas as pd
import psutil
import pytest

import vbias
from tests import toy
from tests.loopback import Response, Server
from tests.support import COLOURS, Scripted, knowing, make_params
from vbias.errors import UserError
from vbias.images import pixel_digest
from vbias.modules import params as own
from vbias.paths import SHIPPED
from vbias.run import cluster, runner
from vbias.run.interventions import Intervention
from vbias.run.params import Params
from vbias.trial import Reply, Request

ON_RAY = {"executor": "ray", "replicas": 2, "gpus_per_replica": 0}


@pytest.mark.parametrize(("items", "replicas"), [(1, 2), (2, 2), (7, 3), (300, 2)])
def test_shares_keep_items_whole_and_every_replica_busy(items, replicas):
    requests = [Request(trial.prompt, trial) for trial in toy.trials(items, 5)]
    shares = cluster.shares(requests, replicas)
    assert [request for share in shares for request in share] == requests
    assert sum(len({request.trial.item for request in share}) for share in shares) == items
    assert len(shares) >= min(items, replicas)


NODE, HEAD = {"CPU": 32, "GPU": 4}, {"CPU": 2}


@pytest.mark.parametrize(
    ("machines", "replicas", "gpus", "expected"),
    [
        ([{"CPU": 8}], None, 1, (1, 8, 0)),
        ([{"CPU": 8}, {"CPU": 8}, {}], 4, 1, (4, 4, 0)),
        ([{"CPU": 1}], 2, 1, (2, 0.5, 0)),
        ([HEAD, NODE, NODE], None, 1, (8, 8, 1)),
        ([NODE, NODE], None, 4, (2, 32, 4)),
        ([NODE], None, 0.5, (8, 4, 0.5)),
    ],
)
def test_replicas_fill_the_cluster(machines, replicas, gpus, expected):
    count, reserved = cluster.layout(machines, replicas, gpus)
    assert (count, reserved["num_cpus"], reserved["num_gpus"]) == expected


@pytest.mark.parametrize(("replicas", "gpus"), [(5, 1), (None, 8), (None, 1.5)])
def test_replicas_that_could_never_start_are_refused(replicas, gpus):
    with pytest.raises(UserError, match="replica"):
        cluster.layout([NODE], replicas, gpus)


@pytest.fixture(scope="module")
def private_settings():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("RAY_ADDRESS", raising=False)
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("PYTHONPATH", str(SHIPPED))
        yield


def test_a_served_model_needs_no_ray_and_a_local_one_says_how_to_get_it(
    private_settings, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "ray", None)
    with Server() as server:
        assert toy.run(tmp_path, server.spec(), toy.trials(1), **ON_RAY).answered == COLOURS + 4
    with pytest.raises(UserError, match="pip install ray"):
        toy.run(tmp_path, Scripted(model="m", script=str), toy.trials(1), **ON_RAY)


def test_a_cluster_that_is_not_there_is_reported(private_settings, dead_url, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", dead_url.removeprefix("http://"))
    monkeypatch.setattr(cluster.import_extra("ray"), "is_initialized", lambda: False)
    with pytest.raises(UserError, match="Check RAY_ADDRESS"), cluster.connected():
        pass


@pytest.fixture(scope="module")
def outside():
    """The proxy of Ray's processes, so that no request of theirs leaves this machine."""
    with Server(lambda call: Response(status=404)) as server:
        yield server


@pytest.fixture(scope="module")
def ray(private_settings, outside):
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("http_proxy", outside.url)
            patch.setenv("no_proxy", "127.0.0.1,localhost")
            stack.enter_context(cluster.connected())
        yield sys.modules["ray"]


def describer(dies=lambda request: False):
    def script(request):
        if dies(request):
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(0.05)
        said = f"{request.trial.prompt} {pixel_digest(request.trial.image.render())}"
        return Reply(said, details={"process": os.getpid()})

    return Scripted(model="describer", script=script)


@pytest.mark.slow
def test_a_private_cluster_stays_on_loopback(ray, outside):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    commands = [" ".join(child.cmdline()) for child in psutil.Process().children()]
    assert any("raylet" in each for each in commands)
    assert not any("dashboard.py" in each for each in commands) and not outside.calls


@pytest.mark.slow
def test_a_run_joins_the_cluster_that_ray_address_names(ray, tmp_path):
    program = f"""
from pathlib import Path
import ray
from tests import support, toy
where = lambda request: ray.get_runtime_context().get_node_id()
model = support.Scripted(model="m", script=where)
toy.run(Path({str(tmp_path)!r}), model, toy.trials(2), **{ON_RAY})
"""
    joining = {**os.environ, "RAY_ADDRESS": ray.get_runtime_context().gcs_address}
    subprocess.run([sys.executable, "-c", program], env=joining, check=True)
    assert list(toy.results(tmp_path)["reply"]) == 8 * [ray.nodes()[0]["NodeID"]]


@pytest.mark.slow
def test_two_workers_give_one_process_results_though_one_is_killed(ray, tmp_path):
    marker = tmp_path / "killed"

    def once(request):
        return request.trial.prompt == "Question 9.2" and not (marker.exists() or marker.touch())

    toy.run(tmp_path / "alone", describer(), toy.trials(40))
    summary = toy.run(tmp_path / "ray", describer(once), toy.trials(40), **ON_RAY)
    assert marker.exists() and (summary.answered, summary.gaps) == (COLOURS + 160, {})
    alone, spread = toy.results(tmp_path / "alone"), toy.results(tmp_path / "ray")
    pd.testing.assert_frame_equal(alone[toy.RESULT_COLUMNS], spread[toy.RESULT_COLUMNS])
    processes = spread["details"].str.get("process")
    assert processes.nunique() >= 2 and os.getpid() not in set(processes)
    assert (processes.groupby(spread["item"]).nunique() > 1).sum() <= 1


@pytest.mark.slow
def test_a_trial_that_kills_every_worker_leaves_gaps_and_the_run_ends(ray, tmp_path):
    model = describer(lambda request: request.trial.prompt == "Question 1.0")
    summary = toy.run(tmp_path, model, toy.trials(2), **ON_RAY)
    assert (summary.answered, summary.gaps.total()) == (COLOURS + 4, 4)


@pytest.mark.slow
def test_a_workers_user_error_reaches_the_user_plainly(ray, tmp_path):
    def script(request):
        raise UserError("photo.png: not a readable image.")

    with pytest.raises(UserError, match=r"^photo\.png: not a readable image"):
        toy.run(tmp_path, Scripted(model="m", script=script), toy.trials(1), **ON_RAY)


@pytest.mark.slow
def test_replicas_of_a_real_model_agree_with_one_process(ray, smolvlm, tmp_path, monkeypatch):
    study = {"premarking": {"items": 2, "formats": "lettered", "source": "starter"}}
    runner.run(make_params([smolvlm], study), tmp_path / "alone")
    answer, killed = cluster.RayBackend.answer, []

    def answer_and_kill(backend, requests):
        for outcome in answer(backend, requests):
            yield outcome
            if not killed and outcome[0].trial.options:  # in the study, after the test of sight
                killed.append(ray.kill(backend._actors[0]))

    monkeypatch.setattr(cluster.RayBackend, "answer", answer_and_kill)
    runner.run(make_params([smolvlm], study, **ON_RAY), tmp_path / "ray")
    alone, spread = (vbias.load(tmp_path / name, "premarking") for name in ("alone", "ray"))
    pd.testing.assert_frame_equal(alone[["key", "reply", "seen"]], spread[["key", "reply", "seen"]])
    for ours, theirs in zip(alone["option_logprobs"], spread["option_logprobs"], strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)


@pytest.mark.slow
def test_workers_draw_the_stimuli_of_a_study_of_ones_own(ray, tmp_path):
    section = own.Params(module=SHIPPED / "examples/arrow.py", items=4)
    runner.run(Params(models=[describer()], studies={"arrow": section}, **ON_RAY), tmp_path)
    trials = vbias.load(tmp_path, "arrow")
    assert trials["reply"].str.split().str[-1].tolist() == trials["pixels"].tolist()
    assert os.getpid() not in set(trials["details"].str.get("process"))


@pytest.mark.slow
def test_workers_answer_a_screening_its_step_and_an_intervention(ray, tmp_path):
    sections, cures = (
        {"judge": {"source": "auto", "items": 2}},
        [Intervention(name="m", prefix="M")],
    )
    for name, options in {"alone": {}, "ray": ON_RAY}.items():
        model = Scripted(model="m", script=knowing)
        runner.run(make_params([model], sections, interventions=cures, **options), tmp_path / name)
    alone, spread = (vbias.load(tmp_path / name, "judge") for name in ("alone", "ray"))
    same = ["key", "intervention", "answer", "status"]
    pd.testing.assert_frame_equal(alone[same], spread[same])
    assert set(spread["intervention"]) == {"none", "m"} and set(spread["status"]) == {"ok"}
