"""The Sweep panel and its command, for parameter sweeps."""

from apstudio.app.services import Command, CommandRegistry
from apstudio.i18n import N_

SWEEP = Command(
    "run.sweep",
    N_("S&weep…"),
    N_("Run a procedure over a grid of settings and seeds, and plot the means."),
    "chart-bell-curve-cumulative",
    group=9,
)


def add_sweep_command(commands: CommandRegistry) -> None:
    commands.add(SWEEP, lambda: commands["view.sweep"].trigger())
