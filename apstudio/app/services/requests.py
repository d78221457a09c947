"""Signals by which one part of the window asks another to show something, without importing it."""

from PySide6.QtCore import QObject, Signal

from apstudio.model.problems import Problem


class Navigator(QObject):
    panel_requested = Signal(str)
    """Asks to show and raise the panel with this ID, switching to a workspace that has it."""
    panel_suggested = Signal(str)
    """Asks to raise the panel with this ID wherever it is already open, without switching the workspace."""
    workspace_requested = Signal(str)
    """Asks to switch to the workspace with this ID: "design", "debug", "data" or "maps"."""
    location_requested = Signal(object)
    """Asks to show the node, link or program line that this `Problem` is about."""
    line_suggested = Signal(int)
    """Asks the program's editor to scroll to this line, without raising its panel or moving its caret."""
    selection_requested = Signal(object)
    """Asks the canvas to select the nodes and links of this `Selection` and scroll to them."""
    highlight_requested = Signal(object)
    """Asks the canvas to highlight the links with these serial numbers."""
    rename_requested = Signal()
    """Asks the inspector to focus the box that holds the name or text of the selected item."""
    plot_requested = Signal(str)
    """Asks the Activity panel to plot the node with this ID."""
    explanation_requested = Signal(object)
    """Asks the Why? panel to explain the activity of the neuron or assembly in this `RasterCell`."""
    neuron_explained = Signal(object)
    """Emitted with a `RasterCell` for plots to mark, such as the one that Why? explains, or with None."""
    data_requested = Signal(object)
    """Asks the Learning panel, if it exists, to open a file (a `Path`) or a project's table (a name)."""
    data_dropped = Signal(object)
    """Passes a list of dropped files to the Learning panel, which learns from them or classifies them."""
    map_import_requested = Signal(object, object)
    """Asks to import maps from a list of `ImportSource`s.

    The second argument is a function that is called with the sources instead, if they hold only plain tables.
    """
    table_import_requested = Signal(object, str)
    """Asks to import each `ImportSource` in the list as a table. The string is a notice for the dialog."""
    table_name_requested = Signal(object)
    """Asks the user to choose and import a table. The argument is a function to call with its name."""
    chart_requested = Signal(str)
    """Asks the timing chart panel, if it has been created, to show the procedure with this name."""
    chart_selection_changed = Signal(bool)
    """Emitted with True while the timing chart is visible and has clocks selected, and with False otherwise.

    While it is True, opening or shutting a link on the canvas edits those clocks.
    """
    chart_gate_requested = Signal(int)
    """Asks the timing chart to open or shut a link, given by serial number, in the clocks selected there."""

    def show_chart(self, procedure: str) -> None:
        self.panel_requested.emit("timing_chart")
        self.chart_requested.emit(procedure)

    def go_to_line(self, line: int) -> None:
        self.location_requested.emit(Problem("warning", "", line=line))


class Notifier(QObject):
    status = Signal(str)
    """Asks the status bar to show this text for a few seconds."""
    output = Signal(object)
    """Asks the Output panel to add this `RunMessage`."""
