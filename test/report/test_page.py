"""The page, as a user meets it in Chromium."""

from dataclasses import replace
from pathlib import Path

import pytest
from made_up_reports import (
    AWKWARD_TEXTS,
    COPY,
    MATMUL,
    NO_GAIN,
    PACK,
    SOFTMAX,
    all_saying,
    chain,
    diagnosed,
    diamond,
    dispatch,
    function,
    launch,
    layers,
    split,
)

from iree_dispatch_py import explain
from iree_dispatch_py.report.document import Report
from iree_dispatch_py.report.model import Kernel, KernelOp, Trial

pytestmark = pytest.mark.upstream
NETWORKS = Path(__file__).parents[2] / "examples" / "networks"
TIMES = "\N{MULTIPLICATION SIGN}"
THRICE = f"3 {TIMES} 1.0 KiB"
WON = {"speedup": 2.6, "interval": (2.5, 2.7), "baseline_stayed": False}


@pytest.fixture
def model(show):
    """The page of a profiled model."""
    functions, kernels = layers()
    return show(*functions, kernels=kernels)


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


def kernel_names(page):
    return page.locator(".kernel-name").evaluate_all("(all) => all.map((name) => name.title)")


def counts(page):
    return " ".join(texts(page, "#tabs small"))


def go_back(page):
    page.evaluate("new Promise((done) => (addEventListener('popstate', done), history.back()))")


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
        "over 3.0 MiB moved",
    ]
    assert texts(page, ".rule > *") == [
        *("multiple-users", "2", "3.0 MiB"),
        *("reshape-between", "1", "2.0 KiB"),
        *("input-producer", "1", "unknown size"),
    ]
    assert listed(page) == [
        "group 7 → group 5",
        "group 2 → group 0",
        "group 7 → group 2",
        "group 5 → group 0",
    ]
    assert texts(page, ".dispatch .number") == ["group 7", "group 2", "group 5", "group 0"]


def test_a_dispatch_leads_to_its_ops_ir_and_splits(show):
    page = show(diamond())
    row(page, 7).click()
    assert texts(page, "#details dd") == ["64 B", "128 B"]
    assert texts(page, ".card.op .head") == ["linalg.matmulrootrule-0", "linalg.addrule-1"]
    assert texts(page, ".card.op p") == ["why linalg.matmul is in 7", "why linalg.add is in 7"]
    assert texts(page, "#details pre") == [diamond().dispatches[0].ir]
    page.locator("#details .result").last.click()
    assert heading(page) == "Split group 7 → group 2"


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
    assert page.locator(".copy").count() == 0
    assert "second-rulea second reason" in texts(page, ".card")
    page.locator(".end .number").last.click()
    assert heading(page) == "group 5"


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
    assert texts(page, "#rules .size") == ["over 8 B"]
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
        "9": "0 0 1",
        "#9": "0 0 0",
        "second-rule": "1 0 0",
        ".*": "0 0 0",
        "": "4 4 1",
    }
    for query, expected in splits_dispatches_and_outside.items():
        page.fill("#search", query)
        assert counts(page) == expected, query
    page.fill("#search", "fill")
    page.click("#results .result")
    assert texts(page, ".card.op p") == ["why the fill is outside"]


def test_a_rule_or_a_hint_narrows_the_splits(show):
    page = show(diamond())
    page.click(".rule:has-text('multiple-users')")
    assert listed(page) == ["group 7 → group 5", "group 7 → group 2"]
    assert texts(page, ".dispatch.faded .number") == ["group 0"]
    page.click(".rule:has-text('multiple-users')")
    assert len(listed(page)) == 4
    page.click(".hint .link")
    assert listed(page) == ["group 7 → group 5"]


def test_keys(show):
    page = show(diamond())
    steps = [
        ("j", "group 7"),
        ("k", "group 7"),
        ("l", "Split group 7 → group 5"),
        ("l", "group 5"),
        ("k", "group 2"),
        ("h", "Split group 7 → group 2"),
        ("n", "Split group 5 → group 0"),
        ("p p", "Split group 2 → group 0"),
        ("Escape", "@diamond"),
        ("/ l i n a l g . t Enter", "Split group 7 → group 5"),
        ("ArrowDown", "Split group 5 → group 0"),
        ("/ # 2 Enter", "group 2"),
        ("Tab ArrowDown", "group 5"),
    ]
    for keys, expected in steps:
        for key in keys.split():
            page.keyboard.press(key)
        assert heading(page) == expected, keys


def test_the_address_holds_the_selection(show):
    page = show(chain(3), diamond(), address="#function=1&dispatch=5")
    assert heading(page) == "group 5"
    page.click("#tabs :text('Splits')")
    page.locator("#results .result").first.click()
    page.reload()
    assert heading(page) == "Split group 7 → group 5"
    go_back(page)
    assert heading(page) == "group 5"


def test_the_address_holds_the_search_the_filter_the_tab_and_the_order(model):
    model.click("th.by-calls button")
    model.click("#tabs :text('Splits')")
    model.click(".rule:has-text('within')")
    model.fill("#search", "layer.1 #2")
    model.click("#tabs :text('Dispatches')")
    model.reload()
    assert model.input_value("#search") == "layer.1 #2"
    assert texts(model, ".filter code") == ["within"]
    assert texts(model, "#results .result > :nth-child(2)") == ["dispatch_2"]
    model.click("#tabs :text('Kernels')")
    assert texts(model, "th[aria-sort]") == ["Calls"]


def test_back_undoes_an_edge_followed_a_run_of_steps_and_a_search(show):
    page = show(diamond())
    page.keyboard.type("jjjhh")
    page.keyboard.type("/add")
    go_back(page)
    assert (heading(page), page.input_value("#search")) == ("group 7", "")
    for expected in ("Split group 7 → group 5", "group 5", "@diamond"):
        go_back(page)
        assert heading(page) == expected


def test_a_dead_link_says_so_and_selects_nothing(show):
    page = show(diamond())
    for address, missing in {
        "function=4&split=0": "function 4",
        "split=99&dispatch=x&sort=constructor&tab=kernel": "dispatch x and split 99",
        "kernel=<b>&rule=gone": "kernel <b> and rule gone",
    }.items():
        page.goto(f"{page.url.partition('#')[0]}#{address}")
        page.wait_for_selector(f"#dead-link:has-text('The link names {missing}, which')")
        assert heading(page) == "@diamond"
    row(page, 7).click()
    assert not page.is_visible("#dead-link")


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
    page.locator("#graph").evaluate("(rows) => rows.scrollTo(0, rows.scrollHeight / 2 - 200)")
    assert in_view(row(page, 1500))
    assert page.locator("[data-split='0']").count() == 1
    page.locator("#results .result").last.click()
    assert in_view(row(page, 2999))
    page.click("#tabs :text('Dispatches')")
    page.locator("#results").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    assert in_view(page.locator("#results").get_by_text("group 2999", exact=True))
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
    report = explain(parse((NETWORKS / "tiny_transformer.mlir").read_text()))
    [main] = report.functions
    costliest = main.splits[0]
    page = show(main, kernels=report.kernels, address="#split=0")
    assert texts(page, ".verdict .card > *") == [costliest.rule, costliest.reason]
    page.keyboard.press("l")
    [consumer] = (each for each in main.dispatches if each.id == costliest.consumer.dispatch)
    assert texts(page, "pre") == [consumer.ir]


def test_a_row_names_the_arithmetic_of_ops_that_have_no_kind(show):
    ir = "%0 = arith.constant 2.0\n  %1 = arith.mulf %a\n  %2 = arith.mulf %1\n  %3 = math.exp %2"
    page = show(function("f", (replace(dispatch(0, "linalg.generic"), ir=ir),)))
    assert texts(page, ".arithmetic") == ["mulf exp"]


def test_a_report_of_the_first_release_opens_on_its_splits(show):
    report = Report.from_json((Path(__file__).parent / "stored" / "report_v1.json").read_text())
    page = show(*report.functions)
    assert page.text_content("#tabs [aria-pressed=true]").startswith("Splits")
    assert "Kernels" not in page.text_content("#tabs")
    page.keyboard.press("n")
    assert page.is_visible(".verdict")


def test_a_stored_profile_opens_on_its_kernels(show):
    text = (Path(__file__).parent / "stored" / "report_v1_profiled.json").read_text()
    page = show(report=Report.from_json(text))
    assert texts(page, ".kernel-name b") == ["dispatch_0"]
    assert "This report has no advice" in page.inner_text("#details")


def test_without_kernels_it_opens_on_the_function_with_the_most_dispatches(show):
    assert heading(show(chain(2), diamond(), chain(3))) == "@diamond"


def test_it_opens_on_the_slowest_kernels_and_the_function_that_launches_them(model):
    assert texts(model, "option:checked") == ["@main (6)"]
    assert model.inner_text("#ranking").startswith("The kernels take 10.00 ms in one call.")
    assert kernel_names(model) == [SOFTMAX, MATMUL, COPY, PACK]
    assert texts(model, "th") == ["Kernel", "Time", "Share", "Calls", "GFLOP/s", "GB/s", "Of limit"]
    figures = "td:not(:first-child)"
    matmul = ["2.00 ms", "20.0%", "3", "6.00", "1.50", "?"]
    assert texts(model, f"tr:nth-child(2) {figures}") == matmul
    assert texts(model, f"tr:nth-child(4) {figures}") == ["not run", "0.0%", "9", "", "", ""]
    assert texts(model, "tr:nth-child(3) .about > *") == ["/Concat", "copying-pass"]


def test_it_leads_with_the_step_that_concerns_the_most_time(show):
    page = show(report=diagnosed(model="net.onnx", call_seconds=0.0125))
    assert (page.title(), texts(page, "h1")) == ("net.onnx: dispatch report", ["net.onnx"])
    assert "10.00 ms in kernels and 2.50 ms outside them" in page.inner_text("#ranking")
    assert texts(page, ".remedy > p") == [
        "Try iree-dispatch-tune. That concerns 2 kernels, with 64% of a call.",
        "Build with --optimize. That concerns 1 kernel, with 16% of a call.",
    ]
    assert texts(page, ".copyable code") == ["iree-dispatch-tune", "--optimize"]
    page.click(".concerned :text-is('dispatch_1')")
    assert (heading(page), texts(page, ".full-name")) == ("dispatch_1", [MATMUL])
    [cause] = texts(page, ".chosen .cause")
    assert "data tiling is off" in cause
    assert texts(page, ".step > p") == [f"{cause} Build with --optimize."]
    assert texts(page, ".chosen .by-limit") == ["15%"]


def test_a_page_where_tuning_won(show):
    kept, left_out = (Trial("<b>packed</b>", 2.5), Trial("tiles", 1.04)), (Trial("O3", 0.98),)
    report = diagnosed(tuning=replace(NO_GAIN, kept=kept, left_out=left_out, **WON))
    kernels = (
        replace(k, baseline_seconds=0.009 if k.name == MATMUL else None) for k in report.kernels
    )
    page = show(report=Report.from_json(replace(report, kernels=tuple(kernels)).to_json()))
    assert texts(page, ".tuning") == [
        "Tuning made it 2.60 times as quick (2.50 to 2.70 with 95% confidence), at 10.00 ms a call."
    ]
    assert texts(page, "#details h2") == ["Kept", "Tried and left out"]
    assert [text.replace(TIMES, " ") for text in texts(page, ".trial")] == [
        "2.50 <b>packed</b>",
        "1.040 tiles",
        "0.980 O3",
    ]
    assert texts(page, "th")[:3] == ["Kernel", "Before", "After"]
    assert texts(page, "tr:nth-child(2) td")[1:3] == ["9.00 ms", "2.00 ms"]
    assert texts(page, "tr:nth-child(1) td")[1:3] == ["", "6.00 ms"]
    assert page.locator(".copyable").count() == 0  # The search was finished.


def test_a_page_where_the_baseline_stayed(show):
    page = show(report=diagnosed(tuning=replace(NO_GAIN, finished=False)))
    assert "so it stays, at 10.00 ms a call. The search was cut short." in page.inner_text(
        ".tuning"
    )
    assert "resumes the search" in page.inner_text(".step")


def test_going_back_restores_the_place_in_the_list_and_the_focus(show):
    kernels = tuple(Kernel(f"f_dispatch_{n}", 1, 1, 1, 1 / (n + 1)) for n in range(80))
    page = show(diamond(), kernels=kernels)
    page.click(".kernel:has-text('dispatch_60')")
    scrolled = page.locator("#kernels").evaluate("(list) => (list.scrollTop += 100)")
    page.keyboard.type("/add")
    go_back(page)
    assert page.locator("#kernels").evaluate("(list) => list.scrollTop") == scrolled
    page.keyboard.press("Escape")
    page.click(".kernel:has-text('dispatch_60')")
    page.click("#tabs :text('Splits')")
    go_back(page)
    page.keyboard.press("ArrowDown")
    assert heading(page) == "dispatch_61"


def test_without_a_profile_it_says_that_it_estimates(show):
    functions, kernels = layers()
    kernels = tuple(replace(kernel, seconds=None) for kernel in kernels)
    page = show(*functions, diamond(), kernels=kernels, assumed_size=77)
    assert page.inner_text("#ranking").startswith("Estimated")
    assert "each dynamic size of an input as 77" in page.inner_text("#totals")
    assert kernel_names(page) == [MATMUL, SOFTMAX, COPY, PACK]
    first = texts(page, "tr:first-child td:not(:first-child)")
    assert first == ["~600.0 us", "60.0%", "3", "4.0 M", "976.6 KiB"]


def test_the_kernels_sort_by_each_column(model):
    for column, expected in [
        ("calls", [PACK, SOFTMAX, MATMUL, COPY]),
        ("bytes", [COPY, MATMUL, SOFTMAX, PACK]),
        ("bytes", [SOFTMAX, MATMUL, COPY, PACK]),
        ("flops", [MATMUL, SOFTMAX, COPY, PACK]),
        ("name", [MATMUL, SOFTMAX, COPY, PACK]),
        ("name", [PACK, COPY, SOFTMAX, MATMUL]),
    ]:
        model.click(f"th.by-{column} button")
        assert kernel_names(model) == expected, column
    model.keyboard.type("jj")
    assert heading(model) == "dispatch_10"


def test_a_kernel_leads_to_its_nodes_splits_and_dispatches(model):
    model.click(f"[title='{SOFTMAX}']")
    assert texts(model, "section > .nodes") == [f"/layer.{i}/Softmax" for i in range(3)]
    assert texts(model, "#details .result > :nth-child(2)") == [THRICE, "2.0 KiB"]
    assert texts(model, ".card.op > *") == [
        "softmaxrootroot",
        "why",
        "/layer.0/Softmax",
        "src/net.py:1:1",
    ]
    model.click("#details .number:text-is('3')")
    assert heading(model) == "dispatch_2, call 3 of 3"
    model.click(".to-graph")
    assert texts(model, "[data-dispatch='5'].chosen .number") == ["dispatch_2"]


def test_a_kernel_leads_into_another_function(model):
    model.click(f"[title='{PACK}']")
    model.click("#details .number:text-is('9')")
    model.reload()
    assert heading(model) == "dispatch_0, call 9 of 9"
    assert texts(model, "option:checked") == ["@setup (9)"]


def test_a_kernel_of_another_pass_names_the_pass_and_its_source(model):
    model.click(f"[title='{COPY}']")
    assert texts(model, ".made-by code") == ["copying-pass"]
    assert texts(model, ".card.op > *") == ["tensor.concat", "/Concat", "src/net.py:40:1"]


def test_repeats_show_once_ranked_by_their_total(model):
    model.click("#tabs :text('Splits')")
    assert texts(model, "#results .result > :nth-child(2)") == [THRICE, "2.0 KiB"]
    model.keyboard.press("n")
    model.click(".repeats :text('3')")
    assert heading(model) == "Split dispatch_1 → dispatch_2"
    assert texts(model, ".end .number") == [f"dispatch_{n}, call 3 of 3" for n in (1, 2)]
    assert texts(model, ".result.chosen .name") == ["within"]


def test_a_split_says_what_was_tried_and_which_pass_could_help(model):
    model.click("#tabs :text('Splits')")
    model.keyboard.type("nn")
    assert texts(model, ".other-pass code") == ["their-pass", "--their-flag"]
    assert not model.is_visible(".tried p")
    model.click(".tried summary")
    assert model.inner_text(".tried p") == "one, two"


def test_an_entry_says_how_far_it_reaches_and_a_missing_one_says_why(show):
    a, b = dispatch(0, "a"), dispatch(1, "b")
    risky = replace(split(a, b, "r", 8), reversal="[[entry]]", caveat="It is slower.")
    wide = replace(split(a, b, "w", 4), reversal="[[entry]]", reversal_places=2)
    none = replace(split(a, b, "s", 1), caveat="No.")
    page = show(function("f", (a, b), (risky, risky, wide, wide, none)))
    page.keyboard.press("n")
    assert "them at only 1 of the 2 places. It is slower." in page.inner_text(".risky")
    page.keyboard.press("n")
    assert "fuses them at 2 places." in page.inner_text(".reversal")
    page.keyboard.press("n")
    assert texts(page, ".no-entry, .reversal") == ["No."]


def test_a_dynamic_split_shows_its_estimate_as_one(show):
    a, b = dispatch(0, "a"), dispatch(1, "b")
    page = show(function("f", (a, b), (replace(split(a, b, "r", None), estimated_bytes=4096),)))
    assert texts(page, ".result > :nth-child(2), .chip") == ["~4.0 KiB"] * 2
    assert texts(page, "#totals b, #rules .size") == ["classic", "~4.0 KiB", "~4.0 KiB"]


def test_search_finds_kernels_and_nodes(model):
    kernels_splits_dispatches_and_outside = {
        "dispatch_2_soft": "1 4 3 0",
        "copying-pass": "1 0 0 0",
        "net.py:40": "1 0 0 0",
        "dispatch_1": "1 4 3 0",
        "3072": "1 0 0 0",
        "/layer.2/matmul": "1 0 1 0",
    }
    for query, expected in kernels_splits_dispatches_and_outside.items():
        model.fill("#search", query)
        assert counts(model) == expected, query
    assert model.text_content(".origin").startswith("/layer.2/MatMul")


def test_a_line_is_found_whole_and_the_graph_moves_to_it(show):
    page = show(replace(chain(210), splits=()))
    for query in ("net.py:20", "net.py:20:", "src/net.py:20:0", ":20"):
        page.fill("#search", query)
        assert texts(page, "#results .result > :nth-child(2)") == ["group 20"], query
    page.fill("#search", "net.py:200")
    assert in_view(row(page, 200))


def test_a_node_whose_name_looks_like_a_line_is_found(show):
    page = show(function("f", (launch(0, None, "", "input:1"), launch(1, None, "", "input:12"))))
    page.fill("#search", "input:1")
    assert texts(page, "#results .result > :nth-child(2)") == ["group 0"]


def test_a_search_says_where_its_matches_are_hidden(show):
    page = show(diamond(), chain(2))
    page.click(".rule:has-text('reshape-between')")
    page.fill("#search", "transpose")
    assert "Nothing matches" not in page.inner_text("#results")
    page.click("#narrowing :text('3 matches without the filter')")
    assert counts(page) == "2 1 0"
    page.fill("#search", "skip")
    assert "Nothing matches" not in page.inner_text("#results")
    page.click("#narrowing :text('1 match in @chain')")
    assert listed(page) == ["group 0 → group 1"]
    page.fill("#search", "nowhere")
    assert page.inner_text("#results") == "Nothing matches."


def test_escape_leaves_the_search_box(show):
    page = show(diamond())
    for typed in ("", "add"):
        page.keyboard.type(f"/{typed}")
        page.keyboard.press("Escape")
        page.keyboard.press("j")
        assert page.input_value("#search") == ""
    assert heading(page) == "group 2"


def test_rows_show_their_hints_and_a_click_brings_back_the_list_of_them(model):
    model.click("#tabs :text('Splits')")
    assert texts(model, ".result:has(.fusable) .name") == ["within"]
    assert texts(model, ".dispatch:has(.hinted) .number") == ["dispatch_2"] * 3
    row(model, 1).locator(".number").click()
    model.click("#summary")
    assert texts(model, ".hint > p") == ["Fuses 3 splits, 3.0 KiB in all"]
    assert "not compiled" in model.text_content(".hint")


def test_flags_are_copied_by_a_click(model):
    model.click("#tabs :text('Splits')")
    model.click(".hint .copy")
    model.wait_for_selector(".copy:text('Copied')")
    model.focus("#search")
    model.keyboard.press("ControlOrMeta+v")
    assert model.input_value("#search") == "--fuse-more --and-more"


def test_the_entry_that_reverses_a_split_or_a_fusion_is_copied_as_it_is(show):
    fuse, part = '[[fuse]]\nfrom = "tensor<4xf32>"\n', "[[split]]\n  # </script> &amp;\n"
    a, b = dispatch(0, "root", "joined"), dispatch(1, "b")
    a = replace(a, ops=(a.root, replace(a.ops[1], reversal=part)))
    page = show(function("f", (a, b), (replace(split(a, b, "r", 8), reversal=fuse),)))
    page.evaluate(
        "addEventListener('paste', (e) => (window.pasted = e.clipboardData.getData('text')))"
    )

    def copied():
        page.locator(".reversal .copy").click()
        page.wait_for_selector(".copy:text('Copied')")
        page.keyboard.press("ControlOrMeta+v")
        return page.evaluate("pasted")

    page.keyboard.press("n")
    assert copied() == fuse
    page.keyboard.press("h")
    page.click(".card.op:has-text('joined') summary")
    assert copied() == part


def test_a_dynamic_kernel_has_a_time_and_no_rates(show):
    page = show(diamond(), kernels=(Kernel("k", 1, 8, 8, 0.5, dynamic=True),))
    assert texts(page, "td:not(:first-child)") == ["500.00 ms", "100.0%", "1", "?", "?", "?"]


def test_the_neighbours_of_a_dispatch_come_before_its_ir(show):
    a, b, c = dispatch(0, "a"), replace(dispatch(1, "b"), ir="line\n" * 200), dispatch(2, "c")
    splits = split(a, b, "r", 8), split(b, c, "r", 8)
    page = show(function("f", (a, b, c), splits), address="#dispatch=1")
    assert [in_view(each) for each in page.locator("#details .result").all()] == [True, True]


@pytest.mark.parametrize("width", [700, 900, 1280])
def test_nothing_is_cut_off(show, width):
    report = diagnosed(model="a_model_with_a_long_name.onnx")
    setup, main = report.functions
    splits = tuple(replace(each, reversal=f"producer = {'long ' * 40}") for each in main.splits)
    long = replace(report.kernels[0], name=f"main_dispatch_7_{'1536x' * 30}_f32")
    functions, kernels = (setup, replace(main, splits=splits)), (*report.kernels, long)
    model = show(report=replace(report, functions=functions, kernels=kernels))
    model.set_viewport_size({"width": width, "height": 720})
    for tab in ("Kernels", "Splits"):
        model.click(f"#tabs :text('{tab}')")
        model.keyboard.press("n")
        outside = model.locator(
            "header > *, footer > *, #bar *, th, #graph, #details, #details *"
        ).evaluate_all(
            "(all) => all.filter((e) => e.getBoundingClientRect().right > innerWidth).length"
        )
        whole = "html, footer, #kernels, #details, .kernel-name, .cause, .copyable code"
        clipped = model.locator(whole).evaluate_all(
            "(all) => all.filter((e) => e.scrollWidth > e.clientWidth).length"
        )
        assert (outside, clipped) == (0, 0), tab


def test_the_text_of_kernels_stays_text(show):
    cases = [*AWKWARD_TEXTS.values(), "__proto__"]
    kernels = [Kernel(t, 1, 1, 1, None, 1.0, (KernelOp(t, t, t, (t,)),), t) for t in cases]
    page = show(diamond(), kernels=tuple(kernels))
    for text in cases:
        page.keyboard.press("n")
        assert texts(page, ".chosen .about > *, h3, .made-by code, .nodes, .card b") == [text] * 7
    assert page.locator("#leak").count() == 0
