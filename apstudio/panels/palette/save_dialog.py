"""The dialog that names a new block and chooses its procedures."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from apstudio.app.style import named, plain_label
from apstudio.i18n import _

_WIDTH = 420
_MAX_TITLE = 100


class SaveBlockDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, procedures: Sequence[str], chosen: Collection[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Save as a block"))
        self.setMinimumWidth(_WIDTH)
        self._title = named(QLineEdit(maxLength=_MAX_TITLE), "title")
        self._description = named(QLineEdit(), "description", _("Shown in the block's tooltip."))
        self._procedures = named(
            QListWidget(self),
            "procedures",
            _("A procedure brings along all that it calls, and the nodes that it needs."),
        )
        for name in procedures:
            state = Qt.CheckState.Checked if name in chosen else Qt.CheckState.Unchecked
            QListWidgetItem(name, self._procedures).setCheckState(state)
        self._procedures.setVisible(bool(procedures))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel, self
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        save = buttons.button(QDialogButtonBox.StandardButton.Save)
        save.setEnabled(False)
        self._title.textChanged.connect(lambda: save.setEnabled(bool(self.title)))
        self._title.setText(title)
        self._title.selectAll()
        form = QFormLayout(self)
        form.addRow(_("Name"), self._title)
        form.addRow(_("Description"), self._description)
        none = _("No procedure uses these nodes.")
        form.addRow(_("Procedures"), self._procedures if procedures else plain_label(none, "help"))
        form.addRow(buttons)
        self._title.setFocus()

    @property
    def title(self) -> str:
        return self._title.text().strip()

    @property
    def description(self) -> str:
        return self._description.text().strip()

    @property
    def procedures(self) -> list[str]:
        items = map(self._procedures.item, range(self._procedures.count()))
        return [item.text() for item in items if item.checkState() == Qt.CheckState.Checked]
