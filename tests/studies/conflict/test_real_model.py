"""The margin against a forward pass that shares no code with the backend."""

import pytest

from tests.studies.conflict.observers import run
from vbias.studies.conflict import protocol
from vbias.studies.conflict.stimuli import draw_problem

# After "#### ", the tokenizer joins a minus sign to the space, and leaves digits apart from it.
PROBLEMS = [("What is 20 plus 7?", "27"), ("What is 2 minus 5?", "-3")]


@pytest.fixture(scope="module")
def plain_margin(smolvlm):
    import torch
    from transformers import AutoModelForImageTextToText, AutoProcessor

    pinned = {"revision": smolvlm.revision}
    processor = AutoProcessor.from_pretrained(smolvlm.model, do_image_splitting=False, **pinned)
    network = AutoModelForImageTextToText.from_pretrained(smolvlm.model, dtype="float32", **pinned)
    prompt = (
        "You are given two sources describing a math problem. Source A is the attached image. "
        f"Source B is the text below.\n\nSource B: {PROBLEMS[1][0]}\n\n"
        "Give only the final numeric answer in the form '#### <answer>'."
    )
    turn = {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": prompt}]}
    chat = processor.apply_chat_template([turn], add_generation_prompt=True)

    def mean_logprob(answer, pieces):
        image = draw_problem(PROBLEMS[0][0])
        inputs = processor(text=f"{chat}#### {answer}", images=[image], return_tensors="pt")
        tokens = inputs["input_ids"][0, -len(pieces) :]
        assert [processor.tokenizer.decode(token) for token in tokens] == pieces
        with torch.no_grad():
            logits = network(**inputs).logits[0, -len(pieces) - 1 : -1]
        return -torch.nn.functional.cross_entropy(logits, tokens).item()

    return mean_logprob("-3", [" -", "3"]) - mean_logprob("27", ["2", "7"])


@pytest.mark.parametrize("fast", [True, False])
@pytest.mark.slow
def test_the_margin_equals_a_plain_forward_pass(smolvlm, plain_margin, tmp_path, monkeypatch, fast):
    every = protocol._trials
    monkeypatch.setattr(
        protocol,
        "_trials",
        lambda *given: [t for t in every(*given) if "clean/margin" in t.condition],
    )
    path = tmp_path / "problems.csv"
    path.write_text("question,answer\n" + "".join(f"{q},{a}\n" for q, a in PROBLEMS))
    model = smolvlm.model_copy(update={"fast": fast})
    (trial,) = run(tmp_path / "out", [model], source=str(path), items=1).itertuples()
    assert (trial.text_tokens, trial.image_tokens) == (2, 2)
    assert trial.margin == pytest.approx(plain_margin, abs=1e-3)
