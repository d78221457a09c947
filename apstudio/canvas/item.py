"""What nodes and links have in common on the canvas."""

from PySide6.QtWidgets import QGraphicsRectItem

from apstudio.model.problems import Problem


class Item(QGraphicsRectItem):
    """Items only draw: the view takes the events and the scene keeps the selection.

    Qt asks for bounds far more often than it paints, and a rectangle item answers without calling Python.
    """

    selected = False
    problems: tuple[Problem, ...] = ()

    def show_state(self, **state: object) -> None:
        """Set attributes, and repaint if any of them changed."""
        if any(getattr(self, name) != value for name, value in state.items()):
            vars(self).update(state)
            self.refresh()

    def refresh(self) -> None:
        self.update()

    def description(self) -> list[str]:
        """The lines of its tooltip, as plain text."""
        raise NotImplementedError
