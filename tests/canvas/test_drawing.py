import cmath
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QToolTip

import apstudio as ap
from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.controls.search_popup import SearchPopup
from apstudio.canvas.editing.editor import Editor
from apstudio.model.problems import Problem
from apstudio.model.project import Project
from apstudio.simulation.live.snapshot import NodeActivity, Snapshot
from tests.canvas.hand import gate_point, port_point


def assert_links_clear_of_nodes(scene):
    scene.finish_routing()
    for link in scene.links.values():
        inner = [link.curve.at(step / 50) for step in range(2, 49)]
        assert not [item.node.id for item in scene.nodes.values() if any(map(item.covers, inner))], link.link


def assert_links_apart(items):
    for one, other in combinations(items, 2):
        assert (
            min(abs(one.curve.at(a / 20) - other.curve.at(b / 20)) for a in range(4, 17) for b in range(21))
            > 10
        )


def colours_in(image):
    return {image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height())}


def test_football_is_untangled_and_readable_in_a_small_view(football):
    assert_links_clear_of_nodes(football.scene)
    assert_links_apart(football.scene.links.values())
    football.canvas.setFixedSize(650, 400)
    QApplication.processEvents()
    assert football.canvas.visible_area().contains(football.scene.itemsBoundingRect())
    assert football.canvas.zoom * style.TEXT_SIZE >= 9


@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_parallel_and_opposite_links_keep_apart(desk, degrees):
    project, far = Project(), cmath.rect(300, degrees * cmath.pi / 180)
    project.add("A", "associative", at=(0, 0))
    project.add("B", "difference", at=(far.real, far.imag))
    desk.open(project)
    for shift in (0, 1):
        project.link("A", "B", shift=shift)
        project.link("B", "A", shift=shift)
    assert_links_clear_of_nodes(desk.scene)
    assert_links_apart(desk.scene.links.values())


def test_self_links_nest(trio):
    for keys in ("", "i", "x"):
        trio.draw("AF", "AF", keys)
    assert len(trio.scene.links) == 3
    assert_links_clear_of_nodes(trio.scene)
    assert_links_apart(trio.scene.links.values())


def test_links_at_named_ports_go_round_their_own_nodes(desk, two_ported):
    project = Project()
    project.add("P", two_ported, at=(0, 0))
    project.add("Q", two_ported, at=(320, 0))
    for ends in (("P.x", "Q.x"), ("P.y", "Q.y"), ("Q.y", "P.y"), ("Q.x", "Q.y")):
        project.link(*ends)
    assert_links_clear_of_nodes(desk.open(project).scene)


def test_a_link_gives_way_to_a_node_and_straightens_when_it_leaves(trio):
    trio.project.edit("AF", at=(560, 0))
    link = trio.scene.links[trio.project.link("CU", "AF").serial]
    trio.project.edit("BF", at=(280, 0))
    assert_links_clear_of_nodes(trio.scene)
    trio.project.remove("BF")
    trio.scene.finish_routing()
    assert link.curve.straight


def test_nodes_on_one_spot_are_still_drawn(trio):
    trio.project.link("CU", "AF")
    for at in ((0, 0), (1, 0), (172, 0)):
        trio.project.edit("AF", at=at)
        assert trio.scene.node_item("AF").colour() in colours_in(trio.picture(port_point(trio.canvas, "AF")))


def test_open_and_armed_links_show_and_go_back(football):
    canvas, colours = football.canvas, theme.current()
    serial = football.project.links_between("Features", "Buffer")[0].serial
    gate, before = gate_point(canvas, serial), football.picture()
    canvas.overlay.show_snapshot(Snapshot(open_links=frozenset({serial, 999})))
    assert colours.excitation in colours_in(football.picture(gate))
    canvas.overlay.show_snapshot(Snapshot())
    canvas.overlay.show_pending({serial}, {"Names": "learn", "Gone": "hold"})
    assert colours.accent in colours_in(football.picture(gate))
    canvas.overlay.show_pending(set(), {})
    assert football.picture() == before


def test_each_part_of_the_activity_shows(football):
    pictures = []
    for activity in (
        NodeActivity(0),
        NodeActivity(128),
        NodeActivity(127),
        NodeActivity(127, (("round", 1.0),)),
        NodeActivity(127, (("round", 0.5),)),
        NodeActivity(127, (("round", 0.5),), ("learn",)),
    ):
        football.canvas.overlay.show_snapshot(Snapshot(activity={"Objects": activity}))
        pictures.append(football.picture())
    assert all(one != other for one, other in combinations(pictures, 2))


def test_a_snapshot_repaints_only_what_changed(football):
    def show(count):
        football.canvas.overlay.show_snapshot(
            Snapshot(activity={"Names": NodeActivity(5), "Objects": NodeActivity(count)})
        )
        QApplication.processEvents()

    areas = []
    football.scene.changed.connect(areas.extend)
    show(1)
    show(1)
    areas.clear()
    show(2)
    assert areas
    assert all(
        area.contains(football.scene.node_item("Objects").pos()) and area.width() < 250 for area in areas
    )


def test_a_problem_is_a_badge_with_a_plain_tooltip(football):
    before, where = football.picture(), football.canvas.node_point("Names")
    football.canvas.overlay.show_problems(
        [Problem("error", "<b>x</b> & y", node="Names"), Problem("error", "z", line=3)]
    )
    assert football.picture() != before
    QApplication.sendEvent(football.viewport, QHelpEvent(QEvent.Type.ToolTip, where, where))
    assert "<b>x</b> & y" in QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()
    QToolTip.hideText()
    football.canvas.overlay.show_problems([])
    assert football.picture() == before


def test_links_are_drawn_and_picked_when_small(football):
    canvas, link = football.canvas, football.project.links_between("Objects", "Names")[0]
    canvas.zoom_to(0.25)
    middle = gate_point(canvas, link.serial)
    assert len(colours_in(football.picture(middle))) > 1
    football.click(middle)
    assert canvas.selected_links() == [link]


def test_the_first_steps_show_only_on_an_empty_canvas(desk):
    middle = desk.viewport.rect().center() - QPoint(0, 55)
    assert len(colours_in(desk.picture(middle))) > 2
    desk.drop_kind("coder", QPoint(100, 60))
    assert len(colours_in(desk.picture(middle))) <= 2


@pytest.mark.parametrize("zoom", [0.2, 1])
def test_panning_leaves_the_picture_that_a_full_repaint_gives(desk, zoom):
    with desk.editor.edit("Grid"):
        for number in range(144):
            desk.project.add(f"G{number}", "associative", at=(280 * (number % 12), 170 * (number // 12)))
            if number >= 12:
                desk.project.link(f"G{number - 12}", f"G{number}")
    canvas = desk.canvas
    desk.scene.finish_routing()
    canvas.zoom_to(zoom)
    corner = canvas.minimap.pos()
    for step in [QPoint(-90, -50)] * 6 + [QPoint(130, -20)] * 3:
        desk.viewport.grab()
        canvas.pan(step)
    panned = desk.viewport.grab().toImage()
    canvas.resetCachedContent()
    desk.scene.name_layer.invalidate()
    fresh = desk.viewport.grab().toImage()
    assert np.abs(np.array(panned.constBits(), int) - np.array(fresh.constBits(), int)).max() < 40
    assert canvas.minimap.pos() == corner


def test_a_search_popup_closes_when_its_diagram_is_replaced(desk):
    desk.canvas.show_search_popup("Find", lambda text: [])
    popup = desk.canvas.findChild(SearchPopup)
    assert popup.isVisible()
    desk.canvas.set_editor(Editor(ap.Project()))
    assert not popup.isVisible()
