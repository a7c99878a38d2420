"""Executing notebooks with papermill, in parallel, and only those whose inputs have changed."""

import json
import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from papermill.inspection import _infer_parameters

from vbias.digest import digest, file_digest
from vbias.errors import UserError
from vbias.paths import SHIPPED
from vbias.progress import Progress
from vbias.report import editing, notebook_files
from vbias.report.kernels import quick_kernels
from vbias.run.outputs import Outputs

MOST_KERNELS = 8
START_SECONDS = 180
_BLANK = re.compile(r"\{\{ (\w+) \}\}")
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


@dataclass(frozen=True)
class Notebook:
    source: Path
    #: Its folder in the book, which is empty for the front page.
    chapter: str
    name: str
    #: The digest of all else that its output depends on.
    inputs: str = ""
    #: Parameters beyond those that every notebook takes. They also fill `{{ name }}` in its prose.
    own_parameters: Mapping[str, Any] = field(default_factory=dict)
    #: The pages whose tables on the authors' data it may read.
    after: Sequence["Notebook"] = ()

    @property
    def page(self) -> str:
        return f"{self.chapter}/{self.name}".lstrip("/")

    @property
    def is_local(self) -> bool:
        """Whether it comes from the working folder, and not with vbias."""
        folder = Path("notebooks").absolute()
        return self.source.is_relative_to(folder) and not folder.samefile(SHIPPED / "notebooks")

    def executed(self, out: Path) -> Path:
        return out / "notebooks" / f"{self.page}.ipynb"

    def saved_files(self, out: Path) -> list[Path]:
        return [
            file
            for folder in ("tables", "figures", "recomputed")
            for file in sorted((out / folder / self.chapter).glob(f"{self.name}[.-]*"))
            if folder != "recomputed" or "-" in file.name
        ]

    def state(self, out: Path, parameters: Mapping[str, Any]) -> str:
        """Changes with any input, and when an output is lost or edited."""
        files = [self.source, self.executed(out), *self.saved_files(out)]
        for each in self.after:
            files += sorted((out / "recomputed" / each.chapter).glob(f"{each.name}-*"))
        contents = [(file.name, file_digest(file)) for file in files if file.is_file()]
        return digest(self.inputs, {**parameters, **self.own_parameters}, contents)


def execute_all(notebooks: Sequence[Notebook], out: Path, parameters: Mapping[str, Any]) -> int:
    """Execute those that are out of date, and return their number. Each follows its `after`."""
    record = out / ".build" / "notebooks.json"
    Outputs(out).adopt([])  # an earlier version's files, before several threads meet them
    states = json.loads(record.read_bytes() or "{}") if record.is_file() else {}
    stale: dict[str, Notebook] = {}
    for each in notebooks:
        may_change = any(other.page in stale for other in each.after)
        if may_change or states.get(each.page) != each.state(out, parameters):
            stale[each.page] = each
    if local := dict.fromkeys(f"  {each.source}" for each in stale.values() if each.is_local):
        print("Executing these notebooks of the working folder:", *local, sep="\n", flush=True)
    failures, executed = {}, 0
    started: dict[str, Future[bool]] = {}

    def execute_in_turn(notebook: Notebook) -> bool:
        wait([started[each.page] for each in notebook.after if each.page in started])
        if is_stale := states.get(notebook.page) != notebook.state(out, parameters):
            execute(notebook, out, parameters, kernels)
        return is_stale

    with ExitStack() as stack:
        stack.enter_context(_own_settings())
        kernels = stack.enter_context(quick_kernels())
        # More than the cores, since a kernel idles while papermill connects to it.
        pool = ThreadPoolExecutor(min((os.cpu_count() or 1) + 2, MOST_KERNELS))
        stack.callback(pool.shutdown, cancel_futures=True)
        for page, notebook in stale.items():
            started[page] = pool.submit(execute_in_turn, notebook)
        running = dict(zip(started.values(), stale.values(), strict=True))
        finished = as_completed(running)
        for result in Progress(finished, "Notebooks", len(stale), unit="page", disable=not stale):
            notebook = running[result]
            try:
                executed += result.result()
                states[notebook.page] = notebook.state(out, parameters)
            except UserError as error:
                states.pop(notebook.page, None)
                cure = notebook_files.cure(notebook.source, notebook.name)
                failures[notebook.page] = f"{error}{cure}"
            Outputs(out).write_text(record, json.dumps(states))
    if failures:
        raise UserError("\n".join(failures[page] for page in stale if page in failures))
    return executed


@contextmanager
def _own_settings() -> Iterator[None]:
    """This environment's kernel, and none of the home folder's kernels or startup files."""
    os.environ["JUPYTER_PATH"] = str(Path(sys.prefix, "share/jupyter"))
    for name in ("papermill", "traitlets"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["IPYTHONDIR"] = folder
        try:
            yield
        finally:
            del os.environ["IPYTHONDIR"]


def execute(notebook: Notebook, out: Path, parameters: Mapping[str, Any], kernels: type) -> None:
    Outputs(out).remove(notebook.saved_files(out))
    others = set(notebook.saved_files(out))
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "page.ipynb")
        try:
            _execute_into(draft, notebook, out, {**parameters, **notebook.own_parameters}, kernels)
        finally:
            files = Outputs(out)
            files.adopt(set(notebook.saved_files(out)) - others)
            if draft.is_file():
                files.copy(draft, notebook.executed(out))


def _execute_into(
    target: Path, notebook: Notebook, out: Path, parameters: Mapping[str, Any], kernels: type
) -> None:
    document = jupytext.read(notebook.source)
    document.metadata["kernelspec"] = _KERNEL
    document.metadata.pop("pages", None)
    declared = _prepare(document, parameters, notebook.own_parameters)
    nbformat.write(document, target)
    try:
        executed = papermill.execute_notebook(
            target,
            target,
            {name: value for name, value in parameters.items() if name in declared},
            progress_bar=False,
            request_save_on_cell_execute=False,
            kernel_manager_class=kernels,
            start_timeout=START_SECONDS,
            shutdown_kernel="immediate",  # a graceful exit takes a fifth of a page's time
            extra_arguments=[
                *("--log-level=CRITICAL", "--HistoryManager.enabled=False"),
                f"--IPKernelApp.ignore_cwd={not notebook.is_local}",  # a module there is local code
            ],
        )
    except papermill.PapermillExecutionError as error:
        raise UserError(
            f"The page {notebook.page} failed with {error.ename}: {error.evalue}\n"
            f"  Its source is {notebook.source}, and the traceback is in {notebook.executed(out)}."
        ) from error
    except (RuntimeError, KeyError, OSError) as error:
        raise UserError(f"The page {notebook.page} lost or found no kernel: {error}") from error
    for cell in executed.cells:
        if cell.cell_type == "code":
            tags = cell.metadata.setdefault("tags", [])
            is_setting = {"parameters", "injected-parameters"} & set(tags)
            tags.append("remove-cell" if is_setting else "hide-input")
    editing.make_portable(executed, out)
    nbformat.write(executed, target)


def _prepare(document: Any, parameters: Mapping[str, Any], own: Mapping[str, Any]) -> list[str]:
    """Fill its prose, and return the parameters that it takes: all, if it has no cell for them."""
    for cell in document.cells:
        cell.metadata.setdefault("tags", [])
        if cell.cell_type == "markdown":
            cell.source = _BLANK.sub(lambda at: str(own.get(at[1], at[0])), cell.source)
    if not any("parameters" in cell.metadata["tags"] for cell in document.cells):
        source = "\n".join(f"{name} = None" for name in parameters)
        cell = nbformat.v4.new_code_cell(source, metadata={"tags": ["parameters"]})
        has_title = bool(document.cells) and document.cells[0].cell_type == "markdown"
        document.cells.insert(has_title, cell)
    return [parameter.name for parameter in _infer_parameters(document)]
