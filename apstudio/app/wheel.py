"""The wheel scrolls a panel, and never changes the list, number or slider that passes under the pointer."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QAbstractSpinBox, QComboBox, QProxyStyle, QSlider


class WheelSafeStyle(QProxyStyle):
    """A style meets every widget once. A filter on the application would take the GIL for every event."""

    def polish(self, target: Any) -> Any:
        if isinstance(target, QComboBox | QAbstractSpinBox | QSlider):
            target.installEventFilter(self)
            if target.focusPolicy() == Qt.FocusPolicy.WheelFocus:
                target.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        return super().polish(target)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Wheel:
            return False
        # Qt offers an ignored event to the parent.
        event.ignore()
        return True
