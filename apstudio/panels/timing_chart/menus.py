"""The timing chart's buttons, keys and menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from apstudio.app.run_controls.stepping import RUN_TO_CURSOR, TOGGLE_BREAKPOINT
from apstudio.app.services import CommandRegistry, Document, Navigator
from apstudio.i18n import _
from apstudio.model.source_lines import procedure_headers
from apstudio.panels.timing_chart.commands import ChartCommands
from apstudio.panels.timing_chart.geometry import row_text
from apstudio.panels.timing_chart.model import ChartModel
from apstudio.panels.timing_chart.view import ChartView
from apstudio.program.chart.actions import editable_parameters, parse_statement
from apstudio.program.chart.reading import Span
from apstudio.program.chart.refactoring import literal_names
from apstudio.program.chart.signals import signals_of, sort_signals
from apstudio.style import escape_mnemonic, icon, named
from apstudio.text_utils import truncate
from apstudio.widgets import ButtonBar, create_popup_menu

_MAX_IN_MENU = 40


class ChartToolBar(ButtonBar):
    """The buttons beside the chart. It also owns the chart's keys and its context menu."""

    def __init__(
        self,
        document: Document,
        model: ChartModel,
        view: ChartView,
        edits: ChartCommands,
        commands: CommandRegistry,
        navigator: Navigator,
        activate: Callable[[], object],
    ) -> None:
        super().__init__()
        self._document, self._model, self._view, self._edits = document, model, view, edits
        self._commands, self._navigator, self._activate = commands, navigator, activate
        self.setOrientation(Qt.Orientation.Vertical)
        add = self._create_action
        self._toggle = add(
            "toggle", _("Raise or lower the signal"), lambda: edits.toggle(model.signal), "Space"
        )
        self._after = add("after", _("Insert a clock after"), edits.insert, "+", "=")
        self._before = add(
            "before", _("Insert a clock before"), partial(edits.insert, after=False), "Shift+Space"
        )
        self._left = add("left", _("Move left"), partial(edits.move_by_one, False), "Ctrl+Left")
        self._right = add("right", _("Move right"), partial(edits.move_by_one, True), "Ctrl+Right")
        self._line = add("line", _("Edit the line…"), edits.edit_line, "Ctrl+Return")
        add("activate", "", activate, "Return", "Enter")
        add("clear", "", edits.clear, "Del", "Backspace")
        self.add_button("chart.new", "file-plus-outline", _("New procedure…"), edits.add_procedure)
        self._add_menu_button("chart.insert", "table-column-plus-after", _("Insert"), self._fill_insert_menu)
        self._delete = self.add_button(
            "chart.delete", "table-column-remove", _("Delete the columns"), edits.delete
        )
        self._loop = self.add_button("chart.loop", "repeat", _("Wrap in a loop…"), edits.wrap_in_loop)
        self._add_menu_button("chart.parameters", "variable", _("Parameters"), self._fill_parameter_menu)
        self._all = self.add_button(
            "chart.all",
            "format-list-bulleted",
            _("Show all signals"),
            lambda: model.show_all(not model.shows_all),
        )
        self._all.setCheckable(True)
        view.menu_requested.connect(partial(self._pop_up, self._fill_context_menu))
        view.add_row_clicked.connect(partial(self._pop_up, self._fill_signal_menu))
        model.changed.connect(self._update_actions)
        model.selection_changed.connect(self._update_actions)

    def _create_action(self, name: str, title: str, slot: Callable[[], object], *keys: str) -> QAction:
        action = QAction(title, self._view)
        action.setObjectName(f"chart.{name}")
        action.setShortcuts([QKeySequence(each) for each in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(lambda: slot())
        self._view.addAction(action)
        return action

    def _add_menu_button(self, name: str, icon_name: str, title: str, fill: Callable[[QMenu], None]) -> None:
        def show() -> None:
            button = self.findChild(QToolButton, name) or self
            self._pop_up(fill, button.mapToGlobal(button.rect().topRight()))

        self.add_button(name, icon_name, title, show)

    def _update_actions(self) -> None:
        for action in (self._delete, self._loop):
            action.setEnabled(self._model.statement is not None)
        self._all.setChecked(self._model.shows_all)

    def _pop_up(self, fill: Callable[[QMenu], None], point: QPoint) -> None:
        if self._model.current_chart():
            menu = named(create_popup_menu(self._view), "chart_menu")
            fill(menu)
            menu.popup(point)

    def _fill_context_menu(self, menu: QMenu) -> None:
        edits, model = self._edits, self._model
        statement, span, signal = model.statement, model.span, model.signal
        if statement and statement.callee and not signal:
            menu.addAction(_("Open {name}").format(name=statement.callee), self._activate)
        if signal:
            menu.addAction(self._toggle)
            if editable_parameters(signal):
                menu.addAction(_("Arguments…"), edits.edit_arguments)
            if span and span.first < span.last:
                menu.addAction(_("Keep on through these columns"), edits.keep_on)
        if statement:
            self._add_literal_names(menu, span)
        menu.addSeparator()
        self._fill_insert_menu(menu.addMenu(icon("table-column-plus-after"), _("Insert")))
        if statement and span:
            menu.addActions([self._loop, self._left, self._right, self._delete])
            if span.block is not None:
                menu.addAction(_("Remove the bracket"), edits.unwrap)
            menu.addSeparator()
            menu.addActions([self._commands[TOGGLE_BREAKPOINT.id], self._commands[RUN_TO_CURSOR.id]])
            menu.addSeparator()
            menu.addAction(self._line)
            menu.addAction(_("Show in the program"), partial(self._navigator.go_to_line, statement.line))
        else:
            self._fill_parameter_menu(menu.addMenu(icon("variable"), _("Parameters")))
            menu.addAction(self._all)

    def _fill_insert_menu(self, menu: QMenu) -> None:
        edits, project = self._edits, self._document.project
        menu.addActions([self._after, self._before])
        settling = menu.addMenu(_("Wait until a node settles"))
        for node in [node for node in project.nodes if "reset" in node.kind.actions][:_MAX_IN_MENU]:
            settling.addAction(node.id, partial(edits.insert, f"settle({node.id})"))
        menu.addAction(_("Several empty clocks…"), partial(edits.insert_typed, "idle(5)"))
        calling = menu.addMenu(_("Call a procedure"))
        headers = procedure_headers(project.program)
        for name in [name for name in headers if name != self._model.name][:_MAX_IN_MENU]:
            syntax = parse_statement(headers[name].code)
            parameters = ", ".join(syntax.assigned if syntax else ())
            call = f"{name}({parameters})"
            calling.addAction(call, partial(edits.insert_typed if parameters else edits.insert, call))
        for submenu in (settling, calling):
            submenu.setEnabled(not submenu.isEmpty())
        menu.addAction(_("A line of code…"), lambda: edits.insert_typed())

    def _fill_parameter_menu(self, menu: QMenu) -> None:
        self._add_literal_names(menu, None)
        menu.addSeparator()
        menu.addAction(_("Add a parameter…"), self._edits.add_parameter)
        menu.addAction(_("Edit the procedure's first line…"), self._edits.edit_header)

    def _add_literal_names(self, menu: QMenu, span: Span | None) -> None:
        names = list(literal_names(self._model.chart, span)) if self._model.chart else []
        for name in names[: _MAX_IN_MENU // 4 if span else _MAX_IN_MENU]:
            title = _("Make “{name}” a parameter").format(name=escape_mnemonic(truncate(name, 40)))
            menu.addAction(f"{title}…", partial(self._edits.make_parameter, name))

    def _fill_signal_menu(self, menu: QMenu) -> None:
        """Fill a menu with the signals of up to `_MAX_IN_MENU` nodes, those selected on the canvas first."""
        project, selected = self._document.project, self._document.selection.nodes
        for node in sorted(project.nodes, key=lambda node: node.id not in selected)[:_MAX_IN_MENU]:
            submenu = menu.addMenu(node.id)
            for signal in sort_signals(project, signals_of(project, [node])):
                submenu.addAction(row_text(signal), partial(self._model.add_row, signal))
        if len(project.nodes) > _MAX_IN_MENU:
            more = _("And {count} more. Select one on the canvas to see it here.")
            menu.addAction(more.format(count=len(project.nodes) - _MAX_IN_MENU)).setEnabled(False)
        menu.addSeparator()
        menu.addAction(self._all)
