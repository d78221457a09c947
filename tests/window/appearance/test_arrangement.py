import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDockWidget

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


def test_panels_and_size_are_remembered_and_the_panels_can_be_reset(user, start_again):
    usual = in_front(user.window)
    user.window.addDockWidget(LEFT, dock(user.window, "output"))
    dock(user.window, "inspector").close()
    user.commands["view.watches"].trigger()
    user.window.resize(1366, 700)
    arranged = in_front(user.window)
    user.window.close()

    window = start_again()
    assert in_front(window) == arranged == usual - {"inspector"} | {"watches"}
    assert window.dockWidgetArea(dock(window, "output")) == LEFT
    assert dock(window, "watches").widget() is not None
    assert window.height() == 700

    window.commands["view.reset_layout"].trigger()
    assert in_front(window) == usual
    assert window.dockWidgetArea(dock(window, "output")) != LEFT


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-20], lambda text: text[:30] + "ffff" + text[34:], lambda text: [1, "я"]],
    ids=["cut", "altered", "foreign"],
)
def test_a_damaged_layout_gives_the_usual_one(user, start_again, damage):
    usual, settings = in_front(user.window), user.settings
    dock(user.window, "inspector").close()
    user.window.close()
    for key in ("layout/geometry", "layout/panels"):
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
