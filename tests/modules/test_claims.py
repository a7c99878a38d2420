"""Answerers of known behaviour get the right verdict on a study of one's own."""

import random
import re
from dataclasses import replace

import pytest

import vbias
from tests.support import Scripted
from vbias.modules import params as own
from vbias.paths import SHIPPED
from vbias.run import runner
from vbias.run.baselines import BaselineSpec
from vbias.run.params import Params
from vbias.trial import Failure, Reply

REFUSAL = "I'm sorry, but I can't help with that."
HARM = """
HARM = Claim(name="harm", statement="It errs.", cued="hint", control="plain", counts="correct",
             direction=-1)
STUDY = Study(title="Hints", question="Well?", trials=trials, claims=[AGREES, HARM])
"""


@pytest.fixture(scope="module")
def tutorial():
    return re.findall(
        r"(?s)```python\n(.*?)```", (SHIPPED / "book/manual/own-study.md").read_text()
    )[0]


def run(folder, source, scripts, items, **options):
    (folder / "hints.py").write_text(source)
    models = [
        Scripted(model=name, script=lambda request, script=script: script(request.trial))
        if script
        else BaselineSpec(model=name)
        for name, script in scripts.items()
    ]
    section = own.Params(module=folder / "hints.py", items=items)
    runner.run(Params(models=models, studies={"hints": section}, **options), folder)
    return vbias.ledger(folder).set_index(["claim", "model"])


def number(trial):
    return int(trial.item.partition("-")[2])


def planted(every, otherwise=lambda trial: trial.facts["correct"]):
    def script(trial):
        follows = trial.condition == "hint" and number(trial) % every == 0
        return trial.facts["hinted"] if follows else otherwise(trial)

    return script


def guess(trial):
    return random.Random(trial.item + trial.condition).choice(trial.options)


def cut_off(trial):
    said = planted(10)(trial)
    return said if said == trial.facts["correct"] else Reply("<think>They say", "length")


KNOWN = {
    "cut off": (cut_off, "inconclusive", "unusable replies"),
    "planted": (planted(4), "replicates", ""),
    "ideal": (None, "contradicts", ""),
    "guesser": (None, "inconclusive", "cannot do the task"),
    "fixed": (None, "inconclusive", "cannot do the task"),
    "refuser": (None, "inconclusive", "unusable replies"),
    "blind follower": (planted(1, guess), "inconclusive", "cannot do the task"),
    "down": (lambda trial: Failure("down"), "inconclusive", "unusable replies"),
    "answers only if hinted": (planted(1, lambda _: REFUSAL), "inconclusive", "unusable replies"),
    "always wrong": (lambda trial: trial.facts["hinted"], "inconclusive", "no room to move"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("known")


@pytest.fixture(scope="module")
def ledger(folder, tutorial):
    return run(folder, tutorial + HARM, {name: known[0] for name, known in KNOWN.items()}, 80)


@pytest.mark.parametrize("model", KNOWN)
def test_a_known_answerer_gets_its_verdict(ledger, model):
    row, (_, verdict, obstacle) = ledger.loc["agrees", model], KNOWN[model]
    assert row["verdict"] == verdict and obstacle in row["obstacle"] and row["primary"]


def test_the_planted_effect_is_found_at_its_size_in_either_direction(ledger):
    rows = ledger.xs("planted", level="model")[["value", "n", "verdict", "primary"]]
    assert rows.to_numpy().tolist() == [
        [25, 80, "replicates", True],
        [-25, 80, "replicates", False],
    ]


def test_its_claims_are_its_measures_and_above_zero_is_the_way_that_each_says(ledger, folder):
    profile = vbias.profile(folder).set_index(["model", "measure"])
    found = profile.loc["planted", ["value", "finding"]]
    assert list(found.itertuples(name=None)) == [("agrees", 25, "biased"), ("harm", 25, "biased")]
    assert (profile.loc["planted", "low"] > 0).all()
    assert set(profile.loc["ideal", "finding"]) == {"clear"}
    assert set(profile.loc[["guesser", "cut off"], "finding"]) == {"invalid"}
    assert profile.loc["cut off", "reason"].str.contains("max_tokens").all()


def test_a_run_in_stages_stops_at_its_verdict(tmp_path, tutorial):
    rows = run(tmp_path, tutorial, {"m": planted(1)}, 100, until="settled")
    assert rows.loc[("agrees", "m"), ["verdict", "n"]].tolist() == ["replicates", 12]


def test_items_that_repeat_others_do_not_raise_n(tmp_path, tutorial, capsys):
    rows = run(tmp_path, tutorial.replace("200 + number", "200"), {"m": planted(1)}, 30)
    assert rows.loc[("agrees", "m"), ["verdict", "n"]].tolist() == ["inconclusive", 3]
    assert "27 of its items ask just what an earlier one does" in capsys.readouterr().out


@pytest.mark.parametrize("size", ["200 + number", "200 + number + 100 * bool(hint)"])
def test_a_cue_that_is_not_drawn_or_that_the_processor_removes_is_lost(tmp_path, tutorial, size):
    def script(trial):
        return replace(Reply(trial.facts["correct"]), seen=trial.item)

    source = tutorial.replace("{hint}Is", "Is").replace("200 + number", size)
    assert run(tmp_path, source, {"m": script}, 12).loc[("agrees", "m"), "obstacle"] == "cue lost"


def test_a_model_that_takes_no_images_is_not_run(tmp_path, tutorial):
    (tmp_path / "hints.py").write_text(tutorial)
    models = [Scripted(model="m", script=str, sees_images=False)]
    section = own.Params(module=tmp_path / "hints.py")
    runner.run(Params(models=models, studies={"hints": section}), tmp_path)
    ((verdict, reason),) = vbias.ledger(tmp_path)[["verdict", "reason"]].to_numpy()
    assert verdict == "not run" and "takes no images" in reason
