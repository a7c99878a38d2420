"""The packed layers against torch's own, at sizes that the tiny checkpoints do not reach."""

import pytest
import torch
import transformers as hf

from tests.models.local import tiny
from vbias.models.local import cpu

pytestmark = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="needs oneDNN")


@pytest.mark.parametrize("activation", ["gelu", "gelu_pytorch_tanh"])
@pytest.mark.parametrize("is_padded", [False, True])
@torch.inference_mode()
def test_a_packed_encoder_gives_the_same_features(activation, is_padded, monkeypatch):
    torch.manual_seed(0)
    vision = {"image_size": 48, "patch_size": 2, "hidden_act": activation}  # 576 patches
    config = hf.Idefics3Config(
        vision_config=tiny.VISION | vision,
        text_config={"model_type": "llama", "vocab_size": 8, **tiny.TEXT},
        pad_token_id=0,
    )
    network = hf.Idefics3ForConditionalGeneration(config).eval()
    for weight in network.model.vision_model.parameters():
        weight.normal_(std=0.5)
    pixels, mask = torch.randn(1, 2, 3, 48, 48), torch.ones(1, 2, 48, 48, dtype=torch.bool)
    mask[..., 40:] = not is_padded

    def features():
        return network.model.get_image_features(pixels, mask, return_dict=True).last_hidden_state

    expected = features()
    cpu.pack(network)
    products, product = [], cpu._product
    monkeypatch.setattr(cpu, "_product", lambda *given: products.append(given) or product(*given))
    monkeypatch.setattr(cpu, "_is_mkl_slow", lambda: True)
    with cpu.vision_attention(network):
        torch.testing.assert_close(features(), expected, atol=2e-5, rtol=0)
    assert any(len(given) == 2 for given in products) != is_padded  # attention's own products


@pytest.mark.parametrize(
    "stored, size, is_halved",
    [
        *((torch.bfloat16, size, True) for size in (1e-3, 0.1, 30)),
        (torch.float16, 0.1, True),
        (torch.float32, 0.1, False),
        (torch.bfloat16, 1e-8, False),
        (torch.bfloat16, 300, False),
    ],
)
@torch.inference_mode()
def test_weights_are_kept_in_16_bits_only_where_that_loses_nothing(stored, size, is_halved):
    torch.manual_seed(0)
    linear = torch.nn.Linear(530, 70)
    linear.weight.copy_(linear.weight.normal_(std=size).to(stored))
    linear.bias.normal_(std=size)
    layer = cpu.packed(linear)
    has_fbgemm = "fbgemm" in torch.backends.quantized.supported_engines
    assert isinstance(layer, cpu._HalfStored) == (is_halved and has_fbgemm)
    for rows in (1, 7, 130):
        inputs = torch.randn(2, 530, rows).transpose(1, 2)
        exact = inputs.double() @ linear.weight.double().T + linear.bias
        assert torch.dist(layer(inputs).double(), exact) < 1e-6 * exact.norm()
