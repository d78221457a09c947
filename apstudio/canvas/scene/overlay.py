"""What the canvas draws over the diagram: firing neurons, errors, and actions set for the next step."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from apstudio.canvas.items.base import CanvasItem
from apstudio.canvas.items.link import LinkItem
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.model.interior import Interior
from apstudio.model.problems import Problem
from apstudio.simulation.live.snapshot import Snapshot

_FAR, _UNRELATED = 0.6, 0.15


class Overlay:
    """Shows activity and highlights on the canvas's nodes and links, repainting only those that change."""

    def __init__(self, scene: DiagramScene) -> None:
        self._scene = scene
        self._shown: dict[str, dict[CanvasItem, Any]] = defaultdict(dict)

    def show_snapshot(self, snapshot: Snapshot, outer_key: str | None = None) -> None:
        """Show a simulation's activity. For a diagram inside a node, `outer_key` is that node's key."""
        diagram = self._scene.diagram
        if not isinstance(diagram, Interior):
            self._show("activity", self._on_nodes(snapshot.activity))
            self._show("active", self._on_links(snapshot.open_links))
            return
        state = snapshot.states.get(outer_key or "")
        levels, clamped = (diagram.activations(state), diagram.clamped(state)) if state else ({}, ())
        self._show("clamped", self._on_nodes(dict.fromkeys(clamped, True)))
        had_tabs = self._shown["level"].keys()
        self._show("level", self._on_nodes({name: float(level) for name, level in levels.items()}))
        if had_tabs != self._shown["level"].keys():
            self._scene.link_manager.route()

    def show_pending(self, links: Iterable[int], nodes: Mapping[str, str]) -> None:
        """Show the actions that the user has set for the next clock: links to open, and node captions."""
        self._show("pending", self._on_links(links))
        self._show("caption", self._on_nodes(nodes))

    def show_referenced(self, links: Iterable[int]) -> None:
        self._show("referenced", self._on_links(links))

    def show_related(self, nodes: Mapping[str, int], links: Mapping[int, int]) -> None:
        """Fade everything except the selection and its direct neighbours.

        The arguments give the graph distance from the selection of each related node (by ID) and link (by
        serial number). Related items further away fade a little, and unrelated ones a lot. With no nodes,
        nothing fades.
        """
        scene = self._scene
        distances: dict[CanvasItem, int | None] = {
            item: nodes.get(item.node.id) for item in scene.nodes.values()
        }
        distances |= {item: links.get(serial) for serial, item in scene.links.items()}
        faded = {
            item: _UNRELATED if distance is None else _FAR
            for item, distance in distances.items()
            if nodes and (distance is None or distance > 1)
        }
        if faded != self._shown["emphasis"]:
            self._show("emphasis", faded)
            scene.link_manager.restyle()

    def show_problems(self, problems: Iterable[Problem]) -> None:
        found: dict[CanvasItem, tuple[Problem, ...]] = defaultdict(tuple)
        for problem in problems:
            if problem.link and problem.link.serial in self._scene.links:
                found[self._scene.links[problem.link.serial]] += (problem,)
            elif problem.node and problem.node in self._scene.diagram:
                found[self._scene.node_item(problem.node)] += (problem,)
        before = self._shown["problems"]
        self._show("problems", found)
        if any(isinstance(item, LinkItem) for item in (*before, *found)):
            self._scene.link_manager.route()
            self._scene.link_manager.restyle()

    # A snapshot or a problem may refer to a node or a link that has just been deleted.
    def _on_nodes(self, values: Mapping[str, object]) -> dict[CanvasItem, Any]:
        scene = self._scene
        return {scene.node_item(name): value for name, value in values.items() if name in scene.diagram}

    def _on_links(self, serials: Iterable[int]) -> dict[CanvasItem, Any]:
        return {self._scene.links[serial]: True for serial in serials if serial in self._scene.links}

    def _show(self, attribute: str, values: dict[CanvasItem, Any]) -> None:
        before, self._shown[attribute] = self._shown[attribute], values
        changed = {item: value for item, value in values.items() if before.get(item) != value}
        changed |= {item: getattr(type(item), attribute) for item in before.keys() - values.keys()}
        for item, value in changed.items():
            item.set_state(**{attribute: value})
        self._scene.link_manager.repaint_highlights(changed)
