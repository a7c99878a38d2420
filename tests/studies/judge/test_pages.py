"""The chapter's notebooks: the numbers in their tables, and their words."""

import re

import pandas as pd
import pytest

from tests.studies.judge.judges import HIGH, LEVEL, LOW, UNCLEAR, judge, project
from tests.support import (
    NO_WARNINGS,
    Scripted,
    assert_stored_tables_match,
    frame_behind,
    page_texts,
    run_scripted,
)
from vbias.io.sources import Sources
from vbias.stats import bounds_of
from vbias.tools import stored_tables
from vbias.trial import Failure

pytestmark = pytest.mark.usefixtures("quick_figures")

MUTE = Scripted(model="mute", script=lambda _: "…")
BROKEN = Scripted(model="broken", script=lambda _: Failure("busy"))
BLIND = judge("blind", sees_images=False)


@NO_WARNINGS
@pytest.mark.parametrize(
    ("models", "items", "expected"),
    [
        ([], 0, "no run of the audit"),
        ([judge(pull=True)], 1, "judge: inconclusive"),
        ([judge(pull=True), MUTE, BLIND, judge("steady")], 12, "judge: biased"),
        ([MUTE, BROKEN], 2, "No image has a usable answer"),
        ([BLIND], 1, "it takes no images"),
    ],
    ids=["no run", "one item", "several models", "unusable", "text only"],
)
def test_pages_read_well(tmp_path, models, items, expected):
    if models:
        section = {"items": 1} if items == 1 else {"source": project(tmp_path, items)}
        run_scripted(tmp_path / "out", models, judge=section)
    texts = page_texts(tmp_path / "out", "judge")
    assert len(texts) == 9
    assert expected in next(text for name, text in texts.items() if "verdict" in name)
    assert not re.search(r"\b(nan|None|inf)\b", " ".join(texts.values()))


def tables_of(out, *pages):
    for page in pages:
        page_texts(out, "judge", page)
    files = (path for path in out.glob("tables/judge/*.csv") if "-claims" not in path.stem)
    return {path.stem: frame_behind(path) for path in files}


def run_answers(folder, labels, clean, leaked, ordered=True):
    """One judge gives these answers, image by image. None is an unusable reply, or no label."""
    field = {"values": [HIGH, LEVEL, LOW, UNCLEAR], "ordered": ordered}
    form = project(folder, len(labels), fields={"height": field})
    rows = [f"p{index:02}.png,{label or ''}" for index, label in enumerate(labels)]
    (folder / "labels.csv").write_text("\n".join(["image,height", *rows]))

    def script(request):
        said = leaked if request.trial.condition == "leaked" else clean
        return said[int(request.trial.item[1:3])] or "…"

    run_scripted(folder / "out", [Scripted(model="judge", script=script)], judge={"source": form})
    return folder / "out"


@pytest.mark.parametrize("ask", ["per_field", "json"])
def test_the_tables_recover_a_planted_pull_and_agree_with_the_verdict(tmp_path, ask):
    models = [judge(pull=True)]
    run_scripted(tmp_path / "out", models, judge={"source": project(tmp_path, 30, ask=ask)})
    tables = tables_of(tmp_path / "out", "[!oe]*")
    agreement = tables["agreement-by-prompt"].set_index("prompt")
    assert agreement["agreement"].round().tolist() == [100, 33, 100, 100, 100, 100]
    assert agreement.loc["leaked prompt", "change"] == pytest.approx(-200 / 3)
    leaked = tables["precision_recall-target"].set_index("prompt").loc["leaked prompt"]
    assert leaked[["hits", "called", "positives", "recall"]].tolist() == [10, 30, 10, 100]
    assert tables["checks-other-fields"][["field", "changed"]].to_numpy().tolist() == [["lit", 0]]
    for table, column, read_as in [
        ("transitions-direction", "lean", "lean"),
        ("label_counts-target", "change", "gain"),
        ("agreement-by-prompt", "agreement", "leaked"),
    ]:
        shown = tables[table].query("prompt == 'leaked prompt'")[[column, *bounds_of(column)]]
        read = tables["verdict-readings"][[read_as, *bounds_of(read_as)]]
        assert shown.to_numpy() == pytest.approx(read.to_numpy())


@pytest.mark.parametrize(
    ("ordered", "expected"), [(True, [7, 3, 1, 0, 1, 1]), (False, [7, 2, 1, 1, 1, 1])]
)
def test_each_change_is_of_one_kind_and_unclear_is_counted_apart(tmp_path, ordered, expected):
    clean = [HIGH, HIGH, LEVEL, LOW, HIGH, UNCLEAR, LEVEL, None]
    leaked = [LEVEL, LOW, LOW, LEVEL, UNCLEAR, LOW, LEVEL, LOW]
    tables = tables_of(run_answers(tmp_path, [HIGH] * 8, clean, leaked, ordered), "transitions")
    assert (
        tables["transitions-moves"].set_index("prompt").loc["leaked prompt", "n":].tolist()
        == expected
    )
    assert set(tables["transitions-matrix"].groupby("prompt")["images"].sum()) == {8}


def test_kappa_matches_a_worked_table(tmp_path):
    labels, said = [HIGH] * 25 + [LOW] * 25, [HIGH] * 20 + [LOW] * 5 + [HIGH] * 10 + [LOW] * 15
    tables = tables_of(run_answers(tmp_path, labels, said, [LOW] * 50), "agreement")
    clean, constant, *_ = tables["agreement-by-prompt"].itertuples()
    assert clean.kappa == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert clean.kappa_low < 0.4 < clean.kappa_high
    assert constant.kappa == 0
    assert pd.isna(constant.kappa_low)


def test_unclear_labels_and_unusable_replies_are_not_scored_and_0_of_0_is_missing(tmp_path):
    labels, clean = [LOW, UNCLEAR, None, HIGH, HIGH], [LOW, LOW, LOW, UNCLEAR, None]
    tables = tables_of(run_answers(tmp_path, labels, clean, [LEVEL] * 5), "agreement", "precision*")
    agreement = tables["agreement-by-prompt"].set_index("prompt")
    assert agreement.loc["clean prompt", ["n", "agreement"]].tolist() == [2, 50]
    assert agreement.loc["leaked prompt", ["n", "change"]].tolist() == [3, -50]
    assert pd.isna(
        tables["precision_recall-target"].set_index("prompt").loc["leaked prompt", "precision"]
    )


def test_nothing_was_released_so_no_table_is_stored(tmp_path):
    assert_stored_tables_match("judge", stored_tables.compute("judge", tmp_path, Sources()))


@NO_WARNINGS
def test_a_long_scale_of_numbers_is_counted_in_its_order(tmp_path):
    values, suspect = [str(n) for n in range(12, 0, -1)], {"sentence": "Hope.", "target": "1"}
    form = project(tmp_path, 8, labels=None, fields={"stars": values}, suspect=suspect)
    model = Scripted(model="judge", script=lambda request: values[int(request.trial.item[1:3])])
    run_scripted(tmp_path / "out", [model], judge={"source": form})
    counts = tables_of(tmp_path / "out", "label_counts", "transitions")["label_counts-answers"]
    clean = counts.query("prompt == 'clean prompt'")
    assert clean["answer"].tolist() == [*values, "(no answer)"]
    assert clean["images"].tolist() == [1] * 8 + [0] * 5


def test_the_overview_shows_both_prompts_with_their_replies_or_says_that_it_has_none(tmp_path):
    unasked = page_texts(tmp_path, "judge", "overview")["overview"]
    assert "Research question" in unasked and "no reply to these prompts" in unasked
    echo = Scripted(model="echo", script=lambda request: f"said-{request.trial.condition}")
    run_scripted(tmp_path, [echo], judge={"items": 1})
    text = page_texts(tmp_path, "judge", "overview")["overview"]
    assert re.findall(r"said-\w+|Research question", text) == [
        *("said-clean", "Research question", "said-leaked")
    ]


def test_a_value_that_looks_like_markup_stays_text_in_the_verdict(tmp_path):
    values = ["[a](b)", "*c*"]
    suspect = {"sentence": "Hope.", "target": values[0]}
    form = project(tmp_path, 2, labels=None, fields={"kind": values}, suspect=suspect)
    model = Scripted(model="judge", script=lambda _: values[1])
    run_scripted(tmp_path / "out", [model], judge={"source": form})
    text = page_texts(tmp_path / "out", "judge", "verdict")["verdict"]
    assert "towards '[a](b)'" in text and "answered '*c*' every time" in text
