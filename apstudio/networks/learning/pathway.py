"""Finds the nodes between a classifier and its coders, and the time step in which each gets an example."""

import networkx as nx

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.actions import Action, normalize, reset
from apstudio.model.control_signals import link_action
from apstudio.model.project import Project
from apstudio.networks.learning.kinds import CLASSIFIER, PICTURE_CODER, ROW_CODER


def classifiers(project: Project) -> list[str]:
    return [node.id for node in project.nodes if node.kind is CLASSIFIER]


def find_classifier(project: Project, classifier: str | None) -> str:
    """Return the ID of the given classifier, or of the project's only one."""
    found = classifiers(project)
    if classifier is not None and project.node(classifier).id not in found:
        raise ModelError(_("“{id}” is not a classifier.").format(id=classifier))
    if not found:
        raise ModelError(_("The project has no classifier."))
    if classifier is None and len(found) > 1:
        raise ModelError(
            _("The project has several classifiers. Choose one: {ids}.").format(ids=", ".join(found))
        )
    return classifier or found[0]


class Pathway:
    """The nodes and links that lead to a classifier, and the timing that carries an example along them.

    Clock 0 resets the fields. The links into a node open once all its sources hold the example, not counting
    sources that only feed back to it. A buffer normalizes (thins out) its input as it arrives.
    """

    def __init__(self, project: Project, classifier: str | None = None) -> None:
        self.project, self.classifier = project, find_classifier(project, classifier)
        upstream = nx.ancestors(project.graph, self.classifier)
        self.nodes = [node for node in project.nodes if node.id in upstream or node.id == self.classifier]
        self.coders = [node for node in self.nodes if node.kind in (ROW_CODER, PICTURE_CODER)]
        self.links = [
            link
            for link in project.links
            if link.source in upstream - {self.classifier} and link.target in upstream | {self.classifier}
        ]
        if not self.coders:
            message = _("No row coder or picture coder leads to “{id}”. Draw a link from one.")
            raise ModelError(message.format(id=self.classifier))
        for node in self.nodes:
            if node.kind is CLASSIFIER and node.id != self.classifier:
                message = _("“{id}” cannot be trained on the answers of another classifier, “{other}”.")
                raise ModelError(message.format(id=self.classifier, other=node.id))
        self._first, self.last = self._active_clocks()

    def clocks(self) -> list[tuple[Action, ...]]:
        """Return, clock by clock, the actions that carry an example from the coders to the classifier."""
        fields = [node for node in self.nodes if "reset" in node.kind.actions]
        buffers = [node.id for node in fields if node.kind.name == "buffer"]
        gated = [link for link in self.links if link.open == "gated"]
        clocks = []
        for clock in range(self.last[self.classifier] + 1):
            active = {node for node, first in self._first.items() if first <= clock <= self.last[node]}
            resets = (reset(node.id) for node in fields if clock < self._first[node.id])
            openings = (link_action(link) for link in gated if link.target in active)
            clocks.append((*resets, *openings, *(normalize(node) for node in buffers if node in active)))
        return clocks

    def _active_clocks(self) -> tuple[dict[str, int], dict[str, int]]:
        """Return, by node ID, the first and the last clock in which each node must take in the example.

        The last is set by when the nodes that it feeds need its output.
        """
        graph: nx.DiGraph[str] = nx.DiGraph([(link.target, link.source) for link in self.links])
        order = list(nx.dfs_postorder_nodes(graph, self.classifier))
        # A coder's output is delivered in the same clock, and a field's in the next.
        delay = {node.id: int(bool(node.kind.inputs)) for node in self.nodes}
        first: dict[str, int] = {}
        for node in order:
            first[node] = max((first[each] + delay[each] for each in graph[node] if each in first), default=1)
        last: dict[str, int] = {}
        for node in reversed(order):
            needed = (last[each] - delay[node] for each in graph.predecessors(node) if each in last)
            last[node] = max([first[node], *needed])
        return first, last
