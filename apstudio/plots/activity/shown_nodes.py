"""The user's choice of nodes to plot, and of the assemblies pinned in each lane."""

from apstudio.model.elements import Node
from apstudio.model.project import Project

SHOWN_AT_FIRST = 4


class ShownNodes:
    """Stores the choices by node key, so that they survive renaming, and deleting followed by undo."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.nodes: list[Node] = []
        self._wanted: dict[str, bool] = {}
        self._pins: dict[str, tuple[str, ...]] = {}
        self.refresh()

    def candidates(self) -> list[Node]:
        return [node for node in self.project.nodes if node.kind.outputs]

    def refresh(self) -> None:
        candidates = self.candidates()
        room = SHOWN_AT_FIRST - sum(self._wanted.get(node.key, False) for node in candidates)
        for node in candidates:
            if node.key not in self._wanted:
                # A coder has no inputs and only shows what is presented to it, so it gets no lane by default.
                self._wanted[node.key] = room > 0 and bool(node.kind.inputs or node.kind.behaviour)
                room -= self._wanted[node.key]
        self.nodes = [node for node in candidates if self._wanted[node.key]]

    def set_shown(self, node: Node, shown: bool) -> None:
        self._wanted[node.key] = shown
        self.refresh()

    def pins(self, node: Node) -> tuple[str, ...]:
        return self._pins.get(node.key, ())

    def set_pinned(self, node: Node, name: str, pinned: bool) -> None:
        others = tuple(each for each in self.pins(node) if each != name)
        self._pins[node.key] = (*others, name) if pinned else others
