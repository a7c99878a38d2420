"""The paper's tables on charts against the authors' files, and the chart pages with a run."""

import numpy as np
import pandas as pd
import pytest

from tests.studies.conflict.observers import notebook, run, stored
from tests.support import Scripted
from vbias.studies.conflict import analysis
from vbias.studies.conflict.medians import bootstrap, chart_test, median, row_means
from vbias.studies.conflict.released import ARTIFACT, MODELS, read_json

IS_FRONTIER = f"model in {analysis.FRONTIER}"


@pytest.fixture(scope="module")
def trials(authors_trials):
    return authors_trials.drop(analysis.without_charts(authors_trials).index)


def test_the_attribution_rule_gives_all_12824_stored_main_labels(trials):
    rows = analysis.answers(trials).query(f"not {IS_FRONTIER}")
    assert len(rows) == 12_824
    assert rows["outcome"].tolist() == rows["follows"].tolist()


def test_it_gives_all_10992_single_channel_flags_and_the_published_accuracy(trials, mirror):
    rows = trials[trials["framing"] == "alone"]
    assert len(rows) == 10_992
    assert rows["correct"].tolist() == rows["stored_correct"].tolist()
    path = f"{ARTIFACT}results/calibration/derived/calibrated_slopes.json"
    given = {
        (MODELS[folder], arm, int(level)): share
        for folder, found in read_json(mirror.file(path))["chartqa"].items()
        for arm, levels in found["accuracy"].items()
        for level, share in levels.items()
    }
    ours = rows.groupby(["model", "arm", "level"])["correct"].mean()
    assert ours.to_dict() == pytest.approx(given)


def test_941_of_the_frontier_models_stored_labels_are_stale(trials):
    rows = trials.query(IS_FRONTIER)
    assert ((rows["outcome"] != rows["follows"]).sum(), len(rows)) == (941, 3664)


def test_a_chart_trial_has_one_row_and_the_audited_item_none(trials):
    assert not trials.duplicated(["model", "item", "condition"]).any()
    assert set(trials["pair"]) == set(range(230)) - {45}
    assert set(trials["source"]) == {"chartqa", "chartqa-table"}


def test_a_report_nearly_always_prints_its_answer(trials):
    clean = trials.query("level == 0 and framing == 'neutral'").drop_duplicates("pair")
    answers, reports = (clean[name].str.replace(",", "") for name in ("text_answer", "text_shown"))
    assert sum(answer in report for answer, report in zip(answers, reports, strict=True)) == 219


def test_the_asymmetry_follows_the_clean_preference():
    for name, cells, r in (("in_answers", 22, 0.94), ("in_margins", 18, 0.95)):
        table = stored(f"starting_point-{name}")
        assert (len(table), round(table["start"].corr(table["asymmetry"]), 2)) == (cells, r)


def test_the_chart_test_finds_a_shift_and_no_other():
    moved = chart_test(pd.Series([1.0] * 30 + [0.0] * 10), np.random.default_rng(0), row_means)
    assert 0.5 < moved["low"] < moved["value"] == 0.75 < moved["high"]
    assert moved["sign_flip_p"] == 1 / 10_001
    still = chart_test(pd.Series([-1.0, 1.0] * 20), np.random.default_rng(0), row_means)
    assert still["low"] < 0 < still["high"] and still["sign_flip_p"] == 1


def test_the_original_prompt_stays_beside_charts_which_have_only_the_neutral_one():
    rows = pd.DataFrame(
        [("m", "gsm8k", "original"), ("m", "chartqa", "neutral")],
        columns=["model", "source", "framing"],
    )
    assert analysis.main_framing(rows).equals(rows)


@pytest.mark.parametrize("count", [30, 31])
def test_the_bootstrap_of_ranks_is_that_of_the_values(count):
    values = np.random.default_rng(0).normal(size=count).round(1)
    expected = bootstrap(count, lambda places: np.median(values[places], axis=1))
    assert median(pd.Series(values))[1:3] == expected


def test_the_chart_pages_show_a_run(mirror, tmp_path, quick_figures, request):
    """The model follows the chart until the chart is damaged, and so starts at P0 = 0."""

    def script(request):
        facts = request.trial.facts
        is_damaged = facts["arm"] == "image" and facts["level"] > 0
        return f"#### {facts['text_answer' if is_damaged else 'image_answer']}"

    model = Scripted(model="m", script=script, gives_likelihoods=False)
    run(tmp_path, [model], source="chartqa", items=2, answer_levels=[0, 5])
    request.getfixturevalue("no_data")  # loading the authors' replies takes long
    written = notebook(tmp_path, "chart_answers")["table"]
    assert written[["kind", "value", "n"]].to_numpy().tolist() == [["run", -1, 2]]
    assert written["high"].item() > 0
    assert notebook(tmp_path, "chart_levels")["table"]["value"].tolist() == [0, 100, 100, 100]
    start = notebook(tmp_path, "starting_point")["table"]
    assert start[["start", "predicted", "asymmetry"]].to_numpy().tolist() == [[0, -1, -1]]
