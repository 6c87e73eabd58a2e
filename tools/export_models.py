"""Makes the benchmark's ONNX files, each with one call's arguments in NAME.npz.

    python tools/export_models.py FOLDER [NAME...]

It needs torch, transformers and onnxruntime, and downloads weights from Hugging Face.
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
TOKENS = [RANDOM.integers(1000, 30_000, (1, 128)), *(np.full((1, 128), n) for n in (1, 0))]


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


def exported(make, inputs):
    def write(path):
        torch.manual_seed(0)
        arguments = tuple(map(torch.from_numpy, inputs))
        torch.onnx.export(make().eval(), arguments, path, opset_version=17, dynamo=False)

    return write, inputs


def pretrained(kind, name, inputs, *names):
    cls = getattr(transformers, kind)
    return exported(lambda: FirstOutput(cls.from_pretrained(name), *names), inputs)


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


def minilm(file):
    def write(path):
        model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", file))
        for name, size in ("batch_size", 1), ("sequence_length", 128):
            make_dim_param_fixed(model.graph, name, size)
        onnx.save(model, path)

    return write, TOKENS


def quantise_resnet(path):
    source = path.with_stem("resnet50")
    calls = iter([{onnx.load(source).graph.input[0].name: IMAGE[0]}, None])
    reader = type("Reader", (), {"get_next": lambda self: next(calls)})()
    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(source, path, reader, per_channel=True, activation_type=unsigned)


TEXT = ("input_ids", "attention_mask", "token_type_ids")
MODELS = {
    "resnet50": pretrained(
        "ResNetForImageClassification", "microsoft/resnet-50", IMAGE, "pixel_values"
    ),
    "efficientnet_b0": exported(efficientnet_b0, IMAGE),
    "unet": exported(UNet, [IMAGE[0][..., :128, :128].copy()]),
    "vit": pretrained(
        "ViTForImageClassification", "google/vit-base-patch16-224", IMAGE, "pixel_values"
    ),
    "bert": pretrained("BertModel", "google-bert/bert-base-uncased", TOKENS, *TEXT),
    "wav2vec2": pretrained("Wav2Vec2ForCTC", "facebook/wav2vec2-base-960h", SOUND, "input_values"),
    "minilm": minilm("onnx/model.onnx"),
    "minilm_int8": minilm("onnx/model_quantized.onnx"),
    "resnet50_qdq": (quantise_resnet, IMAGE),
}


def main(folder, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or MODELS:
        write, inputs = MODELS[name]
        write(path := Path(folder, f"{name}.onnx"))
        np.savez(path.with_suffix(".npz"), *inputs)


if __name__ == "__main__":
    main(*sys.argv[1:])
