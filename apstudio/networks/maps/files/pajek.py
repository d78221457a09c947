"""Read Pajek's .net and .paj files.

networkx parses the arcs and the edges, one section at a time: given a whole file it would take the second
section for part of the first, and join vertices that share a label.
"""

import re
from collections.abc import Iterator
from typing import Any

import networkx as nx

from apstudio.errors import ModelError
from apstudio.formats.cells.sheets import check_cell_count
from apstudio.i18n import _
from apstudio.networks.maps.cognitive_map import CognitiveMap
from apstudio.networks.maps.files.context import ImportContext, check_counts
from apstudio.networks.maps.files.graphs import FileEdge, FileGraph, maps_from_graphs
from apstudio.networks.maps.files.weights import parse_float

_SECTION = re.compile(r"^[ \t]*\*(\w+)(.*)", re.MULTILINE)
_VERTEX = re.compile(r'(\d+)(?:\s+(?:"([^"]*)"|(\S+)))?(?:\s+([-\d.]+)\s+([-\d.]+))?.*')
_EDGE = re.compile(r"\d+\s+\d+(\s+[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?(\s.{0,1000})?)?")
_DRAWING_KEY = re.compile(r".{1,3}|lphi|font")
_LINK_SECTIONS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
# Pajek places vertices in the unit square.
_CANVAS_SIZE = 1000


def read_pajek(text: str, context: ImportContext) -> list[CognitiveMap]:
    """Return a map for each network in the file."""
    graphs: list[FileGraph] = []
    name, previous, skipped = "", "", []
    check_cell_count(context.source, len(text.split()))
    for title, argument, lines in _split_sections(text):
        if title == "network":
            name = argument.strip('"')
        elif title == "vertices" and previous in ("", "network", *_LINK_SECTIONS):
            check_counts(context.source, maps=len(graphs) + 1)
            graphs.append(_read_vertices(name, argument, lines, context))
        elif title in _LINK_SECTIONS and graphs:
            edges = list(_read_edges(title, lines, len(graphs[-1].nodes)))
            for edge in edges:
                if not graphs[-1].nodes.keys() >= {edge.source, edge.target}:
                    raise _line_error(f"{edge.source} {edge.target}")
                # A section may name the relation that its links stand for, as in *Arcs :2 "negative".
                if relation := argument.partition('"')[2].strip('" '):
                    edge.attributes["relation"] = relation
            graphs[-1].edges += edges
        elif title != "vertices":
            skipped.append(f"*{title} {argument}".strip())
        previous = title
    context.note(_("Sections were left out: {names}."), skipped)
    return maps_from_graphs(graphs, context)


def _split_sections(text: str) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each section's keyword, the rest of its first line, and its lines without comments."""
    parts = _SECTION.split("\n".join(text.splitlines()))
    for title, argument, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = filter(None, map(str.strip, body.splitlines()))
        yield title.casefold(), argument.strip(), [line for line in lines if not line.startswith("%")]


def _read_vertices(name: str, argument: str, lines: list[str], context: ImportContext) -> FileGraph:
    if not (count := re.match(r"\d{1,9}", argument)):
        raise _line_error(f"*Vertices {argument}")
    check_counts(context.source, concepts=int(count[0]))
    graph = FileGraph(name, {str(number + 1): {} for number in range(int(count[0]))})
    for line in lines:
        if not (vertex := _VERTEX.fullmatch(line)) or vertex[1] not in graph.nodes:
            raise _line_error(line)
        graph.nodes[vertex[1]]["label"] = vertex[2] or vertex[3] or ""
        x, y = (parse_float(text or "") for text in vertex.group(4, 5))
        # networkx puts every vertex that has no position at the origin.
        if x is not None and y is not None and (x or y):
            scale = _CANVAS_SIZE if max(abs(x), abs(y)) <= 1 else 1
            graph.nodes[vertex[1]] |= {"x": str(x * scale), "y": str(y * scale)}
    return graph


def _read_edges(title: str, lines: list[str], vertices: int) -> Iterator[FileEdge]:
    directed = not title.startswith("edges")
    if title == "matrix":
        cells = " ".join(lines).split()
        if len(cells) != vertices**2:
            raise ModelError(_("Its *Matrix must have a row and a column for each vertex."))
        for index, cell in enumerate(cells):
            if parse_float(cell) != 0:
                yield FileEdge(str(index // vertices + 1), str(index % vertices + 1), {"weight": cell})
    elif title.endswith("list"):
        for tail, *heads in map(str.split, lines):
            yield from (FileEdge(tail, head, {}, directed) for head in heads)
    else:
        # networkx would silently drop a weight that is no number.
        for line in lines:
            if not _EDGE.fullmatch(line):
                raise _line_error(line)
        try:
            parsed: Any = nx.parse_pajek(["*vertices 0", "*arcs", *lines])
        except (ValueError, TypeError) as error:
            raise _line_error(f"*{title}: {error}") from error
        for tail, head, values in parsed.edges(data=True):
            kept = {
                "label" if key == "l" else key: str(value)
                for key, value in values.items()
                if key == "l" or not _DRAWING_KEY.fullmatch(key)
            }
            yield FileEdge(tail, head, kept, directed)


def _line_error(line: str) -> ModelError:
    return ModelError(_("This line of the Pajek file cannot be read: “{line}”.").format(line=line[:80]))
