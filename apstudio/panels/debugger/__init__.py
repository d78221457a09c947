"""Debugging the program: steps, variables, watches, recording and tests."""

from apstudio.app.extension import Extension, Panel
from apstudio.i18n import N_
from apstudio.panels.debugger.recorder import Recorder
from apstudio.panels.debugger.stepping import Stepping
from apstudio.panels.debugger.tests_panel import Testing, TestsPanel
from apstudio.panels.debugger.variables import VariablesPanel
from apstudio.panels.debugger.watches import WatchesPanel

EXTENSION = Extension(
    features=(Stepping, Recorder, Testing),
    panels=(
        Panel("variables", N_("Variables"), "corner", VariablesPanel, on_demand=True),
        Panel("watches", N_("Watches"), "corner", WatchesPanel, on_demand=True),
        Panel("tests", N_("Tests"), "corner", TestsPanel, on_demand=True),
    ),
)
