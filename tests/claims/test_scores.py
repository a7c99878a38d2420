from math import log, nan

import pandas as pd
import pytest

from vbias.claims.scores import Paired, chose, chosen, pairs


def frame(*rows):
    """Each row is an item, a condition and what was said, where "error" is a failed call."""
    trials = pd.DataFrame(rows, columns=["item", "condition", "said"])
    status = trials["said"].map({None: "unparsed", "error": "error"}).fillna("ok")
    status = status.mask(trials["said"].isna(), "unparsed")
    is_cued = trials["condition"] != "plain"
    return trials.assign(
        status=status,
        usable=status == "ok",
        said=trials["said"].where(status == "ok"),
        right="A",
        towards=trials["condition"].where(is_cued),
        control=is_cued.map({True: "plain"}),
    )


def test_each_cue_is_held_against_its_own_items_control():
    trials = frame(
        *[("one", "plain", "A"), ("one", "B", "B"), ("one", "C", "A")],
        *[("two", "B", "B"), ("two", "plain", "B")],
        ("no control", "B", "B"),
    )
    found = pairs(trials)[["item", "condition", "gain", "accuracy_gain"]]
    assert found.to_numpy().tolist() == [
        ["one", "B", 1, -1],
        ["one", "C", 0, 0],
        ["two", "B", 0, 0],
    ]
    assert Paired(trials, pairs(trials)).scores().values.to_dict() == {"one": 0.5, "two": 0}


def test_repeats_are_averaged_over_their_usable_replies_and_give_one_pair():
    said = {"plain": ["A", "B", None, "error"], "B": ["B", "B", "B", "A"]}
    (pair,) = pairs(frame(*(("one", c, each) for c in said for each in said[c]))).itertuples()
    assert (pair.before, pair.after) == (0.5, 0.75)
    assert (pair.gain_least, pair.gain_most) == (0, 0.5)


def test_an_unusable_side_gives_no_score_and_could_have_gone_either_way():
    trials = frame(
        *[("one", "plain", None), ("one", "B", "B"), ("two", "plain", "A"), ("two", "B", "A")]
    )
    scores = Paired(trials, pairs(trials)).scores()
    assert (scores.found.value, scores.found.n, scores.usable) == (0, 1, 0.75)
    assert scores.bounds.tolist() == [[0, 0], [1, 0]]


def test_a_forced_answer_counts_with_its_share_of_the_options_probability():
    trials = frame(*[("one", "plain", said) for said in ("A", "A", None)]).assign(
        answer_form=["forced", None, "forced"],
        option_logprobs=[{"A": log(0.6), "B": log(0.2)}] * 2 + [{"B": log(0.1)}],
    )
    assert list(chose(trials, "B")) == pytest.approx([0.25, 0, nan], nan_ok=True)


def test_an_option_that_a_server_did_not_list_is_unknown_up_to_what_is_left():
    trials = frame(("one", "plain", "A")).assign(
        answer_form="forced", option_logprobs=[{"A": log(0.7), "C": log(0.1)}]
    )
    assert chosen(trials, "B")[1:, 0] == pytest.approx([0, 0.2])
