from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QToolButton

import apstudio as ap
from apstudio import theme
from apstudio.app.run_controls.stepping import Debugger
from apstudio.model.source_lines import procedure_headers
from tests.canvas.hand import gate_point

LEFT = Qt.MouseButton.LeftButton
PROJECTS = Path(__file__).parents[2] / "projects"


class ChartUser:
    def __init__(self, user):
        user.keys("Ctrl+9")
        self.user, self.panel = user, user.window.docks["timing_chart"]
        self.view = self.panel.view

    @property
    def text(self):
        return self.user.document.project.program

    def geometry(self):
        self.panel.model.current_chart()
        QApplication.processEvents()
        return self.view.chart_geometry

    def cell(self, column, signal):
        row = list(map(str, self.geometry().rows)).index(signal)
        self.view.reveal(column, row)
        return self.geometry().cell_rect(column, column, row).center()

    def header(self, column):
        return self.geometry().header_rect(column).center()

    def click(self, point):
        QTest.mouseClick(self.view.viewport(), LEFT, pos=point)

    def drag(self, start, end):
        QTest.mousePress(self.view.viewport(), LEFT, pos=start)
        QTest.mouseMove(self.view.viewport(), end)
        QTest.mouseRelease(self.view.viewport(), LEFT, pos=end)

    def press(self, name):
        self.user.click(self.user.find(QToolButton, f"chart.{name}"))

    def fill(self, **texts):
        form = QApplication.activePopupWidget()
        for name, text in texts.items():
            form.findChild(QLineEdit, name).setText(text)
        QTest.keyClick(form.findChild(QLineEdit), Qt.Key.Key_Return)
        return form.findChild(QLabel, "refusal").text() if form.isVisible() else None

    def choose(self, point, *titles):
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, self.view.mapToGlobal(point))
        QApplication.sendEvent(self.view.viewport(), event)
        menu = popup = QApplication.activePopupWidget()
        for title in titles:
            action = next(each for each in menu.actions() if each.text() == title)
            menu = action.menu() if title != titles[-1] else None
        popup.close()
        action.trigger()

    def keys(self, *sequences):
        self.user.activate()
        self.view.setFocus()
        for sequence in sequences:
            self.user.keys(sequence)


def test_a_procedure_is_drawn_from_nothing_and_undone(tiny):
    chart = ChartUser(tiny)
    chart.press("start")
    assert "already in use" in chart.fill(name="AF")
    chart.fill(name="teach")
    chart.click(chart.cell(0, "present(CU)"))
    chart.fill(names="round")
    chart.click(chart.cell(1, "learn(AF)"))
    chart.click(chart.header(2))
    link = tiny.document.project.links[1]
    tiny.click(tiny.canvas.viewport(), gate_point(tiny.canvas, link.serial))
    assert chart.text == 'def teach():\n    present(CU, "round")\n    learn(AF)\n    send(AF, BF)\n'
    assert not tiny.run.pending_actions.now
    assert "timing chart" in tiny.window.statusBar().currentMessage()

    chart.drag(chart.cell(0, "reset(BF)"), chart.cell(1, "reset(BF)"))
    chart.click(chart.cell(1, "reset(BF)"))
    chart.click(chart.header(2))
    chart.drag(chart.header(2), chart.header(1) - QPoint(8, 0))
    assert chart.text.endswith('present(CU, "round"), reset(BF)\n    send(AF, BF)\n    learn(AF)\n')
    chart.keys("Ctrl+Right", "Home", "Shift+Right")
    chart.press("loop")
    chart.fill()
    chart.choose(chart.header(2), "Insert", "Wait until a node settles", "AF")
    chart.click(chart.cell(3, "hold(AF)"))
    assert chart.text == (
        'def teach(names=["round"]):\n'
        "    for name in names:\n"
        "        present(CU, name), reset(BF)\n"
        "        learn(AF)\n"
        "    send(AF, BF)\n"
        "    with hold(AF):\n"
        "        settle(AF)\n"
    )
    assert tiny.editor.text() == chart.text
    sim = ap.Simulation(tiny.document.project)
    sim.run("teach", ["oval"])
    assert sim.best("BF") == "oval"

    chart.keys("Space", "Ctrl+Z", "Ctrl+Z")
    assert chart.text.endswith("send(AF, BF)\n    settle(AF)\n")
    tiny.editor.go_to_line(5)
    QTest.keyClicks(tiny.editor, "    reset(AF),")
    tiny.qtbot.waitUntil(lambda: len(chart.panel.model.chart.columns[2].actions) == 2)
    chart.click(chart.header(2))
    chart.keys("Del")
    assert "send" not in chart.text
    while tiny.commands["edit.undo"].isEnabled():
        tiny.commands["edit.undo"].trigger()
    assert (chart.text, chart.geometry()) == ("", None)


def test_the_run_is_marked_and_pauses_at_a_breakpoint(with_program):
    user = with_program(
        'def show():\n    present(CU, "a")\n    learn(AF)\n\n'
        "def main():\n    send(AF, BF)\n    show()\n    idle()\n"
    )
    chart = ChartUser(user)
    QTest.mouseDClick(chart.view.viewport(), LEFT, pos=chart.header(1))
    assert chart.panel.model.name == "show"
    chart.click(chart.geometry().gutter_rect(1).center())
    assert user.window.get(Debugger).breakpoints == {3}
    chart.press("back")
    assert chart.panel.model.name == "main"
    assert user.press("run.run").clock == 2
    assert (chart.panel.model.name, chart.view.marks.running_line) == ("show", 3)
    user.navigator.show_chart("main")
    user.wait()
    assert chart.view.marks.running_line == 7


def test_a_pinned_signal_stays_and_the_recording_gets_a_parameter(tiny):
    tiny.commands["debug.record"].trigger()
    tiny.wait()
    tiny.click(tiny.find(QToolButton, "next_clock", "AF", "keep hold"))
    tiny.pick("CU", "round")
    tiny.press("run.step")
    tiny.tick("AF", "learn")
    tiny.press("run.step")
    tiny.tick("AF", "hold")
    assert not tiny.run.pending_actions.now.pinned
    tiny.commands["debug.record"].trigger()
    tiny.wait()
    assert tiny.window.docks["timing_chart"].isVisible()
    chart = ChartUser(tiny)
    chart.choose(chart.cell(0, "present(CU)"), "Make “round” a parameter…")
    chart.fill(parameter="shape")
    assert (
        chart.text
        == 'def recorded_1(shape="round"):\n    hold(AF), present(CU, shape)\n    hold(AF), learn(AF)\n'
    )


def test_every_procedure_of_every_example_is_painted(user):
    chart = ChartUser(user)
    for path in sorted(PROJECTS.glob("*.aps")):
        project = ap.load(path)
        # Opening each project would start a run of it, which the chart does not need.
        user.document.project = project
        for name in procedure_headers(project.program):
            chart.panel.model.open(name)
            assert chart.geometry().chart.name == name
            chart.view.viewport().repaint()
    user.document.open(ap.Project())


def test_a_long_program_is_checked_in_the_background_and_coloured_where_it_is_seen(with_program):
    last_line = "reset(Nobody)"
    user = with_program(
        "def main():\n" + '    present(CU, "a"), send(AF, BF)\n' * 2000 + f"    {last_line}\n"
    )
    assert [problem.line for problem in user.document.problems] == [2002]
    chart = ChartUser(user)
    chart.click(chart.cell(1999, "send(AF, BF)"))
    assert chart.text.endswith(f'    present(CU, "a")\n    {last_line}\n')
    user.editor.go_to_line(2002)
    user.qtbot.waitUntil(lambda: bool(user.editor.textCursor().block().layout().formats()))
    user.commands["edit.undo"].trigger()
    user.wait()
    assert [problem.line for problem in user.document.problems] == [2002]


def test_the_text_scrolls_to_what_is_drawn_in_the_chart(with_program):
    user = with_program("def main():\n" + "    idle()\n" * 200)
    editor = user.panel("program").editor
    chart = ChartUser(user)
    chart.press("new")
    chart.fill(name="later")
    assert editor.firstVisibleBlock().blockNumber() > 150
    assert chart.view.hasFocus()


def test_force_and_suppress_have_the_colours_of_the_activity_plots(tiny):
    with tiny.document.editor.edit("Program"):
        tiny.document.project.configure(program="def main():\n    force(AF, [1])\n    suppress(AF, [2])\n")
    chart = ChartUser(tiny)
    for column, colour in enumerate((theme.current().excitation, theme.current().inhibition)):
        cell = chart.geometry().cell_rect(column, column, column)
        image = chart.view.viewport().grab(cell).toImage()
        assert colour in {image.pixelColor(image.width() // 2, y).name() for y in range(image.height())}
