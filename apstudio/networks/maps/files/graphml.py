"""Reads and writes cognitive maps as GraphML.

The reader walks the XML itself, because networkx loses the arrowheads, generic edges and closed groups of the
yEd editor, as well as defaults declared for all elements and directions set on single edges.
"""

import json
import re
from collections import defaultdict
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

import networkx as nx

from apstudio.errors import ModelError
from apstudio.formats.cells.sheets import check_cell_count
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import ImportContext
from apstudio.networks.maps.files.graphs import ARROWHEAD, Attributes, FileEdge, FileGraph, maps_from_graphs
from apstudio.networks.maps.files.weights import are_signs, parse_float
from apstudio.networks.maps.serialization import map_from_dict, map_to_dict

# Scenarios, inference settings and experts have no place in GraphML, so this attribute holds them as JSON.
_EXTRAS = "apstudio"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_YED_LABELS = ("NodeLabel", "EdgeLabel", "Label", "Label.Text")


def read_graphml(root: Element, context: ImportContext) -> list[CognitiveMap]:
    """Return a map for each top-level graph. The elements' tags must have no namespaces."""
    if root.find(".//hyperedge") is not None:
        raise ModelError(_("The graph has hyperedges. Replace each with links between two concepts."))
    # Every default is copied to every node and edge.
    count = len(root.findall(".//node")) + len(root.findall(".//edge"))
    check_cell_count(context.source, len(root.findall("key/default")) * count)
    keys = _Keys(root)
    elements = [graph for graph in root.findall("graph") if any(map(graph.findall, ("node", "edge")))]
    maps = maps_from_graphs([_read_graph(each, keys, len(elements) > 1) for each in elements], context)
    extras = [keys.attributes(element).get(_EXTRAS) for element in elements]
    try:
        return [
            map_from_dict(json.loads(text) | map_to_dict(each)) if text else each
            for each, text in zip(maps, extras, strict=True)
        ]
    except (ValueError, TypeError, RecursionError) as error:
        message = _("Its attribute “{name}” is damaged. Remove it.")
        raise ModelError(message.format(name=_EXTRAS)) from error


def write_graphml(cognitive_map: CognitiveMap, file: BinaryIO) -> None:
    drawn = ("name", "concepts", "links")
    extras = {key: value for key, value in map_to_dict(cognitive_map).items() if key not in drawn}
    graph: Any = nx.DiGraph()
    graph.graph.update(_xml_texts(name=cognitive_map.name, **{_EXTRAS: extras and json.dumps(extras)}))
    for number, name in enumerate(cognitive_map.concepts):
        point = dict(zip("xy", cognitive_map.positions.get(name, ()), strict=False))
        details = _xml_texts(
            label=name, group=cognitive_map.groups.get(name), notes=cognitive_map.notes.get(name)
        )
        graph.add_node(name if not _NOT_IN_XML.search(name) else f"n{number}", **details, **point)
    node_of = dict(zip(cognitive_map.concepts, graph, strict=True))
    for cause, effect, weight in cognitive_map.named_links():
        note = _xml_texts(notes=cognitive_map.link_notes.get((cause, effect)))
        graph.add_edge(node_of[cause], node_of[effect], weight=weight, **note)
    nx.write_graphml_xml(graph, file, named_key_ids=False)


def _xml_texts(**texts: Any) -> dict[str, str]:
    return {key: _NOT_IN_XML.sub("\ufffd", text) for key, text in texts.items() if text}


class _Keys:
    """The names and defaults of the attributes that a GraphML file declares in its <key> elements."""

    def __init__(self, root: Element) -> None:
        self._names: dict[tuple[str, str], str] = {}
        self._defaults: dict[str, Attributes] = defaultdict(dict)
        for key in root.iter("key"):
            key_id, domain = key.get("id", ""), key.get("for", "all")
            name = key.get("attr.name", key_id)
            # Cytoscape gives one id to a key for nodes and a key for edges.
            self._names[domain, key_id] = self._names["all", key_id] = name
            if default := key.findtext("default", "").strip():
                self._defaults[domain][name] = default

    def attributes(self, element: Element) -> Attributes:
        """Return the attributes of a node, edge or graph, with the defaults and yEd's label and position."""
        values = self._defaults["all"] | self._defaults[element.tag]
        for data in element.findall("data"):
            key_id = data.get("key", "")
            if len(data):
                values |= _read_yed_graphics(data, element.tag)
            elif data.text and data.text.strip():
                name = self._names.get((element.tag, key_id)) or self._names.get(("all", key_id), key_id)
                values[name] = data.text
        return values


def _read_graph(top: Element, keys: _Keys, is_one_of_several: bool) -> FileGraph:
    """Read a GraphML <graph> element. A node that contains a nested graph becomes the group of its nodes."""
    graph = FileGraph(keys.attributes(top).get("name", top.get("id", "") if is_one_of_several else ""))
    for node in top.iter("node"):
        node_id = node.get("id", "")
        if not node_id or node_id in graph.nodes:
            raise ModelError(_("A node has no id, or that of another node. Export the graph again."))
        graph.nodes[node_id] = keys.attributes(node)
        graph.parents |= {inner.get("id", ""): node_id for inner in node.findall("graph/node")}
    for level in top.iter("graph"):
        directed = level.get("edgedefault", top.get("edgedefault")) == "directed"
        graph.edges += [_read_edge(edge, keys, directed) for edge in level.findall("edge")]
    return graph


def _read_edge(edge: Element, keys: _Keys, directed: bool) -> FileEdge:
    tail, head, attributes = edge.get("source"), edge.get("target"), keys.attributes(edge)
    if not (tail and head):
        raise ModelError(_("An edge lacks its source or its target. Export the graph again."))
    if "directed" in edge.attrib:
        directed = edge.attrib["directed"].casefold() in ("true", "1")
    # yEd stores an edge in the direction in which it was dragged, but people go by the arrowheads.
    if (arrows := edge.find("data//Arrows")) is not None:
        at_tail, at_head = (arrows.get(end, "none") for end in ("source", "target"))
        directed = (at_tail == "none") != (at_head == "none")
        if directed and at_head == "none":
            tail, head = head, tail
        if "t_shape" in (at_tail, at_head):
            attributes[ARROWHEAD] = "-"
    return FileEdge(tail, head, attributes, directed)


def _read_yed_graphics(data: Element, tag: str) -> Attributes:
    """Return the labels and the centre of a node or an edge as yEd draws it."""
    # A group has one drawing for when it is open and one for when it is closed. The first has its name.
    drawing = next(iter(data.findall("*/Realizers/*")), data)
    texts = [each.get("Text") or each.text or "" for each in drawing.iter() if each.tag in _YED_LABELS]
    labels = [text.strip() for text in texts if text.strip()]
    if tag == "edge":
        # Of an edge's several labels, one with a number is put first and a bare sign last.
        labels.sort(key=lambda text: (are_signs([text]), not re.search(r"\d", text)))
    values = {"label" if number == 1 else f"label {number}": text for number, text in enumerate(labels, 1)}
    if (box := drawing.find(".//Geometry")) is not None:
        for axis, extent in (("x", "width"), ("y", "height")):
            if (corner := parse_float(box.get(axis, ""))) is not None:
                values[axis] = str(corner + (parse_float(box.get(extent, "")) or 0) / 2)
    return values
