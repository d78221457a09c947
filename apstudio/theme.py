"""Colours shared by the canvas, the plots and the panels. They stay distinct for colour-blind users."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor


@dataclass(frozen=True)
class Theme:
    background: str
    surface: str
    grid: str
    outline: str
    text: str
    faint_text: str
    accent: str
    excitation: str
    inhibition: str
    error: str
    warning: str
    running_line: str
    series: tuple[str, ...]

    @property
    def colours(self) -> tuple[str, ...]:
        return (*(each for each in vars(self).values() if isinstance(each, str)), *self.series)

    def series_colour(self, number: int) -> str:
        """Return the colour of the curve, bar or node kind with this index. The colours repeat."""
        return self.series[number % len(self.series)]

    def severity_colour(self, severity: str) -> str:
        return self.error if severity == "error" else self.warning

    def signal_colour(self, verb: str) -> str:
        """Return the colour of a control signal's pulses, given its verb, such as "send" or "learn"."""
        by_verb = {
            "send": self.excitation,
            "force": self.excitation,
            "inhibit": self.inhibition,
            "suppress": self.inhibition,
            "learn": self.series[2],
            "reset": self.outline,
        }
        return by_verb.get(verb, self.accent)


LIGHT = Theme(
    background="#f6f7f9",
    surface="#ffffff",
    grid="#dfe3e8",
    outline="#5b6573",
    text="#1c2430",
    faint_text="#5f6978",
    accent="#0b66c3",
    excitation="#c47600",
    inhibition="#7b3fb5",
    error="#b81d45",
    warning="#8f6400",
    running_line="#fff0c2",
    series=("#0069a7", "#b53c00", "#00915e", "#c872a1", "#b08903", "#3d92e6", "#882255", "#738335"),
)

DARK = Theme(
    background="#191c21",
    surface="#23272e",
    grid="#3b424d",
    outline="#98a3b3",
    text="#e6e8ec",
    faint_text="#a6b0bd",
    accent="#6cb2ff",
    excitation="#f5a623",
    inhibition="#c39bf5",
    error="#ff8a8a",
    warning="#e8c14a",
    running_line="#463b17",
    series=("#4895e2", "#d8691f", "#3ac092", "#e69bc5", "#f0d050", "#9bddfa", "#c760a2", "#96ad51"),
)


class _ThemeState(QObject):
    changed = Signal()
    theme = LIGHT


_state = _ThemeState()
changed = _state.changed
"""Emitted when the theme changes. Connect a bound method, so that Qt disconnects it with its widget."""


def current() -> Theme:
    """Return the current theme. Call this at each painting, since the theme can change."""
    return _state.theme


def set_current(theme: Theme) -> None:
    if theme is not _state.theme:
        _state.theme = theme
        changed.emit()


@contextmanager
def override(theme: Theme) -> Iterator[None]:
    """Make `theme` current in a `with` block, without emitting `changed`. Process no events in it."""
    before, _state.theme = _state.theme, theme
    try:
        yield
    finally:
        _state.theme = before


def to_current_theme(colour: str) -> str:
    """Convert a colour of the other theme to its counterpart in the current one. Others stay the same."""
    other = DARK if current() is LIGHT else LIGHT
    return dict(zip(other.colours, current().colours, strict=True)).get(colour, colour)


@cache
def blend(colour: str, background: str, share: float) -> str:
    """Return a mix of two colours, in which `share` is the fraction of `colour`."""
    return QColor(*np.rint(share * rgb(colour) + (1 - share) * rgb(background)).astype(int).tolist()).name()


def rgb(colour: str) -> NDArray[np.int64]:
    """Return a colour's red, green and blue components, each from 0 to 255."""
    parsed = QColor(colour)
    return np.array((parsed.red(), parsed.green(), parsed.blue()))
