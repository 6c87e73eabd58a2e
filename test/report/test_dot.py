"""The graph, as Graphviz draws it."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from made_up_reports import AWKWARD_TEXTS, all_saying, chain, diamond, dispatch, function, program

from iree_dispatch_py import explain
from iree_dispatch_py.report.dot import render_dot

pytestmark = pytest.mark.upstream
NETWORKS = Path(__file__).parents[2] / "examples" / "networks"


def draw(*functions):
    command = [program("dot"), "-Tsvg"]
    done = subprocess.run(command, input=render_dot(functions).encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    return ElementTree.fromstring(done.stdout)


def shapes(svg, kind):
    return {g.findtext("{*}title"): g for g in svg.iterfind(f".//{{*}}g[@class='{kind}']")}


def label(shape):
    return [text.text for text in shape.iterfind(".//{*}text")]


def tooltip(shape):
    return shape.find(".//{*}a").get("{http://www.w3.org/1999/xlink}title")


def test_a_box_has_the_ops_and_their_reasons():
    nodes = shapes(draw(diamond()), "node")
    assert set(nodes) == {"f0_d7", "f0_d2", "f0_d5", "f0_d0"}
    assert label(nodes["f0_d7"]) == ["group 7", "linalg.matmul", "linalg.add", "src/net.py:7:0"]
    assert "[rule-1]: why linalg.add is in 7" in tooltip(nodes["f0_d7"])


def test_an_edge_has_the_rule_size_reason_and_hints():
    edges = shapes(draw(diamond()), "edge")
    assert {name: label(edge) for name, edge in edges.items()} == {
        "f0_d7->f0_d5": ["multiple-users", "3.0 MiB"],
        "f0_d2->f0_d0": ["reshape-between", "2.0 KiB"],
        "f0_d7->f0_d2": ["multiple-users", "512 B"],
        "f0_d5->f0_d0": ["input-producer", "unknown size"],
    }
    assert tooltip(edges["f0_d7->f0_d5"]).splitlines() == [
        "tensor<3145728xi8>",
        "why 7 is apart from 5",
        "they fuse with --policy=iree-3.14 and the options {aggressive-fusion}",
    ]
    dashed = [name for name, edge in edges.items() if edge.findall(".//*[@stroke-dasharray]")]
    assert dashed == ["f0_d5->f0_d0"]


def test_functions_of_one_name_stay_apart():
    svg = draw(diamond(), diamond())
    assert [len(shapes(svg, kind)) for kind in ("cluster", "node", "edge")] == [2, 8, 8]


def test_a_report_with_nothing_in_it():
    assert label(draw()) == []
    assert label(draw(function("bare"))) == ["@bare", "policy classic", "no dispatches"]


def test_only_a_far_producer_gets_a_stand_in():
    assert "f0_d0->f0_d40" in shapes(draw(chain(41)), "edge")
    svg = draw(chain(42))
    assert label(shapes(svg, "node")["f0_d0_far0"]) == ["from group 0"]
    assert label(shapes(svg, "edge")["f0_d0_far0->f0_d41"]) == ["skip", "4.0 KiB"]


def test_a_box_counts_the_ops_that_it_has_no_room_for():
    svg = draw(function("f", (dispatch(0, *"abcdefghij"),)))
    assert label(shapes(svg, "node")["f0_d0"])[1:-1] == [*"abcdefg", "and 3 more"]


@pytest.mark.parametrize("text", AWKWARD_TEXTS.values(), ids=AWKWARD_TEXTS)
def test_text_stays_text(text):
    svg = draw(all_saying(text))
    [cluster], [edge] = shapes(svg, "cluster").values(), shapes(svg, "edge").values()
    node = shapes(svg, "node")["f0_d0"]
    assert "\n".join(label(cluster)) == f"@{text}\npolicy {text}"
    assert "\n".join(label(node)) == f"group 0\n{text}\n{text}"
    assert "\n".join(label(edge)) == f"{text}\n1 B"
    assert tooltip(node) == f"{text} at {text} [{text}]: {text}"
    assert tooltip(edge) == f"{text}\n{text}\nthey fuse with the default options"


def test_control_characters_are_shown():
    assert label(shapes(draw(all_saying("a\0b\x1b")), "edge")["f0_d0->f0_d1"])[0] == "a␀b␛"


def test_long_text_is_short_in_a_label_and_whole_in_a_tooltip():
    text = "start" + "x" * 20_000 + "end"
    edge = shapes(draw(all_saying(text)), "edge")["f0_d0->f0_d1"]
    assert label(edge)[0] == f"start{'x' * 34}…{'x' * 37}end"
    assert tooltip(edge).splitlines()[0] == text


def test_a_network(parse):
    [main] = explain(parse((NETWORKS / "tiny_cnn.mlir").read_text())).functions
    svg = draw(main)
    assert len(shapes(svg, "node")) == len(main.dispatches) > 1
    assert len(svg.findall(".//{*}g[@class='edge']")) == len(main.splits) > 1
