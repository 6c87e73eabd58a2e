"""Files as users have them, and bad ones."""

import codecs
import os
from pathlib import Path

import pytest

CLEAN = """// Größe
module {
  func.func @f() attributes {note = "日本"} {
    return
  }
}
"""
PRINTED = r"""module {
  func.func @f() attributes {note = "\E6\97\A5\E6\9C\AC"} {
    return
  }
}

"""
DUMP_HEADER = "// -----// IR Dump Before SomePass (some-pass) //----- //\n"
FORMS = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "no-final-newline": CLEAN.rstrip().encode(),
    "latin-1-comment": codecs.BOM_UTF8 + b"// caf\xe9\n" + CLEAN.encode(),
    "dump": (DUMP_HEADER + CLEAN).encode(),
}


@pytest.mark.parametrize("flags", [[], ["--split-input-file"]])
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(opt, form, flags):
    assert opt(*flags, text=FORMS[form]) == (0, PRINTED, "")


@pytest.mark.parametrize("name", ["módulo 模型.mlir", os.fsdecode(b"caf\xe9.mlir"), "-"])
def test_any_path_in_an_ascii_locale(start, tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert start(name, env=ascii_only).communicate(FORMS["bom"]) == (PRINTED.encode(), b"")


def test_empty_file(opt):
    assert opt(text="") == (0, "module {\n}\n\n", "")


def test_bytecode_round_trip(opt, start):
    assert opt("--emit-bytecode", "-o", "out.mlirbc", text=CLEAN).code == 0
    bytecode = Path("out.mlirbc").read_bytes()
    assert bytecode.startswith(b"ML\xefR")
    assert opt("out.mlirbc").out == opt("--split-input-file", "out.mlirbc").out == PRINTED
    assert start().communicate(bytecode)[0].decode() == PRINTED


def test_resources_survive_text_and_bytecode(opt):
    blob = "0x40000000" + "01020304" * 8000  # Aligned to 64 bytes, as IREE writes them.
    text = f"""
    func.func @f() {{
      %0 = arith.constant dense_resource<w> : tensor<8000xf32>
      %1 = arith.constant dense_resource<__elided__> : tensor<4xf32>
      return
    }}
    {{-# dialect_resources: {{ builtin: {{ w: "{blob}" }} }} #-}}
    """
    assert opt("--emit-bytecode", "-o", "out.mlirbc", text=text).code == 0
    for out in (opt("in.mlir").out, opt("out.mlirbc").out):
        assert blob in out
        assert "dense_resource<__elided__>" in out


def test_locations_name_the_file(opt):
    text = "\nfunc.func @g() { return }"
    assert 'loc("in.mlir":2:18)' in opt("--mlir-print-debuginfo", text=text).out


@pytest.mark.parametrize(
    "more",
    [
        "",
        pytest.param("module {}", marks=pytest.mark.upstream),
        pytest.param("module {}", marks=pytest.mark.iree("3.12", "3.14")),
    ],
)
def test_locations_in_a_chunk_are_those_of_the_file(opt, more):
    text = f"\n// -----\nfunc.func @g(%a: i1) {{ return }} {more}"
    out = opt("--split-input-file", "--mlir-print-debuginfo", text=text).out
    assert 'loc("in.mlir":3:14)' in out
    assert 'loc("in.mlir":3:24)' in out


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_bad_chunk_does_not_stop_the_rest(opt, newline):
    text = "module @a {}\n// -----\n  oops\n// -----\nmodule @b {}\n".replace("\n", newline)
    code, out, err = opt("--split-input-file", text=text)
    assert (code, out) == (1, "module @a {\n}\n\n// -----\n// -----\nmodule @b {\n}\n\n")
    assert err.startswith("in.mlir:3:3: error: ")
    assert err.endswith("\n  oops\n  ^\n")


@pytest.mark.parametrize(
    ("text", "start_of_message"),
    [
        ("func.func @f( {", "in.mlir:1:"),
        ("func.func @f() -> f32 {\n  return\n}", "in.mlir:2:3: error: 'func.return' op has 0"),
        ('\n"no.such"() : () -> ()', "in.mlir:2:"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe\x00", "in.mlir:1:1: error: unexpected character"),
        ("module {}".encode("utf-16"), "in.mlir:1:1: error: the input is in UTF-16"),
        ("module {\n" * 258 + "}" * 258, "in.mlir:258:1: error: regions nest more than 256"),
        ("module {\n" * 100_000 + "}" * 100_000, "in.mlir:513:8: error: nested too deeply"),
        ("#a = " + "[" * 100_000, "in.mlir:1:518: error: nested too deeply"),
        ("!a = " + "tuple<" * 100_000, "in.mlir:1:3083: error: nested too deeply"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_bad_input_gets_one_located_error(opt, text, start_of_message):
    code, out, err = opt(text=text)
    assert (code, out, err.count("error:")) == (1, "", 1)
    assert err.startswith(start_of_message)


def test_bad_bytecode(opt):
    code, out, err = opt(text=b"ML\xefR\x7f\xff\xff")
    assert (code, out, err.count("error: bytecode version")) == (1, "", 1)
    assert "in.mlir" in err


def test_nesting_up_to_the_limit(opt):
    assert opt(text="module {\n" * 257 + "}" * 257).out.count("module") == 257


def test_brackets_in_strings_comments_and_comparisons_are_not_nesting(opt):
    line = 'module attributes {a.a = "\\"[{", a.b = affine_set<(d) : (d <= 0)>} {} // {(\n'
    assert opt(text=line * 600).code == 0


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_a_quote_in_a_comment_hides_no_nesting(opt, line_end):
    text = line_end.join(['// "', "#a = " + "[" * 100_000, '// "'])
    assert "error: nested too deeply" in opt(text=text).err


def test_a_carriage_return_does_not_end_a_string(opt):
    attributes = 'module attributes {a.s = "a\rb%s", a.d = %s, a.t = ""} {}'
    assert opt(text=attributes % ("[" * 600, "[]")).code == 0
    assert "error: nested too deeply" in opt(text=attributes % ("", "[" * 100_000)).err


@pytest.mark.iree
def test_an_op_that_iree_lacks_points_to_the_other_bindings(opt):
    assert "--bindings=mlir" in opt(text="linalg.not_in_this_release").err


def test_missing_file(opt):
    assert opt("gone.mlir") == (1, "", "gone.mlir: error: No such file or directory\n")


def test_unregistered_dialects_on_request(opt):
    assert '"no.such"' in opt("--allow-unregistered-dialect", text='"no.such"() : () -> ()').out


GENERIC_IREE = """
"util.func"() <{function_type = (!hal.buffer) -> (), sym_name = "f"}> ({
^bb0(%buffer: !hal.buffer):
  BODY
  "util.return"() : () -> ()
}) : () -> ()
"""


def test_generic_iree_ops_need_no_flag(opt):
    assert "util.return" in opt(text=GENERIC_IREE.replace("BODY", "")).out


def test_iree_ops_do_not_admit_other_dialects(opt):
    code, _, err = opt(text=GENERIC_IREE.replace("BODY", '"no.such"() : () -> ()'))
    assert code == 1
    assert err.startswith("in.mlir:4:")
    assert "-allow-unregistered-dialect" in err


@pytest.mark.upstream
@pytest.mark.parametrize("prefix", ["", "#t = #hal.device.target<1>\n"])
def test_custom_iree_syntax_says_how_to_go_on(opt, prefix):
    code, _, err = opt(text=prefix + "util.func @f() { util.return }")
    assert code == 1
    assert "pip install '.[iree]'" in err
    assert "--mlir-print-op-generic" in err
