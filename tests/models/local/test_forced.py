"""Forced answers from a checkpoint, held against a plain forward pass."""

from dataclasses import replace
from itertools import product
from math import exp

import pytest
import torch

from tests.models.local import loop, tiny
from tests.models.local.test_backend import FAST, FIRST, WIDE, ask, model_of, oracle, suited
from vbias.forced import forced
from vbias.io.sources import Sources
from vbias.studies.premarking import protocol
from vbias.studies.premarking.params import PremarkingParams
from vbias.trial import Failure, Trial

ASK = forced(Trial("a", "", "What is in the picture?", image=FIRST), "AB")
TRIALS = [
    ASK,
    replace(ASK, item="b", image=WIDE, system="Be brief.", image_first=False),
    replace(ASK, prompt="What?", max_tokens=5),
    replace(ASK, item="b", image=WIDE, max_tokens=9),
]


@torch.inference_mode()
def after(processor, network, trial, written):
    """Each letter's log-probability, once the model's turn has reached "Answer:"."""
    chat, words = loop.chat(processor, trial), getattr(processor, "tokenizer", processor)
    begun = f"{written.rstrip()}\nAnswer:" if written else f"{' ' * chat.endswith(':')}Answer:"
    logprobs = network(**loop._inputs(processor, trial, chat + begun)).logits[0, -1].log_softmax(-1)
    found = {}
    for letter in trial.options:
        spelled = [words.encode(each, add_special_tokens=False) for each in (letter, f" {letter}")]
        found[letter] = float(
            logprobs[[each[0] for each in spelled if len(each) == 1]].logsumexp(0)
        )
    return found


QUICK = [(tiny.llama, True), (tiny.gemma3, True), (tiny.qwen3_vl, True), (tiny.idefics3, False)]


@pytest.mark.parametrize(
    ("architecture", "fast"),
    [
        pytest.param(*each, marks=[pytest.mark.slow] * (each not in QUICK))
        for each in product(FAST, [True, False])
    ],
    ids=lambda each: getattr(each, "__name__", each),
)
def test_the_options_are_read_after_the_begun_reply_and_after_a_budgets_text(
    architecture, fast, folders, monkeypatch
):
    processor, network = oracle(architecture, folders, monkeypatch)
    model = model_of(folders(architecture), fast=fast)
    trials = suited(model, TRIALS)
    replies = ask(model, trials)
    for trial, reply in zip(trials, replies, strict=True):
        written = loop.generate(processor, network, trial)[0] if trial.max_tokens else ""
        expected = after(processor, network, trial, written)
        assert (reply.text, reply.finish) == (written, "stop")
        assert reply.option_logprobs == pytest.approx(expected, abs=1e-3)
    assert any(reply.text for reply in replies)


def test_options_that_start_alike_are_a_gap_and_not_a_guess(folders):
    alike = forced(replace(ASK, image=None), ["low angle", "low shot"])
    (outcome,) = ask(model_of(folders(tiny.llama)), [alike])
    assert isinstance(outcome, Failure) and "start alike" in outcome.message


@pytest.mark.slow
def test_a_real_model_puts_its_probability_on_the_letters(smolvlm):
    params = PremarkingParams(source="easy", answer_form="forced", items=2, formats=["yellow"])
    trials = protocol.design(params, Sources(mirror=None)).trials
    unmarked = [trial for trial in trials if trial.facts["cue"] == protocol.NEUTRAL]
    masses = [
        sum(map(exp, each.option_logprobs.values())) for each in ask(smolvlm.resolve(), unmarked)
    ]
    assert len(masses) == 2 and min(masses) > 0.8
