"""The graph inside a node, such as the concepts of a map. It is edited on the same canvas as the project.

To give a kind one, subclass `Interior` and pass the class as `Kind.interior`:

    CONCEPT = inner_kind("concept", "C", N_("Concept"), N_("A thing that rises or falls."))

    class MapInterior(Interior):
        kinds, link_options, labelled = (CONCEPT,), (WEIGHT,), True

        def __init__(self, outer):
            super().__init__()
            for number, name in enumerate(outer.all_options()["map"].concepts):
                self.add(f"C{number + 1}", "concept", label=name)    # `at` is optional
            self.link("C1", "C2", weight=0.5)

        def look(self, link):
            weight = link.options["weight"]
            return LinkLook(1 + 4 * abs(weight), tag=f"{weight:+g}", sign=1 if weight > 0 else -1)

        def contents(self):
            return {"map": ...}    # from self.nodes and self.links

The outer node's options are the only record. After each inner edit `contents` is written to them, as one
step of the project's undo stack. When they change in any other way (undo, a panel), the interior is built
afresh. So `contents` must keep all that was drawn, each node's `at` too, and `refusal` and `node_refusal`
must refuse what it cannot keep. A `ModelError` from `contents` refuses the edit, and one from the
constructor (past `MOST_LINKS`, say) keeps the node shut; the user is shown the message.

Give equal contents the same IDs each time, and the selection outlives undo. Data that rides along with
a node or a link unseen belongs in a `Content` option, which the inspector and the link bar pass over.
`Diagram.caption` and `describe` can be overridden for a note on a node and for more lines of help.
`look` and `caption` are also asked of drafts that are not in the graph.
Copying, layout, notes, groups and figures need nothing from a subclass.

In the window, see `Session.enter`.
"""

from collections.abc import Collection, Mapping
from itertools import count
from typing import Any, Self

from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Link, LinkLook, Node
from apstudio.model.kinds import Kind, Port, Shape
from apstudio.model.options import Option, Text

__all__ = ["Interior", "LinkLook", "Name", "inner_kind", "interior_of"]


def inner_kind(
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
    """A kind for `Interior.kinds`. New nodes get IDs from the abbreviation. A "circle" suits short names."""
    inputs, outputs = (Port("in", "", lambda options: 1),), (Port("out", "", lambda options: 1),)
    return Kind(name, abbreviation, title, help_text, shape, inputs * takes, outputs * gives, (), options)


class Name(Text):
    """The label of a node that goes by it."""


class Interior(Diagram):
    kinds: tuple[Kind, ...] = ()
    """Its own palette. These are not in `KINDS`."""
    link_options: tuple[Option, ...] = ()
    """Each has its value in every `Link.options`. The "Next link" bar offers the choices, flags and numbers.

    While a link is drawn, I or a right click steps through the first choice or, with none, negates the
    first number.
    """
    labelled = False
    """Whether nodes go by their labels, which are then unique and never empty. IDs are not shown."""
    name_option = Name("label", N_("Name"), N_("Free text. No two can be the same."), default="")
    """How the inspector offers such a label."""
    advice = N_("Drag a node from the palette, then drag from its dot to another node to link them.")
    """What the guide says while this is open."""
    compact = True

    def __init__(self) -> None:
        super().__init__()
        self._by_label: dict[str, Node] = {}

    def contents(self) -> dict[str, object]:
        """The outer node's options that hold this graph, as `Diagram.edit` takes them."""
        raise NotImplementedError

    def follow(self, fresh: Self) -> None:
        """The outer node has changed, and `fresh` has the same nodes and links. Take over whatever else was
        read from it; the nodes and links are brought up to date next.
        """

    def levels(self, state: Mapping[str, Any]) -> Mapping[str, float]:
        """Activation by inner ID, from the outer node's entry in `Snapshot.states`. It is shown as a number
        and, from −1 to 1, as a fill. Just after an edit the state may be of the graph as it was: give {}.
        """
        return {}

    def clamped(self, state: Mapping[str, Any]) -> Collection[str]:
        """The inner IDs whose levels are held from outside, given the same state. They are marked."""
        return ()

    def look(self, link: Link) -> LinkLook:
        return LinkLook()

    def refusal(self, link: Link) -> str | None:
        """Any link is allowed that has ports to join, parallel ones and self-loops too."""
        source, target = self.node(link.source), self.node(link.target)
        if not target.kind.inputs:
            return _("{kind} “{id}” takes no input.").format(kind=_(target.kind.title), id=self.name(target))
        if not source.kind.outputs:
            return _("{kind} “{id}” gives no output.").format(kind=_(source.kind.title), id=self.name(source))
        return None

    def node_refusal(self, node: Node) -> str | None:
        if not self.labelled:
            return None
        if not node.label.strip():
            return _("The name cannot be empty.")
        if self._by_label.get(node.label, node).key != node.key:
            return _("There is already a node “{id}”.").format(id=f"{node.label:.60}")
        return None

    def name(self, node: Node) -> str:
        return node.label if self.labelled else node.id

    def free_label(self, kind: Kind, wanted: str = "") -> str:
        if not self.labelled or (wanted and wanted not in self._by_label):
            return wanted
        candidates = (f"{wanted or _(kind.title)} {number}" for number in count(2 if wanted else 1))
        return next(label for label in candidates if label not in self._by_label)

    def link_values(self, link: Link) -> dict[str, Any]:
        return dict(link.options)

    def _with_values(self, link: Link, values: Mapping[str, Any]) -> Link:
        defaults = {option.name: option.default for option in self.link_options}
        options = {**defaults, **link.options, **values}
        return Link(link.source, link.target, link.serial, open="always", options=options)

    def _write_node(self, before: Node | None, after: Node | None) -> None:
        super()._write_node(before, after)
        if before:
            self._by_label.pop(before.label, None)
        if after:
            self._by_label[after.label] = after


def interior_of(outer: Node) -> Interior:
    """The node's graph, with its notes and groups."""
    if outer.kind.interior is None:
        raise ModelError(_("“{id}” has no graph inside. Name a map or a net.").format(id=outer.id))
    inner: Interior = outer.kind.interior(outer)
    inner.set_sheet(outer.sheet.translated({inner.name(node): node.key for node in inner.nodes}))
    return inner
