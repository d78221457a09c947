"""Adding maps to the project, as nodes that are named after them."""

import keyword
import math
import re
import textwrap
import unicodedata
from collections.abc import Sequence

from apstudio.app.services import Document
from apstudio.model.arranging.layout import Point, node_spacing
from apstudio.model.project import Project
from apstudio.networks.maps import MAP, CognitiveMap

_MAX_ID_LENGTH = 32


def add_maps(document: Document, title: str, maps: Sequence[CognitiveMap]) -> list[str]:
    """Add a node for each map in one undo step. Return their IDs, or none if the edit was cancelled."""
    project, added = document.project, []
    document.finish_typing()
    document.enter_node(None)
    places = _free_positions(project, len(maps))
    with document.editor.edit(title):
        for cognitive_map, place in zip(maps, places, strict=True):
            node_id = _node_id(project, cognitive_map.name)
            label = "" if node_id == cognitive_map.name else cognitive_map.name
            added.append(project.add(node_id, MAP.name, label=label, at=place, map=cognitive_map).id)
    return added if document.editor.last_edit_applied else []


def _node_id(project: Project, name: str) -> str:
    """Return a free identifier that reads like `name`."""
    words = "".join(textwrap.wrap(re.sub(r"\W+", " ", name).strip(), _MAX_ID_LENGTH)[:1]).replace(" ", "_")
    # The functions of the program's language are in lower case, so a capital avoids their names.
    stem = words[:1].upper() + words[1:]
    stem = unicodedata.normalize("NFKC", stem if stem[:1].isalpha() else f"Map_{stem}")
    if not (words and stem.isidentifier()):
        return project.unique_id(MAP.abbreviation)
    return project.unique_id(f"{stem}_") if stem in project or keyword.iskeyword(stem) else stem


def _free_positions(project: Project, count: int) -> Sequence[Point | None]:
    """Return `count` positions in a square grid below the existing nodes."""
    taken = [node.at for node in project.nodes if node.at]
    # If some nodes are placed automatically, only the canvas knows which space is free.
    if len(taken) < len(project.nodes):
        return [None] * count
    width, height = node_spacing(project)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + height for _x, y in taken), default=0.0)
    columns = math.ceil(math.sqrt(count))
    return [(left + number % columns * width, top + number // columns * height) for number in range(count)]
