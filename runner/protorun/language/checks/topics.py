"""What a condition is about.

Whether one condition implies another cannot be decided in general. So a use counts as guarded
whenever a condition around it is about something on which the value's presence depends.

A topic is `inputs.NAME`, `rounds.ID`, any other name that a template is given, `?KEY` for a test
of whether a key is there, or `?` for a test of a value's type.
"""

from collections.abc import Callable, Iterator

from jinja2 import nodes

Topics = frozenset[str]
# The topics of a name, given the key that is read from it, if that is written out.
Lookup = Callable[[str, str | None], Topics]

PRESENCE_TESTS = ("defined", "undefined")
DEFAULT_FILTERS = ("default", "d")
TYPE_TESTS = ("mapping", "string", "sequence", "iterable", "number")


def written_text(node: nodes.Node | None) -> str | None:
    return node.value if isinstance(node, nodes.Const) and isinstance(node.value, str) else None


def written_key(node: nodes.Node | None) -> str | None:
    if isinstance(node, nodes.Getitem):
        return written_text(node.arg)
    return node.attr if isinstance(node, nodes.Getattr) else None


def topics_in(node: nodes.Node, lookup: Lookup) -> Topics:
    if isinstance(node, nodes.Name):
        return lookup(node.name, None)
    base = getattr(node, "node", None)
    if isinstance(base, nodes.Name) and (key := written_key(node)):
        return lookup(base.name, key)
    own = frozenset(f"?{key}" for key in _probed_keys(node))
    return own.union(*(topics_in(child, lookup) for child in node.iter_child_nodes()))


def _probed_keys(node: nodes.Node) -> Iterator[str]:
    if isinstance(node, nodes.Test | nodes.Filter):
        if node.name in (*PRESENCE_TESTS, *DEFAULT_FILTERS):
            tested = node.node
            yield tested.name if isinstance(tested, nodes.Name) else written_key(tested) or ""
        elif isinstance(node, nodes.Test) and node.name in TYPE_TESTS:
            yield ""
        elif any(written_text(argument) in PRESENCE_TESTS for argument in node.args):
            yield from (written_text(node.args[0]) or "").split(".")
    elif isinstance(node, nodes.Compare) and node.ops[0].op in ("in", "notin"):
        if key := written_text(node.expr):
            yield key
    elif isinstance(node, nodes.Call) and written_key(node.node) == "get" and node.args:
        yield written_text(node.args[0]) or ""
