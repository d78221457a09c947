"""The mouse on a canvas and a palette."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from apstudio.model.kinds import KINDS

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def hold(widget, start, end, button=LEFT):
    QTest.mousePress(widget, button, PLAIN, start)
    QTest.mouseMove(widget, (start + end) / 2)
    QTest.mouseMove(widget, end)


def drag(canvas, start, end, keys="", button=LEFT):
    """`keys` are typed before the button is released."""
    hold(canvas.viewport(), start, end, button)
    QTest.keyClicks(canvas, keys)
    QTest.mouseRelease(canvas.viewport(), button, PLAIN, end)


def port_point(canvas, node, port=""):
    return canvas.view_point(canvas.diagram_scene.node_item(node).port(port, output=True))


def gate_point(canvas, serial):
    """For a link with no gate, its middle."""
    item = canvas.diagram_scene.links[serial]
    return canvas.view_point(item.curve.at(0.5) if item.gate is None else item.gate)


def kind_point(palette, name):
    [item] = palette.findItems(KINDS[name].title, Qt.MatchFlag.MatchExactly)
    return palette.visualItemRect(item).center()


def hold_kind(palette, name, canvas, position):
    """Returns where the pointer is, as the palette sees it."""
    end = palette.viewport().mapFromGlobal(canvas.viewport().mapToGlobal(position))
    hold(palette.viewport(), kind_point(palette, name), end)
    return end


def drop_kind(palette, name, canvas, position):
    QTest.mouseRelease(palette.viewport(), LEFT, PLAIN, hold_kind(palette, name, canvas, position))
