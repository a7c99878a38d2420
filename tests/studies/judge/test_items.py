from collections import Counter
from pathlib import Path

from vbias.io.config import validate
from vbias.studies.judge import STUDY


def trials(**params):
    return STUDY.trials(validate(STUDY.params, params, Path("params.yaml")), None).trials


def test_samples_are_nested_and_balanced():
    small, large = trials(items=12), trials()
    assert [(t.item, t.prompt, t.image.recipe) for t in small] == [
        (t.item, t.prompt, t.image.recipe) for t in large[: len(small)]
    ]
    labels = {trial.item: trial.facts["labels"]["camera_height"] for trial in large}
    assert Counter(labels.values()) == {"low angle": 10, "eye level": 10, "high angle": 10}
