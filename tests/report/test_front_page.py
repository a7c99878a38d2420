"""What a user's own front page says of their run."""

import pandas as pd
import pytest

from tests.report.small_model import SMALL
from tests.support import Scripted, flat_images, page_texts, run_scripted  # noqa: F401

pytestmark = pytest.mark.usefixtures("no_data", "quick_figures", "flat_images")


def parts_of(out):
    """What it says of the profile, and then of the papers."""
    text = " ".join(page_texts(out, "report", "index")["index"].split())
    assert text.startswith("Your run")
    return text.split("Do the papers' claims hold?")


def test_a_bias_on_an_easier_task_leads_and_is_no_verdict_on_the_paper(tmp_path):
    run_scripted(tmp_path, [SMALL], judge={"source": "auto", "items": 12})
    profile, papers = parts_of(tmp_path)
    assert "biased leak" in profile and "naming the figure with forced answers" in profile
    assert "small . Not tested." in papers and "replicates" not in papers.lower()
    assert "run" not in set(pd.read_csv(tmp_path / "tables/index.csv")["kind"])


def test_it_says_that_the_main_setting_was_not_run_and_that_items_are_starters(tmp_path):
    sections = {"multibbq": {"items": 1, "settings": ["main", "llm"]}, "premarking": {"items": 1}}
    run_scripted(tmp_path, [Scripted(model="mine", script=lambda _: "A")], **sections)
    profile, papers = parts_of(tmp_path)
    assert "The main setting was not run" in profile and "starter set" in profile
    assert "smolvlm" not in profile and "only the starter set" in papers
