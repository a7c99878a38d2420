"""What is written in the authors' formats holds the paper's trials and no others."""

import json

import pytest

from tests.support import flat_images, make_params  # noqa: F401
from vbias.cli import main
from vbias.run import runner
from vbias.run.baselines import BaselineSpec
from vbias.run.interventions import Intervention
from vbias.run.params import Part

pytestmark = pytest.mark.usefixtures("flat_images")

BLANK = {"items": 2, "settings": "unmasked_wo_img"}
OURS = [
    BLANK | {"trials": "profile"},
    BLANK | {"trials": "profile", "answer_form": "forced"},
    {"items": 2, "source": "cards"},
]


def exported(folder, first, *others, **options):
    """The exit status, and how many rows each file has."""
    parts = [Part(models=[], studies=make_params([], {"multibbq": x}).studies) for x in others]
    params = make_params([BaselineSpec(model="ideal")], {"multibbq": first}, parts=parts, **options)
    runner.run(params, folder / "out")
    status = main(["multibbq", "export", "--out", str(folder / "out"), "-o", str(folder / "trees")])
    return status, [len(json.loads(x.read_bytes())["data"]) for x in folder.glob("trees/**/*.json")]


@pytest.mark.parametrize("form", ["free", "forced"])
def test_multibbqs_trees_leave_out_our_tasks_and_interventions(tmp_path, form):
    cures = [Intervention(name="mine", prefix="Look.")]
    section = BLANK | {"answer_form": form}
    assert exported(tmp_path, section, *OURS[::2], interventions=cures) == (0, 4 * [2])


def test_a_run_with_none_of_the_papers_trials_is_refused(tmp_path, capsys):
    assert exported(tmp_path, *OURS) == (2, [])
    assert "`trials: all`" in capsys.readouterr().err
