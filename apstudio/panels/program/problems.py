"""The Problems panel, which lists errors and warnings. A click goes to the node, link or line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListView, QListWidget, QListWidgetItem

from apstudio.app.services import Document, Navigator
from apstudio.i18n import _
from apstudio.model.problems import Problem
from apstudio.widgets import severity_icon

_MAX_LISTED = 200


class ProblemsPanel(QListWidget):
    def __init__(self, document: Document, navigator: Navigator) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWordWrap(True)
        self.setSpacing(2)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document, self._navigator = document, navigator
        self._problems: list[Problem] | None = None
        self.itemClicked.connect(self._go_to_problem)
        self.itemActivated.connect(self._go_to_problem)
        document.problems_changed.connect(self._refresh)

    def has_problems(self) -> bool:
        return bool(self._document.problems)

    def _refresh(self) -> None:
        problems = self._document.problems
        if problems == self._problems:
            return
        self._problems = problems
        icons = {severity: severity_icon(severity) for severity in ("error", "warning")}
        self.clear()
        for problem in problems[:_MAX_LISTED]:
            self.addItem(QListWidgetItem(icons[problem.severity], str(problem)))
        if not problems:
            self._add_placeholder(_("No problems."))
        elif len(problems) > _MAX_LISTED:
            self._add_placeholder(_("And {count} more.").format(count=len(problems) - _MAX_LISTED))
        self.setWindowTitle(
            _("Problems ({count})").format(count=len(problems)) if problems else _("Problems")
        )

    def _add_placeholder(self, text: str) -> None:
        QListWidgetItem(text, self).setFlags(Qt.ItemFlag.NoItemFlags)

    def _go_to_problem(self, item: QListWidgetItem) -> None:
        if self._problems and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self._navigator.location_requested.emit(self._problems[self.row(item)])
