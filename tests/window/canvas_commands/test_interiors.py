from dataclasses import replace

from PySide6.QtWidgets import QToolButton

from apstudio.formats.projects.project_file import dumps
from tests.canvas.hand import drag, port_point


def arrows(user):
    return user.session.project.node("Net").options["arrows"]


def test_a_double_click_opens_the_node_and_the_breadcrumb_leads_back(inside):
    palette = inside.window.docks["palette"]
    assert inside.session.inside == "Net"
    assert [palette.item(row).text() for row in range(palette.count())] == ["Thing"]
    inside.click(inside.find(QToolButton, "view.leave"))
    assert (inside.session.inside, inside.session.selection.nodes) == (None, ("Net",))
    assert palette.item(0).text() == "Coder"


def test_inner_edits_are_steps_of_the_projects_undo(inside):
    canvas, first = inside.canvas, dumps(inside.session.project)
    drag(canvas, port_point(canvas, "T0"), canvas.node_point("T2"), "i")
    assert arrows(inside)[-1] == (0, 2, -0.5)
    inside.enter("weight", "0.25")
    assert arrows(inside)[-1] == (0, 2, 0.25)
    canvas.setFocus()
    inside.keys("Ctrl+Z")
    assert canvas.selected_links()[0].options == {"weight": -0.5}
    inside.keys("Ctrl+Z")
    assert (inside.session.inside, len(canvas.diagram_scene.links)) == ("Net", 2)
    assert dumps(inside.session.project) == first


def test_names_are_free_text_and_unique(inside):
    inside.select("T0")
    inside.enter("label", "Crops")
    assert "already" in inside.texts("inspector")
    inside.enter("label", "Heavy rain, 2 days")
    inside.canvas.add_node("thing")
    names = [thing[0] for thing in inside.session.project.node("Net").options["things"]]
    assert (names[0], names[-1]) == ("Heavy rain, 2 days", "Thing 1")


def test_the_interior_follows_its_node(inside):
    session = inside.session
    with session.editor.edit("Outside"):
        session.project.edit("Net", arrows=[(2, 2, 1.0)])
        session.project.rename("Net", "Other")
    assert (session.inside, [link.ends for link in session.diagram.links]) == ("Other", [("T2", "T2")])
    with session.editor.edit("Outside"):
        session.project.remove("Other")
    assert session.diagram is session.project is inside.canvas.editor.diagram


def test_activation_shows_live(inside):
    session, before = inside.session, inside.canvas.grab().toImage()
    session.snapshot = replace(session.snapshot, states={"Net": {"levels": [1, 0.25, -0.5]}})
    session.snapshot_changed.emit(session.snapshot)
    assert inside.canvas.grab().toImage() != before
    assert "Activation: 0.25" in inside.canvas.diagram_scene.node_item("T1").description()
