"""The hints that guide a beginner from one coder and its field to a two-level hierarchy with Teach, Recognize
and Decode.
"""

from collections.abc import Set

from apstudio.i18n import _
from apstudio.model.project import Project


def building_hint(project: Project) -> str:
    """Return a hint for the next step in wiring a hierarchy, once a coder is linked to something."""
    graph = project.graph
    coders, fields, buffers = (
        [node.id for node in project.nodes if node.kind.name == kind]
        for kind in ("coder", "associative", "buffer")
    )
    lower = [field for field in fields if not set(graph.predecessors(field)).isdisjoint(coders)]
    if not buffers:
        hint = _("To build objects, drag from the dot of {id} to an empty place and choose Buffer field.")
        return hint.format(id=(lower or fields)[0])
    buffer = buffers[0]
    upper = [field for field in fields if graph.has_edge(buffer, field)]
    if unlinked := [field for field in lower if field not in upper and not graph.has_edge(field, buffer)]:
        hint = _("Draw a link: drag from the dot on the right of {coder} to {field}.")
        return hint.format(coder=unlinked[0], field=buffer)
    if loose := [coder for coder in coders if not graph.out_degree(coder)] + [buffer] * (not upper):
        hint = _("Drag from the dot of {id} to an empty place and choose Associative field.")
        return hint.format(id=loose[0])
    if len(lower) == 1:
        return _(
            "For names, add a second Coder below the first. Or select {id} and teach it in Operations."
        ).format(id=upper[0])
    return _("Select {id}. In Operations, type a name and its parts, and press Teach.").format(id=upper[0])


def operations_hint(learned: Set[str]) -> str:
    if learned:
        return _(
            "Teach more in Operations, or try Recognize and Decode there. Ctrl+S saves what was learned."
        )
    return _("Nothing is learned yet. In Operations, type a name and its parts, and press Teach.")
