"""The one place where users' files become text, and where results become files."""

from __future__ import annotations

import codecs
import os
import re
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from protorun.errors import UsageError
from protorun.limits import MAX_FILE_BYTES

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_PANDOC = "Convert it first, for example: pandoc FILE -o text.md"
_AS_CSV = "Save it as CSV."
_UNPACK = "Unpack it, and pass the text files in it."
# What a file starts with, what else it holds, what it is, and how to get its text.
_FORMATS = (
    (b"%PDF-", b"", "a PDF file", "Convert it first, for example: pdftotext -layout FILE text.txt"),
    (b"{\\rtf", b"", "an RTF document", _PANDOC),
    (b"PK\3\4", b"word/document", "a Word document", _PANDOC),
    (b"PK\3\4", b"opendocument.text", "an OpenDocument text", _PANDOC),
    (b"PK\3\4", b"xl/workbook", "an Excel workbook", _AS_CSV),
    (b"PK\3\4", b"opendocument.spreadsheet", "an OpenDocument spreadsheet", _AS_CSV),
    (b"PK\3\4", b"ppt/presentation", "a PowerPoint presentation", "Save its outline as text."),
    (b"PK\3\4", b"", "a ZIP archive", _UNPACK),
    (b"\x1f\x8b", b"", "a gzip archive", _UNPACK),
    (b"\xd0\xcf\x11\xe0", b"", "a Word or Excel 97-2003 file", "Save it as plain text or CSV."),
    ((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"), b"", "an image", "Describe it in words."),
)
# Tabs, page breaks, bells, backspaces and the escapes of a coloured log are all found in text.
_CONTROL = re.compile("[\1-\6\x0e-\x19]")
_SAVE_AS_UTF8 = "Save it as UTF-8, or convert it: iconv -f ENCODING -t UTF-8 FILE"


def decode(data: bytes, name: str) -> str:
    """Text with Unix line ends. `name` is what an error calls the source."""
    for start, inside, kind, hint in _FORMATS:
        if data.startswith(start) and inside in data:
            raise UsageError(f"{name} is {kind}, not plain text.", hint)
    text = _characters(data, name)
    if "\0" in text or len(_CONTROL.findall(text, 0, 2000)) > max(2, len(text[:2000]) // 50):
        raise _binary(name)
    # Text written twice in text mode has two returns; joined files keep each one's mark.
    for written in ("\r\r\n", "\r\n", "\r", "\n\ufeff"):
        text = text.replace(written, "\n")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _binary(name: str) -> UsageError:
    return UsageError(f"{name} is a binary file.", "Save its text as UTF-8 and pass that.")


def _stray_zero(data: bytes, name: str) -> UsageError:
    line = data.count(b"\n", 0, data.index(b"\0")) + 1
    message = f"{name} is a binary file, or text with a NUL character on line {line}."
    return UsageError(message, "If it is text, remove them: tr -d '\\000' < FILE > text.txt")


def _characters(data: bytes, name: str) -> str:
    marked = next((e for mark, e in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    if not marked and b"\0" in data:
        from protorun.text.legacy import unmarked_utf16

        if (text := unmarked_utf16(data)) is None:
            raise _binary(name) if data.count(b"\0") * 20 > len(data) else _stray_zero(data, name)
        return text
    try:
        return data.decode(marked or "UTF-8")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(marked or "UTF-8", "replace").count("\n") + 1
    if marked:
        raise UsageError(f"{name}:{line}: this {marked} text is damaged here.", _SAVE_AS_UTF8)
    return _legacy_text(data, f"{name}:{line}")


def _legacy_text(data: bytes, place: str) -> str:
    from protorun.text.legacy import likely_encoding, readings

    found = readings(data)
    if len(found) == 1:
        return found.popitem()[1]
    if not found:
        message = "this is not UTF-8, and does not read as Windows-1252 or GB18030 text either."
        guess = f" (ENCODING may be {likely})" if (likely := likely_encoding(data)) else ""
        raise UsageError(f"{place}: the encoding is unknown: {message}", _SAVE_AS_UTF8 + guess)
    choices = (f"`{_first_foreign(text)}` in {encoding}" for encoding, text in found.items())
    message = f"the encoding is ambiguous: this reads {' and '.join(choices)}."
    raise UsageError(f"{place}: {message}", _SAVE_AS_UTF8)


def _first_foreign(text: str) -> str:
    found = re.search(r"[!-~]{0,10}[^\0-\x7f]\S{0,10}", text)
    return found[0] if found else ""


def read_stream(stream: BinaryIO, name: str, *, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Stops at the limit, so that an endless pipe or device is refused too."""
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        message = f"{name} is larger than the limit of {max_bytes / 1e6:g} MB."
        raise UsageError(message, "Check that it is the right file, then shorten or split it.")
    return decode(data, name)


def read_text(path: str | os.PathLike[str], *, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a user's file, or raise a UsageError that says why it cannot be read."""
    if os.path.isdir(path):
        raise UsageError(f"{path} is a folder.", "Name a file in it.")
    try:
        with open(path, "rb") as file:
            return read_stream(file, str(path), max_bytes=max_bytes)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        hint = "Check the path and its permissions."
        raise UsageError(f"Cannot read {path}: {reason}.", hint) from None


def read_file_or_stdin(name: str) -> str:
    """A file named on a command line, where `-` is standard input."""
    if name != "-":
        return read_text(os.path.expanduser(name))
    return read_stream(sys.stdin.buffer, "stdin") if sys.stdin else ""


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leave either the old file or the whole new one, never a part."""
    data = content.encode() if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        path.write_bytes(data)  # A device or a pipe cannot be replaced.
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
