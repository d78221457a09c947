"""Nodes and links. Both are immutable, so an edit is a pair of the old value and the new one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.annotations import Annotations
from apstudio.model.kinds import Kind
from apstudio.model.options import Choice, Integer, Option, validate_options, validate_position

MAX_NEURONS = 1_000_000
CROSS = "cross"


@dataclass(frozen=True)
class Node:
    id: str
    kind: Kind
    key: str
    """A permanent identity that survives renaming. Learned state and random streams are tied to it."""
    serial: int
    """A number that fixes the node's place in the file, even after a deletion is undone."""
    label: str = ""
    at: tuple[float, float] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """The node's option values by name, leaving out those that have their default."""
    annotations: Annotations = field(default_factory=Annotations)
    """The notes and groups of this node's inner diagram. Groups list members by name, not `Node.key`."""

    def serialize_options(self) -> dict[str, Any]:
        non_default = (option for option in self.kind.options if option.name in self.options)
        return {option.name: option.serialize(self.options[option.name]) for option in non_default}

    def all_options(self) -> dict[str, Any]:
        return {option.name: option.default for option in self.kind.options} | dict(self.options)

    def edited(self, values: Mapping[str, object]) -> "Node":
        """Return a copy with new `values` for "label", "at" (position) or options, or raise `ModelError`."""
        given = dict(values)
        label, at = given.pop("label", self.label), given.pop("at", self.at)
        if not isinstance(label, str):
            raise ModelError(_("The label of “{id}” must be text.").format(id=self.id))
        declared = self.kind.options
        values = self.all_options() | validate_options(declared, given, f"{_(self.kind.title)} “{self.id}”")
        options = {each.name: values[each.name] for each in declared if values[each.name] != each.default}
        at = None if at is None else validate_position(at, self.id)
        return replace(self, label=label, at=at, options=options)

    def runtime_value(self) -> object:
        """Return a comparable value of the parts of the node whose editing rebuilds a simulation."""
        values = self.all_options()
        return (
            self.id,
            self.key,
            self.kind.name,
            [each.runtime_value(values[each.name]) for each in self.kind.options],
        )


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    serial: int
    """Identifies the link in its diagram, and orders the links in the file."""
    effect: str = "excite"
    shift: int | str = 0
    open: str = "gated"
    source_port: str = ""
    """The name of the source's output port. Like `target_port`, it is empty if the node has only one."""
    target_port: str = ""
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The option values of a link in a diagram inside a node, such as its weight in a cognitive map."""

    @property
    def ends(self) -> tuple[str, str]:
        """The source and the target as files and the API write them: "node" or "node.port"."""
        return (
            f"{self.source}.{self.source_port}".rstrip("."),
            f"{self.target}.{self.target_port}".rstrip("."),
        )

    def __str__(self) -> str:
        arrow = "→" if self.effect == "excite" else "⊸"
        shift = " " + _("(shift {shift})").format(shift=self.shift) if self.shift else ""
        return f" {arrow} ".join(self.ends) + shift


class LinkStyle(NamedTuple):
    width: float = 1.6
    """The width of the line in canvas units, from 1 to about 6."""
    head: Literal["arrow", "circle", "bar"] = "arrow"
    tag: str = ""
    """A short text drawn on the line, such as the weight."""
    sign: int = 0
    """1 or −1 for a positive or negative link, which sets its colour and dashes. 0 is neutral."""


def shift_offset(shift: int | str, neurons: int) -> int:
    """Return the rotation, from 0 to `neurons` − 1, that a link's `shift` means. "cross" is half a turn."""
    return neurons // 2 if isinstance(shift, str) else shift % neurons


@dataclass(frozen=True)
class Shift(Integer):
    def validate(self, value: object) -> Any:
        if not isinstance(value, str):
            return super().validate(value)
        if value != CROSS:
            raise self.invalid_value_error(value, _("a whole number or “cross”"))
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
        N_("Link type"),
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
