"""Fetches Debian source packages without changing the system's apt sources."""

import tempfile
from pathlib import Path

from benchmarks.tools import BenchmarkError, must_run, run

SYSTEM_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


def unpack(package: str, destination: Path, apt_state: Path) -> None:
    """Unpack the upstream release, without Debian's patches."""
    apt_get = _apt_get_for_sources(apt_state)
    with tempfile.TemporaryDirectory() as name:
        downloads = Path(name)
        must_run([*apt_get, "source", "--download-only", "--only-source", package], downloads)
        (description,) = downloads.glob("*.dsc")
        must_run(
            ["dpkg-source", "--no-copy", "--skip-debianization", "-x", description, destination]
        )


def require(packages: list[str]) -> None:
    missing = [name for name in packages if run(["dpkg", "--status", name]).returncode]
    if missing:
        raise BenchmarkError(f"first run: apt-get install {' '.join(missing)}")


def _apt_get_for_sources(state: Path) -> list[str]:
    settings = {
        "Dir::Etc::SourceList": state / "source-packages.sources",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
    }
    command = ["apt-get", *(f"--option={name}={value}" for name, value in settings.items())]
    if not any(state.glob("lists/*Sources*")):
        if not SYSTEM_SOURCES.exists():
            raise BenchmarkError(f"{SYSTEM_SOURCES} is missing: the corpus needs Debian 12")
        for folder in ("lists/partial", "cache"):
            (state / folder).mkdir(parents=True, exist_ok=True)
        sources = SYSTEM_SOURCES.read_text().replace("Types: deb\n", "Types: deb-src\n")
        (state / "source-packages.sources").write_text(sources)
        must_run([*command, "update"])
    return command
