"""Use the VS Code extension on leveldb, in code-server and Chromium, and make the manual's picture.

It needs editors/vscode/hdrlint.vsix, and `hdrlint` and `code-server` on the PATH.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from tools.pictures import IMAGES, find_leveldb, save

_EXTENSION = Path(__file__).parent.parent / "editors/vscode/hdrlint.vsix"
_FILE = "table/format.cc"
_SETTINGS = {
    "workbench.colorTheme": "Dark Modern",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    "git.enabled": False,
}
_PATIENCE = 60_000  # milliseconds


def main() -> None:
    root = find_leveldb("editor_picture", __doc__)
    expect.set_options(timeout=_PATIENCE)
    with code_server() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": 1180, "height": 720})
        page.set_default_timeout(_PATIENCE)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(f"{address}?folder={root}")
        page.get_by_role("button", name="Yes, I trust the authors").click()
        _use(page)


@contextmanager
def code_server() -> Iterator[str]:
    """Run code-server with the extension, for this machine only, and yield its address."""
    with tempfile.TemporaryDirectory() as name:
        data = Path(name)
        (data / "User").mkdir()
        (data / "User/settings.json").write_text(json.dumps(_SETTINGS))
        (data / "config.yaml").write_text("bind-addr: 127.0.0.1:0\nauth: none\n")
        command = ["code-server", "--config", data / "config.yaml", "--user-data-dir", data]
        command += ["--extensions-dir", data / "extensions"]
        # No gallery to call, and this PATH in place of a login shell's.
        offline = os.environ | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
        subprocess.run([*command, "--install-extension", _EXTENSION], env=offline, check=True)
        command += ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        with subprocess.Popen(command, env=offline, stdout=subprocess.PIPE, text=True) as server:
            try:
                found = (
                    re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stdout or ()
                )
                yield next(filter(None, found))[0]
            finally:
                server.terminate()


def go_to(page: Page, place: str) -> None:
    page.keyboard.press("Control+P")
    page.locator(".quick-input-box input").fill(place)
    page.locator(
        ".quick-input-list .monaco-list-row", has_text=re.compile(r"\.\w")
    ).first.wait_for()
    page.keyboard.press("Enter")


def _use(page: Page) -> None:
    """Open a file, see a finding, apply its fix and see it go. Nothing is saved."""
    faded = page.locator(".squiggly-inline-unnecessary")
    go_to(page, _FILE)
    expect(faded).not_to_have_count(0)
    page.keyboard.press("Control+B")
    page.keyboard.press("Control+Shift+M")
    faded.first.click()
    page.keyboard.press("Control+.")
    expect(page.locator(".action-widget").first).to_contain_text("Remove #include")
    save(page.screenshot(), IMAGES / "editor.png")
    page.keyboard.press("Enter")
    expect(faded).to_have_count(0)


if __name__ == "__main__":
    main()
