"""Paths into outputs, and plugins' settings, against the schemas that they are about."""

from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import nodes

from protorun.errors import UsageError, near_miss, suggest
from protorun.language import model
from protorun.language.build import ALONE
from protorun.language.checks.context import Checking
from protorun.language.checks.outcomes import Outcomes
from protorun.language.checks.shapes import ANY, Shape, at_path, key_of, union
from protorun.language.checks.topics import written_text
from protorun.language.computed import is_computed
from protorun.language.loading.schema_check import note_fault
from protorun.language.schemas.validate import schema_faults
from protorun.text.paths import Path, lookup

_OWN_STATUSES = ("open", "disputed")


def check_fields(checking: Checking, outcomes: Outcomes) -> None:
    for path, round_ in checking.rounds():
        if isinstance(round_, model.AskRound):
            _check_ask(checking, outcomes, path, round_)
        elif isinstance(round_, model.JudgeRound):
            sources = map(checking.protocol.by_id.get, round_.sources)
            output = union(
                outcomes.of(one) if isinstance(one, model.AskRound) else ANY for one in sources
            )
            _check_plugin(checking, (*path, "judge"), "judge", round_, output, None)


def _report(checking: Checking, path: Path, shape: Shape) -> Shape:
    for flaw in shape.flaws:
        checking.source.fault(path, flaw.message, flaw.hint)
    return Shape(shape.forms)


def _check_tools(checking: Checking, path: Path, round_: model.AskRound) -> None:
    """Of an expression, only the lists that it spells out can be checked before a run."""
    named = [((*path, index), name) for index, name in enumerate(round_.tools)]
    if isinstance(round_.tools, str):
        tree = checking.parse(round_.tools)
        lists = tree.find_all(nodes.List) if isinstance(tree, nodes.Template) else ()
        named = [(path, text) for one in lists for text in map(written_text, one.items) if text]
    for where, name in named:
        try:
            checking.plugins.get("tool", name)
        except UsageError as error:
            checking.source.fault(where, error.message, error.hint)


def _check_ask(checking: Checking, outcomes: Outcomes, path: Path, round_: model.AskRound) -> None:
    output = outcomes.of(round_)
    views = None if checking.is_lost(*path, "sees") else [view.name for view in round_.views]
    _check_tools(checking, (*path, "tools"), round_)
    for index, check in enumerate(round_.checks):
        where = (*path, "validate", index)
        items = _report(checking, (*where, "at"), at_path(output, check.at))
        _check_plugin(checking, where, "validator", check, union([output, items]), views)
    for feed in round_.feeds:
        where = (*path, "ledger", feed.kind)
        item = _report(checking, (*where, "at"), outcomes.item_of(round_, feed))
        if feed.input is not None:
            _check_fed_input(checking, (*where, "input"), round_, feed)
        for key, names in (("text", feed.text), ("link_by", feed.link_by or ())):
            for index, name in enumerate(names if not checking.is_lost(*where, "at") else ()):
                _report(checking, (*where, key, index), at_path(item, name))
        _check_settled_by(checking, outcomes, (*where, "settled_by"), feed)
    for index, accounting in enumerate(round_.accounts):
        where = (*path, "accounts", index, "at")
        item = _report(checking, where, at_path(output, accounting.at))
        lacking = [key for key in ("id", "status") if key_of(item, key).flaws]
        if lacking and not checking.is_lost(*where):
            message = f"The items at `{accounting.at}` have no `{lacking[0]}`."
            checking.source.fault(where, message, "Give each an `id` and a `status` in `output`.")
        alone = (accounting.from_author, accounting.from_others, accounting.from_source)
        for who, names in zip(ALONE, alone, strict=True):
            where = (*path, "accounts", index, "alone", who)
            checking.require(where, names, "status", _listed_values(key_of(item, "status")))
    for view in round_.views:
        _check_statuses(
            checking, outcomes, (*path, "sees", view.name, "status"), view.statuses or ()
        )
        for name, values in view.where.items():
            where = (*path, "sees", view.name, "where", name)
            if not checking.is_damaged(*path, "sees", view.name):
                shape = _report(checking, where, key_of(outcomes.bodies_in(view), name))
                checking.require(where, values, f"`{name}`", _listed_values(shape))
        if view.fields and not checking.is_damaged(*path, "sees", view.name):
            body = outcomes.bodies_in(view)
            for index, name in enumerate(view.fields):
                _report(checking, (*path, "sees", view.name, "fields", index), key_of(body, name))


def _check_fed_input(
    checking: Checking, path: Path, round_: model.AskRound, feed: model.LedgerFeed
) -> None:
    inputs, name, fault = checking.protocol.inputs, feed.input or "", checking.source.fault
    checking.require(path, [name], "input", None if checking.is_lost("inputs") else inputs)
    if feed.at:
        fault(path, f"`{feed.kind}` has both `at` and `input`.", "Keep one of the two.", key=True)
    if name in inputs and inputs[name].private_to:
        message = f"The input `{name}` is private, and any seat may be shown the ledger."
        fault(path, message, "Remove its `private_to`, or keep it out of the ledger.")
    if round_.loops:
        message = f"The items of `{name}` would enter again in each pass of `{round_.loops[-1]}`."
        fault(path, message, "Move this to a round before the loop.")


def _check_settled_by(
    checking: Checking, outcomes: Outcomes, path: Path, feed: model.LedgerFeed
) -> None:
    for index, status in enumerate(feed.settled_by or ()):
        if status in _OWN_STATUSES:
            message = f"`{status}` is the runner's word for an entry that is not settled."
            checking.source.fault((*path, index), message, "Name a status that seats give.")
    if feed.settled_by not in (None, checking.protocol.settled_by.get(feed.kind)):
        message = f"A later round gives `{feed.kind}` another `settled_by`."
        checking.source.fault(path, message, "Say it once for each kind.", key=True)
    given = _given_statuses(checking, outcomes)
    if (known := _listed_values(union(given))) and not checking.damaged:
        checking.require(
            path, feed.settled_by or (), "status", {*known, *_OWN_STATUSES, model.NOTED}
        )


def _given_statuses(checking: Checking, outcomes: Outcomes) -> list[Shape]:
    asks = (one for one in checking.protocol.by_id.values() if isinstance(one, model.AskRound))
    return [at_path(outcomes.of(one), f"{a.at}.status") for one in asks for a in one.accounts]


def _check_statuses(
    checking: Checking, outcomes: Outcomes, path: Path, statuses: tuple[str, ...]
) -> None:
    """A status that no entry can have does no harm beside others, unless it misspells one."""
    given = _given_statuses(checking, outcomes) if statuses else []
    known = {
        *_OWN_STATUSES,
        model.NOTED,
        *(text for form in union(given).forms for text in form.values),
    }
    finds_none = known.isdisjoint(statuses) and all(map(_listed_values, given))
    for index, status in enumerate(statuses if not checking.damaged else ()):
        if status not in known and (finds_none or near_miss(status, known)):
            checking.source.fault(
                (*path, index), f"Unknown status `{status}`.", suggest(status, known)
            )


def _listed_values(shape: Shape) -> set[str] | None:
    """Every text that it can be, where its schemas list them."""
    listed = [form.values for form in shape.forms]
    return {value for values in listed for value in values} if listed and all(listed) else None


def _check_plugin(
    checking: Checking,
    path: Path,
    kind: str,
    use: model.Check | model.JudgeRound,
    output: Shape,
    views: list[str] | None,
) -> None:
    if checking.is_lost(*path, "use"):
        return
    try:
        schema = checking.plugins.settings_schema(kind, use.use)
    except UsageError as error:
        checking.source.fault((*path, "use"), error.message, error.hint)
        return
    for key in use.settings if kind == "validator" else ():
        if key not in (schema or {}).get("properties", ()) and near_miss(key, ["on_fail"]):
            checking.source.fault(
                (*path, key), f"Unknown key `{key}`.", "Did you mean `on_fail`?", key=True
            )
            return
    if not schema:
        return
    faults = schema_faults(use.settings, schema)
    meant = {fault.meant for fault in faults}
    for fault in faults:
        # A computed setting is checked when the run starts, once its value is known.
        computed = (
            fault.path and not fault.about_key and is_computed(lookup(use.settings, fault.path))
        )
        if not computed and not (fault.missing and fault.missing in meant):
            note_fault(checking.source, path, fault)
    inputs = None if checking.is_lost("inputs") else list(checking.protocol.inputs)
    declared = schema.get("properties", {}).items()
    defaults = {
        k: one["default"] for k, one in declared if isinstance(one, Mapping) and "default" in one
    }
    for where, meaning, name in _named_in({**defaults, **use.settings}, schema, path):
        if meaning in ("output-path", "output-number"):
            types = {form.type for form in _report(checking, where, at_path(output, name)).forms}
            if meaning == "output-number" and types and types <= {"string", "object", "boolean"}:
                what = f"`{name}`" if name else "the whole reply"
                message = f"`{use.use}` counts numbers, and {what} is never one."
                checking.source.fault(where, message, f"Set `{where[-1]}` to a numeric field.")
        elif meaning == "view":
            checking.require(where, [name], "view", views)
        elif meaning == "input-or-view" and views is not None and inputs is not None:
            checking.require(where, [name], "input or view", [*views, *inputs, "attachments"])


def _named_in(value: Any, schema: Any, path: Path) -> Iterator[tuple[Path, str, str]]:
    """Each text among the settings whose schema gives it a `format`, with that format."""
    if not isinstance(schema, Mapping):
        return
    if isinstance(value, str) and "format" in schema and not is_computed(value):
        yield path, schema["format"], value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from _named_in(item, schema.get("properties", {}).get(key), (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            # Where one name may stand for a list, the format is given once, for both.
            items = schema if "format" in schema else schema.get("items")
            yield from _named_in(item, items, (*path, index))
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _named_in(value, branch, path)
