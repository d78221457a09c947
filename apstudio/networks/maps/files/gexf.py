"""Read Gephi's GEXF through networkx."""

import io
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element, tostring

import networkx as nx

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import ImportContext
from apstudio.networks.maps.files.graphs import Attributes, FileEdge, FileGraph, maps_from_graphs

_NAMESPACE = "http://www.gexf.net/1.2draft"
_TIME_ATTRIBUTES = ("mode", "start", "end")


def read_gexf(root: Element, context: ImportContext) -> list[CognitiveMap]:
    """Return the map in a GEXF document. The elements' tags must have no namespaces."""
    _check_static(root)
    undirected = _normalize(root)
    try:
        parsed: Any = nx.read_gexf(io.BytesIO(tostring(root)))
    except (nx.NetworkXError, ValueError, KeyError, TypeError, RuntimeError) as error:
        message = _("The GEXF cannot be read ({reason}). Export it again.")
        raise ModelError(message.format(reason=f"{error!s:.120}")) from error
    graph = FileGraph(parsed.graph.get("name", ""))
    for node, values in parsed.nodes(data=True):
        if "pid" in values:
            graph.parents[node] = values.pop("pid")
        if position := values.pop("viz", {}).get("position"):
            # Gephi's y axis points up.
            values |= {"x": position["x"], "y": -position["y"]}
        graph.nodes[node] = _as_texts(parsed.graph.get("node_default", {}) | values)
    for tail, head, values in parsed.edges(data=True):
        directed = values.pop("id") not in undirected
        graph.edges.append(FileEdge(tail, head, _as_texts(parsed.graph["edge_default"] | values), directed))
    return maps_from_graphs([graph], context)


def _check_static(root: Element) -> None:
    for edge in root.iter("edge"):
        names = [value.get("for") for value in edge.iter("attvalue")]
        if len(set(names)) < len(names):
            raise ModelError(_("Its edges change over time. Export the graph at one moment."))


def _normalize(root: Element) -> set[str]:
    """Rewrite a GEXF tree in place so that networkx reads all of it. Return the IDs of its undirected edges.

    networkx knows only some versions of GEXF, rejects mixed edge directions and list attributes, and ignores
    an edge's `kind`.
    """
    undirected = set()
    for graph in root.findall("graph"):
        default = graph.get("defaultedgetype", "undirected")
        graph.set("defaultedgetype", "directed")
        for number, edge in enumerate(graph.findall("edges/edge")):
            edge.set("id", str(number))
            if edge.attrib.pop("type", default) != "directed":
                undirected.add(str(number))
            if "kind" in edge.attrib:
                edge.attrib.setdefault("label", edge.attrib["kind"])
    for element in root.iter():
        for name in _TIME_ATTRIBUTES:
            element.attrib.pop(name, None)
        if element.tag == "attribute":
            element.attrib.update(type="string", title=element.get("title") or element.get("id", ""))
            element[:] = [child for child in element if child.text]
        elif element.tag == "attvalue":
            element.attrib.setdefault("for", element.get("id", ""))
        elif element.tag == "spells":
            element.clear()
        element.tag = f"{{{_NAMESPACE}{'/viz' if element.tag == 'position' else ''}}}{element.tag}"
    return undirected


def _as_texts(values: Mapping[str, object]) -> Attributes:
    return {name: str(value) for name, value in values.items() if value not in (None, "", [])}
