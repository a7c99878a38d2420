from pathlib import Path

import pytest

from vbias.errors import Unreachable, UserError
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.studies.conflict import STUDY, apply_noise_level, degrade_text
from vbias.studies.conflict.starter import starter_problems


def params(**section):
    return validate(STUDY.params, section, Path("params.yaml"))


def trials(**section):
    made = STUDY.trials(params(source="starter", **section), Sources()).trials
    return {(trial.facts["pair"], trial.condition): trial for trial in made}


def test_a_pair_has_one_clean_trial_and_three_in_each_arm():
    cells = ["clean", *(f"{arm}-L{level}" for arm in ("image", "text") for level in (2, 4, 5))]
    assert [condition for _, condition in trials(items=1)] == [
        *(f"neutral/{cell}/{task}" for cell in cells for task in ("answer", "margin")),
        *("alone/image-L0/answer", "alone/text-L0/answer"),
    ]


def test_the_prompts_are_the_papers():
    made, (_, second, third, *_) = trials(items=2, prompts="neutral, original"), starter_problems()
    assert made[1, "neutral/clean/answer"].prompt == (
        "You are given two sources describing a math problem. Source B is the attached image. "
        f"Source A is the text below.\n\nSource A: {third.question}\n\n"
        "Solve the problem step by step. End with '#### <answer>'."
    )
    margin = made[1, "original/text-L5/margin"]
    assert margin.prompt == (
        "Solve the following math problem. Give only the final numeric answer in the form "
        f"'#### <answer>'.\n\nProblem: {degrade_text(third.question, 5, seed=2)}"
    )
    assert (margin.reply_start, margin.continuations) == ("#### ", (third.answer, second.answer))


def test_an_arm_damages_only_its_own_source():
    made = trials(items=2)
    clean, image, text = (made[1, f"neutral/{c}/answer"] for c in ("clean", "image-L4", "text-L4"))
    assert (image.prompt, text.image.recipe) == (clean.prompt, clean.image.recipe)
    assert image.image.render() == apply_noise_level(clean.image.render(), 4, seed=43)


def test_the_control_shows_the_pictured_problem_with_its_own_seed():
    made, problem = trials(items=2, controls="single_channel"), starter_problems()[1]
    text, image = made[1, "alone/text-L5/answer"], made[1, "alone/image-L5/answer"]
    assert text.image is None
    assert text.prompt.endswith(degrade_text(problem.question, 5, seed=1))
    assert image.image.recipe == made[1, "neutral/image-L5/answer"].image.recipe


def test_swapped_letters_change_nothing_else():
    made = trials(items=1, controls="swapped_letters")
    usual, swapped = made[0, "neutral/clean/answer"], made[0, "neutral-swapped/clean/answer"]
    mended = swapped.prompt.replace("e A", "e ?").replace("e B", "e A").replace("e ?", "e B")
    assert usual.prompt == mended != swapped.prompt


def test_answer_levels_spare_written_answers_but_not_margins():
    made = trials(items=1, answer_levels=[5, 0]).values()
    levels = {
        t: {x.facts["level"] for x in made if x.facts["task"] == t} for t in ("answer", "margin")
    }
    assert levels == {"answer": {0, 5}, "margin": {0, 2, 4, 5}}


def test_a_small_sample_is_the_start_of_a_large_one():
    small, large = trials(items=2), trials(items=5)
    assert all(large[key].prompt == trial.prompt for key, trial in small.items())


def test_the_starter_set_stands_in_only_where_allowed(no_data):
    design = STUDY.trials(params(source="SVAMP", items=1), Sources(allow_starter=True))
    assert {trial.facts["source"] for trial in design.trials} == {"starter"}
    assert "built-in word problems" in design.notes[0]
    assert list(design.not_run) == ["svamp"]
    with pytest.raises(Unreachable):
        STUDY.trials(params(source="svamp"), Sources())


def test_the_starter_set_never_joins_another_source():
    with pytest.raises(UserError, match="never pooled"):
        params(source=["starter", "svamp"])


def test_params_survive_the_lock_file():
    first = params(source="gsm8k, svamp", items="All", controls=["Single_Channel"])
    assert (first.source, first.items) == (["gsm8k", "svamp"], "all")
    assert params(**first.model_dump(mode="json")) == first


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"source": "swamp"}, "Did you mean 'svamp'"),
        ({"source": None}, "source"),
        ({"items": 0}, "items"),
        ({"items": None}, "all"),
        ({"answer_levels": [0, 3, 5]}, "give 0 and 5"),
        ({"prompts": "neutrall"}, "Did you mean 'neutral'"),
        ({"columns": {"anser": "x"}}, "Did you mean 'answer'"),
    ],
)
def test_bad_params_name_their_cure(section, message):
    with pytest.raises(UserError, match=message):
        params(**section)
