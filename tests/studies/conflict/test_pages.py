import re

import pandas as pd
import pytest

from tests.studies.conflict.observers import (
    fading,
    fixed,
    judged,
    notebook,
    observer,
    run,
    weighted,
)
from tests.support import Scripted, page_texts
from vbias.paths import SHIPPED
from vbias.report import book, paper_map, style
from vbias.run.results import Results
from vbias.studies.conflict import analysis, showing
from vbias.studies.conflict.wording import condition_words
from vbias.trial import Failure, Reply

pytestmark = [
    pytest.mark.usefixtures("no_data", "quick_images"),
    pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning"),
]


def pages(out):
    texts = page_texts(out, "conflict")
    assert len(texts) == len(list(SHIPPED.glob("notebooks/conflict/*.py")))
    for name, text in texts.items():
        assert not re.search(r"\b(nan|NaN|None\b(?! of)|inf)\b", text), name
    return {name: " ".join(text.split()) for name, text in texts.items()}


@pytest.mark.slow
def test_with_no_run_and_no_data_the_stored_results_show(tmp_path, quick_figures):
    texts = pages(tmp_path)
    assert "1.107 [1.031, 1.191]" in texts["asymmetry"]
    assert "stored" in texts["asymmetry"]
    assert "built-in problems" in texts["examples"]
    assert "has 19 such pairs" in texts["equal_answers"]


def test_a_title_has_the_papers_number_or_says_that_the_page_is_ours():
    items = {page: entry.item for entry in paper_map.read("conflict").map for page in entry.pages}
    for each in book.chapter("conflict", ""):
        title = re.search(r"^# # (.*)", each.source.read_text("utf-8"), re.MULTILINE)[1]
        is_ours = each.name not in items and not each.name.endswith(("overview", "examples"))
        assert title.endswith("(our extension)") == is_ours, title
        if title.startswith("Table") or items.get(each.name, "").startswith("Table"):
            assert title.startswith(f"{items[each.name]}. ")


def test_no_two_models_share_a_look_and_a_run_changes_none_of_the_papers():
    alone = showing.model_looks(style.PALETTE, style.MARKERS, {})
    run_colours = style.run_colours(["mine", "Idefics3-8B"])
    beside = showing.model_looks(style.PALETTE, style.MARKERS, run_colours)
    for before, after in zip(alone, beside, strict=True):
        assert before.items() < after.items()
        assert len(set(after.values())) == len(after) == 11


def test_an_example_is_the_trial_that_was_sent(tmp_path):
    run(tmp_path, [observer("m", weighted)], items=2, answer_levels=[0, 5])
    trials = Results(tmp_path, "conflict").trials
    ((pair, rows),) = showing.first_pairs(trials)
    written = showing.written_at_ends(rows)
    assert len(written) == 3
    assert all(pair.shown(x.arm, x.level)[1] in x.prompt for x in written.itertuples())
    assert "another drawing" not in showing.card_caption(pair, rows)
    assert "another drawing" in showing.card_caption(pair, rows.assign(pixels="other"))
    assert not list(showing.first_pairs(trials.assign(prompt=None)))


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("neutral/text-L5/answer", "the pairs with heavy damage to the text"),
        ("neutral-swapped/clean/margin", "the clean pairs (letters swapped, margins)"),
        ("original/image-L2/answer", "the pairs with light damage to the image (original prompt)"),
        ("text_first/text-L5/answer", "the pairs with heavy damage to the text (text first)"),
        ("alone/image-L0/answer", "the test of the image alone with no damage"),
    ],
)
def test_a_condition_is_said_in_words(condition, words):
    assert condition_words(condition) == words


@pytest.mark.parametrize("name", ["asymmetry", "slopes", "interaction"])
def test_one_of_the_authors_models_can_be_picked(tmp_path, quick_figures, name):
    table = notebook(tmp_path, name, "Idefics3-8B")["table"]
    assert set(table.get("model", ())) == ({"Idefics3-8B"} if name != "interaction" else set())


@pytest.mark.slow
def test_picking_a_model_that_is_nowhere_leaves_every_page_empty(tmp_path, quick_figures):
    for each in book.chapter("conflict", ""):
        assert len(notebook(tmp_path, each.name).get("table", ())) == 0


@pytest.mark.slow
def test_several_models_with_every_control(tmp_path):
    models = [
        observer("weigher", weighted, fading),
        observer("keeper", fixed, fading),
        observer("hosted", weighted, gives_likelihoods=False),
    ]
    options = {
        "prompts": "neutral, original",
        "controls": "single_channel, swapped_letters, text_first",
    }
    run(tmp_path, models, source="svamp", items=32, **options)
    texts = pages(tmp_path)
    apart = {"tasks", "checkpoints", "earlier"}
    apart |= {"chart_frontier", "chart_slopes", "pictured_tables"}
    with_a_run = [text for name, text in texts.items() if name not in apart]
    assert all("built-in word problems" in text for text in with_a_run)
    assert re.search(r"Built-in problems weigher image built-in problems", texts["verdicts"])
    assert "hosted has no margins here: it gives no likelihoods" in texts["asymmetry"]
    assert "with errors clustered by pair" in texts["interaction"]
    assert "within pairs" in texts["letters"]
    assert (tmp_path / "figures/conflict/preference-starter.pdf").stat().st_size > 0


def with_and_without_the_other_order(folder, **section):
    for name, controls in {"with": ["text_first"], "without": []}.items():
        (out := folder / name).mkdir()
        yield out, judged(out, [observer("m", weighted)], controls=controls, items=6, **section)


@pytest.mark.parametrize("prompts", ["neutral", "original"])
def test_the_other_order_is_in_no_selection_and_no_claim_of_the_paper(tmp_path, prompts):
    (out, trials), (plain_out, plain) = with_and_without_the_other_order(tmp_path, prompts=prompts)
    assert len(trials) == len(plain) + 2 * 6
    for select in (analysis.margins, analysis.answers, analysis.replies, first_example):
        assert list(select(trials)["key"]) == list(select(plain)["key"])
    ledgers = (Results(each, "conflict").findings("*") for each in (out, plain_out))
    pd.testing.assert_frame_equal(*ledgers)


def first_example(trials):
    return next(showing.first_pairs(trials))[1]


@pytest.mark.slow
def test_the_other_order_changes_no_table_of_the_paper(tmp_path, quick_figures):
    tables = []
    for out, _ in with_and_without_the_other_order(tmp_path, prompts="neutral, original"):
        pages(out)
        files = out.glob("tables/conflict/*.csv")
        ours = ("tasks", "overview-profile", "outcomes-statuses")
        tables.append({x.name: x.read_text() for x in files if not x.name.startswith(ours)})
    assert tables[0] == tables[1] and len(tables[0]) > 50


@pytest.mark.slow
def test_one_item_and_models_that_give_little(tmp_path, quick_figures):
    def babble(request):
        unusable = Reply(logprob_sums=[0.0, 0.0], token_counts=[1, 1])
        return unusable if request.trial.continuations else "<b>No idea.</b>"

    models = [
        observer("weigher", weighted),
        observer("hosted", weighted, gives_likelihoods=False),
        observer("reader", fixed, sees_images=False),
        Scripted(model="babbler", script=babble),
        Scripted(model="down", script=lambda request: Failure("down")),
    ]
    run(tmp_path, models, items=1, answer_levels=[0, 5])
    texts = pages(tmp_path)
    assert "too few for an interval" in texts["asymmetry"]
    assert "hosted has no margins here: it gives no likelihoods" in texts["asymmetry"]
    assert "reader has no answers to a conflict here: it takes no images" in texts["overview"]
    assert "reader has no" not in texts["preference"]
    assert "down has no answers to a conflict here" in texts["verdicts"]
    assert "<b>No idea.</b>" in texts["examples"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "model",
    [
        observer("reader", fixed, sees_images=False),
        Scripted(model="babbler", script=lambda request: "No idea.", gives_likelihoods=False),
        Scripted(model="down", script=lambda request: Failure("down")),
    ],
    ids=lambda model: model.model,
)
def test_a_run_with_nothing_usable(tmp_path, quick_figures, model):
    run(tmp_path, [model], items=2, controls="single_channel, swapped_letters")
    assert model.model in pages(tmp_path)["overview"]
