"""The timing chart of the shown procedure, with its rows and selection, kept in step with the program."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from apstudio.app.services import Document
from apstudio.model.source_lines import procedure_headers
from apstudio.program.chart.actions import ControlSignal
from apstudio.program.chart.reading import Chart, Span, Statement
from apstudio.program.chart.signals import RARE_VERBS, canonical_signal, signals_of, sort_signals

_TYPING_DELAY_MS = 150
_OPENING_DELAY_MS = 30
_LINES_PER_STEP = 100
_STEP_SECONDS = 0.02
_MAX_NODES_LISTED = 100


class ChartModel(QObject):
    changed = Signal()
    """Emitted when the chart is replaced or its rows change."""
    selection_changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.name: str | None = None
        self.chart: Chart | None = None
        self.rows: list[ControlSignal] = []
        self.span: Span | None = None
        """The selected columns. The index after the last column stands for a new clock."""
        self.signal: ControlSignal | None = None
        """The signal whose row has the cursor, or None if whole columns are selected."""
        self.shows_all = False
        self._kept_rows: set[ControlSignal] = set()
        """The rows shown since the procedure was opened. Unused ones stay, or rows would jump on an edit."""
        self._unread: Chart | None = None
        self.is_stale = True
        self.is_active = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._read_next_part)
        document.opened.connect(self._on_project_opened)
        document.edited.connect(self._on_edited)

    @property
    def statement(self) -> Statement | None:
        """The selected compound statement, such as a loop, or that of the chart's first selected column."""
        if self.chart and self.span and self.span.last < len(self.chart.columns):
            return self.chart.statement_of(self.span)
        return None

    def set_active(self, active: bool) -> None:
        """Set whether the chart is visible. It is updated from the program's text only while it is."""
        self.is_active = active
        self._read_next_part()

    def open(self, name: str | None) -> None:
        """Show this procedure or, with None, the program's main one."""
        self._reset(name)
        self._read_next_part()

    def current_chart(self) -> Chart | None:
        """Return the chart of the program's present text, first finishing any parsing that is pending."""
        while self.is_stale and not self._read_step():
            pass
        return self.chart

    def select(self, span: Span | None, signal: ControlSignal | None = None) -> None:
        self.span, self.signal = span, signal
        self.selection_changed.emit()

    def show_all(self, on: bool) -> None:
        self.shows_all = on
        self._kept_rows.clear()
        self._update_rows()

    def add_row(self, signal: ControlSignal) -> None:
        """Add a row for the signal if there is none, and move the cursor to that row."""
        if signal not in self.rows:
            self._kept_rows.add(signal)
            self._update_rows()
        self.select(self.span or Span(0, 0), signal)

    def edit(self, title: str, rewrite: Callable[[Chart], str], selection: Span | None = None) -> None:
        """Replace the program by `rewrite(chart)` as one undo step, and then select the columns `selection`.

        A `ProgramError` that `rewrite` raises is passed on.
        """
        if chart := self.current_chart():
            text = rewrite(chart)
            self.span = selection or self.span
            self.set_program(title, text)
            self.selection_changed.emit()

    def set_program(self, title: str, text: str) -> None:
        with self._document.editor.edit(title):
            self._document.project.configure(program=text)
        self._read_next_part()

    def _reset(self, name: str | None) -> None:
        self.name, self.chart, self._kept_rows = name, None, set()
        self.span = self.signal = self._unread = None
        self.is_stale = True
        self.changed.emit()

    def _on_project_opened(self) -> None:
        self._reset(None)
        self._timer.start(_OPENING_DELAY_MS)

    def _on_edited(self) -> None:
        self.is_stale, self._unread = True, None
        self._timer.start(_TYPING_DELAY_MS)

    def _read_next_part(self) -> None:
        """Parse the next part of the procedure. The rest of a long one is parsed between events."""
        deadline = perf_counter() + _STEP_SECONDS
        while self.is_active and self.is_stale and not self._read_step():
            if perf_counter() > deadline:
                self._timer.start(1)
                return

    def _read_step(self) -> bool:
        if self._unread is None:
            project = self._document.project
            self._choose_procedure()
            self._unread = Chart(project, self.name) if self.name else None
        if self._unread and not self._unread.read(_LINES_PER_STEP):
            return False
        is_first = self.chart is None
        self.chart, self._unread, self.is_stale = self._unread, None, False
        if is_first and self.chart:
            self.shows_all = not self.chart.signals and all(
                each.kind == "clock" for each in self.chart.columns
            )
        self._update_rows()
        return True

    def _choose_procedure(self) -> None:
        """If the shown procedure is gone from the program, switch to its new name or else to another one."""
        headers = procedure_headers(self._document.project.program)
        if self.name not in headers:
            line = self.chart.header.line if self.chart else None
            renamed = next((name for name, header in headers.items() if header.line == line), None)
            self.name = renamed or ("main" if "main" in headers else next(iter(headers), None))
            if not renamed:
                self.chart, self._kept_rows, self.span = None, set(), None

    def _update_rows(self) -> None:
        project, chart = self._document.project, self.chart
        kept = {canonical_signal(project, each) for each in self._kept_rows}
        nodes = [
            project.node(node) for node in {each.node.partition(".")[0] for each in kept} if node in project
        ]
        self._kept_rows = kept.intersection(signals_of(project, nodes)).union(chart.signals if chart else ())
        offered = signals_of(project, project.nodes[:_MAX_NODES_LISTED]) if self.shows_all else []
        common = (each for each in offered if each.verb not in RARE_VERBS)
        self.rows = sort_signals(project, self._kept_rows.union(common))
        self.span = _clip_span(self.span, chart) if self.span and chart else None
        self.signal = self.signal if self.signal in self.rows else None
        self.changed.emit()


def _clip_span(span: Span, chart: Chart) -> Span:
    """Return the selection without any columns, or code block such as a loop, that an edit has removed."""
    if span.block is not None and span.block < len(chart.blocks):
        block = chart.blocks[span.block]
        if (block.first, block.last) == (span.first, span.last):
            return span
    first = min(span.first, len(chart.columns))
    return Span(first, max(first, min(span.last, len(chart.columns) - 1)))
