"""Runs the code blocks of README.md and docs/*.md, each alone in a scratch folder.

`python` and `sh` blocks must succeed. A `console` block's `$ ` commands must also print the lines
below them, where `...` stands for any text. Other languages do not run. After the language:

    file=NAME      the block does not run, but is a file that the page's other blocks can read
    needs=A,B      it runs if one of these lit features is there, such as `iree-3.14` or `torch`
    corpus         it takes minutes, so it runs only with `pytest --corpus`
    install        it installs or tests the project, so it is left to `.ci/run`

The folder links to `examples`, `tools` and `test`. On IREE's bindings, `from mlir` becomes
`from iree.compiler`.
"""

import doctest
import os
import re
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest
from lit_plugin import _SUITE

from iree_dispatch_py.bindings import load_bindings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    words: dict[str, str]
    text: str


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        language, *words = fence[2].split() or [""]
        yield Block(
            line=text.count("\n", 0, fence.start()) + 1,
            language=language,
            words=dict(word.partition("=")[::2] for word in words),
            text=re.sub(f"(?m)^{fence[1]}", "", fence[3]),
        )


def snippets():
    for page in PAGES:
        for block in blocks_of(page):
            is_code = block.language in ("python", "sh", "console")
            if is_code and not block.words.keys() & {"file", "install"}:
                # `nox -s shipping` selects by this word.
                suffix = "-pytorch" if block.words.get("needs") == "torch" else ""
                yield pytest.param(page, block, id=f"{page.name}:{block.line}{suffix}")


def skip_unless_it_can_run(block, config):
    features = config.stash[_SUITE].config.available_features
    if (needs := block.words.get("needs")) and features.isdisjoint(needs.split(",")):
        pytest.skip(f"needs the bindings {needs}")
    if "corpus" in block.words and not config.getoption("corpus"):
        pytest.skip("needs --corpus")


def for_these_bindings(text):
    return re.sub(r"(?m)^from mlir\b", f"from {load_bindings().package}", text)


def output_of(command, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    environment = os.environ | {"PATH": path}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(command, cwd=folder, env=environment, encoding="utf-8", **pipes)
    assert done.returncode == 0, done.stdout
    return done.stdout


def shell(script, folder):
    return output_of(["bash", "-e", "-o", "pipefail", "-c", script], folder)


@pytest.mark.parametrize(("page", "block"), list(snippets()))
def test_snippet(page, block, tmp_path, pytestconfig):
    skip_unless_it_can_run(block, pytestconfig)
    for name in ("examples", "test", "tools"):
        (tmp_path / name).symlink_to(ROOT / name)
    for other in blocks_of(page):
        if name := other.words.get("file"):
            (tmp_path / name).write_text(for_these_bindings(other.text), encoding="utf-8")

    if block.language == "python":
        output_of([sys.executable, "-c", for_these_bindings(block.text)], tmp_path)
    elif block.language == "sh":
        shell(block.text, tmp_path)
    else:
        stray, *parts = COMMAND.split(block.text)
        assert parts and not stray, "a console block starts with `$ `"
        for command, shown in zip(parts[::2], parts[1::2], strict=True):
            printed = shell(command, tmp_path)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_fences_use_known_words(page):
    for block in blocks_of(page):
        assert block.words.keys() <= {"file", "needs", "corpus", "install"}, f"line {block.line}"
        for feature in block.words.get("needs", "iree").split(","):
            assert re.fullmatch(r"upstream|torch|iree|iree-3\.\d+", feature), f"line {block.line}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings(page):
    def anchors(file):
        headings = re.findall(r"(?m)^#+ (.*)", FENCE.sub("", file.read_text(encoding="utf-8")))
        return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]

    links = re.findall(r"\]\(([^)#:]*)#([^)]*)\)", page.read_text(encoding="utf-8"))
    assert [(to, at) for to, at in links if at not in anchors(page.parent / (to or page))] == []
