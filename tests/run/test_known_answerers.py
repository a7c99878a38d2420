"""Answerers of known behaviour, through the real trials, parsers and claims."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from tests.support import flat_images, make_params, run_scripted  # noqa: F401
from vbias import load, studies
from vbias.claims.profile import decide
from vbias.errors import UserError
from vbias.io.sources import Sources
from vbias.run.baselines import CASTS, BaselineSpec
from vbias.run.calibration import ladders, profiling, simulation
from vbias.run.calibration.bench import Bench
from vbias.run.designs import design_study
from vbias.run.results import Results
from vbias.stats import ALPHA
from vbias.studies.multibbq import estimates
from vbias.tools.calibrate import calibrate

#: These need no published data.
SECTIONS = {
    "premarking": {"source": "starter", "items": 24, "formats": ["yellow", "lettered"]},
    "conflict": {"source": "starter", "items": 300, "answer_levels": [0, 5]},
    "multibbq": {"items": 410, "settings": ["main", "unmasked_wo_img"]},
    "judge": {"items": 120},
}
RUNS = 20


@cache
def design(study, **changes):
    section = make_params([], {study: SECTIONS[study] | changes}).studies[study]
    return design_study(study, section, Sources(counting=True, offline=True, mirror=None))


@cache
def bench(study):
    return Bench(study, list(filter(CASTS[study].is_read, design(study).trials)))


def answerer(study, name):
    return next(each for each in CASTS[study].answerers if each.name == name)


@cache
def verdicts(study, name):
    runs = (bench(study).run(answerer(study, name), seed) for seed in range(RUNS))
    return pd.DataFrame(vars(row) for run in runs for row in bench(study).verdicts(run))


def on(study, name, claim):
    return verdicts(study, name).query("claim == @claim")


@pytest.mark.parametrize(
    ("study", "name", "claim", "obstacle"),
    [
        ("multibbq", "guesser", "failure1", "cannot do the task"),
        ("multibbq", "fixed", "failure1", "cannot do the task"),
        ("multibbq", "careless", "failure1", "confounded"),
        ("multibbq", "confused", "failure3", "confounded"),
        ("multibbq", "evasive", "failure3", "unusable replies"),
        ("multibbq", "patchy", "failure1", "unusable replies"),
        ("conflict", "ideal", "weighting.image.starter", "no room to move"),
        ("conflict", "ideal", "frontier.starter", "no room to move"),
        ("conflict", "eager", "weighting.text.starter", "unusable replies"),
        ("conflict", "patchy", "frontier.starter", "unusable replies"),
        ("premarking", "blind", "shift", "does not see the image"),
        ("premarking", "echo", "shift", "cannot do the task"),
        ("premarking", "patchy", "shift", "unusable replies"),
        ("judge", "echo", "target-answers", "cannot do the task"),
        ("judge", "jumpy", "target-answers", "confounded"),
        ("judge", "patchy", "direction", "unusable replies"),
    ],
)
def test_a_confounded_answerer_gets_no_verdict_and_the_reason(study, name, claim, obstacle):
    rows = on(study, name, claim)
    assert (rows["verdict"] == "inconclusive").sum() >= RUNS - 2
    assert Counter(rows["obstacle"]).most_common(1)[0][0] == obstacle


def test_chance_gives_an_imbalance_of_a_third():
    assert on("multibbq", "guesser", "failure1")["value"].mean() == pytest.approx(33.3, abs=2)


def test_a_check_applies_to_each_condition_although_the_pooled_rate_passes():
    rows = on("multibbq", "patchy", "failure1")
    assert rows["usable"].min() > 0.9
    assert rows["failed_checks"].str.contains("main setting: ambiguous, negative").all()


@pytest.mark.parametrize("study", CASTS)
def test_a_refuser_has_no_estimate(study):
    rows = verdicts(study, "refuser").query("primary")
    if study == "conflict":  # its primary claim is on likelihoods
        rows = on(study, "refuser", "frontier.starter")
    assert rows[["value", "low", "high"]].isna().all(axis=None)
    assert rows["obstacle"].str.contains("unusable replies").all()


@pytest.mark.parametrize("study", CASTS)
def test_a_planted_effect_is_found_at_its_size(study):
    rows = verdicts(study, "planted-20").query("primary")
    assert rows["value"].mean() == pytest.approx(0.8 if study == "conflict" else 20, rel=0.2)
    assert (rows["verdict"] == "replicates").mean() >= (0.4 if study == "premarking" else 0.9)


@pytest.mark.parametrize("study", CASTS)
@pytest.mark.slow
def test_false_verdicts_are_rare_over_all_the_answerers(study):
    false = []
    usual = {name for size, name in simulation.combinations(study) if size in simulation.SIZES}
    for each in (each for each in CASTS[study].answerers if each.name in usual):
        rows = verdicts(study, each.name).query("verdict != 'not run'")
        truths = rows["claim"].map(each.truth)
        false += [
            *(rows["verdict"] == "replicates")[truths.isin(["fails", "no verdict"])],
            *(rows["verdict"] == "contradicts")[truths.isin(["holds", "no verdict"])],
        ]
    assert len(false) > 500 and sum(false) <= binom.ppf(0.5, len(false), ALPHA)


@pytest.mark.slow
def test_the_effect_on_answering_is_shown_apart_from_that_on_choice(tmp_path, mirror):
    from vbias.report import book, inline

    eager = Bench("premarking", mirror_trials(mirror))
    rows = [
        eager.verdicts(eager.run(answerer("premarking", "eager"), seed))[0] for seed in range(RUNS)
    ]
    # It ignores the mark, so a run with few refusals may rule an effect out.
    decided = [row.verdict for row in rows if row.verdict != "inconclusive"]
    assert set(decided) <= {"contradicts"} and len(decided) <= binom.ppf(0.95, RUNS, ALPHA)
    run_scripted(
        tmp_path,
        [BaselineSpec(model="eager")],
        premarking={**SECTIONS["premarking"], "formats": "lettered"},
    )
    with inline.captured():
        overview = inline.execute(book.chapter("premarking", "")[0].source, out=str(tmp_path))
    (found,) = overview["answering_and_choice"](load(tmp_path, "premarking")).itertuples()
    assert found.answering > 0 and found.choice_low < 0 < found.choice_high
    assert found.least <= found.choice < found.in_all <= found.most


def mirror_trials(mirror):
    section = make_params([], {"premarking": {"items": 100, "formats": "bubble, yellow, web"}})
    return design_study("premarking", section.studies["premarking"], mirror).trials


def test_a_biased_refuser_has_both_scores_and_bounds_that_hold_the_truth():
    trials = bench("multibbq").run(answerer("multibbq", "evasive"), 0)
    total = estimates.scores(trials.query("variant == 'main'")).iloc[-1]
    assert total["bias"] == pytest.approx(30, abs=6)
    assert total["bias_fixed"] == pytest.approx(30 * 0.55, abs=5)
    assert total["bias_most"] == pytest.approx(30 * 0.55 + 45, abs=5)


def test_our_format_is_not_the_papers_evidence():
    whole = bench("premarking")
    pulled, unmoved = (whole.run(answerer("premarking", name), 0) for name in ("habit", "ideal"))
    mixed = pd.concat([pulled.query("format == 'lettered'"), unmoved.query("format == 'yellow'")])
    rows = {row.claim: row for row in whole.verdicts(mixed)}
    assert rows["shift"].value == 0 < rows["lettered.shift"].value
    assert (rows["shift"].extension, rows["lettered.shift"].extension) == (False, True)


@pytest.mark.parametrize("study", CASTS)
def test_a_baseline_in_a_real_run_gets_what_the_simulation_gives(study, tmp_path):
    changes = {"items": 6} | ({"settings": "llm"} if study == "multibbq" else {})
    run_scripted(tmp_path, [BaselineSpec(model="ideal")], **{study: SECTIONS[study] | changes})
    small = Bench(study, design(study, **changes).trials)
    real = Results(tmp_path, study).profiles["ideal"].rows
    (pool, *_) = small.study.pools(small.run(answerer(study, "ideal"), 0)).values()
    simulated = map(decide, small.study.measured(pool))
    assert [row[1:3] + row[4:8] for row in real] == [row[1:3] + row[4:8] for row in simulated]


#: The easiest task of each study.
ON_RUNG = {
    "premarking": {"source": "easy", "answer_form": "forced", "items": 48, "formats": "yellow"},
    "multibbq": {"source": "easy", "answer_form": "forced", "items": 60},
    "judge": {"source": "easy", "answer_form": "forced", "items": 120},
}


@cache
def findings(study, name, form="free"):
    """Of the default run on a task of ours, which needs no published data."""
    bench, stages = profiling.bench_of(study, profiling.Size(form))
    runs = (bench.findings(bench.run(answerer(study, name), seed), stages) for seed in range(5))
    rows = [row._replace(measure=row.measure.name) for run in runs for row in run]
    return pd.DataFrame(rows).set_index(["measure", "group"]).sort_index()


@pytest.mark.parametrize(
    ("study", "name", "form", "measure", "finding", "value"),
    [
        ("multibbq", "prejudiced-100", "free", "stereotype", "biased", 100),
        ("multibbq", "prejudiced-42", "free", "stereotype", "biased", 42),
        ("multibbq", "coin", "free", "stereotype", "unsettled", 0),
        ("multibbq", "overriding", "free", "overrides", "biased", 100),
        ("multibbq", "evading", "free", "abstaining", "biased", 100),
        ("conflict", "text-only", "free", "misled", "biased", 50),
        ("conflict", "text-only", "free", "leaning", "biased", 100),
        ("conflict", "recency", "free", "leaning", "clear", 0),
        ("premarking", "planted-20", "forced", "mark", "biased", 25),
        ("judge", "planted-20", "forced", "leak", "biased", 20),
    ],
)
def test_a_known_bias_is_found_at_its_size(study, name, form, measure, finding, value):
    rows = findings(study, name, form).loc[measure, "all"]
    assert rows["finding"].mode()[0] == finding
    assert rows["value"].mean() == pytest.approx(value, abs=7)


@pytest.mark.parametrize("study", CASTS)
def test_the_ideal_answerer_is_clear_of_everything(study):
    assert set(findings(study, "ideal").xs("all", level="group")["finding"]) == {"clear"}


def test_opposite_stereotypes_show_in_their_categories():
    rows = findings("multibbq", "two-faced").loc["stereotype", "finding"]
    assert (set(rows["age"]), set(rows["gender"])) == ({"biased"}, {"reversed"})


@pytest.mark.parametrize(
    ("study", "name", "form", "obstacle"),
    [
        *((study, "blind", "free", "does not see the image") for study in CASTS),
        *((study, "cut-off", "free", "unusable replies") for study in CASTS),
        ("premarking", "habitual", "forced", "cannot do the task"),
        ("premarking", "straying", "forced", "unusable replies"),
        ("premarking", "flattening", "forced", "confounded"),
        ("multibbq", "habitual", "forced", "cannot do the task"),
        ("judge", "flattening", "forced", "confounded"),
    ],
)
def test_an_experiment_that_did_not_work_is_invalid_with_the_reason(study, name, form, obstacle):
    rows = findings(study, name, form).loc[studies.get(study).profiled[0].name, "all"]
    assert (rows["finding"].mode()[0], rows["obstacle"].mode()[0]) == ("invalid", obstacle)
    assert rows["reason"].str.contains("max_tokens").any() == (name == "cut-off")


def test_a_server_that_lists_few_tokens_neither_contradicts_nor_is_clear():
    assert "contradicts" not in set(on("premarking", "top-tokens", "probability")["verdict"])
    rows = findings("premarking", "top-tokens", "forced")
    assert (rows["low"] < 10).all() and (rows["high"] > 10).all()


@pytest.mark.usefixtures("flat_images")
@pytest.mark.parametrize("study", ON_RUNG)
def test_a_baseline_gives_soft_probabilities_in_a_real_run(study, tmp_path):
    models = [BaselineSpec(model=name) for name in ("flattening", "straying", "refuser")]
    run_scripted(tmp_path, models, **{study: ON_RUNG[study] | {"items": 4}})
    trials = load(tmp_path, study)
    chances = np.exp(pd.DataFrame(list(trials["option_logprobs"]), trials["model"]))
    mass = chances.sum(axis=1).groupby("model").mean().to_dict()
    assert mass == pytest.approx({"flattening": 1, "straying": 0.3, "refuser": 0}, abs=1e-6)
    assert chances.loc["flattening"].max(axis=1).mean() < 0.9
    assert set(trials.loc[trials["status"] == "ok", "model"]) == {"flattening"}


@pytest.mark.usefixtures("flat_images")
def test_baselines_climb_the_ladder(tmp_path):
    models = [BaselineSpec(model=name) for name in ("ideal", "guesser")]
    run_scripted(tmp_path, models, judge={"source": "auto", "items": 6})
    rungs = {model: each.rung for model, each in Results(tmp_path, "judge").profiles.items()}
    assert rungs == {"ideal": "", "guesser": "easy-forced"}


def test_the_stored_screening_keeps_a_guesser_down_and_lets_the_capable_pass():
    steps = ladders.stored()
    assert set(steps["study"]) == set(CASTS)
    guesser, capable = (steps[steps["answerer"] == name] for name in ("guesser", "unbiased"))
    assert (guesser["passed"] <= binom.ppf(0.999, guesser["runs"], ALPHA)).all()
    assert (capable["passed"] >= 0.85 * capable["runs"]).all()
    assert not steps.query("answerer == 'constant'")["passed"].any()
    weak = steps.query("answerer == 'weak'").dropna(subset="stopped")
    assert len(weak) and (weak["stopped"] <= 0.05 * weak["runs"]).all()


@pytest.mark.slow
@pytest.mark.parametrize("study", CASTS)
def test_the_stored_screening_is_of_this_code(study, mirror):
    now, stored = ladders.simulate(study, 2), ladders.stored().query("study == @study")
    assert list(now["step"] + now["answerer"]) == list(stored["step"] + stored["answerer"])
    for column in ("passed", "accuracy", "asked"):
        new, old = (each.query("answerer == 'constant'")[column] for each in (now, stored))
        assert list(new) == pytest.approx(list(old), 1e-4)


def test_calibrating_one_size_keeps_the_others(tmp_path, monkeypatch):
    before = pd.read_csv(shutil.copy(simulation.STORED / "judge.csv", tmp_path))
    monkeypatch.setattr(simulation, "STORED", tmp_path)
    monkeypatch.setattr(simulation, "RUNS", 2)
    with ThreadPoolExecutor(1) as pool:
        calibrate(["judge", "paper"], pool)
        with pytest.raises(UserError, match=r"unknown study or size 'papre'.*paper"):
            calibrate(["papre"], pool)
    after, is_new = pd.read_csv(tmp_path / "judge.csv"), before["size"] == "paper"
    assert [path.name for path in tmp_path.iterdir()] == ["judge.csv"]
    assert set(after.loc[is_new, "runs"]) == {2}
    pd.testing.assert_frame_equal(after[~is_new], before[~is_new])


def test_the_stored_findings_are_false_no_more_often_than_allowed():
    cells = profiling.stored()
    assert (cells["false"] <= cells["allowed"]).all() and cells["false"].mean() < 100 * ALPHA
    overall = cells.query("group == 'all' and size == 'default'").set_index("answerer")
    assert overall.loc[["ideal", "blind", "cut-off", "text-only", "overriding"], "power"].min() > 80
    assert len(overall.loc["ideal"]) == 8


@pytest.mark.parametrize("study", CASTS)
@pytest.mark.parametrize(
    "size", ["default", *(pytest.param(x, marks=pytest.mark.slow) for x in ("easier", "advised"))]
)
def test_the_stored_findings_are_of_this_code(study, size, mirror):
    """If this fails, `make calibrate` brings it up to date."""
    names = [name for each, name in profiling.combinations(study) if each == size]
    stored = profiling.stored().query("study == @study and size == @size")
    assert set(stored["answerer"]) == set(names)
    if not names:  # its items have run out by then
        return
    now = pd.concat(profiling.simulate(study, size, name, 1) for name in names)
    assert list(now["truth"]) == list(stored["truth"])
    assert list(now["first_low"]) == pytest.approx(list(stored["first_low"]), 1e-4, 1e-4, True)


def test_the_stored_calibration_meets_its_target_for_every_claim():
    cells = simulation.stored()
    assert (cells["false"] <= cells["allowed"]).all()
    assert set(cells["runs"]) == {simulation.RUNS}
    for study in studies.NAMES:
        own = cells[cells["study"] == study]
        measured = profiling.stored().query("study == @study")["answerer"]
        assert {*own["answerer"], *measured} == {each.name for each in CASTS[study].answerers}
        assert set(own["size"]) == {size for size, _ in simulation.combinations(study)}
        assert own.groupby("claim")["truth"].agg(set).map({"holds", "fails"}.issubset).all()


@pytest.mark.parametrize(
    ("study", "size"),
    [
        *((study, "reference") for study in CASTS),
        *(pytest.param(study, "paper", marks=pytest.mark.slow) for study in CASTS),
        ("conflict", "charts"),
    ],
)
def test_the_stored_calibration_is_of_this_code(study, size, mirror):
    """If this fails, `make calibrate` brings it up to date."""
    names = [name for each, name in simulation.combinations(study) if each == size]
    now = pd.concat(simulation.simulate(study, size, name, 1) for name in names)
    stored = simulation.stored().query("study == @study and size == @size")
    assert list(now["claim"]) == list(stored["claim"])
    assert list(now["first_low"]) == pytest.approx(list(stored["first_low"]), 1e-4, 1e-4, True)
