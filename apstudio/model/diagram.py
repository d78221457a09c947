"""An editable graph of nodes and links that reports each change, for views and for undo."""

import keyword
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from operator import attrgetter, itemgetter
from typing import Any

import networkx as nx

from apstudio.errors import ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.model.annotations import Annotations
from apstudio.model.changes import Change, LinkChange, NodeChange, SettingChange, inverse
from apstudio.model.elements import LINK_OPTIONS, Link, LinkStyle, Node
from apstudio.model.kinds import KINDS, Kind, get_kind
from apstudio.model.options import Option, validate_options

MAX_NODES = 20_000
MAX_LINKS = 100_000
MANY_NODES = 200
"""Above this many nodes an edit is slow, so the window puts off the work that follows from it."""


class Diagram:
    """A set of nodes and links, stored in a networkx graph and changed only through `apply`."""

    link_options: tuple[Option, ...] = LINK_OPTIONS
    compact = False
    """Whether the nodes are drawn small."""
    labelled = False
    """Whether users see each node's caption (`label`), not its ID. Captions must be unique and not empty."""

    def __init__(self) -> None:
        self._graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        self._view = self._graph.copy(as_view=True)
        self.listeners: list[Callable[[Change], None]] = []
        self.batch_listeners: list[Callable[[], None]] = []
        """Functions to call after each `batch` of changes, and after each change made outside a batch."""
        self._in_batch = False
        self.annotations = Annotations()
        # networkx finds a vertex only by ID and an edge only by its ends. These indexes point to the graph's
        # own attribute dicts, so that a node is also found by its key and a link by its serial.
        self._vertex_by_key: dict[str, dict[str, Node]] = {}
        self._edge_by_serial: dict[int, dict[str, Link]] = {}
        self._sorted_nodes: list[Node] | None = None
        self._sorted_links: list[Link] | None = None
        self._last_serial = 0
        # Keys of deleted nodes are never reused, or a new node would inherit what the old one learned.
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
        if self._sorted_nodes is None:
            nodes = map(itemgetter("node"), self._vertex_by_key.values())
            self._sorted_nodes = sorted(nodes, key=attrgetter("serial"))
        return self._sorted_nodes.copy()

    @property
    def links(self) -> list[Link]:
        """The links in the order in which they were first added."""
        if self._sorted_links is None:
            links = map(itemgetter("link"), self._edge_by_serial.values())
            self._sorted_links = sorted(links, key=attrgetter("serial"))
        return self._sorted_links.copy()

    @property
    def always_open(self) -> list[Link]:
        return [link for link in self.links if link.open == "always"]

    def node(self, node_id: str) -> Node:
        """Return the node with this ID, or raise `ModelError` if there is none."""
        try:
            node: Node = self._graph.nodes[node_id]["node"]
        except (KeyError, TypeError):
            message = _("There is no node “{id}”.").format(id=f"{node_id!s:.60}")
            raise ModelError(message + did_you_mean(str(node_id), self._graph)) from None
        return node

    def node_by_key(self, key: str) -> Node | None:
        return self._vertex_by_key[key]["node"] if key in self._vertex_by_key else None

    def link_by_serial(self, serial: int) -> Link:
        return self._edge_by_serial[serial]["link"]

    def links_between(self, source: str, target: str) -> list[Link]:
        parallel: Any = self._graph.get_edge_data(source, target, default={})
        return [parallel[serial]["link"] for serial in sorted(parallel)]

    def links_at(self, node_id: str) -> list[Link]:
        # The edge views of networkx are several times slower than this.
        graph: Any = self._graph
        ends = {(source, node_id) for source in graph.predecessors(node_id)}
        ends |= {(node_id, target) for target in graph.successors(node_id)}
        serials = sorted(serial for pair in ends for serial in graph.get_edge_data(*pair))
        return [self.link_by_serial(serial) for serial in serials]

    def unique_id(self, stem: str) -> str:
        candidates = (f"{stem}{number}" for number in count(1))
        return next(name for name in candidates if name not in self and name not in self._taken_keys)

    def validate_link(self, link: Link) -> str | None:
        """Return the reason why this link is not allowed, or None if it is."""
        raise NotImplementedError

    def validate_node(self, node: Node) -> str | None:
        """Return the reason why a new or edited node is not allowed, or None if it is."""
        return None

    def get_kind(self, name: str) -> Kind:
        return get_kind(name, {kind.name: kind for kind in self.kinds})

    def name(self, node: Node) -> str:
        """Return the name under which users see the node."""
        return node.label if self.labelled else node.id

    def unique_label(self, kind: Kind, wanted: str = "") -> str:
        """Return a display name that a new node may have, as close to `wanted` as possible."""
        return wanted

    def caption(self, node: Node) -> str:
        """Return a short text to draw under a compact node's name, such as its threshold."""
        return ""

    def describe(self, element: Node | Link) -> list[str]:
        """Return extra lines about a node or link for its tooltip and the inspector."""
        return []

    def link_style(self, link: Link) -> LinkStyle | None:
        """Return how to draw a link as a single line, or None to draw the double line used between fields."""
        return None

    def link_values(self, link: Link) -> dict[str, Any]:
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
        """Add a node and return it.

        Args:
            node_id: A Python identifier that no other node has.
            kind: The name of a kind, such as "coder", "associative" or "buffer".
            label: Free text shown with the node.
            at: The position (x, y) on the canvas, or None to place the node automatically.
            key: The permanent identity that learned state is tied to. The default is made from the ID.
            **options: The options of the kind.

        Raises:
            ModelError: The ID, kind or an option is invalid, or the diagram has `MAX_NODES` nodes.
        """
        self._check_new_id(node_id)
        if len(self._graph) >= MAX_NODES:
            raise ModelError(_("A diagram can hold at most {most:,} nodes.").format(most=MAX_NODES))
        if key is None:
            candidates = (f"{node_id}~{number}" if number else node_id for number in count())
            key = next(name for name in candidates if name not in self._taken_keys)
        elif not isinstance(key, str) or key in self._taken_keys:
            raise ModelError(_("The key of “{id}” must be text that no other node has.").format(id=node_id))
        blank = Node(node_id, self.get_kind(kind), key, self._last_serial + 1)
        label = label or self.unique_label(blank.kind)
        return self._commit_node(None, blank.edited({"label": label, "at": at, **options}))

    def edit(self, node_id: str, **values: object) -> Node:
        """Change a node's `label`, `at` or options, as `add` takes them, and return the new `Node`.

        Raises:
            ModelError: The node or an option is unknown, or a value is not allowed.
        """
        before = self.node(node_id)
        return self._commit_node(before, before.edited(values))

    def rename(self, node_id: str, new_id: str) -> None:
        before = self.node(node_id)
        if new_id != node_id:
            self._check_new_id(new_id)
            self.apply(NodeChange(before, replace(before, id=new_id)))

    def remove(self, node_id: str) -> None:
        """Remove a node and its links. Raise `ModelError` if there is no node with this ID."""
        node = self.node(node_id)
        for link in self.links_at(node_id):
            self.unlink(link)
        if self.annotations.groups:
            self.set_annotations(self.annotations.without_member(node.key))
        self.apply(NodeChange(node, None))

    def set_annotations(self, annotations: Annotations) -> None:
        self.apply(SettingChange("annotations", self.annotations, annotations))

    def set_inner_annotations(self, node_id: str, annotations: Annotations) -> Node:
        before = self.node(node_id)
        self.apply(NodeChange(before, replace(before, annotations=annotations)))
        return self.node(node_id)

    def draft_link(self, source: str, target: str, **options: object) -> Link:
        """Return a new `Link` between these nodes, without adding it or checking that it is allowed."""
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
            open=source_kind.default_open,
        )
        return self.with_link_options(blank, options)

    def with_link_options(self, link: Link, options: Mapping[str, object]) -> Link:
        values = validate_options(self.link_options, options, _("A link"))
        return replace(link, **values) if values else link

    def link(self, source: str, target: str, **options: object) -> Link:
        """Add a link and return it.

        Args:
            source: The ID of the sending node, or "node.port" if it has several outputs.
            target: The ID of the receiving node, or "node.port" if it has several inputs.
            **options: In a project, `effect` ("excite" or "inhibit"), `shift` (a whole number or
                "cross") and `open` ("gated" or "always").

        Raises:
            ModelError: An end or option is invalid, the ports do not match, or the link exists.
        """
        return self._commit_link(None, self.draft_link(source, target, **options))

    def edit_link(self, link: Link, **options: object) -> Link:
        """Change a link's options, such as `effect`, `shift` or `open`, and return the new `Link`.

        Raises `ModelError` if an option is invalid, or if the link is gone or would duplicate another.
        """
        before = self._current_version(link)
        return self._commit_link(before, self.with_link_options(before, options))

    def draft_move(self, link: Link, source: str, target: str) -> Link:
        """Return a copy of the link with these ends, without changing the diagram.

        If the link's `open` option was its old source's default, it becomes the new source's default.
        """
        ends = self.draft_link(source, target)
        is_default = link.open == self.draft_link(*link.ends).open
        moved = self.with_link_options(replace(ends, serial=link.serial), self.link_values(link))
        return replace(moved, open=ends.open) if is_default else moved

    def move_link(self, link: Link, source: str, target: str) -> Link:
        before = self._current_version(link)
        return self._commit_link(before, self.draft_move(before, source, target))

    def unlink(self, link: Link) -> None:
        """Remove a `Link` that `links` or `link` gave. Raise `ModelError` if it is already gone."""
        self.apply(LinkChange(self._current_version(link), None))

    @contextmanager
    def transaction(self) -> Iterator[list[Change]]:
        """Collect the changes made in a `with` block, and roll them back if it raises."""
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

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Call `batch_listeners` only once for all the changes made in a `with` block, at its end."""
        nested, self._in_batch = self._in_batch, True
        try:
            yield
        finally:
            self._in_batch = nested
            self._end_batch()

    def revert(self, changes: Sequence[Change]) -> None:
        self.apply_all(map(inverse, reversed(changes)))

    def apply_all(self, changes: Iterable[Change]) -> None:
        with self.batch():
            for change in changes:
                self.apply(change)

    def apply(self, change: Change) -> None:
        """Apply a change and notify listeners, unvalidated, as undo or loading may restore invalid data."""
        if change.before == change.after:
            return
        match change:
            case NodeChange(before, after):
                self._write_node(before, after)
            case LinkChange(before, after):
                self._write_link(before, after)
            case SettingChange(name, _before, after):
                vars(self)[name] = after
        for listener in tuple(self.listeners):
            listener(change)
        self._end_batch()

    def _end_batch(self) -> None:
        if not self._in_batch:
            for listener in tuple(self.batch_listeners):
                listener()

    def _write_node(self, before: Node | None, after: Node | None) -> None:
        self._sorted_nodes = None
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
        self._sorted_links = None
        if before:
            del self._edge_by_serial[before.serial]
            self._graph.remove_edge(before.source, before.target, before.serial)
        if after:
            self._graph.add_edge(after.source, after.target, after.serial, link=after)
            self._edge_by_serial[after.serial] = self._graph.get_edge_data(
                after.source, after.target, after.serial
            )
            self._last_serial = max(self._last_serial, after.serial)

    def _current_version(self, link: Link) -> Link:
        if link.serial not in self._edge_by_serial:
            raise ModelError(_("There is no link {link}.").format(link=link))
        return self.link_by_serial(link.serial)

    def _commit_node(self, before: Node | None, after: Node) -> Node:
        if reason := self.validate_node(after):
            raise ModelError(reason)
        self.apply(NodeChange(before, after))
        return after

    def _commit_link(self, before: Link | None, after: Link) -> Link:
        if reason := self.validate_link(after):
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
