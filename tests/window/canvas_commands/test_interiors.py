from dataclasses import replace

from PySide6.QtWidgets import QToolButton

from apstudio.formats.projects.project_toml import dumps
from tests.canvas.hand import drag, port_point


def arrows(user):
    return user.document.project.node("Net").options["arrows"]


def test_a_double_click_opens_the_node_and_the_breadcrumb_leads_back(inside):
    palette = inside.window.docks["palette"]
    assert inside.document.entered_node == "Net"
    assert [palette.item(row).text() for row in range(palette.count())] == ["Thing"]
    inside.click(inside.find(QToolButton, "view.leave"))
    assert (inside.document.entered_node, inside.document.selection.nodes) == (None, ("Net",))
    assert palette.item(1).text() == "Coder"


def test_inner_edits_are_steps_of_the_projects_undo(inside):
    canvas, first = inside.canvas, dumps(inside.document.project)
    drag(canvas, port_point(canvas, "T0"), canvas.node_point("T2"), "i")
    assert arrows(inside)[-1] == (0, 2, -0.5)
    inside.enter("weight", "0.25")
    assert arrows(inside)[-1] == (0, 2, 0.25)
    canvas.setFocus()
    inside.keys("Ctrl+Z")
    assert canvas.selected_links()[0].options == {"weight": -0.5}
    inside.keys("Ctrl+Z")
    assert (inside.document.entered_node, len(canvas.diagram_scene.links)) == ("Net", 2)
    assert dumps(inside.document.project) == first


def test_names_are_free_text_and_unique(inside):
    inside.select("T0")
    inside.enter("label", "Crops")
    assert "already" in inside.texts("inspector")
    inside.enter("label", "Heavy rain, 2 days")
    inside.canvas.add_node("thing")
    names = [thing[0] for thing in inside.document.project.node("Net").options["things"]]
    assert (names[0], names[-1]) == ("Heavy rain, 2 days", "Thing 1")


def test_the_interior_follows_its_node(inside):
    window = inside.window
    with window.document.editor.edit("Outside"):
        window.document.project.edit("Net", arrows=[(2, 2, 1.0)])
        window.document.project.rename("Net", "Other")
    assert (window.document.entered_node, [link.ends for link in window.document.diagram.links]) == (
        "Other",
        [("T2", "T2")],
    )
    with window.document.editor.edit("Outside"):
        window.document.project.remove("Other")
    assert window.document.diagram is window.document.project is inside.canvas.editor.diagram


def test_activation_shows_live(inside):
    window, before = inside.window, inside.canvas.grab().toImage()
    window.run.snapshot = replace(window.run.snapshot, states={"Net": {"levels": [1, 0.25, -0.5]}})
    window.run.snapshot_changed.emit(window.run.snapshot)
    assert inside.canvas.grab().toImage() != before
    assert "Activation: 0.25" in inside.canvas.diagram_scene.node_item("T1").tooltip_lines()
