"""Printed diagnostics, and `--verify-diagnostics`."""

import pytest

from iree_dispatch_py.bindings.locations import describe_location

FUNCTION = "func.func @f() { return }"


def test_remark_shows_its_line(opt, calls):
    code, _, err = opt("--probe=say-this=hello", text="\nmodule @m{}" + FUNCTION)
    assert (code, err) == (
        0,
        f"in.mlir:2:12: remark: hello\nmodule @m{{}}{FUNCTION}\n{' ' * 11}^\n",
    )


def test_caret_counts_characters(opt):
    assert opt(text='module @"é" {} ?').err.endswith(f"\n{' ' * 14}^\n")


def test_long_line_is_cut(opt):
    err = opt(text=" " * 100_000 + "oops").err
    assert "oops\n" in err
    assert len(err) < 1000


def test_error_of_a_pass_is_located(opt, calls):
    code, out, err = opt("--probe=fail", text=FUNCTION)
    assert (code, out, err) == (1, "", f"in.mlir:1:1: error: probe failed\n{FUNCTION}\n^\n")


@pytest.mark.parametrize(
    "text",
    [
        "@F // expected-remark {{ell}}",
        "// expected-remark @+2 {{hello}}\n\n@F",
        "@F\n// expected-remark@-1{{hello}}\r\n",
        "// expected-remark @below {{hello}}\n@F",
        "@F\n// expected-remark @above {{hello}}",
        "@F // expected-remark-re {{h{{[a-e]l+}}o}}",
        "@F loc(unknown)\n// expected-remark @unknown {{hello}}",
        "module {}\n// -----\n// expected-remark @+1 {{hello}}\n@F",
    ],
)
def test_expectation_is_met(opt, calls, text):
    flags = ["--verify-diagnostics", "--split-input-file", "--probe=say-this=hello"]
    code, out, err = opt(*flags, text=text.replace("@F", FUNCTION))
    assert (code, err) == (0, "")
    assert "func.func" in out


def test_stacked_expectations_share_a_line(opt, calls):
    text = "// expected-remark @below {{one}}\n// expected-remark @below {{two}}\n" + FUNCTION
    flags = ["--probe=say-this=one", "--probe=say-this=two"]
    assert opt("--verify-diagnostics", *flags, text=text).code == 0


@pytest.mark.parametrize(
    ("text", "messages"),
    [
        ("@F", ["1:1: error: unexpected remark: hello"]),
        ("@F // expected-remark {{h.llo}}", ["unexpected remark", '"h.llo" was not produced']),
        ("@F // expected-error {{hello}}", ["unexpected remark", 'expected error "hello" was']),
        ("@F\n// expected-remark {{hello}}", ["unexpected remark", "2:4: error: expected remark"]),
        ("@F // expected-remark-re {{{{(}}}}", ["invalid regex"]),
    ],
)
def test_expectation_is_not_met(opt, calls, text, messages):
    flags = ["--verify-diagnostics", "--probe=say-this=hello"]
    code, _, err = opt(*flags, text=text.replace("@F", FUNCTION))
    assert code == 1
    assert all(message in err for message in messages)


def test_expected_failure_of_a_pass_succeeds(opt, calls):
    text = FUNCTION + " // expected-error {{probe failed}}"
    assert opt("--verify-diagnostics", "--probe=fail", text=text) == (0, "", "")


def test_notes_must_be_expected_too(opt):
    text = f"{FUNCTION}\n{FUNCTION} // expected-error {{{{redefinition}}}}"
    code, _, err = opt("--verify-diagnostics", text=text)
    assert code == 1
    assert "1:1: error: unexpected note: see existing symbol" in err


@pytest.mark.parametrize(
    ("location", "description"),
    [
        (r'"dir\\é \"x\".py":3:4', r'dir\é "x".py:3:4'),
        ('"f":1:2 to 3:4', "f:1:2"),
        ('"name"("f":1:2)', "f:1:2"),
        ('callsite("callee":1:2 at "caller":3:4)', "callee:1:2"),
        ('fused<"why">["name", "f":5:6]', "f:5:6"),
        ('fused<"why">["name", "other"]', "name"),
        (r'"a\":1:2"', 'a":1:2'),
        ("unknown", "unknown"),
    ],
)
def test_describe_location(parse, location, description):
    assert (
        describe_location(parse(f"module {{}} loc({location})").operation.location) == description
    )
