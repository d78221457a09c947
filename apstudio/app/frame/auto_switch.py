"""Moves the window to the workspace and the panel that fit what the user opens or does."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject

from apstudio.app.frame.default_layouts import DEBUG, DESIGN, MAPS
from apstudio.app.frame.docking import DockManager
from apstudio.app.frame.workspaces import WorkspaceManager
from apstudio.app.panel_specs import PanelSpec
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import Document, LiveRun
from apstudio.model.elements import Node
from apstudio.simulation.live.snapshot import Snapshot


class AutoSwitcher(QObject):
    def __init__(
        self,
        workspaces: WorkspaceManager,
        docks: DockManager,
        document: Document,
        run: LiveRun,
        run_commands: RunCommands,
    ) -> None:
        super().__init__()
        self._workspaces, self._docks, self._document, self._run = workspaces, docks, document, run
        self._opening = False
        self._awaits_first_clock = True
        self._entered: str | None = None
        document.opened.connect(self._on_project_opened)
        document.problems_changed.connect(self._finish_opening)
        document.edited.connect(self._leave_start_page)
        document.selection_changed.connect(self._on_selection_changed)
        document.diagram_changed.connect(self._on_diagram_changed)
        run.snapshot_changed.connect(self._on_snapshot)
        run_commands.starting.connect(self._on_procedure_starting)

    def _panels_for(self, nodes: Iterable[Node]) -> list[PanelSpec]:
        kinds = {node.kind.name for node in nodes}
        return [panel for panel in self._docks.panels.values() if kinds.intersection(panel.kinds)]

    def _on_project_opened(self) -> None:
        self._opening = self._awaits_first_clock = True
        self._entered = None

    def _finish_opening(self) -> None:
        """Switch to the workspace that suits the nodes of a newly opened project.

        This waits for the first `problems_changed` signal, by which time every panel has loaded the project.
        """
        if not self._opening:
            return
        self._opening = False
        nodes = self._document.project.nodes
        panels = self._panels_for(nodes)
        # Maps has no clock controls, so a map that is wired to other kinds of node opens in Design.
        homes = [
            panel.workspaces[0]
            for panel in panels
            if panel.workspaces[0] != MAPS.id or all(node.kind.name in panel.kinds for node in nodes)
        ]
        self._workspaces.switch(homes[0] if homes else DESIGN.id)
        for panel in reversed(panels):
            self._workspaces.suggest_panel(panel.id)
        if self._workspaces.current is MAPS and len(nodes) == 1:
            self._document.enter_node(nodes[0].id)

    def _leave_start_page(self) -> None:
        if self._workspaces.on_start_page:
            self._workspaces.switch(DESIGN.id)

    def _on_selection_changed(self) -> None:
        if (selected := self._document.current_node) and not self._document.entered_node:
            self._bring_up_panel(selected, self._workspaces.suggest_panel)

    def _on_diagram_changed(self) -> None:
        """Show a node's panel when the canvas enters the node, unless debugging or panels are hidden."""
        before, self._entered = self._entered, self._document.entered_node
        watching = self._workspaces.current is DEBUG or self._workspaces.panels_hidden
        if self._entered and not before and not watching:
            self._bring_up_panel(self._entered, self._workspaces.show_panel)

    def _bring_up_panel(self, node_id: str, show: Callable[[str], None]) -> None:
        panels = self._panels_for([self._document.project.node(node_id)])
        if panels and not any(self._docks.is_in_front(panel.id) for panel in panels):
            show(panels[0].id)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        if not (snapshot.latest or snapshot.procedure):
            self._awaits_first_clock = True
        elif self._awaits_first_clock and snapshot.latest > snapshot.earliest:
            self._awaits_first_clock = False
            # A node's own panel shows its clocks, and a switch would move the buttons that take them.
            panels = self._panels_for(self._document.project.nodes)
            is_shown = any(self._docks.is_in_front(panel.id) for panel in panels)
            if self._workspaces.current is DESIGN and not (self._workspaces.panels_hidden or is_shown):
                self._switch_to_debug()

    def _on_procedure_starting(self) -> None:
        self._awaits_first_clock = False
        workspaces = self._workspaces
        # A map shows its run on its own concepts, so the workspace that the user arranged for it stays.
        watches_map = workspaces.current is MAPS and self._document.entered_node
        if workspaces.current is not DEBUG and not workspaces.panels_hidden and not watches_map:
            self._switch_to_debug()

    def _switch_to_debug(self) -> None:
        """Switch to the Debug workspace, keeping in front the panel that the user is working in."""
        docks, by_hand = self._docks, self._run.procedure is None
        in_use = [
            panel.id
            for panel in docks.panels.values()
            if panel.place == "beside" and docks.is_in_front(panel.id)
            if by_hand or docks.is_in_use(panel.id)
        ]
        # The timing chart marks the running clock, so the rasters must not cover it.
        in_use += filter(docks.is_in_front, docks.panels.keys() & {"timing_chart"})
        self._workspaces.switch(DEBUG.id)
        for panel_id in in_use:
            self._workspaces.suggest_panel(panel_id)
