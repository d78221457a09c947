"""Redraws the manual's pictures from the real window, with no display: python docs/redraw.py [FOLDER]"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar
from unittest.mock import patch

os.environ["APSTUDIO_LANGUAGE"] = "en"

from PySide6.QtCore import QPoint, QRect, QSettings, Qt, QUrl, qInstallMessageHandler
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QSpinBox,
    QTableView,
    QWidget,
)
from xlsxwriter import Workbook

import apstudio as ap
from apstudio.app.application import DEFAULT_SIZE, create_application
from apstudio.app.import_source import ImportSource
from apstudio.app.main_window import MainWindow
from apstudio.app.run_controls.stepping import Debugger
from apstudio.app.services import Navigator, Selection
from apstudio.formats.projects.block_files import save_block
from apstudio.model.annotations import Group
from apstudio.model.copying.blocks import create_block_project
from apstudio.panels import EXTENSION
from apstudio.panels.maps.commands import MapCommands
from apstudio.plots.activity.node_lanes import RasterCell

DOCS = Path(__file__).parent
SIZE = (1366, 820)
INHIBITED_AT = 100
Widget = TypeVar("Widget", bound=QWidget)


class Studio:
    """A window with an example open, and the moves that the scenes share."""

    def __init__(self, window: MainWindow, scratch: Path, out: Path) -> None:
        self.window, self.scratch, self._out = window, scratch, out
        self.document, self.run, self.navigator = window.document, window.run, window.get(Navigator)

    def wait(self, until: Callable[[], object] = lambda: True) -> None:
        deadline = time.monotonic() + 120
        quiet = 0
        while quiet < 30:
            if time.monotonic() > deadline:
                raise TimeoutError("The window did not come to rest.")
            time.sleep(0.01)
            QApplication.processEvents()
            quiet = quiet + 1 if self.run.idle and until() else 0

    def open(self, example: str) -> None:
        self.document.open(ap.load(DOCS.parent / "projects" / f"{example}.aps"), name=example)
        self.run.set_speed(None)
        self.wait()

    def run_main(self) -> None:
        self.run.start("main", (), {}, None)
        self.wait()

    def show(self, *panels: str) -> None:
        for panel in panels:
            self.navigator.panel_requested.emit(panel)
        self.wait()

    def find(self, panel: str, kind: type[Widget], name: str) -> Widget:
        return self.window.docks[panel].findChild(kind, name)

    def choose(self, panel: str, name: str, text: str) -> None:
        box = self.find(panel, QComboBox, name)
        box.setCurrentIndex(box.findText(text, Qt.MatchFlag.MatchStartsWith))
        box.activated.emit(box.currentIndex())
        self.wait()

    def save(self, name: str, picture: QPixmap) -> None:
        if not picture.save(str(self._out / f"{name}.png")):
            raise OSError(f"Cannot write {name}.png in {self._out}.")

    def save_window(self, name: str) -> None:
        self.window.canvas_area.canvas.fit()
        self.wait()
        self.save(name, self.window.grab())

    def save_below(self, name: str, panel: str, with_corner: bool = False) -> None:
        """A panel under the canvas, with its tabs."""
        widget = self.window.docks[panel]
        top = widget.mapTo(self.window, QPoint()).y() - 28
        width = self.window.width() if with_corner else widget.width()
        self.save(name, self.window.grab(QRect(0, top, width, self.window.statusBar().y() - top)))


def football(studio: Studio) -> None:
    studio.window.show_at(*DEFAULT_SIZE)
    studio.open("football")
    studio.run_main()
    studio.save_window("football")


def debugger(studio: Studio) -> None:
    studio.open("football")
    lines = [line.strip() for line in studio.document.project.program.split("\n")]
    studio.window.findChild(Debugger).toggle_breakpoint(lines.index("send(field, Buffer)") + 1)
    studio.run_main()
    studio.show("program", "variables")
    studio.save_window("debugger")


def timing_chart(studio: Studio) -> None:
    studio.open("football")
    lines = [line.strip() for line in studio.document.project.program.split("\n")]
    studio.window.findChild(Debugger).toggle_breakpoint(lines.index("normalize(Buffer)") + 1)
    studio.run_main()
    studio.show("timing_chart")
    studio.save("timing-chart", studio.window.docks["timing_chart"].grab())


def why(studio: Studio) -> None:
    """The walk of why.md."""
    window, plots = studio.window, studio.window.docks["plots"]
    studio.open("football")
    right, wrong = window.document.project.copy(), window.document.project.copy()
    wrong.program = right.program.replace("with hold(Objects):", "if True:")
    window.document.open(wrong)
    studio.run_main()
    studio.save_below("why-symptom", "plots", with_corner=True)
    _look_closely(studio, INHIBITED_AT + 1)
    lane = plots.lanes[0]
    cell = lane.cell(lane.row_of("football"), INHIBITED_AT)
    QTest.mouseClick(lane.plot.viewport(), Qt.MouseButton.LeftButton, pos=cell.center())
    studio.wait()
    menu = studio.window.docks["why"].cell.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if "silent" in action.text()).trigger()
    studio.wait()
    studio.save_below("why-inhibited", "plots", with_corner=True)
    studio.window.docks["why"].text.anchorClicked.emit(QUrl("clock:1"))
    studio.wait()
    studio.save_below("why-recalled", "plots", with_corner=True)
    _save_field(studio)
    window.document.open(right.copy())
    studio.run_main()
    _save_assembly_and_reference(studio, wrong.program)
    window.document.open(right.copy())
    studio.run_main()
    _look_closely(studio, INHIBITED_AT + 12)
    studio.save_below("why-held", "plots")


def _save_assembly_and_reference(studio: Studio, wrong_program: str) -> None:
    plots, document = studio.window.docks["plots"], studio.window.document
    plots.cell_clicked.emit(RasterCell("Objects", 82, band="orange"))
    studio.wait()
    studio.save_below("why-assembly", "plots", with_corner=True)
    studio.window.commands["debug.keep_reference"].trigger()
    studio.wait()
    with document.editor.edit("Typing"):
        document.project.program = wrong_program
    document.finish_typing()
    studio.wait()
    studio.window.commands["debug.show_departure"].trigger()
    studio.wait()
    studio.show("reference")
    studio.save_below("debugger-reference", "plots", with_corner=True)
    document.editor.undo()


def _look_closely(studio: Studio, present: int) -> None:
    """Only Objects and the signals, around the clock that inhibits."""
    plots = studio.window.docks["plots"]
    menu = plots.toolbar.nodes_menu
    menu.aboutToShow.emit()
    for action in menu.actions():
        if action.isChecked() != (action.text() == "Objects"):
            action.trigger()
    plots.toolbar.signals.setChecked(True)
    studio.run.seek(present)
    plots.axis.choose_span(20)
    studio.wait()
    plots.axis.scroll_to(INHIBITED_AT - 7)
    studio.wait()


def _save_field(studio: Studio) -> None:
    studio.show("field")
    panel = studio.window.docks["field"]
    panel.field.setCurrentText("Objects")
    studio.wait()
    picture = QPixmap(3 * panel.width(), panel.height())
    with QPainter(picture) as painter:
        for tab in range(3):
            panel.tabs.setCurrentIndex(tab)
            studio.wait()
            painter.drawPixmap(tab * panel.width(), 0, panel.grab())
    studio.save("why-field", picture)


def maps(studio: Studio) -> None:
    studio.open("experts")
    studio.document.enter_node("Merged")
    studio.show("map")
    studio.choose("map", "scenario", "Dearer parking")
    studio.show("scenarios")
    studio.save_window("maps")


def map_study(studio: Studio) -> None:
    studio.window.findChild(MapCommands).offer([ImportSource(DOCS.parent / "projects" / "town.csv")])
    studio.wait(until=QApplication.activeModalWidget)
    QApplication.activeModalWidget().findChild(QCheckBox, "merge").click()
    studio.wait()
    QApplication.activeModalWidget().accept()
    studio.wait()
    studio.window.commands["maps.names"].trigger()
    studio.wait()
    dialog = QApplication.activeModalWidget()
    dialog.resize(960, 460)
    for item in dialog.findChild(QListWidget, "similar").findItems("", Qt.MatchFlag.MatchContains):
        item.setCheckState(Qt.CheckState.Checked)
    studio.wait()
    studio.save("map-names", dialog.grab())
    dialog.close()


def map_import(studio: Studio) -> None:
    rows = (
        ("", "Rain", "Crops", "Price", "Income", "Comments"),
        ("Rain", "", "+H", "", "", "in spring"),
        ("Crops", "", "", "-M", "+VH", "wheat above all"),
        ("Price", "", "", "", "+L", "at the market"),
        ("Income", "", "+L", "", "", "buys seed"),
    )
    path = studio.scratch / "experts.xlsx"
    with Workbook(path) as book:
        for expert, width in (("Agronomist", 5), ("Farmer", 6), ("Trader", 5)):
            sheet = book.add_worksheet(expert)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row[:width])
    studio.window.findChild(MapCommands).offer([ImportSource(path)])
    studio.wait(until=QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    dialog.resize(800, 440)
    studio.wait()
    studio.save("map-import", dialog.grab())
    dialog.close()


def memories(studio: Studio) -> None:
    studio.open("bam")
    studio.navigator.selection_requested.emit(Selection(("Pairs",)))
    studio.show("memory")
    studio.find("memory", QAbstractButton, "recall").click()
    studio.wait(until=lambda: not studio.window.docks["memory"].recalling)
    studio.save_window("memories")


def formal_neurons(studio: Studio) -> None:
    studio.open("reliable-net")
    studio.run_main()
    studio.document.enter_node("Shaky")
    studio.show("formal")
    studio.choose("formal", "sort", "Resulting")
    studio.save_window("formal-neurons")


def sweep(studio: Studio) -> None:
    studio.open("capacity")
    studio.show("sweep")
    studio.choose("sweep", "swept", "score")
    studio.find("sweep", QLineEdit, "values:load").setText("10:50:5")
    studio.find("sweep", QSpinBox, "seeds").setValue(10)
    studio.find("sweep", QAbstractButton, "start_sweep").click()
    studio.wait(until=lambda: not studio.window.docks["sweep"].running)
    studio.save_below("sweep", "sweep")


def blocks(studio: Studio) -> None:
    project = ap.load(DOCS.parent / "projects" / "football.aps")
    for title, members in (
        ("Names", {"NameCoder", "Names"}),
        ("Named objects", {"NameCoder", "Names", "Buffer", "Objects"}),
    ):
        group = Group(project.annotations.next_number(), title, frozenset(members))
        project.set_annotations(project.annotations.with_annotation(group))
    for node, at in (
        ("FeatureCoder", (0, -140)),
        ("Features", (250, -140)),
        ("NameCoder", (0, 140)),
        ("Names", (250, 140)),
    ):
        project.edit(node, at=at)
    for node, at in (("Buffer", (520, 140)), ("Objects", (800, 140))):
        project.edit(node, at=at)
    save_block(create_block_project(project, members, title))
    studio.document.open(project, name="football")
    palette = studio.window.docks["palette"]
    studio.wait(until=lambda: palette.block_file(palette.count() - 1))
    palette.scrollToBottom()
    studio.save_window("blocks")


def operations(studio: Studio) -> None:
    project = ap.Project()
    for node, kind, x, y in (
        ("CU1", "coder", 0, 0),
        ("AF1", "associative", 250, 0),
        ("BF1", "buffer", 500, 90),
        ("AF2", "associative", 790, 90),
        ("CU2", "coder", 0, 180),
        ("AF3", "associative", 250, 180),
    ):
        project.add(node, kind, at=(x, y))
    for source, target in (("CU1", "AF1"), ("AF1", "BF1"), ("BF1", "AF2"), ("CU2", "AF3"), ("AF3", "BF1")):
        project.link(source, target)
    studio.document.open(project)
    studio.navigator.selection_requested.emit(Selection(("AF2",)))
    studio.wait()
    for command, typed in (
        ("run.teach_field", {"name": "football", "parts": "round, leather, rubber"}),
        ("run.recognize", {"parts": "round, leather"}),
    ):
        studio.window.commands[command].trigger()
        for name, text in typed.items():
            studio.find("operations", QLineEdit, name).setText(text)
        studio.find("operations", QAbstractButton, "submit").click()
        studio.wait()
    studio.save_window("operations")


def learning(studio: Studio) -> None:
    studio.open("fruit")
    studio.find("learn", QAbstractButton, "start").click()
    studio.wait()
    studio.find("learn", QWidget, "results").findChild(QTableView, "rows").selectRow(1)
    studio.wait(until=lambda: "lead" in studio.find("learn", QLabel, "status").text())
    studio.save_window("learning")


SCENES = (
    learning,
    operations,
    blocks,
    football,
    debugger,
    timing_chart,
    why,
    maps,
    map_study,
    map_import,
    memories,
    formal_neurons,
    sweep,
)


@contextmanager
def new_studio(out: Path) -> Iterator[Studio]:
    with TemporaryDirectory() as folder, patch.dict(os.environ, APSTUDIO_BLOCKS=str(Path(folder, "blocks"))):
        window = MainWindow(
            QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat), EXTENSION
        )
        try:
            window.show_at(*SIZE)
            yield Studio(window, Path(folder), out)
        finally:
            window.shut_down()
            window.hide()


def draw_animation(out: Path) -> None:
    project = DOCS.parent / "projects" / "football.aps"
    arguments = ("export", project, out / "run.gif", "--run", "main", "--clock", "74:118")
    subprocess.run([sys.executable, "-m", "apstudio", *arguments], check=True)


def main(out: str | Path = DOCS / "images") -> None:
    create_application("-platform", "offscreen")
    # The offscreen platform remarks on each thing that it cannot do, such as raising a window.
    qInstallMessageHandler(lambda *_message: None)
    for scene in SCENES:
        with new_studio(Path(out)) as studio:
            scene(studio)
    draw_animation(Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
