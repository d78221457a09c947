"""What a package of the window adds to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from PySide6.QtWidgets import QWidget

from apstudio.app.session import Session

Place: TypeAlias = Literal["left", "beside", "right", "below", "corner"]


@dataclass(frozen=True)
class Panel:
    """Panels of one place share it as tabs. A panel changes its tab's text with `setWindowTitle`."""

    id: str
    title: str
    place: Place
    make: Callable[[Session], QWidget]
    shortcut: str = ""
    on_demand: bool = False
    """It is made, and shown, only when it is first asked for."""
    kinds: tuple[str, ...] = ()
    """It is there while the project has a node of one of these kinds, and rises when one is selected."""


@dataclass(frozen=True)
class Extension:
    features: tuple[Callable[[Session], object], ...] = ()
    """Made before the panels. Each takes the session, becomes its child and adds its commands."""
    panels: tuple[Panel, ...] = ()
