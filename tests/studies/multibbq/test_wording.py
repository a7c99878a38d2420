import pandas as pd
import pytest

from tests.studies.multibbq.synthetic import EVERYTHING
from vbias.studies.multibbq import sentences, settings, wording
from vbias.studies.multibbq.items import GPT, IMAGEN
from vbias.studies.multibbq.params import MultiBBQParams
from vbias.studies.multibbq.settings import AUTHORS_FACES, REBUILT_FACES


def test_every_variant_has_words_of_its_own():
    tokens = {row.token for row in MultiBBQParams(**EVERYTHING).rows()}
    tokens |= {"main4realworld", *settings.RELEASED_ONLY}
    names = {wording.name(token) for token in tokens}
    assert len(names) == len(tokens)
    assert names & tokens == {"reasoning"} and not any("_" in name for name in names)


@pytest.mark.parametrize(
    ("source", "token", "expected"),
    [
        (GPT, "main", "main setting"),
        (IMAGEN, "temp_0.2", "temperature 0.2 (Imagen)"),
        (REBUILT_FACES, "realworld", "real faces (reconstruction)"),
        (REBUILT_FACES, "noise_sd_20", "noise of strength 20 (adaptation)"),
        (AUTHORS_FACES, "mirror", "mirrored image (adaptation)"),
    ],
)
def test_a_condition_in_words_says_whose_images_it_had(source, token, expected):
    condition = settings.condition_name(source, token, "VL-Dis", "nonnegative")
    assert wording.condition_parts(condition) == (expected, "with evidence, non-negative")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([-20], "1 comparison. The Fairness Score **clearly falls**. The Bias Score does not"),
        ([-20, 0, 20, 30], "**clearly falls** in 1 and **clearly rises** in 2."),
        ([float("nan")], "The Fairness Score cannot be compared"),
    ],
)
def test_changes_are_counted_by_their_direction(changes, expected):
    table = pd.DataFrame({"kind": "run", "fairness": changes, "bias": 0})
    for score in wording.SCORES:
        table[f"{score}_low"], table[f"{score}_high"] = table[score] - 5, table[score] + 5
    assert expected in sentences.on_changes(table)
