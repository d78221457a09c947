"""The debugger's buttons above the program, and the editor's ties to it."""

from functools import partial

from apstudio.app.run_controls import stepping
from apstudio.app.services import Commands
from apstudio.app.widgets import ButtonBar
from apstudio.i18n import N_, _
from apstudio.panels.program.code_editor import CodeEditor

_PANELS = (
    ("variables", "variable", N_("Variables"), N_("Show the call stack and the variables.")),
    ("watches", "eye-outline", N_("Watches"), N_("Follow an expression, plot it, or run to a condition.")),
    ("tests", "flask-outline", N_("Tests"), N_("Show the project's tests.")),
)


def _go_to(commands: Commands, panel: str) -> None:
    """The keyboard goes along, so that a watch typed next does not land in the program."""
    commands[f"view.{panel}"].trigger()


class ProgramTools(ButtonBar):
    def __init__(self, commands: Commands, steps: stepping.Stepping, editor: CodeEditor) -> None:
        super().__init__()
        for command in (stepping.OVER, stepping.INTO, stepping.OUT, stepping.TO_CURSOR):
            self.add(commands[command.id])
        self.addSeparator()
        for panel, sign, title, help_text in _PANELS:
            show = partial(_go_to, commands, panel)
            self.add_button(f"show.{panel}", sign, _(title), show, _(help_text))
        editor.menu_actions += [commands[stepping.TO_CURSOR.id], commands[stepping.BREAKPOINT.id]]
        editor.gutter_clicked.connect(steps.toggle_breakpoint)
        editor.cursorPositionChanged.connect(lambda: setattr(steps, "caret_line", editor.caret_line))
        steps.breakpoints_changed.connect(lambda: editor.show_breakpoints(steps.breakpoints))
