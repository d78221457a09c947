"""Signals by which one part of the window asks another to show something, without knowing it."""

from PySide6.QtCore import QObject, Signal

from apstudio.model.problems import Problem


class Navigator(QObject):
    """Carries requests to bring a panel, a node or a line of the program into view."""

    panel_requested = Signal(str)
    """Show and raise the panel with this ID, switching to a workspace that has it."""
    panel_suggested = Signal(str)
    """Raise the panel with this ID wherever it is open, without switching the workspace."""
    workspace_requested = Signal(str)
    """Switch to the workspace with this ID: "design", "debug", "data" or "maps"."""
    location_requested = Signal(object)
    """Show the node, link or program line of this `Problem`."""
    line_suggested = Signal(int)
    """Scroll the program to this line, without raising its panel or moving its caret."""
    selection_requested = Signal(object)
    """Select this `Selection` on the canvas and scroll to it."""
    highlight_requested = Signal(object)
    """Highlight the links with these serial numbers on the canvas."""
    rename_requested = Signal()
    """Put the caret into the inspector's first box."""
    plot_requested = Signal(str)
    """Show the node with this ID in the Activity panel."""
    explanation_requested = Signal(object)
    """Explain this `RasterCell`, a neuron or a whole assembly, in the Why? panel."""
    neuron_explained = Signal(object)
    """Mark this `RasterCell`, which is being explained, or nothing if it is None."""
    data_requested = Signal(object)
    """Open this path, or the project's table of this name, in the Learning panel. Request the panel first."""
    data_dropped = Signal(object)
    """Like `data_requested`, but the panel may take these paths as new data to be answered."""
    map_import_requested = Signal(object, object)
    """Preview these sources as maps, and call this function with those that hold a table but no map."""
    table_import_requested = Signal(object, str)
    """Preview these sources as tables, with this remark above each."""
    table_wanted = Signal(object)
    """Let the user import a table, and call this function with its name instead of showing it."""
    chart_requested = Signal(str)
    """Open the procedure with this name in the timing chart, which must have been requested first."""
    chart_selection_changed = Signal(bool)
    """Says whether the timing chart has selected columns in view, to which clicks on gates then go."""
    chart_gate_requested = Signal(int)
    """Open or shut the link with this serial number in the selected columns of the timing chart."""

    def show_chart(self, procedure: str) -> None:
        self.panel_requested.emit("timing_chart")
        self.chart_requested.emit(procedure)

    def go_to_line(self, line: int) -> None:
        self.location_requested.emit(Problem("warning", "", line=line))


class Notifier(QObject):
    """Carries messages for the user."""

    status = Signal(str)
    """Show this text in the status bar for a few seconds."""
    output = Signal(object)
    """Add this `Message` to the Output panel."""
