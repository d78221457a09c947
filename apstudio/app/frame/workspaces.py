"""Switches between the workspaces, each with a layout of its own, and hides the panels that are empty."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from apstudio.app.frame.default_layouts import DESIGN, WORKSPACES, Workspace
from apstudio.app.frame.docking import DockManager
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Notifier
from apstudio.i18n import N_
from apstudio.widgets import hbox, tool_button

CANVAS_ONLY = Command(
    "view.canvas_only",
    N_("Canvas onl&y"),
    N_("Give the whole window to the canvas, or bring the panels back."),
    shortcuts=("F4",),
    group=3,
)
RESET = Command(
    "view.reset_layout", N_("&Reset layout"), N_("Put every panel back in its usual place and size."), group=3
)
START_PAGE = Command(
    "view.start_page", N_("Start page"), N_("Show the recent files and the examples."), "home-outline", (), -1
)


@dataclass
class Layout:
    state: QByteArray | None = None
    """Qt's record of the docks, or None for the default layout."""
    auto_hidden: set[str] = field(default_factory=set)
    """The IDs of the panels that were closed for being empty, and that reopen when they have content."""
    window_size: QSize | None = None
    """The size of the window for which the docks were sized."""
    suggested: list[str] = field(default_factory=list)
    """The panels to bring to the front when the workspace is next shown."""


class WorkspaceManager(QObject):
    changed = Signal()
    """Emitted when the current workspace changes, or the start page is shown or hidden."""

    def __init__(
        self,
        docks: DockManager,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._docks, self._document = docks, document
        self.current = DESIGN
        self.on_start_page = False
        self.layouts = {workspace_id: Layout() for workspace_id in WORKSPACES}
        self.panels_hidden = False
        """Whether the start page or "Canvas only" has taken the place of the current layout."""
        self._unneeded: set[str] = set()
        self._add_commands(commands)
        docks.window_resized.connect(self._rescale)
        navigator.panel_requested.connect(self.show_panel)
        navigator.panel_suggested.connect(self.suggest_panel)
        navigator.workspace_requested.connect(self.switch)
        for signal in (
            document.edited,
            document.selection_changed,
            document.problems_changed,
            run.snapshot_changed,
            notifier.output,
        ):
            signal.connect(self._on_content_changed)
        self._load_layout()

    def switch(self, workspace_id: str) -> None:
        if workspace_id == self.current.id and not self.panels_hidden:
            return
        self._document.commit_requested.emit()
        self.remember_layout()
        self.current, self.on_start_page = WORKSPACES[workspace_id], False
        self._load_layout()

    def show_start_page(self) -> None:
        self._hide_panels()
        self.on_start_page = True
        self.changed.emit()

    def show_panel(self, panel_id: str) -> None:
        homes = self._docks.panels[panel_id].workspaces
        is_here = self.current.id in homes or self._docks.is_open(panel_id)
        self.switch(self.current.id if is_here else homes[0])
        with self._sizing_new_groups():
            self.layouts[self.current.id].auto_hidden.discard(panel_id)
            self._docks.set_open(panel_id, True)
        self._docks.bring_to_front(panel_id)

    def suggest_panel(self, panel_id: str) -> None:
        for workspace_id in self._docks.panels[panel_id].workspaces:
            layout = self.layouts[workspace_id]
            layout.suggested = [*(each for each in layout.suggested if each != panel_id), panel_id]
        if not self.panels_hidden:
            self._on_content_changed()
            self._raise_suggested()

    def remember_layout(self) -> None:
        if not self.panels_hidden:
            self.layouts[self.current.id].state = self._docks.save_state()

    def restore_layouts(self, layouts: dict[str, Layout]) -> None:
        self.layouts = layouts
        if not self.panels_hidden:
            self._load_layout()

    def _add_commands(self, commands: CommandRegistry) -> None:
        for each in WORKSPACES.values():
            command = Command(
                f"view.workspace_{each.id}", each.title, each.help, each.icon, (each.shortcut,), -1
            )
            commands.add(command, partial(self.switch, each.id))
        for panel in self._docks.panels.values():
            keys = (panel.shortcut,) if panel.shortcut else ()
            command = Command(
                f"view.{panel.id}",
                panel.title,
                N_("Show this panel."),
                shortcuts=keys,
                group=1,
                submenu=N_("&Panels"),
            )
            commands.add(command, partial(self._focus_panel, panel.id))
        self._canvas_only = commands.add_toggle(CANVAS_ONLY, self._show_canvas_only)
        commands.add(RESET, self._reset)

    def _focus_panel(self, panel_id: str) -> None:
        self.show_panel(panel_id)
        self._docks[panel_id].setFocus()

    def _show_canvas_only(self, on: bool) -> None:
        if on:
            self._hide_panels()
        else:
            self.switch(self.current.id)

    def _hide_panels(self) -> None:
        self.remember_layout()
        self.panels_hidden = True
        self._docks.hide_all()

    def _reset(self) -> None:
        self.layouts[self.current.id] = Layout()
        self.on_start_page = False
        self._load_layout()

    def _load_layout(self) -> None:
        docks, layout = self._docks, self.layouts[self.current.id]
        self.panels_hidden = False
        self._canvas_only.setChecked(False)
        self.changed.emit()
        self._unneeded = self._find_unneeded()
        if layout.state is None or not docks.restore_state(layout.state):
            docks.arrange(self.current)
            layout.auto_hidden, layout.window_size = set(self._default_panels(self.current)), None
        self._rescale()
        self._update_panels(set(docks.panels))
        self._raise_suggested()

    def _rescale(self) -> None:
        if not self.panels_hidden:
            layout = self.layouts[self.current.id]
            layout.window_size = self._docks.rescale(layout.window_size)

    def _default_panels(self, workspace: Workspace) -> Iterator[str]:
        for group in workspace.groups:
            for panel_id in self._docks.panels_in(group):
                panel = self._docks.panels[panel_id]
                if workspace.id in panel.workspaces and not (group.closed or panel.on_demand):
                    yield panel_id

    def _raise_suggested(self) -> None:
        layout = self.layouts[self.current.id]
        suggested, layout.suggested = layout.suggested, []
        for panel_id in filter(self._docks.is_open, suggested):
            self._docks.bring_to_front(panel_id)

    def _find_unneeded(self) -> set[str]:
        """Return the IDs of the panels that are empty, or are for node kinds that the project lacks."""
        kinds = {node.kind.name for node in self._document.project.nodes}
        return {
            panel.id
            for panel in self._docks.panels.values()
            if (panel.kinds and not panel.adds_nodes and kinds.isdisjoint(panel.kinds))
            or self._docks.is_empty(panel.id)
        }

    def _on_content_changed(self) -> None:
        before, self._unneeded = self._unneeded, self._find_unneeded()
        if before != self._unneeded and not self.panels_hidden:
            self._update_panels(before ^ self._unneeded)

    def _update_panels(self, panel_ids: set[str]) -> None:
        """Close those of the panels that have nothing to show, and reopen those that have content again."""
        docks, auto_hidden = self._docks, self.layouts[self.current.id].auto_hidden
        in_front = list(filter(docks.is_in_front, docks.panels))
        with self._sizing_new_groups():
            for panel in docks.panels.values():
                if panel.id not in panel_ids:
                    continue
                if panel.id not in self._unneeded and panel.id in auto_hidden:
                    auto_hidden.remove(panel.id)
                    docks.set_open(panel.id, True)
                elif panel.id in self._unneeded and docks.is_open(panel.id):
                    docks.set_open(panel.id, False)
                    if not panel.on_demand:
                        auto_hidden.add(panel.id)
        for panel_id in filter(docks.is_open, in_front):
            docks.bring_to_front(panel_id)

    @contextmanager
    def _sizing_new_groups(self) -> Iterator[None]:
        """Set the default size of each dock group opened inside the `with` block, and raise its first tab."""
        docks, groups = self._docks, self.current.groups
        closed = [group for group in groups if not any(map(docks.is_open, docks.panels_in(group)))]
        yield
        opened = {
            group: ids for group in closed if (ids := list(filter(docks.is_open, docks.panels_in(group))))
        }
        if areas := {group.area for group in opened}:
            docks.apply_default_sizes(group for group in groups if group.area in areas)
        for panel_ids in opened.values():
            docks.bring_to_front(panel_ids[0])


class WorkspaceBar(QWidget):
    def __init__(self, workspaces: WorkspaceManager, commands: CommandRegistry) -> None:
        super().__init__()
        self._workspaces, self._commands = workspaces, commands
        commands.add(START_PAGE, workspaces.show_start_page)
        self._group = QButtonGroup(self)
        self._start = self._create_button(START_PAGE.id)
        self._start.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
        self._buttons = {each: self._create_button(f"view.workspace_{each}") for each in WORKSPACES}
        self.setLayout(hbox(self._start, *self._buttons.values(), spacing=2, margins=(0, 0, 6, 0)))
        workspaces.changed.connect(self._refresh)
        self._refresh()

    def _create_button(self, command_id: str) -> QToolButton:
        action = self._commands[command_id]
        button = tool_button(command_id, "", "", action.trigger, action.text())
        button.setIconSize(QSize(16, 16))
        button.setProperty("role", "workspace")
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setFixedHeight(self.fontMetrics().height() + 6)
        button.setCheckable(True)
        button.setIcon(action.icon())
        button.setToolTip(action.toolTip())
        self._group.addButton(button)
        return button

    def _refresh(self) -> None:
        workspaces = self._workspaces
        (self._start if workspaces.on_start_page else self._buttons[workspaces.current.id]).setChecked(True)
