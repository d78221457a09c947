from threading import Semaphore

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QSpinBox, QTableView, QToolButton, QWidget

import apstudio as ap
from apstudio.examples import examples
from apstudio.networks import formal
from apstudio.networks.formal import Fibre, Net, Neuron, fibres_from
from apstudio.panels.formal_net.diagram_types import DiagramQuery
from tests.canvas.hand import port_point

LEFT = Qt.MouseButton.LeftButton


class Hand:
    """A user inside a net."""

    def __init__(self, user, path, node):
        self.user, self.node = user, node
        user.open(path)
        QTest.mouseDClick(user.canvas.viewport(), LEFT, pos=user.canvas.node_point(node))
        user.navigator.panel_requested.emit("formal")
        user.wait()

    @property
    def net(self):
        return formal.net_of(self.user.document.project, self.node)

    def id(self, name):
        return next(node.id for node in self.user.document.diagram.nodes if node.label == name)

    def draw(self, source, target, keys=""):
        canvas = self.user.canvas
        start, end = port_point(canvas, self.id(source)), canvas.node_point(self.id(target))
        QTest.mousePress(canvas.viewport(), LEFT, pos=start)
        for point in (start + QPoint(30, 30), end):
            QTest.mouseMove(canvas.viewport(), point)
        QTest.keyClicks(canvas, keys)
        QTest.mouseRelease(canvas.viewport(), LEFT, pos=end)

    def press(self, *names):
        self.user.click(self.user.find(QToolButton, "formal", *names))
        self.user.wait()

    def show(self, title):
        self.user.choose(title, "formal", "sort")
        self.user.wait()

    def raise_box(self, name):
        QTest.keyClick(self.user.find(QSpinBox, "formal", name), Qt.Key.Key_Up)
        self.user.wait()

    def column(self, number=-1):
        self.press("table")
        rows = self.user.find(QTableView, "formal", "rows").model()
        return [rows.index(row, number % rows.columnCount()).data() for row in range(rows.rowCount())]

    def text(self, name):
        return self.user.find(QLabel, "formal", name).text()


@pytest.fixture
def shipped(user):
    return lambda name, node: Hand(user, next(path for path in examples() if path.stem == name), node)


@pytest.fixture
def inside(user, tmp_path):
    def enter(net):
        project = ap.Project()
        project.add("N", "formal", at=(0, 0), net=net)
        ap.save(project, tmp_path / "net.aps")
        return Hand(user, tmp_path / "net.aps", "N")

    return enter


def test_each_sort_of_fibre_is_drawn_by_mouse_and_undone(user, inside):
    hand = inside(Net(["a", "b₁"], ["y"], outputs=[formal.Output("out")], junctions=["j"]))
    hand.draw("a", "j")
    hand.draw("j", "y")
    hand.draw("y", "y", "i")
    hand.draw("b₁", "y", "ii")
    assert any("Lead the fibre" in label.text() for label in user.window.findChildren(QLabel))
    hand.draw("b₁", "j", "ii")
    hand.draw("y", "out")
    drawn = (Fibre("a", "j"), Fibre("j", "y"), Fibre("y", "y", -1), Fibre("b₁", "j", forbids=True))
    assert (hand.net.fibres, hand.net.outputs[0].source) == (drawn, "y")
    assert hand.column() == ["0", "0", "1", "0", "−1", "−1", "0", "−1"]
    user.document.editor.undo_stack.undo()
    assert (hand.net.outputs[0].source, len(user.document.diagram.links)) == ("", 4)


def test_new_parts_get_names_and_the_interior_keeps_everything(user, shipped):
    hand = shipped("formal-neuron", "Cell")
    assert user.document.diagram.to_options() == {"net": hand.net}
    for kind in ("input", "neuron", "junction", "output"):
        user.canvas.add_node(kind)
    assert {"a1", "y1", "j1", "d1"} < hand.net.parts.keys()


def test_an_interval_typed_in_the_inspector_makes_words_unreliable(user, inside):
    hand = inside(Net(["a", "b"], ["y"], fibres_from("ab", "y")))
    hand.show("Probability diagram")
    assert hand.text("note") == "Every word is reliable."
    user.select(hand.id("y"))
    user.enter("threshold", "1..2")
    assert hand.column() == ["0", "1/2*", "1/2*", "1"]
    assert hand.text("note").endswith("2 of 4: 01, 10")


def test_feeding_by_hand_lights_the_net(user, shipped):
    hand = shipped("formal-neuron", "Cell")
    hand.press("feed", "a")
    hand.press("feed", "step")
    hand.press("feed", "step")
    activations = user.document.diagram.activations(user.run.snapshot.states["Cell"])
    assert [activations[hand.id(name)] for name in ("a", "y", "out")] == [0, 1, 1]


def test_renaming_an_input_that_waits_to_be_fed_drops_it(user, shipped):
    hand = shipped("formal-neuron", "Cell")
    hand.press("feed", "a")
    user.select(hand.id("a"))
    user.enter("label", "light")
    assert (hand.net.start, bool(user.run.pending_actions.now)) == (("y", "light"), False)


def test_the_diagrams_in_time_and_the_cycles(shipped):
    hand = shipped("formal-neuron", "Cell")
    hand.show("Tᵢ-diagrams")
    hand.raise_box("time")
    assert (hand.column(2), hand.column(3)) == (["0", "−1", "−1", "−2"], ["0", "−1", "2", "1"])
    assert "starts at t + 3 and has period 1" in hand.text("note")
    hand.show("Cycles of states")
    assert hand.column()[3] == "1 1 0 0 0 0 …"


def test_raising_the_thresholds_changes_a_neuron_but_not_the_stable_net(user, shipped):
    hand = shipped("reliable-net", "Stable")
    hand.show("Resulting diagram")
    hand.raise_box("drift")
    assert hand.column() == ["0", "1", "1", "1"]
    user.select(hand.id("v"))
    assert hand.column() == ["0", "0", "0", "1"]


def test_looking_at_another_diagram_first_does_not_change_the_result(shipped):
    hand = shipped("reliable-net", "Stable")
    hand.show("Tᵢ-diagrams")
    hand.show("Resulting diagram")
    assert hand.column() == ["0", "1", "1", "1"]


def test_a_net_shows_and_exports_the_diagrams_of_all_its_neurons(user, shipped, tmp_path):
    hand = shipped("reliable-net", "Stable")
    titles = [diagram.title for diagram in user.find(QWidget, "formal", "picture").diagrams]
    assert titles == ["Sum of u, θ = −1", "Sum of v, θ = 1", "Sum of w, θ = −1"]
    assert hand.column() == ["(0, −1, −1, −2)", "(0, 1, 1, 2)", "(0, 1, −2, −1)"]
    user.answers += [tmp_path / "net.csv", tmp_path / "net.svg"]
    hand.press("export")
    hand.press("export")
    tables = (tmp_path / "net.csv").read_text("utf-8-sig").split("\n\n")
    assert [table[:3] for table in tables] == ["a,b", "u,v"]
    assert "(0, 1, −2, −1)" in (tmp_path / "net.svg").read_text("utf-8")
    user.select(hand.id("w"))
    user.wait()
    assert hand.text("note") == "The threshold of w is −1."
    user.find(QWidget, "inspector", "redraw").click()
    assert hand.net.neuron("w").redraw


def test_export_writes_what_is_shown(user, shipped, tmp_path):
    hand = shipped("reliable-net", "Shaky")
    hand.show("Resulting diagram")
    user.choose("w", "formal", "neuron")
    user.wait()
    assert user.find(QWidget, "formal", "picture").diagrams[0].unreliable == ["01", "10"]
    user.answers += [tmp_path / "result", tmp_path / "result.csv"]
    hand.press("export")
    hand.press("export")
    assert "5/8*" in (tmp_path / "result.svg").read_text("utf-8")
    assert "0,1,0.625,5,8,no" in (tmp_path / "result.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("net", "reason"),
    [
        (Net(many := [f"a{n}" for n in range(20)], [Neuron("y")], fibres_from(many, "y")), "at most 16"),
        (Net(), "no neurons yet"),
    ],
)
def test_the_panel_says_why_it_has_no_diagram(user, inside, net, reason):
    assert reason in inside(net).text("reason")
    assert not user.find(QToolButton, "formal", "export").isEnabled()
    assert user.window.docks["formal"].minimumSizeHint().width() <= 430


def test_a_late_diagram_is_not_offered_for_export_under_the_next_choice(user, shipped, monkeypatch):
    shipped("formal-neuron", "Cell")
    export = user.find(QToolButton, "formal", "export")
    permits, started, answer = Semaphore(0), [], DiagramQuery.answer

    def held_answer(query):
        started.append(query)
        permits.acquire(timeout=60)
        return answer(query)

    monkeypatch.setattr(DiagramQuery, "answer", held_answer)
    user.choose("Probability diagram", "formal", "sort")
    user.choose("Cycles of states", "formal", "sort")
    permits.release()
    user.qtbot.waitUntil(lambda: len(started) == 2, timeout=60_000)
    offered_early = export.isEnabled()
    permits.release()
    user.wait()
    assert (offered_early, export.isEnabled()) == (False, True)
