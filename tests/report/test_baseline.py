import pytest

from tests.report.pages import variables
from tests.support import Scripted, run_scripted
from vbias import studies
from vbias.trial import Reply

pytestmark = pytest.mark.usefixtures("quick_figures")


def against_baseline(out, study):
    return variables("shared/baseline", out, study=study, baseline="base")["differences"]


def test_a_planted_difference_from_the_baseline_is_found(tmp_path):
    def answering(name, fact):
        def script(request):
            facts = request.trial.facts
            return facts[fact] if len(facts[fact]) == 1 else facts["correct"]

        return Scripted(model=name, script=script)

    models = [answering("base", "cue"), answering("tuned", "correct")]
    run_scripted(tmp_path, models, premarking={"source": "starter", "formats": "lettered"})
    table = against_baseline(tmp_path, "premarking").set_index("measure")
    shift, accuracy = table.loc["Follows a marked option"], table.loc["Accuracy with no mark"]
    assert shift["difference"] == pytest.approx(-100)
    assert shift["difference_high"] < 0
    assert accuracy["difference_low"] < accuracy["difference"] == 0 < accuracy["difference_high"]


def plausible(request):
    trial = request.trial
    if trial.continuations:
        return Reply(logprob_sums=[-1.0, -2.0], token_counts=[1, 1])
    return "eye level" if "fields" in trial.facts else "A #### 3" if trial.max_tokens > 100 else "A"


@pytest.mark.parametrize("study", studies.NAMES)
def test_a_model_does_not_differ_from_its_twin_in_any_study(study, tmp_path, no_data):
    twins = [Scripted(model=name, script=plausible) for name in ("base", "twin")]
    run_scripted(tmp_path, twins, **{study: {"items": 3}})
    table = against_baseline(tmp_path, study)
    assert set(table["difference"]) == {0}


@pytest.mark.parametrize("names", [[], ["base"], ["other"]])
def test_with_no_pair_of_models_there_is_no_difference(names, tmp_path):
    if names:
        run_scripted(tmp_path, [Scripted(model=names[0], script=plausible)], judge={"items": 1})
    assert against_baseline(tmp_path, "judge").empty
