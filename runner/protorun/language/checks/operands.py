"""Comparisons and sums whose two sides cannot go together, whatever the seats reply."""

from protorun.errors import near_miss, suggest
from protorun.language.checks.shapes import NOUNS, Flaw, Shape, capitalised

_NO = ("no", "false")


def _kind(shape: Shape) -> str | None:
    """Its one type, where that is known. As in Python, true and false count as numbers."""
    kinds = {form.type.replace("boolean", "number") for form in shape.forms}
    return kinds.pop() if len(kinds) == 1 and kinds <= NOUNS.keys() else None


def _described(shape: Shape) -> str:
    return NOUNS[shape.forms[0].type]


def _differ(left: Shape, right: Shape) -> bool:
    return len({_kind(left), _kind(right)} - {None}) == 2


def equality_flaw(left: Shape, right: Shape, *, is_condition: bool) -> Flaw | None:
    """Such a test would be false in silence."""
    if any(form.written for form in left.forms) or not any(
        f.what != "this value" for f in left.forms
    ):
        left, right = right, left
    if not left.forms:
        return None
    what = capitalised(left.forms[0].what)
    # A test for emptiness is a harmless guard on any value.
    if _differ(left, right) and "array" not in (_kind(left), _kind(right)) and right.texts != ("",):
        hint = f"Compare it with one of: {', '.join(map(repr, left.texts))}." if left.texts else ""
        message = f"{what} is {_described(left)}, so it never equals {_described(right)}."
        return Flaw(
            message, hint or "Add or remove the quotes, or convert one side.", tentative=True
        )
    if any(form.written for form in left.forms) or not all(form.written for form in right.forms):
        return None
    for text in right.texts if left.texts else ():
        # A template may be shared with a protocol that has more choices.
        if text not in left.texts and (is_condition or near_miss(text, left.texts)):
            return Flaw(f"{what} is never `{text}`.", suggest(text, left.texts), tentative=True)
    return None


def operator_flaw(left: Shape, operator: str, right: Shape) -> Flaw | None:
    is_arithmetic = operator in ("-", "/", "//") and "string" in (_kind(left), _kind(right))
    if not (_differ(left, right) or (is_arithmetic and _kind(left) and _kind(right))):
        return None
    message = f"`{operator}` cannot take {_described(left)} and {_described(right)}."
    hint = "Join texts with `~`." if operator == "+" else "Write a number without quotes."
    return Flaw(message, f"{hint} `| int` turns text into a number.", tentative=True)


def truth_flaw(shape: Shape) -> Flaw | None:
    """Any text that is not empty is true, "no" included."""
    said = [text for text in shape.texts if text.lower() in _NO]
    if not said or "" in shape.texts or any(form.written for form in shape.forms):
        return None
    message = (
        f"{capitalised(shape.forms[0].what)} is text, so it is true even when it is `{said[0]}`."
    )
    return Flaw(message, f"Compare it, as in `!= '{said[0]}'`.", tentative=True)
