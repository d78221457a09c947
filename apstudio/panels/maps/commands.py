"""The commands that merge cognitive maps and join concepts."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from apstudio.app import dialogs
from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, Document, Navigator
from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.arranging.layout import lay_out
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.merging import join_concepts

MERGE = Command(
    "maps.merge", N_("&Merge maps…"), N_("Make one map of several experts' maps."), "call-merge", group=1
)
JOIN = Command(
    "maps.join",
    N_("&Join concepts"),
    N_("Make the selected concepts one, under the name of the first. Their links add up."),
    "set-merge",
    group=1,
)


class MapCommands(QObject):
    def __init__(
        self,
        document: Document,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        navigator: Navigator,
        window: QWidget,
    ) -> None:
        super().__init__()
        self._document, self._tasks, self._navigator, self._window = document, tasks, navigator, window
        self._merge = commands.add(MERGE, self._open_merge_dialog)
        self._join = commands.add(JOIN, self._join_selected)
        for signal in (document.opened, document.edited, document.selection_changed):
            signal.connect(self._update_actions)

    def _update_actions(self) -> None:
        document = self._document
        self._merge.setEnabled(any(node.kind is MAP for node in document.project.nodes))
        self._join.setEnabled(isinstance(document.diagram, MapInterior) and len(document.selection.nodes) > 1)

    def _open_merge_dialog(self) -> None:
        from apstudio.panels.maps.merge_dialog import MergeDialog

        self._document.finish_typing()
        dialog = MergeDialog(self._document, self._tasks, self._window)
        dialog.accepted.connect(lambda: self._add_merged(dialog.merged))
        dialog.open()

    def _add_merged(self, merged: CognitiveMap) -> None:
        document = self._document
        project = document.project
        document.enter_node(None)
        places = [node.at for node in project.nodes]
        with document.editor.edit(_("Merge maps")):
            node_id = project.add(project.unique_id("Merged"), MAP.name, map=merged).id
            if all(places):
                project.edit(node_id, at=lay_out(project, [node_id], list(filter(None, places)))[node_id])
        if document.editor.last_edit_applied:
            document.enter_node(node_id)
            self._navigator.panel_requested.emit("map")

    def _join_selected(self) -> None:
        document = self._document
        document.finish_typing()
        names = [node.label for node in document.diagram.nodes if node.id in document.selection.nodes]
        if document.entered_node and names:
            cognitive_map = map_of(document.project.node(document.entered_node))
            try:
                with document.editor.edit(_("Join concepts")):
                    document.project.edit(
                        document.entered_node,
                        map=join_concepts(cognitive_map, dict.fromkeys(names, names[0])),
                    )
            except ModelError as error:
                dialogs.show_error(self._window, _("The concepts were not joined."), str(error))
