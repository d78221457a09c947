"""The project's errors and warnings. Choosing one shows its node, link or line."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListView, QListWidget, QListWidgetItem

from apstudio.app.services import Document, Navigator
from apstudio.app.widgets import severity_icon
from apstudio.i18n import _
from apstudio.model.problems import Problem

_MAX_LISTED = 200


class ProblemList(QListWidget):
    def __init__(self, document: Document, navigator: Navigator) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setWordWrap(True)
        self.setSpacing(2)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document, self._navigator = document, navigator
        self._problems: list[Problem] | None = None
        self.itemClicked.connect(self._jump)
        self.itemActivated.connect(self._jump)
        document.problems_changed.connect(self._refresh)

    def _refresh(self) -> None:
        problems = self._document.problems
        if problems == self._problems:
            return
        self._problems = problems
        signs = {severity: severity_icon(severity) for severity in ("error", "warning")}
        self.clear()
        for problem in problems[:_MAX_LISTED]:
            self.addItem(QListWidgetItem(signs[problem.severity], str(problem)))
        if not problems:
            self._add_remark(_("No problems."))
        elif len(problems) > _MAX_LISTED:
            self._add_remark(_("And {count} more.").format(count=len(problems) - _MAX_LISTED))
        self.setWindowTitle(
            _("Problems ({count})").format(count=len(problems)) if problems else _("Problems")
        )

    def _add_remark(self, text: str) -> None:
        remark = QListWidgetItem(text, self)
        remark.setFlags(Qt.ItemFlag.NoItemFlags)

    def _jump(self, item: QListWidgetItem) -> None:
        if self._problems and item.flags() & Qt.ItemFlag.ItemIsEnabled:
            self._navigator.location_requested.emit(self._problems[self.row(item)])
