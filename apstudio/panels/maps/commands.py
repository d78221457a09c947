"""The commands that merge maps, join concepts, fit weights and write the report."""

from PySide6.QtCore import QObject

from apstudio.app.services import Command
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.interior import MapInterior
from apstudio.panels.maps.adding import add_maps
from apstudio.panels.maps.controller import MapController

MERGE = Command(
    "maps.merge", N_("&Merge maps…"), N_("Make one map of several experts' maps."), "call-merge", group=1
)
RECONCILE = Command(
    "maps.names",
    N_("Reconcile &names…"),
    N_("List each concept's mentions, and join those that mean the same."),
    "format-list-checks",
    group=1,
)
JOIN = Command(
    "maps.join", N_("&Join concepts…"), N_("Make the selected concepts one."), "set-merge", group=1
)
FIT = Command(
    "maps.fit",
    N_("Fit &weights to series…"),
    N_("Fit a map's weights to observed series."),
    "chart-bell-curve-cumulative",
    group=1,
)
REPORT = Command(
    "maps.report",
    N_("Write a &report…"),
    N_("Write one HTML page with the map, metrics, scenarios, levers and the method."),
    "file-document-outline",
    group=3,
)


class MapCommands(QObject):
    """The commands that merge, rename, fit and report on maps. Their dialogs are imported on demand."""

    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self._controller, self._document = controller, controller.document
        commands = controller.commands
        self._merge = commands.add(MERGE, self._open_merge_dialog)
        self._reconcile = commands.add(RECONCILE, lambda: self._open_names_dialog([]))
        self._join = commands.add(JOIN, self._join_selected)
        commands.add(FIT, self._open_fit_dialog)
        self._report = commands.add(REPORT, self._open_report_dialog)
        for signal in (controller.changed, self._document.selection_changed):
            signal.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        document = self._document
        self._merge.setEnabled(self._controller.node is not None)
        for action in (self._reconcile, self._report):
            action.setEnabled(bool(self._controller.cognitive_map.concepts))
        self._join.setEnabled(isinstance(document.diagram, MapInterior) and len(document.selection.nodes) > 1)

    def _open_merge_dialog(self) -> None:
        from apstudio.panels.maps.dialogs.merge import MergeDialog

        self._document.finish_typing()
        dialog = MergeDialog(self._controller)
        dialog.accepted.connect(lambda: self._add_and_enter(_("Merge maps"), dialog.merged))
        dialog.open()

    def _join_selected(self) -> None:
        document = self._document
        document.finish_typing()
        self._open_names_dialog([document.diagram.node(each).label for each in document.selection.nodes])

    def _open_names_dialog(self, joined: list[str]) -> None:
        from apstudio.panels.maps.dialogs.names import NamesDialog

        self._document.finish_typing()
        NamesDialog(self._controller, joined).open()

    def _open_fit_dialog(self) -> None:
        from apstudio.panels.maps.dialogs.fit import FitDialog

        controller = self._controller
        self._document.finish_typing()
        if paths := controller.choose_tables(_("Fit weights to series")):
            node, drawn = controller.node, controller.cognitive_map
            drawn = drawn.replace(name=node.label or node.id) if node else drawn
            dialog = FitDialog(controller.tasks, controller.window, paths[0], drawn)
            dialog.accepted.connect(lambda: self._add_and_enter(_("Fit weights to series"), dialog.fitted))
            dialog.open()

    def _open_report_dialog(self) -> None:
        from apstudio.panels.maps.dialogs.report import ReportDialog

        self._document.finish_typing()
        ReportDialog(self._controller).open()

    def _add_and_enter(self, title: str, cognitive_map: CognitiveMap) -> None:
        add_maps(self._controller, title, [cognitive_map], self._controller.show_levels)
