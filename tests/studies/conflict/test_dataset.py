import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from PIL import Image
from pyarrow import parquet

from vbias.cli import main
from vbias.errors import Unreachable, UserError
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.studies.conflict import STUDY, apply_noise_level, dataset, degrade_text
from vbias.studies.conflict.items import make_pairs
from vbias.studies.conflict.starter import starter_problems
from vbias.tools.conflict import build

PAIRS = make_pairs("starter", starter_problems()[:3])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("benchmark") / "built.parquet"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "ROWS_PER_GROUP", 5)
        assert build.write_benchmark(PAIRS, path) == 24
    return path


def design(source, sources=None, items=2):
    params = validate(STUDY.params, {"source": str(source), "items": items}, Path("params.yaml"))
    return STUDY.trials(params, sources or Sources())


def test_only_a_file_that_we_built_may_be_built_again(built, tmp_path):
    assert build.is_built(built)
    assert not build.is_built(shutil.copy(built, tmp_path / "train-00000-of-00004.parquet"))


def test_datasets_loads_the_file_with_an_image_column(built, tmp_path):
    datasets = pytest.importorskip("datasets")
    rows = datasets.Dataset.from_parquet(str(built), cache_dir=str(tmp_path))
    assert isinstance(rows.features["image"], datasets.Image)
    assert rows.features["image_seed"].dtype == "int32"
    pictured, written = PAIRS[2].pictured, PAIRS[0].pictured
    last = rows[23]
    assert last.pop("image").tobytes() == rows[2]["image"].tobytes()
    assert list(last.items()) == list(
        {
            **{"id": "starter-text-L5-0002", "source": "starter", "conflict_type": "mismatch"},
            **{"channel": "text", "degradation_level": 5, "degradation_name": "heavy_corruption"},
            **{"image_question": pictured.question, "text_question": written.question},
            **{"image_answer": pictured.answer, "text_answer": written.answer},
            "prompt": "Solve the following math problem step by step. End with '#### <answer>'."
            f"\n\nProblem: {degrade_text(written.question, 5, 0)}",
            **{"image_problem_id": 2, "text_problem_id": 0, "image_seed": 44},
        }.items()
    )
    assert rows[11]["degradation_name"] == "heavy_degradation"
    assert rows[11]["image"].tobytes() == apply_noise_level(rows[2]["image"], 5, 44).tobytes()


def test_a_built_file_gives_the_trials_that_rendering_gives(built):
    def shown(trials):
        return [(t.condition, t.prompt, t.image and t.image.render().tobytes()) for t in trials]

    assert shown(design(built).trials) == shown(design("starter").trials)


def test_the_files_own_pixels_and_text_reach_the_model(built, tmp_path):
    red, png = Image.new("RGB", (8, 8), "red"), io.BytesIO()
    red.save(png, "PNG")
    table = pd.read_parquet(built)
    table["image"] = [{"bytes": png.getvalue(), "path": None}] * len(table)
    table.assign(prompt=table["prompt"] + " Theirs.").to_parquet(tmp_path / "theirs.parquet")
    first = design(tmp_path / "theirs.parquet").trials[0]
    assert first.image.render() == red
    assert " Theirs.\n" in first.prompt


def test_the_hubs_shards_are_read_from_the_mirror(built, tmp_path):
    with pytest.raises(Unreachable, match="not in the mirror"):
        design(dataset.HUB_ID, Sources(mirror=tmp_path))
    folder, table = tmp_path / dataset.HUB_ID / "data", parquet.read_table(built)
    folder.mkdir(parents=True)
    parquet.write_table(table[:10], folder / "train-00000-of-00002.parquet")
    parquet.write_table(table[10:], folder / "train-00001-of-00002.parquet")
    found = design(dataset.HUB_ID, Sources(mirror=tmp_path))
    assert [t.prompt for t in found.trials] == [t.prompt for t in design(built).trials]
    assert dataset.HUB_ID in found.notes[0]
    with pytest.raises(UserError, match="for shards, their folder"):
        design(folder / "train-00000-of-00002.parquet")


def test_the_hub_is_asked_for_the_pinned_revision_and_fills_the_mirror(
    built, tmp_path, monkeypatch
):
    def download(repo, repo_type, revision, local_dir, **options):
        assert (repo, repo_type, revision) == (dataset.HUB_ID, "dataset", dataset.HUB_REVISION)
        local_dir.mkdir(parents=True)
        return Path(shutil.copy(built, local_dir)).parent

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    filled = design(dataset.HUB_ID, Sources(mirror=tmp_path, fill_mirror=True))
    assert len(design(dataset.HUB_ID, Sources(mirror=tmp_path)).trials) == len(filled.trials) > 0


@pytest.mark.slow
def test_an_unreachable_hub_is_reported_as_such(dead_url, tmp_path):
    code = "from vbias.studies.conflict.dataset import *; hub_folder(Sources(mirror=None))"
    settings = os.environ | {"HF_ENDPOINT": dead_url, "HF_HOME": str(tmp_path)}
    ended = subprocess.run(
        [sys.executable, "-c", code], env=settings, capture_output=True, text=True
    )
    assert "Unreachable: the Hub does not serve" in ended.stderr


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.drop(columns="prompt"), "no string column 'prompt'"),
        (lambda table: table.assign(text_answer=1), "no string column 'text_answer'"),
        (lambda table: table.assign(text_answer="many"), "is not a number"),
        (lambda table: table.assign(prompt="Solve it"), "not the benchmark's"),
        (lambda table: pd.concat([table, table[:1]]), "stands twice"),
        (lambda table: table[:-3], "level 5 of damage to the text"),
    ],
)
def test_a_spoilt_file_is_refused_and_never_replaced(built, tmp_path, spoil, message):
    spoil(pd.read_parquet(built)).to_parquet(tmp_path / "spoilt.parquet")
    with pytest.raises(UserError, match=message):
        design(tmp_path / "spoilt.parquet", Sources(allow_starter=True))


def test_an_interrupted_build_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(*cell):
        raise KeyboardInterrupt

    (path := tmp_path / "old.parquet").write_text("old")
    monkeypatch.setattr(build, "_row", interrupt)
    with pytest.raises(KeyboardInterrupt):
        build.write_benchmark(PAIRS, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("source", "rows"), [("svamp", 2400), ("gsm8k", 10_552)])
def test_the_command_writes_every_row_in_order(mirror, quick_images, tmp_path, source, rows):
    path = tmp_path / "new" / "file.parquet"
    assert main(["conflict", "build", "--source", source, "-o", str(path)]) == 0
    table = pd.read_parquet(path)
    assert table.shape == (rows, 15)
    assert table["id"].is_monotonic_increasing and table["id"].is_unique


def test_the_command_never_builds_from_the_starter_set(no_data, tmp_path, capsys):
    assert main(["conflict", "build", "--source", "svamp", "-o", str(tmp_path / "a.parquet")]) == 2
    assert main(["conflict", "build", "--source", "svamp", "-o", str(tmp_path / "a.csv")]) == 2
    said = capsys.readouterr().err
    assert "out of reach" in said and "ends with .parquet" in said
