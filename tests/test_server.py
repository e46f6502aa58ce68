"""`hdrlint server`, over the wire. Most tests share one server, each with a folder of its own."""

import asyncio
import json
import os
import re
import subprocess

import pytest
import pytest_asyncio
from adoption import commit
from conftest import REPOSITORY
from editing import CAPABLE, COMMAND, Editor, start, stop, summary, until
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from benchmarks.server.endurance import endure
from hdrlint.base import limits

pytestmark = pytest.mark.asyncio(loop_scope="module")

MAIN, UTILS = "src/main.c", "src/utils.h"
IN_MAIN = ["unused-include:1", "transitive-include:8"]
UNUSED = "#include <math.h>\nint a;\n"
IN_PASSING = types.CodeActionTriggerKind.Automatic


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    cache = {"HDRLINT_CACHE_DIR": str(tmp_path_factory.mktemp("cache"))}
    client, _ = await start(CAPABLE, environment=os.environ | cache)
    yield client
    await stop(client)


@pytest_asyncio.fixture(loop_scope="module")
async def editor(client, tree):
    editor = Editor(client, tree.root)
    editor.folders(added=["."])
    client.messages.clear()
    yield editor
    editor.close(*editor.buffers)
    editor.folders(removed=["."])
    assert client.messages == []


@pytest.fixture
def example(tree):
    return tree.copy(REPOSITORY / "testdata/example")


async def test_diagnostics_are_the_findings_of_the_command_line(editor, example):
    names = [MAIN, "src/utils.c", UTILS]
    editor.open(*names)
    shown = [
        (name, d.code, d.range.start.line + 1, d.range.start.character + 1, d.severity.name.lower())
        for name in names
        for d in await editor.pushed(name)
    ]
    keys = "path", "rule", "line", "column", "severity"
    assert shown == [tuple(finding[key] for key in keys) for finding in example.findings()]


async def test_an_unused_include_is_faded_and_a_route_is_related(editor, example):
    editor.open(MAIN)
    unused, transitive = await editor.pushed(MAIN)
    assert (list(unused.tags), transitive.tags) == ([types.DiagnosticTag.Unnecessary], None)
    assert editor.text_at(MAIN, transitive.range) == "free"
    assert [
        (step.location.uri, step.location.range.start.line, step.message)
        for step in transitive.related_information
    ] == [
        (editor.uri(MAIN), 2, 'includes "utils.h"'),
        (editor.uri(UTILS), 2, "includes <stdlib.h>"),
    ]


async def test_a_header_that_is_edited_and_then_closed_updates_its_readers(editor, example):
    editor.open(MAIN, UTILS)
    await editor.comes_to_show(MAIN, IN_MAIN)
    editor.replace(UTILS, "#include <stdlib.h>", "#define free(p)")
    await editor.comes_to_show(MAIN, ["unused-include:1"])
    editor.close(UTILS)
    await editor.comes_to_show(MAIN, IN_MAIN)
    await editor.comes_to_show(UTILS, [])


async def test_the_baseline_and_suppressions_hold(editor, example):
    example.write({".hdrlint.toml": 'baseline = "accepted"'}).run("--write-baseline", "accepted")
    editor.open(MAIN)
    assert summary(await editor.pushed(MAIN)) == []
    editor.replace(
        MAIN, "<time.h>\n", "<time.h>\n#include <math.h>\n#include <errno.h> // NOLINT\n"
    )
    assert summary(await editor.pushed(MAIN)) == ["unused-include:2"]
    editor.write({"accepted": None})
    await editor.comes_to_show(MAIN, [IN_MAIN[0], "unused-include:2", "transitive-include:10"])


@pytest.mark.parametrize("begun", ["if (a) {", "f(", 'puts("a', "/* a", "#if A"])
async def test_half_typed_code_keeps_the_findings_and_moves_them(editor, example, begun):
    editor.open(MAIN)
    await editor.pushed(MAIN)
    editor.replace(MAIN, "{\n", f"{{\n{begun}\n\n")
    assert summary(await editor.pushed(MAIN)) == ["unused-include:1", "transitive-include:10"]
    editor.replace(MAIN, "#include <time.h>\n", "")
    assert summary(await editor.pushed(MAIN)) == ["transitive-include:9"]
    editor.save(MAIN)
    await editor.comes_to_show(MAIN, [])


async def test_a_half_typed_header_changes_nothing_in_its_readers(editor, example):
    editor.open(MAIN, UTILS)
    before = await editor.pulled(MAIN), await editor.pushed(UTILS)
    editor.replace(UTILS, "char *", "/* Make\nchar *")
    assert await editor.pushed(UTILS) == before[1]
    assert await editor.pulled(MAIN) == before[0]


async def test_a_file_that_is_never_understood_is_not_taken_for_half_typed(editor, tree):
    tree.write({"a.c": "#include <stdio.h>\nBEGIN int a; }\n"})
    editor.open("a.c")
    assert summary(await editor.pushed("a.c")) == []
    editor.replace("a.c", "BEGIN", "#include <stdio.h>\nBEGIN")
    assert summary(await editor.pushed("a.c")) == ["duplicate-include:2"]


async def test_a_quick_fix_is_made_in_the_buffer_and_not_on_disk(editor, example):
    before = example.contents()
    editor.open(MAIN)
    actions = await editor.actions(MAIN, 8)
    assert list(actions) == ["Add #include <stdlib.h>", "Suppress transitive-include on this line"]
    assert actions["Add #include <stdlib.h>"].is_preferred
    await editor.apply(actions["Add #include <stdlib.h>"])
    assert "#include <stdlib.h>\n" in editor.buffers[MAIN]
    assert "transitive-include" not in str(summary(await editor.pushed(MAIN)))
    assert example.contents() == before


async def test_a_fix_in_a_header_mends_its_readers(editor, example):
    editor.open(UTILS)
    title = "Move #include <stdlib.h> to src/utils.c, with edits to 2 other files"
    await editor.apply((await editor.actions(UTILS, 3))[title])
    has_it = {name: "<stdlib.h>" in text for name, text in editor.buffers.items()}
    assert has_it == {UTILS: False, MAIN: True, "src/utils.c": True}


@pytest.mark.parametrize("trigger", [None, IN_PASSING])
async def test_an_unsafe_fix_says_why_and_a_barred_one_is_disabled(editor, tree, trigger):
    tree.write(
        {
            "include/api.h": "#pragma once\n#include <math.h>\nint api(void);\n",
            "a.h": '#pragma once\n#include "b.h"\nstruct a { int n; };\n',
            "b.h": "#pragma once\nstruct b { struct a inner; };\n",
            ".hdrlint.toml": 'public = ["include/"]',
        }
    )
    editor.open("include/api.h")
    title, unsafe = next(iter((await editor.actions("include/api.h", 2, trigger=trigger)).items()))
    assert title == (
        "Remove #include <math.h> "
        "(unsafe: public header: code outside the project may rely on this include)"
    )
    assert not unsafe.is_preferred
    await editor.apply(unsafe)
    assert editor.buffers["include/api.h"] == "#pragma once\nint api(void);\n"
    editor.open("b.h")
    barred = (await editor.actions("b.h", 2, 18, trigger=trigger))['Add #include "a.h"']
    assert (barred.edit, barred.disabled.reason) == (None, '"a.h" includes this file')


def widely_read(tree):
    tree.write({".hdrlint.toml": "preludes = []\npublic = []"})
    reader = '#include "shape.h"\nint f{}(void) {{ return shape(); }}\n'
    tree.write({f"r{n}.c": reader.format(n) for n in range(limits.READERS_IN_A_PREVIEW + 1)})
    return tree.write({"shape.h": "#pragma once\n#include <math.h>\nint shape(void);\n"})


async def test_a_fix_with_many_readers_is_worked_out_once_it_is_chosen(editor, tree):
    widely_read(tree)
    editor.open("shape.h")
    action = (await editor.actions("shape.h", 2, trigger=IN_PASSING))["Remove #include <math.h>"]
    assert action.edit is None
    await editor.apply(action)
    assert editor.buffers == {"shape.h": "#pragma once\nint shape(void);\n"}
    with pytest.raises(JsonRpcException, match="the file has changed"):
        await editor.apply(action)


async def test_a_fix_that_proves_unsafe_once_it_is_chosen_is_refused(editor, tree):
    widely_read(tree).write(
        {"vendor/v.c": '#include "../shape.h"\ndouble v(void) { return sin(1); }'}
    )
    editor.open("shape.h")
    action = (await editor.actions("shape.h", 2, trigger=IN_PASSING))["Remove #include <math.h>"]
    with pytest.raises(JsonRpcException, match=r"proves unsafe: .*vendor/v\.c"):
        await editor.apply(action)


async def test_an_edit_stops_the_work_on_a_fix(editor, tree):
    widely_read(tree)
    with editor.in_one_write():
        editor.open("shape.h")
        asked = asyncio.ensure_future(editor.actions("shape.h", 2))
        await asyncio.sleep(0)
        editor.replace("shape.h", "<math.h>", "<time.h>")
    with pytest.raises(JsonRpcException) as raised:
        await asked
    assert raised.value.code == types.LSPErrorCodes.ContentModified
    assert "Remove #include <time.h>" in await editor.actions("shape.h", 2)


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        ("a.c", "#include <math.h>", "#include <math.h> /* hdrlint: ignore[unused-include] */"),
        ("a.cc", "#include <math.h>", "#include <math.h> // hdrlint: ignore[unused-include]"),
        (
            "a.c",
            "#include <math.h> // hdrlint: ignore[include-order]",
            "#include <math.h> // hdrlint: ignore[unused-include, include-order]",
        ),
        (
            "a.c",
            "#include <math.h> /* for\nnothing */",
            "/* hdrlint: ignore[unused-include] */ #include <math.h> /* for\nnothing */",
        ),
    ],
)
async def test_a_finding_can_be_suppressed_on_its_line(editor, tree, name, line, expected):
    tree.write({name: f"{line}\nint a;\n"})
    editor.open(name)
    await editor.apply((await editor.actions(name))["Suppress unused-include on this line"])
    assert editor.buffers[name] == f"{expected}\nint a;\n"
    assert summary(await editor.pushed(name)) == []


@pytest.mark.parametrize("name", [MAIN, UTILS])
async def test_fix_all_does_what_the_command_line_does_to_one_file(editor, example, name):
    editor.open(name)
    for action in (await editor.actions(name, only=["source.fixAll"])).values():
        await editor.apply(action)
    editor.close(*set(editor.buffers) - {name})
    example.run("--fix", name)
    assert editor.buffers == {name: example.read(name)}


async def test_organizing_touches_only_includes(editor, tree):
    tree.write({"a.h": "#include <stddef.h>\n#include <math.h>\nstruct a { size_t n; };\n"})
    tree.write({".hdrlint.toml": "public = []"})
    editor.open("a.h")
    actions = await editor.actions("a.h", 3, only=None)
    await editor.apply(actions["Organize includes"])
    assert editor.buffers["a.h"] == "#include <stddef.h>\nstruct a { size_t n; };\n"
    assert summary(await editor.pushed("a.h")) == ["missing-guard:1"]
    await editor.apply(actions["Apply hdrlint's safe fixes"])
    assert summary(await editor.pushed("a.h")) == []


async def test_an_undeclared_name_offers_each_header_that_declares_it(editor, tree):
    header = "#pragma once\nint twice(int n);\n"
    source = "#include <unknown/library.h>\nint f(void) { return twice(1) + getpid() + other(); }\n"
    tree.write({"src/near.h": header, "far.h": header, "src/a.c": source})
    editor.open("src/a.c")
    near, far = (await editor.actions("src/a.c", 2, 23)).values()
    assert (near.title, far.title[:12]) == ('Add #include "near.h"', "Add #include")
    assert "far.h" in far.title
    assert any("<unistd.h>" in title for title in await editor.actions("src/a.c", 2, 35))
    assert await editor.actions("src/a.c", 2, 45) == {}
    await editor.apply(near)
    assert '#include "near.h"\n' in editor.buffers["src/a.c"]
    assert await editor.actions("src/a.c", 3, 23) == {}


async def test_hover_says_what_an_include_is_for_and_what_it_costs(editor, example):
    editor.open(MAIN, "src/utils.c")
    verdict, uses, cost = (await editor.hover(MAIN, 3)).split("\n\n")
    assert verdict == '`"src/utils.h"` is used: the file needs `make_scratch` from it.'
    assert uses == "Uses `make_scratch`."
    cuts = json.loads(example.run("cost", "--output-format", "json").out)["cuts"]
    (saving,) = (cut["saving"] for cut in cuts if (cut["path"], cut["line"]) == (MAIN, 3))
    assert cost.endswith(f" of code, {saving / 1000:.1f} kB by this line alone.")
    assert (await editor.hover(MAIN, 1)).startswith("`<time.h>` is unused: nothing keeps it.")
    assert "kept: it is the file's own header" in await editor.hover("src/utils.c", 1)
    assert await editor.hover(MAIN, 5) is None


async def test_an_include_of_a_project_header_is_a_link(editor, example):
    editor.open(MAIN)
    (link,) = await editor.links(MAIN)
    assert (editor.text_at(MAIN, link.range), link.target) == ('"utils.h"', editor.uri(UTILS))


async def test_files_are_named_as_the_editor_names_them_through_a_link(client, example):
    (link := example.root.with_name("link to it")).symlink_to(example.root)
    editor = Editor(client, link)
    editor.folders(added=["."])
    editor.open(MAIN)
    assert [each.target for each in await editor.links(MAIN)] == [editor.uri(UTILS)]
    editor.close(MAIN)
    editor.folders(removed=["."])


AWKWARD = '#include "é.h"\r\n\f\r\nvoid f(void) { g("😀é"); free(0); }'
AWKWARD_HEADER = {"é.h": "#pragma once\n#include <stdlib.h>\nvoid g(const char *, ...);\n"}


async def fix_awkward_file(editor, tree):
    tree.write({**AWKWARD_HEADER, "a.c": b"\xef\xbb\xbf" + AWKWARD.encode()})
    editor.open("a.c")
    (diagnostic,) = await editor.pulled("a.c")
    assert editor.text_at("a.c", diagnostic.range) == "free"
    await editor.apply((await editor.actions("a.c", 3))["Add #include <stdlib.h>"])
    tree.run("--fix", "a.c")
    assert "\ufeff" + editor.buffers["a.c"] == tree.read("a.c")
    editor.type("a.c", AWKWARD)
    await editor.apply((await editor.actions("a.c", 3))["Suppress transitive-include on this line"])
    assert editor.buffers["a.c"] == AWKWARD + " /* hdrlint: ignore[transitive-include] */"


async def test_positions_count_utf16_in_a_file_with_crlf_and_a_form_feed(editor, tree):
    await fix_awkward_file(editor, tree)


async def test_a_buffer_is_not_decoded_again_by_the_configured_encoding(editor, tree):
    source = '#include <math.h>\nconst char *a = "ｿ\\"表";\n'
    tree.write({".hdrlint.toml": 'encoding = "shift_jis"', "a.c": source.encode("shift_jis")})
    editor.open("a.c", text=source)
    assert summary(await editor.pushed("a.c")) == ["unused-include:1"]


async def test_a_new_configuration_is_followed_and_a_broken_one_is_told_once(editor, example):
    editor.open(MAIN, UTILS)
    await editor.comes_to_show(MAIN, IN_MAIN)
    editor.write({".hdrlint.toml": "ignore = ["})
    await editor.comes_to_show(MAIN, [])
    editor.replace(MAIN, "32", "64")
    assert await editor.hover(MAIN, 1) is None
    editor.write({".hdrlint.toml": 'ignore = ["unused-include"]'})
    await editor.comes_to_show(MAIN, ["transitive-include:8"])
    assert ".hdrlint.toml" in editor.client.messages.pop().message


async def test_a_branch_switch_that_is_not_reported_shows_at_the_next_save(editor, example):
    commit(example).shell("git checkout -qb other && git rm -q src/utils.h")
    commit(example.write({"src/inc/utils.h": "#pragma once\nchar *make_scratch(int);\n"}))
    editor.open(MAIN)
    assert "<time.h>" in (await editor.pushed(MAIN))[-1].message
    example.shell("git checkout -q -")
    editor.save(MAIN)
    assert '"utils.h"' in (await editor.pulled(MAIN))[-1].message


async def test_a_question_that_meets_an_unreported_change_takes_it_up(editor, example):
    editor.open(MAIN)
    await editor.pushed(MAIN)
    example.write({UTILS: "#pragma once\nchar *make_scratch(int bytes);\nvoid free(void *);\n"})
    assert "Uses `make_scratch`, `free`." in await editor.hover(MAIN, 3)


async def test_each_workspace_folder_has_its_own_settings(client, tree):
    tree.write({"one/a.c": UNUSED, "two/a.c": UNUSED, "two/.hdrlint.toml": "keep = ['math.h']"})
    editor = Editor(client, tree.root)
    editor.folders(added=["one", "two"])
    editor.open("one/a.c", "two/a.c")
    assert summary(await editor.pushed("one/a.c")) == ["unused-include:1"]
    assert summary(await editor.pushed("two/a.c")) == []
    editor.close("one/a.c", "two/a.c")
    editor.folders(removed=["one", "two"])


async def test_a_file_outside_any_project_and_one_not_yet_saved_are_checked(editor, tree):
    tree.write({"../out/a.c": UNUSED})
    editor.open("../out/a.c")
    editor.open("new.c", text=UNUSED)
    for name in editor.buffers:
        assert summary(await editor.pushed(name)) == ["unused-include:1"]


async def test_a_file_that_the_command_line_skips_has_no_findings(editor, tree):
    names = ["vendor/a.c", "ignored/a.c", "notes.txt"]
    tree.write({**dict.fromkeys(names, UNUSED), ".gitignore": "ignored/"})
    editor.open(*names)
    assert [summary(await editor.pushed(name)) for name in names] == [[], [], []]
    assert await editor.actions("notes.txt") == {}


async def test_odd_files_and_requests_do_not_end_it(editor, example):
    editor.open("binary.c", text="\0\ud800")
    unsaved = types.TextDocumentItem("untitled:1", "c", 0, UNUSED)
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(unsaved))
    assert await editor.hover("never opened.c", 1) is None
    with pytest.raises(JsonRpcException):
        await editor.apply(types.CodeAction("forged", data=1))
    editor.open(MAIN)
    assert await editor.actions(MAIN, 500, 500) == {}
    assert summary(await editor.pushed(MAIN)) == IN_MAIN
    assert summary(await editor.pushed("binary.c")) == []


async def test_an_editor_that_pulls_is_told_to_refresh_and_sees_progress(example):
    capabilities = client_capabilities("neovim@v0.11.0")  # it counts in UTF-8
    capabilities.workspace.diagnostics = types.DiagnosticWorkspaceClientCapabilities(True)
    capabilities.workspace.did_change_watched_files.dynamic_registration = True
    client, offered = await start(capabilities, example.root)
    assert (offered.position_encoding, bool(offered.diagnostic_provider)) == ("utf-8", True)
    editor = Editor(client, example.root, "utf-8")
    editor.open(MAIN, UTILS)
    assert summary(await editor.pulled(MAIN)) == IN_MAIN
    editor.replace(UTILS, "#include <stdlib.h>", "")
    await until(lambda: client.diagnostic_refresh_count)
    await fix_awkward_file(editor, example)
    reports = next(iter(client.progress_reports.values()))
    await until(lambda: reports[-1].kind == "end")
    assert reports[0].kind == "begin"
    assert [each.method for each in client.registrations] == ["workspace/didChangeWatchedFiles"]
    assert client.diagnostics == {}
    await stop(client)


async def test_an_editor_with_no_capabilities_gets_plain_edits_and_may_pass_options(example):
    arguments = ["--stdio", "--ignore", "transitive-include"]
    client, offered = await start(types.ClientCapabilities(), example.root, arguments)
    assert offered.diagnostic_provider is None
    editor = Editor(client, example.root)
    editor.open(MAIN)
    assert summary(await editor.pushed(MAIN)) == ["unused-include:1"]
    actions = await editor.actions(MAIN, only=None)
    assert all(action.edit.changes for action in actions.values())
    await editor.apply(actions["Remove #include <time.h>"])
    assert summary(await editor.pushed(MAIN)) == []
    await stop(client)
    assert client._server.returncode == 0


async def test_a_scratch_file_in_the_home_folder_is_checked_without_all_below_it(tree, monkeypatch):
    monkeypatch.setenv("HOME", str(tree.root))
    header = "#pragma once\nint b(void);\n"
    tree.write(
        {"a.c": '#include "near.h"\n#include "far.h"\n', "near.h": header, "b/far.h": header}
    )
    client, _ = await start(CAPABLE, tree.root)
    editor = Editor(client, tree.root)
    editor.open("a.c")
    assert [link.target for link in await editor.links("a.c")] == [editor.uri("near.h")]
    await stop(client)


async def test_messages_that_make_no_sense_are_answered_and_it_ends_with_its_input():
    requests = [("no/such/method", {}), ("textDocument/hover", {"position": "here"})]
    bodies = [
        json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters})
        for number, (method, parameters) in enumerate(requests)
    ]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in ["{[}", *bodies])
    done = subprocess.run(COMMAND, input=sent.encode(), capture_output=True)
    received = map(json.loads, re.split(rb"(?s)Content-Length.*?\r\n\r\n", done.stdout)[1:])
    assert {each["id"]: each["error"]["code"] for each in received if "id" in each} == {
        0: types.ErrorCodes.MethodNotFound,
        1: types.ErrorCodes.InvalidParams,
    }
    assert (done.returncode, done.stderr) == (1, b"")


async def test_after_random_changes_it_says_what_a_cold_run_says(example):
    example.copy(REPOSITORY / "testdata/cases/mission-unguarded-diamond")
    outcome = await endure(example.root, ["."], steps=60, seed=0)
    assert outcome.compared
    assert outcome.differences == []
