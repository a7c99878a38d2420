import json
import re

import pandas as pd
import pytest

import vbias
from tests.loopback import Server, completion, write_params
from tests.support import COLOURS
from vbias.cli import commands, main
from vbias.paths import SHIPPED
from vbias.run.catalogue import find_model
from vbias.trial import LEADING_COLUMNS, Stimulus

FOUR_STUDIES = {name: {"items": 1} for name in vbias.studies.NAMES}


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(commands, "_power", lambda designs: [])
    with Server() as running:
        yield running


def planned(params, capsys):
    capsys.readouterr()
    assert main(["plan", params]) == 0
    text = capsys.readouterr().out
    row = re.search("^ *premarking .*", text, re.MULTILINE)[0]
    row = row.replace(",", "").replace("$", "").split()
    return [float(cell) for cell in row[2:]], text


def test_a_plan_counts_and_prices_without_asking_rendering_or_writing(
    server, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(Stimulus, "render", lambda self: pytest.fail("rendered"))
    model = server.model(prices={"input": 100, "output": 1000}, image_tokens=500, max_tokens=50)
    (trials, stored, to_do, tokens_in, tokens_out, cost), text = planned(
        write_params(tmp_path, [model], max_requests=5), capsys
    )
    assert (trials, stored, to_do, tokens_out) == (8, 0, 8, 400)
    assert 8 * 510 < tokens_in < 8 * 600
    assert cost == pytest.approx(tokens_in / 1e4 + 0.4, abs=0.006)
    assert "will stop after 5" in text
    assert not server.calls and not (tmp_path / "out").exists()


def test_a_plan_learns_token_counts_from_stored_replies(server, tmp_path, capsys):
    server.respond = lambda call: completion(usage=(9000, 1))
    params = write_params(tmp_path, [server.model()], max_requests=COLOURS + 3)
    assert main(["run", params]) == 1
    assert "5 trials have no reply" in capsys.readouterr().err
    (trials, stored, to_do, tokens_in, _), text = planned(params, capsys)
    assert (trials, stored, to_do, tokens_in) == (8, 3, 5, pytest.approx(45_000, rel=0.01))
    assert "cost" not in text


def test_a_plan_totals_models_with_and_without_prices(server, tmp_path, capsys):
    models = [server.model(), server.model(model="paid", prices={"input": 1000, "output": 0})]
    assert main(["plan", write_params(tmp_path, models)]) == 0
    *rows, total = capsys.readouterr().out.splitlines()[1:6]
    assert [row.endswith("no prices") for row in rows] == [True, False] * 2
    assert "nan" not in str(rows).lower()
    assert total.split()[:4] == ["total", *map(str, [2 * (COLOURS + 8), 0, 2 * (COLOURS + 8)])]
    *paid, cost = (float(row.split("$")[1]) for row in (*rows[1::2], total))
    assert cost == pytest.approx(sum(paid), abs=0.011)


@pytest.fixture
def paper_plan(server, tmp_path, capsys):
    def plan():
        (tmp_path / "m.yaml").write_text(f"backend: openai\nmodel: m\nbase_url: {server.url}")
        assert main(["plan", "paper", "--model", "m.yaml"]) == 0
        text = capsys.readouterr().out
        rows = (line.replace(",", "").split() for line in text.splitlines()[1:6])
        return {row[0]: int(row[2]) for row in rows}, text

    return plan


@pytest.mark.slow
def test_the_papers_protocols_are_counted_without_the_generated_images(mirror, paper_plan):
    trials, text = paper_plan()
    assert trials["premarking"] == 100 * 10 * (7 + 7 + 6 + 6)
    # Seven conflicts in each prompt, and eight with one source alone. Charts have one prompt.
    assert trials["conflict"] == (1319 + 300) * (2 * 7 + 8) + 229 * (7 + 8)
    # Two generators, 8 perturbations, 5 temperatures, 3 modes and 2 wordings; then labels, faces,
    # blank and text. Each generator lacks two scenes, and a server has no quantised variant.
    assert trials["multibbq"] == 20 * (2460 - 4) + 2 * 408 + 4 * (78 + 410 + 410)
    assert "multibbq: a run would stop here: MLL-Lab/MultiBBQ is not in the mirror" in text


def test_a_plan_names_what_it_cannot_count_and_a_run_stops_on_it(no_data, paper_plan, capsys):
    trials, text = paper_plan()
    assert (trials["premarking"], trials["judge"]) == (0, 180)
    assert "premarking: a run would stop here" in text and "not counted" in text
    assert main(["run", "paper", "--model", "m.yaml"]) == 2
    assert "out of reach" in capsys.readouterr().err


def test_the_lock_file_reruns_as_it_stands_from_anywhere(server, tmp_path, monkeypatch, no_data):
    model = server.model(label="Mine: №1", temperature=None, prices={"input": 1, "output": 2})
    assert main(["run", write_params(tmp_path, [model], FOUR_STUDIES, baseline="tiny")]) == 0
    lock, asked = tmp_path / "out/params/params.lock.yaml", len(server.calls)
    written = lock.read_text("utf-8")
    (tmp_path / "params.yaml").unlink()
    monkeypatch.chdir(tmp_path / "empty-mirror")
    assert main(["run", str(lock)]) == 0
    assert (len(server.calls), lock.read_text("utf-8")) == (asked, written)

    for study in FOUR_STUDIES:
        for suffix in ("csv", "jsonl", "parquet"):
            assert main(["export", str(lock), "--study", study, "-o", f"{study}.{suffix}"]) == 0
        assert len(pd.read_parquet(f"{study}.parquet")) == len(vbias.load(lock.parent, study)) > 0


@pytest.mark.slow
def test_a_hub_models_lock_file_pins_its_revision(smollm, tmp_path):
    studies = {"premarking": {"items": 1, "formats": "lettered", "source": "starter"}}
    out = tmp_path / "out"
    assert main(["run", write_params(tmp_path, ["smollm2-135m"], studies), "--out", str(out)]) == 0
    written = (out / "params.lock.yaml").read_text("utf-8")
    assert re.search(r"revision: [0-9a-f]{40}\n", written) and "dtype: auto" not in written
    assert main(["run", str(out / "params.lock.yaml")]) == 0
    assert (out / "params.lock.yaml").read_text("utf-8") == written


def test_exports_hold_the_same_rows_and_no_formula(server, tmp_path):
    reply = '=HYPERLINK("x", "é")\nAnswer: B'
    server.respond = lambda call: completion(reply, top={"B": -0.123456789012345})
    params = write_params(tmp_path, [server.model()])
    assert main(["run", params]) == 0
    for name in ("t.csv", "t.jsonl", "new/t.PARQUET"):
        assert main(["export", params, "--study", "Premarking", "-o", name]) == 0
    csv, lines = pd.read_csv("t.csv"), pd.read_json("t.jsonl", lines=True, precise_float=True)
    for table in (csv, lines, pd.read_parquet("new/t.PARQUET")):
        assert list(table.columns[:8]) == LEADING_COLUMNS
        assert list(table["answer"]) == 8 * ["B"]
        assert set(table["reply"]) == {f"'{reply}" if table is csv else reply}
    assert json.loads(csv["option_logprobs"][0]) == lines["option_logprobs"][0]


def test_an_export_that_cannot_be_made_says_why(server, tmp_path, capsys):
    params = write_params(tmp_path, [server.model()])

    def refusal(study, file):
        assert main(["export", params, "--study", study, "-o", file]) == 2
        return capsys.readouterr().err

    assert "Run `vbias run` first" in refusal("premarking", "t.csv")
    main(["run", params])
    assert "holds no trials of judge" in refusal("judge", "t.csv")
    assert ".csv, .jsonl, .parquet" in refusal("premarking", "t.xlsx")


def test_an_output_folder_that_is_a_file_is_refused(server, tmp_path, capsys):
    params = write_params(tmp_path, [server.model()])
    assert main(["run", params, "--out", params]) == 2
    assert "Give --out a folder" in capsys.readouterr().err


def test_init_copies_what_can_be_edited_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    assert main(["init", str(tmp_path / "mine")]) == 0
    monkeypatch.chdir(tmp_path / "mine")
    edited, removed = "params/models/smolvlm-256m.yaml", "notebooks/report/00_index.py"
    (tmp_path / "mine" / edited).write_text("model: my/edit")
    (tmp_path / "mine" / removed).unlink()
    assert main(["init"]) == 0
    assert "Copied 1 file" in capsys.readouterr().out
    assert (tmp_path / "mine" / removed).read_bytes() == (SHIPPED / removed).read_bytes()
    assert find_model("smolvlm-256m", tmp_path / "p.yaml", "models").model == "my/edit"
    assert list(tmp_path.glob("mine/examples/*")) and not list(tmp_path.rglob("*.pyc"))
