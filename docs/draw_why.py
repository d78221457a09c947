"""Redraws the pictures of why.md by taking its walk in a window with no display: python docs/draw_why.py"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QPoint, QRect, QSettings, Qt, QUrl
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import apstudio as ap
from apstudio.window.app import application
from apstudio.window.main_window import MainWindow

DOCS = Path(__file__).parent
INHIBITED_AT = 100


class Walk:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.session, self.plots = window, window.session, window.docks["plots"]

    def wait(self) -> None:
        for _turn in range(15):
            while True:
                time.sleep(0.01)
                QApplication.processEvents()
                if self.session.idle:
                    break

    def run(self, project: ap.Project) -> None:
        self.session.open(project)
        self.session.runner.set_speed(None)
        self.session.start("main", (), {}, None)
        self.wait()

    def look_closely(self, present: int) -> None:
        """Only Objects and the signals, around the clock that inhibits."""
        menu = self.plots.toolbar.nodes_menu
        menu.aboutToShow.emit()
        for action in menu.actions():
            action.setChecked(action.text() == "Objects")
        self.plots.toolbar.signals.setChecked(True)
        self.session.runner.seek(present)
        self.plots.axis.choose_span(20)
        self.wait()
        self.plots.axis.scroll_to(INHIBITED_AT - 7)
        self.wait()

    def ask_about_a_silent_neuron(self) -> None:
        lane = self.plots.lanes[0]
        cell = lane.cell(lane.row_of("football"), INHIBITED_AT)
        QTest.mouseClick(lane.strip.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
        self.wait()
        menu = self.window.docks["why"].cell.menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if "silent" in action.text()).trigger()
        self.wait()

    def save_plots(self, name: str, with_corner: bool = True) -> None:
        top = self.plots.mapTo(self.window, QPoint()).y() - 28
        width = self.window.width() if with_corner else self.plots.width()
        area = QRect(0, top, width, self.window.statusBar().y() - top)
        self.window.grab(area).save(str(DOCS / "images" / f"why-{name}.png"))

    def save_field(self) -> None:
        self.session.panel_wanted.emit("field")
        panel = self.window.docks["field"]
        panel.field.setCurrentText("Objects")
        self.wait()
        picture = QPixmap(3 * panel.width(), panel.height())
        with QPainter(picture) as painter:
            for tab in range(3):
                panel.tabs.setCurrentIndex(tab)
                self.wait()
                painter.drawPixmap(tab * panel.width(), 0, panel.grab())
        picture.save(str(DOCS / "images" / "why-field.png"))

    def take(self) -> None:
        right = ap.load(DOCS.parent / "projects" / "football.aps")
        wrong = right.copy()
        wrong.program = right.program.replace("with hold(Objects):", "if True:")
        self.run(wrong)
        self.save_plots("symptom")
        self.look_closely(INHIBITED_AT + 1)
        self.ask_about_a_silent_neuron()
        self.save_plots("inhibited")
        self.window.docks["why"].text.anchorClicked.emit(QUrl("clock:1"))
        self.wait()
        self.save_plots("recalled")
        self.save_field()
        self.run(right)
        self.look_closely(INHIBITED_AT + 12)
        self.save_plots("held", with_corner=False)


def main() -> None:
    application("-platform", "offscreen")
    with TemporaryDirectory() as folder:
        window = MainWindow(QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat))
        try:
            window.show_at(1366, 820)
            Walk(window).take()
        finally:
            window.session.close()


if __name__ == "__main__":
    main()
