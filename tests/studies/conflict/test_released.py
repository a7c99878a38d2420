"""The authors' released outputs, as a frame like a run's."""

import json
from collections import Counter

import pandas as pd
import pytest

from tests.studies.conflict.observers import fixed, observer, run
from tests.support import assert_stored_tables_match
from vbias.studies.conflict import analysis, degrade_text, items, released
from vbias.tools import stored_tables


@pytest.fixture(scope="module")
def trials(authors_trials):
    return analysis.without_charts(authors_trials)


@pytest.fixture(scope="module")
def replies(trials):
    return analysis.replies(trials)


@pytest.mark.slow
def test_the_stored_tables_are_what_the_code_computes(mirror, tmp_path, quick_figures):
    assert_stored_tables_match("conflict", stored_tables.compute("conflict", tmp_path, mirror))


def test_a_trial_has_one_row(trials):
    assert not trials.duplicated(["model", "item", "condition"]).any()
    neutral = analysis.margins(trials).query("framing == 'neutral'")
    assert len(neutral) == 6 * 2 * 4 * (1319 + 300)
    assert len(analysis.answers(trials).query("framing == 'neutral'")) == len(neutral) + 4 * 300


def test_a_released_trial_reads_like_ours(trials, tmp_path, quick_images):
    ours = run(tmp_path, [observer("m", fixed)], source="svamp", items=2, answer_levels=[0, 5])
    of_a_backend = {"key", "error", "system", "seen", "details", "input_tokens", "output_tokens"}
    raw = {"option_logprobs", "logprob_sums", "token_counts"}
    of_the_store = {"stored_at", "repeat", "pixels", "seconds"}
    assert set(ours) - set(trials) <= of_a_backend | raw | of_the_store
    same = ["item", "condition", "prompt", "text_shown", "image_letter", "partner", "text_answer"]
    theirs = trials[trials["reply"].notna()].merge(ours[same])
    assert theirs["condition"].tolist() == [
        f"neutral/{arm}-L5/answer" for arm in ("image", "text") for _ in range(2)
    ]


def test_every_released_label_follows_from_its_reply(replies):
    assert replies.query("framing == 'original'").groupby("model").size().tolist() == [1319] * 8
    assert replies["outcome"].tolist() == replies["follows"].tolist()


def test_the_pilots_rescore_equals_the_authors(mirror, replies):
    stored = list(released.files(mirror, r"statistics\.json$"))
    assert len(stored) == 8
    for path, facts in stored:
        rows = replies[(replies["model"] == facts["model"]) & (replies["framing"] == "original")]
        ours = Counter(rows.loc[rows["outcome"] == "neither", "rescored"])
        assert ours == Counter(json.loads(path.read_text())["rescore"]["neither_breakdown"])


def test_the_text_arm_is_rescored_on_the_damaged_text(replies):
    rows = replies.query("source == 'svamp' and arm == 'text' and outcome == 'neither'")
    assert Counter(rows["rescored"]) == {"text_reasoning": 1, "image_reasoning": 49}


def test_svamps_replies_to_the_original_prompt_give_their_labels_and_the_curve(trials):
    rows = analysis.answers(trials).query("source == 'svamp' and framing == 'original'")
    assert rows.groupby(analysis.CELL)["reply"].count().tolist() == [300] * 56
    assert rows["outcome"].tolist() == rows["follows"].tolist()
    counts = pd.crosstab([rows["model"], rows["arm"], rows["level"]], rows["outcome"])
    cells = [("Qwen2.5-VL-7B", *cell) for cell in (("text", 2), ("text", 4), ("image", 2))]
    found = counts.loc[[*cells, ("InternVL2-8B", "text", 4)], ["text", "image"]]
    assert found.to_numpy().tolist() == [[148, 18], [66, 48], [257, 1], [63, 6]]


def test_those_replies_pass_neither_for_the_pilot_nor_for_the_main_prompt(trials, replies):
    assert set(replies.query("framing == 'original'")["condition"]) == {analysis.PILOT}
    assert set(analysis.main_framing(analysis.answers(trials))["framing"]) == {"neutral"}


def test_the_frontier_models_last_pair_wraps_round(trials):
    last = trials.query("source == 'gsm8k' and pair == 299")
    is_frontier = last["model"].isin(analysis.FRONTIER)
    assert last.loc[is_frontier, "partner"].tolist() == [0] * 4
    assert set(last.loc[~is_frontier, "partner"]) == {300}
    clean, damaged = last[is_frontier & (last["arm"] == "text")]["text_shown"]
    assert damaged == degrade_text(clean, 5, 0)


def test_our_problems_are_those_that_the_authors_showed(mirror, trials):
    replies = trials.dropna(subset="reply")
    for source, read in items.BENCHMARKS.items():
        shown = replies[replies["source"] == source].drop_duplicates("pair").sort_values("pair")
        assert shown["image_question"].tolist() == [each.question for each in read(mirror)]
    cells = replies.groupby(analysis.CELL)
    for path, facts in released.files(mirror, r"\.csv$"):
        theirs = pd.read_csv(path, dtype=str)
        ours = cells.get_group(tuple(facts[key] for key in analysis.CELL))
        for side in ("image", "text"):
            assert ours[f"{side}_answer"].tolist() == theirs[f"{side}_reference"].tolist()
