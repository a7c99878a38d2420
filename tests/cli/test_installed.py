"""The package, installed away from the clone. It borrows this environment's dependencies."""

import json
import os
import subprocess
import sys

import pytest

from tests.loopback import run_batch
from vbias import load
from vbias.paths import SHIPPED

PIP = [sys.executable, "-m", "pip", "--quiet"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", folder, SHIPPED], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """This installs what is committed."""
    return f"git+{SHIPPED.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("origin", [wheel, git_url])
def test_it_reproduces_in_an_empty_folder(origin, tmp_path, smolvlm, no_data, server):
    site, folder = tmp_path / "site", tmp_path / "empty"
    folder.mkdir()
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, origin(tmp_path)], check=True)
    assert (site / "vbias/_project/book/reference/run.json").is_file()

    def vbias(*words):
        command, environment = [site / "bin/vbias", *words], {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=folder, env=environment, text=True)

    (folder / "my.yaml").write_text("models: [smolvlm-256m]\nstudies: {judge: {items: 1}}")
    assert "match the reference run" in vbias("reproduce", "my.yaml")
    front = folder / "out/my/html/index.html"
    assert "smolvlm-256m" in front.read_text("utf-8")
    if origin is wheel:
        vbias("init")
        notebook = folder / "notebooks/report/00_index.py"
        notebook.write_text(
            notebook.read_text("utf-8").replace("How to read", "My way to read"), "utf-8"
        )
        vbias("book", "my.yaml")
        assert "My way to read" in front.read_text("utf-8")

        assert "My pipeline" in vbias("run", "examples/function.yaml", "--items", "1")
        assert load(folder / "out/function", "premarking")["reply"].str.len().gt(0).all()

        (folder / "served.yaml").write_text(json.dumps(server.model()))
        varied = ["--model", "served.yaml", "--study", "judge", "--items", "2"]
        for _ in range(2):
            vbias("requests", *varied, "-o", "requests.jsonl")
            lines = run_batch(server, folder / "requests.jsonl")
            (folder / "replies.jsonl").write_text("\n".join(map(json.dumps, lines)))
            vbias("import", "--from", "replies.jsonl")
        assert load(folder / "out/default", "judge")["reply"].notna().sum() == 2 * 3

        vbias("judge", "observe", "examples/judge/form.yaml", "--model", "served.yaml")
        assert list(folder.glob("out/*/shares.csv"))
