"""Copying a program's values to bytes and back, keeping which of them are one object.

The bytes are pickles, so they stay in memory: they are never written to a file or read from one.
"""

import pickle
from typing import Any

from apstudio.program.library.limits import Deferred
from apstudio.program.library.sets import Keys, Set

_NESTING = (list, dict, tuple, Set, Keys)


def freeze(value: Any) -> bytes:
    try:
        return pickle.dumps((False, value), pickle.HIGHEST_PROTOCOL)
    except RecursionError:
        return pickle.dumps((True, _flattened(value)), pickle.HIGHEST_PROTOCOL)


def thaw(frozen: bytes) -> Any:
    flat, value = pickle.loads(frozen)
    return _rebuilt(value) if flat else value


def _parts(value: Any) -> list[Any]:
    if type(value) is dict:
        return [part for pair in value.items() for part in pair]
    if isinstance(value, Deferred):
        return [vars(value)]
    return [value.members] if isinstance(value, Set) else list(value)


def _flattened(root: Any) -> list[tuple[type, list[Any]]]:
    """A table of collections, for a value that is too deep for pickle. The first row holds the root.

    In a row, `[number]` stands for another row.
    """
    collections, numbers, rows = [[root]], {}, []
    for collection in collections:
        parts = _parts(collection)
        for place, part in enumerate(parts):
            if type(part) in _NESTING or isinstance(part, Deferred):
                if id(part) not in numbers:
                    numbers[id(part)] = len(collections)
                    collections.append(part)
                parts[place] = [numbers[id(part)]]
        rows.append((type(collection), parts))
    return rows


def _rebuilt(rows: list[tuple[Any, list[Any]]]) -> Any:
    built: list[Any] = [None if kind is tuple else kind.__new__(kind) for kind, _parts in rows]

    def resolved(parts: list[Any]) -> list[Any]:
        return [built[part[0]] if type(part) is list else part for part in parts]

    # A tuple cannot be filled in later, so the tuples inside it come first.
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
        elif issubclass(kind, Deferred):
            collection.__dict__ = items[0]
        elif kind is not tuple:
            collection.members = items[0]
    return built[0][0]
