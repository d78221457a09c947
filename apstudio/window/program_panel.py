"""The program. Each keystroke goes straight into the project, so there is never text left to take in."""

import time

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.window.code_editor import CodeEditor
from apstudio.window.highlighter import Highlighter
from apstudio.window.session import Session
from apstudio.window.style import plain_label

_PAUSE_SECONDS = 2.0
_SAMPLE = """def main():
    present(CU1, "round")
    learn(AF1)
    reset(AF1)
    present(CU1, "round", part=0.5)
    settle(AF1)
    print(best(AF1))"""


class TypingSteps:
    """Splits typing into undo steps: at a new line, a pause, a jump, a paste, or a turn to deleting."""

    def __init__(self) -> None:
        self._step = 0
        self._expected: tuple[int, int] | None = None
        self._when = 0.0

    def step_of(self, growth: int, caret: int, new_line: bool) -> int:
        now = time.monotonic()
        if new_line or now - self._when > _PAUSE_SECONDS or not self._continues(growth, caret):
            self._step += 1
        self._expected, self._when = (growth, caret), now
        return self._step

    def _continues(self, growth: int, caret: int) -> bool:
        if self._expected is None or abs(growth) != 1:
            return False
        last_growth, last_caret = self._expected
        if growth > 0:
            return last_growth > 0 and caret == last_caret + 1
        return last_growth == -1 and caret in (last_caret, last_caret - 1)


class ProgramPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown = ""
        """The project's program when the box last agreed with it."""
        self._filling = False
        self._steps = TypingSteps()
        self.editor = CodeEditor()
        self.editor.setPlaceholderText(_("# Optional. A line of actions is one clock:") + "\n\n" + _SAMPLE)
        self.setFocusProxy(self.editor)
        self._highlighter = Highlighter(self.editor.document())
        self._outdated = plain_label(
            _("The run goes on with the earlier text. Your edits apply from the next run."),
            "notice",
            wrap=True,
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.editor)
        column.addWidget(self._outdated)
        self.editor.textChanged.connect(self._take_typing)
        session.opened.connect(self._open)
        session.edited.connect(self._follow_edit)
        session.snapshot_changed.connect(self._mark_running_line)
        session.procedure_changed.connect(self._show_procedure)
        session.place_wanted.connect(self._go_to)

    def _open(self) -> None:
        self._filling = True
        self.editor.clear()
        self._shown = ""
        self._follow_edit()
        self.editor.moveCursor(QTextCursor.MoveOperation.Start)

    def _follow_edit(self) -> None:
        project = self._session.project
        self._filling = True
        if project.program != self._shown:
            self._shown = project.program
            self.editor.replace_text(project.program)
        self._highlighter.mark_nodes(frozenset(project.graph))
        self._filling = False
        self._mark_running_line()

    def _take_typing(self) -> None:
        text = self.editor.text()
        if self._filling or text == self._shown:
            return
        new_line = text.count("\n") > self._shown.count("\n")
        step = self._steps.step_of(
            len(text) - len(self._shown), self.editor.textCursor().position(), new_line
        )
        self._shown = text
        with self._session.editor.edit(_("Typing"), merge=("program", step)):
            self._session.project.configure(program=text)

    def _mark_running_line(self) -> None:
        session, snapshot = self._session, self._session.snapshot
        outdated = snapshot.line is not None and session.program_in_run != session.project.program
        self._outdated.setVisible(outdated)
        line = None if outdated else snapshot.line
        if line != self.editor.marked_line:
            self.editor.mark_line(line)
            being_read = snapshot.status == "running" and self.editor.underMouse()
            if line is not None and not being_read:
                self.editor.scroll_to_line(line)

    def _show_procedure(self) -> None:
        if self._session.procedure is not None:
            self._session.panel_wanted.emit("program")

    def _go_to(self, place: Problem) -> None:
        if place.line is not None:
            self._session.panel_wanted.emit("program")
            self.editor.go_to_line(place.line)
