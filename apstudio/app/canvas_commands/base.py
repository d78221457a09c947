"""What the groups of canvas commands share."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from apstudio.app.commands import Command
from apstudio.app.session import Session
from apstudio.canvas.view import Canvas


class CanvasFeature(QObject):
    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(session)
        self.session, self.canvas = session, canvas
        self._conditions: dict[QAction, Callable[[], object]] = {}
        for signal in (session.opened, session.edited, session.selection_changed):
            signal.connect(self._enable)

    def add(
        self, command: Command, run: Callable[[], object], when: Callable[[], object] | None = None
    ) -> None:
        """Its keys work while the canvas has the focus, and it is enabled `when` that gives something."""

        def run_after_typing() -> None:
            self.session.typing_due.emit()
            run()

        action = self.session.commands.add(command, run_after_typing, scope=self.canvas)
        if when:
            self._conditions[action] = when

    def has_bodies(self) -> bool:
        return bool(self.session.selection.nodes or self.session.selection.marks)

    def _enable(self) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(bool(when()))
