import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from vbias import studies
from vbias.paper import Paper
from vbias.run import recomputed


@pytest.fixture
def loads(monkeypatch, tmp_path):
    calls = []

    def slow(sources):
        calls.append(sources)
        time.sleep(0.3)
        return pd.DataFrame({"model": ["theirs"]})

    study = replace(studies.get("premarking"), paper=Paper("", released=slow))
    monkeypatch.setattr(studies, "get", lambda name: study)
    monkeypatch.setattr(recomputed, "cache_folder", lambda: tmp_path / "cache")
    return calls


def test_pages_that_start_together_read_the_authors_files_once(loads):
    with ThreadPoolExecutor(3) as pool:
        frames = list(pool.map(recomputed.released, ["premarking"] * 3))
    assert len(loads) == 1
    assert [frame["model"].item() for frame in frames] == ["theirs"] * 3


def test_a_cache_that_cannot_be_written_only_costs_time(loads, tmp_path):
    (tmp_path / "cache").write_text("a file in its place")
    assert [len(recomputed.released("premarking")) for _ in range(2)] == [1, 1]
    assert len(loads) == 2
