"""The Program panel. Each keystroke is written to the project at once, as an undoable edit."""

import time
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QWidget

from apstudio.app.run_controls import stepping
from apstudio.app.run_controls.stepping import Debugger
from apstudio.app.services import CommandRegistry, Document, LiveRun, Navigator
from apstudio.i18n import N_, _
from apstudio.model.problems import Problem
from apstudio.model.source_lines import procedure_at
from apstudio.panels.program.code_editor import CodeEditor
from apstudio.panels.program.completion import CompletionPopup
from apstudio.panels.program.highlighter import ProgramHighlighter
from apstudio.program.link_usage import links_by_line
from apstudio.style import plain_label
from apstudio.text_utils import truncate
from apstudio.widgets import ButtonBar, message_label, show_text, stack_vertically

_PAUSE_SECONDS = 2.0
_MAX_ERROR_LENGTH = 400
_SAMPLE = """def main():
    present(CU1, "round")
    learn(AF1)
    reset(AF1)
    present(CU1, "round", part=0.5)
    settle(AF1)
    print(best(AF1))"""
_PANELS = (
    ("variables", "variable", N_("Variables"), N_("Show the call stack and the variables.")),
    ("watches", "eye-outline", N_("Watches"), N_("Follow an expression, plot it, or run to a condition.")),
    ("tests", "flask-outline", N_("Tests"), N_("Show the project's tests.")),
)


def _focus_panel(commands: CommandRegistry, panel: str) -> None:
    """Show and focus the named panel, so that what is typed next does not go into the program."""
    commands[f"view.{panel}"].trigger()


class DebugToolBar(ButtonBar):
    def __init__(self, commands: CommandRegistry, steps: stepping.Debugger, editor: CodeEditor) -> None:
        super().__init__()
        for command in (stepping.STEP_OVER, stepping.STEP_INTO, stepping.STEP_OUT, stepping.RUN_TO_CURSOR):
            self.add(commands[command.id])
        self.addSeparator()
        for panel, sign, title, help_text in _PANELS:
            show = partial(_focus_panel, commands, panel)
            self.add_button(f"show.{panel}", sign, _(title), show, _(help_text))
        editor.menu_actions += [commands[stepping.RUN_TO_CURSOR.id], commands[stepping.TOGGLE_BREAKPOINT.id]]
        editor.gutter_clicked.connect(steps.toggle_breakpoint)
        editor.cursorPositionChanged.connect(lambda: setattr(steps, "caret_line", editor.caret_line))
        steps.breakpoints_changed.connect(lambda: editor.show_breakpoints(steps.breakpoints))


class TypingUndoGrouper:
    """Groups keystrokes into undo steps, split at a new line, a pause, a caret jump, a paste or deleting."""

    def __init__(self) -> None:
        self._step = 0
        self._last = (0, 0)
        self._when = 0.0

    def step_of(self, growth: int, caret: int, new_line: bool) -> int:
        now = time.monotonic()
        if new_line or now - self._when > _PAUSE_SECONDS or not self._continues(growth, caret):
            self._step += 1
        self._last, self._when = (growth, caret), now
        return self._step

    def _continues(self, growth: int, caret: int) -> bool:
        last_growth, last_caret = self._last
        if growth == 1:
            return last_growth > 0 and caret == last_caret + 1
        return growth == last_growth == -1 and caret in (last_caret, last_caret - 1)


class ProgramPanel(QWidget):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        window: QWidget,
        stepping: Debugger,
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self._shown = ""
        """The program text at the time when the editor and the project were last in sync."""
        self._updating = False
        self._steps = TypingUndoGrouper()
        self.editor = CodeEditor()
        self.editor.setPlaceholderText(_("# Optional. A line of actions is one clock:") + "\n\n" + _SAMPLE)
        self.setFocusProxy(self.editor)
        self._highlighter = ProgramHighlighter(self.editor)
        self._outdated = plain_label(
            _("The run goes on with the earlier text. Your edits apply from the next run."),
            "notice",
            wrap=True,
        )
        self._error_label = message_label("complaint")
        self._error_label.setContentsMargins(8, 4, 8, 4)
        self._links: dict[int, frozenset[int]] = {}
        self._highlighted: frozenset[int] = frozenset()
        CompletionPopup(self.editor, document, run, window)
        tools = DebugToolBar(commands, stepping, self.editor)
        chart_help = _("Show the procedure that the cursor is in as clocks against signals.")
        tools.add_button("show.timing_chart", "chart-gantt", _("Timing chart"), self._show_chart, chart_help)
        stack_vertically(self, tools, self.editor, self._error_label, self._outdated, filling=self.editor)
        self.editor.textChanged.connect(self._on_text_changed)
        self.editor.cursorPositionChanged.connect(self._on_caret_moved)
        self.editor.installEventFilter(self)
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._on_problems_changed)
        document.edited.connect(self._on_edited)
        run.snapshot_changed.connect(self._mark_running_line)
        run.procedure_changed.connect(self._show_procedure)
        navigator.location_requested.connect(self._go_to)
        navigator.line_suggested.connect(self.editor.scroll_to_line)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._highlight_links()
        elif event.type() == QEvent.Type.PaletteChange:
            self._highlighter.update_colours()
            self.editor.mark_line(self.editor.marked_line, self.editor.has_failed)
            self.editor.underline(self._document.problems)
        return False

    def _on_project_opened(self) -> None:
        self._links = {}
        self._updating = True
        self.editor.clear()
        self._shown = ""
        self._on_edited()
        self.editor.moveCursor(QTextCursor.MoveOperation.Start)

    def _on_edited(self) -> None:
        project = self._document.project
        self._updating = True
        self._highlighter.set_node_ids(frozenset(project.graph))
        if project.program != self._shown:
            self._shown = project.program
            self.editor.replace_text(project.program)
        self._updating = False
        self._mark_running_line()

    def _on_text_changed(self) -> None:
        text = self.editor.text()
        if self._updating or text == self._shown:
            return
        new_line = text.count("\n") > self._shown.count("\n")
        step = self._steps.step_of(
            len(text) - len(self._shown), self.editor.textCursor().position(), new_line
        )
        self._shown = text
        with self._document.editor.edit(_("Typing"), merge=("program", step)):
            self._document.project.configure(program=text)

    def _mark_running_line(self) -> None:
        snapshot = self._run.snapshot
        outdated = snapshot.line is not None and not self._run.runs_current_program
        self._outdated.setVisible(outdated and snapshot.failure is None)
        line = None if outdated else snapshot.line
        self._update_error_label()
        failed = snapshot.failure is not None
        if (line, failed) != (self.editor.marked_line, self.editor.has_failed):
            self.editor.mark_line(line, failed)
            being_read = snapshot.status == "running" and self.editor.underMouse()
            if line is not None and not being_read:
                self.editor.scroll_to_line(line)

    def _on_problems_changed(self) -> None:
        self.editor.underline(self._document.problems)
        self._update_error_label()
        self._document.analyse(links_by_line, self._set_line_links)

    def _set_line_links(self, links: dict[int, frozenset[int]]) -> None:
        self._links = links
        self._highlight_links()

    def _on_caret_moved(self) -> None:
        self._update_error_label()
        self._highlight_links()

    def _highlight_links(self) -> None:
        line = self.editor.caret_line if self.editor.hasFocus() else 0
        if (links := self._links.get(line, frozenset())) != self._highlighted:
            self._highlighted = links
            self._navigator.highlight_requested.emit(links)

    def _update_error_label(self) -> None:
        """Show the error that stopped the program, or else the problems of the line under the caret."""
        failure = self._run.runs_current_program and self._run.snapshot.failure
        text = failure or " ".join(self.editor.messages_at(self.editor.caret_line))
        show_text(self._error_label, truncate(text, _MAX_ERROR_LENGTH))

    def _show_procedure(self) -> None:
        if self._run.procedure is not None:
            self._navigator.panel_suggested.emit("program")

    def _show_chart(self) -> None:
        self._navigator.show_chart(procedure_at(self._document.project.program, self.editor.caret_line) or "")

    def _go_to(self, place: Problem) -> None:
        if place.line is not None:
            self._navigator.panel_requested.emit("program")
            self.editor.go_to_line(place.line)
