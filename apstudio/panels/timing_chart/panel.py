"""The Timing chart panel, which keeps the chart in step with the run, the debugger and the canvas."""

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QDockWidget, QStackedLayout, QWidget

from apstudio.app.run_controls.stepping import Debugger
from apstudio.app.services import CommandRegistry, Document, LiveRun, Navigator, Notifier
from apstudio.i18n import _
from apstudio.model.source_lines import procedure_at, procedure_headers
from apstudio.panels.timing_chart.commands import ChartCommands
from apstudio.panels.timing_chart.geometry import one_line
from apstudio.panels.timing_chart.menus import ChartToolBar
from apstudio.panels.timing_chart.model import ChartModel
from apstudio.panels.timing_chart.view import ChartView
from apstudio.program.chart.actions import editable_parameters
from apstudio.program.chart.signals import gate_signal, link_of
from apstudio.style import plain_label, plain_tooltip
from apstudio.widgets import create_combo, hbox, set_combo_items, tool_button, vbox


class TimingChartPanel(QWidget):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
        debugger: Debugger,
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator, self._debugger = document, run, navigator, debugger
        self._callers: list[str] = []
        """The procedures from which calls were opened, for going back."""
        self._paused_at: tuple[int, int | None] | None = None
        self._highlighted: frozenset[int] = frozenset()
        self.model = model = ChartModel(document, self)
        self._combo = create_combo("chart.procedure", _("The procedure that the chart shows."), 6)
        self._combo.setMaxVisibleItems(25)
        self._back = tool_button(
            "chart.back", "arrow-left", _("Back to the calling procedure"), self._go_back
        )
        corner = QWidget()
        corner.setLayout(hbox(self._back, (self._combo, 1), spacing=0))
        self.view = view = ChartView(model, corner)
        self._edits = edits = ChartCommands(document, model, view, notifier)
        self._create_layout(ChartToolBar(document, model, view, edits, commands, navigator, self._activate))
        self.setFocusProxy(view)
        self._combo.activated.connect(lambda: self._choose(self._combo.currentData()))
        view.cell_clicked.connect(edits.click_cell)
        view.cells_dragged.connect(lambda start: edits.toggle(model.signal, start))
        view.columns_dropped.connect(edits.move)
        view.add_clock_clicked.connect(edits.insert)
        view.double_clicked.connect(self._activate)
        view.gutter_clicked.connect(debugger.toggle_breakpoint)
        edits.procedure_added.connect(self._choose)
        model.changed.connect(self._on_chart_changed)
        model.selection_changed.connect(self._on_selection_changed)
        document.opened.connect(self._callers.clear)
        document.problems_changed.connect(self._update_marks)
        debugger.breakpoints_changed.connect(self._update_marks)
        run.snapshot_changed.connect(self._follow_run)
        run.procedure_changed.connect(self._on_procedure_chosen)
        navigator.chart_requested.connect(self._open)
        navigator.chart_gate_requested.connect(self._toggle_gate)
        model.open(run.procedure)

    def event(self, event: QEvent) -> bool:
        # A dock behind another tab gets no hide event, so ask the dock itself.
        if event.type() == QEvent.Type.ParentChange and isinstance(dock := self.parent(), QDockWidget):
            dock.visibilityChanged.connect(self._set_in_view)
            self._set_in_view(dock.isVisible())
        return super().event(event)

    def _set_in_view(self, in_view: bool) -> None:
        self.model.set_active(in_view)
        self._highlight_links()
        self._mark_running_line()

    def _create_layout(self, tools: ChartToolBar) -> None:
        chart_page, empty_page = QWidget(), QWidget()
        chart_page.setLayout(hbox(tools, self.view, spacing=0))
        text = _("The program has no procedure yet. Draw one as clocks against signals.")
        start = tool_button(
            "chart.start", "file-plus-outline", "", self._edits.add_procedure, _("New procedure…")
        )
        centred = (hbox(None, each, None) for each in (plain_label(text, "help"), start))
        empty_page.setLayout(vbox(None, *centred, None))
        self._pages = QStackedLayout(self)
        self._pages.addWidget(chart_page)
        self._pages.addWidget(empty_page)

    def _open(self, name: str | None) -> None:
        self._callers.clear()
        self.model.open(name)

    def _choose(self, name: str) -> None:
        """Show the named procedure and, if no run is in progress, make it the one that Run starts."""
        self._open(name)
        self.view.setFocus()
        if chart := self.model.chart:
            self._navigator.line_suggested.emit(chart.header.line)
        if self._run.snapshot.procedure is None:
            self._document.finish_typing()
            self._run.choose_procedure(name)

    def _on_procedure_chosen(self) -> None:
        if self._run.procedure not in (None, self.model.name) and not self.view.hasFocus():
            self._open(self._run.procedure)

    def _activate(self) -> None:
        """Handle Enter or a double click: open the selected procedure call, or edit the cell or line."""
        statement, signal = self.model.statement, self.model.signal
        if signal and editable_parameters(signal):
            self._edits.edit_arguments()
        elif signal:
            self._edits.toggle(signal)
        elif statement and statement.callee and self.model.name:
            self._callers.append(self.model.name)
            self.model.open(statement.callee)
        elif statement:
            self._edits.edit_line()
        elif self.model.span:
            self._edits.insert()

    def _go_back(self) -> None:
        self.model.open(self._callers.pop())

    def _on_chart_changed(self) -> None:
        chart, name = self.model.chart, self.model.name
        self._pages.setCurrentIndex(name is None and not self.model.is_stale)
        self._back.setVisible(bool(self._callers))
        if chart:
            title = f"{name}({', '.join(chart.parameters)})"
            titles = [(title if each == name else each, each) for each in procedure_headers(chart.text)]
            set_combo_items(self._combo, titles, name)
            self._combo.setToolTip(plain_tooltip(one_line(chart.header.code)))
        self._update_marks()
        self._highlight_links()
        self._mark_running_line()

    def _on_selection_changed(self) -> None:
        if statement := self.model.statement:
            self._debugger.caret_line = statement.line
            self._navigator.line_suggested.emit(statement.line)
        self._highlight_links()

    def _highlight_links(self) -> None:
        """Highlight the links that the selected column opens, and let clicks on gates edit the chart."""
        self._navigator.chart_selection_changed.emit(self.model.is_active and self.model.span is not None)
        column = self.model.statement if self.model.is_active else None
        holders = (column, *column.ancestors()) if column else ()
        links = (
            link_of(self._document.project, action.signal) for each in holders for action in each.actions
        )
        if (serials := frozenset(link.serial for link in links if link)) != self._highlighted:
            self._highlighted = serials
            self._navigator.highlight_requested.emit(serials)

    def _toggle_gate(self, serial: int) -> None:
        """Toggle, in the selected columns, the gate of a link that was clicked on the canvas."""
        project = self._document.project
        signal = gate_signal(project, project.link_by_serial(serial))
        self.model.add_row(signal)
        self._edits.toggle(signal)

    def _update_marks(self) -> None:
        marks = self.view.marks
        marks.breakpoints = frozenset(self._debugger.breakpoints)
        marks.problems = {each.line: each for each in reversed(self._document.problems) if each.line}
        self.view.viewport().update()

    def _running_line(self) -> int | None:
        return self._run.snapshot.line if self._run.runs_current_program else None

    def _follow_run(self) -> None:
        """Mark the running column. If the program has paused in another procedure, show that procedure."""
        snapshot, line = self._run.snapshot, self._running_line()
        paused_at = (snapshot.clock, line) if snapshot.status == "paused" else None
        if line and paused_at and paused_at != self._paused_at:
            program = self._document.project.program
            name = procedure_at(program, line)
            # A run that has only just started is at the top level, which ends on the last `def` line.
            if name and name != self.model.name and procedure_headers(program)[name].line != line:
                self._open(name)
        self._paused_at = paused_at
        self._mark_running_line()

    def _mark_running_line(self) -> None:
        chart, line = self.model.chart, self._running_line()
        if not (chart and line and self.model.is_active):
            self._show_running_line([])
        elif chart.header.line <= line <= chart.header.end_line:
            self._show_running_line([line])
        else:
            # The run is in another procedure, so mark the call that leads there.
            self._run.ask(
                "chart stack", lambda run: [call.line for call in run.stack()], self._show_running_line
            )

    def _show_running_line(self, stack: list[int]) -> None:
        chart, marks = self.model.chart, self.view.marks
        lines = [each for each in stack if chart and chart.header.line <= each <= chart.header.end_line]
        line = lines[-1] if lines and self._running_line() else None
        failed = self._run.snapshot.failure is not None
        if (line, failed) != (marks.running_line, marks.failed):
            marks.running_line, marks.failed = line, failed
            if chart and line and not (self._run.snapshot.status == "running" and self.view.underMouse()):
                self.view.reveal(chart.column_at_line(line))
            self.view.viewport().update()
