"""Hopfield nets and BAMs in the window."""

from PySide6.QtWidgets import QWidget

from apstudio.i18n import N_
from apstudio.window.core.extension import Extension, Panel
from apstudio.window.core.session import Session


def _make_panel(session: Session) -> QWidget:
    from apstudio.window.memories.panel import MemoryPanel

    return MemoryPanel(session)


EXTENSION = Extension(
    panels=(Panel("memory", N_("Memory"), "beside", _make_panel, kinds=("hopfield", "bam")),)
)
