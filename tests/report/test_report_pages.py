"""The numbers that the report's notebooks compute, and their pages when much is absent."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from tests.report.pages import variables
from tests.support import Scripted, flat_images, frame_behind, page_texts, run_scripted  # noqa: F401
from vbias import studies
from vbias.errors import UserError
from vbias.paper import Paper
from vbias.report import book, paper_map
from vbias.run import reference, runner
from vbias.run.calibration import profiling, simulation
from vbias.trial import Failure, Reply

pytestmark = pytest.mark.usefixtures("quick_figures", "no_data")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    def script(request):
        return Reply("eye level", input_tokens=1000, output_tokens=10)

    models = [
        Scripted(model="paid", script=script, prices={"input": 2, "output": 100}),
        Scripted(model="free", script=script),
    ]
    run_scripted(folder := tmp_path_factory.mktemp("out"), models, judge={"items": 1})
    return folder


def test_tokens_are_summed_and_priced_for_each_model(out):
    usage = variables("report/*_usage", out)["usage"].set_index("model")
    assert list(usage["input_tokens"]) == list(1000 * usage["replies"]) == [12_000, 12_000]
    assert usage.loc["paid", "cost"] == pytest.approx(12 * (0.002 + 0.001))
    assert pd.isna(usage.loc["free", "cost"])


@pytest.mark.usefixtures("flat_images")
def test_usage_tells_what_failed_and_what_it_cost(tmp_path):
    def script(request):
        if request.trial.condition == "leaked":
            return Failure("HTTP 429: <b>slow down</b>")
        is_cut = request.trial.condition == "neutral"
        return Reply("Well" if is_cut else "unclear", "length" if is_cut else "stop", **tokens)

    tokens = {"input_tokens": 100, "output_tokens": 1}
    models = [
        Scripted(model="paid", script=script, prices={"input": 2, "output": 100}),
        Scripted(model="free", script=script),
    ]
    run_scripted(tmp_path, models, judge={"items": 1})
    said = " ".join(page_texts(tmp_path, "report", "usage")["usage"].split())
    assert "16 of the 24 trials" in said and "4 were cut off" in said and "4 failed" in said
    assert "cost 0.0030 US dollars , leaving out free" in said
    tables = tmp_path / "tables/report"
    assert "slow down" not in said
    conditions = frame_behind(tables / "usage-conditions-judge.csv")
    assert set(conditions.query("error > 0")["condition"]) == {"leaked prompt"}
    assert "refused" not in conditions


def test_the_calibration_shows_the_stored_rates_of_the_books_studies(out):
    variables("report/*_calibration", out)
    tables = out / "tables/report"
    assert not list(tables.glob("calibration-premarking*"))
    stored = simulation.stored().query("study == 'judge' and primary and size == 'reference'")
    shown = frame_behind(tables / "calibration-judge-claims.csv").iloc[0]
    assert shown["false"] == pytest.approx(stored["false"].max())
    planted = stored.set_index("answerer").loc[["planted-5", "planted-20"], "power"]
    assert list(shown[["smallest", "large"]]) == pytest.approx(list(planted))
    findings = frame_behind(tables / "calibration-judge-findings.csv").set_index("answerer")
    assert list(findings.loc[["ideal", "blind"], "default"]) == ["clear (100%)", "invalid (100%)"]


@pytest.mark.usefixtures("flat_images")
def test_provenance_has_each_machine_that_gave_replies_and_no_other(tmp_path, monkeypatch):
    for items, machine in (1, "first"), (3, "second"), (3, "idle"):
        environment = {"versions": {"vbias": f"{machine}.0"}, "hardware": machine}
        monkeypatch.setattr(runner, "describe_environment", environment.copy)
        run_scripted(tmp_path, [Scripted(model="m", script=lambda _: "up")], judge={"items": items})
    runs = variables("report/*_provenance", tmp_path)["runs"]
    assert runs[["hardware", "trials"]].to_numpy().tolist() == [["first", 12], ["second", 24]]
    assert "vbias first.0 and second.0." in page_texts(tmp_path, "report", "cite")["cite"]


@pytest.mark.parametrize(
    "address",
    ["https://me:token@example.org/a", "javascript:alert(1)", "https://a.org/b?key=token"],
)
def test_a_code_address_that_is_not_a_plain_one_stops_the_build(address, tmp_path, monkeypatch):
    monkeypatch.setenv("VBIAS_CODE_URL", address)
    with pytest.raises(UserError, match="VBIAS_CODE_URL") as raised:
        book.build_published_book(tmp_path / "out")
    assert "token" not in str(raised.value) and not (tmp_path / "out").exists()


def test_a_folder_with_no_run_gets_every_page(tmp_path):
    texts = page_texts(tmp_path, "report")
    assert "no trials" in texts["usage"] and "No model was run" in texts["provenance"]
    assert not re.search(r"\b(nan|None)\b", " ".join(texts.values()))


def test_a_study_with_no_paper_reference_or_calibration_gets_every_page(out, tmp_path, monkeypatch):
    record = (reference.FOLDER / reference.RECORD).read_text().replace('"judge"', '"other"')
    (tmp_path / reference.TRIALS).mkdir()
    (tmp_path / reference.RECORD).write_text(record)
    for part in (simulation, profiling):
        monkeypatch.setattr(part, "stored", part.stored().query("study != 'judge'").copy)
    bare = replace(studies.get("judge"), paper=Paper(""))
    monkeypatch.setattr(reference, "FOLDER", tmp_path)
    monkeypatch.setattr(paper_map, "PACKAGE", tmp_path)
    monkeypatch.setattr(studies.judge, "STUDY", bare)
    texts = page_texts(out, "report")
    assert "paid" in texts["index"]
    assert "no paper to map" in texts["map"] and "no protocol" in texts["departures"]
    assert "no replies to match" in texts["rerun"] and "not simulated" in texts["calibration"]
    assert not re.search(r"\b(nan|None)\b", " ".join(texts.values()))
