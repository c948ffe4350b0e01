"""Which seats exist, and which runtime plays each."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from protorun.engine.calls.pool import RuntimePool
from protorun.errors import UsageError, suggest
from protorun.journal.events import Assignment, SeatsAssigned, StoredNotice, notice
from protorun.journal.journal import Journal
from protorun.journal.record import Seat
from protorun.language.model import Protocol, Role
from protorun.language.templates.render import Templates
from protorun.limits import MAX_COUNT

EVERY_SEAT = "*"
FALLBACK_RUNTIME = "local"


def whole_count(value: Any, what: str) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= MAX_COUNT:
        message = f"{what} must be a whole number from 1 to {MAX_COUNT:,}, not {value!r}."
        raise UsageError(message, "Correct the input that it is computed from.")
    return value


def role_seat(role: Role, group: str, index: int, language: str) -> Seat:
    return Seat(role.id, role.names.get(language, role.name), group, role.id, index)


def first_seats(
    protocol: Protocol, inputs: Mapping[str, Any], templates: Templates, language: str
) -> list[Seat]:
    seats: list[Seat] = []
    scope = {"inputs": inputs}
    for spec in protocol.seats.values():
        where = f"the seat `{spec.id}`"
        if spec.when and not templates.evaluate(spec.when, scope, where):
            continue
        role = protocol.roles.get(spec.role or "")
        name = spec.name or (role.names.get(language, role.name) if role else spec.id)
        if spec.roles is not None:
            roles = (protocol.roles[role_id] for role_id in spec.roles)
            seats += [role_seat(one, spec.id, n, language) for n, one in enumerate(roles, 1)]
        elif spec.replicas is None:
            seats.append(Seat(spec.id, name, spec.id, spec.role))
        else:
            replicas = templates.resolve(spec.replicas, scope, where)
            for n in range(1, whole_count(replicas, f"`replicas` of {where}") + 1):
                called = f"{spec.id}-{n}" if name == spec.id else f"{name} {n}"
                seats.append(Seat(f"{spec.id}-{n}", called, spec.id, spec.role, n))
    ids = [seat.id for seat in seats]
    if len(set(ids)) < len(ids):
        twice = next(seat_id for seat_id in ids if ids.count(seat_id) > 1)
        raise UsageError(f"Two seats have the id `{twice}`.", "Rename one in the protocol.")
    return seats


def members(seats: Collection[Seat], names: Iterable[str]) -> list[Seat]:
    """The present seats that the names of seats and groups stand for, in that order."""
    named = (seat for name in names for seat in seats if name in (seat.id, seat.group))
    return list({seat.id: seat for seat in named if seat.present}.values())


def is_named_in(choices: Collection[str], seat: Seat) -> bool:
    return any(name in choices for name in (seat.id, seat.group, EVERY_SEAT))


class Seating:
    def __init__(self, protocol: Protocol, pool: RuntimePool, choices: Mapping[str, str]) -> None:
        self.protocol = protocol
        self.pool = pool
        self.choices = choices

    def check_choices(self, seats: Collection[Seat], choices: Mapping[str, str]) -> None:
        protocol = self.protocol
        known = {*protocol.seats, *(seat.id for seat in seats), *protocol.plugins_used}
        if any(round_.kind == "cast" for round_ in protocol.by_id.values()):
            known.update(protocol.roles)
        for name, choice in choices.items():
            if name != EVERY_SEAT and name not in known:
                message = f"`runtime` names the seat `{name}`, which `{protocol.name}` lacks."
                raise UsageError(message, suggest(name, known))
            self.pool.assign(choice)

    def _users_choice(self, *names: str) -> str | None:
        chosen = (self.choices[name] for name in (*names, EVERY_SEAT) if name in self.choices)
        return next(chosen, self.pool.config.default)

    def _lender(self, seat: Seat) -> Seat | None:
        """The seat whose model plays this one, unless the user names another."""
        spec = self.protocol.seats.get(seat.group)
        name = spec.same_model_as if spec else None
        return Seat(name, name, name, self.protocol.seats[name].role) if name else None

    def can_play(self, role: Role) -> bool:
        return can_play(self.pool, role, self._users_choice(role.id))

    def choose(self, seat: Seat) -> tuple[Assignment, list[StoredNotice]]:
        """A ready runtime for the seat, and what the reader must be told about it."""
        if (lender := self._lender(seat)) and not {seat.id, seat.group} & self.choices.keys():
            return self.choose(lender)[0], []
        if choice := self._users_choice(seat.id, seat.group):
            return self.pool.assign(choice), []
        role = self.protocol.roles.get(seat.role or "")
        reason = ""
        if role and (choice := _roles_choice(role)):
            try:
                return self.pool.assign(choice), []
            except UsageError as error:
                reason = f"Its role's runtime, {choice}, is not ready. {error.message}"
        elif role and role.ignored_runtime:
            reason = f"Its role names {role.ignored_runtime}, which only an installed role may do."
        try:
            assignment = self.pool.assign(FALLBACK_RUNTIME)
        except UsageError as error:
            parts = (f"The seat `{seat.id}` has no runtime.", reason, error.message)
            raise UsageError(" ".join(filter(None, parts)), error.hint, code=error.code) from None
        message = f"{reason} It is played by {assignment}."
        return assignment, [notice("substituted", message, seat.id, warning=True)] if reason else []

    def assign(
        self, journal: Journal, seats: Iterable[Seat], changed: Collection[str] = ()
    ) -> None:
        """Check the seats' runtimes. Only a seat with none, or one named in `changed`, gets one."""
        runtimes, notices = {}, []
        for seat in seats:
            renamed = any(is_named_in(changed, one) for one in (seat, self._lender(seat) or seat))
            if seat.runtime and not renamed:
                self.pool.assign(str(assignment_of(seat)))
                continue
            assignment, told = self.choose(seat)
            if seat.runtime and assignment == assignment_of(seat):
                continue
            runtimes[seat.id] = assignment
            notices += [*told, *self._changes(seat, assignment)]
        if runtimes:
            journal.write(SeatsAssigned(runtimes, notices=notices))

    def _changes(self, seat: Seat, new: Assignment) -> Iterable[StoredNotice]:
        if seat.runtime:
            message = f"From here on it is played by {new}, in place of {assignment_of(seat)}."
            yield notice("substituted", message, seat.id)
        if new.runtime != new.use and new.runtime in self.pool.registry.names("runtime"):
            message = f"The configuration redefines `{new.runtime}` to use `{new.use}`."
            yield notice("substituted", message, seat.id)

    def for_plugin(self, name: str, seat: Seat | None) -> Assignment:
        """The model behind a validator or a judge: the user's choice, else the seat's own."""
        if seat and name not in self.choices:
            return assignment_of(seat)
        return self.pool.assign(self._users_choice(name) or FALLBACK_RUNTIME)


def can_play(pool: RuntimePool, role: Role, choice: str | None = None) -> bool:
    """Whether the role would be played as the user or the role itself asks."""
    try:
        pool.assign(choice or pool.config.default or _roles_choice(role) or FALLBACK_RUNTIME)
    except UsageError:
        return False
    return True


def assignment_of(seat: Seat) -> Assignment:
    return Assignment(seat.runtime or "", seat.use or "", seat.model)


def _roles_choice(role: Role) -> str | None:
    return f"{role.runtime}:{role.model}" if role.runtime and role.model else role.runtime
