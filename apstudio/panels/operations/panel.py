"""The form in which the user gives an object's name and parts, and presses Teach, Recognize or Decode."""

import unicodedata
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QTabBar,
    QWidget,
)

from apstudio.app.services import Document, Navigator
from apstudio.errors import ActionError, Error
from apstudio.i18n import N_, _
from apstudio.panels.operations.controller import OperationsController
from apstudio.program.operations.table_rows import Whole, lists_parts, read_wholes
from apstudio.style import escape_mnemonic, icon, named, plain_label
from apstudio.text_utils import join_items, join_names, split_items, truncate
from apstudio.widgets import (
    LayoutPart,
    create_combo,
    create_popup_menu,
    hbox,
    message_label,
    set_combo_items,
    show_text,
    tool_button,
    vbox,
)

_TITLES = {"teach": N_("Teach"), "recognize": N_("Recognize"), "decode": N_("Decode")}
_MAX_LISTED = 200
_MAX_PREVIEWED = 5
_MAX_ANSWER_LENGTH = 600


class OperationsPanel(QScrollArea):
    def __init__(self, controller: OperationsController, document: Document, navigator: Navigator) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.controller, self._document = controller, document
        self._field: str | None = None
        self._tabs = named(QTabBar(expanding=True, usesScrollButtons=False), "operation")
        for title in _TITLES.values():
            self._tabs.addTab(_(title))
        self._heading = named(plain_label(role="heading"), "field")
        self._problem = message_label("problem", "help")
        self._body = QWidget()
        self._body.setLayout(vbox(self._create_form(navigator), *self._create_footer(), spacing=4))
        content, top = QWidget(), hbox(self._heading, (self._tabs, 1))
        content.setLayout(vbox(top, self._problem, self._body, None, spacing=4, margins=(8, 0, 8, 4)))
        self.setWidget(content)
        self._tabs.currentChanged.connect(self._on_operation_changed)
        controller.changed.connect(self._refresh)
        controller.operation_requested.connect(self._show_operation)
        controller.answered.connect(self._show_answer)
        controller.taught.connect(self._clear_form)
        document.opened.connect(self._clear_form)
        document.edited.connect(self._refresh)
        self._refresh()

    def _create_form(self, navigator: Navigator) -> QFormLayout:
        controller = self.controller
        self._form = form = QFormLayout()
        form.setVerticalSpacing(4)
        self._names = create_combo("names", _("The field below that holds the names of the wholes."), 8)
        self._names.activated.connect(lambda: controller.choose_names(self._names.currentData()))
        self._table = create_combo("source", _("Type one whole, or teach every row of a table."), 8)
        self._table.activated.connect(self._on_table_chosen)
        import_table = partial(navigator.table_name_requested.emit, self._choose_table)
        button = tool_button("import", "table-arrow-left", _("Import a table to teach from."), import_table)
        self._source_row = hbox((self._table, 1), button)
        self._reading = create_combo(
            "reading", _("Whether a part is the text of a cell, or also names its column."), 8
        )
        set_combo_items(self._reading, [(_("The cells as they are"), True), (_("Column=value"), False)])
        self._reading.activated.connect(self._refresh)
        self._preview = message_label("preview", "help")
        self._name = self._create_box(
            "name", _("such as football"), lambda: controller.known.wholes, self._pick_name
        )
        self._parts = self._create_box("parts", "", lambda: controller.known.parts, self._add_part)
        self._name.returnPressed.connect(self._on_name_entered)
        self._parts.returnPressed.connect(self._submit)
        form.addRow(_("Names in"), self._names)
        form.addRow(_("Source"), self._source_row)
        form.addRow(_("Parts"), self._reading)
        form.addRow(_("Name"), self._name)
        form.addRow(_("Parts"), self._parts)
        return form

    def _create_footer(self) -> list[LayoutPart]:
        """Return the widgets below the form. If they were in it, its hidden rows would clip wrapped text."""
        self._button = named(QPushButton(icon("play"), ""), "submit")
        self._button.clicked.connect(self._submit)
        stepping = named(
            QCheckBox(_("Step by step")), "stepping", _("Pause before the first clock, to watch each one.")
        )
        stepping.toggled.connect(lambda checked: setattr(self.controller, "steps_through", checked))
        self._answer = message_label("answer", "heading")
        self._answer.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._complaint = message_label("complaint")
        self._offer = message_label("offer", "notice")
        self._rewrite = named(QPushButton(icon("refresh"), _("Rewrite the procedures")), "rewrite")
        self._rewrite.clicked.connect(self.controller.write)
        buttons = hbox((self._button, 1), stepping, spacing=10)
        return [self._preview, buttons, self._answer, self._complaint, self._offer, self._rewrite]

    def _create_box(
        self, name: str, example: str, known: Callable[[], Sequence[str]], pick: Callable[[str], None]
    ) -> QLineEdit:
        """Return a line edit whose drop-down button lists the `known` names and passes one to `pick`."""

        def show_menu() -> None:
            menu = create_popup_menu(box)
            for each in known()[:_MAX_LISTED]:
                menu.addAction(escape_mnemonic(each), partial(pick, each))
            if menu.isEmpty():
                menu.addAction(_("Nothing is taught yet")).setEnabled(False)
            menu.popup(box.mapToGlobal(box.rect().bottomLeft()))

        box = named(QLineEdit(placeholderText=example), name)
        action = box.addAction(icon("menu-down"), QLineEdit.ActionPosition.TrailingPosition)
        action.setToolTip(_("Pick from what was taught."))
        action.triggered.connect(show_menu)
        return box

    @property
    def _operation(self) -> str:
        return list(_TITLES)[self._tabs.currentIndex()]

    @property
    def _chosen_table(self) -> str | None:
        return self._table.currentData() if self._operation == "teach" else None

    def _refresh(self) -> None:
        status, operation, form = self.controller.status, self._operation, self._form
        field = self.controller.field
        if field != self._field:
            # Text that was typed for one field must not be taught to another by accident.
            self._field = field
            self._table.setCurrentIndex(0)
            self._name.clear()
            self._parts.clear()
        self._heading.setText(truncate(field or "", 10))
        show_text(self._problem, status.problem if field else _("Select an associative field."))
        self._body.setVisible(not self._problem.text())
        fields = [(each, each) for each in status.name_fields]
        set_combo_items(self._names, [*fields, (_("Labels only"), "")], status.names or "")
        tables = [(_("Table “{name}”").format(name=name), name) for name in self._document.project.tables]
        set_combo_items(self._table, [(_("This form"), None), *tables], self._table.currentData())
        has_table = self._chosen_table is not None
        form.setRowVisible(self._names, bool(fields) and operation == "teach")
        form.setRowVisible(self._source_row, operation == "teach")
        form.setRowVisible(self._reading, has_table)
        self._preview.setVisible(has_table)
        form.setRowVisible(self._name, not has_table and operation != "recognize")
        form.setRowVisible(self._parts, not has_table and operation != "decode")
        self._parts.setPlaceholderText(self._describe_parts())
        self._button.setText(_(_TITLES[operation]))
        show_text(self._offer, status.describe_changes())
        self._rewrite.setVisible(bool(status.plan and status.suffix))
        if has_table and self.isVisible():
            self._preview.setText(self._describe_table())

    def _describe_parts(self) -> str:
        level = self.controller.status.level
        if level and level.lower_levels:
            return _("names taught in {field}").format(field=level.lower_levels[0])
        is_optional = self._operation == "teach" and level and not level.parts
        return _("optional") if is_optional else _("such as round, leather, rubber")

    def _choose_table(self, name: str) -> None:
        self._table.setCurrentIndex(self._table.findData(name))
        self._on_table_chosen()

    def _read_table(self) -> list[Whole]:
        return read_wholes(
            self._document.project.tables[self._table.currentData()], self._reading.currentData()
        )

    def _describe_table(self) -> str:
        try:
            wholes = self._read_table()
        except Error as error:
            return str(error)
        name, parts = wholes[0]
        text = _("Row 1 of {count:,} is “{name}”: {parts}")
        return text.format(count=len(wholes), name=name, parts=join_names(parts, _MAX_PREVIEWED))

    def _on_table_chosen(self) -> None:
        if table := self._document.project.tables.get(self._chosen_table or ""):
            cells = {cell for row in table.rows for cell in row[int(table.named) :] if cell}
            are_parts = lists_parts(table) or cells <= set(self.controller.known.parts)
            self._reading.setCurrentIndex(self._reading.findData(are_parts))
        self._refresh()

    def _on_operation_changed(self) -> None:
        self._show_answer("", False)
        self._refresh()
        box = self._parts if self._operation == "recognize" else self._name
        box.setFocus()
        box.selectAll()

    def _show_operation(self, operation: str) -> None:
        self._tabs.setCurrentIndex(list(_TITLES).index(operation))
        self._on_operation_changed()

    def _pick_name(self, name: str) -> None:
        self._name.setText(name)

    def _add_part(self, part: str) -> None:
        self._parts.setText(join_items(dict.fromkeys([*split_items(self._parts.text()), part])))

    def _on_name_entered(self) -> None:
        level = self.controller.status.level
        # The parts may be left over from Recognize, so Enter in the name box never teaches them unseen.
        if self._operation == "teach" and level and level.parts:
            self._parts.setFocus()
            self._parts.selectAll()
        else:
            self._submit()

    def _submit(self) -> None:
        try:
            if self._operation == "recognize":
                self.controller.recognize(self._typed_parts())
            elif self._operation == "decode":
                self.controller.decode(self._typed_name())
            elif self._chosen_table is None:
                self.controller.teach([(self._typed_name(), self._typed_parts())])
            else:
                self.controller.teach(self._read_table())
        except Error as error:
            self._show_answer(str(error), True)

    def _typed_name(self) -> str:
        if name := _tidy(self._name.text()):
            return name
        raise ActionError(_("Type a name."))

    def _typed_parts(self) -> list[str]:
        parts, level = split_items(_tidy(self._parts.text())), self.controller.status.level
        if parts or (self._operation == "teach" and level and not level.parts):
            return parts
        raise ActionError(_("Type the parts, with commas between them."))

    def _show_answer(self, text: str, failed: bool) -> None:
        for label, is_shown in ((self._answer, not failed), (self._complaint, failed)):
            show_text(label, truncate(text, _MAX_ANSWER_LENGTH) if is_shown else "")

    def _clear_form(self) -> None:
        if self._parts.hasFocus() or self._button.hasFocus():
            self._name.setFocus()
        self._name.clear()
        self._parts.clear()


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
