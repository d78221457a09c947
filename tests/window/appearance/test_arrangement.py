import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QCommandLinkButton,
    QDockWidget,
    QLabel,
    QLineEdit,
    QListWidget,
    QToolButton,
)

import apstudio as ap
from apstudio.examples import examples
from apstudio.panels import PANELS

LEFT = Qt.DockWidgetArea.LeftDockWidgetArea


def dock(window, name):
    return window.findChild(QDockWidget, name)


def in_front(window):
    QApplication.processEvents()
    return {panel.id for panel in PANELS if not dock(window, panel.id).visibleRegion().isEmpty()}


def example(name):
    return next(path for path in examples() if path.stem == name)


def canvas_share(user):
    QApplication.processEvents()
    canvas, window = user.canvas.viewport(), user.window
    return canvas.width() * canvas.height() / (window.width() * window.height())


def test_the_workspace_follows_the_work_and_the_canvas_keeps_its_share(user):
    window, workspaces = user.window, user.window.workspaces
    window.resize(1366, 768)
    user.commands["view.reset_layout"].trigger()
    assert in_front(window) == {"palette", "inspector"}
    user.open(example("football"))
    assert (workspaces.current.id, canvas_share(user) >= 0.55) == ("design", True)

    user.press("run.step")
    assert (workspaces.current.id, in_front(window)) == ("debug", {"plots", "program"})
    assert canvas_share(user) >= 0.3
    assert user.canvas.hasFocus()
    assert user.canvas.visible_area().contains(user.canvas.extent())
    assert window.docks["plots"].height() >= 228
    assert user.editor.viewport().width() > user.editor.fontMetrics().horizontalAdvance("x" * 60)
    assert user.editor.horizontalScrollBar().maximum() == 0
    user.full_speed()
    user.press("run.run")
    assert in_front(window) == {"plots", "program", "output"}
    assert canvas_share(user) >= 0.3
    user.switch("design")
    user.press("run.back")
    user.press("run.step")
    assert workspaces.current.id == "design"

    user.answers = ["Discard"]
    user.open(example("experts"))
    assert (workspaces.current.id, canvas_share(user) >= 0.55) == ("maps", True)
    user.press("view.scenarios")
    assert "scenarios" in in_front(window)
    assert canvas_share(user) >= 0.55
    clock = window.findChild(QLabel, "clock")
    assert not clock.isVisible()
    user.run.choose_procedure(None)
    user.keys("F10")
    user.qtbot.waitUntil(clock.isVisible)
    assert (user.wait().clock, workspaces.current.id) == (1, "maps")

    user.window.document.open(ap.load(example("map-and-fields")))
    user.wait()
    [map_id] = [node.id for node in user.document.project.nodes if node.kind.name == "map"]
    user.select(map_id)
    assert workspaces.current.id == "design"
    user.keys("Alt+Down")
    assert (workspaces.current.id, in_front(window)) == ("maps", {"palette", "map"})
    user.switch("debug")
    assert "output" not in in_front(window)


def test_the_palette_shows_all_its_sections_on_a_small_screen(user):
    palette = user.panel("palette")
    items = [palette.item(row) for row in range(palette.count())]
    headings = [item.text() for item in items if not item.flags()]
    assert headings == ["Structures", "Learning", "Other networks", "Blocks"]
    assert palette.verticalScrollBar().maximum() == 0


def test_a_procedure_that_is_started_inside_a_map_stays_in_maps(user):
    user.open(example("cognitive-map"))
    user.run.choose_procedure("main")
    user.press("run.step")
    assert user.window.workspaces.current.id == "maps"


def test_the_panels_keep_their_shares_when_the_window_shrinks(tiny):
    tiny.window.resize(1920, 1080)
    for workspace_id in ("debug", "design"):
        tiny.switch(workspace_id)
        tiny.commands["view.reset_layout"].trigger()
    tiny.window.resize(1366, 768)
    tiny.qtbot.waitUntil(lambda: canvas_share(tiny) >= 0.55)
    tiny.switch("debug")
    assert canvas_share(tiny) >= 0.3
    assert tiny.window.docks["plots"].height() >= 228


def test_the_start_page_leads_to_a_recent_file_and_to_a_new_structure(user, tiny_path):
    user.open(tiny_path)
    user.click(user.find(QToolButton, "view.start_page"))
    assert in_front(user.window) == set()
    user.click(user.find(QCommandLinkButton, "file.new"))
    assert (user.canvas.isVisible(), len(user.document.project.nodes)) == (True, 0)
    user.click(user.find(QToolButton, "view.start_page"))
    recent = user.find(QListWidget, "recent")
    user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    assert (user.canvas.isVisible(), user.document.path) == (True, tiny_path)


def test_the_link_bar_and_the_help_of_an_option_show_when_they_apply(tiny):
    bar, status = tiny.canvas.link_bar, tiny.window.statusBar()
    assert not bar.isVisible()
    before = tiny.canvas.node_point("AF")
    tiny.select("AF")
    assert (bar.isVisible(), tiny.canvas.node_point("AF")) == (True, before)
    tiny.type(tiny.find(QLineEdit, "inspector", "label"), "")
    assert status.currentMessage() == "Free text, shown on the canvas."
    tiny.canvas.setFocus()
    assert status.currentMessage() == ""


def test_each_workspace_remembers_its_layout_and_can_be_reset(user, start_again):
    usual = in_front(user.window)
    dock(user.window, "inspector").close()
    user.commands["view.watches"].trigger()
    user.window.addDockWidget(LEFT, dock(user.window, "plots"))
    user.window.resize(1366, 700)
    arranged = in_front(user.window)
    user.switch("design")
    assert in_front(user.window) == usual - {"inspector"}
    user.window.close()

    window = start_again()
    assert in_front(window) == usual - {"inspector"}
    window.workspaces.switch("debug")
    assert in_front(window) == arranged >= {"watches", "plots"}
    assert window.dockWidgetArea(dock(window, "plots")) == LEFT
    assert dock(window, "watches").widget() is not None
    assert window.height() == 700

    window.commands["view.reset_layout"].trigger()
    assert "watches" not in in_front(window)
    assert window.dockWidgetArea(dock(window, "plots")) != LEFT


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-20], lambda text: text[:30] + "ffff" + text[34:], lambda text: [1, "я"]],
    ids=["cut", "altered", "foreign"],
)
def test_a_damaged_layout_gives_the_usual_one(user, start_again, damage):
    usual, settings = in_front(user.window), user.settings
    dock(user.window, "inspector").close()
    user.window.close()
    for key in ("layout/geometry", "layout/design"):
        settings.setValue(key, damage(settings.value(key)))
    assert in_front(start_again()) == usual


def test_the_canvas_takes_the_whole_window_for_a_while(user, start_again):
    usual, size = in_front(user.window), user.canvas.size()
    user.keys("F4")
    assert in_front(user.window) == set()
    assert user.canvas.width() == user.window.width()
    user.keys("F4")
    assert (in_front(user.window), user.canvas.size()) == (usual, size)
    user.keys("F4")
    user.window.close()
    assert in_front(start_again()) == usual


def test_a_kinds_panel_is_in_front_when_its_project_opens_and_gone_at_the_next_start(user, start_again):
    for name, panel in (("hopfield", "memory"), ("bam", "memory"), ("cognitive-map", "map")):
        user.open(example(name))
        assert user.run.procedure == "main"
        assert panel in in_front(user.window)
    user.window.close()
    assert dock(start_again(), "map").isHidden()


def test_no_panel_forces_the_window_past_a_small_screen(user):
    for panel in PANELS:
        user.window.workspaces.show_panel(panel.id)
        QApplication.processEvents()
        assert (user.window.width(), user.window.height()) == (1366, 740), panel.id
