"""The dockable panels, a module or package for each, and the list that adds them to the main window."""

from apstudio.app.extension import Extension, Panel
from apstudio.i18n import N_
from apstudio.panels.activity import make_charts, make_plots
from apstudio.panels.debugger.recorder import Recorder
from apstudio.panels.debugger.tests_panel import Testing, TestsPanel
from apstudio.panels.debugger.variables import VariablesPanel
from apstudio.panels.debugger.watches import WatchesPanel
from apstudio.panels.explain.field_panel import FieldPanel
from apstudio.panels.explain.inquiry import Inquiry
from apstudio.panels.explain.trace_export import TraceExport
from apstudio.panels.explain.why_panel import WhyPanel
from apstudio.panels.inspector.panel import Inspector
from apstudio.panels.maps.commands import MapCommands
from apstudio.panels.maps.importing.commands import MapFiles
from apstudio.panels.maps.importing.drop_handler import DropHandler
from apstudio.panels.next_clock.panel import NextClock
from apstudio.panels.palette import create_palette
from apstudio.panels.program.output import Output
from apstudio.panels.program.panel import ProgramPanel
from apstudio.panels.program.problem_list import ProblemList
from apstudio.panels.sweep import add_sweep_command
from apstudio.panels.tables.importing import TableImport
from apstudio.panels.tables.panel import TablePanel

FEATURES = (
    Recorder,
    Testing,
    Inquiry,
    TraceExport,
    TableImport,
    MapFiles,
    DropHandler,
    MapCommands,
    add_sweep_command,
)
PANELS = (
    Panel("palette", N_("Palette"), "left", create_palette, "Ctrl+1"),
    Panel("next_clock", N_("Next clock"), "beside", NextClock, "Ctrl+2"),
    Panel("program", N_("Program"), "beside", ProgramPanel, "Ctrl+3"),
    Panel("inspector", N_("Inspector"), "right", Inspector, "Ctrl+4"),
    Panel("plots", N_("Activity"), "below", make_plots, "Ctrl+5"),
    Panel("charts", N_("Charts"), "below", make_charts, "Ctrl+6"),
    Panel("output", N_("Output"), "corner", Output, "Ctrl+7"),
    Panel("problems", N_("Problems"), "corner", ProblemList, "Ctrl+8"),
    Panel("variables", N_("Variables"), "corner", VariablesPanel, on_demand=True),
    Panel("watches", N_("Watches"), "corner", WatchesPanel, on_demand=True),
    Panel("tests", N_("Tests"), "corner", TestsPanel, on_demand=True),
    Panel("why", N_("Why?"), "corner", WhyPanel, on_demand=True),
    Panel("field", N_("Field"), "beside", FieldPanel, on_demand=True),
    Panel("tables", N_("Tables"), "below", TablePanel, on_demand=True),
    Panel("map", N_("Map"), "beside", f"{__name__}.maps.panel:MapPanel", kinds=("map",)),
    Panel(
        "scenarios",
        N_("Scenarios"),
        "below",
        f"{__name__}.maps.scenarios_panel:ScenariosPanel",
        kinds=("map",),
    ),
    Panel(
        "memory", N_("Memory"), "beside", f"{__name__}.memory.panel:MemoryPanel", kinds=("hopfield", "bam")
    ),
    Panel(
        "formal", N_("Formal net"), "beside", f"{__name__}.formal_net.panel:FormalPanel", kinds=("formal",)
    ),
    Panel("sweep", N_("Sweep"), "below", f"{__name__}.sweep.panel:SweepPanel", on_demand=True),
)
EXTENSION = Extension(FEATURES, PANELS)
