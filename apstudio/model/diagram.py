"""A graph of nodes and links that reports each change, so that views can follow and edits can be undone."""

import keyword
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from numbers import Real
from operator import attrgetter
from typing import Any

import networkx as nx

from apstudio.errors import ModelError, suggestion
from apstudio.i18n import _
from apstudio.model.changes import Change, LinkChange, NodeChange, SettingChange, inverse
from apstudio.model.elements import LINK_OPTIONS, Link, LinkLook, Node
from apstudio.model.kinds import KINDS, Kind, kind_named
from apstudio.model.options import Option, accept_all
from apstudio.model.sheet import Sheet

MAX_NODES = 20_000
MAX_LINKS = 100_000
FARTHEST = 1e7


class Diagram:
    """A set of nodes and links, stored in a networkx graph and changed only through `apply`."""

    link_options: tuple[Option, ...] = LINK_OPTIONS
    compact = False
    """Whether its nodes are drawn small."""
    labelled = False

    def __init__(self) -> None:
        self._graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self._view = self._graph.copy(as_view=True)
        self.listeners: list[Callable[[Change], None]] = []
        self.sheet = Sheet()
        # networkx finds a vertex only by ID and an edge only by its ends. These indexes point to the graph's
        # own attribute dicts, so that a node is also found by its key and a link by its serial.
        self._vertex_by_key: dict[str, dict[str, Node]] = {}
        self._edge_by_serial: dict[int, dict[str, Link]] = {}
        self._last_serial = 0
        # Keys of deleted nodes stay taken, or a new node would inherit what the old one learned.
        self._taken_keys: set[str] = set()

    def __contains__(self, node_id: object) -> bool:
        return node_id in self._graph

    @property
    def graph(self) -> "nx.MultiDiGraph[str]":
        """A frozen, live view of the diagram. Use `graph.copy()` for a graph that can be changed.

        Each vertex is a node's ID, with the `Node` as its "node" attribute. Each edge is keyed by a link's
        serial, with the `Link` as its "link" attribute.
        """
        return self._view

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(KINDS.values())

    @property
    def nodes(self) -> list[Node]:
        """The nodes in the order in which they were first added."""
        return sorted([data["node"] for data in self._vertex_by_key.values()], key=attrgetter("serial"))

    @property
    def links(self) -> list[Link]:
        """The links in the order in which they were first added."""
        return [self._edge_by_serial[serial]["link"] for serial in sorted(self._edge_by_serial)]

    @property
    def always_open(self) -> list[Link]:
        return [link for link in self.links if link.open == "always"]

    def node(self, node_id: str) -> Node:
        try:
            node: Node = self._graph.nodes[node_id]["node"]
        except (KeyError, TypeError):
            message = _("There is no node “{id}”.").format(id=f"{node_id!s:.60}")
            raise ModelError(message + suggestion(str(node_id), self._graph)) from None
        return node

    def node_keyed(self, key: str) -> Node | None:
        return self._vertex_by_key[key]["node"] if key in self._vertex_by_key else None

    def link_numbered(self, serial: int) -> Link:
        return self._edge_by_serial[serial]["link"]

    def links_between(self, source: str, target: str) -> list[Link]:
        parallel: Any = self._graph.get_edge_data(source, target, default={})
        return [parallel[serial]["link"] for serial in sorted(parallel)]

    def links_at(self, node_id: str) -> list[Link]:
        edges = [*self._graph.in_edges(node_id, keys=True), *self._graph.out_edges(node_id, keys=True)]
        return [self.link_numbered(serial) for serial in sorted({edge[2] for edge in edges})]

    def free_id(self, stem: str) -> str:
        candidates = (f"{stem}{number}" for number in count(1))
        return next(name for name in candidates if name not in self and name not in self._taken_keys)

    def refusal(self, link: Link) -> str | None:
        """Why this link cannot stand in the diagram, or None if it can."""
        raise NotImplementedError

    def node_refusal(self, node: Node) -> str | None:
        """Why a node that is being added or edited cannot stand, or None if it can."""
        return None

    def kind_named(self, name: str) -> Kind:
        return kind_named(name, {kind.name: kind for kind in self.kinds})

    def name(self, node: Node) -> str:
        """What users know the node by."""
        return node.id

    def free_label(self, kind: Kind, wanted: str = "") -> str:
        """A label that a new node can have, as near the wanted one as may be."""
        return wanted

    def caption(self, node: Node) -> str:
        """A few characters under a compact node's name, such as its threshold."""
        return ""

    def describe(self, element: Node | Link) -> list[str]:
        """More lines for its tooltip and for the inspector."""
        return []

    def look(self, link: Link) -> LinkLook | None:
        """None is a bundle in the textbook's notation."""
        return None

    def link_values(self, link: Link) -> dict[str, Any]:
        """The value of each of `link_options`."""
        return {option.name: getattr(link, option.name) for option in self.link_options}

    def add(
        self,
        node_id: str,
        kind: str,
        *,
        label: str = "",
        at: Sequence[float] | None = None,
        key: str | None = None,
        **options: object,
    ) -> Node:
        self._check_new_id(node_id)
        if len(self._graph) >= MAX_NODES:
            raise ModelError(_("A diagram can hold at most {most:,} nodes.").format(most=MAX_NODES))
        if key is None:
            candidates = (f"{node_id}~{number}" if number else node_id for number in count())
            key = next(name for name in candidates if name not in self._taken_keys)
        elif not isinstance(key, str) or key in self._taken_keys:
            raise ModelError(_("The key of “{id}” must be text that no other node has.").format(id=node_id))
        blank = Node(node_id, self.kind_named(kind), key, self._last_serial + 1)
        label = label or self.free_label(blank.kind)
        return self._put_node(None, _edited(blank, {"label": label, "at": at, **options}))

    def edit(self, node_id: str, **values: object) -> Node:
        """Change a node's `label`, `at` or options."""
        before = self.node(node_id)
        return self._put_node(before, _edited(before, values))

    def rename(self, node_id: str, new_id: str) -> None:
        before = self.node(node_id)
        if new_id != node_id:
            self._check_new_id(new_id)
            self.apply(NodeChange(before, replace(before, id=new_id)))

    def remove(self, node_id: str) -> None:
        node = self.node(node_id)
        for link in self.links_at(node_id):
            self.unlink(link)
        self.set_sheet(self.sheet.without_member(node.key))
        self.apply(NodeChange(node, None))

    def set_sheet(self, sheet: Sheet) -> None:
        self.apply(SettingChange("sheet", self.sheet, sheet))

    def set_inner_sheet(self, node_id: str, sheet: Sheet) -> Node:
        before = self.node(node_id)
        self.apply(NodeChange(before, replace(before, sheet=sheet)))
        return self.node(node_id)

    def draft_link(self, source: str, target: str, **options: object) -> Link:
        """The link that `link` would add, not yet judged by `refusal`. An end is `node` or `node.port`."""
        if len(self._edge_by_serial) >= MAX_LINKS:
            raise ModelError(_("A diagram can hold at most {most:,} links.").format(most=MAX_LINKS))
        source_id, _dot, source_port = str(source).partition(".")
        target_id, _dot, target_port = str(target).partition(".")
        source_kind, target_kind = self.node(source_id).kind, self.node(target_id).kind
        blank = Link(
            source_id,
            target_id,
            self._last_serial + 1,
            source_port="" if [source_port] == [port.name for port in source_kind.outputs] else source_port,
            target_port="" if [target_port] == [port.name for port in target_kind.inputs] else target_port,
            open=source_kind.links_open,
        )
        return self.link_with(blank, options)

    def link_with(self, link: Link, options: Mapping[str, object]) -> Link:
        """The link as it would be with these options."""
        return self._with_values(link, accept_all(self.link_options, options, _("A link")))

    def link(self, source: str, target: str, **options: object) -> Link:
        """Draw a link, with any of `link_options`: in a project `effect`, `shift` and `open`."""
        return self._put_link(None, self.draft_link(source, target, **options))

    def edit_link(self, link: Link, **options: object) -> Link:
        before = self.link_numbered(link.serial)
        return self._put_link(before, self.link_with(before, options))

    def draft_move(self, link: Link, source: str, target: str) -> Link:
        """The link between other ends. If it opened as was usual for its source, it still does."""
        ends = self.draft_link(source, target)
        usual = link.open == self.draft_link(*link.ends).open
        moved = self.link_with(replace(ends, serial=link.serial), self.link_values(link))
        return replace(moved, open=ends.open) if usual else moved

    def move_link(self, link: Link, source: str, target: str) -> Link:
        before = self.link_numbered(link.serial)
        return self._put_link(before, self.draft_move(before, source, target))

    def unlink(self, link: Link) -> None:
        self.apply(LinkChange(self.link_numbered(link.serial), None))

    @contextmanager
    def recording(self) -> Iterator[list[Change]]:
        """Collect the changes made in the block. If it raises, they are all taken back."""
        changes: list[Change] = []
        listener = changes.append
        self.listeners.append(listener)
        try:
            yield changes
        except BaseException:
            self.revert(list(changes))
            raise
        finally:
            self.listeners.remove(listener)

    def revert(self, changes: Sequence[Change]) -> None:
        for change in reversed(changes):
            self.apply(inverse(change))

    def apply(self, change: Change) -> None:
        """Make a change without judging it: undo, redo and files may hold what validation objects to."""
        if change.before != change.after:
            self._write(change)
            for listener in tuple(self.listeners):
                listener(change)

    def _write(self, change: Change) -> None:
        match change:
            case NodeChange(before, after):
                self._write_node(before, after)
            case LinkChange(before, after):
                self._write_link(before, after)
            case SettingChange(name, _before, after):
                vars(self)[name] = after

    def _write_node(self, before: Node | None, after: Node | None) -> None:
        if before:
            del self._vertex_by_key[before.key]
        if after:
            self._graph.add_node(after.id, node=after)
            self._vertex_by_key[after.key] = self._graph.nodes[after.id]
            self._taken_keys.add(after.key)
            self._last_serial = max(self._last_serial, after.serial)
        if before and not (after and after.id == before.id):
            if after:
                for link in self.links_at(before.id):
                    source, target = (
                        after.id if end == before.id else end for end in (link.source, link.target)
                    )
                    self._write_link(link, replace(link, source=source, target=target))
            self._graph.remove_node(before.id)

    def _write_link(self, before: Link | None, after: Link | None) -> None:
        if before:
            del self._edge_by_serial[before.serial]
            self._graph.remove_edge(before.source, before.target, before.serial)
        if after:
            self._graph.add_edge(after.source, after.target, after.serial, link=after)
            self._edge_by_serial[after.serial] = self._graph.get_edge_data(
                after.source, after.target, after.serial
            )
            self._last_serial = max(self._last_serial, after.serial)

    def _with_values(self, link: Link, values: Mapping[str, Any]) -> Link:
        return replace(link, **values) if values else link

    def _put_node(self, before: Node | None, after: Node) -> Node:
        if reason := self.node_refusal(after):
            raise ModelError(reason)
        self.apply(NodeChange(before, after))
        return after

    def _put_link(self, before: Link | None, after: Link) -> Link:
        if reason := self.refusal(after):
            raise ModelError(reason)
        self.apply(LinkChange(before, after))
        return after

    def _check_new_id(self, node_id: str) -> None:
        # Python reads identifiers in NFKC, so a program could not name an ID in any other form.
        if not (
            isinstance(node_id, str) and node_id.isidentifier() and unicodedata.is_normalized("NFKC", node_id)
        ):
            message = _("“{id}” cannot be a node's ID: use letters, digits and _, and start with a letter.")
            raise ModelError(message.format(id=node_id))
        if keyword.iskeyword(node_id):
            raise ModelError(
                _("“{id}” is a word of the program's language: pick another ID.").format(id=node_id)
            )
        if node_id in self:
            raise ModelError(_("There is already a node “{id}”.").format(id=node_id))


def _edited(node: Node, values: Mapping[str, object]) -> Node:
    given = dict(values)
    label, at = given.pop("label", node.label), given.pop("at", node.at)
    if not isinstance(label, str):
        raise ModelError(_("The label of “{id}” must be text.").format(id=node.id))
    options = node.all_options() | accept_all(node.kind.options, given, f"{_(node.kind.title)} “{node.id}”")
    unusual = {
        option.name: options[option.name]
        for option in node.kind.options
        if options[option.name] != option.default
    }
    return replace(node, label=label, at=None if at is None else position(at, node.id), options=unusual)


def plain_position(at: tuple[float, float]) -> list[float]:
    return [int(number) if float(number).is_integer() else number for number in at]


def position(at: Any, node_id: str) -> tuple[float, float]:
    pair: list[Any] = list(at) if hasattr(at, "__len__") and len(at) == 2 else [None]
    if not all(isinstance(value, Real) for value in pair) or not all(
        abs(value) <= FARTHEST for value in pair
    ):
        raise ModelError(
            _("The position of “{id}” must be two numbers, such as [100, 50].").format(id=node_id)
        )
    return float(pair[0]), float(pair[1])
