"""Every name that a user can choose is markup, and all that the window shows is searched for it."""

import re

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QHelpEvent, QTextDocumentFragment
from PySide6.QtGui import Qt as GuiQt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QGraphicsTextItem,
    QGraphicsView,
    QGroupBox,
    QLabel,
    QMenu,
    QTabBar,
    QTableView,
    QTextEdit,
    QToolTip,
    QWidget,
)

from apstudio.app.services import Selection
from apstudio.model.tables import Table
from apstudio.panels import PANELS
from tests.fuzz.named import MARKUP, named_project

# The name without its tag before it, or without its ampersand.
MANGLED = re.compile(r"(?<!<b>)zq|zq(?![&…]|$)|zq&(&|amp;)")
HOVER_STEP = 30


def guessed(text):
    """As Qt shows a text whose format it is left to guess."""
    return QTextDocumentFragment.fromHtml(text).toPlainText() if GuiQt.mightBeRichText(text) else text


def caption(text):
    return re.sub("&(.)", r"\1", text)


def label_text(label):
    if label.textFormat() == Qt.TextFormat.PlainText:
        return caption(label.text()) if label.buddy() else label.text()
    return guessed(("<qt>" if label.textFormat() == Qt.TextFormat.RichText else "") + label.text())


def texts_of(widget):
    yield "tooltip", guessed(widget.toolTip())
    if isinstance(widget, QLabel):
        yield "text", label_text(widget)
    elif isinstance(widget, QAbstractButton):
        yield "text", caption(widget.text())
    elif isinstance(widget, QGroupBox):
        yield "title", caption(widget.title())
    elif isinstance(widget, QTextEdit):
        yield "text", widget.toPlainText()
    elif isinstance(widget, QTabBar):
        for tab in range(widget.count()):
            yield "tab", caption(widget.tabText(tab))
            yield "tab's tooltip", guessed(widget.tabToolTip(tab))
    elif isinstance(widget, QAbstractItemView) and widget.model():
        yield from (("item's tooltip", guessed(tip)) for tip in item_tips(widget))
    elif isinstance(widget, QGraphicsView) and widget.scene():
        for item in widget.scene().items():
            yield "item's tooltip", guessed(item.toolTip())
            if isinstance(item, QGraphicsTextItem):
                yield "text item", item.toPlainText()


def item_tips(view):
    model, role = view.model(), Qt.ItemDataRole.ToolTipRole
    cells = (model.index(row, column, view.rootIndex()) for row in range(30) for column in range(10))
    return [tip for cell in cells if cell.isValid() and (tip := cell.data(role))]


def hovered(widget):
    """The tooltips that a widget makes up for the point under the mouse."""
    for x in range(HOVER_STEP // 2, widget.width(), HOVER_STEP):
        for y in range(HOVER_STEP // 2, widget.height(), HOVER_STEP):
            point = QPoint(x, y)
            under = widget.childAt(point) or widget
            place = widget.mapToGlobal(point)
            QApplication.sendEvent(under, QHelpEvent(QEvent.Type.ToolTip, under.mapFromGlobal(place), place))
            yield f"tooltip over {place_of(under)}", guessed(QToolTip.text())


def place_of(part):
    own = part.objectName() or type(part).__name__
    return f"{place_of(part.parent())}/{own}" if part.parent() else ""


class Sweep:
    def __init__(self, user):
        self.user = user
        self.seen = {}

    def look(self, hover_over=None):
        self.user.wait()
        self.user.qtbot.wait(20)
        self.user.wait()
        for widget in self.user.window.findChildren(QWidget):
            self.note(widget, texts_of(widget))
        for action in self.user.window.findChildren(QAction):
            self.note(action, [("action", caption(action.text()))])
        if hover_over:
            self.note(hover_over, hovered(hover_over))
            QToolTip.hideText()

    def note(self, part, texts):
        for what, text in texts:
            if "zq" in text:
                self.seen.setdefault(text, f"{place_of(part)}: {what}")

    def mangled(self):
        return {place: text for text, place in self.seen.items() if MANGLED.search(text)}


@pytest.fixture
def sweep(user, tmp_path):
    path = tmp_path / "named.aps"
    path.write_text(named_project(MARKUP), "utf-8")
    user.open(path)
    user.full_speed()
    return Sweep(user)


def test_the_sweep_notices_markup_that_is_drawn(sweep):
    QLabel(MARKUP.format("a"), sweep.user.window, objectName="careless")
    sweep.look()
    assert "/careless: text" in sweep.mangled()


def test_names_stay_text_all_over_the_window(sweep):
    user, window = sweep.user, sweep.user.window
    sweep.look()
    user.press("run.run")
    for menu in user.window.findChildren(QMenu):
        menu.aboutToShow.emit()
    for panel in PANELS:
        user.window.workspaces.show_panel(panel.id)
    for node in window.document.project.nodes:
        window.document.select(Selection(nodes=(node.id,)))
        sweep.look()
        for panel in PANELS:
            if node.kind.name in panel.kinds or (node.id == "AF" and not panel.kinds):
                user.window.workspaces.show_panel(panel.id)
                page = user.window.docks[panel.id]
                sweep.look(page)
                for bar in page.findChildren(QTabBar):
                    for tab in range(bar.count()):
                        bar.setCurrentIndex(tab)
                        sweep.look(page)
    sweep.look(user.canvas)
    for inside in ("CM", "FN"):
        window.document.enter_node(inside)
        for node in window.document.diagram.nodes:
            window.document.select(Selection(nodes=(node.id,)))
            sweep.look()
        sweep.look(user.canvas)
    assert len(sweep.seen) > 30
    assert sweep.mangled() == {}


def test_a_name_stays_text_in_the_dialog_of_a_file_that_does_not_open(user, tmp_path):
    (tmp_path / "bad.aps").write_text('format = 1\n"<b>x</b>" = 1\n')
    user.answers = ["Ok"]
    user.open(tmp_path / "bad.aps")
    assert "“<b>x</b>”" in user.asked[0]


@pytest.mark.parametrize("command", ["file.paste_table", "maps.paste"])
def test_names_stay_text_in_the_previews_of_imports(sweep, command):
    user, (first, second, extra) = sweep.user, map(MARKUP.format, "abc")
    user.dialog_watch.stop()
    QApplication.clipboard().setText(
        f"\t{first}\t{second}\t{extra}\n{first}\t0\t1\t{extra}\n{second}\t1\t0\t\n"
    )
    user.commands[command].trigger()
    user.wait()
    dialog = next(each for each in user.window.findChildren(QDialog) if each.isVisible())
    sweep.look(dialog)
    dialog.reject()
    assert sweep.mangled() == {}


def test_copied_cells_are_no_formulas_and_paste_back_as_they_were(sweep):
    user, rows = sweep.user, (("=1+1", "-2.5"), ("'=x", "+"))
    project = user.document.project
    with user.document.editor.edit(""):
        project.set_table(next(iter(project.tables)), Table(("name", "size"), rows))
    user.window.workspaces.show_panel("tables")
    grid = user.find(QTableView, "tables", "cells")
    user.activate()
    grid.setFocus()
    grid.selectAll()
    user.keys("Ctrl+X")
    assert QApplication.clipboard().text() == "'=1+1\t-2.5\n''=x\t+\n"
    grid.selectAll()
    user.keys("Ctrl+V")
    assert [table.rows for table in project.tables.values()] == [rows]
