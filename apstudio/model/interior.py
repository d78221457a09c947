"""The graph inside a node, such as the concepts of a map. It is edited on the same canvas as the project.

To give a kind an inner graph, subclass `Interior` and name the class in `Kind.interior`; `MapInterior` is an
example. The constructor takes the outer node and adds the nodes and links that its options describe. Copying,
layout, notes, groups and figures need nothing from a subclass.

The outer node's options are the only storage. After each inner edit, the result of `to_options` is written to
them as one undo step. When they change in any other way (undo, a panel), the interior is rebuilt. So:

- `to_options` must keep all that was drawn, positions too. `validate_link` and `validate_node` must reject
  what it cannot keep.
- A `ModelError` from `to_options` rejects the edit, and one from the constructor keeps the node closed.
- Equal options should give the same IDs each time, so that the selection survives undo.
- Hidden data of a node or link belongs in a `DataOption`, which the inspector and the link bar skip.
- `link_style` and `caption` are also called for drafts that are not in the graph.
"""

from collections.abc import Collection, Mapping
from itertools import count
from pkgutil import resolve_name
from typing import Any, Self

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, LinkStyle, Node
from apstudio.model.kinds import Kind, Port, Shape
from apstudio.model.options import Option, Text, validate_options


def create_inner_kind(
    name: str,
    abbreviation: str,
    title: str,
    help_text: str,
    shape: Shape = "rounded",
    options: tuple[Option, ...] = (),
    *,
    takes: bool = True,
    gives: bool = True,
) -> Kind:
    """Return a kind of node for a diagram inside a node, such as a cognitive map's concept.

    New nodes' IDs start with `abbreviation`. `takes` and `gives` say if they have an input and an output.
    """
    inputs, outputs = (Port("in", "", lambda options: 1),), (Port("out", "", lambda options: 1),)
    return Kind(name, abbreviation, title, help_text, shape, inputs * takes, outputs * gives, (), options)


class NameOption(Text):
    """The inspector's "Name" field, for a node that users know by its caption and not by its ID."""


class Interior(Diagram):
    kinds: tuple[Kind, ...] = ()
    """The kinds of node that the palette offers for this diagram."""
    link_options: tuple[Option, ...] = ()
    """The options that every link of this diagram has, such as its weight.

    The "Next link" bar shows them. While a link is drawn, the I key or a right click cycles the first
    `Choice`, or else negates the first number.
    """
    name_option = NameOption("label", N_("Name"), N_("Free text. No two can be the same."), default="")
    guide_hint = N_("Drag a node from the palette, then drag from its dot to another node to link them.")
    compact = True

    def __init__(self) -> None:
        super().__init__()
        self._by_label: dict[str, Node] = {}

    def label_key(self, label: str) -> str:
        """Return a node's caption in the form used to compare captions. No two nodes can share that form."""
        return label

    def node_labelled(self, label: str) -> Node | None:
        return self._by_label.get(self.label_key(label))

    def to_options(self) -> dict[str, object]:
        """Return this diagram as options of the node that contains it, for `Diagram.edit`."""
        raise NotImplementedError

    def update_from(self, fresh: Self) -> None:
        """Copy any data other than nodes and links from `fresh`.

        `fresh` is this graph as built anew after the node that contains it was edited.
        """

    def activations(self, state: Mapping[str, Any]) -> Mapping[str, float]:
        """Return each inner node's activation by ID, given the simulated `state` of the node that holds them.

        Return {} if the size of the state no longer fits the diagram, as may happen after an edit.
        """
        return {}

    def clamped(self, state: Mapping[str, Any]) -> Collection[str]:
        """Return the IDs of the inner nodes that are held at a fixed value in the outer node's `state`."""
        return ()

    def link_style(self, link: Link) -> LinkStyle:
        return LinkStyle()

    def validate_link(self, link: Link) -> str | None:
        """Allow any link from an output to an input, including parallel links and self-loops."""
        source, target = self.node(link.source), self.node(link.target)
        if not target.kind.inputs:
            return _("{kind} “{id}” takes no input.").format(kind=_(target.kind.title), id=self.name(target))
        if not source.kind.outputs:
            return _("{kind} “{id}” gives no output.").format(kind=_(source.kind.title), id=self.name(source))
        return None

    def validate_node(self, node: Node) -> str | None:
        if not self.labelled:
            return None
        if not node.label.strip():
            return _("The name cannot be empty.")
        if (self.node_labelled(node.label) or node).key != node.key:
            return _("There is already a node “{id}”.").format(id=f"{node.label:.60}")
        return None

    def unique_label(self, kind: Kind, wanted: str = "") -> str:
        if not self.labelled or (wanted.strip() and not self.node_labelled(wanted)):
            return wanted
        candidates = (f"{wanted or _(kind.title)} {number}" for number in count(2 if wanted else 1))
        return next(label for label in candidates if not self.node_labelled(label))

    def link_values(self, link: Link) -> dict[str, Any]:
        return dict(link.options)

    def with_link_options(self, link: Link, options: Mapping[str, object]) -> Link:
        defaults = {option.name: option.default for option in self.link_options}
        values = {**defaults, **link.options, **validate_options(self.link_options, options, _("A link"))}
        return Link(link.source, link.target, link.serial, open="always", options=values)

    def _write_node(self, before: Node | None, after: Node | None) -> None:
        super()._write_node(before, after)
        if before and self.node_labelled(before.label) is before:
            del self._by_label[self.label_key(before.label)]
        if after:
            self._by_label[self.label_key(after.label)] = after


def create_interior(outer: Node) -> Interior:
    if outer.kind.interior is None:
        raise ModelError(_("“{id}” has no graph inside. Name a map or a net.").format(id=outer.id))
    inner: Interior = resolve_name(outer.kind.interior)(outer)
    inner.set_annotations(
        outer.annotations.rename_members({inner.name(node): node.key for node in inner.nodes})
    )
    return inner
