"""The edits made on the canvas. Each is one undo step, and leaves what it made selected."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from apstudio.canvas.editor import Editor
from apstudio.canvas.scene import Scene
from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.elements import Link, Node

T = TypeVar("T")


class Edits(QObject):
    refused = Signal(str)

    def __init__(self, editor: Editor, scene: Scene) -> None:
        super().__init__()
        self._editor, self._diagram, self._scene = editor, editor.diagram, scene

    def add_node(self, kind_name: str, centre: complex) -> Node | None:
        node_id = self._diagram.free_id(self._diagram.kind_named(kind_name).abbreviation)
        at = round(centre.real), round(centre.imag)
        if node := self._try(_("Add node"), lambda: self._diagram.add(node_id, kind_name, at=at)):
            self._scene.select([self._scene.nodes[node.key]])
        return node

    def add_link(self, source: str, target: str, options: Mapping[str, object]) -> Link | None:
        if link := self._try(_("Draw link"), lambda: self._diagram.link(source, target, **options)):
            self._scene.select([self._scene.links[link.serial]])
        return link

    def move_nodes(self, centres: Mapping[str, complex]) -> list[Node] | None:
        title = _("Move node") if len(centres) == 1 else _("Move nodes")
        return self._try(title, lambda: self._put(centres))

    def delete(self, nodes: Sequence[Node], links: Sequence[Link]) -> None:
        def remove() -> bool:
            for link in links:
                self._diagram.unlink(link)
            for node in nodes:
                self._diagram.remove(node.id)
            return True

        if (nodes or links) and not self._try(_("Delete"), remove):
            scene = self._scene
            scene.select(
                [scene.nodes[node.key] for node in nodes] + [scene.links[link.serial] for link in links]
            )

    def _try(self, title: str, change: Callable[[], T]) -> T | None:
        """What `change` gives, or None if the model or the editor's guard refuses it."""
        try:
            with self._editor.edit(title):
                outcome = change()
                # Automatic places follow from the graph: unless fixed now, they differ on reopening.
                items = self._scene.nodes.values()
                self._put({item.node.id: item.centre for item in items if item.node.at is None})
        except ModelError as error:
            self.refused.emit(str(error))
            return None
        return outcome if self._editor.kept else None

    def _put(self, centres: Mapping[str, complex]) -> list[Node]:
        return [self._diagram.edit(name, at=(centre.real, centre.imag)) for name, centre in centres.items()]
