"""Serialize a program's values to bytes and back, preserving shared references.

The bytes are pickles, so they stay in memory: they are never written to a file or read from one.
"""

import pickle
from typing import Any

from apstudio.program.library.limits import LazySequence
from apstudio.program.library.sets import KeysView, Set

_CONTAINER_TYPES = (list, dict, tuple, Set, KeysView)


def freeze(value: Any) -> bytes:
    try:
        return pickle.dumps((False, value), pickle.HIGHEST_PROTOCOL)
    except RecursionError:
        return pickle.dumps((True, _flatten(value)), pickle.HIGHEST_PROTOCOL)


def thaw(frozen: bytes) -> Any:
    flat, value = pickle.loads(frozen)
    return _unflatten(value) if flat else value


def _children(value: Any) -> list[Any]:
    if type(value) is dict:
        return [part for pair in value.items() for part in pair]
    if isinstance(value, LazySequence):
        return [vars(value)]
    return [value.members] if isinstance(value, Set) else list(value)


def _flatten(root: Any) -> list[tuple[type, list[Any]]]:
    """Flatten a value that is too deep for pickle into a table with one row per collection.

    The first row holds the root. Within a row, `[number]` refers to another row.
    """
    collections, numbers, rows = [[root]], {}, []
    for collection in collections:
        parts = _children(collection)
        for place, part in enumerate(parts):
            if type(part) in _CONTAINER_TYPES or isinstance(part, LazySequence):
                if id(part) not in numbers:
                    numbers[id(part)] = len(collections)
                    collections.append(part)
                parts[place] = [numbers[id(part)]]
        rows.append((type(collection), parts))
    return rows


def _unflatten(rows: list[tuple[Any, list[Any]]]) -> Any:
    built: list[Any] = [None if kind is tuple else kind.__new__(kind) for kind, _parts in rows]

    def resolved(parts: list[Any]) -> list[Any]:
        return [built[part[0]] if type(part) is list else part for part in parts]

    # A tuple cannot be filled in later, so nested tuples are built first.
    pending = list(range(len(rows)))
    while pending:
        number = pending.pop()
        if built[number] is None:
            parts = rows[number][1]
            if inner := [part[0] for part in parts if type(part) is list and built[part[0]] is None]:
                pending += [number, *inner]
            else:
                built[number] = tuple(resolved(parts))
    for collection, (kind, parts) in zip(built, rows, strict=True):
        items = resolved(parts)
        if kind is list:
            collection.extend(items)
        elif kind is dict:
            collection.update(zip(items[::2], items[1::2], strict=True))
        elif issubclass(kind, LazySequence):
            collection.__dict__ = items[0]
        elif kind is not tuple:
            collection.members = items[0]
    return built[0][0]
