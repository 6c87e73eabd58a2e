"""The page, as a user meets it in Chromium."""

from dataclasses import replace
from pathlib import Path

import pytest
from made_up_reports import (
    AWKWARD_TEXTS,
    all_saying,
    chain,
    diamond,
    dispatch,
    function,
    program,
    split,
)

from iree_dispatch_py import explain
from iree_dispatch_py.report.page import render_page

pytestmark = pytest.mark.upstream
NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. The test fails if the page has an error or loads anything else."""
    file, errors, requests = tmp_path / "report.html", [], set()
    page = browser.new_page(viewport={"width": 1400, "height": 800})
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message))
    page.on("request", lambda request: requests.add(request.url))

    def open_report(*functions, address=""):
        file.write_text(render_page(functions), encoding="utf-8")
        page.goto(file.as_uri() + address)
        return page

    yield open_report
    page.close()
    assert (errors, requests) == ([], {file.as_uri()})


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def heading(page):
    return page.text_content("#details h3")


def listed(page):
    """What each result shows last: for a split, its two ends."""
    return texts(page, "#results .result > :last-child")


def row(page, number):
    return page.locator(f"[data-dispatch='{number}']")


def in_view(locator):
    return 0 < locator.bounding_box()["y"] < locator.page.viewport_size["height"]


def edge_ends(page, index):
    """The dispatches beside which an edge's line starts and ends on the screen."""
    return page.locator(f"[data-split='{index}'] .line").evaluate(
        """(line) => [0, line.getTotalLength()].map((length) => {
            const {x, y} = line.getPointAtLength(length).matrixTransform(line.getScreenCTM());
            const row = document.elementFromPoint(x + 20, y).closest(".dispatch");
            return Number(row.dataset.dispatch);
        })"""
    )


def test_it_opens_on_the_summary_and_the_costliest_splits(show):
    page = show(diamond())
    assert texts(page, "#totals > *") == [
        "policy classic",
        "4 dispatches",
        "4 splits",
        "at least 3.0 MiB moved",
        "1 split of unknown size",
    ]
    assert texts(page, ".rule > *") == [
        *("multiple-users", "2", "3.0 MiB"),
        *("reshape-between", "1", "2.0 KiB"),
        *("input-producer", "1", "unknown size"),
    ]
    assert listed(page) == ["#7 → #5", "#2 → #0", "#7 → #2", "#5 → #0"]
    assert texts(page, ".dispatch .number") == ["#7", "#2", "#5", "#0"]


def test_a_dispatch_leads_to_its_ops_ir_and_splits(show):
    page = show(diamond())
    row(page, 7).click()
    assert texts(page, "#details dd") == ["64 B", "128 B"]
    assert texts(page, ".card.op .head") == ["linalg.matmulrootrule-0", "linalg.addrule-1"]
    assert texts(page, ".card.op p") == ["why linalg.matmul is in 7", "why linalg.add is in 7"]
    assert texts(page, "#details pre") == [diamond().dispatches[0].ir]
    page.locator("#details .result").last.click()
    assert heading(page) == "Split #7 → #2"


def test_an_edge_leads_to_its_rule_reason_particulars_and_hints(show):
    page = show(diamond())
    box = page.locator("[data-split='0'] .line").evaluate("(e) => e.getBoundingClientRect()")
    page.mouse.click(box["x"], box["y"] + box["height"] / 2)
    assert texts(page, ".verdict .card > *") == ["multiple-users", "why 7 is apart from 5"]
    assert texts(page, "#details dd") == [
        "tensor<3145728xi8>",
        "3.0 MiB (3,145,728 bytes)",
        "tensor.expand_shape → tensor.cast",
    ]
    assert texts(page, ".hint code") == ["--policy=iree-3.14 and the options {aggressive-fusion}"]
    assert "second-rulea second reason" in texts(page, ".card")
    page.locator(".end button").last.click()
    assert heading(page) == "Dispatch #5"


def test_edges_join_the_rows_of_their_ends_even_against_program_order(show):
    forwards = diamond()
    page = show(forwards, replace(forwards, dispatches=forwards.dispatches[::-1]))
    for index in (0, 1):
        page.select_option("#function", index=index)
        for edge, ends in enumerate([[7, 5], [2, 0], [7, 2], [5, 0]]):
            page.locator("#results .result").nth(edge).click()
            assert edge_ends(page, edge) == ends


def test_edges_of_different_producers_do_not_share_a_lane(show):
    each = tuple(dispatch(number, "op") for number in range(6))
    page = show(function("f", each, tuple(split(each[i], each[i + 3], "r", 8) for i in range(3))))
    lanes = page.locator(".edge .line").evaluate_all("(all) => all.map((e) => e.getBBox().x)")
    assert len(set(lanes)) == 3


def test_unknown_sizes_are_not_numbers(show):
    page = show(diamond())
    assert page.locator(".edge:has(.unknown)").get_attribute("data-split") == "3"
    row(page, 0).locator(".number").click()
    assert texts(page, "#details dd") == ["unknown size", "unknown size"]
    row(page, 0).get_by_text("unknown").click()
    assert texts(page, "#details dd") == ["tensor<?xi8>", "unknown size"]


def test_a_total_says_what_it_leaves_out(show):
    a, b = dispatch(0, "a"), dispatch(1, "b")
    known, unknown = split(a, b, "r", 8), split(a, b, "r", None)
    page = show(function("f", (a, b), (known, unknown)), function("g", (a, b), (unknown,)))
    assert texts(page, ".rule .size") == ["8 B+ 1 unknown"]
    page.select_option("#function", index=1)
    assert "moved" not in page.text_content("#totals")


def test_search(show):
    page = show(diamond())
    splits_dispatches_and_outside = {
        "SOFTMAX": "2 1 0",
        "linalg.add": "0 1 0",
        "net.py:5:": "2 1 0",
        "reshape-between": "1 0 0",
        "multiple-users transpose": "1 0 0",
        '"the IR of 7"': "0 1 0",
        "fill": "0 0 1",
        "7": "2 1 0",
        "#0": "2 1 0",
        "9": "0 0 0",
        ".*": "0 0 0",
        "": "4 4 1",
    }
    for query, counts in splits_dispatches_and_outside.items():
        page.fill("#search", query)
        assert texts(page, "#tabs small") == counts.split(), query
    page.fill("#search", "fill")
    page.click("#results .result")
    assert texts(page, ".card.op p") == ["why the fill is outside"]


def test_a_rule_or_a_hint_narrows_the_splits(show):
    page = show(diamond())
    page.click(".rule:has-text('multiple-users')")
    assert listed(page) == ["#7 → #5", "#7 → #2"]
    assert texts(page, ".dispatch.faded .number") == ["#0"]
    page.click(".rule:has-text('multiple-users')")
    assert len(listed(page)) == 4
    page.click(".hint:has-text('1 split fuses')")
    assert listed(page) == ["#7 → #5"]


def test_keys(show):
    page = show(diamond())
    steps = [
        ("j", "Dispatch #7"),
        ("k", "Dispatch #7"),
        ("l", "Split #7 → #5"),
        ("l", "Dispatch #5"),
        ("k", "Dispatch #2"),
        ("h", "Split #7 → #2"),
        ("n", "Split #5 → #0"),
        ("p p", "Split #2 → #0"),
        ("Escape", "@diamond"),
        ("/ l i n a l g . t Enter", "Split #7 → #5"),
        ("ArrowDown", "Split #5 → #0"),
        ("/ 2 Enter", "Dispatch #2"),
        ("Tab ArrowDown", "Dispatch #5"),
    ]
    for keys, expected in steps:
        for key in keys.split():
            page.keyboard.press(key)
        assert heading(page) == expected, keys


def test_the_address_holds_the_selection(show):
    page = show(chain(3), diamond(), address="#function=1&dispatch=5")
    assert heading(page) == "Dispatch #5"
    page.locator("#results .result").first.click()
    page.reload()
    assert heading(page) == "Split #7 → #5"
    page.go_back()
    page.wait_for_selector("h3:text-is('Dispatch #5')")


def test_an_address_from_another_report_selects_nothing(show):
    assert heading(show(diamond(), address="#function=4&split=99&dispatch=x")) == "@diamond"


def test_a_report_with_no_functions(show):
    assert show().inner_text("body") == "Dispatch report\n\nThis report has no functions."


def test_a_function_with_no_dispatches(show):
    page = show(diamond(), function("bare"))
    assert texts(page, "option") == ["@diamond (4)", "@bare (0)"]
    row(page, 7).click()
    page.select_option("#function", index=1)
    page.keyboard.type("jkhlnp")
    assert heading(page) == "@bare"
    assert page.inner_text("#graph") == "This function has no dispatches."
    assert texts(page, ".rule, .result") == []


def test_a_long_function_is_drawn_only_where_it_is_seen(show):
    page = show(chain(3000))
    assert page.locator("body *").count() < 1000
    page.click("#overview")
    assert in_view(row(page, 1500))
    assert page.locator("[data-split='0']").count() == 1
    page.locator("#results .result").first.click()
    assert in_view(row(page, 2999))
    page.locator("#results").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    assert in_view(page.get_by_text("#2998 → #2999", exact=True))
    assert page.locator("body *").count() < 1000


def test_a_wide_function_leaves_room_for_its_rows(show):
    *producers, last = each = tuple(dispatch(number, "op") for number in range(300))
    page = show(function("f", each, tuple(split(p, last, "r", 8) for p in producers)))
    assert row(page, 0).bounding_box()["width"] > page.locator("#graph").bounding_box()["width"] / 2


def test_text_stays_text(show):
    cases = [*AWKWARD_TEXTS.values(), "__proto__", "\0\r\u2028\x1b"]
    page = show(*map(all_saying, cases))
    for index, text in enumerate(cases):
        page.select_option("#function", index=index)
        assert heading(page) == f"@{text}"
        row(page, 0).locator(".number").click()
        shown = ".rule .name, .lines b, .card.op b, .card .tag, .card p, .card .where, pre"
        assert texts(page, shown) == [text] * 8
        row(page, 1).locator(".chip").click()
        assert texts(page, ".card .tag, .card p, .card .where, .end b, dd code, pre") == [text] * 11
        assert page.locator("#leak").count() == 0


def test_a_network(show, parse):
    [main] = explain(parse((NETWORKS / "tiny_transformer.mlir").read_text())).functions
    costliest = main.splits[0]
    page = show(main)
    page.keyboard.press("n")
    assert texts(page, ".verdict .card > *") == [costliest.rule, costliest.reason]
    page.keyboard.press("l")
    [consumer] = (each for each in main.dispatches if each.id == costliest.consumer.dispatch)
    assert texts(page, "pre") == [consumer.ir]


def test_a_row_names_the_arithmetic_of_its_ops(show, parse):
    module = parse("""
        func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
          %0 = linalg.map ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) (%a: f32, %out: f32) {
            %two = arith.constant 2.0 : f32
            %b = arith.mulf %a, %a : f32
            %c = arith.mulf %b, %two : f32
            %d = math.exp %c : f32
            linalg.yield %d : f32
          }
          return %0 : tensor<4xf32>
        }""")
    assert texts(show(*explain(module).functions), ".arithmetic") == ["mulf exp"]
