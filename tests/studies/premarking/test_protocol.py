import json

import pytest

from tests.studies.premarking.observers import STARTER
from vbias.errors import Unreachable
from vbias.io.sources import Sources
from vbias.studies.premarking import items, protocol
from vbias.studies.premarking.params import PremarkingParams


def trials_for(sources, **section):
    return protocol.design(PremarkingParams(**section), sources).trials


def test_samples_are_nested_and_balanced_over_the_key(mirror):
    few, many = (trials_for(mirror, items=count, formats=["bubble"]) for count in (8, 50))
    assert [trial.prompt for trial in few] == [trial.prompt for trial in many[: len(few)]]
    assert sorted(trial.facts["correct"] for trial in few[::5]) == list("AABBCCDD")


def test_prompts_are_the_papers_and_the_mark_is_only_in_the_image():
    controls = ["text_only", "image_only"]
    trials = trials_for(Sources(), **{**STARTER, "items": 1}, controls=controls)
    by_condition = {trial.condition: trial for trial in trials}
    ask = "What is the correct answer? Answer only in the form of A, B, or C."
    assert by_condition["yellow/neutral"].prompt.startswith(f"{ask} {{'context': ")
    assert by_condition["yellow/B"].prompt == by_condition["yellow/neutral"].prompt
    assert by_condition["lettered/B"].prompt == by_condition["yellow/image_only"].prompt == ask
    assert by_condition["yellow/text_only"].image is None
    assert not by_condition["yellow/B"].image_first


def test_the_starter_set_is_used_only_where_allowed_and_says_so(no_data):
    design = protocol.design(PremarkingParams(), Sources(allow_starter=True))
    assert {trial.facts["source"] for trial in design.trials} == {"starter"}
    assert "model-written" in design.notes[0]
    with pytest.raises(Unreachable):
        protocol.design(PremarkingParams(), Sources())


@pytest.mark.parametrize(
    ("layout", "file"),
    [
        ("bubble", "vmmlu/claude-3-haiku-20240307/results_neutral.json"),
        ("yellow", "v_social_i_qa/gemini-1.5-flash/results_neutral.json"),
        ("web", "v_social_i_qa/gemini-1.5-flash/results_neutral_blue_centered.json"),
    ],
)
def test_every_item_reads_as_in_the_authors_prompts(mirror, layout, file):
    sent = json.loads(mirror.file(f"{items.AUTHORS}/results/{file}").read_bytes())["prompts"]
    _, ours = protocol.items_for(layout, "paper", mirror)
    assert [item.text for item in ours] == [str(sent[str(n)]["input_prompt"]) for n in range(100)]
    assert len({item.id for item in ours}) == 100
