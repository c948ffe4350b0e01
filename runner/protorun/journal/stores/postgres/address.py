"""A database's address, and the form of it that may be shown."""

import re
from dataclasses import dataclass, field

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from protorun.errors import UsageError

# Without these, a server that stops answering is waited for as long as the system likes.
_DEFAULTS = {
    "application_name": "protorun",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": "30000",
}


@dataclass(frozen=True)
class Address:
    shown: str
    conninfo: str = field(repr=False)


def parse_address(text: str) -> Address:
    """Never quotes the text: in a malformed address, any part may be the password."""
    parts = _parts(text)
    if parts is None:
        raise UsageError(
            "The store's address is not a valid PostgreSQL address.",
            "Write postgresql://USER@HOST:PORT/DATABASE, with the password in PGPASSWORD or "
            "~/.pgpass. Within the address, write @ as %40, / as %2F and % as %25.",
        )
    user = f"{parts['user']}@" if "user" in parts else ""
    port = f":{parts['port']}" if "port" in parts else ""
    shown = f"postgresql://{user}{parts.get('host', '')}{port}/{parts.get('dbname', '')}"
    return Address(shown, make_conninfo(**{**_DEFAULTS, **parts, "client_encoding": "UTF8"}))


def _parts(text: str) -> dict[str, str] | None:
    scheme, _, rest = text.partition("://")
    # libpq would take what follows a password's bare @ or / for the host or the database.
    if re.search(r"[@/].*@|\0", rest, re.DOTALL):
        return None
    try:
        parts = conninfo_to_dict(f"{scheme.lower()}://{rest}")
    except (psycopg.Error, ValueError):
        return None
    named = {name: str(value) for name, value in parts.items()}
    return named if re.fullmatch(r"[0-9,]*", named.get("port", "")) else None
