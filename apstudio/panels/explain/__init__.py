"""Looking into a run: why a neuron fired, what a field holds, and exports."""

from apstudio.app.extension import Extension, Panel
from apstudio.i18n import N_
from apstudio.panels.explain.field_panel import FieldPanel
from apstudio.panels.explain.inquiry import Inquiry
from apstudio.panels.explain.trace_export import TraceExport
from apstudio.panels.explain.why_panel import WhyPanel

EXTENSION = Extension(
    features=(Inquiry, TraceExport),
    panels=(
        Panel("why", N_("Why?"), "corner", WhyPanel, on_demand=True),
        Panel("field", N_("Field"), "beside", FieldPanel, on_demand=True),
    ),
)
