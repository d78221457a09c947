from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit, QSpinBox, QTabBar, QToolButton, QWidget

import apstudio as ap
from apstudio.examples import examples
from apstudio.panels.memory import charts, pattern_edits

EXAMPLES = {path.stem: path for path in examples()}


def part(user, name, kind=QWidget):
    return user.find(kind, "memory", name)


def press(user, name):
    user.click(part(user, name, QToolButton))
    user.qtbot.waitUntil(lambda: not user.window.docks["memory"].recalling, timeout=20_000)
    user.wait()


def open_memory(user, path):
    user.open(path)
    user.navigator.panel_requested.emit("memory")
    user.wait()


def open_new(user, tmp_path, kind, **options):
    project = ap.Project()
    project.add("M", kind, **options)
    ap.save(project, tmp_path / "new.aps")
    open_memory(user, tmp_path / "new.aps")


def show_tab(user, index):
    tabs = part(user, "memory_tabs", QTabBar)
    user.click(tabs, tabs.tabRect(index).center())
    user.wait()


def drawn(user):
    return {each.name: each.pictures for each in user.document.project.node("M").all_options()["patterns"]}


def type_letters(user, text):
    user.type(part(user, "letters"), text + "\n")
    user.wait()


def stroke(user, name, first, last, button=Qt.MouseButton.LeftButton):
    """From one place of the first layer to another, each given in shares of its width and height."""
    grid = part(user, name)
    box = grid.boxes()[0]
    start, end = (
        (box.topLeft() + QPointF(x * box.width(), y * box.height())).toPoint() for x, y in (first, last)
    )
    QTest.mousePress(grid, button, pos=start)
    QTest.mouseMove(grid, end)
    QTest.mouseRelease(grid, button, pos=end)
    user.wait()


def test_a_noisy_letter_mends_while_the_energy_falls_and_steps_back(user):
    open_memory(user, EXAMPLES["hopfield"])
    press(user, "cue")
    assert (part(user, "now").shades != part(user, "pattern").shades).sum() == 20
    press(user, "recall")
    assert part(user, "verdict").text() == "Reached “A”."
    show_tab(user, 1)
    energies = part(user, "energy").energies
    assert energies[0] > energies[-1] == min(energies)
    show_tab(user, 0)
    user.run.seek(1)
    user.wait()
    assert (part(user, "now").shades != part(user, "pattern").shades).sum() == 20


def test_drawing_renaming_and_removing_can_be_undone(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=9)
    press(user, "new")
    stroke(user, "pattern", (0.1, 0.5), (0.9, 0.5))
    assert drawn(user) == {"new": (("...", "###", "..."),)}
    gallery = part(user, "gallery")
    gallery.edit(gallery.currentIndex())
    user.type(gallery.findChild(QLineEdit), "<b>bar\n")
    QApplication.processEvents()
    assert list(drawn(user)) == ["<b>bar"]
    press(user, "remove")
    assert drawn(user) == {}
    for _edit in range(3):
        user.document.editor.undo_stack.undo()
    assert drawn(user) == {"new": (("...",) * 3,)}


def test_a_part_rubbed_out_by_hand_comes_back(user):
    open_memory(user, EXAMPLES["hopfield"])
    part(user, "noise", QSpinBox).setValue(0)
    press(user, "cue")
    stroke(user, "now", (0.05, 0.65), (0.95, 0.65), Qt.MouseButton.RightButton)
    assert np.flatnonzero(part(user, "now").shades == 0).tolist() == list(range(60, 70))
    press(user, "recall")
    assert (part(user, "verdict").text(), user.run.snapshot.clock) == ("Reached “A”.", 3)


def test_the_gauge_names_unstable_letters_and_its_remedy_works(user, tmp_path):
    open_new(user, tmp_path, "hopfield")
    type_letters(user, "ABCDEFGH")
    assert part(user, "gauge").text.startswith("8 kept, capacity about 14; ")
    assert "Not stable: " in part(user, "advice", QLabel).text()
    press(user, "remedy")
    assert part(user, "gauge").text == "8 kept, capacity about 50"
    assert "Not stable" not in user.texts("memory")


def test_a_cycle_is_named_with_its_start(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=2, patterns={"p": "#."})
    part(user, "noise", QSpinBox).setValue(50)
    press(user, "recall")
    assert part(user, "verdict").text().startswith("A cycle of 2 clocks, since clock 1.")


def test_images_and_tables_are_imported_or_refused(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=4)
    image = QImage(40, 40, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    for x in range(20):
        for y in range(40):
            image.setPixelColor(x, y, Qt.GlobalColor.darkBlue)
    image.save(str(tmp_path / "left.png"))
    (tmp_path / "rows.csv").write_text("left,1,1,0,0\n")
    (tmp_path / "broken.png").write_text("no image")
    for name in ("left.png", "rows.csv", "broken.png"):
        user.answers.append(tmp_path / name)
        press(user, "import")
        if name == "left.png":
            assert drawn(user) == {}
            user.click(part(user, "accept"))
    assert drawn(user) == {"left": (("#.", "#."),), "left 2": (("##", ".."),)}
    assert "broken.png" in part(user, "refusal").text()


@pytest.mark.parametrize("side", "AB")
def test_a_typed_pair_is_recalled_from_either_side(user, tmp_path, side):
    open_new(user, tmp_path, "bam")
    type_letters(user, "X=0, L=7")
    part(user, "side").setCurrentText(f"From {side}")
    press(user, "cue")
    assert np.count_nonzero(part(user, "now").shades) == {"A": 100, "B": 64}[side]
    press(user, "recall")
    assert part(user, "verdict").text() == "Reached “X”."


def test_an_image_fills_the_other_half_of_a_pair(user, tmp_path):
    open_new(user, tmp_path, "bam", neurons=4, neurons_b=4, patterns={"p": ("#.\n..", "..\n..")})
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.black)
    image.save(str(tmp_path / "black.png"))
    user.answers.append(tmp_path / "black.png")
    press(user, "image")
    user.click(part(user, "accept"))
    assert drawn(user) == {"p": (("#.", ".."), ("##", "##"))}


def test_it_shows_the_selected_memory_and_not_a_namesake_inside_another_node(user, tmp_path):
    project = ap.Project()
    for place, (node, kind) in enumerate({"P0": "hopfield", "M": "bam", "N": "formal"}.items()):
        project.add(node, kind, at=(250 * place, 0))
    ap.save(project, tmp_path / "three.aps")
    open_memory(user, tmp_path / "three.aps")
    user.select("M")
    user.document.enter_node("N")
    user.select("P0")
    user.navigator.panel_requested.emit("memory")
    assert user.document.selection.nodes == ("P0",)
    assert part(user, "memory_node").currentText() == "M"


def test_random_patterns_change_the_weights_and_show_on_the_capacity_curve(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=64)
    show_tab(user, 2)
    for _twice in range(2):
        part(user, "random", QToolButton).menu().actions()[1].trigger()
        user.wait()
    assert list(drawn(user)) == [f"R{number}" for number in range(1, 11)]
    assert len(set(drawn(user).values())) == 10
    matrix, weights = part(user, "weights"), ap.Simulation(user.document.project).weights("M")
    assert np.array_equal(matrix.sample.weights, weights)
    box = matrix.matrix_rect()
    QTest.mouseMove(matrix, (box.topLeft() + QPointF(8.5, 40.5) * box.width() / 64).toPoint())
    assert matrix.caption == f"From 40 to 8: {weights[40, 8]:g}".replace("-", "−")
    show_tab(user, 3)
    hebb = part(user, "capacity").curve
    assert (hebb.stable[0], hebb.stable[-1] < 0.2) == (1, True)
    part(user, "random", QToolButton).menu().actions()[2].trigger()
    user.wait()
    press(user, "remedy")
    assert set(part(user, "capacity").curve.stable) == {1}


def test_a_thin_line_beside_a_solid_shape_survives_and_the_preview_controls_it(user, tmp_path):
    open_new(user, tmp_path, "hopfield", neurons=25)
    image = QImage(1000, 1000, QImage.Format.Format_RGB32)
    image.fill(0xF0EEE6)
    with QPainter(image) as painter:
        painter.fillRect(0, 0, 200, 200, Qt.GlobalColor.black)
        painter.drawLine(0, 700, 999, 700)
        painter.drawPoint(900, 100)
    image.save(str(tmp_path / "dark.jpg"))
    image.invertPixels()
    image.save(str(tmp_path / "light.png"))

    def preview(name):
        user.answers.append(tmp_path / name)
        press(user, "import")
        return lambda: np.flatnonzero(part(user, "result").shades > 0).tolist()

    cells = preview("dark.jpg")
    assert cells() == [0, 15, 16, 17, 18, 19]
    QTest.keyClick(part(user, "threshold"), Qt.Key.Key_End)
    assert cells() == [0]
    user.click(part(user, "cancel"))
    assert drawn(user) == {}
    preview("light.png")
    part(user, "invert").click()
    user.click(part(user, "accept"))
    assert drawn(user) == {"light": (("#....", ".....", ".....", "#####", "....."),)}


def hold_back(monkeypatch, module, name):
    """Make a function that runs in the background wait until the returned event is set."""
    release, function = Event(), getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args: release.wait(60) and function(*args))
    return release


def test_the_capacity_is_measured_again_if_a_project_opens_meanwhile(user, tmp_path, monkeypatch):
    open_new(user, tmp_path, "hopfield", neurons=16)
    release = hold_back(monkeypatch, charts, "measure_capacity")
    part(user, "memory_tabs", QTabBar).setCurrentIndex(3)
    user.window.files.open(tmp_path / "new.aps")
    release.set()
    user.wait()
    assert part(user, "capacity").curve is not None


def test_an_import_that_ends_behind_a_closed_panel_does_not_revert_edits(user, tmp_path, monkeypatch):
    open_new(user, tmp_path, "hopfield", neurons=4, patterns={"old": "##.."})
    (tmp_path / "rows.csv").write_text("left,1,0,1,0\n")
    release = hold_back(monkeypatch, pattern_edits, "read_patterns")
    user.answers.append(tmp_path / "rows.csv")
    user.click(part(user, "import", QToolButton))
    user.window.docks.set_open("memory", False)
    with user.document.editor.edit("Edit"):
        user.document.project.edit("M", patterns={"newer": "...#"})
    release.set()
    user.wait()
    assert list(drawn(user)) == ["newer"]
    assert "Import them again" in part(user, "refusal").text()


def test_a_memory_that_became_another_kind_is_not_measured(user, tmp_path, monkeypatch):
    open_new(user, tmp_path, "hopfield", neurons=16)
    show_tab(user, 3)
    views, measured = part(user, "memory_tabs").parentWidget(), []
    monkeypatch.setattr(charts, "measure_capacity", lambda *args: measured.append(args))
    with user.document.editor.edit("Replace"):
        user.document.project.remove("M")
        user.document.project.add("M", "buffer")
    QApplication.sendEvent(views, QResizeEvent(views.size(), views.size()))
    user.wait()
    assert not measured
