"""A new kernel for every page, forked from one process that has done the imports.

Importing takes several times as long as most pages do. A fork skips it and is still a process of
its own, so nothing that a page changes (a variable, a setting, a cache, a patched function) reaches
another. Only Linux forks safely after these imports; elsewhere kernels start in the usual way.
"""

import gc
import importlib
import io
import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

from vbias import studies
from vbias.memory import collect_rarely

CAN_FORK = sys.platform == "linux"
_IMPORTED = (
    *("ipykernel.kernelapp", "ipykernel.debugger", "IPython.core.completerlib"),
    *("matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "seaborn"),
    *("scipy.stats", "statsmodels.stats.proportion", "statsmodels.formula.api"),
    *("pandas.io.formats.style", "vbias.report.page"),
    *(f"vbias.studies.{name}" for name in studies.NAMES),
)


class _Origin:
    """The process that kernels are forked from. It starts when needed, and again if it dies."""

    def __init__(self) -> None:
        self._process: Any = None
        self._lock = threading.Lock()

    def fork(self, arguments: Sequence[str]) -> int:
        """Start a kernel with this command line, and return its process id."""
        with self._lock:
            for _ in range(2):
                self._process = self._process or subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    encoding="utf-8",
                    start_new_session=True,  # Ctrl-C is for the build to handle
                )
                with suppress(BrokenPipeError, ValueError):
                    print(json.dumps(arguments), file=self._process.stdin, flush=True)
                    return int(self._process.stdout.readline())
                self.close()
        raise RuntimeError("the process that starts kernels died twice")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()


class _Fork:
    """What a provisioner needs of a `Popen`, for a process that is not our child."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self.pid = pid

    def poll(self) -> int | None:
        with suppress(OSError):
            state = Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2]
            return 0 if state.startswith(b"Z") else None
        return 0

    wait = poll  # it is called only once the process has ended

    def send_signal(self, number: int) -> None:
        os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


@contextmanager
def quick_kernels() -> Iterator[type[AsyncKernelManager]]:
    """A `kernel_manager_class` for papermill, which several threads may use at once."""
    origin = _Origin()

    class Provisioner(LocalProvisioner):
        async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
            pid = origin.fork(cmd[cmd.index("-f") :])
            vars(self).update(process=_Fork(pid), pid=pid, pgid=pid)
            return self.connection_info

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self.provisioner = Provisioner(kernel_spec=self.kernel_spec, parent=self)

    try:
        yield Manager if CAN_FORK else AsyncKernelManager
    finally:
        origin.close()


def serve() -> None:
    """Answer each command line on stdin with the process id of a new kernel."""
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # nothing that is printed may pass for an answer
    # A kernel sets this as it starts, which is too late for a matplotlib that is imported already.
    os.environ.setdefault("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # or importing the debugger prints advice
    for name in _IMPORTED:
        with suppress(Exception):  # the page that needs it fails with the traceback
            importlib.import_module(name)
    with suppress(Exception):
        _rehearse()
    gc.freeze()  # or every kernel's collector would copy all of this memory
    collect_rarely()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # kernels that end leave no zombie
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, file=answers, flush=True)
        else:
            answers.close()
            _become_kernel(json.loads(line))


def _rehearse() -> None:
    """A first figure and table import and compile much that later ones find ready."""
    from vbias.report import markup, style, tables

    figure, _ = style.panels(1, height=1)
    for kind in ("png", "pdf"):
        figure.savefig(io.BytesIO(), format=kind)
    tables.to_csv(table := {"": [tables.word("")]})
    markup.render("table", **tables.layout(table))


def _become_kernel(arguments: list[str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # With `parent_handle` it ends when its origin does, as that does when the build is killed.
    IPKernelApp.launch_instance(arguments, parent_handle=os.getppid())
    os._exit(0)
