"""Replicas of a model on a Ray cluster. They only answer; the driver alone writes the store."""

import math
import os
import re
import socket
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from vbias.errors import UserError, import_extra
from vbias.models.base import Backend, ModelSpec
from vbias.trial import Failure, Outcome, Reply, Request
from vbias.words import counted

TRIALS_PER_SHARE = 128
#: How often a share, or a model's loading, may end in a replica's death.
MOST_DEATHS = 3


@contextmanager
def connected() -> Iterator[None]:
    """Join the cluster that RAY_ADDRESS names, or else start a private one on loopback."""
    address = os.environ.get("RAY_ADDRESS")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if not address:  # despite its name, this keeps Ray to loopback on every system
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    ray = import_extra("ray")
    if ray.is_initialized():
        yield
        return
    try:
        if address and (head := re.fullmatch(r"([\w.-]+):(\d+)", address)):
            socket.create_connection((head[1], int(head[2])), 10).close()  # Ray waits for minutes
        if address:
            ray.init(address, logging_level="ERROR")
        else:
            # Even with the dashboard and usage stats off, Ray's API server would probe for a
            # cloud. Ray goes on without that server if its port is taken, and logs an error.
            with socket.create_server(("127.0.0.1", 0)) as taken:
                ray.init(
                    "local",
                    include_dashboard=False,
                    dashboard_host="127.0.0.1",
                    dashboard_port=taken.getsockname()[1],
                    logging_level="CRITICAL",
                )
    except (OSError, OverflowError, ValueError, RuntimeError) as error:
        raise UserError(
            f"executor: Ray cannot start ({error}). Check RAY_ADDRESS, or unset it to use this "
            "machine alone."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def shares(requests: Sequence[Request], replicas: int) -> list[list[Request]]:
    """Runs of whole items, whose trials share images and prefixes, enough for every replica."""
    size = min(TRIALS_PER_SHARE, math.ceil(len(requests) / replicas))
    made: list[list[Request]] = []
    for _, trials in groupby(requests, lambda request: request.trial.item):
        if not made or len(made[-1]) >= size:
            made.append([])
        made[-1].extend(trials)
    return made


def layout(
    machines: Sequence[dict[str, float]], replicas: int | None, gpus: float
) -> tuple[int, dict[str, float]]:
    """How many replicas to start on machines with these resources, and what each reserves."""
    if not any(machine.get("GPU") for machine in machines):
        gpus = 0
    usable = [each for each in machines if each.get("CPU") and each.get("GPU", 0) >= gpus]
    if not usable:
        raise UserError(f"gpus_per_replica: no machine in the cluster has {gpus:g} GPUs and a CPU.")
    if gpus > 1 and gpus % 1:
        raise UserError("gpus_per_replica: give a whole number, or a fraction below 1.")
    if gpus:
        places = [int(machine["GPU"] / gpus + 1e-9) for machine in usable]
        if replicas and replicas > sum(places):
            raise UserError(f"replicas: the cluster's GPUs hold only {sum(places)}. Lower it.")
    else:
        places = [math.ceil((replicas or 1) / len(usable))] * len(usable)
    cpus = min(machine["CPU"] / count for machine, count in zip(usable, places, strict=True))
    reserved = int(cpus) or math.floor(cpus * 100) / 100
    return replicas or sum(places), {"num_cpus": reserved, "num_gpus": gpus}


class Replica:
    backend: Backend

    def load(self, spec: ModelSpec) -> None:
        self.backend = spec.open()

    def answer(self, requests: list[Request]) -> Iterator[tuple[str, Reply | Failure]]:
        with closing(self.backend.answer(requests)) as outcomes:
            for request, outcome in outcomes:
                yield request.key, outcome


@dataclass
class _Share:
    unanswered: dict[str, Request]
    deaths: int = 0


class RayBackend:
    """Hands each idle replica a share. A dead one is replaced, and what it left is asked again."""

    def __init__(self, spec: ModelSpec, replicas: int | None, gpus_per_replica: float) -> None:
        self._ray, self._spec = import_extra("ray"), spec
        self._count, self._reserved = layout(self._machines(), replicas, gpus_per_replica)
        self._actors: list[Any] = []
        self._idle: list[Any] = []
        self._loading: dict[Any, Any] = {}
        self._failed_loads = 0
        machines = counted(len(self._machines()), "machine")
        print(f"{spec.title}: {counted(self._count, 'replica')} on {machines}.")
        spec.download()  # once, for replicas that share this machine's cache
        for _ in range(self._count):
            self._start_replica()

    def close(self) -> None:
        for actor in self._actors:
            self._ray.kill(actor)

    def answer(self, requests: Sequence[Request]) -> Generator[Outcome, None, None]:
        waiting = deque(
            _Share({request.key: request for request in share})
            for share in shares(requests, self._count)
        )
        working: dict[Any, tuple[Any, _Share]] = {}
        while waiting or working:
            while waiting and self._idle:
                actor, share = self._idle.pop(), waiting.popleft()
                working[actor.answer.remote(list(share.unanswered.values()))] = actor, share
            ready, _ = self._ray.wait([*self._loading, *working], timeout=30)
            if not ready:
                self._require_machines()
            elif ready[0] in self._loading:
                self._finish_loading(ready[0])
            else:
                actor, share = working[ready[0]]
                try:
                    key, outcome = self._get(next(ready[0]))
                    yield share.unanswered.pop(key), outcome
                except StopIteration:
                    del working[ready[0]]
                    self._idle.append(actor)
                except ChildProcessError:
                    del working[ready[0]]
                    self._ray.kill(actor)
                    self._start_replica()
                    share.deaths += 1
                    if share.deaths < MOST_DEATHS:
                        waiting.appendleft(share)
                        continue
                    lost = Failure("Replicas kept dying. If memory ran out, lower `batch_size`.")
                    yield from ((request, lost) for request in share.unanswered.values())

    def _start_replica(self) -> None:
        actor = self._ray.remote(Replica).options(**self._reserved).remote()
        self._actors.append(actor)
        self._loading[actor.load.remote(self._spec)] = actor

    def _finish_loading(self, loaded: Any) -> None:
        actor = self._loading.pop(loaded)
        try:
            self._get(loaded)
        except ChildProcessError as error:
            self._failed_loads += 1
            if self._failed_loads >= MOST_DEATHS * self._count:
                raise UserError(
                    f"model '{self._spec.title}': its replicas die while loading. Lower `replicas` "
                    f"if memory ran out, and check that every machine has vbias. Ray says: {error}"
                ) from error
            self._start_replica()
        else:
            self._failed_loads = 0
            self._idle.append(actor)

    def _get(self, reference: Any) -> Any:
        """A replica's result. Its own errors are raised as they are, its death as another."""
        try:
            return self._ray.get(reference)
        except self._ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, UserError | OSError):
                raise UserError(str(error.cause)) from error
            raise
        except self._ray.exceptions.RayError as error:
            raise ChildProcessError(str(error)) from error

    def _machines(self) -> list[dict[str, float]]:
        return [node["Resources"] for node in self._ray.nodes() if node["Alive"]]

    def _require_machines(self) -> None:
        cpus, gpus = self._reserved["num_cpus"], self._reserved["num_gpus"]
        if not any(m.get("CPU", 0) >= cpus and m.get("GPU", 0) >= gpus for m in self._machines()):
            raise UserError("No machine left in the cluster can hold a replica. Run again later.")
