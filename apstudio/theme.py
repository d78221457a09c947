"""Colours shared by the canvas, the plots and the panels. They stay distinct for colour-blind users."""

from dataclasses import dataclass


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


LIGHT = Theme(
    background="#f6f7f9",
    surface="#ffffff",
    grid="#dfe3e8",
    outline="#5b6573",
    text="#1c2430",
    faint_text="#667080",
    accent="#0b66c3",
    excitation="#e08a00",
    inhibition="#7b3fb5",
    error="#c62f2f",
    warning="#9a6700",
    running_line="#fff0c2",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#3fa3dc", "#882255", "#6b7a1f"),
)


def current() -> Theme:
    """Ask at each painting; do not keep the answer."""
    return LIGHT
