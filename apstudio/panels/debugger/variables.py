"""The Variables panel: the call stack, innermost first, with local and global variables."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from apstudio import theme
from apstudio.app.services import Document, LiveRun, Navigator
from apstudio.i18n import _
from apstudio.model.debugging import remap_lines
from apstudio.simulation.simulation import Simulation
from apstudio.style import plain_label, plain_tooltip
from apstudio.widgets import create_flat_tree, stack_vertically

_MAX_CALLS = 50
_LINE = Qt.ItemDataRole.UserRole


class StackScope(NamedTuple):
    key: tuple[int, str]
    """The call's depth and procedure name, which identify it from one step to the next."""
    line: int | None
    variables: Mapping[str, str]


def _read_scopes(run: Simulation) -> list[StackScope]:
    calls = [
        StackScope((depth, each.procedure), each.line, each.variables)
        for depth, each in enumerate(run.stack())
    ]
    shared = run.global_variables()
    return calls[::-1] + [StackScope((-1, ""), None, shared)] * bool(shared)


class VariablesPanel(QWidget):
    def __init__(self, document: Document, run: LiveRun, navigator: Navigator) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self._shown: list[StackScope] = []
        self._collapsed: set[tuple[int, str]] = set()
        self._tree = create_flat_tree("stack", 2)
        self._tree.setRootIsDecorated(True)
        self._tree.setHeaderHidden(True)
        self._tree.setIndentation(14)
        self._tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self._hint = plain_label(role="help", wrap=True)
        self._hint.setContentsMargins(6, 4, 6, 4)
        stack_vertically(self, self._tree, self._hint, filling=self._tree)
        self.setFocusProxy(self._tree)
        self._tree.itemClicked.connect(self._go_to_call)
        self._tree.itemActivated.connect(self._go_to_call)
        run.snapshot_changed.connect(self._request_scopes)

    def showEvent(self, event: QShowEvent) -> None:
        self._request_scopes()

    def _request_scopes(self) -> None:
        run = self._run
        self._tree.setEnabled(run.snapshot.status != "running")
        if run.snapshot.status == "paused" and self.isVisible():
            run.ask("variables", _read_scopes, self._show_scopes, lambda _reason: self._show_scopes([]))
        elif run.snapshot.status != "running":
            self._show_scopes([])

    def _show_scopes(self, scopes: list[StackScope]) -> None:
        calls = sum(scope.line is not None for scope in scopes)
        if calls > _MAX_CALLS:
            scopes = scopes[:_MAX_CALLS] + scopes[calls:]
            self._hint.setText(_("Outer calls that are not shown: {count}.").format(count=calls - _MAX_CALLS))
        else:
            self._hint.setText(_("No procedure is under way. Step into one, or set a breakpoint."))
        self._hint.setVisible(not 0 < calls <= _MAX_CALLS)
        if scopes == self._shown:
            return
        for row, scope in enumerate(self._shown):
            item = self._tree.topLevelItem(row)
            (self._collapsed.discard if item and item.isExpanded() else self._collapsed.add)(scope.key)
        before = {scope.key: scope.variables for scope in self._shown}
        same_call = scopes and self._shown and scopes[0].key == self._shown[0].key
        scroll_position = self._tree.verticalScrollBar().value() if same_call else 0
        self._shown = scopes
        self._tree.clear()
        for scope in scopes:
            self._add_scope(scope, before.get(scope.key, scope.variables))
        self._tree.doItemsLayout()
        self._tree.verticalScrollBar().setValue(scroll_position)

    def _add_scope(self, scope: StackScope, before: Mapping[str, str]) -> None:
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
        head.setExpanded(scope.key not in self._collapsed)

    def _go_to_call(self, item: QTreeWidgetItem) -> None:
        if line := item.data(0, _LINE):
            for moved in remap_lines(self._run.running_program, self._document.project.program, [line]):
                self._navigator.go_to_line(moved)
