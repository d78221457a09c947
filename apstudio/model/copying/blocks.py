"""Blocks: reusable parts of a diagram, with their procedures and their links to neighbouring nodes.

A block is saved as a project. The group that has the project's title holds the block's own nodes, and the
other nodes are placeholders for its neighbours. Without such a group, all the nodes are the block's own.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import networkx as nx

from apstudio.i18n import _
from apstudio.model.annotations import Group
from apstudio.model.arranging.alignment import Box
from apstudio.model.arranging.layout import Point, node_spacing
from apstudio.model.copying.fragment import (
    Fragment,
    InsertedItems,
    bounding_centre,
    extract,
    fragment_flow,
    insert,
    node_kinds,
    nodes_to_create,
)
from apstudio.model.copying.procedures import ProgramOutline
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.fields import BUFFER
from apstudio.model.project import Project
from apstudio.model.reachability import project_flow, upstream


@dataclass(frozen=True, eq=False)
class Block:
    title: str
    help: str
    fragment: Fragment

    @classmethod
    def from_project(cls, project: Project, title: str, help_text: str) -> "Block":
        """Return the block (reusable group of nodes) that `create_block_project` stored in a project."""
        project = project.copy()
        keys = frozenset(node.key for node in project.nodes)
        group = _block_group(project) or Group(project.annotations.next_number(), "", keys)
        project.set_annotations(project.annotations.with_annotation(replace(group, title=title)))
        fragment = extract(
            project,
            [node.id for node in project.nodes if node.key in group.members],
            [note.number for note in project.annotations.notes],
            procedures=ProgramOutline(project.program, ()).procedures,
            all_links=True,
        )
        return cls(title, help_text, fragment)

    def bind(self, diagram: Diagram, nodes: Sequence[Node]) -> dict[str, str]:
        """Choose which of `nodes` the block will be linked to, and return their IDs by placeholder ID.

        A placeholder is a node of the block that stands for a neighbour outside it. Placeholders are matched
        by ID and then by kind, beginning with those that feed the block.
        """
        kinds, outer, flow = node_kinds(self.fragment), self.fragment["outer"], fragment_flow(self.fragment)
        own = kinds.keys() - outer
        joints = [each for each in outer if own.intersection(flow.successors(each))]
        joints += [each for each in outer if own.intersection(flow.predecessors(each))]
        bound: dict[str, str] = {}

        def match(wanted: Collection[str], candidates: Sequence[Node]) -> None:
            pairs = [(old, node.id) for old in wanted for node in candidates if node.kind.name == kinds[old]]
            for old, new in sorted(pairs, key=lambda pair: pair[0] != pair[1]):
                if old not in bound and new not in bound.values():
                    bound[old] = new

        match(joints, nodes)
        if bound and isinstance(diagram, Project):
            # Further upstream, the placeholders that feed a matched one are matched to what feeds its node.
            feeding = project_flow(diagram)
            for layer in nx.bfs_layers(flow.subgraph(outer).reverse(), list(bound)):
                for old in (each for each in layer if each in bound):
                    match(
                        [each for each in flow.predecessors(old) if each in outer],
                        [diagram.node(each) for each in feeding.predecessors(bound[old])],
                    )
        return bound

    def span(self, bound: Mapping[str, str]) -> Box:
        """Return the bounding box of the centres of the nodes that inserting the block would add.

        `bound` maps the IDs of the block's placeholders for its neighbours to those of existing nodes. The
        box is relative to the centre of those placeholders, or to the block's origin if there are none.
        """
        outline = ProgramOutline(self.fragment["program"], node_kinds(self.fragment))
        created, _used = nodes_to_create(self.fragment, outline, bound)
        places = {entry["id"]: entry["at"] for entry in self.fragment["nodes"]}
        added = [places[each] for each in created]
        xs, ys = zip(*added, strict=True)
        centre = complex(*bounding_centre(added)) - complex(
            *bounding_centre([places[each] for each in bound])
        )
        return Box(centre, complex(max(xs) - min(xs), max(ys) - min(ys)))

    def insert(
        self, diagram: Diagram, centre: Point, bases: Sequence[Node] = (), taken: Collection[Point] = ()
    ) -> InsertedItems:
        """Add the block's nodes near `centre`, linked to any of `bases` that match its saved neighbours.

        If this raises, the caller must roll back the changes made so far.
        """
        bound = self.bind(diagram, bases)
        inserted = insert(diagram, self.fragment, centre, taken, bound, numbered=not diagram.compact)
        if bound and isinstance(diagram, Project):
            _vary_thinning(diagram, inserted.nodes, bound.values())
        return inserted


def create_block_project(
    project: Project,
    node_ids: Collection[str],
    title: str,
    description: str = "",
    procedures: Collection[str] | None = None,
    note_numbers: Collection[int] = (),
    places: Mapping[str, Point] | None = None,
) -> Project:
    """Return a new project that stores these nodes, procedures and notes as a reusable block.

    `procedures` defaults to those that belong to the nodes. `places` supplies or overrides their positions.
    """
    fragment = extract(project, node_ids, note_numbers, places, procedures, all_links=True)
    block = Project(
        title=title,
        description=description,
        neurons=project.neurons,
        assembly=project.assembly,
        seed=project.seed,
    )
    insert(block, fragment | {"outer": []}, (0, 0), (), {})
    keys = frozenset(block.node(each).key for each in node_ids)
    whole = (group for group in block.annotations.outermost_first() if group.members == keys)
    group = next(whole, Group(block.annotations.next_number(), title, keys))
    block.set_annotations(block.annotations.with_annotation(replace(group, title=title)))
    return block


def rename_block_project(project: Project, title: str) -> None:
    if group := _block_group(project):
        project.set_annotations(project.annotations.with_annotation(replace(group, title=title)))
    project.title = title


def interior_blocks(diagram: Diagram) -> list[Block]:
    """Return the ready-made groups of nodes that can be inserted inside a cognitive map or a formal net."""
    return [
        _chain_block(diagram, _("Chain"), _("Three nodes, each feeding the next."), closed=False),
        _chain_block(diagram, _("Feedback loop"), _("Three nodes in a ring."), closed=True),
    ]


def _chain_block(diagram: Diagram, title: str, help_text: str, closed: bool) -> Block:
    kind = next(kind for kind in diagram.kinds if kind.inputs and kind.outputs)
    width, height = node_spacing(diagram)
    ids = [f"{kind.abbreviation}{number}" for number in (1, 2, 3)]
    places = [(0, 0), (width, height * closed), (2 * width, 0)]
    blank: Fragment = {"label": "", "options": {}, "annotations": {"notes": [], "groups": []}}
    fragment = {
        "nodes": [
            {"id": each, "kind": kind.name, "at": at, **blank} for each, at in zip(ids, places, strict=True)
        ],
        "outer": [],
        "links": [{"ends": ends, "options": {}} for ends in pairwise(ids + ids[:closed])],
        "annotations": {"notes": [], "groups": [{"title": title, "nodes": ids}]},
        "program": "",
        "tables": {},
    }
    return Block(title, help_text, fragment)


def _block_group(project: Project) -> Group | None:
    outermost = project.annotations.outermost_groups().values()
    return next((group for group in outermost if group.title == project.title != ""), None)


def _vary_thinning(project: Project, added: Sequence[str], bases: Collection[str]) -> None:
    """Change an added buffer's `level` option if a buffer upstream of the nodes `bases` has the same one.

    `bases` are the existing nodes to which the inserted block is linked. The level picks the neurons that
    survive thinning. Using one twice would make similar objects identical.
    """

    def buffer_levels(node_ids: Collection[str]) -> dict[str, int]:
        nodes = map(project.node, node_ids)
        return {node.id: node.options.get("level", 0) for node in nodes if node.kind is BUFFER}

    below = set(buffer_levels(upstream(project_flow(project), bases).difference(added)).values())
    levels = buffer_levels(added)
    free = (level for level in count(1) if level not in below and level not in levels.values())
    for buffer, level in levels.items():
        if level in below:
            project.edit(buffer, level=next(free))
