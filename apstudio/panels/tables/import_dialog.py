"""The preview of a table before it joins the project."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QTableView, QVBoxLayout

from apstudio.app.import_preview import Preview, compact, fit_columns
from apstudio.app.import_source import Source
from apstudio.app.session import Session
from apstudio.app.style import named, plain_label
from apstudio.errors import ActionError
from apstudio.formats.cells.grid import Sheet
from apstudio.formats.cells.table_file import main_sheet, table_in
from apstudio.i18n import _
from apstudio.model.tables import Table, free_names
from apstudio.panels.tables.table_model import NO_TABLE, TableModel, size_text

_SAMPLE_ROWS = 1_000
_SAMPLE_FEATURES = 8


class TableDialog(Preview):
    def __init__(self, session: Session, source: Source, remark: str = "") -> None:
        super().__init__(session, _("Import a table: {source}").format(source=source.title), "table_import")
        self._source = source
        self._sheets: list[Sheet] = []
        self._model = TableModel(self)
        stem = source.path.stem if source.path else free_names(_("table"), session.project.tables)[0]
        self._name = named(QLineEdit(stem), "name")
        self._sheet = named(QComboBox(), "sheet")
        self._sheet_label = plain_label(_("Sheet:"))
        self._size = named(plain_label(_("Reading…"), "help"), "size")
        self._view = named(compact(QTableView(), self._model), "cells")
        self._sample = named(plain_label(role="help", wrap=True), "sample")
        self._replacing = named(plain_label(role="notice", wrap=True), "replacing")
        top = QHBoxLayout()
        for widget in (plain_label(_("Name:")), self._name, self._sheet_label, self._sheet):
            top.addWidget(widget)
        top.addStretch(1)
        top.addWidget(self._size)
        column = QVBoxLayout(self)
        if remark:
            column.addWidget(plain_label(remark, "notice", wrap=True))
        column.addLayout(top)
        column.addWidget(self.refusal)
        column.addWidget(self._view, 1)
        for below in (self._sample, self._replacing, self.buttons):
            column.addWidget(below)
        self._sheet.hide()
        self._sheet_label.hide()
        self._name.setMinimumWidth(200)
        self.resize(820, 520)
        self._name.textChanged.connect(self._follow_name)
        self._sheet.activated.connect(self._read_sheet)
        self._follow_name()
        self.compute(source.sheets, self._list_sheets)

    @property
    def name(self) -> str:
        return " ".join(self._name.text().split())

    @property
    def table(self) -> Table:
        return self._model.table

    def fail(self, message: str) -> None:
        super().fail(self._source.shortened(message))
        if message:
            self._size.clear()

    def _list_sheets(self, sheets: list[Sheet]) -> None:
        self._sheets = sheets
        for sheet in sheets:
            self._sheet.addItem(_("{name} (hidden)").format(name=sheet.name) if sheet.hidden else sheet.name)
        self._sheet.setCurrentIndex(sheets.index(main_sheet(sheets)))
        self._sheet.setVisible(len(sheets) > 1)
        self._sheet_label.setVisible(len(sheets) > 1)
        self._read_sheet()

    def _read_sheet(self) -> None:
        sheet = self._sheets[self._sheet.currentIndex()]
        self._show(NO_TABLE)
        self.compute(partial(table_in, sheet.grid, sheet.place), self._show)

    def _show(self, table: Table) -> None:
        self.fail("")
        self._model.show(table)
        fit_columns(self._view)
        self._size.setText(size_text(table) if table.columns else _("Reading…"))
        self._sample.setText(_first_object(table))
        self._follow_name()

    def _follow_name(self) -> None:
        replacing = self.name in self.session.project.tables
        message = _("The project has a table “{name}”. This one will take its place.")
        self._replacing.setText(message.format(name=self.name))
        self._replacing.setVisible(replacing)
        self.accept_button.setText(_("Replace") if replacing else _("Import"))
        self.accept_button.setEnabled(bool(self.name and self.table.columns))


def _first_object(table: Table) -> str:
    """How the program will see the first row."""
    try:
        objects = Table(table.columns[:100], tuple(row[:100] for row in table.rows[:_SAMPLE_ROWS])).objects()
    except ActionError as error:
        return str(error)
    if not objects or not objects[0][1]:
        return ""
    name, features = objects[0]
    shown = ", ".join(feature[:40] for feature in features[:_SAMPLE_FEATURES])
    more = "…" if len(features) > _SAMPLE_FEATURES else "."
    return _("The first column gives the names: “{name}” has {features}").format(
        name=name[:60], features=shown + more
    )
