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
    """Emitted with the `RasterCell` for the plots to mark as explained, or None to clear the mark."""
    data_requested = Signal(object)
    """Open this path, or the project's table of this name, in the Learning panel. Request the panel first."""
    data_dropped = Signal(object)
    """Give dropped files to the Learning panel, which either learns from them or classifies them."""
    map_import_requested = Signal(object, object)
    """Emitted with files to preview as cognitive maps, and a function for those that hold only a table."""
    table_import_requested = Signal(object, str)
    """Emitted with files to preview as tables, and a remark to show above each."""
    table_name_requested = Signal(object)
    """Asks the user to import a table, and passes its name to the given function instead of showing it."""
    chart_requested = Signal(str)
    """Open the procedure with this name in the timing chart, which must have been requested first."""
    chart_selection_changed = Signal(bool)
    """Emitted with whether a visible timing chart has selected columns. Clicks on gates then edit those."""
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
    """Add this `RunMessage` to the Output panel."""
