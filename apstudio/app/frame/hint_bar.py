"""The hint bar above the canvas, which tells a beginner what to do next."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QToolButton, QWidget

from apstudio import theme
from apstudio.app.frame.hints import next_hint
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun
from apstudio.app.style import icon, named, plain_label
from apstudio.app.widgets import CanvasTools, ElidedLabel, hbox
from apstudio.i18n import N_, _

ENTER = Command(
    "view.enter", N_("Op&en the node"), N_("Show the graph inside the selected node."), "", ("Alt+Down",)
)
LEAVE = Command(
    "view.leave", N_("&Back to the structure"), N_("Leave the graph inside a node."), "arrow-up", ("Alt+Up",)
)


class Breadcrumb(QWidget):
    def __init__(self, document: Document, commands: CommandRegistry) -> None:
        super().__init__()
        self._document = document
        self._enter = commands.add(ENTER, lambda: document.enter_node(document.current_node))
        self._leave = commands.add(LEAVE, lambda: document.enter_node(None))
        up = named(
            QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), LEAVE.id
        )
        up.setIcon(icon("arrow-left"))
        up.setText(_("Structure"))
        up.setToolTip(self._leave.toolTip())
        up.clicked.connect(self._leave.trigger)
        self._name = named(plain_label(role="heading"), "inside")
        self.setLayout(hbox(up, plain_label("›"), self._name, spacing=4, margins=(0, 0, 6, 0)))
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


class HintBar(QFrame):
    def __init__(self, document: Document, run: LiveRun, breadcrumb: Breadcrumb, tools: CanvasTools) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._document, self._run = document, run
        self._empty_hint = ""
        self._hint = named(ElidedLabel(), "hint")
        # The height is fixed, so that the canvas never shifts under the pointer.
        self.setFixedHeight(self.fontMetrics().height() + 10)
        self._icon = QLabel()
        self._update_icon()
        theme.changed.connect(self._update_icon)
        self.setLayout(hbox(breadcrumb, self._icon, (self._hint, 1), tools, margins=(6, 0, 6, 0)))
        for signal in (
            document.edited,
            document.diagram_changed,
            run.snapshot_changed,
            run.procedure_changed,
            run.pending_actions.changed,
        ):
            signal.connect(self._refresh)

    def set_empty_hint(self, text: str) -> None:
        """Use this hint for a project without nodes, or the usual one if `text` is empty."""
        self._empty_hint = text
        self._refresh()

    def _update_icon(self) -> None:
        self._icon.setPixmap(icon("lightbulb-on-outline", theme.current().accent).pixmap(QSize(16, 16)))

    def _refresh(self) -> None:
        run = self._run
        if self._empty_hint and not self._document.project.graph:
            self._hint.setText(self._empty_hint)
        elif self._document.entered_node or run.procedure is not None or run.snapshot.status != "running":
            self._hint.setText(next_hint(self._document, run))
