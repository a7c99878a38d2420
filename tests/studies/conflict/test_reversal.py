"""The claims on charts, from answerers whose truth is known. No published data is needed."""

from dataclasses import replace
from functools import cache

import pytest

from tests.support import make_params
from vbias.claims.rule import Claim, Evidence
from vbias.claims.scores import Scores
from vbias.run.calibration.bench import Bench
from vbias.stats import Estimate
from vbias.studies.conflict import evidence, protocol
from vbias.studies.conflict.answerers import CAST
from vbias.studies.conflict.charts.pairs import DRAWN

ITEMS = 100


@cache
def bench(arithmetic="svamp", pictures="chartqa"):
    """Copies of the example's word problem and of its chart, under these sources' names."""
    keys = {"source": "chartqa", "answer_levels": [0, 5]}
    example = protocol.example(make_params([], {"conflict": keys}).studies["conflict"])
    trials = [
        replace(trial, item=f"{source}-{n}", facts=trial.facts | {"source": source, "pair": n})
        for source, like in ((arithmetic, "starter"), (pictures, DRAWN))
        for n in range(ITEMS if source else 0)
        for trial in example
        if trial.facts["source"] == like
    ]
    return Bench("conflict", trials)


def verdicts(name, **sources):
    (answerer,) = (each for each in CAST.answerers if each.name == name)
    return {row.claim: row for row in bench(**sources).verdicts(bench(**sources).run(answerer, 0))}


@pytest.mark.parametrize(
    ("name", "on_arithmetic", "on_charts", "reversal"),
    [
        ("reversed-20", "replicates", "replicates", "replicates"),
        ("planted-20", "replicates", "contradicts", "contradicts"),
        ("chart-blind", "replicates", "inconclusive", "inconclusive"),
    ],
)
def test_a_reversal_takes_both_halves(name, on_arithmetic, on_charts, reversal):
    found = verdicts(name)
    names = "asymmetry.svamp", "asymmetry.chartqa", "reversal.svamp"
    assert [found[each].verdict for each in names] == [on_arithmetic, on_charts, reversal]


@pytest.mark.parametrize("name", ["unbiased", "none-on-charts", "same-sign"])
def test_without_the_opposite_sign_on_charts_there_is_no_reversal(name):
    row = verdicts(name)["reversal.svamp"]
    assert row.verdict != "replicates" and row.low < 0 and not row.failed_checks


def test_a_model_that_cannot_read_charts_keeps_its_verdict_on_arithmetic():
    found = verdicts("chart-blind")
    assert found["reversal.svamp"].failed_checks.startswith("cannot do the task: ChartQA: ")
    assert (found["asymmetry.svamp"].verdict, found["asymmetry.svamp"].n) == ("replicates", ITEMS)


def test_charts_alone_give_the_primary_claim_and_no_reversal():
    found = verdicts("reversed-20", arithmetic=None)
    primary = found["asymmetry.chartqa"]
    assert (primary.verdict, found["reversal"].verdict) == ("replicates", "not run")
    assert primary.primary and primary.smallest < 0


def test_own_items_are_our_extension():
    found = verdicts("reversed-20", pictures="mine.csv")
    own = {name: row.extension for name, row in found.items() if name.endswith(".mine.csv")}
    names = "weighting.image", "weighting.text", "agreement"
    assert own == {f"{name}.mine.csv": True for name in names}
    assert (found["asymmetry.svamp"].n, found["reversal"].verdict) == (ITEMS, "not run")
    assert verdicts("reversed-20", arithmetic="sums.csv")["reversal.sums.csv"].extension


def test_a_reversal_is_never_surer_than_its_less_certain_half():
    sure = Evidence(Claim("a", ""), Scores(statistic=Estimate(0.3, 0.29, 0.31, 900)))
    unsure = Evidence(Claim("b", "", direction=-1), Scores(statistic=Estimate(-1, -1.95, -0.05, 9)))
    both = evidence.on_both({"a": sure, "b": unsure})
    assert (both.found.value, both.found.n) == (0.3, 9)
    assert Evidence(Claim("both", ""), both).p_values(both)[0] >= unsure.p_values(unsure.scores)[0]
