"""A stored line: a JSON object whose last member is the CRC-32 of all the bytes before it."""

import codecs
import json
import re
import zlib
from collections.abc import Mapping
from typing import Any

_SEAL = b',"crc":"%08x"}'
_SEAL_LENGTH = len(_SEAL % 0)
_ANY_SEAL = re.compile(rb',"crc":"[0-9a-f]{8}"}')
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False)
_DECODER = json.JSONDecoder()


def encode(value: Mapping[str, Any]) -> bytes:
    body = _ENCODER.encode(value).encode(errors="replace")[:-1]
    return body + _SEAL % zlib.crc32(body)


def read_back(line: bytes) -> dict[str, Any]:
    """What a line holds, where its seal is known to be whole."""
    value: dict[str, Any] = _DECODER.raw_decode(line.decode())[0]
    del value["crc"]
    return value


def _bare(line: bytes) -> bytes:
    """Without what an editor or a checkout on Windows adds."""
    return line.removeprefix(codecs.BOM_UTF8).strip()


def decode(line: bytes) -> dict[str, Any] | None:
    """What was encoded, or None if the line has changed since."""
    line = _bare(line)
    if line[-_SEAL_LENGTH:] != _SEAL % zlib.crc32(line[:-_SEAL_LENGTH]):
        return None
    try:
        return read_back(line)
    except (ValueError, LookupError, TypeError):
        return None


def first_member(line: bytes, key: str) -> Any:
    """The first value under that key at any depth, or None. It is quick, and checks no seal."""
    # Within a text, the quotation marks would be escaped.
    _, found, rest = line.partition(f'"{key}":'.encode())
    return _DECODER.raw_decode(rest.decode())[0] if found else None


def stated_format(line: bytes) -> int | None:
    """The format that a first line claims. A later one need not seal its lines as this one does."""
    if decode(line) is None and _ANY_SEAL.search(line):
        return None
    try:
        stated = json.loads(_bare(line))["format"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return stated if isinstance(stated, int) else None
