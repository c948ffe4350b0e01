"""The ledger: numbering what seats raise, and holding later rounds to account for it.

An entry takes a status only when every seat that was asked gives it that status. Seats that
differ leave it `disputed`, and silence leaves it `open`, so no one seat can close an entry,
except by giving way where the protocol allows that. The user's own entries have no seat or turn.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from protorun.engine.links import alike, same_but_for_kind
from protorun.engine.prompts.task import Task
from protorun.engine.prompts.views import wording
from protorun.journal.events import Fate, Finding, LedgerChange, StoredNotice, notice
from protorun.journal.record import Account, LedgerEntry, Turn
from protorun.journal.state import RunState
from protorun.language.model import Accounting, AskRound, LedgerFeed
from protorun.text import paths
from protorun.text.outline import outline

OMITTED, ABSENT = "omitted", "absent"
_DIGITS = "0123456789"


def _id(value: Any) -> str:
    return str(value).strip().upper()


def _accounts_in(output: Any, accounting: Accounting) -> Iterator[tuple[paths.Path, str, Any]]:
    for path, item in paths.select(output, accounting.at):
        if isinstance(item, dict) and "status" in item:
            yield path, _id(item.get("id")), item


def accounting_faults(accounting: Accounting, output: Any, task: Task) -> list[Finding]:
    due = dict.fromkeys(task.due(accounting))
    faults, seen = [], set()
    for path, entry_id, _ in _accounts_in(output, accounting):
        if entry_id not in due:
            message = f"There is no entry {entry_id}. The ids are: {', '.join(due) or 'none'}."
            faults.append(Finding("fault", path, "unknown id", message, None))
        elif entry_id in seen:
            faults.append(
                Finding("fault", path, "repeated id", f"{entry_id} is listed twice.", None)
            )
        seen.add(entry_id)
    if missing := [entry_id for entry_id in due if entry_id not in seen]:
        message = f"Not accounted for: {', '.join(missing)}."
        faults.append(Finding("fault", tuple(accounting.at.split(".")), OMITTED, message, None))
    return faults


def changes_at_close(
    state: RunState, round_: AskRound, tasks: Sequence[Task]
) -> tuple[LedgerChange, list[StoredNotice]]:
    """What the round does to the ledger, and the warnings that come of it."""
    if not round_.feeds and not round_.accounts:
        return LedgerChange(), []
    turns = [state.turns[task.id] for task in tasks if task.id in state.turns]
    counts = Counter({feed.prefix: _last_number(state, feed.prefix) for feed in round_.feeds})
    entries: list[LedgerEntry] = []
    links: list[list[str]] = []
    for feed in round_.feeds:
        if feed.input:
            entries += _given_entries(feed, round_, state.record.inputs, counts)
            continue
        fed = [entry for turn in turns for entry in _entries(feed, turn, counts)]
        entries += fed
        named = feed.link_by or feed.text
        links += alike(fed, {entry.id: _fields_text(entry.item, named) for entry in fed})
    links += same_but_for_kind([entry for entry in entries if entry.seat])
    accounts: dict[str, list[Account]] = {}
    rules: dict[str, Accounting] = {}
    for task in tasks:
        for accounting in round_.accounts:
            rules |= dict.fromkeys(task.due(accounting), accounting)
            links += _collect(task, accounting, state.turns.get(task.id), accounts)
    accounts |= _of_hidden_repeats(state, round_, accounts)
    new = {entry.id: entry for entry in entries}
    for one, other in dict.fromkeys((*pair,) for link in links for pair in (link, link[::-1])):
        if one in new:
            new[one].linked.append(other)
    fates = {}
    by_wording = {wording(state.entries[shown]): rules[shown] for shown in reversed(rules)}
    for entry_id, said in accounts.items():
        entry = state.entries[entry_id]
        # A hidden repeat goes by the rule of the entry that was shown in its place.
        rule = rules.get(entry_id) or by_wording[wording(entry)]
        fates[entry_id] = Fate(_status(entry, said, rule), said)
    return LedgerChange(entries, links, fates), list(_unflagged_omissions(state, tasks, accounts))


def _last_number(state: RunState, prefix: str) -> int:
    own = (
        entry_id for entry_id in reversed(state.root.entries) if entry_id.rstrip(_DIGITS) == prefix
    )
    return int(next(own, f"{prefix}0").removeprefix(prefix))


def _fields_text(item: Any, names: Sequence[str]) -> str:
    if not names:
        return outline(item)
    return " — ".join(outline(value) for name in names for _, value in paths.select(item, name))


def entry_text(feed: LedgerFeed, item: Any) -> str:
    return _fields_text(item, feed.text) or outline(item)


def _entries(feed: LedgerFeed, turn: Turn, counts: Counter[str]) -> Iterator[LedgerEntry]:
    for steps, item in paths.select(turn.output, feed.at):
        counts[feed.prefix] += 1
        path = paths.dotted(steps)
        notes = [
            replace(note, path=note.path[len(path) + 1 :] if path else note.path)
            for note in turn.annotations
            if paths.is_within(note.path, path)
        ]
        origin = (turn.round, turn.iteration, turn.seat, turn.id, path)
        text = entry_text(feed, item)
        entry_id = f"{feed.prefix}{counts[feed.prefix]}"
        yield LedgerEntry(entry_id, feed.kind, *origin, text, item, notes, status=feed.first_status)


def _given_entries(
    feed: LedgerFeed, round_: AskRound, inputs: Mapping[str, Any], counts: Counter[str]
) -> Iterator[LedgerEntry]:
    for steps, item in paths.select(inputs, feed.input or ""):
        if item not in (None, ""):
            counts[feed.prefix] += 1
            entry_id, path = f"{feed.prefix}{counts[feed.prefix]}", paths.dotted(steps)
            text = entry_text(feed, item)
            yield LedgerEntry(
                entry_id,
                feed.kind,
                round_.id,
                1,
                "",
                "",
                path,
                text,
                item,
                status=feed.first_status,
            )


def _collect(
    task: Task, accounting: Accounting, turn: Turn | None, accounts: dict[str, list[Account]]
) -> list[list[str]]:
    """Add what the turn says of each entry that it was shown. Returns the links that it draws."""
    due = {entry_id: place for place, entry_id in enumerate(task.due(accounting))}
    seen = {one.id: one for one in task.sight.everything() if isinstance(one, LedgerEntry)}
    given = defaultdict(list)
    for _, entry_id, item in _accounts_in(turn.output, accounting) if turn else ():
        given[entry_id].append(item)
    who = (task.round.id, task.opened.iteration, task.seat.id)
    links = []
    for entry_id in due:
        items = given[entry_id]
        statuses = {str(item["status"]) for item in items} or {OMITTED if turn else ABSENT}
        status = statuses.pop() if len(statuses) == 1 else "disputed"
        reason = " ".join(dict.fromkeys(str(item.get("reason", "")) for item in items))
        accounts.setdefault(entry_id, []).append(Account(*who, status, reason))
        twins = {_id(twin) for item in items for _, twin in paths.select(item, "same_as")}
        # Besides those that are due, one of its kind from another view, such as the seat's own.
        kin = {twin for twin in twins & seen.keys() if seen[twin].kind == seen[entry_id].kind}
        others = (twins & due.keys() | kin) - {entry_id}
        in_order = sorted(others, key=lambda twin: (due.get(twin, len(due)), twin))
        links += [[entry_id, other] for other in in_order]
    return links


def _of_hidden_repeats(
    state: RunState, round_: AskRound, accounts: Mapping[str, list[Account]]
) -> dict[str, list[Account]]:
    """A `distinct` view shows one entry for all that repeat it, so they share its accounts."""
    viewed = {accounting.view for accounting in round_.accounts}
    if not any(view.distinct and view.name in viewed for view in round_.views):
        return {}
    said = {wording(state.entries[entry_id]): given for entry_id, given in accounts.items()}
    hidden = (entry for entry in state.entries.values() if entry.id not in accounts)
    return {entry.id: said[wording(entry)] for entry in hidden if wording(entry) in said}


def _sources(item: Any) -> Iterator[str]:
    """Whom the item quotes or accuses: its `source`, and that of each of its parts."""
    for part in (item, *item.values()) if isinstance(item, dict) else ():
        yield from (str(source) for _, source in paths.select(part, "source"))


def _status(entry: LedgerEntry, said: list[Account], rule: Accounting) -> str:
    if not rule.decides:
        return entry.status
    own = {account.status for account in said if account.seat == entry.seat}
    others = {account.status for account in said if account.seat != entry.seat}
    # The author cannot take back what a third seat may have taken up.
    if len({account.seat for account in said}) > 2 and not others.issubset(entry.settled_by):
        own = set()
    sources = set(_sources(entry.item))
    cited = {account.status for account in said if account.seat in sources}
    for given, enough in (
        (own, rule.from_author),
        (others, rule.from_others),
        *(({status}, rule.from_source) for status in sorted(cited)),
    ):
        if len(given) == 1 and given.issubset(enough):
            return given.pop()
    statuses = {account.status for account in said}
    if len(statuses - {OMITTED, ABSENT}) > 1:
        return "disputed"
    return "open" if statuses & {OMITTED, ABSENT} else statuses.pop()


def _unflagged_omissions(
    state: RunState, tasks: Sequence[Task], accounts: Mapping[str, list[Account]]
) -> Iterator[StoredNotice]:
    """An omission is always a warning, even where no check raised a flag for it."""
    for task in tasks:
        turn = state.turns.get(task.id)
        if turn and not any(note.status == OMITTED for note in turn.annotations):
            omitted = [
                entry_id
                for entry_id, said in accounts.items()
                if any(a.seat == turn.seat and a.status == OMITTED for a in said)
            ]
            if omitted:
                message = f"Not accounted for: {', '.join(omitted)}."
                yield notice("flagged", message, turn.id, warning=True)
