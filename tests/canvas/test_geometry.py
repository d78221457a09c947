"""Diagrams can be read: no link crosses a third node, and no text covers other text."""

import random
from itertools import combinations, pairwise
from pathlib import Path

import pytest
from PySide6.QtCore import QLineF
from PySide6.QtSvg import QSvgRenderer

import apstudio as ap
from apstudio.canvas import style
from apstudio.canvas.editing.editor import Editor
from apstudio.canvas.editing.edits import EditOperations
from apstudio.canvas.figure import DiagramFigure, save_figure
from apstudio.canvas.items.annotations import GroupItem
from apstudio.canvas.items.shapes import to_qt
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.model.annotations import Group
from apstudio.model.arranging.layout import grouped_layout
from apstudio.model.interior import create_interior

EXAMPLES = sorted((Path(__file__).parents[2] / "projects").glob("*.aps"))


def interior_of(cognitive_map):
    return create_interior(ap.Project().add("M", "map", map=cognitive_map))


def random_map(nodes, links, seed=0):
    rng = random.Random(seed)
    names = [f"Concept number {number}" for number in range(nodes)]
    pairs = rng.sample([(a, b) for a in names for b in names], links)
    weighted = [(a, b, rng.choice((-1, 1)) * rng.randint(1, 99) / 100) for a, b in pairs]
    return interior_of(ap.CognitiveMap.from_links(weighted, names))


def random_structure(nodes, links, seed=0):
    rng, project = random.Random(seed), ap.Project()
    names = [project.add(f"F{number}", "associative").id for number in range(nodes)]
    for a, b in rng.sample([(a, b) for a in names for b in names], links):
        project.link(a, b, shift=rng.choice((0, 0, 0, 12, "cross")))
    return project


def crosses(points, box):
    corners = [box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft(), box.topLeft()]
    bounded = QLineF.IntersectionType.BoundedIntersection
    return any(
        QLineF(to_qt(a), to_qt(b)).intersects(QLineF(*side))[0] == bounded
        for a, b in pairwise(points)
        for side in pairwise(corners)
    )


def faults(scene, all_labels):
    scene.finish_routing()
    boxes = {item.node.id: item.box() for item in scene.nodes.values()}
    found, texts = [], dict(boxes)
    groups = (item for item in scene.annotations.values() if isinstance(item, GroupItem))
    boxes |= {f"the title “{item.annotation.title}”": item.text_area() for item in groups}
    for item in scene.links.values():
        link, bounds = item.link, item.bounds
        near = (name for name, box in boxes.items() if bounds.intersects(box))
        third = (name for name in near if name not in (link.source, link.target))
        found += [f"{link} crosses {name}" for name in third if crosses(item.curve.points, boxes[name])]
        if item.curve.length < 25:
            found.append(f"{link} is too short to see")
        if item.label and item.label_shown:
            texts[f"label {link.serial} of {link}"] = item.marks_area()
        elif item.label and all_labels:
            found.append(f"the label of {link} is hidden")
    return found + [f"{a} covers {b}" for a, b in combinations(texts, 2) if texts[a].intersects(texts[b])]


def check(diagram, tmp_path, all_labels=True, lay_out=True):
    """Check the diagram as it opens and in a figure, then after a layout and after dropping a node."""
    scene = DiagramScene(diagram)
    edits = EditOperations(Editor(diagram), scene)
    assert faults(scene, all_labels) == []
    save_figure(DiagramFigure(diagram), tmp_path / "figure.svg")
    size = QSvgRenderer(str(tmp_path / "figure.svg")).defaultSize()
    assert 1 / 3 <= size.width() / size.height() <= 3
    items = list(scene.nodes.values())
    if lay_out:
        places = grouped_layout(diagram, set(diagram.graph))
        edits.move({item: complex(*places[item.node.id]) for item in items})
        assert faults(scene, all_labels) == []
        area = DiagramFigure(diagram).size
        assert 1 / 3 <= area.width() / area.height() <= 3
    if scene.links:
        rng = random.Random(len(items))
        item, link = rng.choice(items), rng.choice(list(scene.links.values()))
        scene.move({item: complex(link.curve.at(0.5))})
        edits.drop([item])
        assert faults(scene, all_labels=False) == []
    scene.detach()


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_examples(qapp, tmp_path, path):
    project = ap.load(path)
    for diagram in [*(create_interior(node) for node in project.nodes if node.kind.interior), project]:
        check(diagram, tmp_path)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_published_maps(qapp, tmp_path, public_data):
    for path in sorted((public_data / "maps" / "published").iterdir()):
        maps = [] if path.name == "expected.json" else ap.read_maps(path)
        for cognitive_map in [*maps, ap.merge_maps(maps)] if len(maps) > 1 else maps:
            check(interior_of(cognitive_map), tmp_path, lay_out=bool(cognitive_map.positions))


@pytest.mark.parametrize("make", [random_map, random_structure])
@pytest.mark.parametrize(("nodes", "links"), [(8, 20), (30, 25), (40, 120), (100, 110), (100, 400)])
def test_random_graphs(qapp, tmp_path, make, nodes, links):
    check(make(nodes, links), tmp_path, all_labels=False, lay_out=False)


@pytest.mark.parametrize("length", [2, 4, 7, 12, 60])
def test_chains_and_stars_are_not_drawn_as_strips(qapp, tmp_path, length):
    chain = [(f"C{number}", f"C{number + 1}", 1) for number in range(length - 1)]
    for links in (chain, [(source, "Hub", 1) for source, _target, _weight in chain]):
        check(interior_of(ap.CognitiveMap.from_links(links)), tmp_path, lay_out=False)


def test_a_link_goes_round_a_groups_title(qapp):
    project = ap.Project()
    project.add("Above", "coder", at=(0, -300))
    member = project.add("Member", "associative", at=(0, 0))
    project.link("Above", "Member")
    title = "A title as wide as its group is"
    project.set_annotations(project.annotations.with_annotation(Group(1, title, frozenset([member.key]))))
    assert faults(DiagramScene(project), all_labels=True) == []


@pytest.mark.parametrize("zoom", [0.08, 0.2, 0.45])
def test_zoomed_out_names_keep_apart_and_the_best_linked_stays(qapp, zoom):
    scene = DiagramScene(random_map(60, 120))
    names = scene.name_layer.names(zoom)
    assert not any(one[2].intersects(other[2]) for one, other in combinations(names, 2))
    degree = scene.diagram.graph.degree
    assert degree[names[0][0].node.id] == max(count for _node, count in degree)
    assert len(names) == 60 or zoom < 0.3


def test_a_collapsed_groups_title_stays_legible_when_zoomed_out(football, monkeypatch):
    canvas, sizes = football.canvas, {}
    with football.editor.edit("Group"):
        keys = frozenset(football.project.node(each).key for each in ("Buffer", "Objects"))
        annotations = football.project.annotations
        group = Group(annotations.next_number(), "Level", keys, collapsed=True)
        football.project.set_annotations(annotations.with_annotation(group))

    def record(painter, box, text, colour, align=None, size=style.TEXT_SIZE, bold=False):
        sizes[text] = size * painter.worldTransform().m11()

    monkeypatch.setattr(style, "draw_text", record)
    canvas.zoom_to(0.3)
    football.picture()
    assert sizes["Level"] >= 9.5
