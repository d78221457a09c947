"""The Memory panel, which shows the patterns of a Hopfield net or BAM and the progress of recall."""

from functools import partial

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from apstudio.app.services import BackgroundTasks, Document, FileDialogs, LiveRun
from apstudio.i18n import _
from apstudio.model.elements import Node
from apstudio.networks.memories import BAM, HOPFIELD
from apstudio.networks.memories.summary import MemoryReport, make_report
from apstudio.panels.memory.charts import CapacityGauge
from apstudio.panels.memory.cue_row import CueRow
from apstudio.panels.memory.gallery import PatternGallery
from apstudio.panels.memory.pattern_edits import PatternEditor
from apstudio.panels.memory.pattern_toolbar import PatternTools
from apstudio.panels.memory.views import MemoryViews
from apstudio.style import named, plain_label
from apstudio.widgets import (
    create_combo,
    hbox,
    message_label,
    placeholder_label,
    set_combo_items,
    show_text,
    stack_vertically,
    tool_button,
    vbox,
)


class MemoryPanel(QWidget):
    def __init__(
        self, document: Document, run: LiveRun, tasks: BackgroundTasks, file_dialogs: FileDialogs
    ) -> None:
        super().__init__()
        self._document, self._run = document, run
        self._node: Node | None = None
        self._report: MemoryReport | None = None
        self._nodes = create_combo("memory_node", _("The memory that is shown."), 7)
        self._gallery = named(PatternGallery(), "gallery")
        self._tools = PatternTools(file_dialogs, tasks, self._gallery)
        self._cue_row = CueRow(document, run, self._gallery)
        self.recalling = self._cue_row.recalling
        self._views = MemoryViews(run, tasks)
        self._verdict = named(plain_label(wrap=True), "verdict")
        self._gauge = named(
            CapacityGauge(), "gauge", _("The capacity is for random patterns. Fewer fit if alike.")
        )
        self._advice = message_label("advice")
        self._projection_button = tool_button("remedy", "", "", caption=_("Use projection"))
        self._page = QWidget()
        self._empty = placeholder_label(_("Add a Hopfield net or a BAM from the palette."))
        self._create_layout()
        self._update_visibility()
        self._nodes.activated.connect(self._update_from_project)
        self._gallery.current_changed.connect(self._show_pattern)
        self._views.pattern.drawn.connect(partial(self._tools.edit_current, PatternEditor.redraw))
        self._views.state.drawn.connect(self._cue_row.apply_drawn_cue)
        self._views.tab_changed.connect(self._update_visibility)
        self._tools.preview_toggled.connect(self._update_visibility)
        self._projection_button.clicked.connect(lambda: self._tools.edit(PatternEditor.use_projection))
        document.opened.connect(self._on_project_opened)
        document.edited.connect(self._update_from_project)
        for signal in (document.opened, document.edited, document.selection_changed, self._nodes.activated):
            signal.connect(self._tools.error_label.hide)
        document.selection_changed.connect(self._on_selection_changed)
        run.snapshot_changed.connect(self._request_report)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_from_project()
        self._on_selection_changed()

    def _create_layout(self) -> None:
        rows = (
            hbox(self._nodes, (self._tools, 1)),
            self._tools.error_label,
            self._gallery,
            (self._views, 1),
            # The verdict's height varies, and below the buttons it would move them.
            self._verdict,
            self._cue_row,
            hbox((self._gauge, 1), self._projection_button),
            self._advice,
        )
        self._page.setLayout(vbox(*rows, spacing=4, margins=(8, 6, 8, 6)))
        stack_vertically(self, self._page, self._tools.preview, self._empty)

    def _update_visibility(self) -> None:
        editor, previewing = self._tools.editor, self._tools.is_previewing
        self._tools.preview.setVisible(previewing)
        self._page.setVisible(editor is not None and not previewing)
        self._page.setEnabled(editor is not None)
        self._empty.setVisible(editor is None)
        for widget in (self._cue_row, self._verdict):
            widget.setVisible(self._views.tab in ("recall", "energy"))

    def _on_project_opened(self) -> None:
        self._nodes.clear()
        self._node = None
        self._tools.set_editor(None)
        self._show_report(None)
        self._update_from_project()

    def _on_selection_changed(self) -> None:
        node = self._document.current_node
        if node and self._nodes.findText(node) >= 0:
            self._nodes.setCurrentText(node)
            self._update_from_project()

    def _update_from_project(self) -> None:
        # The editor follows the project even in a hidden panel, where an import may still be under way.
        ids = [node.id for node in self._document.project.nodes if node.kind in (HOPFIELD, BAM)]
        set_combo_items(self._nodes, zip(ids, ids, strict=True), self._nodes.currentData())
        self._nodes.setVisible(len(ids) > 1)
        self._node = self._document.project.node(self._nodes.currentText()) if ids else None
        editor = PatternEditor.of(self._document, self._node.id) if self._node else None
        # Keep an equal editor, because its cached rows are slow to rebuild for a large memory.
        if editor != self._tools.editor:
            self._tools.set_editor(editor)
        self._update_visibility()
        if self._report and not self._is_current(self._report):
            self._show_report(None)
        if editor and self.isVisible():
            self._cue_row.node = editor.node
            self._fill_gallery()
            self._show_report(self._report)
            self._request_report()

    def _is_current(self, report: MemoryReport) -> bool:
        editor = self._tools.editor
        return editor is not None and (report.node, report.layers) == (editor.node, editor.layers)

    def _request_report(self) -> None:
        if self.isVisible() and self._tools.editor and not self._run.starting_up:
            question = partial(make_report, node=self._tools.editor.node)
            self._run.ask("memory", question, self._on_report, self._verdict.setText)

    def _on_report(self, report: MemoryReport) -> None:
        if self._is_current(report):
            is_new = self._report is None or self._report.stored is not report.stored
            self._show_report(report)
            if is_new:
                self._fill_gallery()

    def _show_report(self, report: MemoryReport | None) -> None:
        self._report = report
        self._cue_row.is_moving = report is not None and report.outcome.kind == "moving"
        self._views.show_report(self._node, report)
        self._gallery.mark_unstable(report.unstable if report else frozenset())
        self._verdict.setText(report.verdict if report else "")
        show_text(self._advice, report.advice if report else "")
        self._projection_button.setVisible(bool(report and report.projection_helps))
        self._gauge.setVisible(report is not None)
        if report:
            self._gauge.show_load(len(report.stored.names), len(report.unstable), report.capacity)

    def _fill_gallery(self) -> None:
        if editor := self._tools.editor:
            names, rows = [pattern.name for pattern in editor.patterns], list(editor.rows)
            if self._report:
                stored = self._report.stored
                names += stored.names[stored.drawn :]
                rows += list(stored.rows[stored.drawn :])
            self._gallery.show_patterns(editor.layers, names, rows, len(editor.patterns))

    def _show_pattern(self) -> None:
        pattern_model, place = self._gallery.pattern_model, self._gallery.current_row
        self._views.pattern.editable = self._gallery.is_editable
        self._views.pattern.show_shades(
            pattern_model.layers if place >= 0 else (),
            pattern_model.rows[place] if place >= 0 else np.empty(0),
        )
