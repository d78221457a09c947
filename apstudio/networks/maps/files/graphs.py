"""Converts the graphs of GraphML, GEXF and Pajek files to cognitive maps, finding the edges' weights."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from apstudio.errors import ModelError, did_you_mean
from apstudio.formats.cells.options import AmbiguityError
from apstudio.formats.cells.sheets import check_cell_count
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import FileLink, ImportContext, check_counts, map_of_links
from apstudio.networks.maps.files.spreadsheets.cells import role_of
from apstudio.networks.maps.files.weights import (
    SIGN_LETTERS,
    WeightReader,
    are_signs,
    parse_float,
    positions_in,
    weight_error,
)

Attributes = dict[str, str]
"""The attributes of a node or an edge that are not blank, by name."""

ARROWHEAD = "arrowhead"
"""The edge attribute that is set to “-” where yEd draws a bar for an arrowhead, often for inhibition."""

_LABEL = re.compile(r"(edge[ _]?)?(labels?|name|text)", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(edge[ _]?)?((su)?id|key|selected|colou?r|alpha|url|notes|[rgbxyz])", re.IGNORECASE
)
# Matches the minus sign in a label such as “− (delayed)” or “w = -0.5”.
_SIGNED_TEXT = re.compile(r"(?<![\w)] )(?<!\w)[-−–](?![->])")
# A label often shows the weight rounded to one decimal place.
_ROUNDING = 0.0501


class _EdgeWeights:
    """Chooses the edge attributes that hold a graph file's weights and signs, and reads each edge's weight.

    The constructor raises `AmbiguityError` if a second attribute is just as likely to hold weights or signs.
    """

    def __init__(self, edges: Sequence[Attributes], context: ImportContext) -> None:
        self._source, self._reader = context.source, WeightReader(context)
        self._cells: dict[str, set[str]] = defaultdict(set)
        for edge in edges:
            for name, text in edge.items():
                self._cells[name].add(_to_cell(text))
        self._values: dict[str, dict[str, float]] = {}
        candidates = [
            name
            for name, cells in self._cells.items()
            if not _BOOKKEEPING.fullmatch(name)
            and (
                any(map(self._reader.is_weight, cells))
                or ("label" in name.casefold() and any(map(_SIGNED_TEXT.search, cells)))
            )
        ]
        check_cell_count(context.source, len(candidates) * len(edges))
        options = context.options
        self._label = next((name for name in candidates if _LABEL.fullmatch(name)), "")
        self._sign = self._guess_sign(candidates) if options.sign is None else self._find(options.sign)
        if options.weight is None:
            self._weight = self._guess_weight(candidates)
        else:
            self._weight, self._label = self._find(options.weight), ""
            if options.sign is None and self._sign == self._weight:
                self._sign = ""
        if self._label == self._sign or (options.sign is False and self._holds_signs(self._label)):
            self._label = ""
        self.used = {self._weight, self._sign}
        context.choices.update(weight=list(self._cells), sign=list(self._cells))
        context.record(weight=self._weight or False, sign=self._sign or False)
        for name in candidates:
            if name not in self.used:
                self._check_unused(name, edges, options.weight is None, options.sign is None)

    def is_blank(self, edge: Attributes) -> bool:
        """Return whether the edge has neither a weight nor a sign."""
        return not self._weight_attribute(edge) and self._sign not in edge

    def read(self, edge: Attributes, cause: str, effect: str) -> float:
        """Return the edge's weight with its sign. An edge without a weight has the weight 1."""
        weight_name = self._weight_attribute(edge)
        weight, sign = self._value(edge, weight_name), self._value(edge, self._sign)
        if sign is None and _LABEL.fullmatch(self._sign) and not _SIGNED_TEXT.search(edge[self._sign]):
            sign = 1.0
        if weight is None:
            raise weight_error(self._source, cause, effect, edge[weight_name])
        if sign is None or (weight and weight_name and not sign):
            message = _("“{cell}” is not a sign. Write + or −.").format(cell=edge[self._sign][:60])
            raise file_error(self._source, message, f"{cause} → {effect}")
        if not weight_name:
            return sign
        return -abs(weight) if sign < 0 else weight

    def _find(self, name: str | bool) -> str:
        found = [each for each in self._cells if each.casefold() == str(name).casefold()]
        if name and not found:
            message = _("The edges have no attribute “{name}”.").format(name=name)
            raise file_error(self._source, message + did_you_mean(str(name), self._cells))
        return (str(name) if name in found else found[0]) if name else ""

    def _holds_signs(self, name: str) -> bool:
        return name in self._cells and all(are_signs([cell]) for cell in self._cells[name])

    def _is_all_ones(self, name: str) -> bool:
        """Return whether the attribute is 1 throughout, as Gephi writes the weights that nobody set."""
        return all(parse_float(cell) == 1 for cell in self._cells[name])

    def _guess_sign(self, candidates: list[str]) -> str:
        named = [name for name in self._cells if role_of(name) == "sign"]
        signs = [name for name in candidates if name != ARROWHEAD and self._holds_signs(name)]
        return next(iter(named + signs), "")

    def _guess_weight(self, candidates: list[str]) -> str:
        named = [name for name in self._cells if role_of(name) == "weight" and name != self._sign]
        named.sort(key=lambda name: (self._is_all_ones(name), name not in candidates))
        label = self._label if self._label != self._sign else ""
        # Labels that are all whole numbers may be the edges' serial numbers and not their weights.
        if not named or (
            label and self._is_all_ones(named[0]) and not "".join(self._cells[label]).isdecimal()
        ):
            return label
        return named[0]

    def _weight_attribute(self, edge: Attributes) -> str:
        """Return the name of the attribute that gives this edge its weight, or an empty text."""
        if self._weight in edge and self._weight != self._label:
            return self._weight
        # A label such as “delayed” is only text, but one such as “O.5” is a mistyped weight.
        label = _to_cell(edge.get(self._label, ""))
        is_weight = label and (self._reader.is_weight(label) or re.search(r"^[-+−]|\d", label))
        return self._label if is_weight else ""

    def _value(self, edge: Attributes, name: str) -> float | None:
        """Return the edge's attribute `name` as a weight: 1 if it is absent, None if it is invalid."""
        if name not in edge:
            return 1.0
        if name not in self._values:
            self._values[name] = self._reader.read_all(self._cells[name])
        return self._values[name].get(_to_cell(edge[name]))

    def _check_unused(self, name: str, edges: Sequence[Attributes], ask_weight: bool, ask_sign: bool) -> None:
        """Raise `AmbiguityError` if the unused attribute `name` may hold the edges' real weights or signs.

        `ask_weight` and `ask_sign` are false if the user has already chosen that attribute.
        """
        cells = self._cells[name]
        if self._is_all_ones(name) or (cells <= {"true", "false"} and not are_signs([name])):
            return
        pairs = [
            (_to_cell(edge[name]), self._value(edge, name), self._signed_weight(edge))
            for edge in edges
            if name in edge
        ]
        signs_only = all(
            value in (1, -1, None) or cell in ("true", "false") for cell, value, _weight in pairs
        )
        has_weights = bool(self._weight) and not self._is_all_ones(self._weight)
        has_signs = bool(self._sign) or any(self._signed_weight(edge) < 0 for edge in edges)
        flips = any(
            (cell in ("true", "false") or self._reader.is_negative(cell) or _SIGNED_TEXT.search(cell))
            and weight > 0
            for cell, _value, weight in pairs
        )
        differs = any(
            value is not None and abs(abs(value) - abs(weight)) > _ROUNDING for _cell, value, weight in pairs
        )
        rival = not has_weights or role_of(name) == "weight" or name == self._label
        if ask_weight and not signs_only and differs and rival and self._reader.are_weights(cells):
            message = _("The edges' attribute “{name}” could hold the weights.")
            option, taken = "weight", self._weight
        elif ask_sign and flips and (signs_only or not has_signs or name == self._label):
            message = _("The edges' attribute “{name}” could hold the signs.")
            option, taken = "sign", self._sign
            if not (signs_only or ask_weight):
                return
        else:
            return
        raise AmbiguityError(self._source, message.format(name=name[:60]), option, [name, taken or False])

    def _signed_weight(self, edge: Attributes) -> float:
        weight = self._value(edge, self._weight_attribute(edge)) or 0
        return -abs(weight) if (self._value(edge, self._sign) or 0) < 0 else weight


def _to_cell(text: str) -> str:
    """Lower-case an edge attribute, drop enclosing parentheses, and read S (same) as +, O (opposite) as -."""
    cell = text.strip().casefold()
    cell = cell[1:-1] if cell.startswith("(") and cell.endswith(")") else cell
    return SIGN_LETTERS.get(cell, cell)


@dataclass
class FileEdge:
    source: str
    target: str
    attributes: Attributes
    directed: bool = True


@dataclass
class FileGraph:
    """A graph as it was parsed from a file. Nodes are keyed by their ids, and all attributes are text."""

    name: str = ""
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[FileEdge] = field(default_factory=list)
    parents: dict[str, str] = field(default_factory=dict)
    """For each node inside a group, the node that stands for that group."""


def maps_from_graphs(graphs: list[FileGraph], context: ImportContext) -> list[CognitiveMap]:
    graphs = [graph for graph in graphs if graph.nodes or graph.edges]
    if not graphs:
        raise ModelError(_("The graph has no nodes. A map needs one for each concept."))
    check_counts(context.source, maps=len(graphs))
    weights = _EdgeWeights([edge.attributes for graph in graphs for edge in graph.edges], context)
    unused: dict[str, None] = {}
    maps = [_map_from_graph(graph, weights, unused, context) for graph in graphs]
    # A GraphML default for all elements puts the edges' attributes on the nodes too.
    left_out = (name for name in unused if name not in weights.used)
    context.note(_("Attributes were left out: {names}."), left_out)
    return maps


def _map_from_graph(
    graph: FileGraph, weights: _EdgeWeights, unused: dict[str, None], context: ImportContext
) -> CognitiveMap:
    linked = dict.fromkeys(end for edge in graph.edges for end in (edge.source, edge.target))
    groups = set(graph.parents.values()) - linked.keys()
    nodes = {
        node: _by_role(graph.nodes.get(node, {}), ("name", "group", "notes", "x", "y"), unused)
        for node in graph.nodes | linked
    }
    labels = {node: values.get("name", "").strip() or node for node, values in nodes.items()}
    ids = [node for node in nodes if node not in groups]
    check_counts(context.source, concepts=len(ids))
    names = dict(zip(ids, context.make_unique([labels[node] for node in ids]), strict=True))
    links = []
    for edge in graph.edges:
        cause, effect = names[edge.source], names[edge.target]
        note = _by_role(edge.attributes, ("notes",), unused).get("notes", "")
        links.append(FileLink("", cause, effect, weights.read(edge.attributes, cause, effect), note))
    pairs = list(zip(graph.edges, links, strict=True))
    _note_assumptions(pairs, weights, context)
    links += [link.reversed() for edge, link in pairs if not edge.directed and link.cause != link.effect]
    return map_of_links(links, context.source, context, list(names.values())).replace(
        name=graph.name,
        positions=positions_in({name: nodes[node] for node, name in names.items()}),
        groups={
            name: nodes[node].get("group") or labels.get(graph.parents.get(node, ""), "")
            for node, name in names.items()
        },
        notes={name: nodes[node].get("notes", "") for node, name in names.items()},
    )


def _note_assumptions(
    links: list[tuple[FileEdge, FileLink]], weights: _EdgeWeights, context: ImportContext
) -> None:
    unweighted = (link.title for edge, link in links if weights.is_blank(edge.attributes))
    context.note(_("Links without a weight were given the weight 1: {names}."), unweighted)
    mutual = [f"{link.cause} ↔ {link.effect}" for edge, link in links if not edge.directed]
    if mutual and len(mutual) == len(links):
        context.note(_("The graph is undirected, so every link runs both ways."))
    else:
        context.note(_("Edges with no arrowhead or with two run both ways: {names}."), mutual)


def _by_role(attributes: Attributes, roles: Iterable[str], unused: dict[str, None]) -> Attributes:
    """Return the attributes whose meaning is in `roles`, keyed by that meaning, such as "notes" for Comment.

    The names of the remaining attributes, other than IDs, are added to `unused`.
    """
    known: Attributes = {}
    for name in sorted(attributes, key=lambda name: name.casefold() != "label"):
        role = role_of(name)
        if role in roles and role not in known:
            known[role] = attributes[name]
        elif role != "id":
            unused[name] = None
    return known
