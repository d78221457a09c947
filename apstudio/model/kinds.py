"""What a node kind declares, and the register of kinds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from apstudio.errors import ModelError, suggestion
from apstudio.i18n import _
from apstudio.model.options import Option

Shape: TypeAlias = Literal["arrow", "box", "chamfered", "circle", "rounded"]


@dataclass(frozen=True)
class Port:
    """An end for links. Two ports can be linked when they agree in signal and width."""

    name: str
    signal: str
    width: Callable[[Mapping[str, Any]], int]
    """From the node's options laid over the project's settings."""


@dataclass(frozen=True)
class Kind:
    """Everything that the palette, the inspector, validation, the file and the runtime know of a kind."""

    name: str
    abbreviation: str
    title: str
    help: str
    shape: Shape
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    actions: tuple[str, ...]
    options: tuple[Option, ...] = ()
    links_open: str = "gated"
    """How a link from such a node opens unless it says otherwise."""
    behaviour: str | None = None
    """The `module:Class` that steps it, imported only for a run. Fields have none: they share one kernel."""
    footprint: Callable[[Mapping[str, Any]], int] | None = None
    """About how many bytes a run starts with, from the same settings, where a few digits can ask for many."""
    interior: Callable[[Any], Any] | None = None
    """Builds the graph that a double click on such a node opens."""


KINDS: dict[str, Kind] = {}


def declare(kind: Kind) -> Kind:
    KINDS[kind.name] = kind
    return kind


def kind_named(name: str, kinds: Mapping[str, Kind] = KINDS) -> Kind:
    if not isinstance(name, str) or name not in kinds:
        message = _("There is no node kind “{name}”. The kinds are {kinds}.")
        raise ModelError(
            message.format(name=f"{name!s:.60}", kinds=", ".join(kinds)) + suggestion(str(name), kinds)
        )
    return kinds[name]
