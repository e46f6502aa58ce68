"""`hdrlint report`, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

ODD_NAME = "<img src=x onerror=alert(1)>\"'[bold].c"
ODD_CODE = "// </script><script>alert(1)</script><!-- $data"
PROJECT = {
    "app/main.c": '#include "../lib/cart.h"\n#include "../lib/spare.h"\nint main(void) '
    "{ return total(); }\n",
    f"app/{ODD_NAME}": f"#include <stdio.h> {ODD_CODE}\nint odd;\n",
    "lib/cart.h": "#pragma once\nint total(void);\n",
    "lib/spare.h": "int spare(void);\n",
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(tree, browser):
    """The project's report. Any error, dialog or request fails the test."""
    assert tree.write(PROJECT).run("report").code == 0
    address = (tree.root / "hdrlint-report.html").as_uri()
    page = browser.new_page()
    events = []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda what: events.append(what))
    page.on("request", lambda request: request.url == address or events.append(request))
    page.goto(address)
    yield page
    page.close()
    assert not events


def test_findings_are_filtered(page):
    cards = page.locator("article:visible")
    expect(cards).to_have_count(3)
    page.get_by_role("button", name="unused-include").click()
    expect(cards).to_have_count(2)
    page.get_by_label("Filter by file or message").fill("main.c")
    expect(cards.locator("mark")).to_have_text(['#include "../lib/spare.h"'])
    page.get_by_label("Fix", exact=True).select_option("none")
    expect(cards).to_have_count(0)


def test_the_treemap_leads_to_a_file_and_its_includers(page):
    page.get_by_role("link", name="Cost").click()
    page.get_by_role("button", name="lib/:").click(position={"x": 8, "y": 8})
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_role("button", name="lib/cart.h").click()
    expect(page.get_by_role("heading", name="Included by (1)")).to_be_visible()
    page.get_by_role("link", name="app/main.c:1").click()
    expect(page.get_by_role("heading", name="Includes (2)")).to_be_visible()


def test_the_keyboard_reaches_a_cell_of_the_matrix(page):
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".matrix")).to_be_visible()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="app → lib")).to_be_visible()
    expect(page.locator("li:visible")).to_have_count(2)


def test_light_and_dark(page):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.get_by_role("button", name="Light / dark").click()
    assert background() == light


def test_markup_in_names_and_source_stays_text(page):
    expect(page.locator("article").first).to_contain_text(ODD_CODE)
    for view in ("Cost", "Files", "Findings"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("section:visible")).to_contain_text(ODD_NAME)
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
