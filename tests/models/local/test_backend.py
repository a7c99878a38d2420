import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from tests.models.local import loop, tiny
from tests.support import COLOURS, make_params
from vbias.errors import UserError
from vbias.models.local import loading
from vbias.models.local.linear import Int8Linear
from vbias.run import runner
from vbias.run.catalogue import find_model
from vbias.trial import Failure, Stimulus, Trial

SEEING = [
    *(tiny.llava, tiny.idefics3, tiny.gemma3, tiny.llava_next, tiny.llava_onevision),
    *(tiny.internvl, tiny.qwen2_vl, tiny.qwen2_5_vl, tiny.qwen3_vl, tiny.smolvlm2),
]
FAST = [tiny.llama, tiny.qwen2, tiny.mistral, tiny.gemma3_text, *SEEING]
PLAIN_ONLY = [tiny.gemma2, tiny.qwen3_5, tiny.qwen3_vl_moe, tiny.gemma4, tiny.glm4v]


def noise(seed, width=64, height=64, patch=None):
    pixels = np.random.default_rng(seed).integers(0, 255, (height, width, 3), dtype=np.uint8)
    if patch is not None:
        pixels[:6, :6] = patch
    return Image.fromarray(pixels)


FIRST, PATCHED, WIDE = Stimulus(noise, 1), Stimulus(noise, 1, 64, 64, 0), Stimulus(noise, 2, 96, 40)
TALL = Stimulus(noise, 3, 40, 96)
ASK = Trial("a", "", "What is in the picture?", image=FIRST, max_tokens=12, options=("A", "B"))
SCORE = replace(ASK, max_tokens=0, options=(), reply_start="#### ", continuations=("7", "35", "72"))
TRIALS = [
    ASK,
    replace(ASK, repeat=1),
    replace(ASK, prompt="What is in the picture? Answer A or B, and say why at some length."),
    replace(ASK, image=PATCHED),
    replace(ASK, item="b", image=WIDE, system="Be brief.", max_tokens=3),
    replace(ASK, item="b", image=WIDE, image_first=False, max_tokens=40),
    replace(ASK, item="b", image=TALL, image_first=False, prompt="What is it?\n", max_tokens=3),
    replace(ASK, item="c", image=None, prompt="Hi", max_tokens=40),
    SCORE,
    replace(SCORE, item="b", image=WIDE, prompt="What?", max_tokens=5),
]
OTHER_BATCHES = [(True, 1), (True, 32), (False, 32)]


def model_of(folder, **settings):
    entry = {"model": str(folder), "device": "cpu", **settings}
    return find_model(entry, Path("model.yaml"), "model").resolve()


def ask(model, trials, backend=None):
    """The outcomes, in the order of the trials."""
    requests = [model.request(trial, trial.image and trial.image.recipe) for trial in trials]
    outcomes = list((backend or model.spec.open()).answer(requests))
    assert len(outcomes) == len(requests)
    by_key = {request.key: outcome for request, outcome in outcomes}
    return [by_key[request.key] for request in requests]


def suited(model, trials):
    if model.sees_images:
        return list(trials)
    return [replace(trial, image=None, repeat=index) for index, trial in enumerate(trials)]


def oracle(architecture, folders, monkeypatch):
    if architecture.__name__.startswith("qwen"):  # their tokenizers' class has its own rules
        monkeypatch.setattr(loading, "load_processor", lambda *_: tiny.build(architecture)[0])
    return tiny.build(architecture)


def assert_equal_to_loop(processor, network, trials, replies):
    words = getattr(processor, "tokenizer", processor)
    for trial, reply in zip(trials, replies, strict=True):
        if trial.max_tokens:
            text, first = loop.generate(processor, network, trial)
            assert reply.text == text
            for option in trial.options:
                spellings = [
                    words.encode(s, add_special_tokens=False) for s in (option, f" {option}")
                ]
                total = first[[tokens[0] for tokens in spellings if len(tokens) == 1]].logsumexp(0)
                assert reply.option_logprobs[option] == pytest.approx(float(total), abs=1e-3)
        if trial.continuations:
            sums = loop.likelihoods(processor, network, trial)
            assert reply.logprob_sums == pytest.approx(sums, abs=1e-3)


@pytest.mark.parametrize("architecture", FAST + PLAIN_ONLY, ids=lambda each: each.__name__)
@pytest.mark.parametrize(
    ("fast", "batch_size"),
    [(True, 4), *(pytest.param(*each, marks=pytest.mark.slow) for each in OTHER_BATCHES)],
)
def test_replies_equal_a_plain_loop_at_any_batch_size_and_order(
    architecture, fast, batch_size, folders, monkeypatch
):
    processor, network = oracle(architecture, folders, monkeypatch)
    model = model_of(folders(architecture), fast=fast, batch_size=batch_size)
    trials = suited(model, TRIALS)
    random.Random(batch_size).shuffle(trials)
    replies = ask(model, trials)
    assert_equal_to_loop(processor, network, trials, replies)
    assert len({reply.text for reply in replies}) > 3
    path = "fast" if fast and architecture in FAST else "plain"
    assert {reply.details["path"] for reply in replies} == {path}


@pytest.mark.parametrize("fixture", [pytest.param("smolvlm", marks=pytest.mark.slow), "smollm"])
def test_a_real_model_equals_a_plain_loop(fixture, request):
    on_cpu = {"device": "cpu", "dtype": "float32"}
    spec = request.getfixturevalue(fixture).model_copy(update=on_cpu)
    model = spec.resolve()
    trials = suited(model, [replace(ASK, max_tokens=8), replace(SCORE, continuations=("-7", "35"))])
    processor, network = loading.load(spec)
    replies = ask(model, trials)
    assert_equal_to_loop(processor, network, trials, replies)
    assert {reply.details["path"] for reply in replies} == {"fast"}


def test_loading_turns_off_the_attention_that_plans_for_every_length(folders):
    torch.backends.cuda.enable_cudnn_sdp(True)
    model_of(folders(tiny.llama)).spec.open()
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_a_continuation_that_swallows_the_space_before_it_is_still_scored(folders):
    (reply,) = ask(model_of(folders(tiny.llava)), [SCORE])
    assert reply.token_counts == [1, 2, 2]  # " 7" is one token, so counting added ones would give 0


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch_or_path(folders):
    trials = [replace(ASK, temperature=1.0, repeat=repeat) for repeat in range(6)]
    together = [reply.text for reply in ask(model_of(folders(tiny.llava)), trials)]
    for settings in ({"batch_size": 1}, {"fast": False, "batch_size": 4}):
        apart = ask(model_of(folders(tiny.llava), **settings), trials[::-1])
        assert [reply.text for reply in apart[::-1]] == together
    assert len(set(together)) > 3


@pytest.mark.parametrize("room", [2, 0])
def test_running_out_of_memory_halves_the_batch_and_is_never_an_answer(folders, room):
    model = model_of(folders(tiny.llava))
    backend = model.spec.open()
    run = backend.engine.run

    def cramped(prompts, at_once):
        if at_once > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return run(prompts, at_once)

    backend.engine.run = cramped
    outcomes = ask(model, TRIALS, backend)
    if room:
        assert [each.text for each in outcomes] == [each.text for each in ask(model, TRIALS)]
    else:
        assert all(isinstance(outcome, Failure) for outcome in outcomes)


@pytest.mark.parametrize(
    "condition", ["m.role != 'system'", "m.role != 'system' or raise_exception('no system role')"]
)
def test_a_system_message_that_the_template_drops_or_rejects_moves(tmp_path, condition):
    folder = tiny.save(tiny.llama, tmp_path)
    (folder / "chat_template.jinja").write_text(tiny.template(condition=condition), "utf-8")
    plain = replace(ASK, image=None)
    told, inline = (
        replace(plain, system="Be brief."),
        replace(plain, prompt=f"Be brief.\n\n{ASK.prompt}"),
    )
    moved, same, bare = ask(model_of(folder), [told, inline, plain])
    assert "moved" in moved.details["system_message"]
    assert moved.input_tokens == same.input_tokens > bare.input_tokens


def test_a_question_that_spells_a_special_token_stays_text(folders):
    (reply,) = ask(model_of(folders(tiny.llava)), [replace(ASK, prompt="Is <image> a tag?</s>")])
    assert reply.option_logprobs


def test_a_prompt_beyond_the_context_is_a_failure_and_the_rest_go_on(folders):
    long, short = ask(model_of(folders(tiny.llava)), [replace(ASK, prompt="x " * 3000), ASK])
    assert "longer than" in long.message
    assert short.option_logprobs


def test_the_cue_check_sees_what_a_central_crop_removes(folders):
    cued = replace(ASK, image=Stimulus(noise, 2, 96, 40, 0), uncued=WIDE)
    (cropped,) = ask(model_of(folders(tiny.llava)), [cued])
    (whole,) = ask(model_of(folders(tiny.idefics3)), [cued])
    assert cropped.cue_share == 0
    assert whole.cue_share > 0


def test_a_folder_is_identified_by_its_content(tmp_path):
    folder = tiny.save(tiny.llama, tmp_path / "first")
    before = model_of(folder)
    folder = folder.rename(tmp_path / "moved")
    assert model_of(folder).identity == before.identity
    tiny.save(tiny.llama, folder, seed=1)
    retrained = model_of(folder).identity
    assert retrained != before.identity
    (folder / "chat_template.jinja").write_text(tiny.template() + " ", "utf-8")
    assert model_of(folder).identity != retrained
    with pytest.raises(UserError, match="changed since revision"):
        model_of(folder, revision=before.spec.revision)


def test_settings_that_change_answers_change_the_identity_and_others_do_not(folders):
    def identity(**settings):
        return model_of(folders(tiny.idefics3), **settings).identity

    assert identity(fast=False, batch_size=2, label="Mine") == identity()
    changes = [
        {"dtype": "bfloat16"},
        {"quantize": "int8-weights"},
        {"processor": {"do_pad": False}},
    ]
    assert len({identity(), *(identity(**change) for change in changes)}) == 4


def test_an_adapter_is_applied_and_is_part_of_the_identity(folders, tmp_path, monkeypatch):
    import peft

    processor, network = oracle(tiny.llava, folders, monkeypatch)
    lora = peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    adapted = peft.get_peft_model(network, lora).eval()
    adapted.save_pretrained(tmp_path)
    base, tuned = (
        model_of(folders(tiny.llava), **each) for each in ({}, {"adapter": str(tmp_path)})
    )
    replies = ask(tuned, [ASK, SCORE])
    assert replies[0].details["path"] == "fast"
    assert_equal_to_loop(processor, adapted, [ASK, SCORE], replies)
    assert tuned.identity != base.identity
    assert replies[1].logprob_sums != pytest.approx(ask(base, [SCORE])[0].logprob_sums, abs=0.01)


def test_quantisation_on_a_cpu_stores_bytes_and_is_named(folders):
    model = model_of(folders(tiny.llava))
    quantised = model.spec.quantised().resolve()
    backend = quantised.spec.open()
    (reply,), (exact,) = ask(quantised, [SCORE], backend), ask(model, [SCORE])
    layers = [each for each in backend.network.modules() if isinstance(each, Int8Linear)]
    assert {layer.steps.dtype for layer in layers} == {torch.int8}
    assert reply.details["quantisation"] == "int8-weights"
    assert reply.logprob_sums != exact.logprob_sums
    assert reply.logprob_sums == pytest.approx(exact.logprob_sums, abs=0.5)


def test_bfloat16_runs_on_both_paths(folders):
    (exact,) = ask(model_of(folders(tiny.idefics3)), [SCORE])
    for fast in (True, False):
        model = model_of(folders(tiny.idefics3), dtype="bfloat16", fast=fast)
        assert ask(model, [SCORE, ASK])[0].logprob_sums == pytest.approx(exact.logprob_sums, abs=1)


def test_a_misspelt_processor_setting_is_refused(folders):
    model = model_of(folders(tiny.idefics3), processor={"do_image_spliting": False})
    with pytest.raises(UserError, match="Did you mean 'do_image_splitting'"):
        model.spec.open()


def test_remote_code_runs_only_if_the_models_file_asks(tmp_path):
    folder, witness = tiny.save(tiny.llama, tmp_path / "custom"), tmp_path / "ran"
    (folder / "custom.py").write_text(
        f"import pathlib, transformers\npathlib.Path({str(witness)!r}).touch()\n"
        "class Config(transformers.LlamaConfig):\n    model_type = 'custom'\n"
        "class Network(transformers.LlamaForCausalLM):\n    config_class = Config\n",
        "utf-8",
    )
    config = transformers.AutoConfig.from_pretrained(folder)
    config.auto_map = {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Network"}
    (folder / "config.json").write_text(
        config.to_json_string().replace('"llama"', '"custom"'), "utf-8"
    )
    with pytest.raises(UserError, match="trust_remote_code: true"):
        model_of(folder)
    assert not witness.exists()
    (reply,) = ask(model_of(folder, trust_remote_code=True), [replace(ASK, image=None)])
    assert witness.exists()
    assert reply.details["path"] == "plain"


def test_overwritten_weights_make_the_trials_run_again(tmp_path):
    def answered():
        spec = find_model(str(tmp_path / "mine"), Path("params.yaml"), "models")
        section = {"source": "starter", "items": 1, "formats": ["lettered"]}
        return runner.run(make_params([spec], {"premarking": section}), tmp_path / "out").answered

    tiny.save(tiny.llava, tmp_path / "mine")
    assert (answered(), answered()) == (COLOURS + 4, 0)
    tiny.save(tiny.llava, tmp_path / "mine", seed=1)
    assert answered() == COLOURS + 4
