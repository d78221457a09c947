from PySide6.QtCore import QPoint
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QComboBox, QTextBrowser


def trigger(user, command):
    user.window.commands[command].trigger()
    user.wait()


def click_link(user, text, target):
    points = (QPoint(x, y) for y in range(0, text.height(), 4) for x in range(0, text.width(), 6))
    user.click(text.viewport(), next(point for point in points if text.anchorAt(point).startswith(target)))
    return user.wait()


def ask_in_menu(user, widget, point, caption):
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
    )
    menu = QApplication.activePopupWidget()
    [action] = [each for each in menu.actions() if each.text().startswith(caption)]
    user.click(menu, menu.actionGeometry(action).center())
    user.wait()
    return user.find(QTextBrowser, "why", "answer")


def test_why_and_why_not_from_a_band_a_label_and_a_node(football):
    user = football
    lane = next(lane for lane in user.window.docks["plots"].lanes if lane.node.id == "Objects")
    point = lane.cell(lane.row_of("football"), 82).center()
    text = ask_in_menu(user, lane.plot.viewport(), point, "Why “football” at clock 82")
    assert "“football” won" in text.toPlainText()
    assert lane.ring.isVisible()
    user.type(user.find(QComboBox, "why", "why_not").lineEdit(), "orange\n")
    user.wait()
    assert "“orange” lost to “football”" in text.toPlainText()
    user.click(user.window.docks["why"].back)
    user.wait()
    assert "“football” won" in text.toPlainText()
    ask_in_menu(user, lane.margin, lane.margin.label_rect(lane.row_of("orange")).center(), "Why not “orange”")
    assert text.toPlainText().startswith("Objects, clock 118")
    user.select("Features")
    trigger(user, "debug.why")
    assert text.toPlainText().startswith("Features, clock 118")
    click_link(user, text, "cause:0")
    assert text.toPlainText().startswith("Objects")


def test_an_edit_is_compared_with_the_reference_and_its_slip_is_shown(football):
    user, document = football, football.window.document
    trigger(user, "debug.keep_reference")
    text = user.find(QTextBrowser, "reference", "departure")
    assert "the same" in text.toPlainText()
    with document.editor.edit("Typing"):
        document.project.program = document.project.program.replace("with hold(Objects):", "if True:")
    document.finish_typing()
    user.wait()
    assert "at clock 87, in Objects" in text.toPlainText()
    assert user.run.snapshot.clock == 118
    assert click_link(user, text, "show:").clock == 87
    assert "fades while it is decoded" in user.output
    document.editor.undo()
    document.finish_typing()
    user.wait()
    assert "the same" in text.toPlainText()


def test_breakpoints_are_saved_and_pause_the_reopened_project(with_program, tiny_path):
    user = with_program('def main():\n    present(CU, "a")\n    learn(AF)\n')
    user.editor.go_to_line(3)
    trigger(user, "debug.breakpoint")
    assert user.window.document.unsaved_edits
    trigger(user, "file.save")
    user.open(user.window.document.path)
    user.full_speed()
    user.press("run.run")
    assert (user.wait().clock, user.run.snapshot.line) == (1, 3)
