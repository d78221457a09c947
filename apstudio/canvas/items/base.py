"""The base classes of the canvas's graphics items."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsRectItem

from apstudio.canvas.items.curves import LinkEnd
from apstudio.canvas.items.shapes import NodeShape, to_qt
from apstudio.model.arranging.layout import Point
from apstudio.model.elements import Link
from apstudio.model.problems import Problem


class CanvasItem(QGraphicsRectItem):
    """The base of the items on the canvas. They only draw, since the view handles all events.

    It is a rectangle item, because that answers Qt's frequent requests for bounds without calling Python.
    """

    selected = False
    emphasis = 1.0
    """The item's opacity, which is lowered to make other items stand out."""
    problems: tuple[Problem, ...] = ()

    def set_state(self, **state: object) -> None:
        """Set the attributes that are named by the keywords, and repaint the item if any value changed."""
        for name, value in state.items():
            if getattr(self, name) != value:
                vars(self).update(state)
                self.refresh()
                break

    def refresh(self) -> None:
        self.setOpacity(self.emphasis)
        self.update()

    def tooltip_lines(self) -> list[str]:
        """Return the lines of the item's tooltip as plain text."""
        raise NotImplementedError


class BoxItem(CanvasItem):
    """An item that has its own position and outline: a node, a note or a group."""

    form: NodeShape
    centre = 0j
    blocks_links = True
    """Whether links must go round the item."""

    @property
    def place(self) -> Point:
        """The item's centre as the (x, y) pair that the model stores."""
        return self.centre.real, self.centre.imag

    def move_to(self, centre: complex) -> None:
        self.centre = centre
        self.setPos(centre.real, centre.imag)

    def box(self) -> QRectF:
        _shape, x, y = self.form
        return QRectF(self.centre.real - x, self.centre.imag - y, 2 * x, 2 * y)

    def footprint(self) -> QRectF:
        """Return the rectangle that links must avoid: the item's box with any labels drawn below it."""
        return self.box()

    def text_area(self) -> QRectF:
        """Return the scene rectangle that the labels of links must not cover."""
        return self.footprint()

    def covers(self, point: complex) -> bool:
        return self.box().contains(to_qt(point))

    def end(self, port: str, *, output: bool) -> LinkEnd:
        return LinkEnd(self.centre, self.form)

    def _reshape(self, form: NodeShape) -> None:
        self.form = form
        self.setRect(form.body.adjusted(-3, -3, 3, 3))
        self.update()


def link_ends(link: Link, source: BoxItem, target: BoxItem) -> tuple[LinkEnd, LinkEnd]:
    return source.end(link.source_port, output=True), target.end(link.target_port, output=False)
