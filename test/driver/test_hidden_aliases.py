"""However an alias inside one of IREE's attributes is laid out, the output defines it once."""

import pytest

pytestmark = pytest.mark.upstream
USER = 'func.func private @f() attributes {t = #hal.device.target<"local", [#cpu]>}\n'


@pytest.mark.parametrize(
    ("definition", "gap"),
    [
        ('#cpu = #hal.executable.target<"llvm-cpu", "x", {\n  cpu = "generic"\n}>', "\n"),
        ('#cpu = #hal.executable.target<\n  "llvm-cpu", "a > b">', "\n"),
        ('#cpu = #hal.executable.target<"llvm-cpu", "x">', "\n  "),
        ("#cpu\n= // [\n\n  dense<1>\n: tensor<i8>", "\n// {\n"),
        ("#cpu = affine_set<(d) : (d >= 0,\n  d - 8 <= 0)>", "\n"),
    ],
)
def test_a_definition_is_copied_whole_and_alone(opt, definition, gap):
    code, out, _ = opt(text=definition + gap + USER)
    assert code == 0
    assert out.startswith(definition + "\nmodule {")
    assert out.count("func.func") == 1
    assert opt(text=out).out == out


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_line_ends_make_no_difference(opt, line_end):
    text = f'// A target.\n#cpu = #hal.executable.target<"llvm-cpu", "x">\n{USER}'
    assert opt(text=text.replace("\n", line_end)) == opt(text=text)


def test_a_definition_that_shares_its_line_with_an_op_is_refused(opt):
    code, out, err = opt(text=f'#cpu = #hal.executable.target<"llvm-cpu", "x"> {USER}')
    assert (code, out) == (1, "")
    assert "--mlir-print-local-scope" in err
