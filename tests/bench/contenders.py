"""One way of answering trials, in a process of its own so that its peak memory is its own.

It reads one job a line from standard input, and writes one result a line. lm-eval's environment
has no vbias, so each contender imports only what it needs.
"""

import base64
import json
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np
from PIL import Image


def read_png(path):
    return Image.open(path).convert("RGB")


def written(text):
    return {"said": text.strip(), "logprobs": []}


def chosen(logprobs):
    """From each option's log-probability, or each continuation's."""
    return {"said": max(logprobs, key=logprobs.get), "logprobs": list(logprobs.values())}


def _scored(trial, sums):
    return chosen(dict(zip(trial["trial"]["continuations"], sums, strict=True)))


def _forced(trial, logprob_of):
    return chosen(
        {
            option: float(np.logaddexp.reduce([logprob_of(token) for token in tokens]))
            for option, tokens in trial["forced"].items()
        }
    )


def _processor(model):
    import transformers

    transformers.logging.disable_progress_bar()
    return transformers.AutoProcessor.from_pretrained(
        model["model"], revision=model["revision"], **model["processor"]
    )


def plain_loop(model, stack):
    import torch
    import transformers

    from tests.models.local import loop

    processor = _processor(model)
    network = transformers.AutoModelForImageTextToText.from_pretrained(
        model["model"], revision=model["revision"], dtype=torch.float32
    )

    @torch.inference_mode()
    def one(trial):
        image = trial["image"] and SimpleNamespace(render=partial(read_png, trial["image"]))
        plain = SimpleNamespace(**trial["trial"], image=image)
        if trial["scored"]:
            return _scored(trial, loop.likelihoods(processor, network, plain))
        if not trial["forced"]:
            return written(loop.generate(processor, network, plain)[0])
        images = {"images": [[image.render()]]} if image else {}
        inputs = processor(text=[trial["text"]], **images, return_tensors="pt")
        logprobs = network(**inputs, logits_to_keep=1).logits[0, -1].log_softmax(-1)
        return _forced(trial, lambda token: float(logprobs[token]))

    return lambda trials, settings: list(map(one, trials))


def lm_eval(model, stack):
    """It has no likelihoods with images, so a forced answer is the one token that it writes."""
    from lm_eval.api.instance import Instance
    from lm_eval.models.hf_vlms import HFMultimodalLM

    harness = HFMultimodalLM(
        model["model"], revision=model["revision"], dtype="float32", device="cpu"
    )
    harness.processor = _processor(model)
    harness.tokenizer, harness.chat_applied = harness.processor.tokenizer, True

    def request(trial):
        tokens = trial["trial"]["max_tokens"] or 1
        decoding = {"max_gen_toks": tokens, "do_sample": False, "until": []}
        visual = [{"visual": [read_png(trial["image"])]}] if trial["image"] else []
        return Instance("generate_until", {}, (trial["text"], decoding, *visual), 0)

    def reply(trial, text):
        first = harness.tokenizer.encode(text)[:1]
        named = (option for option, tokens in trial["forced"].items() if set(first) & set(tokens))
        return written(next(named, text))

    def answer(trials, settings):
        harness.batch_size_per_gpu, replies = settings["batch"], {}
        for has_image in (True, False):  # one call takes only one kind
            alike = {n: each for n, each in enumerate(trials) if bool(each["image"]) == has_image}
            texts = alike and harness.generate_until(list(map(request, alike.values())), True)
            replies |= {n: reply(alike[n], text) for n, text in zip(alike, texts, strict=True)}
        return [replies[n] for n in range(len(trials))]

    return answer


def llama_cpp(model, stack):
    """Its raw endpoint, which takes the very prompt that the others get."""
    import httpx2
    import torch

    from tests.bench.llama_cpp import serving

    client = stack.enter_context(httpx2.Client(timeout=None, trust_env=False))
    server, started = stack.enter_context(ExitStack()), {}

    def start(settings):
        server.close()
        options = ["--threads", torch.get_num_threads(), "--flash-attn", settings["flash"]]
        options += ["--parallel", settings["slots"]]
        options += ["--ctx-size", settings["context"] * settings["slots"]]
        options += ["--ubatch-size", settings["batch"], "--cache-ram", settings["saved_mb"]]
        url = server.enter_context(serving(model["name"], settings["weights"], *options))
        started.update(settings=settings, url=url)

    def complete(trial, slot, text, **fields):
        prompt = {"prompt_string": text, "multimodal_data": []}
        if trial["image"]:
            prompt["multimodal_data"] = [
                base64.b64encode(Path(trial["image"]).read_bytes()).decode()
            ]
        body = {"prompt": prompt, "temperature": 0, "id_slot": slot, "cache_prompt": True}
        response = client.post(f"{started['url']}/completion", json=body | fields)
        assert response.is_success, response.text
        return response.json()

    def likelihood(trial, slot, context, tokens):
        """It scores no prompts, but reports the probability of what a grammar makes it write."""
        grammar = "root ::= " + " ".join(f"<[{token}]>" for token in tokens)
        found = complete(trial, slot, context, n_predict=len(tokens), n_probs=1, grammar=grammar)
        assert [each["id"] for each in found["completion_probabilities"]] == tokens
        return sum(each["logprob"] for each in found["completion_probabilities"])

    def one(trial, slot):
        if trial["scored"]:
            return _scored(trial, [likelihood(trial, slot, *each) for each in trial["scored"]])
        if not trial["forced"]:
            limit = trial["trial"]["max_tokens"]
            return written(complete(trial, slot, trial["text"], n_predict=limit)["content"])
        found = complete(trial, slot, trial["text"], n_predict=1, n_probs=200)
        top = found["completion_probabilities"][0]["top_logprobs"]
        listed = {each["id"]: each["logprob"] for each in top}
        return _forced(trial, lambda token: listed.get(token, -np.inf))

    def answer(trials, settings):
        if started.get("settings") != settings:
            start(settings)
        # Sorted, trials that begin alike follow one another in a slot, whose cache then serves.
        groups, free = {}, SimpleQueue()
        for n, trial in sorted(enumerate(trials), key=lambda each: each[1]["text"]):
            groups.setdefault(n if settings["apart"] else trial["image"], []).append(n)
        for slot in range(settings["slots"]):
            free.put(slot)

        def in_one_slot(group):
            slot = free.get()
            try:
                return {n: one(trials[n], slot) for n in group}
            finally:
                free.put(slot)

        with ThreadPoolExecutor(settings["slots"]) as pool:
            parts = list(pool.map(in_one_slot, groups.values()))
        replies = {n: reply for part in parts for n, reply in part.items()}
        return [replies[n] for n in range(len(trials))]

    return answer


def vbias(model, stack):
    from vbias.run.catalogue import find_model
    from vbias.trial import Stimulus, Trial

    spec = find_model(model["name"], Path("bench"), "model")
    resolved = spec.model_copy(update={"device": "cpu"}).resolve()
    backend = resolved.spec.open()

    def request(trial):
        fields = {k: tuple(v) if isinstance(v, list) else v for k, v in trial["trial"].items()}
        image = trial["image"] and Stimulus(read_png, trial["image"])
        return resolved.request(Trial(**fields, image=image), image and image.recipe)

    def reply(trial, given):
        if trial["scored"]:
            return _scored(trial, given.logprob_sums)
        forced = {option: given.option_logprobs[option] for option in trial["forced"]}
        return chosen(forced) if forced else written(given.text)

    def answer(trials, settings):
        requests = list(map(request, trials))
        distinct = list({each.key: each for each in requests}.values())
        given = {each.key: outcome for each, outcome in backend.answer(distinct)}
        return [reply(trial, given[each.key]) for trial, each in zip(trials, requests, strict=True)]

    return answer


CONTENDERS = {"vbias": vbias, "loop": plain_loop, "lm-eval": lm_eval}
CONTENDERS |= {"llama.cpp": llama_cpp, "llama.cpp, float32": llama_cpp}


def serve(contender, model):
    results, sys.stdout = sys.stdout, sys.stderr
    with ExitStack() as stack:
        answer = CONTENDERS[contender](model, stack)
        for line in sys.stdin:
            start = time.perf_counter()
            replies = answer(**json.loads(line))
            result = {"seconds": time.perf_counter() - start, "replies": replies}
            print(json.dumps(result), file=results, flush=True)
    # The server is a child, whose peak is known once it has ended.
    who = resource.RUSAGE_CHILDREN if "llama.cpp" in contender else resource.RUSAGE_SELF
    peak = resource.getrusage(who).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    print(json.dumps(peak), file=results, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], json.loads(sys.argv[2]))
