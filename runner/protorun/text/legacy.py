"""Text that does not say what its encoding is, and is not UTF-8.

Nearly any bytes decode as Windows-1252, and many as GB18030, so that proves nothing. A reading
counts only if it also looks like something that a person wrote.
"""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress

_SAMPLE = 200_000
# No word mixes these, which is how Czech, Polish or Turkish bytes give themselves away.
_ALPHABETS = [
    set(letters)
    for letters in (
        "àâæçéèêëîïôœùûüÿ",
        "äöüßé",
        "áéíóúñüºª",
        "áàâãçéêíóôõúüºª",
        "àèéìòù",
        "àçèéíïòóúü",
        "åäöæøé",
        "šžäöõü",
        "µ²³",
    )
]
_SIGNS = set("€‚„…†‡‰‹›‘’“”•–—™\xa0¡¢£¥§©«®°±´·»¼½¾¿×÷¶\xad")
_WORD = re.compile(r"[^\W\d_¼½¾]+")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
# Accents do not crowd together, and a sign does not stand inside a word.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\W\d_][‚„†‡‰¡¢£¥§©±¼½¾¿¶²³][^\W\d_]|[ÂÃ][^\w\0-\x7f]|â€")
_HAN = re.compile("[\u4e00-\u9fff]")
_SPACED_HAN = re.compile("[\u4e00-\u9fff] (?=[\u4e00-\u9fff])")


def readings(data: bytes) -> dict[str, str]:
    """Each believable text, by the name of its encoding."""
    found = {}
    for name, is_believable in (("Windows-1252", _is_western), ("GB18030", _is_gb18030)):
        with suppress(UnicodeDecodeError):
            text = data.decode(name)
            if is_believable(_telling_part(text)):
                found[name] = text
    return found


def unmarked_utf16(data: bytes) -> str | None:
    """UTF-16 with no byte-order mark. Its spaces and line ends show the order."""
    texts = [""]
    for encoding in ("utf-16-le", "utf-16-be"):
        with suppress(UnicodeDecodeError):
            texts.append(data.decode(encoding))
    text = max(texts, key=_ascii_share)
    # Plain text with a stray zero byte decodes too, as Chinese with no spaces or lines.
    is_spaced = not data.isascii() and re.search("[ \\n]", text)
    is_printable = "".join(text[:_SAMPLE].split()).isprintable()
    return text if is_printable and (is_spaced or _ascii_share(text) > 0.5) else None


def likely_encoding(data: bytes) -> str | None:
    """A guess that is good enough to suggest, but not to act on."""
    from charset_normalizer import from_bytes

    best = from_bytes(data[:_SAMPLE]).best()
    return best.encoding.replace("_", "-") if best else None


def _ascii_share(text: str) -> float:
    sample = text[:_SAMPLE]
    return len(sample.encode("ascii", "ignore")) / max(1, len(sample))


def _telling_part(text: str) -> str:
    first = _NOT_ASCII.search(text)
    start = max(0, first.start() - 50) if first else 0
    return text[start : start + _SAMPLE]


def _is_western(text: str) -> bool:
    words = {word.lower() for word in _WORD.findall(text) if not word.isascii()}
    accents = [set(_NOT_ASCII.findall(word)) for word in words]
    return (
        not _NOT_WESTERN.search(text)
        and set(_NOT_ASCII.findall(_WORD.sub("", text))) <= _SIGNS
        and all(any(used <= alphabet for alphabet in _ALPHABETS) for used in accents)
        and not any(len(word) > 1 and not re.search("[a-z²³]", word) for word in words)
    )


def _is_everyday(character: str) -> bool:
    """Punctuation, a common Han character, or four bytes that no other encoding would write."""
    code = character.encode("gb18030")
    if len(code) == 4 or character in "€–—":
        return True
    return code[1] >= 0xA1 and (code[0] in (0xA1, 0xA2, 0xA3, 0xA8) or 0xB0 <= code[0] <= 0xD7)


def _is_gb18030(text: str) -> bool:
    counts = Counter(_NOT_ASCII.findall(text))
    everyday = sum(count for character, count in counts.items() if _is_everyday(character))
    if everyday < 0.8 * counts.total():
        return False
    # Korean fills the lower part of the same byte range, and puts spaces between its words.
    only_lower = all(han.encode("gb18030")[0] <= 0xC8 for han in counts if _HAN.match(han))
    return not (only_lower and _SPACED_HAN.search(text))
