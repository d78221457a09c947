"""The Field panel, which shows how full an associative field is, its synapses and what it stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from time import perf_counter

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QProgressBar,
    QSizePolicy,
    QStackedLayout,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from apstudio import theme
from apstudio.analysis import field_report
from apstudio.analysis.field_report import (
    MIN_RECALL,
    NEAR_OVERLOAD,
    FieldLoad,
    GroupedMatrix,
    RecallCheck,
    SumHistogram,
)
from apstudio.app.services import Document, FileDialogs, LiveRun
from apstudio.i18n import _
from apstudio.model.fields import ASSOCIATIVE
from apstudio.plots.field_views import Histogram, MatrixView
from apstudio.plots.labels import one_line
from apstudio.plots.lazy_view import LazyView, plot_placeholder
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation
from apstudio.style import named, plain_label
from apstudio.widgets import create_combo, hbox, message_label, set_combo_items, tool_button, vbox

_NAME, _SIZE, _RECALLED, _NEAREST, _OVERLAP = range(5)


class AssemblyTable(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTreeView::item { padding: 2px 4px; }")
        self.setHeaderLabels([_("Assembly"), _("Size"), _("Recalled"), _("Most like"), _("Shared")])
        self.headerItem().setToolTip(_RECALLED, _("How much of it comes back from half of its neurons"))
        self.headerItem().setToolTip(_OVERLAP, _("The share of its neurons that the most alike assembly has"))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for column in (_NAME, _NEAREST):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)

    def show_assemblies(self, checked: Sequence[RecallCheck]) -> str:
        """Fill the table, and return a sentence that says how many assemblies are still recalled."""
        scrolled = self.verticalScrollBar().value()
        self.clear()
        self.addTopLevelItems([_create_row(each) for each in checked])
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)
        recalled = sum(each.recalled >= MIN_RECALL for each in checked)
        return _("Still recalled: {recalled} of these {total}.").format(recalled=recalled, total=len(checked))


def _create_row(checked: RecallCheck) -> QTreeWidgetItem:
    kept = checked.recalled >= MIN_RECALL
    verdict = (_("yes, {share:.0%}") if kept else _("no, {share:.0%}")).format(share=checked.recalled)
    nearest = ["", ""] if checked.nearest is None else [one_line(checked.nearest), f"{checked.overlap:.0%}"]
    row = QTreeWidgetItem([one_line(checked.name), str(checked.size), verdict, *nearest])
    for column in (_SIZE, _OVERLAP):
        row.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if not kept:
        row.setForeground(_RECALLED, QColor(theme.current().error))
    return row


SUMS, SYNAPSES, MEMORY, OVERLAPS = range(4)
_PAGE_SIZES = {SUMS: 1, SYNAPSES: 15, MEMORY: 100, OVERLAPS: 16}
_run_position = attrgetter("clock", "latest", "status", "learned")
_MIN_REFRESH_SECONDS = 1
_REFRESH_COST_FACTOR = 10
"""During a run, the next report waits this many times the last one's computing time, and at least 1 s."""


@dataclass(frozen=True)
class _FieldReport:
    load: FieldLoad
    page: range
    """The indices of the field's stored assemblies that this page of the report covers."""
    content: SumHistogram | GroupedMatrix | list[RecallCheck]
    seconds: float


def _create_report(field: str, tab: int, first: int, sim: Simulation) -> _FieldReport:
    started, stored, size = perf_counter(), sim.assemblies(field), _PAGE_SIZES[tab]
    first = max(min(first, len(stored) - 1), 0) // size * size
    page = slice(first, first + size)
    content: SumHistogram | GroupedMatrix | list[RecallCheck]
    if tab == SUMS:
        content = field_report.sum_histogram(sim, field)
    elif tab == SYNAPSES:
        content = field_report.sample_synapses(sim, field, stored[page])
    elif tab == MEMORY:
        content = field_report.check_recall(sim, field, stored, page)
    else:
        content = field_report.overlap_matrix(sim, stored[page])
    load = field_report.measure_load(sim, field, stored)
    return _FieldReport(load, range(len(stored))[page], content, perf_counter() - started)


class FieldPanel(LazyView):
    def __init__(self, document: Document, run: LiveRun, file_dialogs: FileDialogs) -> None:
        super().__init__()
        self._document, self._run, self._file_dialogs = document, run, file_dialogs
        self._first = 0
        self._summary = ""
        self._throttle = QTimer(self, singleShot=True)
        self._throttle.timeout.connect(partial(self._update, False))
        self.field = create_combo("field", _("The associative field to look into"), 10)
        self.fill = named(
            QProgressBar(maximum=1000), "fill", _("The bar is full where recall begins to fail")
        )
        self.warning = message_label("overload", "notice")
        self.histogram = Histogram()
        self.synapses = MatrixView(_("{row} → {column}: {share:.0%} of the synapses are set"))
        self.memory = AssemblyTable()
        self.overlaps = MatrixView(_("{share:.0%} of {row} is in {column}"))
        self.tabs = named(QTabWidget(documentMode=True), "views")
        self.reading = plain_label(role="help")
        self.place = plain_label()
        self.earlier = tool_button("earlier", "chevron-left", _("Earlier assemblies"))
        self.later = tool_button("later", "chevron-right", _("Later assemblies"))
        self.picture = tool_button("picture", "image-outline", _("Export this picture as PNG or SVG"))
        self.notice = plot_placeholder(
            _("Add an associative field to see its sums, its synapses and its memory here.")
        )
        self._create_layout()
        self.field.currentIndexChanged.connect(lambda: self._go_to_assembly(0))
        self.tabs.currentChanged.connect(lambda: self._go_to_assembly(self._first))
        self.earlier.clicked.connect(partial(self._turn_page, -1))
        self.later.clicked.connect(partial(self._turn_page, 1))
        self.picture.clicked.connect(self._save_picture)
        for view in (self.synapses, self.overlaps):
            view.hovered.connect(lambda text: self.reading.setText(text or self._summary))
        document.opened.connect(self._update_fields)
        document.edited.connect(self._update_fields)
        document.selection_changed.connect(self._on_selection_changed)
        run.snapshot_changed.connect(self._on_snapshot)
        self._snapshot = run.snapshot
        self._update_fields()
        self._on_selection_changed()

    def _create_layout(self) -> None:
        for view, title in (
            (self.histogram, _("Sums")),
            (self.synapses, _("Synapses")),
            (self.memory, _("Memory")),
            (self.overlaps, _("Overlaps")),
        ):
            self.tabs.addTab(view, title)
        self.reading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        above = hbox(self.field, (self.fill, 1), self.picture)
        below = hbox((self.reading, 1), self.earlier, self.place, self.later)
        self._page = QWidget()
        self._page.setLayout(
            vbox(above, self.warning, (self.tabs, 1), below, spacing=3, margins=(4, 4, 4, 2))
        )
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self._page)

    def _update_fields(self) -> None:
        fields = [node for node in self._document.project.nodes if node.kind is ASSOCIATIVE]
        set_combo_items(self.field, [(node.id, node.key) for node in fields], self.field.currentData())
        self._pages.setCurrentWidget(self._page if fields else self.notice)
        self._stale = True

    def _on_selection_changed(self) -> None:
        if (index := self.field.findText(self._document.current_node or "")) >= 0:
            self.field.setCurrentIndex(index)

    def _turn_page(self, pages: int) -> None:
        self._go_to_assembly(max(self._first + pages * _PAGE_SIZES[self.tabs.currentIndex()], 0))

    def _go_to_assembly(self, first: int) -> None:
        self._first = first
        self._throttle.stop()
        self._update(True)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        before, self._snapshot = self._snapshot, snapshot
        self._update(_run_position(before) != _run_position(snapshot))

    def _redraw_if_stale(self) -> None:
        if not (self._snapshot.status == "running" and self._throttle.isActive()):
            super()._redraw_if_stale()

    def _draw(self) -> None:
        if self.field.count() and self._snapshot.status in ("paused", "running"):
            self._throttle.start(1000 * _MIN_REFRESH_SECONDS)
            tab = self.tabs.currentIndex()
            question = partial(_create_report, self.field.currentText(), tab, self._first)
            self._run.ask(self, question, partial(self._show_report, tab), self.reading.setText)

    def _show_report(self, tab: int, report: _FieldReport) -> None:
        self._throttle.start(round(1000 * max(_MIN_REFRESH_SECONDS, _REFRESH_COST_FACTOR * report.seconds)))
        self._show_load(report.load)
        if tab != self.tabs.currentIndex():
            return
        match report.content:
            case SumHistogram() as sums:
                self.histogram.show_sums(sums)
                self._summary = _("A neuron's sum adds its synapses from active neurons.")
            case GroupedMatrix() as matrix if tab == SYNAPSES:
                self.synapses.show_matrix(matrix)
                self._summary = _("From the rows to the columns.")
            case GroupedMatrix() as matrix:
                self.overlaps.show_matrix(matrix)
                self._summary = _("The neurons that two assemblies share.")
            case checked:
                self._summary = self.memory.show_assemblies(checked)
        if tab != SUMS and not report.load.assemblies:
            self._summary = _("It has been taught no assembly.")
        self.reading.setText(self._summary)
        self.picture.setEnabled(tab != MEMORY)
        self._update_pager(report.page, report.load.assemblies if tab != SUMS else 0)

    def _show_load(self, load: FieldLoad) -> None:
        self.fill.setValue(round(self.fill.maximum() * min(load.fill / load.limit, 1)))
        percent = f"{100 * load.fill:.3g}"
        self.fill.setFormat(_("{percent}% of synapses set").format(percent=percent))
        if load.fill >= load.limit:
            text = _("Overloaded: recall is unreliable from about {limit:.0%}. Store less, or raise n.")
        else:
            text = _(
                "Nearly overloaded: recall is unreliable from about {limit:.0%}. Store less, or raise n."
            )
        self.warning.setText(text.format(limit=load.limit))
        self.warning.setVisible(load.fill >= NEAR_OVERLOAD * load.limit)

    def _update_pager(self, page: range, total: int) -> None:
        place = _("{first}–{last} of {total}").format(first=page.start + 1, last=page.stop, total=total)
        self.place.setText(place)
        self.earlier.setEnabled(page.start > 0)
        self.later.setEnabled(page.stop < total)
        for widget in (self.earlier, self.place, self.later):
            widget.setVisible(len(page) < total)

    def _save_picture(self) -> None:
        self._file_dialogs.export_picture(self.field.currentText(), [(self.tabs.currentWidget(), QPoint())])
