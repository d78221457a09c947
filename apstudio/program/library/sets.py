"""Insertion-ordered sets. The order of Python's own sets differs from process to process."""

from collections.abc import Iterator
from typing import Any


class Set:
    """A set stored as the keys of a dict, which keeps them in insertion order."""

    __slots__ = ("members",)

    def __init__(self, members: dict[Any, Any]) -> None:
        self.members = members

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def __contains__(self, item: object) -> bool:
        return item in self.members

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) == len(other) and self <= other

    def __le__(self, other: "Set") -> bool:
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) <= len(other) and all(member in other.members for member in self.members)

    def __lt__(self, other: "Set") -> bool:
        if not isinstance(other, Set):
            return NotImplemented
        return len(self) < len(other) and self <= other

    def __repr__(self) -> str:
        return "{" + repr(list(self))[1:-1] + "}" if self else "set()"


class FrozenSet(Set):
    __slots__ = ()

    def __hash__(self) -> int:
        return sum(map(hash, self.members))

    def __repr__(self) -> str:
        return f"frozenset({super().__repr__() if self else ''})"


class KeysView(Set):
    """The live view that `dict.keys()` returns in a program."""

    __slots__ = ()

    def __repr__(self) -> str:
        return repr(list(self))


# Python's own messages, such as "unhashable type", quote these names.
Set.__name__, FrozenSet.__name__, KeysView.__name__ = "set", "frozenset", "dict_keys"
SET_TYPES = frozenset({Set, FrozenSet, KeysView})
