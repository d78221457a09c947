"""Debugging the program: steps, variables, watches, recording and tests."""

from apstudio.i18n import N_
from apstudio.window.core.extension import Extension, Panel
from apstudio.window.debugging.recorder import Recorder
from apstudio.window.debugging.stepping import Stepping
from apstudio.window.debugging.testing import Testing, TestsPanel
from apstudio.window.debugging.variables import VariablesPanel
from apstudio.window.debugging.watches import WatchesPanel

EXTENSION = Extension(
    features=(Stepping, Recorder, Testing),
    panels=(
        Panel("variables", N_("Variables"), "corner", VariablesPanel, on_demand=True),
        Panel("watches", N_("Watches"), "corner", WatchesPanel, on_demand=True),
        Panel("tests", N_("Tests"), "corner", TestsPanel, on_demand=True),
    ),
)
