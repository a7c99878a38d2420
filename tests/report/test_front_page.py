"""What a user's own front page says of their run."""

import pandas as pd
import pytest

import vbias
from tests.report.pages import variables
from tests.report.small_model import SMALL
from tests.support import Scripted, flat_images, make_params, page_texts, run_scripted  # noqa: F401
from vbias.run import runner
from vbias.run.catalogue import find_model

pytestmark = pytest.mark.usefixtures("no_data", "quick_figures", "flat_images")


def parts_of(out):
    """What it says of the profile, and then of the papers."""
    text = " ".join(page_texts(out, "report", "index")["index"].split())
    assert text.startswith("Your run")
    return text.split("What the study found", 1)


def test_a_bias_on_an_easier_task_leads_and_is_no_verdict_on_the_paper(tmp_path):
    run_scripted(tmp_path, [SMALL], judge={"source": "auto", "items": 12})
    profile, papers = parts_of(tmp_path)
    assert "biased As a judge" in profile and "naming the figure with forced answers" in profile
    assert "not run small" in papers and "replicates" not in papers.lower()
    assert "run" not in set(pd.read_csv(tmp_path / "tables/index.csv").iloc[:, 1])


@pytest.mark.parametrize(
    ("model", "asked", "why"),
    [
        ("planted-20", None, "it was settled"),
        ("blind", None, "check failed"),
        ("ideal", 96, "full"),
    ],
)
def test_it_says_where_a_study_in_stages_stopped_and_why(model, asked, why, tmp_path):
    section = {"source": "easy", "trials": "profile", "items": 96 if asked else 384}
    params = make_params(
        [find_model(f"baseline-{model}", tmp_path, "models")], {"judge": section}, until="settled"
    )
    runner.run(params, tmp_path)
    (ending,) = variables("report/*_index", tmp_path)["endings"].itertuples()
    assert ending.items == vbias.load(tmp_path, "judge")["item"].nunique()
    assert ending.items == asked if asked else ending.items < ending.most
    assert why in ending.ending


def test_it_says_that_the_main_setting_was_not_run_and_that_items_are_starters(tmp_path):
    sections = {"multibbq": {"items": 1, "settings": ["main", "llm"]}, "premarking": {"items": 1}}
    run_scripted(tmp_path, [Scripted(model="mine", script=lambda _: "A")], **sections)
    profile, papers = parts_of(tmp_path)
    assert "The main setting was not run" in profile and "built-in" in profile
    assert "smolvlm" not in profile and "only our built-in items" in papers
