from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QSpinBox, QTextBrowser, QToolButton

import apstudio as ap


def click_cell(user, node, band, clock):
    plots = user.window.docks["plots"]
    lane = next(lane for lane in plots.lanes if lane.node.id == node)
    user.click(lane.plot.viewport(), lane.cell(lane.row_of(band), clock).center())
    user.wait()
    return lane


def asked(user):
    """The neuron and the answer in the panel."""
    return user.find(QSpinBox, "why", "neuron").value(), user.find(
        QTextBrowser, "why", "answer"
    ).toPlainText()


def explained(user, node, neuron, clock):
    return user.run.query(lambda sim: sim.explain(node, neuron, clock)).result()


def click_link(user, target):
    text = user.find(QTextBrowser, "why", "answer")
    points = (QPoint(x, y) for y in range(0, text.height(), 4) for x in range(0, text.width(), 10))
    user.click(text.viewport(), next(point for point in points if text.anchorAt(point) == target))
    user.wait()


def test_a_cell_is_explained_and_marked_and_its_cause_followed_and_back(tiny):
    tiny.run.step_by_hand([ap.present("CU", "<b>x</b>")], [ap.learn("AF"), ap.send("AF", "BF")], [])
    tiny.wait()
    lane = click_cell(tiny, "BF", "<b>x</b>", 2)
    neuron, answer = first = asked(tiny)
    assert explained(tiny, "BF", neuron, 2).fired
    assert explained(tiny, "BF", neuron, 2).text in answer
    assert lane.ring.isVisible()
    assert lane.ring.rect().contains(QPointF(lane.cell(0, 2).center()))
    click_link(tiny, "cause:0")
    assert asked(tiny)[1].startswith("AF, clock 1")
    assert not lane.ring.isVisible()
    back = tiny.find(QToolButton, "why", "back")
    # The second click comes before the answer to the first.
    back.click()
    back.click()
    assert tiny.wait().clock == 3
    assert asked(tiny) == first
    assert not tiny.find(QToolButton, "why", "back").isEnabled()


def test_a_row_of_many_neurons_picks_one_that_fired_and_offers_the_others(tiny):
    tiny.run.step_by_hand([], [ap.force("BF", [500])])
    tiny.wait()
    lane = click_cell(tiny, "BF", None, 1)
    assert not explained(tiny, "BF", asked(tiny)[0], 1).fired
    cell = lane.cell(0, 2)
    picked = set()
    for y in range(cell.height() // 2 - 3, cell.height() // 2 + 3):
        tiny.click(lane.plot.viewport(), QPoint(cell.center().x(), y))
        tiny.wait()
        if tiny.find(QToolButton, "why", "cell").text().startswith("1 of"):
            picked.add((asked(tiny)[0], y))
    [(neuron, y)] = picked
    assert neuron == 500
    assert lane.plot.grab().toImage().pixelColor(cell.center().x(), y).lightness() < 230
    tiny.type(tiny.find(QSpinBox, "why", "neuron"), "7\n")
    tiny.wait()
    assert explained(tiny, "BF", 7, 2).text in asked(tiny)[1]


def test_the_same_neuron_is_asked_about_a_clock_later(tiny):
    tiny.run.step_by_hand([ap.force("BF", range(1024))], [])
    tiny.wait()
    click_cell(tiny, "BF", None, 1)
    neuron = asked(tiny)[0]
    click_link(tiny, "clock:1")
    assert asked(tiny)[0] == neuron
    assert explained(tiny, "BF", neuron, 2).text in asked(tiny)[1]
    assert "later" not in asked(tiny)[1]


def test_an_answer_does_not_outlast_its_future(tiny):
    tiny.run.step_by_hand([], [ap.force("BF", range(1024))])
    tiny.wait()
    click_cell(tiny, "BF", None, 2)
    neuron, before = asked(tiny)
    tiny.press("run.back")
    tiny.run.step_by_hand([ap.reset("BF")])
    tiny.wait()
    assert asked(tiny)[1] != before
    assert explained(tiny, "BF", neuron, 2).text in asked(tiny)[1]
    tiny.run.forget_learning()
    tiny.wait()
    assert "Click any cell" in asked(tiny)[1]
