"""The user's choice of nodes to plot, and of the assemblies that are pinned to stay in each node's plot."""

from apstudio.model.elements import Node
from apstudio.model.project import Project

SHOWN_AT_FIRST = 4
MAX_ADDED_AT_ONCE = 8
MAX_AUTOMATIC = 24
"""The limit on plots that are added automatically for new nodes. Beyond it, the oldest plot is hidden."""


class ShownNodes:
    """The nodes chosen for plotting. They are kept by `Node.key`, to survive renaming and undone deletion."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.nodes: list[Node] = []
        self._wanted = dict.fromkeys((node.key for node in self.candidates()), False)
        self._automatic = [node.key for node in self.candidates() if not _is_coder(node)][:SHOWN_AT_FIRST]
        self._wanted |= dict.fromkeys(self._automatic, True)
        self._pins: dict[str, tuple[str, ...]] = {}
        self.refresh()

    def candidates(self) -> list[Node]:
        return [node for node in self.project.nodes if node.kind.outputs]

    def refresh(self) -> list[Node]:
        """Update `nodes` after an edit of the project, and return the newly added nodes that got a plot."""
        candidates = self.candidates()
        new = [node for node in candidates if node.key not in self._wanted]
        added = sorted(new, key=_is_coder)[:MAX_ADDED_AT_ONCE]
        self._wanted |= {node.key: node in added for node in new}
        self._automatic += [node.key for node in added]
        while len(self._automatic) > MAX_AUTOMATIC:
            self._wanted[self._automatic.pop(0)] = False
        self.nodes = [node for node in candidates if self._wanted[node.key]]
        return added

    def set_shown(self, node: Node, shown: bool) -> None:
        self._wanted[node.key] = shown
        if node.key in self._automatic:
            self._automatic.remove(node.key)
        self.refresh()

    def pins(self, node: Node) -> tuple[str, ...]:
        return self._pins.get(node.key, ())

    def set_pinned(self, node: Node, name: str, pinned: bool) -> None:
        others = tuple(each for each in self.pins(node) if each != name)
        self._pins[node.key] = (*others, name) if pinned else others


def _is_coder(node: Node) -> bool:
    """Return whether the node is a coder. Its patterns are fixed, so its plot is the least informative."""
    return not (node.kind.inputs or node.kind.behaviour)
