"""The Tables panel, which lists the project's tables and edits the selected one."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from apstudio.app.services import CommandRegistry, Document, Navigator, Notifier
from apstudio.i18n import _
from apstudio.model.renaming import rename_table_in_program
from apstudio.model.tables import Table, unused_names
from apstudio.panels.tables.grid_editor import GridEditor, size_text
from apstudio.panels.tables.importing import IMPORT, PASTE, TableImporter
from apstudio.style import named, plain_label
from apstudio.widgets import ButtonBar, hbox, placeholder_label, vbox

_LIST_WIDTH = 170


class TablesPanel(QWidget):
    def __init__(
        self,
        document: Document,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
        importer: TableImporter,
    ) -> None:
        super().__init__()
        self._document, self._notifier = document, notifier
        self._navigator, self._importer = navigator, importer
        self._names: list[str] = []
        self._list = named(QListWidget(), "names")
        self._list.setFixedWidth(_LIST_WIDTH)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.grid = named(GridEditor(document, notifier), "cells")
        self._size = named(plain_label(role="help"), "size")
        self._empty = placeholder_label(
            _("No tables yet. Import a CSV file or a workbook, paste cells, or drop a file on the window.")
        )
        left_bar, right_bar = ButtonBar(), ButtonBar()
        for command in (IMPORT, PASTE):
            left_bar.add(commands[command.id])
        left_bar.add_button("new_table", "table-plus", _("New table"), self._add_new)
        rename = left_bar.add_button("rename_table", "rename-box", _("Rename the table"), self._edit_name)
        delete = left_bar.add_button("delete_table", "delete-outline", _("Delete the table"), self._delete)
        for action in self.grid.shape_actions:
            right_bar.add(action, caption=True)
        title = _("Learn from this table")
        learn = right_bar.add_button("learn_from_table", "school-outline", title, self._learn, title)
        self._table_actions = [rename, delete, learn, *self.grid.shape_actions]
        self._list.addActions([rename, delete])
        self._list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        right = vbox(hbox((right_bar, 1), self._size), (self.grid, 1), (self._empty, 1))
        self.setLayout(hbox(vbox(left_bar, self._list), (right, 1), spacing=4, margins=(4, 2, 6, 4)))

        self._list.currentRowChanged.connect(self._show_current)
        self._list.itemDelegate().closeEditor.connect(self._on_name_edited)
        document.opened.connect(self._update_from_project)
        document.edited.connect(self._update_from_project)
        self._importer.added.connect(self._select)
        self.setFocusProxy(self.grid)
        self._update_from_project()

    @property
    def current(self) -> str | None:
        row = self._list.currentRow()
        return self._names[row] if 0 <= row < len(self._names) else None

    def _update_from_project(self) -> None:
        tables, current, row = self._document.project.tables, self.current, self._list.currentRow()
        if (names := sorted(tables)) != self._names:
            # Select a table that has just appeared, for example after an undo.
            new_names = [name for name in names if name not in self._names]
            wanted = next(iter(new_names), current)
            self._names = names
            with QSignalBlocker(self._list):
                self._list.clear()
                for name in names:
                    item = QListWidgetItem(name, self._list)
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self._list.setCurrentRow(names.index(wanted) if wanted in names else min(row, len(names) - 1))
        self._show_current()

    def _show_current(self) -> None:
        name = self.current
        self.grid.show_table(name)
        self.grid.setVisible(name is not None)
        self._empty.setVisible(name is None)
        self._size.setText("" if name is None else size_text(self.grid.table))
        for action in self._table_actions:
            action.setEnabled(name is not None)

    def _select(self, name: str) -> None:
        if name in self._names:
            self._list.setCurrentRow(self._names.index(name))
            self.grid.setFocus()

    def _add_new(self) -> None:
        self._document.finish_typing()
        blank = Table((_("name"), _("feature")), (("", ""),))
        self._importer.add(unused_names(_("table"), self._names)[0], blank, _("New table"))

    def _learn(self) -> None:
        self._document.finish_typing()
        self._navigator.panel_requested.emit("learn")
        self._navigator.data_requested.emit(self.current)

    def _delete(self) -> None:
        document = self._document
        document.finish_typing()
        if (name := self.current) is not None:
            with document.editor.edit(_("Delete a table")):
                document.project.set_table(name, None)

    def _edit_name(self) -> None:
        self._list.editItem(self._list.currentItem())

    def _on_name_edited(self) -> None:
        for row, name in enumerate(self._names):
            if (typed := self._list.item(row).text()) != name:
                self._list.item(row).setText(name)
                self._rename(name, " ".join(typed.split()))
                return

    def _rename(self, old_name: str, new_name: str) -> None:
        document = self._document
        project = document.project
        if not new_name or new_name in project.tables:
            self._notifier.status.emit(_("A table needs a name that no other table has."))
            return
        document.finish_typing()
        with document.editor.edit(_("Rename a table")):
            project.set_table(new_name, project.tables[old_name])
            project.set_table(old_name, None)
            project.program = rename_table_in_program(project.program, old_name, new_name)
            project.rename_source(old_name, new_name, project.nodes)
