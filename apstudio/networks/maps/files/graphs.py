"""Turn the graphs of a GraphML, GEXF or Pajek file into maps."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import FileLink, ImportContext, check_counts, map_of_links
from apstudio.networks.maps.files.edge_weights import Attributes, EdgeWeights
from apstudio.networks.maps.files.layouts.cells import role_of
from apstudio.networks.maps.files.weights import positions_in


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
    """Return a map for each graph that has nodes."""
    graphs = [graph for graph in graphs if graph.nodes or graph.edges]
    if not graphs:
        raise ModelError(_("The graph has no nodes. A map needs one for each concept."))
    check_counts(context.source, maps=len(graphs))
    weights = EdgeWeights([edge.attributes for graph in graphs for edge in graph.edges], context)
    unused: dict[str, None] = {}
    maps = [_map_from_graph(graph, weights, unused, context) for graph in graphs]
    # A GraphML default for all elements puts the edges' attributes on the nodes too.
    left_out = (name for name in unused if name not in weights.used)
    context.note(_("Attributes were left out: {names}."), left_out)
    return maps


def _map_from_graph(
    graph: FileGraph, weights: EdgeWeights, unused: dict[str, None], context: ImportContext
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
    names = dict(zip(ids, context.distinct([labels[node] for node in ids]), strict=True))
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
    links: list[tuple[FileEdge, FileLink]], weights: EdgeWeights, context: ImportContext
) -> None:
    unweighted = (link.title for edge, link in links if weights.is_blank(edge.attributes))
    context.note(_("Links without a weight were given the weight 1: {names}."), unweighted)
    mutual = [f"{link.cause} ↔ {link.effect}" for edge, link in links if not edge.directed]
    if mutual and len(mutual) == len(links):
        context.note(_("The graph is undirected, so every link runs both ways."))
    else:
        context.note(_("Edges with no arrowhead or with two run both ways: {names}."), mutual)


def _by_role(attributes: Attributes, roles: Iterable[str], unused: dict[str, None]) -> Attributes:
    """Return the attributes with these `roles`, keyed by role, so that Comment is found under "notes".

    Add the other names to `unused`.
    """
    known: Attributes = {}
    for name in sorted(attributes, key=lambda name: name.casefold() != "label"):
        role = role_of(name)
        if role in roles and role not in known:
            known[role] = attributes[name]
        elif role != "id":
            unused[name] = None
    return known
