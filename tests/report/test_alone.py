"""A notebook needs no build: it runs in Jupyter from its own folder, and under papermill."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
import pytest
from jupyter_client.manager import start_new_kernel

from tests.support import executed_text
from vbias import studies
from vbias.paths import PACKAGE, SHIPPED
from vbias.run import reference

MODEL = "smolvlm-500m"


@pytest.fixture(autouse=True)
def this_environment(monkeypatch, no_data):
    monkeypatch.setenv("JUPYTER_PATH", str(Path(sys.prefix, "share/jupyter")))
    monkeypatch.setenv("PYTHONPATH", str(PACKAGE.parent), prepend=os.pathsep)


def each_study(quick):
    return [
        pytest.param(name, marks=[pytest.mark.slow] * (name != quick)) for name in studies.NAMES
    ]


def overview(study, project, out):
    """A project's copy of the study's overview, and in `out` a run that no book was built of."""
    (project / out).mkdir(parents=True)
    reference.copy_to(project / out)
    folder = shutil.copytree(SHIPPED / "notebooks" / study, project / "notebooks" / study)
    return folder / "00_overview.py"


@pytest.mark.slow
@pytest.mark.parametrize("study", studies.NAMES)
def test_papermill_runs_it_as_the_manual_says(study, tmp_path):
    document = jupytext.read(overview(study, tmp_path, "mine"))
    document.metadata["kernelspec"] = {"name": "python3", "display_name": "", "language": "python"}
    nbformat.write(document, tmp_path / "figure.ipynb")
    command = [sys.executable, "-m", "papermill", "figure.ipynb", "figure.ipynb"]
    command += ["-p", "out", "mine", "-p", "width", "3.3", "-y", f"models: [{MODEL}]"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert MODEL in executed_text(tmp_path / "figure.ipynb")
    figures = list(tmp_path.glob(f"mine/figures/{study}/overview*.pdf"))
    assert figures or list(tmp_path.glob(f"mine/tables/{study}/overview*.csv"))
    assert all(b"/MediaBox [ 0 0 237.6 " in figure.read_bytes() for figure in figures)


@pytest.mark.parametrize("study", each_study(quick="judge"))
def test_it_runs_in_jupyter_from_its_own_folder_and_a_cell_may_run_again(study, tmp_path):
    source, shown = overview(study, tmp_path, "out/default"), []
    cells = [cell.source for cell in jupytext.read(source).cells if cell.cell_type == "code"]
    table = "import pandas; page.table(pandas.DataFrame({'n': [1]}), 'Mine.', 'mine')"
    manager, client = start_new_kernel(180, "python3", cwd=str(source.parent))

    def run(code):
        """As JupyterLab sends a cell: from a person, who could answer a prompt."""
        reply = client.execute_interactive(code, allow_stdin=True, output_hook=shown.append)
        return reply["content"].get("evalue")

    try:
        assert not any(map(run, [*cells, table, table]))
        assert "saves two outputs" in run(f"{table}; {table}")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert MODEL in "".join(each["content"].get("data", {}).get("text/html", "") for each in shown)
    assert (tmp_path / f"out/default/tables/{study}/overview-mine.csv").is_file()
    assert not (source.parent / "out").exists()
