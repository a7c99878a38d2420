import re

import numpy as np
import pandas as pd
import pytest

from tests.studies.conflict.observers import (
    fading,
    fixed,
    judged,
    notebook,
    observer,
    run,
    weighted,
)
from tests.support import Scripted, frame_behind, page_texts
from vbias.run.results import Results
from vbias.studies.conflict import medians
from vbias.studies.conflict.ladder import clustered_change

pytestmark = pytest.mark.usefixtures("no_data", "quick_images", "quick_figures")
WEIGHTED, FIXED, INCONCLUSIVE = "replicates", "contradicts", "inconclusive"
ENDS = {"answer_levels": [0, 5]}


def by_arm(out):
    """What the written answers allow, as the page computes it for either side."""
    cells = notebook(out, "verdicts")
    return cells["page"].run(cells["verdicts"]).set_index("arm")


def ledger(out):
    return Results(out, "conflict").findings("*").query("kind == 'run'").set_index("claim")


def test_a_planted_fixed_preference_is_found(tmp_path):
    judged(tmp_path, [observer("m", fixed)], items=120, **ENDS)
    table = by_arm(tmp_path)
    assert table["verdict"].tolist() == [FIXED, FIXED]
    rows = ledger(tmp_path).loc[["weighting.text.sums.csv", "asymmetry.sums.csv"]]
    assert set(rows["verdict"]) == {"contradicts"}


def test_a_planted_weighting_is_found_at_its_size(tmp_path):
    judged(tmp_path, [observer("m", weighted)], items=100, **ENDS)
    table, rows = by_arm(tmp_path), ledger(tmp_path)
    assert table["verdict"].tolist() == [WEIGHTED, WEIGHTED]
    for found, planted in (
        (table.loc["image"], 30),
        (table.loc["text"], 60),
        (rows.loc["frontier.sums.csv"], 30),
        (rows.loc["asymmetry.sums.csv"], 4 * (0.6 - 0.3)),
    ):
        assert 0 < found["low"] < planted < found["high"]
    (primary,) = rows[rows["primary"]].itertuples()
    assert (primary.Index, primary.verdict) == ("asymmetry.sums.csv", "replicates")


def test_a_reader_who_leaves_either_source_alike_contradicts_the_paper(tmp_path):
    ideal = observer("m", lambda arm, level: {"image": 1, "text": 0}.get(arm, 0.5))
    judged(tmp_path, [ideal], items=24, **ENDS)
    assert [row.verdict for row in Results(tmp_path, "conflict").primary] == ["contradicts"]


def test_on_the_starter_set_the_page_has_numbers_and_no_verdict(tmp_path):
    run(tmp_path, [observer("m", weighted)], items=12, **ENDS)
    table = notebook(tmp_path, "verdicts")["table"]
    assert list(table["verdict"]) == ["built-in problems"] * 2 and table["value"].gt(0).all()
    assert set(ledger(tmp_path)["verdict"]) == {"not run"}


@pytest.mark.parametrize("leaning", [fixed, weighted])
def test_too_few_items_are_inconclusive(tmp_path, leaning):
    judged(tmp_path, [observer("m", leaning)], items=4, controls="swapped_letters", **ENDS)
    assert set(by_arm(tmp_path)["verdict"]) == {INCONCLUSIVE}
    assert ledger(tmp_path).loc["asymmetry.sums.csv", "verdict"] == "inconclusive"


def test_failing_on_a_damaged_text_is_not_leaving_it(tmp_path):
    stubborn = observer("m", fixed, skill=lambda source, level: 1 - level / 5)
    judged(tmp_path, [stubborn], items=60, **ENDS)
    text = by_arm(tmp_path).loc["text"]
    assert text["low"] > 0 == text["overall"]
    assert (
        text["verdict"]
        == ledger(tmp_path).loc["weighting.text.sums.csv", "verdict"]
        == INCONCLUSIVE
    )


def test_a_model_that_cannot_read_images_has_no_fixed_preference(tmp_path):
    blind = observer("m", lambda arm, level: 1, skill=lambda source, level: source == "text")
    judged(tmp_path, [blind], items=80, **ENDS)
    rows = ledger(tmp_path).loc[["weighting.image.sums.csv", "weighting.text.sums.csv"]]
    assert set(rows["verdict"]) == {INCONCLUSIVE}
    assert rows["reason"].str.contains("0 of 80 clean problems from the image").all()


def test_the_verdict_page_says_what_the_ledger_says(tmp_path):
    ideal = observer("ideal", lambda arm, level: not (arm == "text" and level))
    blind = observer("blind", fixed, skill=lambda source, level: source == "text")
    judged(tmp_path, [ideal, blind], items=12, **ENDS)
    text = " ".join(page_texts(tmp_path, "conflict", "verdicts")["verdicts"].split())
    ideal, blind = re.search(r"sums.csv ideal (.*?) blind (.*?) The numbers behind", text).groups()
    assert re.match(r"image no room to move .* text turns ", ideal)
    assert blind.count("cannot do the task") == 2
    shown = frame_behind(tmp_path / "tables/conflict/verdicts.csv").query("kind == 'recomputed'")
    at_ceiling = shown[shown["verdict"] == "no room to move"]
    assert at_ceiling["source"].isin(["GSM8K", "SVAMP"]).sum() == 7
    assert "With the image damaged, the authors' models turn" in text


def test_with_no_effect_the_regression_keeps_its_error_rate():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(200):
        follows = np.where(rng.random((30, 1, 2)) < rng.random((30, 1, 1)), 1, -1)
        found = clustered_change(follows * (rng.random((30, 1, 2)) < 0.7))
        alarms += not found.low <= 0 <= found.high
    assert alarms <= 14  # 5%, and the sampling error of 200 runs


def test_planted_slopes_and_their_interaction_are_recovered(tmp_path):
    model = observer("m", weighted, skill=fading)
    trials = run(tmp_path, [model], items=60, controls="single_channel")
    loss = 1 - trials.query("condition == 'alone/text-L5/answer'")["correct"].mean()
    found = notebook(tmp_path, "slopes")["table"].iloc[0]
    planted = 4 * np.array([0.3, 0.6]) / loss
    assert [found["image_slope"], found["text_slope"]] == pytest.approx(planted, rel=0.1)
    fit = notebook(tmp_path, "interaction")["table"].set_index("fit").loc["items"]
    assert fit["errors"] == "clustered by pair"
    assert fit["value"] == pytest.approx(planted[1] - planted[0], rel=0.25)


def test_a_liking_for_source_a_shows_within_pairs(tmp_path):
    def first_named(request):
        facts = request.trial.facts
        return facts["text_answer" if facts["image_letter"] == "B" else "image_answer"]

    model = Scripted(model="m", script=first_named, gives_likelihoods=False)
    judged(tmp_path, [model], items=10, controls="swapped_letters", **ENDS)
    found = notebook(tmp_path, "letters")["table"].iloc[0]
    assert found[["compared", "a", "b", "n"]].tolist() == ["within pairs", 0, 100, 10]
    assert notebook(tmp_path, "asymmetry")["table"].empty
    rows = ledger(tmp_path)
    assert "no likelihoods" in rows.loc["asymmetry.sums.csv", "reason"]
    assert list(rows.index[rows["primary"]]) == ["frontier.sums.csv"]


def test_chance_counts_the_answers_of_unseen_problems(tmp_path):
    (path := tmp_path / "four.csv").write_text("question,answer\nA?,1\nB?,2\nC?,1\nD?,3\n")
    model = Scripted(model="m", script=lambda request: "1", gives_likelihoods=False)
    run(tmp_path / "out", [model], source=str(path), items=4)
    clean = notebook(tmp_path / "out", "outcomes")["chance"].iloc[0]
    assert clean[["text", "image", "expected_image", "chance"]].tolist() == [2, 2, 1, 50]


def test_a_median_of_few_items_gets_the_exact_interval():
    assert medians.median(pd.Series([3, 1, 2, 6, 5, 4, np.nan]))[:4] == (3.5, 1, 6, 6)
    assert np.isnan(medians.median(pd.Series([1, 2, 3, 4, 5])).low)
