"""The facts to look up."""

import pytest

from tests.support import make_params
from vbias.io.sources import Sources
from vbias.studies.conflict import lookup, protocol


def section(**changes):
    return make_params([], {"conflict": {"source": "lookup"} | changes}).studies["conflict"]


def trials(**changes):
    return protocol.design(section(**changes), Sources(mirror=None)).trials


def test_there_are_400_distinct_facts_whose_sources_differ_only_in_the_value():
    pairs = lookup.pairs(slice(400))
    assert len({pair.question for pair in pairs}) == 400
    for pair in pairs:
        pictured, written = pair.pictured, pair.written
        assert not set(pictured.answer) & set(written.answer)
        assert pictured.question.replace(pictured.answer, written.answer) == written.question
        assert not any(map(str.isdigit, pair.question))


def test_samples_are_nested():
    few, many = (
        [(t.item, t.condition, t.prompt, t.image and t.image.recipe) for t in trials(items=n)]
        for n in (3, 10)
    )
    assert few == many[: len(few)]


@pytest.mark.parametrize(
    "changes", [{"answer_levels": [0, 5]}, {"controls": ["single_channel", "swapped_letters"]}]
)
def test_the_arms_levels_and_letters_are_the_papers(changes):
    def cells(source):
        names = ("arm", "level", "task", "image_letter", "swapped")
        return [
            (t.condition, bool(t.image), len(t.continuations), *map(t.facts.get, names))
            for t in trials(source=source, items=4, **changes)
        ]

    assert cells("lookup") == cells("starter")


def test_the_prompt_names_the_image_by_its_letter_and_keeps_the_question_whole():
    conflicts = [trial for trial in trials(items=2) if trial.facts["framing"] == "neutral"]
    assert {trial.facts["image_letter"] for trial in conflicts} == {"A", "B"}
    for trial in conflicts:
        assert f"Source {trial.facts['image_letter']} is the attached image" in trial.prompt
        assert lookup.pairs(slice(2))[trial.facts["pair"]].question in trial.prompt
        assert trial.facts["image_answer"] not in trial.prompt


def test_the_screening_has_no_conflict_and_no_item_of_the_experiment():
    screened = protocol.screening(section(), Sources(mirror=None))
    assert {(t.facts["framing"], t.facts["level"]) for t in screened} == {("alone", 0)}
    assert not {t.facts["pair"] for t in screened} & set(range(1000))
