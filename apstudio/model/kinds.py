"""The description of a node kind, and the registry of kinds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.model.options import Option

Shape: TypeAlias = Literal["arrow", "box", "chamfered", "circle", "rounded"]


@dataclass(frozen=True)
class Port:
    """An input or output of a node. Two ports can be linked if they have the same signal and width."""

    name: str
    signal: str
    width: Callable[[Mapping[str, Any]], int]
    """Computes the width from `Project.node_settings`."""


@dataclass(frozen=True)
class Kind:
    """A type of node, as the palette, the inspector, validation, the file and the runtime know it."""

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
    """The default `open` option of the links that start at such a node."""
    behaviour: str | None = None
    """The `module:Class` that steps such a node, imported on demand. Fields share a kernel and have none."""
    driver: str | None = None
    """The `module:Class` that computes the output of a node that is otherwise a field or a coder."""
    footprint: Callable[[Mapping[str, Any]], int] | None = None
    """Estimates the bytes that a node needs before learning, from `Project.node_settings`."""
    interior: str | None = None
    """The `module:Class` of the `Interior`: the graph inside such a node, which a double click opens."""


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
