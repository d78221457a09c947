"""What a window of 1366×768 must show whole, and keep in place."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QToolButton

from apstudio.examples import examples_folder
from apstudio.panels.maps.result_view import ResultCell, ResultView, named_row
from apstudio.widgets import ElidedLabel


def open_example(user, name):
    user.open(examples_folder() / f"{name}.aps")


def test_every_menu_fits_the_screen_in_one_column(user):
    for menu in user.window.menuBar().findChildren(QMenu):
        assert sum(menu.actionGeometry(action).height() for action in menu.actions()) < 700, menu.title()


def test_the_key_of_a_panel_works_before_its_submenu_is_opened(tiny):
    tiny.keys("Ctrl+5")
    assert tiny.window.docks.is_open("plots")


def test_leaving_the_data_workspace_does_not_enlarge_the_window(user):
    open_example(user, "fruit")
    user.window.resize(user.window.minimumSizeHint().width() + 100, 740)
    QApplication.processEvents()
    size = user.window.size()
    user.switch("design")
    assert user.window.size() == size


def test_a_diagram_that_is_nearly_all_in_view_is_whole_in_the_data_workspace(user):
    open_example(user, "football")
    canvas = user.canvas
    canvas.pan(QPoint(30, 0))
    assert not canvas.visible_area().contains(canvas.extent())
    user.switch("data")
    assert canvas.visible_area().contains(canvas.extent())


def test_an_enlarged_part_of_the_diagram_stays_in_view_in_the_data_workspace(user):
    open_example(user, "robot")
    canvas = user.canvas
    canvas.zoom_to(2)
    part = canvas.visible_area().adjusted(8, 8, -8, -8)
    user.switch("data")
    assert canvas.visible_area().contains(part)
    user.switch("design")
    assert canvas.visible_area().contains(part)
    assert canvas.zoom == pytest.approx(2, rel=0.02)


def test_the_buttons_of_a_memory_stay_under_the_pointer(user):
    open_example(user, "hopfield")
    button = user.find(QToolButton, "memory", "cue")
    place = button.mapTo(user.window, QPoint())
    user.click(button)
    assert user.wait().clock == 1
    QApplication.processEvents()
    assert (user.window.workspaces.current.id, button.mapTo(user.window, QPoint())) == ("design", place)


def test_the_legend_of_several_venn_diagrams_is_in_the_window_s_font(user):
    open_example(user, "reliable-net")
    legend = user.panel("formal").findChild(QLabel, "legend")
    user.qtbot.waitUntil(legend.isVisible)
    assert "unreliable" in legend.text()
    assert legend.font() == user.window.font()
    user.choose("Cycles of states", "formal", "sort")
    user.qtbot.waitUntil(legend.isHidden)


def test_a_tall_label_wraps_its_text_before_it_elides_it(qtbot):
    label, pictures = ElidedLabel(), []
    qtbot.addWidget(label)
    metrics = label.fontMetrics()
    label.setFixedSize(metrics.horizontalAdvance("a long hint that"), 2 * metrics.lineSpacing())
    for ending in ("here", "there"):
        label.setText(f"a long hint that ends {ending}")
        pictures.append(label.grab().toImage())
    assert pictures[0] != pictures[1]


@pytest.mark.parametrize("width", [200, 340])
def test_a_result_s_headers_and_long_names_wrap_and_are_not_cut_off(qtbot, width):
    view = ResultView("loops")
    qtbot.addWidget(view)
    headers, path = ("Контур", "Изменение", "Тот же знак", "Всего получено"), " → ".join(["Доход города"] * 7)
    view.resize(width, 600)
    view.show()
    view.show_rows(headers, [named_row(path, *[ResultCell("0.5")] * 3)])
    header_height = view.horizontalHeader().height()
    texts = [(0, path, view.rowHeight(0)), *((at, text, header_height) for at, text in enumerate(headers))]
    for column, text, height in texts:
        room = view.columnWidth(column) - 6
        needed = view.fontMetrics().boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text)
        assert (needed.width() <= room, needed.height() <= height) == (True, True), text
    assert (view.horizontalHeader().length() > view.viewport().width()) == (width == 200)
