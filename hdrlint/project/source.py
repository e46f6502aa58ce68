"""The edge between files and text.

Inside hdrlint a file's bytes are held in a `str`, one character per byte (Latin-1). That is no
claim about the encoding: any ASCII-compatible one passes through untouched.
"""

import codecs
import os
import re
import stat
import sys
from collections.abc import Mapping, Sequence

from hdrlint.base import disk, limits
from hdrlint.base.errors import ChangedError, UnreadableError

BOM = codecs.BOM_UTF8.decode("latin-1")
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_UNDECODED = re.compile(
    "([\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})|[\ud800-\udfff]"
)


Stamp = tuple[int, int]  # changes whenever a file does


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns


class Sources:
    """Reads files, or the contents that stand in for them: an editor's buffer, a planned fix."""

    def __init__(self, overlay: Mapping[str, bytes], encodings: Sequence[tuple[str, str]]) -> None:
        self.overlay = overlay
        self._encodings = encodings  # each with the start of the paths that it holds for
        self.stamps: dict[str, Stamp] = {}  # of the files as they were first seen

    def encoding(self, path: str) -> str:
        for prefix, encoding in self._encodings:
            if path.startswith(prefix):
                return encoding
        return ""

    def status(self, path: str) -> os.stat_result:
        """Return a file's status. Lines are counted once, so no file may change during a run."""
        status = disk.status(path)
        stamp = stamp_of(status)
        if self.stamps.setdefault(path, stamp) != stamp:
            raise ChangedError(path)
        return status

    def bytes(self, path: str) -> bytes:
        if path in self.overlay:
            return self.overlay[path]
        try:
            status = self.status(path)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > limits.FILE_BYTES:
                raise UnreadableError(f"larger than the limit of {limits.FILE_BYTES >> 20} MiB")
            if not status.st_size:  # as the kernel's pseudo-files claim to be, which may block
                return b""
            return disk.read(path)
        except OSError as error:
            raise UnreadableError(error.strerror) from error

    def text(self, path: str) -> str:
        """Return the text to analyse: no BOM, and every line ends in LF."""
        data = self.bytes(path)
        if (encoding := self.encoding(path)) and not data.startswith((codecs.BOM_UTF8, *_UTF16)):
            data = data.decode(encoding, "replace").encode()
        text = to_text(data).removeprefix(BOM).removesuffix("\x1a")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return text


def extends_ascii(encoding: str) -> bool:
    """Whether a name is that of an encoding in which ASCII text means what it says."""
    probe = "".join(map(chr, range(1, 127))) + "\\u0041"
    try:
        return probe.encode().decode(encoding, "replace") == probe
    except (LookupError, ValueError):
        return False


def to_text(data: bytes) -> str:
    """Return a file's bytes as text, such that `to_bytes` restores every one of them."""
    if utf16 := _UTF16.get(data[:2]):
        try:
            data = data.decode(utf16).encode()
        except UnicodeError as error:
            raise UnreadableError("starts with a UTF-16 mark, but is not UTF-16") from error
    return data.decode("latin-1")


def to_bytes(text: str, like: bytes) -> bytes:
    data = text.encode("latin-1")
    utf16 = _UTF16.get(like[:2])
    return data.decode().encode(utf16) if utf16 else data


def display(text: str) -> str:
    """Decode the UTF-8 in source text for people. A message may hold decoded file names too."""
    return text if text.isascii() else _UNDECODED.sub(_decoded, text)


def _decoded(match: re.Match[str]) -> str:
    return match[0].encode("latin-1").decode(errors="replace") if match[1] else "\ufffd"


def to_path(text: str) -> str:
    """Turn a file name as source text spells it into one for the file system.

    `os.fsdecode` would do, but that on Windows it refuses what is not UTF-8.
    """
    if text.isascii():
        return text
    return text.encode("latin-1").decode(sys.getfilesystemencoding(), "surrogateescape")


def from_path(path: str) -> str:
    try:
        data = path.encode(sys.getfilesystemencoding(), "surrogateescape")
    except UnicodeError:  # Windows lets a name hold half of a surrogate pair
        data = path.encode(errors="surrogatepass")
    return data.decode("latin-1")
