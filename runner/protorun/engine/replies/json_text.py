"""JSON as models write it: parsed strictly, after mending the slips that have one meaning."""

import json
import math
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from protorun.limits import MAX_DEPTH
from protorun.text.paths import depth_of

STRING = r'"(?:[^"\\]++|\\.)*+"'
_TRAILING_COMMA = re.compile(rf"({STRING}|[{{\[]\s*+,)|,(?=\s*+[}}\]])", re.DOTALL)
# A phrase in bare quotes, which neither begins nor is followed as if a string had ended there.
_PHRASE = r'"(?![，、;；]\s*+")[^\s"\\,:{}\[\]][^"\\\n{}\[\]]*+"(?!\s*+(?:[:}\]]|,\s*+["{\[]))'
_STRING_WITH_PHRASES = re.compile(rf'"((?:[^"\\]++|\\.|{_PHRASE})*+)"', re.DOTALL)
_BARE_WORD = re.compile(rf"{STRING}|(?<=[:\[,])(\s*+)(\w[\w-]*+)(?=\s*+[,}}\]])", re.DOTALL)
# LaTeX and Windows paths, which JSON would read as a control character and the rest of a word.
_MISTAKEN_ESCAPE = (
    r"[bf][a-zA-Z]|(?<=\b[A-Z]:\\)[tr][a-z]|(?:times|tau|theta|tilde|tfrac|triangle|therefore"
    r"|text(?:bf|it|rm|tt|sf|(?=\{))|rho|right(?:arrow)?|rangle|rfloor|rceil"
    r"|neq|nabla|notin)(?![a-zA-Z])"
)
# These could be a tab or a line break before a short word, unless LaTeX stands around them.
_SHORT_COMMAND = r"(?:b|to|top|tanh?|ne|neg|not|nu)(?![a-zA-Z.])"
_FORMULA = re.compile(r"\$(?=\S)[^$]{1,200}(?<=\S)\$(?!\d)")
_WINDOWS_FILE = re.compile(r"\b[A-Z]:(?:\\[\w-]++){2,}+\.[a-z]{2,4}\b")
_BACKSLASH = re.compile(
    rf"\\(?:(?P<meant>{_MISTAKEN_ESCAPE})|(?P<short>{_SHORT_COMMAND})"
    r"|(?P<doubtful>[ntr][a-z])|[\"'\\/bfntr]|u[0-9a-fA-F]{4}"
    r"|(?P<unknown>.))",
    re.DOTALL,
)
_TOO_DEEP = f"The JSON is nested over {MAX_DEPTH} deep."


class Unreadable(Exception):
    """The reply holds no one value. The message is the fault that the model is told."""


def read_json(text: str, options: Collection[str] = ()) -> tuple[Any, list[str]]:
    """The value, and the slips that were mended. `options` may stand without their quotes."""

    def quoted(found: re.Match[str]) -> str:
        is_option = found[2] and found[2].casefold() in options and not is_json(found[2])
        return f'{found[1]}"{found[2]}"' if is_option else found[0]

    mends = {
        "quotation marks inside a string": (_STRING_WITH_PHRASES, _escaped_phrases),
        "a backslash that is not doubled": (re.compile(STRING, re.DOTALL), _doubled_backslashes),
        "a trailing comma": (_TRAILING_COMMA, lambda found: found[1] or ""),
        "a listed value without quotes": (_BARE_WORD, quoted),
    }
    if "\\" not in text:
        with suppress(Unreadable):
            return _parse(text), []
    slips = []
    for slip, (pattern, mend) in mends.items():
        if (mended := pattern.sub(mend, text)) != text:
            text = mended
            slips.append(slip)
    return _parse(text), slips


def _escaped_phrases(string: re.Match[str]) -> str:
    return '"' + re.sub(r'(\\.)|"', lambda found: found[1] or '\\"', string[1]) + '"'


def _doubled_backslashes(string: re.Match[str]) -> str:
    """Beside a backslash that JSON does not know, `\\new` could be a line break or a folder."""
    if "\\" not in string[0]:
        return string[0]
    text = _WINDOWS_FILE.sub(lambda path: path[0].replace("\\", "\\\\"), string[0])
    kinds = {found.lastgroup for found in _BACKSLASH.finditer(text)}
    if "meant" in kinds:
        text = _doubled(text, "meant", "short")
        return text if "doubtful" in kinds else _doubled(text, "unknown")
    text = _FORMULA.sub(lambda formula: _doubled(formula[0], "short"), text)
    kinds = {found.lastgroup for found in _BACKSLASH.finditer(text)}
    return _doubled(text, "unknown") if kinds.isdisjoint(("doubtful", "short")) else text


def _doubled(text: str, *kinds: str) -> str:
    return _BACKSLASH.sub(lambda found: "\\" * (found.lastgroup in kinds) + found[0], text)


def is_json(text: str) -> bool:
    try:
        _parse(text)
    except Unreadable:
        return False
    return True


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f'the key "{key}" has two different values')
    return found


# Not strict: a real line break inside a string means just that.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unique_keys
)


def _parse(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
        if "\\u" in text:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError:
        raise Unreadable("The JSON has half of a \\u surrogate pair.") from None
    except ValueError as error:
        curly = " JSON needs straight quotes." if re.search(r"[{\[,:]\s*[“‘]", text) else ""
        raise Unreadable(f"The JSON is not valid: {error}.{curly}") from None
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    if text.count("{") + text.count("[") > MAX_DEPTH and depth_of(value) > MAX_DEPTH:
        raise Unreadable(_TOO_DEEP)
    return value
