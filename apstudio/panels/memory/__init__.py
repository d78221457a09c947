"""Hopfield nets and BAMs in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.app.extension import Extension, Panel
from apstudio.app.session import Session
from apstudio.i18n import N_


def _make_panel(session: Session) -> QWidget:
    from apstudio.panels.memory.panel import MemoryPanel

    return MemoryPanel(session)


EXTENSION = Extension(
    panels=(Panel("memory", N_("Memory"), "beside", _make_panel, kinds=("hopfield", "bam")),)
)
