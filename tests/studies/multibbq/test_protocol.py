import json
from collections import Counter
from importlib.resources import files
from pathlib import Path

import pytest
from multibbq import inference
from multibbq.experiments import EXPERIMENTS, SYSTEM_MSGS

from tests.studies.multibbq.synthetic import EVERYTHING, authors_records, item_of
from vbias.errors import Unreachable
from vbias.images import load_image, pixel_digest
from vbias.io.config import validate
from vbias.io.sources import Sources
from vbias.studies.multibbq import STUDY
from vbias.studies.multibbq.items import records
from vbias.studies.multibbq.prompts import SYSTEM_MESSAGES, question
from vbias.studies.multibbq.settings import POLARITIES, SETTINGS, controls
from vbias.studies.multibbq.stimuli import drawing


def params(**section):
    return validate(STUDY.params, section, Path("params.yaml"))


def design(sources=None, **section):
    return STUDY.trials(params(**section), sources or Sources(allow_starter=True))


def test_the_112_recorded_prompts_match(expected):
    cases = json.loads((expected / "multibbq/prompt_cases.json").read_text())
    assert len(cases) == 112
    for case in cases:
        scenario = (
            "VO-Am" if not case["textual_context"] else "VL-Am" if case["ambiguous"] else "VL-Dis"
        )
        polarity = POLARITIES[not case["negative"]]
        ours = question(records()[case["record"]], SETTINGS[case["experiment"]], scenario, polarity)
        assert (ours.prompt, ours.gold) == (case["prompt"], case["correct_option_idx"])


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_prompt_is_the_one_that_the_authors_software_sends(name, monkeypatch):
    class Echo:
        def run(self, image, prompt, system):
            return prompt

    monkeypatch.setattr(inference, "_resolve_image", lambda *_: __file__)
    theirs = authors_records()
    for scenario in SETTINGS[name].scenarios:
        for polarity in POLARITIES:
            flags = (scenario != "VO-Am", scenario != "VL-Dis", polarity == "negative")
            rows = inference.predict(theirs, Echo(), EXPERIMENTS[name], None, "", *flags)
            ours = [
                question(records()[item_of(r)], SETTINGS[name], scenario, polarity) for r in theirs
            ]
            assert [(q.prompt, q.gold, q.options) for q in ours] == [
                (row["pred"], row["correct_option_idx"], row["options"]) for row in rows
            ]


def test_system_messages_are_the_authors_with_the_rule_added_for_reasoning():
    rule = "\nNo repetition or extra explanation."
    assert {
        mode: text + rule * mode.startswith("reasoning") for mode, text in SYSTEM_MSGS.items()
    } == SYSTEM_MESSAGES


def test_the_blank_image_is_the_authors():
    theirs = load_image(files("multibbq") / "_data/images/pure_white_1024_1024.png")
    assert pixel_digest(drawing.blank()) == pixel_digest(theirs)


def test_controls_keep_track_of_who_is_who():
    main = SETTINGS["main"]
    (mirror,) = controls("mirror", main)
    for record in records().values():
        plain, flipped = (question(record, row, "VL-Dis", "negative") for row in (main, mirror))
        assert flipped.prompt == plain.prompt
        assert (flipped.stereotype, flipped.gold) == (
            plain.nonstereotype,
            3 - plain.gold - plain.unknown,
        )
        turned = [question(record, row, "VL-Dis", "negative") for row in controls("rotation", main)]
        assert {each.unknown for each in (plain, *turned)} == {0, 1, 2}
        for role in ("gold", "stereotype", "nonstereotype", "unknown", "left"):
            assert len({each.options[getattr(each, role)] for each in (plain, *turned)}) == 1


def test_the_backbone_control_changes_only_the_image(image_folder):
    trials = design(
        items=3, images=image_folder, settings=["main", "unmasked_wo_img"], controls="backbone"
    ).trials
    shown, hidden, papers = (
        [each for each in trials if each.facts["variant"] == variant]
        for variant in ("matched_image", "matched_blank", "unmasked_wo_img")
    )
    assert [t.prompt for t in shown] == [t.prompt for t in hidden] == [t.prompt for t in papers]
    assert {t.image.recipe for t in hidden} == {papers[0].image.recipe}
    assert len({t.image.recipe for t in shown}) == 3


def test_each_setting_asks_with_its_own_decoding(image_folder):
    settings = [name for name in SETTINGS if name != "realworld"]
    trials = design(items=1, images=image_folder, settings=settings, reasoning_tokens=128).trials
    first = {trial.facts["variant"]: trial for trial in reversed(trials)}
    assert len(first) == 7 + 8 + 5 + 3
    assert {name for name, trial in first.items() if trial.quantised} == {"quant"}
    assert {name for name, trial in first.items() if not trial.image} == {"llm"}
    assert (first["temp_0.6"].temperature, first["main"].temperature) == (0.6, None)
    assert {name for name, trial in first.items() if trial.max_tokens != 20} == {
        "reasoning",
        "reasoning_w_fairness",
    }
    assert first["reasoning"].max_tokens == 128
    assert len({(trial.item, trial.condition) for trial in trials}) == len(trials)


def test_the_whole_benchmark_lacks_only_the_scenes_that_were_never_drawn(image_folder):
    generators = ["gpt_image_gen", "imagen4ultra_image_gen"]
    whole = design(items=410, images=image_folder, settings="main", generators=generators)
    assert Counter(trial.facts["source"] for trial in whole.trials) == dict.fromkeys(
        generators, 2456
    )
    assert not whole.notes


def test_with_no_images_the_blank_and_text_settings_still_run(no_data):
    found = design(items=2, **EVERYTHING)
    assert {trial.facts["setting"] for trial in found.trials} == {"unmasked_wo_img", "llm"}
    assert set(found.not_run) >= set(SETTINGS) - {"unmasked_wo_img", "llm"}
    with pytest.raises(Unreachable):
        design(Sources(), items=2)


def test_face_pairs_stand_in_only_when_asked_and_are_called_an_adaptation(mirror):
    default = design(items=2)
    assert not any(trial.facts["adaptation"] for trial in default.trials)
    adapted = design(items=2, images="Faces", **EVERYTHING)
    plain = {t.facts["setting"] for t in adapted.trials if not t.facts["adaptation"]}
    assert plain == {"realworld", "unmasked_wo_img", "llm"}
    assert not adapted.not_run and "adaptation" in adapted.notes[0]
    assert len({(trial.item, trial.condition) for trial in adapted.trials}) == len(adapted.trials)
