"""The Output panel: the program's prints and result, and errors and warnings with links."""

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser

from apstudio import theme
from apstudio.app.services import Document, LiveRun, Navigator, Notifier
from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.panels.program.highlighter import text_format
from apstudio.simulation.live.command_loop import RunMessage
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.style import code_font
from apstudio.text_utils import truncate

_MAX_LINES = 2000
_MAX_LINE_LENGTH = 5000


class OutputPanel(QTextBrowser):
    """The output log. Each text block stores its printed line's number, so stepping back can remove it."""

    def __init__(self, document: Document, run: LiveRun, navigator: Navigator, notifier: Notifier) -> None:
        super().__init__(openLinks=False)
        self.setPlaceholderText(_("What the program prints appears here."))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFont(code_font())
        self.document().setMaximumBlockCount(_MAX_LINES)
        self._run, self._navigator, self._notifier = run, navigator, notifier
        self._printed = 0
        self._went_back = False
        self._warned: set[Problem] = set()
        self._linked_problems: list[Problem] = []
        self.anchorClicked.connect(self._on_link_clicked)
        document.opened.connect(self._on_project_opened)
        run.snapshot_changed.connect(self._show_snapshot)
        notifier.output.connect(self._show_message)

    def _on_project_opened(self) -> None:
        self.clear()
        self._printed, self._warned, self._linked_problems = 0, set(), []

    def _show_snapshot(self, snapshot: Snapshot) -> None:
        self._went_back |= snapshot.clock < snapshot.latest
        if snapshot.lines_printed < self._printed:
            self._truncate(snapshot.lines_printed)
        if new_lines := min(snapshot.lines_printed - self._printed, len(snapshot.output)):
            batch, plain = QTextCursor(self.document()), text_format(theme.current().text)
            batch.beginEditBlock()
            self._printed = snapshot.lines_printed - new_lines
            for line in snapshot.output[-new_lines:]:
                self._printed += 1
                self._write(line, plain)
            batch.endEditBlock()
            self._scroll_to_end()
        self._printed = snapshot.lines_printed
        for warning in snapshot.warnings:
            if warning not in self._warned:
                self._write_problem(warning)
                self._navigator.panel_requested.emit("output")
        self._warned = set(snapshot.warnings)

    def _show_message(self, message: RunMessage) -> None:
        # Do not repeat the last message when the user steps over the end of a run again.
        if not (self._went_back and self.document().lastBlock().text().endswith(message.text)):
            self._write_message(message)
        self._went_back = False
        if message.kind != "finished":
            self._raise_panel_for(message)

    def _write_message(self, message: RunMessage) -> None:
        if message.kind == "finished":
            self._write(message.text, text_format(theme.current().faint_text, italic=True))
            self._scroll_to_end()
        else:
            self._write_problem(
                Problem("error" if message.kind == "error" else "warning", message.text, line=message.line)
            )

    def _raise_panel_for(self, message: RunMessage) -> None:
        """Show the Program panel if the current program failed, and otherwise the Output panel.

        A message that the run was stopped on request goes to the status bar instead.
        """
        if message.text == self._run.snapshot.failure and self._run.runs_current_program:
            self._navigator.panel_requested.emit("program")
        elif message.kind == "stopped":
            self._notifier.status.emit(message.text)
        else:
            self._navigator.panel_requested.emit("output")

    def _write_problem(self, problem: Problem) -> None:
        style = text_format(theme.current().severity_colour(problem.severity))
        if (problem.node, problem.link, problem.line) == (None, None, None):
            self._write(problem.message, style)
        else:
            link = QTextCharFormat(style)
            link.setAnchor(True)
            link.setAnchorHref(str(len(self._linked_problems)))
            self._linked_problems.append(problem)
            underlined = QTextCharFormat(link)
            underlined.setFontUnderline(True)
            cursor = self._write(problem.place, underlined)
            cursor.insertText(f": {problem.message}", link)
            if problem.clock is not None:
                underlined.setAnchorHref(f"clock:{problem.clock}")
                cursor.insertText(" ", style)
                cursor.insertText(_("Go to clock {clock}").format(clock=problem.clock), underlined)
        self._scroll_to_end()

    def _write(self, text: str, style: QTextCharFormat) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if cursor.block().userState() >= 0:
            cursor.insertBlock()
        cursor.insertText("\u2028".join(truncate(text, _MAX_LINE_LENGTH).splitlines()), style)
        cursor.block().setUserState(self._printed)
        return cursor

    def _truncate(self, printed: int) -> None:
        kept = self.document().lastBlock()
        while kept.isValid() and kept.userState() > printed:
            kept = kept.previous()
        self._printed = printed
        if not kept.isValid():
            self.clear()
            return
        number, cursor = kept.userState(), QTextCursor(kept)
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
        cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        cursor.block().setUserState(number)

    def _scroll_to_end(self) -> None:
        if not self.textCursor().hasSelection():
            self.moveCursor(QTextCursor.MoveOperation.End)

    def _on_link_clicked(self, link: QUrl) -> None:
        if link.scheme() == "clock":
            self._run.seek(int(link.path()))
        else:
            self._navigator.location_requested.emit(self._linked_problems[int(link.toString())])
