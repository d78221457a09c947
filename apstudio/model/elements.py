"""Nodes and links. Both are immutable, so an edit is just the pair of what was and what is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from apstudio.i18n import N_, _
from apstudio.model.kinds import Kind
from apstudio.model.options import Choice, Integer, Option
from apstudio.model.sheet import Sheet

MAX_NEURONS = 1_000_000
CROSS = "cross"


@dataclass(frozen=True)
class Node:
    id: str
    kind: Kind
    key: str
    """Permanent: it outlives renaming, and ties the node to its learned state and its chance."""
    serial: int
    """Its place in the file, which undoing a deletion gives back."""
    label: str = ""
    at: tuple[float, float] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Only those that differ from their defaults."""
    sheet: Sheet = field(default_factory=Sheet)
    """The notes and groups of its interior, whose members go by `Interior.name`."""

    def plain_options(self) -> dict[str, Any]:
        """Those that differ from their defaults, as the data of a file."""
        unusual = (option for option in self.kind.options if option.name in self.options)
        return {option.name: option.plain(self.options[option.name]) for option in unusual}

    def all_options(self) -> dict[str, Any]:
        return {option.name: option.default for option in self.kind.options} | dict(self.options)

    def essence(self) -> object:
        """What a run sees of it."""
        values = self.all_options()
        return (
            self.id,
            self.key,
            self.kind.name,
            [each.essence(values[each.name]) for each in self.kind.options],
        )


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    serial: int
    """Its identity in the diagram, and its place in the file."""
    effect: str = "excite"
    shift: int | str = 0
    open: str = "gated"
    source_port: str = ""
    """Empty where the node has just one; so is `target_port`."""
    target_port: str = ""
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Inside a node: a value for each of `Interior.link_options`."""

    @property
    def ends(self) -> tuple[str, str]:
        """As the file and the API spell them: `node` or `node.port`."""
        return (
            f"{self.source}.{self.source_port}".rstrip("."),
            f"{self.target}.{self.target_port}".rstrip("."),
        )

    def __str__(self) -> str:
        arrow = "→" if self.effect == "excite" else "⊸"
        shift = " " + _("(shift {shift})").format(shift=self.shift) if self.shift else ""
        return f" {arrow} ".join(self.ends) + shift


class LinkLook(NamedTuple):
    """How to draw a link as a single line."""

    width: float = 1.6
    """From 1 to about 6."""
    head: Literal["arrow", "circle", "bar"] = "arrow"
    tag: str = ""
    """A few characters on the line, such as its weight."""
    sign: int = 0
    """1 and −1 have colours of their own. A negative arrow is dashed too."""


def offset(shift: int | str, neurons: int) -> int:
    """How far a shift moves each neuron, from 0 to `neurons` − 1."""
    return neurons // 2 if isinstance(shift, str) else shift % neurons


@dataclass(frozen=True)
class Shift(Integer):
    def accept(self, value: object) -> Any:
        if not isinstance(value, str):
            return super().accept(value)
        if value != CROSS:
            raise self.refuse(value, _("a whole number or “cross”"))
        return value


SHIFT = Shift(
    "shift",
    N_("Shift"),
    N_("Neuron i drives neuron i + shift, wrapping round. A crossed link shifts by half the field."),
    default=0,
    lowest=-MAX_NEURONS,
    highest=MAX_NEURONS,
)

LINK_OPTIONS: tuple[Option, ...] = (
    Choice(
        "effect",
        N_("Effect"),
        N_("An excitatory link makes neurons fire. An inhibitory link silences them, and wins."),
        default="excite",
        captions={"excite": N_("Excites"), "inhibit": N_("Inhibits")},
    ),
    SHIFT,
    Choice(
        "open",
        N_("Open"),
        N_("A gated link carries a signal only in a clock that opens it."),
        default="gated",
        captions={"gated": N_("When opened"), "always": N_("Always")},
    ),
)
