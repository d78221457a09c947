"""GraphML, as networkx, Gephi, yEd, Cytoscape and igraph write it."""

import io
import json
import re
import warnings
from collections.abc import Mapping
from typing import Any, BinaryIO

import networkx as nx

from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.findings import Findings, check_counts
from apstudio.networks.maps.files.given_links import GivenLink, map_of_links
from apstudio.networks.maps.files.layouts.cells import role_of
from apstudio.networks.maps.files.weights import Weights, positions_in, refusal
from apstudio.networks.maps.plain import from_plain, to_plain

# Scenarios, the recipe and the experts, for which GraphML has no place, go as JSON under this key.
_EXTRAS = "apstudio"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_graphml(data: bytes, source: str, findings: Findings) -> CognitiveMap:
    try:
        with warnings.catch_warnings(action="ignore"):
            graph: Any = nx.read_graphml(io.BytesIO(data), force_multigraph=True)
    except (nx.NetworkXError, ValueError, KeyError, AttributeError, TypeError, RecursionError) as error:
        message = _("The GraphML cannot be read ({reason}). Export it again.")
        raise file_error(source, message.format(reason=f"{error!s:.120}")) from error
    if not graph:
        raise file_error(source, _("The graph has no nodes. A map needs one for each concept."))
    check_counts(source, concepts=len(graph))
    unused: dict[str, None] = {}
    nodes = {
        node: _by_role(
            graph.graph.get("node_default", {}) | values, ("name", "group", "notes", "x", "y"), unused
        )
        for node, values in graph.nodes(data=True)
    }
    names = findings.distinct([values.get("name") or str(node) for node, values in nodes.items()])
    name_of = dict(zip(nodes, names, strict=True))
    given = _links(graph, name_of, source, findings, unused)
    findings.note(_("Attributes were left out: {names}."), unused)
    named = {name_of[node]: values for node, values in nodes.items()}
    chart = map_of_links(given, source, findings, names).replace(
        name=graph.graph.get("name", ""),
        positions=positions_in(named),
        groups={name: values.get("group", "") for name, values in named.items()},
        notes={name: values.get("notes", "") for name, values in named.items()},
    )
    if _EXTRAS not in graph.graph:
        return chart
    try:
        return from_plain(json.loads(graph.graph[_EXTRAS]) | to_plain(chart))
    except (ValueError, TypeError, RecursionError) as error:
        message = _("Its attribute “{name}” is damaged. Remove it.")
        raise file_error(source, message.format(name=_EXTRAS)) from error


def write_graphml(chart: CognitiveMap, file: BinaryIO) -> None:
    drawn = ("name", "concepts", "links")
    extras = {key: value for key, value in to_plain(chart).items() if key not in drawn}
    graph: Any = nx.DiGraph()
    graph.graph.update(_xml_texts(name=chart.name, **{_EXTRAS: extras and json.dumps(extras)}))
    for number, name in enumerate(chart.concepts):
        point = dict(zip("xy", chart.positions.get(name, ()), strict=False))
        details = _xml_texts(label=name, group=chart.groups.get(name), notes=chart.notes.get(name))
        graph.add_node(name if not _NOT_IN_XML.search(name) else f"n{number}", **details, **point)
    node_of = dict(zip(chart.concepts, graph, strict=True))
    for cause, effect, weight in chart.named_links():
        note = _xml_texts(notes=chart.link_notes.get((cause, effect)))
        graph.add_edge(node_of[cause], node_of[effect], weight=weight, **note)
    nx.write_graphml_xml(graph, file, named_key_ids=False)


def _xml_texts(**texts: Any) -> dict[str, str]:
    return {key: _NOT_IN_XML.sub("\ufffd", text) for key, text in texts.items() if text}


def _by_role(values: Mapping[str, Any], roles: tuple[str, ...], unused: dict[str, None]) -> dict[str, str]:
    """The attributes that have one of these roles. A label goes before a name."""
    known: dict[str, str] = {}
    for key in sorted(values, key=lambda key: str(key).casefold() != "label"):
        role = role_of(str(key))
        if role not in roles or role in known:
            if role != "id":
                unused[str(key)] = None
        elif values[key] not in (None, ""):
            known[role] = str(values[key])
    return known


def _links(
    graph: Any, name_of: Mapping[Any, str], source: str, findings: Findings, unused: dict[str, None]
) -> list[GivenLink]:
    reader, defaults = Weights(findings), graph.graph.get("edge_default", {})
    edges, unweighted = [], []
    for cause, effect, values in graph.edges(data=True):
        known = _by_role(defaults | values, ("weight", "sign", "name", "notes"), unused)
        label = known.get("name", "")
        # In a drawing, the weight is what is written on the arrow.
        cell = known.get("weight") or (label if reader.is_weight(label) else "") or known.get("sign")
        if not cell:
            unweighted.append(f"{name_of[cause]} → {name_of[effect]}")
        edges.append((name_of[cause], name_of[effect], cell or "1", known))
    findings.note(_("Links without a weight were given the weight 1: {names}."), unweighted)
    weights = reader.of({cell for _cause, _effect, cell, _known in edges})
    signs = reader.of({known.get("sign", "") for *_link, known in edges})
    given = []
    for cause, effect, cell, known in edges:
        sign = known.get("sign", "")
        if cell not in weights or sign not in signs:
            raise refusal(source, cause, effect, sign if cell in weights else cell)
        weight = -abs(weights[cell]) if signs[sign] < 0 else weights[cell]
        given.append(GivenLink("", cause, effect, weight, known.get("notes", "")))
    if given and not graph.is_directed():
        findings.note(_("The graph is undirected, so every link runs both ways."))
        given += [
            link._replace(cause=link.effect, effect=link.cause) for link in given if link.cause != link.effect
        ]
    return given
