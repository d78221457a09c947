"""The dockable panels, and the lists that add them and their commands to the main window."""

from apstudio.app.panel_specs import Extension, PanelSpec
from apstudio.i18n import N_
from apstudio.panels.activity import create_activity_panel, create_charts_panel
from apstudio.panels.debugger.recorder import Recorder
from apstudio.panels.debugger.reference import ReferenceController, ReferencePanel
from apstudio.panels.debugger.tests_panel import ProjectTestRunner, TestsPanel
from apstudio.panels.debugger.variables import VariablesPanel
from apstudio.panels.debugger.watches import WatchesPanel
from apstudio.panels.drop_handler import DropHandler
from apstudio.panels.explain.field_panel import FieldPanel
from apstudio.panels.explain.trace_export import TraceExporter
from apstudio.panels.explain.why_panel import Explainer, WhyPanel
from apstudio.panels.inspector import InspectorPanel
from apstudio.panels.learn.commands import add_learn_commands
from apstudio.panels.maps.commands import MapCommands
from apstudio.panels.next_clock.panel import NextClockPanel
from apstudio.panels.operations.controller import OperationsController
from apstudio.panels.operations.panel import OperationsPanel
from apstudio.panels.palette import UserBlocks, create_palette
from apstudio.panels.program.output import OutputPanel
from apstudio.panels.program.panel import ProgramPanel
from apstudio.panels.program.problems import ProblemsPanel
from apstudio.panels.sweep import add_sweep_command
from apstudio.panels.tables.importing import TableImporter

FEATURES = (
    Recorder,
    ProjectTestRunner,
    ReferenceController,
    Explainer,
    TraceExporter,
    TableImporter,
    add_learn_commands,
    UserBlocks,
    OperationsController,
    MapCommands,
    DropHandler,
    add_sweep_command,
)
PANELS = (
    PanelSpec("palette", N_("Palette"), "left", create_palette, "Ctrl+1", workspaces=("design", "maps")),
    PanelSpec(
        "next_clock",
        N_("Next clock"),
        "beside",
        NextClockPanel,
        "Ctrl+2",
        workspaces=("design", "debug"),
        has_content=NextClockPanel.has_rows,
    ),
    PanelSpec(
        "operations",
        N_("Operations"),
        "beside",
        OperationsPanel,
        workspaces=("design", "debug"),
        has_content=lambda panel: panel.controller.field is not None,
    ),
    PanelSpec("program", N_("Program"), "beside", ProgramPanel, "Ctrl+3"),
    PanelSpec(
        "inspector",
        N_("Inspector"),
        "right",
        InspectorPanel,
        "Ctrl+4",
        workspaces=("design", "debug", "maps"),
    ),
    PanelSpec("plots", N_("Activity"), "below", create_activity_panel, "Ctrl+5"),
    PanelSpec(
        "timing_chart",
        N_("Timing chart"),
        "below",
        f"{__name__}.timing_chart.panel:TimingChartPanel",
        "Ctrl+9",
        workspaces=("debug", "design"),
    ),
    PanelSpec(
        "charts",
        N_("Charts"),
        "below",
        create_charts_panel,
        "Ctrl+6",
        has_content=lambda charts: charts.has_points,
    ),
    PanelSpec(
        "output",
        N_("Output"),
        "corner",
        OutputPanel,
        "Ctrl+7",
        has_content=lambda panel: not panel.document().isEmpty(),
    ),
    PanelSpec(
        "problems",
        N_("Problems"),
        "corner",
        ProblemsPanel,
        "Ctrl+8",
        has_content=ProblemsPanel.has_problems,
        workspaces=("design", "debug", "data", "maps"),
    ),
    PanelSpec("variables", N_("Variables"), "corner", VariablesPanel, on_demand=True),
    PanelSpec("watches", N_("Watches"), "corner", WatchesPanel, on_demand=True),
    PanelSpec("tests", N_("Tests"), "corner", TestsPanel, on_demand=True),
    PanelSpec("reference", N_("Reference"), "corner", ReferencePanel, on_demand=True),
    PanelSpec("why", N_("Why?"), "corner", WhyPanel, on_demand=True),
    PanelSpec("field", N_("Field"), "beside", FieldPanel, on_demand=True),
    PanelSpec(
        "learn",
        N_("Learning"),
        "below",
        f"{__name__}.learn.panel:LearnPanel",
        kinds=("classifier",),
        adds_nodes=True,
        workspaces=("data",),
    ),
    PanelSpec("tables", N_("Tables"), "below", f"{__name__}.tables.panel:TablesPanel", workspaces=("data",)),
    PanelSpec(
        "map", N_("Map"), "beside", f"{__name__}.maps.panel:MapPanel", kinds=("map",), workspaces=("maps",)
    ),
    PanelSpec(
        "scenarios",
        N_("Scenarios"),
        "beside",
        f"{__name__}.maps.scenarios_panel:ScenariosPanel",
        on_demand=True,
        kinds=("map",),
        workspaces=("maps",),
    ),
    PanelSpec(
        "memory",
        N_("Memory"),
        "beside",
        f"{__name__}.memory.panel:MemoryPanel",
        kinds=("hopfield", "bam"),
        workspaces=("design", "debug"),
    ),
    PanelSpec(
        "formal",
        N_("Formal net"),
        "beside",
        f"{__name__}.formal_net.panel:FormalPanel",
        kinds=("formal",),
        workspaces=("design", "debug"),
    ),
    PanelSpec(
        "sweep",
        N_("Sweep"),
        "below",
        f"{__name__}.sweep.panel:SweepPanel",
        on_demand=True,
        workspaces=("data",),
    ),
)
EXTENSION = Extension(FEATURES, PANELS)
