import random

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QPlainTextEdit

import apstudio as ap
from apstudio.canvas.scene.scene import DiagramScene
from apstudio.formats.projects.project_toml import dumps, loads
from tests.canvas.hand import drag


def test_a_group_collapses_to_one_node_with_its_outer_links_and_the_run_goes_on(football):
    scene, window = football.canvas.diagram_scene, football.window
    football.press("run.step")
    football.canvas.setFocus()
    football.canvas.select(["Buffer", "Objects"])
    football.keys("Ctrl+G")
    football.keys("Ctrl+E")
    [group] = scene.annotations.values()
    assert sum(item.isVisible() for item in scene.nodes.values()) == 4
    shown = [item for item in scene.links.values() if item.isVisible()]
    touching = group.box().adjusted(-2, -2, 2, 2)
    tips = [end for item in shown for end in (item.curve.start, item.curve.end)]
    assert (len(shown), sum(touching.contains(tip.real, tip.imag) for tip in tips)) == (6, 4)
    football.keys("Shift+Down")
    assert window.document.project.node("Objects").at == (780, 195)
    snapshot = football.wait()
    assert (snapshot.earliest, snapshot.clock, snapshot.procedure) == (0, 1, "main")
    assert loads(dumps(window.document.project), "saved").annotations == window.document.project.annotations
    football.keys("Ctrl+Shift+G")
    assert all(item.isVisible() for item in scene.items())


def test_notes_and_groups_inside_a_node_are_saved(inside):
    inside.keys("Ctrl+T")
    inside.type(inside.find(QPlainTextEdit, "inspector", "text"), "Dry <b>year</b>\nin May")
    inside.keys("Alt+0")
    inside.canvas.select(["T0", "T1"])
    inside.keys("Ctrl+G")
    inside.select("T0")
    inside.enter("label", "Snow")
    annotations = loads(dumps(inside.document.project), "saved").node("Net").annotations
    assert (annotations.notes[0].text, annotations.groups[0].members) == (
        "Dry <b>year</b>\nin May",
        {"Snow", "Crops"},
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[[groups]]\nnodes = ["Bufer"]', "number 1.*Buffer"),
        ('[[groups]]\nnodes = ["Names", "Buffer"]\n[[groups]]\nnodes = ["Names", "Objects"]', "two groups"),
        ('[[notes]]\ntext = "x"\nat = 3', "two numbers"),
    ],
)
def test_a_bad_note_or_group_in_a_file_is_named(football_path, text, complaint):
    with pytest.raises(ap.Error, match=complaint):
        loads(football_path.read_text("utf-8") + text, "bad.aps")


def test_blocks_stack_into_a_hierarchy_whose_procedures_work(user):
    def insert(title):
        next(each for each in user.submenu("edit.blocks") if each.text() == title).trigger()

    insert("Level of a hierarchy")
    insert("Level of a hierarchy")
    user.canvas.select(["Names1"])
    insert("Memory of sequences")
    project = user.document.project.copy()
    project.program += """
def whole(words):
    begin_whole1()
    for word in words:
        show_name1(word)
        add_part1()

def order(words):
    begin_sequence3()
    for place, word in enumerate(words):
        show_name1(word)
        add_item3(place + 1)

def main():
    teach_names1("abcd")
    for words in ["ab", "cd"]:
        whole(words)
        learn_whole1(words)
    begin_whole2()
    for words in ["ab", "cd"]:
        whole(words)
        recognize_whole1()
        add_part2()
    learn_whole2("all")
    for words in ["abc", "cba"]:
        order(words)
        learn_sequence3(words)
    order("cb")
    found = [sorted(parts_of_whole2()), recognize_sequence3(), item_at3(3)]
    whole("c")
    return found + [recognize_whole1(), sorted(parts_of_whole1())]
"""
    assert ap.Simulation(project).run("main") == [["ab", "cd"], "cba", "a", "cd", ["c", "d"]]
    user.document.validate()
    assert not [each for each in user.document.problems if each.severity == "error"]


def test_what_feeds_a_node_what_it_feeds_and_its_loops_stand_out(football):
    def clear(*keys):
        for each in keys:
            football.keys(each)
        return {item.node.id for item in football.canvas.diagram_scene.nodes.values() if item.opacity() > 0.5}

    football.select("NameCoder")
    assert clear("Alt+1") == {"NameCoder"}
    assert clear("Alt+1", "Alt+2") == {"NameCoder", "Names", "Buffer", "Objects", "Features"}
    football.select("Names")
    assert clear("Alt+2", "Alt+3") == {"Names", "Buffer", "Objects", "Features"}
    assert len(clear("Escape")) == 6


@pytest.fixture
def crowd(user):
    project, chance = ap.Project(neurons=64, assembly=4), random.Random(1)
    for number in range(150):
        project.add(f"B{number}", "buffer", at=(280 * (number % 15), 170 * (number // 15)))
    for source, target in {(chance.randrange(150), chance.randrange(150)) for _link in range(450)}:
        project.link(f"B{source}", f"B{target}")
    user.document.open(project)
    user.canvas.setFocus()
    return user


def test_a_large_duplicate_keeps_what_was_edited_while_it_was_worked_out(crowd):
    project, canvas = crowd.document.project, crowd.canvas
    links = len(project.links)
    canvas.select_all()
    crowd.commands["edit.duplicate"].trigger()
    assert len(project.nodes) == 150
    with crowd.document.editor.edit("Add and remove"):
        taken, gone = project.add("B150", "buffer"), project.add("B151", "buffer")
        project.remove(gone.id)
    canvas.edits.add_note(-500j)
    before = dumps(project)
    crowd.wait()
    crowd.qtbot.waitUntil(lambda: len(canvas.selected_nodes()) == 150)
    assert (len(project.nodes), len(project.links), len(project.annotations.notes)) == (301, 2 * links, 1)
    assert project.node("B150").key == taken.key
    assert gone.key not in {node.key for node in project.nodes}
    assert len({node.serial for node in project.nodes}) == 301
    crowd.commands["edit.undo"].trigger()
    assert dumps(project) == before


def test_a_large_deletion_and_its_undoing_each_change_the_scene_once(crowd):
    scene, changes = crowd.canvas.diagram_scene, []
    before = {serial: item.curve.points for serial, item in DiagramScene(scene.diagram.copy()).links.items()}
    scene.diagram_changed.connect(lambda: changes.append(len(scene.nodes)))
    crowd.canvas.select_all()
    crowd.commands["edit.delete"].trigger()
    crowd.commands["edit.undo"].trigger()
    assert changes == [0, 150]
    assert {serial: item.curve.points for serial, item in scene.links.items()} == before


def test_the_link_bar_leaves_with_the_focus(football):
    canvas = football.canvas
    canvas.setFocus()
    canvas.select(["Buffer"])
    assert canvas.link_bar.isVisible()
    football.keys("F2")
    assert not canvas.link_bar.isVisible()
    canvas.setFocus()
    assert canvas.link_bar.isVisible()


def test_a_tangle_is_laid_out_in_one_step(crowd):
    project = crowd.document.project
    first = dumps(project)
    crowd.keys("Ctrl+R")
    assert dumps(project) != first
    assert len({node.at for node in project.nodes}) == 150
    crowd.keys("Ctrl+Z")
    assert dumps(project) == first


def test_a_crowd_is_dragged_picked_and_crossed_by_the_minimap(crowd):
    canvas, project = crowd.canvas, crowd.document.project
    assert not canvas.minimap.isVisible()
    canvas.reveal("B50")
    canvas.select(f"B{number}" for number in range(40, 70))
    above_minimap = QRect(0, 0, canvas.width(), canvas.minimap.y())
    before = canvas.viewport().grab(above_minimap).toImage()
    drag(canvas, canvas.node_point("B50"), canvas.node_point("B50") + QPoint(30, 20))
    assert project.node("B69").at == (280 * 9 + 30, 170 * 4 + 20)
    crowd.keys("Ctrl+Z")
    assert canvas.viewport().grab(above_minimap).toImage() == before
    item = canvas.diagram_scene.links[project.links_at("B50")[0].serial]
    assert item in canvas.diagram_scene.items_in(item.bounds)
    crowd.click(canvas.minimap, QPoint(6, 22))
    assert canvas.visible_area().center().x() < 300
