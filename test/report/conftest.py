"""Opens a report's page in Chromium."""

import pytest
from made_up_reports import program

from iree_dispatch_py.report.document import Report

OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS).new_page()


@pytest.fixture
def show(page, tmp_path):
    """Opens a report. The test fails if the page has an error or loads anything else."""
    file, errors, requests = tmp_path / "report.html", [], set()
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: errors.append(message),
        "request": lambda request: requests.add(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    page.set_viewport_size({"width": 1400, "height": 800})

    def open_report(*functions, address="", report=None, **more):
        file.write_text((report or Report(functions, **more)).to_html(), encoding="utf-8")
        page.goto(file.as_uri() + address)
        return page

    yield open_report
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert (errors, requests) == ([], {file.as_uri()})
