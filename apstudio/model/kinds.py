"""`Kind`, which describes a type of node by its ports, options and actions, and the registry of kinds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.model.options import Option

Shape: TypeAlias = Literal["arrow", "box", "chamfered", "circle", "rounded"]


@dataclass(frozen=True)
class Port:
    """An input or output of a node. A link needs two ports with the same signal type and width."""

    name: str
    signal: str
    width: Callable[[Mapping[str, Any]], int]
    """A function that returns the port's number of values, given the node's settings."""


@dataclass(frozen=True)
class Kind:
    """A type of node, such as a coder or a buffer, with its ports, actions, options and shape."""

    name: str
    abbreviation: str
    title: str
    help: str
    shape: Shape
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    actions: tuple[str, ...]
    options: tuple[Option, ...] = ()
    default_open: str = "gated"
    """Whether new links from such a node are "gated" (open only in a clock that sends) or "always" open."""
    behaviour: str | None = None
    """The `Behaviour` subclass that simulates such nodes, as "module:Class". Fields and coders have none."""
    driver: str | None = None
    """The `Driver` subclass, as "module:Class", that computes the firing of a classifier or a data coder."""
    footprint: Callable[[Mapping[str, Any]], int] | None = None
    """A function that estimates the bytes that a node needs before learning, given its settings."""
    interior: str | None = None
    """The `Interior` subclass, as "module:Class", if such a node contains a diagram of its own."""


KINDS: dict[str, Kind] = {}


def register_kind(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind


def get_kind(name: str, kinds: Mapping[str, Kind] = KINDS) -> Kind:
    if not isinstance(name, str) or name not in kinds:
        message = _("There is no node kind “{name}”. The kinds are {kinds}.")
        raise ModelError(
            message.format(name=f"{name!s:.60}", kinds=", ".join(kinds)) + did_you_mean(str(name), kinds)
        )
    return kinds[name]
