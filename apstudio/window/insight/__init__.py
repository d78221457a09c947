"""Looking into a run: why a neuron fired, what a field holds, and exports."""

from PySide6.QtWidgets import QWidget

from apstudio.i18n import N_
from apstudio.window.docking import Panel
from apstudio.window.extension import Extension
from apstudio.window.insight.trace_export import TraceExport
from apstudio.window.insight.why_panel import WhyPanel
from apstudio.window.session import Session


def _make_field_panel(session: Session) -> QWidget:
    # Imported late, since it loads the kernels.
    from apstudio.window.insight.field_panel import FieldPanel

    return FieldPanel(session)


EXTENSION = Extension(
    features=(TraceExport,),
    panels=(
        Panel("why", N_("Why?"), "corner", WhyPanel, on_demand=True),
        Panel("field", N_("Field"), "beside", _make_field_panel, on_demand=True),
    ),
)
