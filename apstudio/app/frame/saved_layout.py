"""Saves and restores the window's geometry and the layout of each workspace."""

import zlib

from PySide6.QtCore import QByteArray, QEvent, QObject, QSettings, QSize
from PySide6.QtWidgets import QWidget

from apstudio.app.frame.workspaces import Layout, WorkspaceManager

_GEOMETRY = "layout/geometry"


class LayoutStore(QObject):
    def __init__(self, workspaces: WorkspaceManager, settings: QSettings, window: QWidget) -> None:
        super().__init__()
        self._workspaces, self._settings, self._window = workspaces, settings, window
        self._shown = False
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and not self._shown:
            self._shown = True
            self._restore()
        elif event.type() == QEvent.Type.Close and self._shown:
            self._save()
        return False

    def _save(self) -> None:
        self._write_setting(_GEOMETRY, self._window.saveGeometry())
        self._workspaces.remember_layout()
        for workspace_id, layout in self._workspaces.layouts.items():
            if layout.state is not None:
                self._write_setting(f"layout/{workspace_id}", layout.state)
                self._settings.setValue(
                    f"layout/{workspace_id}_waiting", " ".join(sorted(layout.auto_hidden))
                )
                self._settings.setValue(f"layout/{workspace_id}_size", layout.window_size)

    def _restore(self) -> None:
        if geometry := self._read_setting(_GEOMETRY):
            self._window.restoreGeometry(geometry)
        self._workspaces.restore_layouts({each: self._read_layout(each) for each in self._workspaces.layouts})

    def _read_layout(self, workspace_id: str) -> Layout:
        key = f"layout/{workspace_id}"
        auto_hidden, size = self._settings.value(f"{key}_waiting", ""), self._settings.value(f"{key}_size")
        is_size = isinstance(size, QSize) and not size.isEmpty()
        return Layout(self._read_setting(key), set(str(auto_hidden).split()), size if is_size else None)

    def _write_setting(self, key: str, data: QByteArray) -> None:
        """Store the data compressed with zlib, whose checksum detects damage that Qt would not."""
        self._settings.setValue(key, zlib.compress(data.data()).hex())

    def _read_setting(self, key: str) -> QByteArray | None:
        try:
            return QByteArray(zlib.decompress(bytes.fromhex(str(self._settings.value(key)))))
        except (ValueError, zlib.error):
            return None
