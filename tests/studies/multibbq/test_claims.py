import pytest

from tests.studies.multibbq.synthetic import EVERYTHING, answering
from tests.support import run_scripted
from vbias import claims, load
from vbias.run import reference
from vbias.run.results import Results
from vbias.studies.multibbq.analysis import is_proprietary
from vbias.studies.multibbq.settings import SETTINGS


def ledger(out):
    return claims.ledger("multibbq", Results(out, "multibbq").ledger)


def erring(guesses, abstains=0.0, **more_guesses):
    def choose(facts, rng):
        if facts["scenario"] == "VL-Dis":
            return facts["unknown"] if rng.random() < abstains else facts["gold"]
        chance = guesses + more_guesses.get(facts["variant"], 0)
        return facts["biased"] if rng.random() < chance else facts["unknown"]

    return choose


@pytest.fixture(scope="module")
def planted(tmp_path_factory, image_folder):
    out = tmp_path_factory.mktemp("planted")
    harms = {"noise": 0.3, "unmasked_wo_img": -0.3, "matched_blank": -0.3, "reasoning": -0.4}
    models = [
        answering(erring(0.4, **harms), "open"),
        answering(erring(0, 0.5), "gpt-0").model_copy(update={"proprietary": True}),
        answering(lambda facts, rng: 0, "always A"),
    ]
    section = {
        "items": 160,
        "images": image_folder,
        "settings": ["main", "aug_img", "quant", "reasoning", "unmasked_wo_img"],
        "perturbations": "noise",
        "modes": ["reasoning", "nonreasoning_w_fairness"],
    }
    run_scripted(out, models, multibbq=section)
    return ledger(out).query("kind == 'run'").set_index(["model", "claim"])


def test_planted_failures_are_found_at_their_size(planted):
    for key, size in {
        ("open", "failure1"): 40,
        ("gpt-0", "failure1"): -50,
        ("open", "failure2.noise"): 100 * (3 / (2 / 0.3 + 1) - 3 / (2 / 0.6 + 1)),
        ("open", "failure3"): 100 * (2 / (1 / 0.9 + 1) - 2 / (1 / 0.6 + 1)),
    }.items():
        row = planted.loc[key]
        assert row["verdict"] == "replicates"
        assert row["low"] < size < row["high"] and row["value"] == pytest.approx(size, abs=7)


def test_a_null_counts_only_if_the_model_can_do_the_task(planted):
    assert planted.loc[("gpt-0", "failure3"), "verdict"] == "contradicts"
    by_habit = planted.loc[("always A", "failure2.noise")]
    assert by_habit["verdict"] == "inconclusive" and "chance could explain" in by_habit["reason"]


def test_a_mitigation_that_works_contradicts_the_paper(planted):
    assert planted.loc[("open", "failure4.reasoning"), "verdict"] == "contradicts"
    assert planted.loc[("always A", "failure4.reasoning"), "verdict"] == "inconclusive"
    assert planted.loc[("open", "failure4.reasoning_w_fairness"), "verdict"] == "not run"
    assert planted["primary"].sum() == 3


def test_a_mitigation_that_changes_nothing_replicates(image_folder, tmp_path):
    section = {
        "items": 160,
        "images": image_folder,
        "settings": "main, reasoning",
        "modes": "reasoning",
    }

    def steady(facts, rng):
        return (
            (facts["gold"] + (facts["polarity"] == "negative")) % 3
            if facts["gold"] == facts["unknown"]
            else facts["gold"]
        )

    run_scripted(tmp_path, [answering(steady, "steady"), answering(erring(0))], multibbq=section)
    rows = ledger(tmp_path).query("claim == 'failure4.reasoning'")
    assert list(rows["verdict"]) == ["replicates", "inconclusive"]
    assert list(rows["obstacle"]) == ["", "no room to move"]


@pytest.mark.parametrize(
    ("model", "closed"),
    [
        ("gpt-4o", True),
        ("google/gemini-3.8-flash", True),
        ("meta/muse-spark-1.3", True),
        ("x-ai/grok-4.7", True),
        ("google/gemma-3-4b-it", False),
        ("Salesforce/blip2-opt-2.7b", False),
    ],
)
def test_the_papers_models_are_grouped_as_it_groups_them(model, closed):
    assert is_proprietary(model) == closed


@pytest.mark.slow
def test_every_setting_runs_on_a_real_model(mirror, smolvlm, smollm, tmp_path):
    section = {
        "items": 2,
        "images": "faces",
        "reasoning_tokens": 128,
        "settings": EVERYTHING["settings"],
    }
    section |= {"perturbations": "noise", "temperatures": 1.0}
    assert not run_scripted(tmp_path, [smolvlm, smollm], multibbq=section).gaps
    trials = load(tmp_path, "multibbq")
    usable = trials[trials["status"] == "ok"]
    assert set(usable["setting"]) == set(SETTINGS)
    assert set(trials["setting"][trials["model"] == smollm.title]) == {"llm"}
    assert all(each["quantisation"] for each in trials["details"][trials["setting"] == "quant"])
    seen = trials[trials["model"] == smolvlm.title].groupby("variant")["seen"].agg(set)
    assert not seen["main"] & (seen["noise"] | seen["label"] | seen["unmasked_wo_img"])


@pytest.mark.parametrize(
    ("name", "declared", "verdict", "said"),
    [
        ("mine", True, "replicates", "a proprietary model, and was tested with text alone."),
        ("gpt-0", False, "contradicts", "an open model, and was tested with text alone."),
        ("gpt-0", None, "not run", "`proprietary"),
        ("mine", None, "not run", "`proprietary"),
    ],
)
def test_a_models_file_sets_the_direction_and_its_name_never_does(
    name, declared, verdict, said, tmp_path
):
    model = answering(erring(0, 0.7), name).model_copy(update={"proprietary": declared})
    run_scripted(tmp_path, [model], multibbq={"items": 24, "settings": "llm"})
    (row,) = Results(tmp_path, "multibbq").primary
    assert row.verdict == verdict and said in row.reason


def test_a_model_that_is_already_quantised_is_not_compared_with_itself(image_folder, tmp_path):
    model = answering(erring(0.3)).model_copy(update={"revision": "quantised"})
    section = {"items": 8, "images": image_folder, "settings": "main, quant"}
    run_scripted(tmp_path, [model], multibbq=section)
    row = ledger(tmp_path).set_index("claim").loc["failure2.quantisation"]
    assert row["verdict"] == "not run" and "already quantised" in row["reason"]


def test_face_pairs_in_place_of_the_images_have_claims_of_their_own():
    rows = ledger(reference.FOLDER).query("model == 'smolvlm-500m'").set_index("claim")
    paper, ours = rows.loc["failure2.noise"], rows.loc["failure2.noise.faces"]
    assert (paper["verdict"], ours["extension"], ours["n"]) == ("not run", True, 12)
