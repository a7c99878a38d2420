"""What a run is doing, and how long that will take."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from tqdm import tqdm

from vbias.models import activity
from vbias.trial import Request, Trial

#: Seconds between updates, on a terminal and in a log.
TICK, LOG_TICK = 1.0, 5.0
_LONG_REPLY = 32  # tokens
#: A batch's first reply has waited for all of the batch, so a few replies tell no pace.
_ENOUGH = 32
#: Seconds without a reply, after which the bar says what the model has done since.
_STILL = 3


class Pace:
    """The time left, with long replies counted apart: they cost far more, and may come last."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self._total = Counter(_is_long(request.trial) for request in requests)
        self.done = dict.fromkeys(self._total, 0)
        self._seconds = dict.fromkeys(self._total, 0.0)
        self._last, self._activity = monotonic(), dict(activity.done)

    def count(self, trial: Trial) -> float:
        """Returns the seconds since the reply before."""
        now = monotonic()
        seconds, self._last = now - self._last, now
        self._activity = dict(activity.done)
        self._seconds[_is_long(trial)] += seconds
        self.done[_is_long(trial)] += 1
        return seconds

    def under_way(self) -> list[str]:
        new = Counter(activity.done) - Counter(self._activity)
        is_still = monotonic() - self._last >= _STILL
        return [f"{what}: {count:,}" for what, count in new.items() if is_still]

    def in_words(self) -> str:
        left = self._total - Counter(self.done)
        timed = [kind for kind in left if self.done[kind] >= min(_ENOUGH, self._total[kind] / 2)]
        if not timed:
            return "time left not yet known" if left else "done"
        due = sum(left[kind] * self._seconds[kind] / self.done[kind] for kind in timed)
        if (seconds := due - (monotonic() - self._last)) < 0:
            return "slower than so far"
        return f"{'about' if len(timed) == len(left) else 'over'} {_rounded(seconds)} left"


def _is_long(trial: Trial) -> bool:
    return trial.max_tokens > _LONG_REPLY


def _rounded(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@contextmanager
def doing(what: str) -> Iterator[None]:
    """Names a step that has nothing to count, once it has taken a while."""
    with _ticking(
        lambda bar: bar.update(0), desc=what, bar_format="{desc} [{elapsed}]", leave=False
    ):
        yield


@contextmanager
def answering(
    title: str, requests: Sequence[Request], following: int
) -> Iterator[Callable[[Trial], float]]:
    """A bar, and its `Pace.count`. `following` more trials are known to come after these."""
    pace = Pace(requests)

    def show(bar: Any) -> None:
        then = [f"then {following:,} more"] * bool(following)
        bar.set_postfix_str(", ".join([*pace.under_way(), pace.in_words(), *then]), refresh=False)
        bar.update(sum(pace.done.values()) - bar.n)

    layout = "{desc} |{bar}| {n}/{total} [{elapsed}{postfix}]"
    with _ticking(show, desc=title, total=len(requests), bar_format=layout):
        yield pace.count


@contextmanager
def _ticking(show: Callable[[Any], object], **options: Any) -> Iterator[None]:
    """A thread draws the line, so that its clock runs while the run waits."""
    tick, ended = TICK if sys.stderr.isatty() else LOG_TICK, threading.Event()

    def keep_up() -> None:
        while not ended.wait(tick):
            show(bar)

    is_kept = options.get("leave", True)
    with tqdm(mininterval=0, miniters=0, delay=0 if is_kept else tick / 2, **options) as bar:
        (thread := threading.Thread(target=keep_up, daemon=True)).start()
        try:
            yield
        finally:
            ended.set()
            thread.join()
            if is_kept:
                show(bar)
