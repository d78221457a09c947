"""The base class for groups of canvas commands."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.canvas.interactive_view import Canvas


class CanvasCommands(QObject):
    def __init__(self, document: Document, commands: CommandRegistry, canvas: Canvas) -> None:
        super().__init__()
        self._document, self._commands = document, commands
        self.canvas = canvas
        self._conditions: dict[QAction, Callable[[], object]] = {}
        for signal in (document.opened, document.edited, document.selection_changed):
            signal.connect(self._update_actions)

    def add(
        self, command: Command, run: Callable[[], object], when: Callable[[], object] | None = None
    ) -> None:
        """Add a command whose shortcuts work on the canvas. It is enabled while `when()` is true."""

        def run_after_typing() -> None:
            self._document.commit_requested.emit()
            run()

        action = self._commands.add(command, run_after_typing, scope=self.canvas)
        if when:
            self._conditions[action] = when

    def movable_count(self) -> int:
        """Return how many nodes, notes and groups are selected."""
        return len(self._document.selection.nodes) + len(self._document.selection.annotations)

    def _update_actions(self) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(bool(when()))
