"""The wheel, away from the clone."""

import os
import subprocess
import sys

import pytest

from vbias.paths import SHIPPED


@pytest.mark.slow
def test_the_wheel_reproduces_in_an_empty_folder(tmp_path, smolvlm, no_data):
    site, folder = tmp_path / "site", tmp_path / "empty"
    folder.mkdir()
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*pip, site, SHIPPED], check=True)
    (folder / "my.yaml").write_text(
        "models: [smolvlm-256m]\nstudies: {premarking: {items: 1, formats: [lettered]}}"
    )
    done = subprocess.run(
        [sys.executable, "-m", "vbias", "reproduce", "my.yaml"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "starter set" in done.stdout
    assert "stored ones" in done.stdout
    assert (site / "vbias/_project/notebooks").is_dir()
    assert "smolvlm-256m" in (folder / "out/my/html/index.html").read_text("utf-8")
