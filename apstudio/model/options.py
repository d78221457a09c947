"""Typed options of nodes, links and projects, and the validation of values that users and files give."""

import operator
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _

MAX_COORDINATE = 1e7


@dataclass(frozen=True)
class Option:
    """Declares a setting of a node, link or project. `title` and `help` are translated when shown."""

    name: str
    title: str
    help: str
    default: Any
    resets_learning: bool = field(default=False, kw_only=True)

    def validate(self, value: object) -> Any:
        """Return the value in its stored form, or raise a `ModelError` that says what is allowed."""
        raise NotImplementedError

    def serialize(self, value: Any) -> Any:
        """Convert a stored value to plain data for a file, in a form that `validate` accepts."""
        return value

    def find_conflict(self, value: Any, settings: Mapping[str, Any]) -> str | None:
        """Return the reason why a valid value conflicts with the node's other options, or None."""
        return None

    def runtime_value(self, value: Any) -> object:
        """Return the part of the value whose editing makes a running simulation start its history anew."""
        return value

    def live_value(self, value: Any) -> object:
        """Return the part of `value` that can change without restarting a run, or None if no part can."""
        return None

    def invalid_value_error(self, value: object, allowed: str, hint: str = "") -> ModelError:
        message = _("“{name}” must be {allowed}, not {value}.")
        return ModelError(message.format(name=self.name, allowed=allowed, value=f"{value!r:.60}") + hint)


@dataclass(frozen=True)
class Integer(Option):
    lowest: int
    highest: int

    def validate(self, value: object) -> int:
        if isinstance(value, Integral) and not isinstance(value, bool):
            number = operator.index(value)
            if self.lowest <= number <= self.highest:
                return number
        allowed = _("a whole number from {lowest:,} to {highest:,}")
        raise self.invalid_value_error(value, allowed.format(lowest=self.lowest, highest=self.highest))


@dataclass(frozen=True)
class Number(Option):
    lowest: float
    highest: float

    def validate(self, value: object) -> float:
        if isinstance(value, Real) and not isinstance(value, bool):
            number: Any = value
            if self.lowest <= number <= self.highest:
                return float(number)
        allowed = _("a number from {lowest:g} to {highest:g}")
        raise self.invalid_value_error(value, allowed.format(lowest=self.lowest, highest=self.highest))


@dataclass(frozen=True)
class Choice(Option):
    captions: Mapping[str, str]

    def validate(self, value: object) -> str:
        if isinstance(value, str) and value in self.captions:
            return value
        allowed = _("one of {choices}").format(choices=", ".join(self.captions))
        raise self.invalid_value_error(value, allowed, did_you_mean(str(value), self.captions))


@dataclass(frozen=True)
class Flag(Option):
    def validate(self, value: object) -> bool:
        if isinstance(value, bool):
            return value
        raise self.invalid_value_error(value, _("true or false"))


@dataclass(frozen=True)
class DataOption(Option):
    """An option that holds structured data, such as a map's graph, and that the inspector hides.

    Its values must be immutable and comparable.
    """


@dataclass(frozen=True)
class Text(Option):
    multiline: bool = False

    def validate(self, value: object) -> str:
        if isinstance(value, str):
            return value
        raise self.invalid_value_error(value, _("text"))


@dataclass(frozen=True)
class SourceOption(Text):
    """An option for where a node's data is: the name of a table of the project, or a path."""

    def runtime_value(self, value: str) -> None:
        return None


def validate_options(declared: Iterable[Option], given: Mapping[str, object], owner: str) -> dict[str, Any]:
    """Validate the given values and return their stored forms. Errors for unknown options name `owner`."""
    by_name = {option.name: option for option in declared}
    for name in given.keys() - by_name.keys():
        message = _("{owner} has no option “{name}”.").format(owner=owner, name=name)
        raise ModelError(message + did_you_mean(name, by_name))
    return {name: by_name[name].validate(value) for name, value in given.items()}


def check_keys(values: Mapping[Any, object], known: Collection[str], required: Collection[str] = ()) -> None:
    for key in values:
        if key not in known:
            listed = " " + _("The keys here are {keys}.").format(keys=", ".join(known))
            message = _("The key “{key}” is unknown.").format(key=f"{key!s:.60}")
            raise ModelError(message + (did_you_mean(str(key), known) or listed))
    for key in required:
        if key not in values:
            raise ModelError(_("The key “{key}” is missing. Add it.").format(key=key))


def serialize_position(at: tuple[float, float]) -> list[float]:
    return [int(number) if float(number).is_integer() else number for number in at]


def validate_position(at: Any, node_id: str) -> tuple[float, float]:
    pair: list[Any] = list(at) if hasattr(at, "__len__") and len(at) == 2 else [None]
    if not all(isinstance(value, Real) for value in pair) or not all(abs(x) <= MAX_COORDINATE for x in pair):
        raise ModelError(
            _("The position of “{id}” must be two numbers, such as [100, 50].").format(id=node_id)
        )
    return float(pair[0]), float(pair[1])
