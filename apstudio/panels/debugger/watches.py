"""The Watches panel: expressions that are evaluated each clock, and can be plotted or pause the run."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidgetItem, QWidget

from apstudio import theme
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import Document, LiveRun
from apstudio.i18n import _
from apstudio.model.debugging import Watch
from apstudio.style import named, plain_tooltip
from apstudio.widgets import (
    ButtonBar,
    check_state,
    create_flat_tree,
    message_label,
    show_text,
    stack_vertically,
)

_EXPRESSION, _VALUE, _PLOT, _STOP = range(4)


class WatchesPanel(QWidget):
    def __init__(self, document: Document, run: LiveRun, control: RunCommands) -> None:
        super().__init__()
        self._document, self._run, self._control = document, run, control
        self._shown: tuple[Watch, ...] = ()
        self._entry = named(QLineEdit(), "new_watch", _("An expression in the program's language."))
        self._list = create_flat_tree("watch_list", 4)
        self._set_up_columns()
        self._bar = ButtonBar()
        self._bar.addWidget(self._entry)
        back_tip = _("Go back to the clock at which it last turned true.")
        forward_tip = _("Run to the clock at which it turns true.")
        self._row_actions = [
            self._bar.add_button("run_back_to", "skip-previous", back_tip, self._run_back_to),
            self._bar.add_button("run_to", "skip-next", forward_tip, self._run_to),
            self._bar.add_button(
                "remove_watch", "delete-outline", _("Remove the watch."), self._remove_watch
            ),
        ]
        self._row_actions[-1].setShortcuts([QKeySequence("Del"), QKeySequence("Backspace")])
        self._row_actions[-1].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._list.addActions(self._row_actions)
        self._list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._error_label = message_label("reason")
        self._error_label.setContentsMargins(6, 2, 6, 2)
        stack_vertically(self, self._bar, self._list, self._error_label, filling=self._list)
        self.setFocusProxy(self._entry)
        self._entry.returnPressed.connect(self._add_watch)
        self._list.itemChanged.connect(self._on_item_changed)
        self._list.itemActivated.connect(lambda item: self._list.editItem(item, _EXPRESSION))
        self._list.currentItemChanged.connect(self._update_values)
        document.opened.connect(self._update_from_project)
        document.edited.connect(self._update_from_project)
        run.snapshot_changed.connect(self._update_values)
        self._update_from_project()

    def _set_up_columns(self) -> None:
        self._list.setHeaderLabels([_("Expression"), _("Value"), _("Plot"), _("Stop")])
        self._list.setEditTriggers(self._list.EditTrigger.NoEditTriggers)
        header, titles = self._list.header(), self._list.headerItem()
        titles.setToolTip(_PLOT, _("Draw its number under the rasters."))
        titles.setToolTip(_STOP, _("Pause any run at the clock at which it turns true."))
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_EXPRESSION, QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_VALUE, QHeaderView.ResizeMode.Interactive)
        header.resizeSection(_VALUE, 80)

    @property
    def _current_row(self) -> int:
        return self._list.currentIndex().row()

    def _update_from_project(self) -> None:
        project = self._document.project
        example = next((node.id for node in project.nodes if node.kind.inputs), "Buffer")
        self._entry.setPlaceholderText(_("Add a watch, such as count({id}) > 400").format(id=example))
        chosen, self._shown = self._current_row, project.watches
        with QSignalBlocker(self._list):
            while self._list.topLevelItemCount() > len(self._shown):
                self._list.takeTopLevelItem(len(self._shown))
            for row, watch in enumerate(self._shown):
                item = self._list.topLevelItem(row) or QTreeWidgetItem(self._list)
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setText(_EXPRESSION, watch.expression)
                item.setToolTip(_EXPRESSION, plain_tooltip(watch.expression))
                item.setCheckState(_PLOT, check_state(watch.plotted))
                item.setCheckState(_STOP, check_state(watch.stops))
            self._select_row(min(max(chosen, 0), len(self._shown) - 1))
        self._update_values()

    def _select_row(self, row: int) -> None:
        if row != self._current_row and (item := self._list.topLevelItem(row)):
            self._list.setCurrentItem(item)

    def _update_values(self) -> None:
        readings, colours, reason = self._run.snapshot.watches, theme.current(), ""
        with QSignalBlocker(self._list):
            for row in range(len(self._shown)):
                item = self._list.topLevelItem(row)
                assert item is not None
                reading = readings[row] if len(readings) == len(self._shown) else None
                text, failed = (reading.text, reading.failed) if reading else ("", False)
                item.setText(_VALUE, _("no value") if failed else text)
                item.setToolTip(_VALUE, plain_tooltip(text))
                item.setForeground(_VALUE, QColor(colours.error if failed else colours.text))
                if failed and row == self._current_row:
                    reason = text
        show_text(self._error_label, reason)
        for action in self._row_actions:
            action.setEnabled(self._current_row >= 0)

    def _add_watch(self) -> None:
        if expression := self._entry.text().strip():
            self._set_watches(_("Add a watch"), [*self._shown, Watch(expression)])
            self._entry.clear()
            self._select_row(len(self._shown) - 1)

    def _remove_watch(self) -> None:
        row = self._current_row
        self._set_watches(_("Remove a watch"), self._shown[:row] + self._shown[row + 1 :])

    def _on_item_changed(self, item: QTreeWidgetItem) -> None:
        row, watches = self._list.indexOfTopLevelItem(item), list(self._shown)
        stops, plotted = (item.checkState(column) == Qt.CheckState.Checked for column in (_STOP, _PLOT))
        watches[row] = Watch(item.text(_EXPRESSION).strip() or watches[row].expression, stops, plotted)
        self._set_watches(_("Change a watch"), watches)
        # A rejected edit, such as empty text, emits no signal, so restore the row here.
        self._update_from_project()

    def _set_watches(self, title: str, watches: Sequence[Watch]) -> None:
        with self._document.editor.edit(title):
            self._document.project.set_watches(watches)

    def _run_back_to(self) -> None:
        search = partial(self._run.run_until, self._shown[self._current_row].expression, backwards=True)
        self._control.when_paused(search)

    def _run_to(self) -> None:
        control = self._control
        search = partial(self._run.run_until, self._shown[self._current_row].expression)

        def start_or_continue() -> None:
            if control.will_start_procedure:
                control.prepare(self._run.procedure, search)
            else:
                search()

        control.when_paused(start_or_continue)
