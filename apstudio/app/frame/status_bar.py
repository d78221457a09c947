"""The status bar: messages, the run's state, a busy indicator at startup, and the number of problems."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QStatusBar, QToolButton

from apstudio.app.services import Document, LiveRun, Navigator, Notifier
from apstudio.i18n import _, ngettext
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.style import icon, named, plain_label
from apstudio.widgets import severity_icon

_MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, document: Document, run: LiveRun, navigator: Navigator, notifier: Notifier) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self._run = document, run
        self._state = named(plain_label(), "state")
        self._busy = QProgressBar(maximum=0, textVisible=False)
        self._busy.setFixedSize(120, 12)
        self._problems = QToolButton(
            autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon
        )
        for widget in (self._state, self._busy, self._problems):
            self.addPermanentWidget(widget)
        self._problems.clicked.connect(lambda: navigator.panel_requested.emit("problems"))
        notifier.status.connect(lambda text: self.showMessage(text, _MESSAGE_MS))
        document.opened.connect(self.clearMessage)
        run.snapshot_changed.connect(self._show_state)
        document.problems_changed.connect(self._update_problem_count)

    def _show_state(self, snapshot: Snapshot) -> None:
        if snapshot.status == "compiling":
            text = _("Compiling for this computer, only this once. You can edit meanwhile.")
        elif snapshot.status == "loading":
            text = _("Loading…")
        elif snapshot.procedure:
            text = _("Running “{name}”") if snapshot.status == "running" else _("Paused in “{name}”")
        else:
            text = ""
        self._state.setText(text.format(name=snapshot.procedure))
        self._busy.setVisible(self._run.starting_up)

    def _update_problem_count(self) -> None:
        counts = Counter(problem.severity for problem in self._document.problems)
        if count := counts["error"]:
            text, sign = ngettext("{count} error", "{count} errors", count), severity_icon("error")
        elif count := counts["warning"]:
            text, sign = ngettext("{count} warning", "{count} warnings", count), severity_icon("warning")
        else:
            text, sign = _("No problems"), icon("check")
        self._problems.setText(text.format(count=count))
        self._problems.setIcon(sign)
