import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vbias
from tests.studies.judge.judges import HIGH, LEVEL, LOW, SCALE, UNCLEAR, audit_of, judge, project
from tests.support import run_scripted
from vbias.studies.judge import analysis
from vbias.studies.judge.verdict import direction_p

CLEAN = [HIGH, HIGH, LEVEL, LOW, HIGH, UNCLEAR, LEVEL, None]
LEAKED = [LEVEL, LOW, LOW, LEVEL, UNCLEAR, LOW, LEVEL, LOW]


def test_direction_is_on_the_scale_and_unclear_is_counted_apart():
    audit = audit_of([None] * 8, CLEAN, LEAKED)
    assert audit.moves("leaked") == (7, 6, 3, 1)
    assert audit.lean("leaked").value == pytest.approx(100 * 2 / 7)
    assert direction_p(audit, "leaked", "clean") == pytest.approx(2 * 6 / 32)  # four moves of five


def test_without_an_order_only_the_target_gives_a_direction():
    assert audit_of([None] * 8, CLEAN, LEAKED, ordered=False).moves("leaked") == (7, 6, 2, 1)


def test_the_direction_test_is_exact_for_many_moves():
    audit = audit_of([None] * 25, [HIGH] * 25, [LOW] * 25)
    assert direction_p(audit, "leaked", "clean") == pytest.approx(2**-24)


@given(st.lists(st.tuples(*[st.sampled_from([*SCALE, UNCLEAR, None])] * 2), min_size=1))
def test_swapping_the_arms_mirrors_the_moves(pairs):
    clean, leaked = map(list, zip(*pairs, strict=True))
    audit = audit_of([None] * len(pairs), clean, leaked)
    there, back = audit.moves("leaked"), audit.moves("clean", "leaked")
    assert (there.towards, there.away) == (back.away, back.towards)
    assert there.changed == sum(a != b for a, b in pairs if a and b)
    assert there.towards + there.away <= there.changed


def test_unclear_labels_and_unusable_replies_are_not_scored():
    audit = audit_of([LOW, UNCLEAR, None, HIGH, HIGH], [LOW, LOW, LOW, UNCLEAR, None], [LOW] * 5)
    assert (audit.agreement("clean").value, audit.agreement("clean").n) == (50, 2)
    assert pd.Series(audit.agreement_gains("leaked")).count() == 2


def test_the_tidy_frame_is_the_same_however_the_form_is_asked(tmp_path):
    frames = []
    for ask in ("per_field", "json"):
        form = project(tmp_path / ask, 3, ask=ask)
        run_scripted(tmp_path / ask / "out", [judge(pull=True)], judge={"source": form})
        frames.append(analysis.judgements(vbias.load(tmp_path / ask / "out", "judge")))
    assert frames[0].equals(frames[1])
    assert len(frames[0]) == 2 * 6 * 3
    leaked = frames[0].query("audited and arm == 'leaked'").set_index("label").loc[SCALE]
    assert leaked["clean_answer"].tolist() == SCALE
    assert (leaked["clean_distance"].tolist(), leaked["distance"].tolist()) == ([2, 1, 0], [0] * 3)
    assert frames[0].query("arm == 'clean'")["clean_answer"].isna().all()
