"""Generates text with a compiled step of a decoder, and compares it with PyTorch's.

    python tools/export_models.py models gpt2_step
    iree-dispatch-compile models/gpt2_step.onnx @cpu.flags --optimize -o gpt2.vmfb
    python examples/generate.py openai-community/gpt2 gpt2.vmfb

The step takes a token and each layer's keys and values. It gives the logits and the longer cache.
"""

import sys

import numpy as np
import torch
import transformers

from iree_dispatch_py import load_module

PROMPT = "The best way to learn about compilers is"
COUNT = 30


def generate(module, model, prompt, count=COUNT):
    """The likeliest tokens after `prompt`. PyTorch fills the cache for all of it but its end."""
    with torch.no_grad():
        layers = model(prompt[:, :-1], use_cache=True).past_key_values.layers
    cache = [each.numpy() for layer in layers for each in (layer.keys, layer.values)]
    step, tokens = load_module(module, results_on_device=True), [int(prompt[0, -1])]
    for _ in range(count):
        logits, *cache = step(np.array([tokens[-1:]]), *cache)
        tokens.append(int(logits.to_host().argmax()))
    return tokens[1:]


def reference(model, prompt, count=COUNT):
    tokens = prompt
    with torch.no_grad():
        for _ in range(count):
            tokens = torch.cat([tokens, model(tokens).logits[:, -1:].argmax(-1)], 1)
    return tokens[0, -count:].tolist()


def main(name, module):
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    prompt = tokenizer(PROMPT, return_tensors="pt").input_ids
    tokens = generate(module, model, prompt)
    print(PROMPT + tokenizer.decode(tokens))
    if tokens != reference(model, prompt):
        sys.exit("PyTorch gives other tokens")
    print(f"All {len(tokens)} tokens equal PyTorch's.")


if __name__ == "__main__":
    main(*sys.argv[1:])
