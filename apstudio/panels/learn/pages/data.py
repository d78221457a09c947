"""The Data tab: how the file is read, the kind of each column, and the rows or pictures themselves."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidgetItem,
    QWidget,
)

from apstudio import theme
from apstudio.app.import_source import ImportSource
from apstudio.app.read_options_form import ReadOptionsForm
from apstudio.app.services import BackgroundTasks, Navigator
from apstudio.formats.cells.options import DATA_OPTIONS
from apstudio.i18n import N_, _
from apstudio.panels.learn.controller import LearnController
from apstudio.panels.learn.sources import ArrayData, TableData
from apstudio.panels.learn.views.grid import Gallery, GridColumn, GridView
from apstudio.style import faded, icon, named, plain_tooltip
from apstudio.widgets import (
    Index,
    create_flat_tree,
    hbox,
    message_label,
    set_combo_items,
    show_text,
    tool_button,
    vbox,
)

_KINDS = {"number": N_("Number"), "category": N_("Category"), "ignored": N_("Left out")}


class KindDelegate(QStyledItemDelegate):
    """Edits a column's kind in a combo box that commits at the first choice."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        combo = named(QComboBox(parent), "kind")
        set_combo_items(combo, ((_(title), kind) for kind, title in _KINDS.items()))
        combo.activated.connect(lambda: self._finish(combo))
        return combo

    def setEditorData(self, editor: Any, index: Index) -> None:
        editor.setCurrentText(index.data())

    def setModelData(self, editor: Any, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, editor.currentData(), Qt.ItemDataRole.UserRole)

    def _finish(self, combo: QComboBox) -> None:
        self.commitData.emit(combo)
        self.closeEditor.emit(combo)


class DataPage(QWidget):
    def __init__(self, navigator: Navigator, tasks: BackgroundTasks, controller: LearnController) -> None:
        super().__init__()
        self._navigator, self._tasks, self._controller = navigator, tasks, controller
        self._looks: dict[str, object] = {}
        """The kind, target flag and theme with which each column's entry was last drawn, by column name."""
        self._counted: object = None
        """The data and the target column whose classes are shown or being counted."""
        self._columns = create_flat_tree("columns", 2)
        self._columns.setHeaderLabels([_("Column"), _("Kind")])
        self._columns.headerItem().setToolTip(
            1, plain_tooltip(_("Near numbers get similar codes, and categories get unrelated ones."))
        )
        self._columns.setFixedWidth(300)
        self._columns.setColumnWidth(0, 160)
        self._columns.setFrameShape(self._columns.Shape.StyledPanel)
        self._columns.setEditTriggers(self._columns.EditTrigger.NoEditTriggers)
        self._columns.setItemDelegateForColumn(1, KindDelegate(self))
        self._classes, self._rows = GridView("classes"), GridView("rows", tasks)
        self._gallery = Gallery("gallery")
        self._classes.setFixedWidth(240)
        self._classes.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._form = self._create_form()
        self._notes = message_label("notes", "help")
        self._right = vbox(self._form, self._notes, (self._rows, 1), (self._gallery, 1))
        import_help = _("Keep the table in the project for the program to read, without learning from it.")
        self._import = tool_button(
            "import_table", "table-arrow-left", import_help, self._import_table, _("Import as a table…")
        )
        side = vbox((self._classes, 1))
        side.addWidget(self._import, 0, Qt.AlignmentFlag.AlignBottom | Qt.AlignmentFlag.AlignRight)
        self.setLayout(hbox(self._columns, (self._right, 1), side, margins=(6, 4, 6, 4)))
        self._columns.itemClicked.connect(self._edit_kind)
        self._columns.itemActivated.connect(self._edit_kind)
        self._columns.itemChanged.connect(self._on_kind_chosen)
        controller.source_changed.connect(self._replace_form)
        controller.data_changed.connect(self._show_data)
        controller.task_changed.connect(self._show_task)
        theme.changed.connect(self._show_task)
        self._show_data()
        self._show_task()

    def _create_form(self) -> ReadOptionsForm:
        form = ReadOptionsForm(DATA_OPTIONS)
        form.changed.connect(lambda: self._controller.read_again(self._form.options))
        return form

    def _replace_form(self) -> None:
        """Reset the reading options, since those chosen for one file say nothing about the next."""
        old, self._form = self._form, self._create_form()
        self._right.replaceWidget(old, self._form)
        old.hide()
        old.deleteLater()

    def _show_data(self) -> None:
        data = self._controller.data
        preview = data.preview if isinstance(data, TableData) else None
        self._import.setVisible(preview is not None)
        self._form.setVisible(bool(preview and not (preview.reading and preview.reading.kinds)))
        if preview:
            self._form.show_options(preview.options, preview.choices, preview.doubt)
        show_text(self._notes, " ".join(preview.reading.notes) if preview and preview.reading else "")
        columns, rows = data.grid() if data else ((), ())
        has_pictures = isinstance(data, ArrayData) and data.has_pictures
        self._rows.show_rows(columns, () if has_pictures else rows)
        self._rows.setVisible(not has_pictures)
        self._gallery.setVisible(has_pictures)
        if isinstance(data, ArrayData) and has_pictures:
            thumbnail = partial(data.examples.thumbnail, size=Gallery.PICTURE_SIZE)
            self._gallery.show_pictures(GridColumn("", data.class_of, picture=thumbnail), rows)
        self._columns.clear()
        self._looks.clear()
        self._columns.addTopLevelItems([QTreeWidgetItem([name]) for name in self._controller.kinds])
        self._columns.setVisible(bool(self._controller.kinds))

    def _show_task(self) -> None:
        controller, colours = self._controller, theme.current()
        arrow, flag = icon("menu-down"), icon("bullseye-arrow", colours.accent)
        with QSignalBlocker(self._columns):
            for row, (name, kind) in enumerate(controller.kinds.items()):
                is_target = name == controller.target
                look = kind, is_target, colours
                # Restyling thousands of unchanged columns would hold up the window.
                if self._looks.get(name) != look and (item := self._columns.topLevelItem(row)):
                    self._looks[name] = look
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                    item.setText(1, _("To predict") if is_target else _(_KINDS[kind]))
                    item.setData(1, Qt.ItemDataRole.UserRole, kind)
                    item.setIcon(1, flag if is_target else arrow)
                    item.setForeground(
                        0, faded(colours.text, 0.45 if kind == "ignored" and not is_target else 1)
                    )
        self._count_classes()

    def _count_classes(self) -> None:
        data, target = wanted = self._controller.data, self._controller.target
        if wanted != self._counted:
            self._counted = wanted
            self._classes.show_rows()
            self._tasks.compute(
                object(),
                lambda: data.class_counts(target).most_common() if data else [],
                partial(self._show_classes, wanted),
            )

    def _show_classes(self, counted: object, counts: list[tuple[str, int]]) -> None:
        if counted != self._counted:
            return
        columns = (
            GridColumn(_("Class"), lambda row: counts[row][0]),
            GridColumn(_("Examples"), lambda row: counts[row][1]),
        )
        self._classes.show_rows(columns, range(len(counts)))
        self._classes.setVisible(bool(counts))

    def _import_table(self) -> None:
        if data := self._controller.data:
            self._navigator.table_import_requested.emit([ImportSource(Path(data.source))], "")

    def _edit_kind(self, item: QTreeWidgetItem) -> None:
        if item.text(0) != self._controller.target:
            self._columns.editItem(item, 1)
            if isinstance(combo := self._columns.itemWidget(item, 1), QComboBox):
                combo.showPopup()

    def _on_kind_chosen(self, item: QTreeWidgetItem) -> None:
        self._looks.pop(item.text(0), None)
        self._controller.set_kind(item.text(0), item.data(1, Qt.ItemDataRole.UserRole))
