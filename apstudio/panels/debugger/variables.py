"""The call stack, innermost first, with the variables of each call and then the global ones."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from apstudio import theme
from apstudio.app.services import Document, LiveRun, Navigator
from apstudio.app.style import plain_label, plain_tooltip
from apstudio.app.widgets import flat_tree, stack_up
from apstudio.i18n import _
from apstudio.program.assist import follow_lines
from apstudio.simulation.simulation import Simulation

_MAX_CALLS = 50
_LINE = Qt.ItemDataRole.UserRole


class Scope(NamedTuple):
    key: tuple[int, str]
    """Its depth and procedure, by which it is known again after a step."""
    line: int | None
    variables: Mapping[str, str]


def _scopes(run: Simulation) -> list[Scope]:
    calls = [
        Scope((depth, each.procedure), each.line, each.variables) for depth, each in enumerate(run.stack())
    ]
    shared = run.global_variables()
    return calls[::-1] + [Scope((-1, ""), None, shared)] * bool(shared)


class VariablesPanel(QWidget):
    def __init__(self, document: Document, run: LiveRun, navigator: Navigator) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self._shown: list[Scope] = []
        self._folded: set[tuple[int, str]] = set()
        self._tree = flat_tree("stack", 2)
        self._tree.setRootIsDecorated(True)
        self._tree.setHeaderHidden(True)
        self._tree.setIndentation(14)
        self._tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self._remark = plain_label(role="help", wrap=True)
        self._remark.setContentsMargins(6, 4, 6, 4)
        stack_up(self, self._tree, self._remark, filling=self._tree)
        self.setFocusProxy(self._tree)
        self._tree.itemClicked.connect(self._go_to_call)
        self._tree.itemActivated.connect(self._go_to_call)
        run.snapshot_changed.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def _ask(self) -> None:
        run = self._run
        self._tree.setEnabled(run.snapshot.status != "running")
        if run.snapshot.status == "paused" and self.isVisible():
            run.ask("variables", _scopes, self._show, lambda _reason: self._show([]))
        elif run.snapshot.status != "running":
            self._show([])

    def _show(self, scopes: list[Scope]) -> None:
        calls = sum(scope.line is not None for scope in scopes)
        if calls > _MAX_CALLS:
            scopes = scopes[:_MAX_CALLS] + scopes[calls:]
            self._remark.setText(
                _("Outer calls that are not shown: {count}.").format(count=calls - _MAX_CALLS)
            )
        else:
            self._remark.setText(_("No procedure is under way. Step into one, or set a breakpoint."))
        self._remark.setVisible(not 0 < calls <= _MAX_CALLS)
        if scopes == self._shown:
            return
        for row, scope in enumerate(self._shown):
            item = self._tree.topLevelItem(row)
            (self._folded.discard if item and item.isExpanded() else self._folded.add)(scope.key)
        before = {scope.key: scope.variables for scope in self._shown}
        same_call = scopes and self._shown and scopes[0].key == self._shown[0].key
        place = self._tree.verticalScrollBar().value() if same_call else 0
        self._shown = scopes
        self._tree.clear()
        for scope in scopes:
            self._add(scope, before.get(scope.key, scope.variables))
        self._tree.doItemsLayout()
        self._tree.verticalScrollBar().setValue(place)

    def _add(self, scope: Scope, before: Mapping[str, str]) -> None:
        if scope.line is None:
            title = _("Global variables")
        else:
            title = _("{procedure}, line {line}").format(
                procedure=scope.key[1] or _("top level"), line=scope.line
            )
        head, bold = QTreeWidgetItem(self._tree, [title]), QFont(self.font())
        bold.setBold(True)
        head.setFont(0, bold)
        head.setData(0, _LINE, scope.line)
        head.setFirstColumnSpanned(True)
        for name, value in scope.variables.items():
            item = QTreeWidgetItem(head, [name, value])
            item.setToolTip(1, plain_tooltip(value))
            if before.get(name) != value:
                item.setBackground(1, QColor(theme.current().running_line))
        head.setExpanded(scope.key not in self._folded)

    def _go_to_call(self, item: QTreeWidgetItem) -> None:
        if line := item.data(0, _LINE):
            for moved in follow_lines(self._run.running_program, self._document.project.program, [line]):
                self._navigator.go_to_line(moved)
