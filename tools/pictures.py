"""Make the pictures in docs/images by running hdrlint on leveldb. It needs Chromium and g++."""

import argparse
import io
import shlex
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Literal

from PIL import Image
from platformdirs import user_cache_path
from playwright.sync_api import Browser, sync_playwright
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from benchmarks import tools
from benchmarks.corpus import Release
from benchmarks.projects import PROJECTS

IMAGES = Path(__file__).parent.parent / "docs/images"
TERMINALS = {
    "check": "hdrlint table/format.cc",
    "why": "hdrlint why util/hash.cc '<mutex>'",
    "cost": "hdrlint cost --compiler g++ --top 4",
}
VIEWS: dict[str, tuple[Literal["light", "dark"], int]] = {  # with the height of each picture
    "findings": ("dark", 800),
    "cost": ("light", 1030),
    "folders": ("light", 620),
}

_THEME = TerminalTheme(
    (24, 30, 39),
    (228, 233, 240),
    [(24, 30, 39), (255, 138, 138), (111, 211, 148), (239, 187, 84),
     (125, 176, 255), (210, 168, 255), (110, 210, 225), (228, 233, 240)],
)  # fmt: skip
_FRAME = (
    '<pre style="display: inline-block; margin: 0; padding: 18px 22px;'
    " max-width: 125ch; white-space: pre-wrap; font: 14px/1.35 monospace;"
    ' color: {foreground}; background: {background}">{code}</pre>'
)


def main() -> None:
    root = find_leveldb("pictures", __doc__)
    IMAGES.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        for name, command in TERMINALS.items():
            _draw_terminal(browser, command, root, IMAGES / f"{name}.png")
        _draw_report(browser, root)


def find_leveldb(tool: str, description: str | None) -> Path:
    """Read a tool's command line, and return the project that the pictures show."""
    parser = argparse.ArgumentParser(prog=f"python -m tools.{tool}", description=description)
    work = user_cache_path("hdrlint-benchmarks")
    parser.add_argument("--work", type=Path, default=work, help="the benchmarks' work folder")
    return Release(PROJECTS["leveldb"], parser.parse_args().work.resolve()).root


def _hdrlint(root: Path, *arguments: str) -> str:
    done = tools.run([tools.program("hdrlint"), *arguments], root, env={"FORCE_COLOR": "1"})
    if done.returncode > 1:
        sys.exit(done.stderr)
    return done.stdout


def _draw_terminal(browser: Browser, command: str, root: Path, image: Path) -> None:
    console = Console(record=True, file=io.StringIO(), soft_wrap=True)
    console.print(Text.assemble(("$ ", "green"), (command, "bold")))
    console.print(Text.from_ansi(_hdrlint(root, *shlex.split(command)[1:]).rstrip()))
    page = browser.new_page()
    page.set_content(console.export_html(theme=_THEME, code_format=_FRAME, inline_styles=True))
    save(page.locator("pre").screenshot(), image)


def _draw_report(browser: Browser, root: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.html"
        _hdrlint(root, "report", "--compiler", "g++", "-o", str(report))
        for view, (theme, height) in VIEWS.items():
            page = browser.new_page(viewport={"width": 1180, "height": height}, color_scheme=theme)
            page.goto(f"{report.as_uri()}#{view}")
            page.wait_for_selector("section .card")
            save(page.screenshot(), IMAGES / f"report-{view}.png")


def save(screenshot: bytes, image: Path) -> None:
    """A palette makes the file a third of the size."""
    picture = Image.open(io.BytesIO(screenshot)).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1).save(image, optimize=True)


if __name__ == "__main__":
    main()
