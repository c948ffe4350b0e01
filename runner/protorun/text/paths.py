"""Paths into JSON values: `angles.2.text` is one place, and `angles.text` selects many."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

Path = tuple[str | int, ...]


def dotted(path: Path) -> str:
    return ".".join(map(str, path))


def steps_of(text: str, value: Any) -> Path:
    """The path that dotted text names in the value. A number is an index only in a list."""
    steps: list[str | int] = []
    for name in text.split(".") if text else ():
        if isinstance(value, list) and name.isdecimal() and int(name) < len(value):
            steps.append(int(name))
            value = value[int(name)]
        else:
            steps.append(name)
            value = value.get(name) if isinstance(value, Mapping) else None
    return tuple(steps)


def select(value: Any, at: str) -> list[tuple[Path, Any]]:
    """Every value that `at` names, with its path. A list on the way stands for its items."""
    return list(_descend(value, at.split(".") if at else [], ()))


def _descend(value: Any, keys: list[str], path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _descend(item, keys, (*path, index))
    elif not keys:
        yield path, value
    elif isinstance(value, Mapping) and keys[0] in value:
        yield from _descend(value[keys[0]], keys[1:], (*path, keys[0]))


def texts_in(value: Any) -> Iterator[str]:
    """Every string in the value, but for its keys."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(part)


def lookup(value: Any, path: Path) -> Any:
    for step in path:
        value = value[step]
    return value


def enclosing_item(path: Path) -> Path | None:
    """The path of the nearest list item that holds `path`."""
    ends = [end for end, step in enumerate(path, 1) if isinstance(step, int)]
    return path[: ends[-1]] if ends else None


def copied(value: Any) -> Any:
    """As `deepcopy`, but quicker, since JSON data has no cycles to track."""
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [*map(copied, value)] if isinstance(value, list) else value


def without(value: Any, removed: Collection[Path], path: Path = ()) -> Any:
    """A copy of the value without the list items at the removed paths."""
    if isinstance(value, list):
        kept = [(index, item) for index, item in enumerate(value) if (*path, index) not in removed]
        return [without(item, removed, (*path, index)) for index, item in kept]
    if isinstance(value, dict):
        return {key: without(item, removed, (*path, key)) for key, item in value.items()}
    return value


def after_removal(path: Path, removed: Collection[Path]) -> Path | None:
    """Where `path` points once items are removed, or None if it went with them."""
    moved: list[str | int] = []
    for depth, step in enumerate(path):
        if isinstance(step, int):
            if path[: depth + 1] in removed:
                return None
            step -= sum((*path[:depth], earlier) in removed for earlier in range(step))
        moved.append(step)
    return tuple(moved)


def is_within(path: str, parent: str) -> bool:
    return not parent or path == parent or path.startswith(parent + ".")


def depth_of(value: Any) -> int:
    """How many lists and objects stand inside one another."""
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [
            part for item in level for part in (item.values() if isinstance(item, dict) else item)
        ]
    return depth
