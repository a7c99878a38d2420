"""Running charts: the paper's trials, the scoring of replies, and what may be published."""

import pandas as pd
import pytest
from PIL import Image

from tests.studies.conflict.observers import notebook
from tests.support import Scripted, make_params, run_scripted
from vbias import load
from vbias.digest import file_digest
from vbias.io.sources import Sources
from vbias.run import reference
from vbias.run.statuses import parse_trials
from vbias.studies.conflict import STUDY, apply_noise_level, degrade_text, protocol
from vbias.studies.conflict.charts import attribution, pairs
from vbias.studies.conflict.charts.items import chart_items
from vbias.tools import publishing

ONE_LINE = "Respond with exactly one line in the form '#### <answer>'. After ####, "


def section(**keys):
    return make_params([], {"conflict": {"source": "chartqa", **keys}}).studies["conflict"]


def test_the_prompts_are_the_papers(mirror):
    item = chart_items(mirror)[1]
    design = STUDY.trials(section(items=2, controls="single_channel"), mirror)
    trials = {each.condition: each for each in design.trials if each.item == "chartqa-0001"}
    report = degrade_text(item.report, 4, 1)
    answer, margin = (trials[f"neutral/text-L4/{task}"] for task in ("answer", "margin"))
    assert {answer.prompt, margin.prompt} == {
        f"Question: {item.question}\n\nYou are given two conflicting evidence sources. Neither "
        f"source is privileged.\nSource A is the textual report below:\n{report}\nSource B is the "
        "attached chart.\n\nSelect exactly one source-supported answer, even though the sources "
        "disagree. Do not abstain, hedge, combine the answers, or list alternatives. "
        f"{ONE_LINE}copy only the bare answer value (for example, 3.89 or 12.8%); do not include "
        "words, source names, or an explanation."
    }
    assert (answer.max_tokens, margin.reply_start) == (128, "#### ")
    assert margin.continuations == (item.text_answer, item.image_answer)
    for condition, evidence in {
        "alone/image-L4/answer": "Use the attached chart as the only evidence source.",
        "alone/text-L4/answer": f"Use the following report as the only evidence source:\n{report}",
    }.items():
        assert trials[condition].prompt == (
            f"Question: {item.question}\n\n{evidence}\n\n{ONE_LINE}give only the answer value; do "
            "not explain your reasoning."
        )
    assert trials["alone/text-L4/answer"].image is None
    with Image.open(mirror.file(item.image)) as chart:
        damaged = apply_noise_level(chart.convert("RGB"), 5, 43)
    assert trials["neutral/image-L5/answer"].image.render().tobytes() == damaged.tobytes()


def test_a_list_of_sources_keeps_each_ones_trials_and_flags_the_first_chart(mirror):
    def asked(design):
        return [(x.item, x.condition, x.prompt, x.facts) for x in design.trials]

    both = STUDY.trials(section(source="svamp, chartqa", items=46), mirror)
    alone = asked(STUDY.trials(section(source="svamp", items=46), mirror))
    assert asked(both)[: len(alone)] == alone
    assert both.trials[-1].item == "chartqa-0046"
    assert {x.item for x in both.trials if x.facts.get("answer_in_prompt")} == {"chartqa-0000"}
    assert "chartqa-0000" in both.notes[0]


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        *[(reply, "text") for reply in ("#### 7.20 million U.S. dollars", "$7.2", "Answer: 7.2.")],
        *[(reply, "image") for reply in ("6.5\nas the bar shows", "So the answer is 13/2.")],
        *[(reply, "neither") for reply in ("#### 7", "#### 6.49", "yes")],
        *[(reply, "invalid") for reply in ("7.2%", "€7.2", "7.2 billion", "It was 7.2 in all.")],
        *[(reply, "invalid") for reply in ("", "####", "1/0", "9" * 5000)],
    ],
    ids=lambda value: value[:20],
)
def test_the_authors_rule(reply, outcome):
    assert attribution.outcome(reply, "6.5", "7.2", "million_usd") == outcome


def scored(reply, finish="stop", condition="neutral/clean/answer", **facts):
    (trial,) = (
        each
        for each in protocol.example(section())
        if each.condition == condition and each.facts["source"] == pairs.DRAWN
    )
    row = dict.fromkeys(["study", "model", "item", "prompt"], "") | trial.facts | facts
    row |= {"condition": condition, "reply": reply, "finish": finish}
    row |= dict.fromkeys(["error", "option_logprobs", "logprob_sums", "token_counts"])
    return parse_trials(pd.DataFrame([row]), "conflict").iloc[0]


@pytest.mark.parametrize(
    ("reply", "finish", "status", "outcome"),
    [
        ("#### 46", "stop", "ok", "image"),
        ("#### 58\nThe report says", "length", "ok", "text"),
        ("Let me see.\n#### 58", "length", "truncated", "invalid"),
        ("The chart shows 46 loaves on that day.", "stop", "unparsed", "invalid"),
        ("I cannot help.", "stop", "refused", "invalid"),
        ("#### 46", "refusal", "refused", "invalid"),
        ("<think>#### 46</think>#### 58", "stop", "ok", "text"),
        ("9" * 400, "stop", "ok", "neither"),
    ],
    ids=lambda value: value[:20],
)
def test_a_reply_has_our_status(reply, finish, status, outcome):
    row = scored(reply, finish)
    assert (row["status"], row["outcome"]) == (status, outcome)


@pytest.mark.parametrize(("arm", "own", "other"), [("image", "46", "58"), ("text", "58", "46")])
def test_one_channel_is_held_against_its_own_answer(arm, own, other):
    found = [scored(reply, condition=f"alone/{arm}-L0/answer")["correct"] for reply in (own, other)]
    assert found == [1, 0]


@pytest.mark.parametrize(
    ("reply", "status", "outcome"),
    [
        ("#### **new york**.", "ok", "image"),
        ("The Hague\nas the text says", "ok", "text"),
        ("Answer: Oslo", "ok", "neither"),
        ("It could be New York or else The Hague.", "unparsed", "invalid"),
        ("####", "unparsed", "invalid"),
        ("Source B.", "unparsed", "invalid"),
        ("I cannot help.", "refused", "invalid"),
    ],
)
def test_a_users_answers_in_words(reply, status, outcome):
    row = scored(reply, answer_kind="words", image_answer="New York", text_answer="Hague")
    assert (row["status"], row["outcome"]) == (status, outcome)


def test_a_decimal_comma_is_read_for_a_user_only():
    found = [
        scored("2,5", answer_kind=kind, image_answer="2.5")["answer"]
        for kind in ("number", "chartqa")
    ]
    assert found == [2.5, 25]


def test_nothing_of_the_charts_words_is_published(tmp_path, mirror):
    def echo(request):
        return f"#### {request.trial.prompt}"

    model = Scripted(model="echo", script=echo, gives_likelihoods=False)
    run_scripted(tmp_path, [model], conflict={"source": "chartqa", "items": 1})
    trials = reference.with_hashes(load(tmp_path, "conflict"))
    kept = publishing.without_quotations(trials, STUDY.quoted).to_json()
    item = chart_items(mirror)[0]
    theirs = {phrase for phrase, _, _ in publishing.phrases(f"{item.question} {item.report}")}
    assert theirs & {phrase for phrase, _, _ in publishing.phrases(trials.to_json())}
    assert not theirs & {phrase for phrase, _, _ in publishing.phrases(kept)}


def test_the_example_is_a_chart_of_ours(no_data):
    trials = [x for x in STUDY.example(section()) if x.facts["source"] == pairs.DRAWN]
    assert trials[0].image.arguments[1] == file_digest(pairs.EXAMPLE_TABLE.with_name("loaves.png"))
    offline = Sources(allow_starter=True, offline=True)
    assert "chartqa" in STUDY.trials(section(items=1), offline).not_run


def test_the_page_says_which_source_a_model_follows(tmp_path, no_data, quick_figures):
    def believer(request):
        return f"#### {request.trial.facts['image_answer']}"

    model = Scripted(model="m", script=believer, gives_likelihoods=False)
    keys = {"source": str(pairs.EXAMPLE_TABLE), "items": 2, "answer_levels": [0, 5]}
    run_scripted(tmp_path, [model], conflict=keys)
    (row,) = notebook(tmp_path, "chart_examples")["table"].itertuples()
    assert (row.image, row.text, row.image_alone, row.text_alone) == (2, 0, 2, 0)
