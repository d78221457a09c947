"""Saves and restores the window's geometry and the layout of its panels."""

import zlib

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings
from PySide6.QtWidgets import QWidget

from apstudio.app.frame.docking import DockManager
from apstudio.app.services import Command, CommandRegistry
from apstudio.i18n import N_

CANVAS_ONLY = Command(
    "view.canvas_only",
    N_("Canvas onl&y"),
    N_("Give the whole window to the canvas, or bring the panels back."),
    shortcuts=("F4",),
    group=3,
)
RESET = Command(
    "view.reset_layout", N_("&Reset layout"), N_("Put every panel back in its usual place and size."), group=3
)
_GEOMETRY, _PANELS = "layout/geometry", "layout/panels"


class LayoutManager(QObject):
    def __init__(self, commands: CommandRegistry, settings: QSettings, window: QWidget) -> None:
        super().__init__()
        self._settings, self._window = settings, window
        self._shown = False
        self._hidden_layout: QByteArray | None = None
        """The layout to restore when "Canvas only" is switched off."""
        self._canvas_only = commands.add_toggle(CANVAS_ONLY, self._show_canvas_only)
        commands.add(RESET, self._reset)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not self._shown:
            self._shown = True
            self._restore()
        elif event.type() == QEvent.Type.Close and self._shown:
            self._write_setting(_GEOMETRY, self._window.saveGeometry())
            self._write_setting(_PANELS, self._hidden_layout or self._docks.save_state())
        return False

    @property
    def _docks(self) -> DockManager:
        docks = self._window.findChild(DockManager)
        assert docks is not None
        return docks

    def _restore(self) -> None:
        if geometry := self._read_setting(_GEOMETRY):
            self._window.restoreGeometry(geometry)
            self._docks.apply_default_sizes()
        if panels := self._read_setting(_PANELS):
            self._docks.restore_state(panels)

    def _write_setting(self, key: str, data: QByteArray) -> None:
        """Store the data compressed. Qt does not validate a layout, so zlib's checksum detects damage."""
        self._settings.setValue(key, zlib.compress(data.data()).hex())

    def _read_setting(self, key: str) -> QByteArray | None:
        try:
            return QByteArray(zlib.decompress(bytes.fromhex(str(self._settings.value(key)))))
        except (ValueError, zlib.error):
            return None

    def _show_canvas_only(self, on: bool) -> None:
        if on:
            self._hidden_layout = self._docks.save_state()
            self._docks.hide_all()
        elif self._hidden_layout:
            self._docks.restore_state(self._hidden_layout)
            self._hidden_layout = None

    def _reset(self) -> None:
        self._canvas_only.setChecked(False)
        self._docks.reset()
