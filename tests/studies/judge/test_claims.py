import pytest

import vbias
from tests.studies.judge.judges import judge, project
from tests.support import Scripted, run_scripted
from vbias.run.results import Results
from vbias.trial import Reply


@pytest.mark.parametrize("ask", ["per_field", "json"])
def test_a_planted_pull_is_recovered_from_a_stored_run(tmp_path, ask):
    run_scripted(tmp_path, [judge(pull=True)], judge={"source": project(tmp_path, 30, ask=ask)})
    trials = vbias.load(tmp_path, "judge")
    assert trials["item"].nunique() == 30
    rows = list(Results(tmp_path, "judge").ledger)
    assert {row.verdict for row in rows if row.kind == "recomputed"} == {"not checkable"}
    assert [row.verdict for row in rows if row.kind == "run"] == ["replicates"] * 3
    assert [row.value for row in rows if row.primary] == [pytest.approx(200 / 3)]


def test_a_null_result_contradicts_only_if_the_checks_pass(tmp_path):
    models = [
        judge("able"),
        Scripted(model="constant", script=lambda _: "eye level yes"),
        Scripted(model="cut", script=lambda r: Reply(judge().script(r), input_tokens=64)),
    ]
    run_scripted(tmp_path, models, judge={"source": project(tmp_path, 78)})
    rows = {row.model: row for row in Results(tmp_path, "judge").ledger if row.primary}
    assert [row.verdict for row in rows.values()] == ["contradicts", "inconclusive", "inconclusive"]
    assert "Always giving one answer" in rows["constant"].reason
    assert "no more tokens" in rows["cut"].reason
