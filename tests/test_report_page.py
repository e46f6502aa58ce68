"""`hdrlint report`, in headless Chromium."""

import json
import re
import shutil

import pytest
from conftest import needs_gcc
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 390, "height": 700}
ODD_NAME = "<img src=x onerror=alert(1)>\"'[bold]#?&%41 `é.c"
ODD_CODE = "// </script><script>alert(1)</script><!-- $data"
PROJECT = {
    "app/main.c": '#include "../lib/cart.h"\n#include "../lib/spare.h"\nint main(void) '
    "{ return total(); }\n",
    f"app/{ODD_NAME}": f"#include <stdio.h> {ODD_CODE}\nint odd;\n",
    "lib/cart.h": "#pragma once\nint total(void);\n",
    "lib/spare.h": "int spare(void);\n",
}
# Its sources reach `queue.h` through `all.h`, and should name `compat.h`, which exports it.
LAYERED = {
    "all.h": '#pragma once\n#include "compat.h"\n#include <stdio.h>\n#include <string.h>\n'
    "struct all { FILE *log; struct queue jobs; };\n",
    "compat.h": '#pragma once\n#include "compat/queue.h" // IWYU pragma: export\n',
    "compat/queue.h": '// IWYU pragma: private, include "compat.h"\n#pragma once\n'
    "struct queue { int length; };\n",
    "resize.c": '#include "all.h"\nstruct all all;\nstruct queue waiting;\n',
    "small.c": '#include "all.h"\n#include <math.h>\nstruct all few;\nstruct queue ready;\n',
}
LARGE = {
    "lib/spare.h": "#pragma once\nint spare(void);\n",
    **{
        f"src/part{n % 2}/a_source_with_a_long_name_{n}.c": "#include <math.h>\n"
        f'#include "../../lib/spare.h"\nint number{n}(void) {{ return spare(); }}\n'
        for n in range(60)
    },
}
# `app` is on no cycle, though it needs little, and `ui` needs much of it.
CYCLIC = {
    "core/log.h": '#pragma once\n\n#include "../net/socket.h"\n',
    "core/types.h": "#pragma once\n",
    "net/socket.h": '#pragma once\n#include "../util/text.h"\n',
    "util/text.h": '#pragma once\n#include "../core/types.h"\n',
    "app/app.h": '#pragma once\n#include "../core/log.h"\n',
    **{f"ui/view{n}.c": '#include "../app/app.h"\n' for n in range(5)},
}


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def report(tree, browser):
    """Write files, and open their report. Any error, dialog or other request fails the test."""
    path = tree.root.parent / "out/report.html"
    context = browser.new_context()
    context.set_default_timeout(10_000)
    events = []
    for event in ("weberror", "dialog", "console"):
        context.on(event, lambda what: events.append(what))
    context.on("request", lambda request: request.url == path.as_uri() or events.append(request))

    def open_report(files, address="", *options, window=None):
        assert tree.write(files).run("report", "-o", path, *options).code == 0
        page = context.new_page()
        if window:
            page.set_viewport_size(window)
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    context.close()
    assert not events


def cards(page):
    return page.locator(".finding:visible")


def places(page):
    return cards(page).locator("> a")


def choices(page, title):
    return page.get_by_role("group", name=title).get_by_role("button")


def search(page):
    return page.get_by_role("searchbox")


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=True))


def shown_findings(page):
    """Return each finding's rule, place, message and remarks."""
    texts = "card => [...card.querySelectorAll('.badge:first-child, :scope > a, h3, p')]"
    found = cards(page).evaluate_all(f"all => all.map({texts}.map(part => part.textContent))")
    return [[text.replace(" → ", " -> ") for text in finding] for finding in found]


def printed_findings(tree, *options):
    """Return the same of the `full` format."""
    pattern = r"(?m)^\w+\[(.*?)\]: (.*)\n *--> (.*):\d+\n(?:.*\|.*\n)+((?: +=.*\n)*)"
    printed = re.findall(pattern, tree.run(*options).out.replace("`", ""))
    return [
        [rule, place, message, *re.findall("= (.*)", remarks)]
        for rule, message, place, remarks in printed
    ]


def shown_rows(page, title):
    rows = card(page, title).locator("tbody tr")
    cells = "row => [...row.cells].map(cell => cell.textContent).filter(Boolean)"
    return rows.evaluate_all(f"all => all.map({cells})")


def printed_rows(output, title):
    table = next(block for block in output.split("\n\n") if block.startswith(title))
    return [re.split(" {2,}", line.strip()) for line in table.splitlines()[2:]]


def scrolled_to(page, top):
    page.wait_for_function("top => Math.abs(scrollY - top) < 1", arg=top)


# The page agrees with the commands.


def test_findings_are_those_that_a_check_prints(tree, report):
    shown = shown_findings(report(LAYERED))
    assert shown == printed_findings(tree)
    resize = next(finding for finding in shown if finding[1] == "resize.c:3")
    assert 'comes from "compat.h"' in resize[2]
    assert resize[3] == "route: resize.c:1 -> all.h:2 -> compat.h:2 -> compat/queue.h"


@needs_gcc
def test_tables_are_those_that_cost_prints(tree, report):
    source = '#include <regex>\n#include "small.h"\nstd::regex pattern;\n'
    files = {"a.cc": source, "b.cc": source, "small.h": "#pragma once\nint small();\n"}
    page = report(files, "#cost", "--compiler", "g++")
    printed = tree.run("cost", "--compiler", "g++").out
    for title in (
        "Heaviest headers",
        "Cuts",
        "Candidates for a precompiled header",
        "Largest sources",
    ):
        assert shown_rows(page, title) == printed_rows(printed, title)
    assert shown_rows(page, "Heaviest headers")[0][-1] == "<regex>"
    card(page, "Heaviest headers").get_by_role("link", name="<regex>").click()
    expect(card(page, "<regex>")).to_contain_text("sources reach it2")


def test_the_plan_is_the_one_that_slim_prints(tree, report):
    page = report({"a.cc": "#include <regex>\nint main() {}\n"}, "#cost")
    steps = json.loads(tree.run("slim", "--format", "json").out)["steps"]
    assert [edit["description"] for edit in steps[0]["edits"]] == ["remove #include <regex>"]
    plan = card(page, "A smaller build")
    expect(plan).to_contain_text("1 step would take the build")
    expect(plan).to_contain_text("a.cc:1 remove #include <regex>")


def test_sizes_are_rounded_as_cost_rounds_them(tree, report):
    page = report({"tie.c": f"int {'x' * 1244};\n"}, "#cost")
    assert json.loads(tree.run("cost", "--format", "json").out)["total"] == 1250
    printed = printed_rows(tree.run("cost").out, "Largest sources")
    assert shown_rows(page, "Largest sources") == printed


def test_the_matrix_has_the_links_that_graph_draws(tree, report):
    cells = report(CYCLIC, "#folders").locator(".matrix td:not(.own) button")
    links = json.loads(tree.run("graph", "--folders", "--format", "json").out)["edges"]
    labels = {f"{link['source']} includes {link['target']}: {link['count']}" for link in links}
    assert set(cells.evaluate_all("all => all.map(cell => cell.title)")) == labels


def test_names_start_at_the_project_wherever_it_is_run(tree, report, monkeypatch):
    tree.write({**LAYERED, ".hdrlint.toml": ""})
    from_the_top = printed_findings(tree)
    monkeypatch.chdir(tree.root / "compat")
    assert shown_findings(report({}, "", "..")) == from_the_top


# Findings


def test_findings_are_filtered(report):
    page = report(PROJECT)
    expect(cards(page)).to_have_count(3)
    page.get_by_role("button", name="unused-include").click()
    expect(cards(page)).to_have_count(2)
    search(page).fill("spare")
    expect(cards(page).locator("mark")).to_have_text(['#include "../lib/spare.h"'])
    page.get_by_label("Fix", exact=True).select_option("none")
    expect(cards(page)).to_have_count(0)


def test_a_files_name_finds_its_own_findings(report):
    page = report(LAYERED)
    search(page).fill("all.h")
    expect(places(page)).to_have_text(["all.h:4"])
    expect(page.get_by_role("status")).to_have_text("1 finding")
    page.get_by_label("Add 2 that mention it").check()
    expect(places(page)).to_have_text(["all.h:4", "resize.c:3", "small.c:4"])


def test_a_file_is_picked_and_the_counts_follow(report):
    page = report(LAYERED)
    expect(choices(page, "Files")).to_have_text(["small.c2", "all.h1", "resize.c1"])
    choices(page, "Rules").filter(has_text="transitive-include").click()
    expect(choices(page, "Files")).to_have_text(["resize.c1", "small.c1"])
    choices(page, "Files").filter(has_text="small.c").click()
    expect(places(page)).to_have_text(["small.c:4"])
    expect(choices(page, "Rules")).to_have_text(["unused-include1", "transitive-include1"])
    expect(page.get_by_label("Severity")).to_contain_text("Warnings (1)")


def test_a_search_that_finds_nothing_says_so(report):
    page = report(PROJECT, "#files?text=nowhere")
    expect(page.get_by_text("No file matches.")).to_be_visible()
    page.get_by_role("link", name="Findings").click()
    search(page).fill("nowhere")
    expect(page.get_by_role("heading", name="No finding matches")).to_be_visible()
    page.get_by_role("link", name="Clear the filters").click()
    expect(cards(page)).to_have_count(3)
    expect(search(page)).to_have_value("")


@pytest.mark.parametrize("option", [(), ("--baseline", "accepted.txt")], ids=["key", "option"])
def test_accepted_findings_stand_apart(tree, report, option):
    tree.write({**LAYERED, ".hdrlint.toml": "" if option else 'baseline = "accepted.txt"\n'})
    assert tree.run("--write-baseline", "accepted.txt").code == 0
    page = report({"new.c": '#include <stdio.h>\n#include "config.h"\nint one;\n'}, "", *option)
    new = printed_findings(tree, *option)
    assert shown_findings(page) == new
    assert [place for _, place, *_ in new] == ["new.c:1"]
    expect(page.locator("#figures")).to_contain_text(re.compile("new warning1.*in the baseline4"))
    notes = page.get_by_role("list", name="Notes").get_by_role("listitem").all_text_contents()
    assert notes == tree.run(*option).out.replace("`", "").splitlines()[-len(notes) :]
    assert "4 findings are in the baseline." in notes
    assert any(note.startswith("Not found, and so never called unused") for note in notes)
    page.get_by_label("Baseline").select_option("accepted")
    expect(cards(page).get_by_text("accepted", exact=True)).to_have_count(4)
    everything = printed_findings(tree, "--no-baseline")
    assert shown_findings(page) == [finding for finding in everything if finding not in new]


def test_a_file_that_could_not_be_checked_is_named(report):
    page = report({"binary.c": b"\0\1\2"})
    expect(page.get_by_role("list", name="Notes")).to_contain_text("Not checked: binary.c: ")


def test_a_finding_far_along_its_line_is_in_sight(report):
    numbers = "".join(f"int 数{n}; " for n in range(100))
    page = report({"wide.c": f"{numbers}FILE *log; {numbers}\n"}, window={**PHONE, "height": 2000})
    expect(page.locator("mark")).to_have_text("FILE")
    expect(page.locator("mark")).to_be_in_viewport(ratio=1)
    expect(page.locator(".here")).to_have_text(re.compile("^….*int 数99; FILE .*…$"))


def test_code_in_help_is_set_as_code(report):
    page = report({"one.h": "#pragma once\nint one(void) { return 1; }\n"})
    expect(page.locator("[data-label=help] code").first).to_be_visible()
    expect(cards(page)).not_to_contain_text("`")


def test_one_is_singular(report):
    files = {"one.c": '#include "one.h"\nint two;\n', "one.h": "int one(void);\n"}
    page = report(files, "#files/one.h", "--select", "missing-guard", "one.h")
    labels = page.locator("dt:visible").all_text_contents()
    assert {"file checked", "warning", "source reaches it", "finding"} <= set(labels)


# Addresses


def test_filters_survive_a_reload_and_are_shared_and_undone(report):
    page = report(LAYERED)
    page.get_by_role("button", name="transitive-include").click()
    search(page).press_sequentially("small")
    page.get_by_label("Fix", exact=True).select_option("safe")
    page.reload()
    shared = page.context.new_page()
    shared.goto(page.url)
    for each in (shared, page):
        expect(places(each)).to_have_text(["small.c:4"])
        expect(search(each)).to_have_value("small")
        expect(each.get_by_label("Fix", exact=True)).to_have_value("safe")
    for view in ("Cost", "Findings"):
        page.get_by_role("link", name=view).click()
    expect(places(page)).to_have_text(["small.c:4"])
    for _ in ("Findings", "Cost", "safe", "small"):
        page.go_back()
    expect(places(page)).to_have_text(["resize.c:3", "small.c:4"])
    expect(search(page)).to_have_value("")


def test_the_place_in_a_long_list_survives_a_visit_and_a_reload(report):
    page = report(LARGE)
    page.get_by_role("button", name="Show more (20 left)").click()
    link = places(page).nth(55)
    link.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    link.click()
    expect(page.get_by_role("heading", name="Includes (2)")).to_be_in_viewport()
    for come_back in (page.go_back, page.reload):
        come_back()
        scrolled_to(page, top)
        expect(link).to_be_in_viewport()


def test_an_open_folder_survives_a_visit_and_a_reload(report):
    page = report(PROJECT, "#cost")
    page.get_by_role("button", name="lib/:").click(position={"x": 8, "y": 8})
    page.get_by_role("button", name="lib/cart.h").click()
    expect(page.get_by_role("heading", name="Included by (1)")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator(".tile:visible")).to_have_count(2)
    page.go_back()
    expect(page.locator(".tile:visible")).to_have_count(6)


def test_a_link_holds_its_file_when_another_is_added(report):
    page = report(PROJECT)
    page.get_by_role("link", name=ODD_NAME).click()
    later = report({"app/!first.c": "int first;\n"}, page.evaluate("location.hash"))
    expect(later.get_by_role("heading", name=f"app/{ODD_NAME}")).to_be_visible()


def test_an_address_that_means_nothing_does_no_harm(report):
    page = report(PROJECT)
    for address, heading in {
        "files/length": "length",
        "files/100%": "100%",
        "constructor": "Rules",
        "findings?rule=toString&show-findings=x": "No finding matches",
        "cost?folder=gone/": "Cuts",
        "folders?depth=9&from=gone/": "No cycles",
    }.items():
        page.evaluate("address => { location.hash = address }", address)
        expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
    page.evaluate("location.hash = 'files/0'")
    expect(card(page, "0")).to_contain_text("This report has no such file.")


def test_the_theme_follows_the_system_until_one_is_chosen(report):
    def background():
        return page.evaluate("getComputedStyle(document.body).backgroundColor")

    page = report(PROJECT)
    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.get_by_role("button", name="Light / dark").click()
    assert background() == light
    page.reload()
    assert background() == light


# Folders


def test_a_cycle_of_folders_is_named_with_its_lines(report):
    page = report(CYCLIC, "#folders")
    cycle = page.locator(".cycle")
    expect(cycle.locator("h2")).to_contain_text("core/ → net/ → util/ → core/")
    lines = [
        "core/log.h:3 → net/socket.h",
        "net/socket.h:2 → util/text.h",
        "util/text.h:2 → core/types.h",
    ]
    expect(cycle.locator("li")).to_have_text(lines)
    page.locator(".upward button").click()  # the only red cell
    page.reload()
    expect(card(page, "core/ → net/").first.locator("li")).to_have_text(lines[:1])
    expect(cycle.locator("li")).to_have_text(lines)


def test_a_cycle_among_folders_that_the_matrix_leaves_out_is_named(report):
    busy = {f"busy{n}/a.c": '#include "../hub/hub.h"\n' * 3 for n in range(40)}
    quiet = {f"{a}/{a}.h": f'#pragma once\n#include "../{b}/{b}.h"\n' for a, b in ("xy", "yx")}
    page = report({"hub/hub.h": "#pragma once\n", **busy, **quiet}, "#folders")
    expect(page.get_by_role("status")).to_have_text("The busiest 40 of 43 folders")
    expect(page.locator(".cycle h2")).to_contain_text("x/ → y/ → x/")
    expect(page.locator(".cycle h2")).to_be_in_viewport()  # however large the matrix is


# Narrow windows and the keyboard


def test_a_phone_shows_readable_tables_and_the_chosen_file(report):
    page = report(LARGE, "#cost", window=PHONE)
    lines = "all => Math.max(...all.map(name => name.getClientRects().length))"
    assert page.locator(".rows :is(a, code)").evaluate_all(lines) == 1
    for view in ("Cost", "Findings", "Folders", "Files"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.get_by_role("region", name=view)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("link", name="name_0.c").first.click()
    heading = page.get_by_role("heading", name="name_0.c")
    expect(heading).to_be_in_viewport()
    shared = page.context.new_page()
    shared.set_viewport_size(PHONE)
    shared.goto(page.url)
    expect(shared.get_by_role("heading", name="name_0.c")).to_be_in_viewport()


def test_the_treemap_is_one_stop_for_the_keyboard(report):
    page = report(LARGE, "#cost")
    treemap = card(page, "Where the compiled bytes come from")
    treemap.get_by_role("checkbox").focus()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    expect(treemap.locator(":focus")).to_have_count(0)
    for key in ("Shift+Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".trail button")).to_have_text(["project", "src/", re.compile("part./")])
    expect(page.locator(".trail button").last).to_be_focused()


def test_the_keyboard_reaches_every_cell_of_the_matrix(report):
    page = report(CYCLIC, "#folders")
    page.get_by_label("Folder depth").focus()
    page.keyboard.press("Tab")
    for cell in page.locator(".matrix button").all():
        expect(cell).to_be_focused()
        page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(card(page, "ui/ → app/").locator("li")).to_have_count(5)
    expect(cell).to_be_focused()


def test_markup_in_names_and_source_stays_text(report):
    page = report({**PROJECT, "<b>/<i>.c": f'#include "../lib/cart.h"\n#include "{ODD_CODE}"\n'})
    expect(cards(page).filter(has_text=ODD_NAME)).to_contain_text(ODD_CODE)
    for view in ("Cost", "Files", "Findings"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("section:visible")).to_contain_text(ODD_NAME)
    page.get_by_role("link", name="Folders").click()
    expect(page.locator(".matrix")).to_contain_text("<b>/")
    page.evaluate("location.hash = 'files/<img src=x>'")
    expect(page.get_by_role("heading", name="<img src=x>")).to_be_visible()
    expect(page.locator("img, i")).to_have_count(0)
    expect(page.locator("script")).to_have_count(2)
