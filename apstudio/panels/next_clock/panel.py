"""The Next clock panel, where the user sets what nodes do in the next time step, and the Teach command."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Selection
from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.elements import Link, Node
from apstudio.panels.next_clock.action_rows import CHECKBOX_VERBS, ActionRow, CoderRow, FieldRow, LinkRow
from apstudio.panels.next_clock.teaching import teaching_clocks
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.style import named, plain_label
from apstudio.widgets import hbox, message_label, scroll_area, show_text, stack_vertically, vbox

TEACH = Command(
    "run.teach",
    N_("T&each"),
    N_("Take two clocks: these signals, then learning in the associative fields that they reach."),
    "school",
    ("F6",),
    1,
)
AGAIN = Command("run.again", N_("&Again"), N_("Set the signals that you gave last."), "repeat", ("F7",), 1)
UNSET = Command(
    "run.unset", N_("&Unset"), N_("Take back all signals set for the next clock."), "close", (), 1
)

MAX_ROWS = 10


class ActionSection(QWidget):
    """A titled list of up to `MAX_ROWS` rows of action controls, each for one coder, field or link."""

    def __init__(self, title: str, create_row: Callable[[Any], ActionRow]) -> None:
        super().__init__()
        self._create_row = create_row
        self._rows: dict[Hashable, ActionRow] = {}
        self._more = plain_label(role="help", wrap=True)
        self._column = vbox(plain_label(title, "heading"), self._more, spacing=4, margins=(0, 0, 0, 4))
        self.setLayout(self._column)

    def show_rows(self, elements: Sequence[Node | Link], wanted: set[int]) -> None:
        """Show up to `MAX_ROWS` of the nodes or links, preferring those whose serial numbers are `wanted`."""
        in_view = {_row_key(each) for each in elements} & self._rows.keys()
        ranked = sorted(elements, key=lambda each: (each.serial not in wanted, _row_key(each) not in in_view))
        shown = {_row_key(each): each for each in sorted(ranked[:MAX_ROWS], key=lambda each: each.serial)}
        for identity in self._rows.keys() - shown.keys():
            row = self._rows.pop(identity)
            self._column.removeWidget(row)
            row.hide()
            row.deleteLater()
        for position, (identity, element) in enumerate(shown.items(), 1):
            if identity not in self._rows:
                self._rows[identity] = self._create_row(element)
                self._column.insertWidget(position, self._rows[identity])
        more = _("And {count} more. Select one on the canvas to see it here.")
        self._more.setText(more.format(count=len(elements) - len(shown)))
        self._more.setVisible(len(elements) > len(shown))
        self.setVisible(bool(shown))
        self.refresh()

    def refresh(self) -> None:
        for row in self._rows.values():
            row.refresh()


def _row_key(element: Node | Link) -> Hashable:
    """Return the values that the row of this node or link is built from. It is rebuilt if they change."""
    if isinstance(element, Link):
        return element
    options = element.options
    return element.serial, element.id, element.label, options.get("lowest"), options.get("highest")


def _can_teach(nodes: Sequence[Node]) -> bool:
    """Return whether Teach applies, which it does unless all nodes are maps, memories or formal nets."""
    return not nodes or any(node.kind.behaviour is None for node in nodes)


class NextClockPanel(QWidget):
    def __init__(
        self, document: Document, run: LiveRun, commands: CommandRegistry, navigator: Navigator
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._navigator = document, run, commands, navigator
        self._names: tuple[str, ...] = ()
        self._coders = ActionSection(_("Present"), lambda node: CoderRow(run, commands, node))
        self._fields = ActionSection(_("Tell the nodes"), lambda node: FieldRow(run, node))
        self._links = ActionSection(_("Open the links"), lambda link: LinkRow(run, link))
        self._sections = (self._coders, self._fields, self._links)
        self._empty = plain_label(
            _("Coders, fields and links appear here as you draw them."), "help", wrap=True
        )
        self._error_label = message_label("refusal", "notice")
        self._keep = named(QCheckBox(_("Keep")), "keep")
        self._keep.setToolTip(_("Give these signals in every clock, not just the next."))
        commands.add(TEACH, self._teach)
        commands.add(AGAIN, lambda: run.pending_actions.put(run.pending_actions.last))
        commands.add(UNSET, run.pending_actions.clear)
        self._create_layout()
        self._keep.toggled.connect(lambda keep: setattr(run.pending_actions, "keep", keep))
        document.opened.connect(self._on_project_opened)
        document.edited.connect(self._refresh)
        document.selection_changed.connect(self._refresh)
        run.snapshot_changed.connect(self._on_snapshot)
        run.pending_actions.changed.connect(self._refresh)
        run.pending_actions.changed.connect(self._error_label.hide)
        document.edited.connect(self._error_label.hide)

    def has_rows(self) -> bool:
        project = self._document.project
        return bool(project.links) or any(node.kind.actions for node in project.nodes)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _create_layout(self) -> None:
        page = QWidget()
        page.setLayout(vbox(self._empty, *self._sections, None, margins=(8, 8, 8, 8)))
        buttons = []
        for command_id in ("run.step", TEACH.id, AGAIN.id, UNSET.id):
            buttons.append(button := named(QToolButton(), command_id))
            button.setDefaultAction(self._commands[command_id])
            if command_id in ("run.step", TEACH.id):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        footer = hbox(*buttons, None, self._keep, spacing=4, margins=(8, 4, 8, 6))
        stack_vertically(self, scroll_area(page), self._error_label, footer)

    def _teach(self) -> None:
        run = self._run
        self._document.finish_typing()
        if run.busy:
            run.pause(keep_callbacks=True)
        run.when_idle_or_compiling(self._run_teaching_clocks)

    def _run_teaching_clocks(self) -> None:
        run = self._run
        try:
            clocks = teaching_clocks(self._document.project, run.pending_actions.now, run.snapshot.activity)
        except ActionError as error:
            show_text(self._error_label, str(error))
            self._navigator.panel_requested.emit("next_clock")
        else:
            run.step_by_hand(*clocks)
            run.pending_actions.consume()

    def _on_project_opened(self) -> None:
        for section in self._sections:
            section.show_rows((), set())
        self._keep.setChecked(False)
        self._navigator.panel_suggested.emit("next_clock")
        self._refresh()

    def _refresh(self) -> None:
        document = self._document
        pending_actions = self._run.pending_actions.now
        self._update_actions()
        if not self.isVisible():
            return
        nodes, links = document.project.nodes, document.project.links
        selection = document.selection
        # Ignore a selection inside a node, or one too large to list, so that the rows stay as they are.
        if document.entered_node or len(selection.nodes) > len(self._sections) * MAX_ROWS:
            selection = Selection()
        ids = {*selection.nodes, *(action.node for action in pending_actions.node_actions())}
        wanted = (
            {node.serial for node in nodes if node.id in ids} | pending_actions.links | {*selection.links}
        )
        self._empty.setVisible(not nodes)
        self._coders.show_rows([node for node in nodes if "present" in node.kind.actions], wanted)
        self._fields.show_rows(
            [node for node in nodes if set(CHECKBOX_VERBS).intersection(node.kind.actions)], wanted
        )
        self._links.show_rows([link for link in links if link.open == "gated"], wanted)

    def _update_actions(self) -> None:
        commands, pending_actions = self._commands, self._run.pending_actions
        commands[TEACH.id].setEnabled(_can_teach(self._document.project.nodes))
        commands[AGAIN.id].setEnabled(bool(pending_actions.last))
        commands[UNSET.id].setEnabled(bool(pending_actions.now))

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        if self.isVisible() and snapshot.names != self._names:
            self._names = snapshot.names
            self._coders.refresh()
