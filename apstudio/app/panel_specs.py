"""The specs of the window's panels and features (which add commands), and their dependency injection."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, cast, get_type_hints

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

DockPlace: TypeAlias = Literal["left", "beside", "right", "below", "corner"]
WorkspaceId: TypeAlias = Literal["design", "debug", "data", "maps"]
Features: TypeAlias = tuple[Callable[..., object], ...]
T = TypeVar("T")


@dataclass(frozen=True)
class PanelSpec:
    """Declares a dockable panel.

    Panels with the same `place` are tabbed together by default. A panel's widget can change its tab's title
    with `setWindowTitle`.
    """

    id: str
    title: str
    place: DockPlace
    factory: Callable[..., QWidget] | str
    """The class or function that creates the panel's widget. A "module:name" string delays a slow import."""
    shortcut: str = ""
    on_demand: bool = False
    """Whether the panel stays closed, and is not created, until it is asked for."""
    kinds: tuple[str, ...] = ()
    """The names of the node kinds that the panel is for, if any.

    Such a panel is raised when one is selected. Without `adds_nodes`, it hides while the project has none.
    """
    adds_nodes: bool = False
    """Whether the panel can create the nodes that it is for, and so shows while the project has none."""
    workspaces: tuple[WorkspaceId, ...] = ("debug",)
    """The workspaces that include the panel. Asking for it elsewhere, if closed, switches to the first."""
    has_content: Callable[[Any], bool] | None = None
    """A function that tells whether the panel's widget has anything to show. If not, the panel is hidden."""


@dataclass(frozen=True)
class Extension:
    """The features and panels to add to the main window.

    A feature is a class or function that adds commands or services, and runs before the panels are created.
    """

    features: Features
    panels: tuple[PanelSpec, ...]


class Injector:
    """Creates the window's shared objects, passing each constructor those that its annotations name."""

    def __init__(self, window: QWidget, instances: Mapping[type, object]) -> None:
        self._window = window
        self._instances: dict[Any, object] = {QWidget: window, Injector: self, **instances}

    def get(self, factory: Callable[..., T]) -> T:
        """Return the one object that this class or function makes, creating it on first use."""
        if factory not in self._instances:
            hints = get_type_hints(factory.__init__ if isinstance(factory, type) else factory)  # type: ignore[misc]
            made = factory(**{name: self.get(kind) for name, kind in hints.items() if name != "return"})
            if isinstance(made, QObject) and not isinstance(made, QWidget):
                made.setParent(self._window)
            self._instances[factory] = made
        return cast(T, self._instances[factory])
