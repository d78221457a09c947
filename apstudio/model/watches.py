"""The debugger's watch expressions, which are saved with the project."""

from dataclasses import dataclass

from apstudio.i18n import N_
from apstudio.model.options import Flag, Option, Text


@dataclass(frozen=True)
class Watch:
    expression: str
    stops: bool = False
    plotted: bool = False


WATCH_OPTIONS: tuple[Option, ...] = (
    Text("expression", N_("Expression"), N_("An expression in the program's language."), default=""),
    Flag("stops", N_("Stop"), N_("Pause a run at the clock at which it turns true."), default=False),
    Flag("plotted", N_("Plot"), N_("Draw its value under the rasters."), default=False),
)
