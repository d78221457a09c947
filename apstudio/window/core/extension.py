"""What a package of the window adds to it."""

from collections.abc import Callable
from dataclasses import dataclass

from apstudio.window.core.session import Session
from apstudio.window.frame.docking import Panel


@dataclass(frozen=True)
class Extension:
    features: tuple[Callable[[Session], object], ...] = ()
    """Made before the panels. Each takes the session, becomes its child and adds its commands."""
    panels: tuple[Panel, ...] = ()
