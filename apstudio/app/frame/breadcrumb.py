"""The way into a node's own graph, and back up."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from apstudio.app.services import Command, Commands, Document
from apstudio.app.style import icon, named, plain_label
from apstudio.i18n import N_, _

ENTER = Command(
    "view.enter", N_("Op&en the node"), N_("Show the graph inside the selected node."), "", ("Alt+Down",)
)
LEAVE = Command(
    "view.leave", N_("&Back to the structure"), N_("Leave the graph inside a node."), "arrow-up", ("Alt+Up",)
)


class Breadcrumb(QWidget):
    def __init__(self, document: Document, commands: Commands) -> None:
        super().__init__()
        self._document = document
        self._enter = commands.add(ENTER, lambda: document.enter_node(document.current_node))
        self._leave = commands.add(LEAVE, lambda: document.enter_node(None))
        up = named(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), LEAVE.id)
        up.setIcon(icon("arrow-left"))
        up.setText(_("Structure"))
        up.setToolTip(self._leave.toolTip())
        up.clicked.connect(self._leave.trigger)
        self._name = named(plain_label(role="heading"), "inside")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 6, 0)
        row.setSpacing(4)
        for widget in (up, plain_label("›"), self._name):
            row.addWidget(widget)
        for signal in (
            document.opened,
            document.edited,
            document.diagram_changed,
            document.selection_changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._document
        inside, current = document.entered_node, document.current_node
        self.setVisible(inside is not None)
        self._name.setText(self.fontMetrics().elidedText(inside or "", Qt.TextElideMode.ElideRight, 110))
        self._leave.setEnabled(inside is not None)
        self._enter.setEnabled(bool(not inside and current and document.project.node(current).kind.interior))
