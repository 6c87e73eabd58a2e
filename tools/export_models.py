"""Makes the benchmark's ONNX files, each with one call's arguments in NAME.npz.

    python tools/export_models.py FOLDER [NAME...]

A model with dynamic sizes has several calls, in NAME.CALL.npz. It needs torch, transformers,
onnxscript and onnxruntime, and downloads weights from Hugging Face.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers
from huggingface_hub import hf_hub_download
from onnxruntime import quantization
from onnxruntime.tools.onnx_model_utils import make_dim_param_fixed
from torch import nn

RANDOM = np.random.default_rng(0)
IMAGE = [RANDOM.standard_normal((1, 3, 224, 224), np.float32)]
SOUND = [RANDOM.standard_normal((1, 32_000), np.float32)]


def tokens(*shape):
    return [RANDOM.integers(1000, 30_000, shape), *(np.full(shape, n) for n in (1, 0))]


TOKENS = tokens(1, 128)
TEXTS = {f"{b}x{n}": tokens(b, n) for b, n in [(1, 16), (1, 128), (8, 100)]}


class UNet(nn.Module):
    """That of Ronneberger, Fischer and Brox (2015), at half its width and with padding."""

    def __init__(self, widths=(32, 64, 128, 256, 512)):
        super().__init__()

        def block(inputs, outputs):
            layers = ((nn.Conv2d(n, outputs, 3, padding=1), nn.ReLU()) for n in (inputs, outputs))
            return nn.Sequential(*(each for pair in layers for each in pair))

        self.down = nn.ModuleList(map(block, (3, *widths), widths))
        self.widen = nn.ModuleList(nn.ConvTranspose2d(2 * n, n, 2, 2) for n in widths[-2::-1])
        self.up = nn.ModuleList(block(2 * n, n) for n in widths[-2::-1])
        self.head = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x):
        skips = [self.down[0](x)]
        for block in self.down[1:]:
            skips.append(block(nn.functional.max_pool2d(skips[-1], 2)))
        x = skips.pop()
        for widen, block in zip(self.widen, self.up, strict=True):
            x = block(torch.cat([skips.pop(), widen(x)], 1))
        return self.head(x)


class FirstOutput(nn.Module):
    def __init__(self, model, *names):
        super().__init__()
        self.model, self.names = model, names

    def forward(self, *inputs):
        return self.model(**dict(zip(self.names, inputs, strict=True)))[0]


class Step(nn.Module):
    """From a token and each layer's keys and values, to the logits and the longer cache."""

    def __init__(self, name):
        super().__init__()
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)

    def forward(self, token, past):
        cache = transformers.DynamicCache(zip(past[::2], past[1::2], strict=True))
        logits = self.model(token, past_key_values=cache, use_cache=True).logits
        return logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))


def exported(make, inputs, **options):
    def write(path):
        torch.manual_seed(0)
        arguments = tuple(map(torch.from_numpy, inputs))
        model = make().eval()
        torch.onnx.export(model, arguments, path, opset_version=17, dynamo=False, **options)

    return write, {"": inputs}


def decoder(name, layers, heads, depth):
    def call(cached):
        past = RANDOM.standard_normal((2 * layers, 1, heads, cached, depth), np.float32)
        return [np.array([[1000]]), *past]

    def write(path):
        token, *past = map(torch.from_numpy, call(32))
        sizes = None, [{2: "cached"}] * len(past)
        torch.onnx.export(Step(name).eval(), (token, past), path, dynamic_shapes=sizes)

    return write, {str(cached): call(cached) for cached in (32, 1000)}


def pretrained(kind, name, inputs, *names, **options):
    cls = getattr(transformers, kind)
    return exported(lambda: FirstOutput(cls.from_pretrained(name), *names), inputs, **options)


def efficientnet_b0():
    """Its weights are seeded. Its values would vanish unless its batch norms had seen some."""
    sizes = {
        "width_coefficient": 1.0,
        "depth_coefficient": 1.0,
        "image_size": 224,
        "hidden_dim": 1280,
    }
    config = transformers.EfficientNetConfig(**sizes, num_labels=1000)
    model = transformers.EfficientNetForImageClassification(config)
    model.efficientnet.pooler = nn.AdaptiveAvgPool2d(1)  # Its own window is larger than the image.
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.reset_parameters()
    with torch.no_grad():
        model.train()(torch.randn(4, 3, 224, 224))
    return FirstOutput(model, "pixel_values")


def minilm(file, sizes=((("batch_size", 1), ("sequence_length", 128)))):
    def write(path):
        model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", file))
        for name, size in sizes:
            make_dim_param_fixed(model.graph, name, size)
        onnx.save(model, path)

    return write, {"": TOKENS} if sizes else TEXTS


def quantise_resnet(path):
    source = path.with_stem("resnet50")
    calls = iter([{onnx.load(source).graph.input[0].name: IMAGE[0]}, None])
    reader = type("Reader", (), {"get_next": lambda self: next(calls)})()
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(source, path, reader, per_channel=True, activation_type=unsigned)


TEXT = ("input_ids", "attention_mask", "token_type_ids")
BERT = "BertModel", "google-bert/bert-base-uncased", TOKENS, *TEXT
ANY_TEXT = {name: {0: "batch", 1: "length"} for name in TEXT}
MODELS = {
    "resnet50": pretrained(
        "ResNetForImageClassification", "microsoft/resnet-50", IMAGE, "pixel_values"
    ),
    "efficientnet_b0": exported(efficientnet_b0, IMAGE),
    "unet": exported(UNet, [IMAGE[0][..., :128, :128].copy()]),
    "vit": pretrained(
        "ViTForImageClassification", "google/vit-base-patch16-224", IMAGE, "pixel_values"
    ),
    "bert": pretrained(*BERT),
    "wav2vec2": pretrained("Wav2Vec2ForCTC", "facebook/wav2vec2-base-960h", SOUND, "input_values"),
    "minilm": minilm("onnx/model.onnx"),
    "minilm_int8": minilm("onnx/model_quantized.onnx"),
    "resnet50_qdq": (quantise_resnet, {"": IMAGE}),
    "minilm_dynamic": minilm("onnx/model.onnx", ()),
    "minilm_int8_dynamic": minilm("onnx/model_quantized.onnx", ()),
    "bert_dynamic": (pretrained(*BERT, input_names=[*TEXT], dynamic_axes=ANY_TEXT)[0], TEXTS),
    "gpt2_step": decoder("openai-community/gpt2", 12, 12, 64),
    "smollm2_step": decoder("HuggingFaceTB/SmolLM2-135M", 30, 3, 64),
}


def main(folder, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or MODELS:
        write, calls = MODELS[name]
        write(path := Path(folder, f"{name}.onnx"))
        for call, inputs in calls.items():
            np.savez(path.with_suffix(f"{call and '.'}{call}.npz"), *inputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
