"""The plain way to ask a model, one trial at a time: the oracle of the tests and of `make bench`.

It imports nothing from vbias, and reads a trial's fields by name.
"""

import torch


def chat(processor, trial):
    if not hasattr(processor, "tokenizer"):
        system, user = trial.system, trial.prompt
    else:
        system = [{"type": "text", "text": trial.system}]
        user = [{"type": "text", "text": trial.prompt}]
        if trial.image:
            user.insert(0 if trial.image_first else 1, {"type": "image"})
    messages = [{"role": "system", "content": system}] * bool(trial.system)
    messages.append({"role": "user", "content": user})
    return processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)


def _inputs(processor, trial, text):
    images = {"images": [[trial.image.render()]]} if trial.image else {}
    return processor(text=[text], **images, return_tensors="pt")


@torch.inference_mode()
def generate(processor, network, trial):
    """The greedy reply, and the log-probabilities of its first token."""
    inputs = _inputs(processor, trial, chat(processor, trial))
    output = network.generate(
        **inputs,
        do_sample=False,
        max_new_tokens=trial.max_tokens,
        output_logits=True,
        return_dict_in_generate=True,
    )
    tokens = output.sequences[0, inputs["input_ids"].shape[1] :].tolist()
    ends = network.generation_config.eos_token_id
    if tokens[-1] in (ends if isinstance(ends, list) else [ends]):
        tokens.pop()
    text = getattr(processor, "tokenizer", processor).decode(tokens, skip_special_tokens=True)
    return text, output.logits[0][0].log_softmax(-1)


@torch.inference_mode()
def likelihoods(processor, network, trial):
    """For each continuation, the summed log-probability of the tokens that overlap it."""
    words = getattr(processor, "tokenizer", processor)
    context, sums = chat(processor, trial) + trial.reply_start, []
    for continuation in trial.continuations:
        spans = words(context + continuation, return_offsets_mapping=True)["offset_mapping"]
        count = sum(end > len(context) for _, end in spans)
        inputs = _inputs(processor, trial, context + continuation)
        logprobs = network(**inputs).logits[0, -count - 1 : -1].log_softmax(-1)
        sums.append(float(logprobs.gather(1, inputs["input_ids"][0, -count:, None]).sum()))
    return sums
