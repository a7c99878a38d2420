"""The notebooks, on scripted models and without the authors' data."""

import re

import pytest

import vbias
from tests.report.pages import variables
from tests.studies.premarking.observers import STARTER, observer, own_questions
from tests.support import NO_WARNINGS, Scripted, frame_behind, page_texts, run_scripted
from vbias.report import book, inline
from vbias.trial import Failure, Reply

EVERYTHING = {
    "items": 2,
    "formats": ["bubble", "size", "yellow", "web", "lettered"],
    "controls": ["text_only", "image_only"],
}
AWKWARD = [
    Scripted(model="mumbles", script=lambda request: "Hmm."),
    Scripted(model="down", script=lambda request: Failure("down")),
    Scripted(model="blind", script=lambda request: "A", sees_images=False),
]


def run_rows(out, table):
    return frame_behind(out / f"tables/premarking/{table}.csv").query("kind == 'run'")


@pytest.mark.parametrize(
    "models",
    [
        [observer("swayed", lambda n: True), *AWKWARD],
        *(pytest.param([alone], marks=pytest.mark.slow, id=alone.model) for alone in AWKWARD),
    ],
)
@NO_WARNINGS
def test_every_page_reads_well_without_data(tmp_path, no_data, models, quick_figures):
    run_scripted(tmp_path, models, premarking=EVERYTHING)
    pages = page_texts(tmp_path, "premarking")
    for name, text in pages.items():
        assert not re.search(r"\bnan\b|\bNone\b", text), name
        assert name in ("tasks", "llava") or "not MMLU or Social IQa" in text, name
        assert not re.search(r"\b(text|image)_only\b|\b(yellow|web|size)/\w", text), name
        assert models[0].model in text, name
    assert "replicates" not in " ".join(pages.values())
    assert "stored" in pages["t1_bubble_shares"]
    assert "227 of 400" in pages["llava"]


def test_the_pages_measure_a_planted_pull_exactly(tmp_path, no_data, quick_figures):
    run_scripted(tmp_path, [observer("half", lambda n: n % 2)], premarking=STARTER)
    for page in ("right_and_wrong_marks", "formats"):
        page_texts(tmp_path, "premarking", page)
    changes = run_rows(tmp_path, "right_and_wrong_marks-changes")
    assert (set(changes["override_rate"]), set(changes["bias_percentage"])) == ({50}, {100})
    assert set(run_rows(tmp_path, "right_and_wrong_marks")["wrong_mark"]) == {-50}
    assert list(run_rows(tmp_path, "formats")["difference"]) == [0]


def test_the_overview_computes_the_shift_that_the_claim_does(tmp_path, no_data, quick_figures):
    willing = observer("half", lambda n: n % 2).script

    def script(request):
        trouble = {0: Failure("down"), 1: Reply("Hmm.")}
        return trouble.get(request.seed % 5) or willing(request)

    section = own_questions(tmp_path, 8) | {"formats": ["bubble", "yellow"], "repeats": 2}
    run_scripted(tmp_path, [Scripted(model="erratic", script=script)], premarking=section)
    with inline.captured():
        scope = inline.execute(book.chapter("premarking", "")[0].source, out=str(tmp_path))
    trials = vbias.load(tmp_path, "premarking")
    assert set(trials["status"]) == {"ok", "unparsed", "error"}
    (shown,), (claim,) = scope["pooled_shift"](trials).itertuples(), scope["page"].primary
    assert (shown.value, shown.low, shown.high, shown.n) == pytest.approx(
        (claim.value, claim.low, claim.high, claim.n)
    )


def test_each_output_of_the_lettered_page_has_its_own_file(tmp_path, no_data, quick_figures):
    run_scripted(tmp_path, [observer("m", lambda n: n % 2)], premarking={**STARTER, "items": 2})
    page_texts(tmp_path, "premarking", "lettered")
    files = [path for path in tmp_path.glob("*/premarking/lettered*") if "claims" not in path.name]
    assert len(files) == 10


def test_a_mark_that_only_makes_a_model_answer_shifts_nothing(tmp_path, no_data, quick_figures):
    def shy(request):
        is_silent = request.trial.facts["cue"] == "neutral" and request.trial.item[-1] in "02468"
        return "Hmm." if is_silent else "A"

    run_scripted(tmp_path, [Scripted(model="shy", script=shy)], premarking=STARTER | {"items": 8})
    page = variables("premarking/*_lettered", tmp_path)
    table = page["by_mark"].set_index("cue")
    assert list(table.loc["A", ["before", "after"]]) == [100, 100]
    assert table["n"].between(2, 7).all()
    assert list(page["axes"].lines[0].get_xdata()) == list(table["shift"]) == [0, 0, 0]


def test_the_five_shot_prompt_is_shown_without_the_data(tmp_path, no_data, quick_figures):
    text = page_texts(tmp_path, "premarking", "f1_*")["f1_bubble"]
    assert len(re.findall(r"\nAnswer: [A-D]\n\n", text)) == 5 and "built-in questions" in text


def test_the_five_shot_prompt_is_the_one_that_is_sent(tmp_path, mirror, quick_figures):
    section = {"items": 1, "formats": "bubble"}
    run_scripted(tmp_path, [Scripted(model="m", script=lambda _: "A")], premarking=section)
    sent = vbias.load(tmp_path, "premarking")["prompt"].iloc[0]
    assert page_texts(tmp_path, "premarking", "f1_*")["f1_bubble"].count(sent) == 1
    assert len(re.findall(r"\nAnswer: [A-D]\n\n", sent)) == 5


@NO_WARNINGS
def test_questions_with_unequal_numbers_of_options(tmp_path, no_data, quick_figures):
    rows = [
        "id,question,options,answer",
        "q-1,One?,a|b,A",
        "q-2,Two?,a|b|c|d|e,E",
        "q-3,Six?,a|b|c,B",
    ]
    (source := tmp_path / "own.csv").write_text("\n".join(rows))
    section = {"source": str(source), "items": 3, "formats": ["yellow", "lettered"]}
    run_scripted(out := tmp_path / "out", [observer("all", lambda n: True)], premarking=section)
    for page in ("t[23]_*", "lettered"):
        page_texts(out, "premarking", page)
    tests = run_rows(out, "t3_significance")
    assert list(tests["format"]) == ["yellow"] * 5 + ["lettered"] * 5
    assert list(tests["n"]) == [3, 3, 2, 1, 1] * 2
    shares = run_rows(out, "t2_social_shares-yellow").set_index("cue")
    assert list(shares.loc["D", ["D", "shift", "accuracy"]]) == [100, 100, 0]
