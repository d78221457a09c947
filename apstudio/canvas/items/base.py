"""What nodes, links, notes and groups have in common on the canvas."""

from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsRectItem

from apstudio.canvas.items.routing import End
from apstudio.canvas.items.shapes import Form, to_qt
from apstudio.model.arranging.layout import Point
from apstudio.model.elements import Link
from apstudio.model.problems import Problem


class Item(QGraphicsRectItem):
    """Items only draw: the view takes the events and the scene keeps the selection.

    Qt asks for bounds far more often than it paints, and a rectangle item answers without calling Python.
    """

    selected = False
    strength = 1.0
    """Below 1 it is faded, so that others stand out."""
    problems: tuple[Problem, ...] = ()

    def show_state(self, **state: object) -> None:
        """Set attributes, and repaint if any of them changed."""
        if any(getattr(self, name) != value for name, value in state.items()):
            vars(self).update(state)
            self.refresh()

    def refresh(self) -> None:
        self.setOpacity(self.strength)
        self.update()

    def description(self) -> list[str]:
        """The lines of its tooltip, as plain text."""
        raise NotImplementedError


class Body(Item):
    """Whatever has a place of its own: a node, a note or a group."""

    form: Form
    centre = 0j

    @property
    def place(self) -> Point:
        """The centre, as the model takes it."""
        return self.centre.real, self.centre.imag

    def move_to(self, centre: complex) -> None:
        self.centre = centre
        self.setPos(centre.real, centre.imag)

    def box(self) -> QRectF:
        return self.form.body.translated(to_qt(self.centre))

    def covers(self, point: complex) -> bool:
        return self.box().contains(to_qt(point))

    def end(self, port: str, *, output: bool) -> End:
        return End(self.centre, self.form)


def link_ends(link: Link, source: Body, target: Body) -> tuple[End, End]:
    return source.end(link.source_port, output=True), target.end(link.target_port, output=False)
