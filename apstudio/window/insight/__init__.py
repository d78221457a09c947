"""Looking into a run: why a neuron fired, what a field holds, and exports."""

from apstudio.i18n import N_
from apstudio.window.core.extension import Extension, Panel
from apstudio.window.insight.field_panel import FieldPanel
from apstudio.window.insight.inquiry import Inquiry
from apstudio.window.insight.trace_export import TraceExport
from apstudio.window.insight.why_panel import WhyPanel

EXTENSION = Extension(
    features=(Inquiry, TraceExport),
    panels=(
        Panel("why", N_("Why?"), "corner", WhyPanel, on_demand=True),
        Panel("field", N_("Field"), "beside", FieldPanel, on_demand=True),
    ),
)
