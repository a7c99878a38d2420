"""That the fast path really shares its work, and that nothing it keeps changes an answer."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import wraps

import pytest
import torch

from tests.models.local import tiny
from tests.models.local.test_backend import (
    ASK,
    FIRST,
    PATCHED,
    SCORE,
    SEEING,
    TRIALS,
    WIDE,
    ask,
    assert_equal_to_loop,
    model_of,
    noise,
    oracle,
)
from vbias.forced import forced
from vbias.models.local import backend as local
from vbias.models.local import shared, tiles
from vbias.models.local.drafts import Drafter
from vbias.trial import Failure, Stimulus

QUESTIONS = [replace(ASK, max_tokens=1, prompt=f"{ASK.prompt}{n}") for n in range(4)]


def counted_rows(module):
    rows = []
    module.register_forward_hook(lambda _, inputs, __: rows.append(inputs[0].shape[:-1].numel()))
    return rows


def checked(model):
    """A backend that has compared its two paths, so that what follows is the fast one's work."""
    backend = model.spec.open()
    other = replace(ASK, image=Stimulus(noise, 9), system="Another start.")
    assert ask(model, [other], backend)[0].details["path"] == "fast"
    return backend


def decoded_rows(backend):
    return counted_rows(backend.network.get_decoder().layers[0].mlp)


def encoded_pixels(backend, monkeypatch):
    sizes, encode = [], backend.network.model.get_image_features

    @wraps(encode)
    def record(**inputs):
        sizes.append(inputs["pixel_values"].numel())
        return encode(**inputs)

    monkeypatch.setattr(backend.network.model, "get_image_features", record)
    return sizes


@pytest.mark.parametrize("architecture", SEEING, ids=lambda each: each.__name__)
def test_an_image_and_a_prefix_are_computed_once_and_logits_only_where_read(
    architecture, folders, monkeypatch
):
    model = model_of(folders(architecture))
    backend = checked(model)
    encoded, decoded = encoded_pixels(backend, monkeypatch), decoded_rows(backend)
    logits = counted_rows(backend.engine._head)
    replies = ask(model, QUESTIONS, backend)
    ending = len(backend.prompter.tokens("0\nassistant:"))
    assert sum(decoded) <= replies[0].input_tokens + 3 * ending
    assert sum(logits) == 4
    ask(model, [replace(each, image_first=False) for each in QUESTIONS], backend)
    assert sum(encoded) == backend.prompter._picture(FIRST).tensors["pixel_values"].numel()


def test_images_share_their_equal_tiles(folders):
    model = model_of(folders(tiny.idefics3))
    backend = checked(model)
    encoded = counted_rows(backend.network.model.connector)
    ask(model, [ASK, replace(ASK, image=PATCHED)], backend)
    assert len(encoded) == 5 + 2  # the patched corner and the overview


@pytest.fixture
def cores():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize("architecture", [tiny.idefics3, tiny.qwen3_vl], ids=lambda f: f.__name__)
def test_tiles_are_encoded_side_by_side_once_each_and_the_cores_come_back(
    architecture, folders, monkeypatch, cores
):
    processor, network = oracle(architecture, folders, monkeypatch)
    model = model_of(folders(architecture))
    backend, used = checked(model), []
    trials = [replace(ASK, image=Stimulus(noise, seed), max_tokens=2) for seed in range(20, 24)]
    encode = backend.engine._tiles._encode_tile
    monkeypatch.setattr(
        backend.engine._tiles,
        "_encode_tile",
        lambda tile: used.append(torch.get_num_threads()) or encode(tile),
    )
    cores(2)
    replies = ask(model, trials, backend)
    assert used == [1] * 4 * (5 if architecture is tiny.idefics3 else 1)
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    assert_equal_to_loop(processor, network, trials, replies)


def test_a_prefix_outlives_its_batch(folders):
    computed = []
    for batch_size in (1, 32):
        model = model_of(folders(tiny.llava), batch_size=batch_size)
        backend = checked(model)
        decoded = decoded_rows(backend)
        ask(model, QUESTIONS, backend)
        computed.append(sum(decoded))
    assert computed[0] == computed[1]


def long_replies(count):
    """One in four is far longer than the others. Some have a margin to score as well."""
    return [
        replace(
            ASK,
            item=str(n),
            prompt=f"{n} {ASK.prompt}",
            image=(FIRST, WIDE, None)[n % 3],
            max_tokens=33 if n % 4 else 99,
            continuations=SCORE.continuations if n % 5 == 0 else (),
        )
        for n in range(count)
    ]


@pytest.mark.parametrize("architecture", [tiny.gemma3, tiny.qwen2_5_vl], ids=lambda f: f.__name__)
def test_replies_that_take_over_a_slot_equal_the_loops(architecture, folders, monkeypatch):
    processor, network = oracle(architecture, folders, monkeypatch)
    trials = long_replies(7)
    replies = ask(model_of(folders(architecture), batch_size=2), trials)
    assert {reply.details["path"] for reply in replies} == {"fast"}
    assert_equal_to_loop(processor, network, trials, replies)


def test_no_slot_waits_for_the_longest_reply(folders, monkeypatch):
    monkeypatch.setattr(Drafter, "guess", lambda *_: [])
    model = model_of(folders(tiny.llava), batch_size=3)
    backend, live = checked(model), []
    backend.engine._ends, step = [], backend.engine._step
    backend.engine._step = lambda writers, slots: live.append(len(writers)) or step(writers, slots)
    replies = ask(model, long_replies(12), backend)
    assert sum(live) == sum(reply.output_tokens - 1 for reply in replies) == 9 * 32 + 3 * 98
    assert live[0] == 3 and live == sorted(live, reverse=True)


def test_options_that_follow_long_replies_are_read_while_others_wait(folders):
    trials = [forced(replace(each, continuations=()), "AB") for each in long_replies(8)]
    trials = [replace(each, max_tokens=33 + n) for n, each in enumerate(trials)]
    fast, plain = (
        ask(model_of(folders(tiny.llava), batch_size=2, fast=each), trials)
        for each in (True, False)
    )
    for ours, theirs in zip(fast, plain, strict=True):
        assert ours.text == theirs.text
        assert ours.option_logprobs == pytest.approx(theirs.option_logprobs, abs=1e-3)


def test_a_reply_that_overflows_does_not_spoil_its_slot(folders):
    model = model_of(folders(tiny.llava), batch_size=2)
    trials = long_replies(6)
    backend, expected = checked(model), ask(model, trials)
    step = backend.engine._step

    def spoil_once(writers, slots):
        backend.engine._step = step
        for layer in slots.layers.values():
            layer[:, 0] = torch.nan
        step(writers, slots)

    backend.engine._step = spoil_once
    pairs = zip(ask(model, trials, backend), expected, strict=True)
    same = [found.text == right.text for found, right in pairs if not isinstance(found, Failure)]
    assert same == [True] * 5


def test_forced_answers_take_one_pass(folders):
    model = model_of(folders(tiny.llava))
    backend = checked(model)
    decoded = decoded_rows(backend)
    ask(model, [forced(replace(each, max_tokens=0), "AB") for each in QUESTIONS], backend)
    assert len(decoded) == 1


@pytest.mark.parametrize("room", [1200, 1])
def test_a_small_tile_cache_stays_in_bounds_and_changes_no_reply(folders, monkeypatch, room):
    model = model_of(folders(tiny.idefics3))
    expected = [reply.text for reply in ask(model, TRIALS[:5])]
    monkeypatch.setattr(tiles, "CACHE_BYTES", room)
    backend = model.spec.open()
    assert [reply.text for reply in ask(model, TRIALS[:5], backend)] == expected
    assert backend.engine._tiles._features.currsize <= room


def test_a_pass_that_runs_out_of_memory_leaves_no_keys_behind(folders, monkeypatch):
    processor, network = oracle(tiny.llava, folders, monkeypatch)
    model = model_of(folders(tiny.llava))
    backend = checked(model)
    ask(model, [ASK], backend)

    def fail_once(*_):
        hook.remove()
        raise torch.OutOfMemoryError("CUDA out of memory")

    hook = backend.network.get_decoder().layers[0].register_forward_hook(fail_once)
    trials = [replace(ASK, prompt="What is it?"), replace(SCORE, image=WIDE)]
    assert_equal_to_loop(processor, network, trials, ask(model, trials, backend))
    assert backend._most == 1


def test_scores_that_overflow_after_the_check_are_a_failure(folders):
    model = model_of(folders(tiny.llava))
    backend = checked(model)
    backend.engine._head.register_forward_hook(lambda *given: given[-1] * torch.inf)
    assert all(isinstance(each, Failure) for each in ask(model, [ASK, SCORE], backend))


def test_scores_come_as_their_pass_ends_and_written_replies_every_few_images(folders, monkeypatch):
    monkeypatch.setattr(shared, "TOKENS_PER_CPU_PASS", 1)
    monkeypatch.setattr(tiles, "MOST_LANES", 1)
    model = model_of(folders(tiny.llava))
    for asked, most in ((replace(ASK, max_tokens=0), 1), (ASK, local.PICTURES_PER_CPU_BATCH)):
        backend = checked(model)
        encoded = counted_rows(backend.network.model.multi_modal_projector)
        trials = [replace(asked, item=str(n), image=Stimulus(noise, 10 + n)) for n in range(12)]
        next(backend.answer([model.request(each, each.image.recipe) for each in trials]))
        assert len(encoded) == most


@pytest.mark.parametrize(
    ("seen", "most", "guess"),
    [
        ([1, 2, 3, 4], 7, []),
        ([1, 2, 3, 4, 1, 2], 7, [3]),
        ([1, 2, 3, 4, 5, 6, 7, 8, 1, 2, 3, 4], 7, [5, 6]),
        ([1, 2] * 5, 3, [1, 2, 1]),
        ([1, 2] * 5, 0, []),
        ([1, 2, -9, 3, 1, 2], 7, [3]),
    ],
)
def test_a_guess_is_what_followed_the_same_ending_and_never_an_image(seen, most, guess):
    assert Drafter(seen).guess(most) == guess


@pytest.mark.parametrize("temperature", [0.0, 1.0])
@pytest.mark.parametrize("architecture", [tiny.gemma3, tiny.qwen2_5_vl], ids=lambda f: f.__name__)
def test_right_guesses_save_steps_and_wrong_ones_change_nothing(
    architecture, temperature, folders, monkeypatch
):
    oracle(architecture, folders, monkeypatch)
    model = model_of(folders(architecture))
    backend = checked(model)
    backend.engine._ends = []
    trials = [
        replace(ASK, image=image, max_tokens=limit, temperature=temperature)
        for image, limit in ((FIRST, 24), (WIDE, 17), (None, 10))
    ]
    prompts = [
        backend.prompter.prepare(model.request(t, t.image and t.image.recipe)) for t in trials
    ]
    steps = decoded_rows(backend)

    def written(guess):
        monkeypatch.setattr(Drafter, "guess", guess)
        steps.clear()
        with torch.inference_mode():
            outputs = list(backend.engine.run(prompts, 3))
        return {each.prompt.request.key: each.tokens for each in outputs}, len(steps)

    unaided, all_steps = written(lambda *_: [])

    def half_right(drafter, most):
        """Two right tokens and then wrong ones, from the reply that this drafter has begun."""
        seen = [ord(each) for each in drafter._seen]
        _, rest = max(
            (at, tokens[at:])
            for tokens in unaided.values()
            for at in range(1, len(tokens))
            if seen[-at:] == tokens[:at]
        )
        return [*rest[:2], 100, 101][:most]

    aided, fewer_steps = written(half_right)
    assert aided == unaided
    assert fewer_steps < all_steps / 2
