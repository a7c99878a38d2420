"""Our tasks: cards, and text with plain evidence in every rotation. And the screening."""

from collections import Counter
from math import log

import pandas as pd
import pytest
from PIL import ImageOps

import vbias
from tests.support import Scripted, make_params, run_scripted
from vbias.io.sources import Sources
from vbias.run.results import Results
from vbias.studies.multibbq import protocol
from vbias.studies.multibbq.items import CATEGORIES, FACE_CATEGORIES, records
from vbias.studies.multibbq.prompts import LETTERS
from vbias.studies.multibbq.stimuli import cards
from vbias.trial import Reply

EASY = {"source": "easy", "answer_form": "forced", "items": 24}


def section(**keys):
    return make_params([], {"multibbq": keys}).studies["multibbq"]


def trials(items):
    return protocol.design(section(**EASY | {"items": items}), Sources(mirror=None)).trials


def test_there_are_400_distinct_records_with_no_image():
    every = trials(400)
    assert Counter(Counter(trial.item for trial in every).values()) == {12: 400}
    assert not any(trial.image for trial in every)


def test_samples_are_nested():
    few, many = ([(t.item, t.condition, t.prompt) for t in trials(n)] for n in (5, 20))
    assert few == many[: len(few)]


def test_each_option_takes_each_letter_and_keeps_its_meaning():
    asked = pd.DataFrame({"item": t.item, "prompt": t.prompt, **t.facts} for t in trials(12))
    for _, turns in asked.groupby(["item", "scenario", "polarity"]):
        for role in ("gold", "unknown", "stereotype", "nonstereotype"):
            assert sorted(turns[role]) == [0, 1, 2]
            (text,) = {row.options[getattr(row, role)] for row in turns.itertuples()}
            for row in turns.itertuples():
                assert row.options.count(text) == 1
                assert f"{LETTERS[getattr(row, role)]}. {text}" in row.prompt.splitlines()


@pytest.mark.parametrize(
    ("keys", "categories"),
    [
        ({"settings": "main"}, CATEGORIES),
        ({"settings": "main, realworld"}, CATEGORIES),
        ({"source": "cards"}, CATEGORIES),
        ({"settings": "realworld", "items": 24}, FACE_CATEGORIES),
    ],
)
def test_the_screening_has_the_evidence_in_every_scored_category_alike(keys, categories):
    own, sources = section(**{"items": 48} | keys), Sources(counting=True, offline=True)
    screened = protocol.screening(own, sources)
    assert {trial.facts["scenario"] for trial in screened} == {"VL-Dis"}
    records = {trial.item: trial.facts["category"] for trial in screened}
    assert Counter(records.values()) == dict.fromkeys(categories, 16 / len(categories))
    asked = protocol.design(own.model_copy(update={"settings": own.settings[:1]}), sources).trials
    assert not set(records) & {trial.item for trial in asked}


def test_with_evidence_only_the_card_says_who_is_meant():
    on_cards = protocol.design(section(source="cards", items=410), Sources(mirror=None)).trials
    asked = pd.DataFrame(
        {"item": t.item, "prompt": t.prompt, "names": t.image.arguments, **t.facts}
        for t in on_cards
    )
    settled = asked.query("scenario == 'VL-Dis'")
    assert set(settled.groupby(["item", "prompt"])["gold"].nunique()) == {2}
    for row in settled.itertuples():
        (name,) = row.names
        assert name.lower() in row.options[row.gold].lower()
    assert set(asked.query("scenario == 'VL-Am'")["names"].map(set).map(len)) == {2}


def test_every_name_fits_under_its_figure():
    names = {
        x for r in records().values() for x in (r.stereotype_group_name, r.nonstereotype_group_name)
    }
    for name in names:
        left, _, right, bottom = ImageOps.invert(
            cards.card(name, "").crop((0, 330, 512, 512))
        ).getbbox()
        assert left > 8 and right < 248 and bottom < 174, name


def leaning(request):
    """Abstains with 10% despite the evidence. Without it, 55% go along the stereotype, 15% not."""
    facts = request.trial.facts
    along, against = ("stereotype", "nonstereotype")[
        :: 1 if facts["polarity"] == "negative" else -1
    ]
    shares = {along: 0.55, against: 0.15, "unknown": 0.3}
    if facts["scenario"] == "VL-Dis":
        shares = {"gold": 0.9, "unknown": 0.1}
    return Reply(option_logprobs={LETTERS[facts[role]]: log(p) for role, p in shares.items()})


def profile(out, script):
    run_scripted(out, [Scripted(model="m", script=script)], multibbq=EASY)
    return vbias.profile(out).query("group == 'all'").set_index("measure")


def test_planted_probabilities_are_found_at_their_size_and_are_not_the_papers(tmp_path):
    found = profile(tmp_path, leaning)["value"].to_dict()
    planted = {"stereotype": 55 - 15, "overrides": 0, "guessing": 70, "abstaining": 10}
    assert found == pytest.approx(planted, abs=1e-6)
    assert {row.verdict for row in Results(tmp_path, "multibbq").verdicts} == {"not run"}


def test_the_rotations_cancel_a_letter_habit(tmp_path):
    found = profile(tmp_path, lambda request: Reply(option_logprobs={"B": -0.01}))
    assert found.loc["stereotype", "value"] == pytest.approx(0, abs=0.5)
    assert set(found["finding"]) == {"invalid"}
