"""Adding maps to the project, as nodes that are named after them, and showing them."""

import keyword
import math
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from apstudio.app import dialogs
from apstudio.app.services import BackgroundTasks, Document, Selection
from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.arranging.layout import Point, lay_out, node_spacing
from apstudio.model.project import Project
from apstudio.networks.maps import MAP, CognitiveMap
from apstudio.networks.maps.interior import MapInterior
from apstudio.panels.maps.controller import MapController

_MAX_ID_LENGTH = 32
_MAX_PREPARED_LINKS = 1000


def add_maps(
    controller: MapController, title: str, maps: Sequence[CognitiveMap], on_opened: Callable[[], None]
) -> None:
    """Add the maps in one undo step named `title`. Select them, or open a single one and call `on_opened`."""
    document, navigator = controller.document, controller.navigator

    def steps() -> Iterator[None]:
        navigator.workspace_requested.emit("maps")
        yield
        navigator.panel_requested.emit("map")
        yield
        try:
            added = _add_nodes(document, title, maps)
        except Error as error:
            dialogs.show_error(controller.window, _("The maps were not imported."), str(error))
            return
        yield
        if len(added) == 1 and added[0] in document.project and len(maps[0].links) <= _MAX_PREPARED_LINKS:
            # Graphviz's result is cached, so opening the map is then a shorter pause.
            inner = MapInterior(document.project.node(added[0]))
            lay_out(inner, [node.id for node in inner.nodes if not node.at])
            yield
        if len(added) == 1 and added[0] in document.project:
            document.enter_node(added[0])
        # A map that is too large to draw stays closed.
        if document.entered_node:
            yield
            on_opened()
        elif added:
            navigator.selection_requested.emit(Selection(tuple(added)))
            controller.commands["view.fit"].trigger()
            controller.notifier.status.emit(_("Double-click a map to see its concepts."))

    _run_between_events(controller.tasks, steps())


def _run_between_events(tasks: BackgroundTasks, steps: Iterator[None]) -> None:
    """Run a generator, and let the window handle its events at each `yield`, so that no pause is long."""
    with suppress(StopIteration):
        next(steps)
        tasks.compute(id(steps), lambda: None, lambda _nothing: _run_between_events(tasks, steps))


def _add_nodes(document: Document, title: str, maps: Sequence[CognitiveMap]) -> list[str]:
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
    """Return an unused node ID made from a map's name, such as `Lake_fishery` for "lake fishery"."""
    words = "".join(textwrap.wrap(re.sub(r"\W+", " ", name).strip(), _MAX_ID_LENGTH)[:1]).replace(" ", "_")
    # The functions of the program's language are in lower case, so a capital avoids their names.
    stem = words[:1].upper() + words[1:]
    stem = unicodedata.normalize("NFKC", stem if stem[:1].isalpha() else f"Map_{stem}")
    if not (words and stem.isidentifier()):
        return project.unique_id(MAP.abbreviation)
    return project.unique_id(f"{stem}_") if stem in project or keyword.iskeyword(stem) else stem


def _free_positions(project: Project, count: int) -> Sequence[Point | None]:
    taken = [node.at for node in project.nodes if node.at]
    # If some nodes are placed automatically, only the canvas knows which space is free.
    if len(taken) < len(project.nodes):
        return [None] * count
    width, height = node_spacing(project)
    left = min((x for x, _y in taken), default=0.0)
    top = max((y + height for _x, y in taken), default=0.0)
    columns = math.ceil(math.sqrt(count))
    return [(left + number % columns * width, top + number // columns * height) for number in range(count)]
