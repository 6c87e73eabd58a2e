"""PyTorch's modules, exported programs and .pt2 files as input."""

import inspect

import numpy as np
import pytest

import iree_dispatch_py as idp

torch = pytest.importorskip("torch", reason="needs the torch extra")
pytestmark = pytest.mark.iree("3.14")
nn = torch.nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.drop, self.down = nn.Linear(8, 24), nn.Dropout(), nn.Linear(24, 8)

    def forward(self, x):
        wide = self.up(x)
        return self.down(self.drop(wide.relu()))


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.Sequential(Block(), Block())

    def forward(self, x, scale, first=None, second=None):
        y = self.blocks(x) * scale
        return {"y": y, "nothing": None, "difference": y + first - second}


class Counter(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("total", torch.zeros(2))

    def forward(self, x):
        self.total += x
        return self.total * 2


class Branching(nn.Module):
    def forward(self, x):
        return x + 1 if x.sum() > 0 else x


class Disguised(nn.Module):
    def forward(self, x):
        return x + (1 if torch.compiler.is_exporting() else 2)


def test_a_module_with_keywords_and_a_dynamic_size(cpu):
    net, same, said, reports = Net(), torch.randn(1, 5, 8), [], []
    module = idp.compile_model(
        net,
        cpu,
        example_args={"second": same, "scale": 3.0, "first": same, "x": torch.randn(1, 5, 8)},
        dynamic_shapes={name: {1: "length"} for name in ("x", "first", "second")},
        check=True,
        run=idp.RunOptions(calls=["length=1", {"first": torch.ones(1, 9, 8)}]),
        full_report=reports.append,
        diagnostics=said.append,
    )
    assert [line.count("against PyTorch") for line in said] == [1, 1]
    assert net.training and net.blocks[0].drop.training

    arguments = {name: torch.randn(1, 7, 8) for name in ("first", "x", "second")}
    expected = net.eval()(scale=3.0, **arguments)
    results = idp.load_module(module)(**arguments)
    torch.testing.assert_close(results, (expected["y"], expected["difference"]))
    in_order = (arguments[name] for name in ("x", "first", "second"))
    torch.testing.assert_close(idp.load_module(module)(*in_order), results)

    line = inspect.getsourcelines(Block.forward)[1] + 1
    roots = [each.root for each in reports[0].functions[0].dispatches]
    for layer in "blocks.0.up/MatMul", "blocks.1.up/MatMul":
        assert [op.location for op in roots if layer in op.nodes] == [f"{__file__}:{line}:1"]


def test_a_bert_of_hugging_face_with_any_length(cpu):
    transformers = pytest.importorskip("transformers")
    sizes = {"vocab_size": 50, "hidden_size": 16, "intermediate_size": 32}
    bert = transformers.BertModel(
        transformers.BertConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)
    ).eval()

    def tokens(length):
        mask = (torch.arange(length) < length - 2).long()[None]
        return {"attention_mask": mask, "input_ids": torch.randint(50, (1, length))}

    shapes = {name: {1: "length"} for name in tokens(6)}
    module = idp.compile_model(
        bert, cpu, example_args=tokens(6), dynamic_shapes=shapes, optimize=True, check=True
    )
    longer = tokens(13)
    results = idp.load_module(module)(**longer)
    torch.testing.assert_close(results, bert(**longer).to_tuple(), atol=1e-4, rtol=1e-3)


def test_a_pt2_file_is_checked_on_its_example(command, cpu, tmp_path):
    cnn = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU()).eval()
    program = torch.export.export(cnn, (torch.randn(1, 3, 8, 8),))
    torch.export.save(program, tmp_path / "cnn.pt2")
    code, printed = command("cnn.pt2", "--check", "--explain-top=1", "--save-plan=plan.toml")
    assert code == 0, printed
    assert "against PyTorch: 144 values" in printed
    assert "0/Conv" in printed
    again = idp.compile_model(program, cpu, plan="plan.toml")
    assert again == (tmp_path / "out.vmfb").read_bytes()


def test_tuning_takes_a_module(cpu, tmp_path):
    layer, x = nn.Linear(8, 4), torch.randn(2, 8)
    result = idp.tune(layer, cpu, example_args=x, budget=1, cache=tmp_path)
    np.testing.assert_allclose(
        idp.load_module(result.module)(x.numpy()), layer(x).detach(), atol=1e-5
    )


def test_the_check_sees_a_wrong_export(cpu):
    with pytest.raises(idp.CheckError, match="against PyTorch failed"):
        idp.compile_model(Disguised(), cpu, example_args=(torch.ones(2),), check=True)


@pytest.mark.parametrize(
    ("model", "example", "message"),
    [
        (Counter(), torch.ones(2), "changes its buffer 'total'"),
        (Branching(), torch.ones(2), "PyTorch cannot export the Branching:\n.*data-dependent"),
        (Branching(), None, "needs example_args"),
        (b"", torch.ones(2), "only for a torch.nn.Module"),
    ],
)
def test_what_cannot_be_compiled(cpu, model, example, message):
    with pytest.raises(idp.DispatchError, match=message):
        idp.compile_model(model, cpu, example_args=example)


def test_a_file_of_weights_is_no_program(command, tmp_path):
    torch.save(Block().state_dict(), tmp_path / "weights.pt2")
    code, printed = command("weights.pt2")
    assert code == 1
    assert "PyTorch cannot load 'weights.pt2'" in printed
    assert "Traceback" not in printed


def test_a_decoders_step_generates_the_tokens_that_pytorch_does(cpu):
    transformers = pytest.importorskip("transformers")
    import generate

    class Step(nn.Module):
        def __init__(self):
            super().__init__()
            sizes = {"vocab_size": 97, "n_embd": 32, "n_layer": 1, "n_head": 2}
            config = transformers.GPT2Config(**sizes, initializer_range=0.5)
            self.model = transformers.GPT2LMHeadModel(config).eval()

        def forward(self, token, keys, values):
            cache = transformers.DynamicCache([(keys, values)])
            logits = self.model(token, past_key_values=cache, use_cache=True).logits
            return logits, cache.layers[0].keys, cache.layers[0].values

    torch.manual_seed(0)
    step, prompt = Step(), torch.tensor([[5, 9, 2]])
    example = prompt[:, :1], *torch.randn(2, 1, 2, 6, 16).unbind()
    sizes = None, {2: "cached"}, {2: "cached"}
    module = idp.compile_model(step, cpu, example_args=example, dynamic_shapes=sizes, optimize=True)
    expected = generate.reference(step.model, prompt)
    assert len(set(expected)) > 3
    assert generate.generate(module, step.model, prompt) == expected
