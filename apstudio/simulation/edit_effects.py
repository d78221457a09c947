"""Tells whether an edit of a project restarts its simulation, and which nodes would lose learning."""

from collections.abc import Sequence, Set

from apstudio.model.changes import Change, alters_structure
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.runtime.state import StateKey


def same_structure(one: Project, other: Project) -> bool:
    """Return whether the projects' sizes, seed, links and nodes match, ignoring places and captions."""
    return _structure(one) == _structure(other)


def _structure(project: Project) -> object:
    nodes = [node.runtime_value() for node in project.nodes]
    return project.neurons, project.assembly, project.seed, nodes, project.links


def nodes_losing_learning(changes: Sequence[Change], project: Project, taught: Set[str]) -> list[str]:
    """Return the IDs among `taught` whose learning is lost by these changes, already made to `project`."""
    if not taught or not any(map(alters_structure, changes)):
        return []
    before = project.copy()
    before.revert(changes)
    return sorted(
        node.id
        for node in before.nodes
        if node.id in taught
        and _learning_settings(before, node) != _learning_settings(project, project.node_by_key(node.key))
    )


def _learning_settings(project: Project, node: Node | None) -> object:
    if node is None:
        return None
    values = node.all_options()
    return StateKey.of(project, node), [
        values[option.name] for option in node.kind.options if option.resets_learning
    ]
