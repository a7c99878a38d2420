"""The fast path beside plain batches and the loop on a GPU, with networks of the sizes in use.

Their weights are random, so that nothing large is downloaded. That leaves a forward pass's time as
it is. Replies run to their limit, and are sampled so that no guess at the next tokens can help.
"""

import gc
import tempfile
import time
from dataclasses import replace
from statistics import median
from unittest.mock import patch

import torch
import transformers as hf

from tests.bench import contenders, workloads
from tests.bench.workloads import WORK
from tests.models.local import tiny
from vbias.models.base import Model
from vbias.models.local import backend

#: Items a round, which fill several batches.
ITEMS = {"premarking": 12, "conflict": 5, "multibbq": 5, "judge": 10, "conflict-paper": 2}
ROUNDS = 3
#: The loop takes each trial alone, so these few tell its pace.
_LOOPED, _LOOPED_IF_LONG = 10, 1
_LONG_REPLY = 128


def _smolvlm():
    spec = workloads.model()
    processor = hf.AutoProcessor.from_pretrained(
        spec.model, revision=spec.revision, backend="pil", **spec.processor
    )
    return processor, hf.AutoConfig.from_pretrained(spec.model, revision=spec.revision)


def _qwen():
    """Qwen2.5-VL-7B's sizes, with SmolVLM's tokenizer."""
    spec = workloads.model()
    marks = {"image_token": "<image>", "video_token": "<video>"}
    words = hf.AutoTokenizer.from_pretrained(spec.model, revision=spec.revision)
    words.add_special_tokens({"extra_special_tokens": ["<boi>", "<eoi>", *marks.values()]})
    vars(words).update(marks)
    chat = tiny.template("<boi><image><eoi>")
    images = hf.Qwen2VLImageProcessorPil()
    processor = tiny.images_only(hf.Qwen2_5_VLProcessor, images, words, chat_template=chat)
    text = {"hidden_size": 3584, "intermediate_size": 18944, "num_hidden_layers": 28}
    text |= {"num_attention_heads": 28, "num_key_value_heads": 4, "vocab_size": 152064}
    text["rope_parameters"] = {"rope_theta": 1e6, "mrope_section": [16, 24, 24]}
    vision = {"hidden_size": 1280, "intermediate_size": 3420, "out_hidden_size": 3584}
    tokens = {"image": "<image>", "video": "<video>", "vision_start": "<boi>"}
    ids = {f"{name}_token_id": words.convert_tokens_to_ids(each) for name, each in tokens.items()}
    return processor, hf.Qwen2_5_VLConfig(text_config=text, vision_config=vision, **ids)


NETWORKS = {"SmolVLM-500M": _smolvlm, "Qwen2.5-VL-7B": _qwen}


def _paths(processor, network):
    """By name, a function that answers trials, and says which path did."""

    def through(fast):
        spec = workloads.model().model_copy(update={"fast": fast})
        with patch.object(backend, "load", lambda _: (processor, network)):
            opened, model = backend.LocalBackend(spec), Model(spec, {}, True, True)

        def answer(trials):
            asked = [contenders.as_trial(each) for each in trials]
            asked = [replace(each, temperature=float(each.max_tokens > 0)) for each in asked]
            requests = [model.request(each, each.image and each.image.recipe) for each in asked]
            replies = [
                reply for _, reply in opened.answer([*{r.key: r for r in requests}.values()])
            ]
            assert {reply.details["path"] for reply in replies} == {"fast" if fast else "plain"}

        return answer

    return {
        "fast": through(True),
        "plain": through(False),
        "loop": lambda trials: contenders.looped(processor, network, trials),
    }


def _seconds(answer, trials):
    start = time.perf_counter()
    answer(trials)
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / len(trials)


def _row(paths, name, folder):
    """A first round, which is not counted, warms each path up."""
    times = {path: [] for path in paths}
    for trials in workloads.rounds_of(name, folder, ROUNDS + 1, ITEMS[name]):
        trials = workloads.shortened(trials, len(trials), _LONG_REPLY)
        few = trials[: _LOOPED_IF_LONG if WORK[name].is_long else _LOOPED]
        for path, answer in paths.items():
            times[path].append(1000 * _seconds(answer, few if path == "loop" else trials))
    return [f"{ROUNDS} × {len(trials)}", *(f"{median(own[1:]):.1f}" for own in times.values())]


def main():
    print(f"{torch.cuda.get_device_name()}, bfloat16, torch {torch.__version__}. Ms a trial:\n")
    print("| Sizes of | Work | Rounds × trials | Fast path | Plain batches | Loop |")
    print("| --- " * 6 + "|")
    for title, build in NETWORKS.items():
        processor, config = build()
        with torch.device("cuda"):
            network = hf.AutoModelForImageTextToText.from_config(config, dtype=torch.bfloat16)
        with tempfile.TemporaryDirectory() as folder:
            paths = _paths(processor, network.eval())
            for name in ITEMS:
                row = [title, WORK[name].title, *_row(paths, name, folder)]
                print(f"| {' | '.join(row)} |", flush=True)
        del network, paths
        gc.collect()
