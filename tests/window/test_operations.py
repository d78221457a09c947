"""Teach, Recognize and Decode with the mouse and a form, and no code typed."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QTabBar,
    QToolButton,
    QTreeWidget,
)

import apstudio as ap
from apstudio.model.tables import Table
from apstudio.panels.operations.controller import OperationsController
from apstudio.panels.tables.importing import TableImportDialog
from tests.canvas.hand import drag, drop_kind, port_point
from tests.hierarchies import three_levels, two_levels


class Hand:
    """Makes gestures and counts them. Typing into a box costs a click too, unless it has the focus."""

    def __init__(self, user):
        self.user, self.gestures = user, 0

    def drop(self, kind, x, y):
        self.gestures += 1
        drop_kind(self.user.window.docks["palette"], kind, self.user.canvas, QPoint(x, y))

    def link(self, source, target):
        self.gestures += 1
        canvas = self.user.canvas
        drag(canvas, port_point(canvas, source), canvas.node_point(target))

    def link_to_new(self, source, title, down=0):
        self.gestures += 2
        canvas = self.user.canvas
        drag(canvas, port_point(canvas, source), port_point(canvas, source) + QPoint(130, down))
        entries = next(each for each in canvas.findChildren(QTreeWidget) if each.isVisible())
        (entry,) = entries.findItems(title, Qt.MatchFlag.MatchStartsWith)
        self.user.click(entries.viewport(), entries.visualItemRect(entry).center())

    def select(self, node):
        self.gestures += 1
        self.user.select(node)
        self.user.wait()

    def choose(self, operation):
        self.gestures += 1
        tabs = self.user.find(QTabBar, "operations", "operation")
        self.user.click(tabs, tabs.tabRect(["Teach", "Recognize", "Decode"].index(operation)).center())

    def enter(self, name, text):
        box = self.user.find(QLineEdit, "operations", name)
        self.gestures += 1 + (not box.hasFocus())
        self.user.type(box, text + "\n")
        self.user.wait()

    def press(self, name):
        self.user.click(self.user.find(QPushButton, "operations", name))
        self.user.wait()

    def ask(self, operation, text):
        self.choose(operation)
        self.enter("parts" if operation == "Recognize" else "name", text)
        return self.user.find(QLabel, "operations", "answer").text().partition(" → ")[2]


def test_the_tutorial_takes_at_most_forty_gestures(user, tmp_path):
    hand = Hand(user)
    assert "Drag a Coder" in user.hint
    hand.drop("coder", 80, 90)
    assert "dot of CU1 to an empty place and choose Associative field" in user.hint
    hand.link_to_new("CU1", "Associative field")
    assert "dot of AF1 to an empty place and choose Buffer field" in user.hint
    hand.link_to_new("AF1", "Buffer field", 70)
    assert "dot of BF1 to an empty place and choose Associative field" in user.hint
    hand.link_to_new("BF1", "Associative field")
    assert "second Coder" in user.hint
    hand.drop("coder", 80, 250)
    assert "dot of CU2" in user.hint
    hand.link_to_new("CU2", "Associative field")
    assert "AF3 to BF1" in user.hint
    hand.link("AF3", "BF1")
    assert "Select AF2" in user.hint
    hand.select("AF2")
    assert user.find(QLabel, "operations", "offer").text().count("AF2") == 3
    edits = user.document.editor.undo_stack.count()
    for name, parts in (
        ("football", "round, leather, rubber"),
        ("rugby ball", "oval, leather, rubber"),
        ("orange", "round, orange, juicy"),
    ):
        hand.enter("name", name)
        hand.enter("parts", parts)
        assert f"Taught: {name}" in user.texts("operations")
    assert "Recognize" in user.hint
    assert hand.ask("Recognize", "round, leather") == "football"
    assert hand.ask("Decode", "football") == "leather, round, rubber"
    print("gestures:", hand.gestures)
    assert hand.gestures <= 40

    assert user.run.snapshot.learned == {"AF1", "AF2", "AF3"}
    assert user.document.problems == []
    assert user.document.editor.undo_stack.count() == edits + 1
    assert hand.ask("Recognize", "oval, juicy") == hand.ask("Decode", "piano") == "unknown"
    user.answers = [tmp_path / "first.aps"]
    user.press("file.save")
    user.commands["file.new"].trigger()
    user.open(tmp_path / "first.aps")
    assert hand.ask("Decode", "orange") == "juicy, orange, round"

    user.click(user.find(QCheckBox, "operations", "stepping"), QPoint(6, 8))
    clock = user.run.snapshot.clock
    hand.ask("Decode", "rugby ball")
    assert user.press("run.step").clock == clock + 1
    user.full_speed()
    user.press("run.run")
    assert user.find(QLabel, "operations", "answer").text() == "rugby ball → leather, oval, rubber"
    hand.ask("Decode", "orange")
    assert "Press Step" in user.texts("operations")
    user.press("run.stop")
    assert "Press Step" not in user.texts("operations")


def test_stacked_levels_learn_from_tables(user, tmp_path):
    project = three_levels()
    rows = (("ball", "round", "yes"), ("pitch", "flat", "no"), ("goal", "square", "no"))
    project.set_table("things", Table(("name", "shape", "bounces"), rows))
    rows = (("match", "ball", "pitch", "goal"), ("practice", "ball", "goal", ""))
    project.set_table("scenes", Table(("scene", "first", "second", "third"), rows))
    ap.save(project, tmp_path / "scenes.aps")
    user.open(tmp_path / "scenes.aps")
    hand = Hand(user)
    hand.select("Scenes")
    hand.enter("name", "match")
    hand.enter("parts", "ball, goal")
    assert "Teach these in Objects first: ball, goal." in user.texts("operations")
    for field, table in (("Objects", "things"), ("Scenes", "scenes")):
        hand.select(field)
        user.choose(f"Table “{table}”", "operations", "source")
        hand.press("submit")
    assert "Taught: match, practice" in user.texts("operations")
    assert hand.ask("Recognize", "pitch, ball") == "match"
    assert hand.ask("Recognize", "goal, ball") == "practice"
    assert hand.ask("Decode", "match") == "ball, goal, pitch"
    hand.select("Objects")
    assert hand.ask("Decode", "ball") == "bounces, shape=round"


def test_the_form_teaches_only_what_was_meant_and_stays_in_view(user, tmp_path):
    ap.save(three_levels(), tmp_path / "scenes.aps")
    user.open(tmp_path / "scenes.aps")
    hand, table = Hand(user), tmp_path / "things.csv"
    hand.select("Objects")
    assert hand.ask("Recognize", "round") == "unknown"
    hand.choose("Teach")
    hand.enter("name", "cube")
    assert user.find(QLineEdit, "operations", "parts").selectedText() == "round"
    assert not user.run.snapshot.learned

    table.write_text('name,parts\nball,"round, red"\n', encoding="utf-8")
    user.answers = [table]
    user.click(user.find(QToolButton, "operations", "import"))
    dialog = user.window.findChild(TableImportDialog)
    user.dialog_watch.stop()
    user.qtbot.waitUntil(lambda: bool((user.run.poll(), dialog.table.rows)[1]))
    dialog.accept()
    user.dialog_watch.start()
    user.wait()
    assert user.window.workspaces.current.id == "debug"
    assert "“ball”: round, red" in user.texts("operations")

    hand.select("Scenes")
    assert user.find(QComboBox, "operations", "source").currentText() == "This form"
    assert user.find(QLineEdit, "operations", "name").text() == ""
    user.switch("design")
    user.choose("Table “things”", "operations", "source")
    offer = user.find(QLabel, "operations", "offer")
    user.qtbot.waitUntil(lambda: offer.height() >= offer.heightForWidth(offer.width()))


def test_a_change_of_the_wiring_offers_a_rewrite_that_asks_about_edits(user, tmp_path):
    project = two_levels()
    ap.add_operations(project, "Objects", names="Names")
    project.program = edited = project.program.replace("0.25", "0.2")
    ap.save(project, tmp_path / "edited.aps")
    user.open(tmp_path / "edited.aps")
    hand, project = Hand(user), user.document.project
    assert "wiring has changed" not in user.texts("operations")
    with user.document.editor.edit("Gate the link"):
        project.edit_link(project.links[0], open="gated")
    user.document.finish_typing()
    user.wait()
    assert "wiring has changed" in user.texts("operations")
    user.answers = ["Cancel"]
    hand.press("rewrite")
    assert project.program == edited
    user.answers = ["Discard"]
    hand.press("rewrite")
    assert "send(FeatureCoder, Features)" in project.program
    assert "wiring has changed" not in user.texts("operations")
    user.commands["edit.undo"].trigger()
    assert project.program == edited


def test_beside_a_long_program_the_operations_are_written_in_the_background(user, tmp_path):
    project = two_levels()
    project.program = "".join(f"def step_{number}():\n    idle({number})\n" for number in range(500))
    ap.save(project, tmp_path / "long.aps")
    user.open(tmp_path / "long.aps")
    hand = Hand(user)
    hand.select("Objects")
    hand.enter("name", "football")
    hand.enter("parts", "round, leather, rubber")
    assert hand.ask("Decode", "football") == "leather, round, rubber"
    assert user.document.editor.undo_stack.count() == 1
    ap.add_operations(project, "Objects", names="Names")
    assert (user.document.project.program, user.document.project.links) == (project.program, project.links)


def test_what_was_typed_for_one_field_is_not_taught_to_the_field_selected_next(user):
    user.document.open(two_levels())
    Hand(user).select("Objects")
    user.window.get(OperationsController).teach([("football", ["round", "leather"])])
    user.canvas.select(["Features"])
    assert (user.wait().learned, user.document.project.program) == (set(), "")


def test_the_chart_shows_the_operation_that_was_run(user):
    user.document.open(two_levels())
    chart = user.panel("timing_chart")
    Hand(user).select("Objects")
    user.window.get(OperationsController).teach([("football", ["round", "leather"])])
    user.wait()
    assert chart.model.name == "teach_objects"
