"""The Maps menu's commands: import, export, merge and fit maps, join concepts and write the report."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QObject

from apstudio.app import dialogs
from apstudio.app.import_source import GRID_FILES, ImportSource, choose_sources
from apstudio.app.services import Command
from apstudio.i18n import N_, _, ngettext
from apstudio.model.elements import Node
from apstudio.networks.maps import EXTRAPOLATION, MAP, CognitiveMap, map_of
from apstudio.networks.maps.files import export_warning, write_map
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.settling import suitable_recipe
from apstudio.panels.maps.adding import add_maps
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.dialogs.importing import ImportBatch, ImportDialog, read_batch

IMPORT = Command(
    "maps.import",
    N_("&Import maps…"),
    N_("Add maps from matrices, lists of links, Mental Modeler, GraphML or NumPy files."),
    "import",
)
PASTE = Command(
    "maps.paste", N_("&Paste a map…"), N_("Make a map of the cells on the clipboard."), "content-paste"
)
EXPORT = Command(
    "maps.export",
    N_("&Export the map…"),
    N_("Save the selected map as GraphML, xlsx, CSV or for Mental Modeler."),
    "export",
)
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


_FORMATS = {
    ".graphml": N_("GraphML, which keeps everything (*.graphml)"),
    ".xlsx": N_("Excel workbook (*.xlsx)"),
    ".csv": N_("Matrix as CSV (*.csv)"),
    ".mmp": N_("Mental Modeler (*.mmp)"),
}
_MAP_FILES = (
    "*.mmp *.json *.graphml *.xml *.npy *.gexf *.net *.paj *.mdl *.loopy *.stmx *.xmile *.gml *.dot *.gv"
)
_NOT_IN_FILE_NAME = re.compile(r'[<>:"/\\|?*]')
_TablesHandler = Callable[[list[ImportSource]], object]


class MapCommands(QObject):
    """Adds the Maps menu's commands. Most of their dialogs are imported only when they are opened."""

    def __init__(self, controller: MapController) -> None:
        super().__init__()
        self._controller, self._document = controller, controller.document
        commands, notifier = controller.commands, controller.notifier
        commands.add(IMPORT, self._choose_and_import)
        commands.add(PASTE, lambda: self.offer(list(filter(None, [ImportSource.pasted(notifier)]))))
        self._export = commands.add(EXPORT, self._choose_and_export)
        self._merge = commands.add(MERGE, self._open_merge_dialog)
        self._reconcile = commands.add(RECONCILE, lambda: self._open_names_dialog([]))
        self._join = commands.add(JOIN, self._join_selected)
        commands.add(FIT, self._open_fit_dialog)
        self._report = commands.add(REPORT, self._open_report_dialog)
        controller.navigator.map_import_requested.connect(self.offer)
        for signal in (controller.changed, self._document.edited, self._document.selection_changed):
            signal.connect(self._update_actions)
        self._update_actions()

    def _update_actions(self) -> None:
        document = self._document
        self._export.setEnabled(self._current_map() is not None)
        self._merge.setEnabled(self._controller.node is not None)
        for action in (self._reconcile, self._report):
            action.setEnabled(bool(self._controller.cognitive_map.concepts))
        self._join.setEnabled(isinstance(document.diagram, MapInterior) and len(document.selection.nodes) > 1)

    def _open_merge_dialog(self) -> None:
        from apstudio.panels.maps.dialogs.merge import MergeDialog

        self._document.finish_typing()
        dialog = MergeDialog(self._controller)
        dialog.accepted.connect(lambda: self._add_maps(_("Merge maps"), dialog.merged))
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
            dialog = FitDialog(controller, paths[0], drawn)
            dialog.accepted.connect(lambda: self._add_maps(_("Fit weights to series"), dialog.fitted))
            dialog.open()

    def _open_report_dialog(self) -> None:
        from apstudio.panels.maps.dialogs.report import ReportDialog

        self._document.finish_typing()
        ReportDialog(self._controller).open()

    def _add_maps(self, title: str, *maps: CognitiveMap) -> None:
        add_maps(self._controller, title, maps, self._controller.show_levels)

    def offer(self, sources: Sequence[ImportSource], on_tables: _TablesHandler | None = None) -> None:
        """Read files or pasted text in the background, and open the dialog that imports the maps in them.

        If they hold only plain tables and `on_tables` is given, it is called with those instead.
        """
        if sources:
            self._controller.notifier.status.emit(_("Reading “{name}”…").format(name=sources[0].title))
            then = partial(self._preview, sources, on_tables)
            self._controller.tasks.compute(object(), partial(read_batch, sources, {}), then)

    def _choose_and_import(self) -> None:
        kinds = _("Maps ({patterns})").format(patterns=f"{GRID_FILES} {_MAP_FILES}")
        self.offer(choose_sources(self._controller.file_dialogs, _("Import maps"), kinds))

    def _preview(
        self, sources: Sequence[ImportSource], on_tables: _TablesHandler | None, batch: ImportBatch
    ) -> None:
        self._controller.notifier.status.emit("")
        if on_tables and batch.only_tables:
            on_tables(batch.tables)
            return
        dialog = ImportDialog(self._controller, sources, batch)
        dialog.accepted.connect(
            lambda: self._add_maps(ngettext("Import a map", "Import maps", len(dialog.maps)), *dialog.maps)
        )
        if on_tables:
            import_tables = self._controller.navigator.table_import_requested.emit
            dialog.accepted.connect(partial(import_tables, batch.tables, ""))
        dialog.open()
        if not self._controller.run.starting_up:
            # Loading the compiled kernels now keeps that out of the pause in which the maps are added.
            load = partial(import_module, "apstudio.networks.maps.behaviour")
            self._controller.tasks.compute(self, load, lambda _module: None)

    def _current_map(self) -> Node | None:
        """Return the selected or open map node or, if no node is selected or open, the only map."""
        project, node_id = self._document.project, self._document.current_node
        nodes = [project.node(node_id)] if node_id else project.nodes
        maps = [node for node in nodes if node.kind is MAP]
        return maps[0] if len(maps) == 1 else None

    def _choose_and_export(self) -> None:
        self._document.finish_typing()
        if (node := self._current_map()) is None:
            return
        cognitive_map, name = map_of(node), _NOT_IN_FILE_NAME.sub(" ", node.label or node.id)
        if path := self._choose_target(cognitive_map, name):
            self._controller.file_dialogs.export(path, partial(write_map, cognitive_map, path, warn=False))

    def _choose_target(self, cognitive_map: CognitiveMap, name: str) -> Path | None:
        # Inference settings that an import would choose again do not count as lost data.
        if suitable_recipe(plain := cognitive_map.replace(recipe=EXTRAPOLATION)) == cognitive_map.recipe:
            cognitive_map = plain
        another, anyway = dialogs.Button.Retry, dialogs.Button.Ignore
        answers = {another: _("Choose another format…"), anyway: _("Export anyway")}
        while path := self._controller.file_dialogs.choose_named(_("Export the map"), name, _FORMATS):
            if not (warning := export_warning(cognitive_map, path)):
                return path
            question = _("Export only a part of the map?")
            answer = dialogs.ask_question(self._controller.window, question, warning, answers, another)
            if answer != another:
                return path if answer == anyway else None
            name = path.stem
        return None
