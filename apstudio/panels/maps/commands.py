"""Merging maps, and joining concepts."""

from PySide6.QtCore import QObject

from apstudio.app import dialogs
from apstudio.app.commands import Command
from apstudio.app.session import Session
from apstudio.errors import ModelError
from apstudio.i18n import N_, _
from apstudio.model.arranging.layout import layered
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.merging import joined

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
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._merge = session.commands.add(MERGE, self._offer_merge)
        self._join = session.commands.add(JOIN, self._join_selected)
        for signal in (session.opened, session.edited, session.selection_changed):
            signal.connect(self._follow)

    def _follow(self) -> None:
        session = self._session
        self._merge.setEnabled(any(node.kind is MAP for node in session.project.nodes))
        self._join.setEnabled(isinstance(session.diagram, MapInterior) and len(session.selection.nodes) > 1)

    def _offer_merge(self) -> None:
        from apstudio.panels.maps.merge_dialog import MergeDialog

        self._session.finish_typing()
        dialog = MergeDialog(self._session)
        dialog.accepted.connect(lambda: self._add(dialog.merged))
        dialog.open()

    def _add(self, merged: CognitiveMap) -> None:
        session, project = self._session, self._session.project
        session.enter(None)
        places = [node.at for node in project.nodes]
        with session.editor.edit(_("Merge maps")):
            node_id = project.add(project.free_id("Merged"), MAP.name, map=merged).id
            if all(places):
                project.edit(node_id, at=layered(project, [node_id], list(filter(None, places)))[node_id])
        if session.editor.kept:
            session.enter(node_id)
            session.panel_wanted.emit("map")

    def _join_selected(self) -> None:
        session = self._session
        session.finish_typing()
        names = [node.label for node in session.diagram.nodes if node.id in session.selection.nodes]
        if session.inside and names:
            chart = map_of(session.project.node(session.inside))
            try:
                with session.editor.edit(_("Join concepts")):
                    session.project.edit(session.inside, map=joined(chart, dict.fromkeys(names, names[0])))
            except ModelError as error:
                dialogs.report(session.window, _("The concepts were not joined."), str(error))
