"""The dialog that chooses the maps to merge, the method, and the similar names to join."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QListWidget, QListWidgetItem, QWidget

from apstudio.app.import_preview import PreviewDialog
from apstudio.app.services import BackgroundTasks, Document
from apstudio.app.style import named, plain_label
from apstudio.i18n import _
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.formatting import describe_size
from apstudio.networks.maps.likeness import NearDuplicate, near_duplicates
from apstudio.networks.maps.merging import disagreements, merge_maps
from apstudio.networks.maps.recipe import METHOD
from apstudio.panels.maps.page import create_hint_label, create_method_combo, create_rescale_box

Check = Qt.CheckState
_MergeResult = tuple[CognitiveMap, list[NearDuplicate], int]


class MergeDialog(PreviewDialog):
    def __init__(self, document: Document, tasks: BackgroundTasks, window: QWidget) -> None:
        super().__init__(tasks, window, _("Merge maps"), "merge_dialog")
        self.resize(680, 400)
        self.merged = CognitiveMap()
        self._maps, self._names = named(QListWidget(), "maps"), named(QListWidget(), "names")
        self._available: list[CognitiveMap] = []
        self._similar: list[NearDuplicate] = []
        for caption, cognitive_map, checked in _candidates(document):
            self._available.append(cognitive_map)
            _add_item(self._maps, caption, checked)
        self._method, self._rescale = create_method_combo(), create_rescale_box()
        self._summary = create_hint_label("summary", "")
        self.accept_button.setText(_("Merge"))
        self._create_layout()
        for signal in (
            self._maps.itemChanged,
            self._names.itemChanged,
            self._method.activated,
            self._rescale.clicked,
        ):
            signal.connect(self._update_preview)
        self._update_preview()

    def _create_layout(self) -> None:
        grid, pooling = QGridLayout(self), QHBoxLayout()
        grid.addWidget(plain_label(_("Maps"), "heading"), 0, 0)
        grid.addWidget(plain_label(_("Similar names: tick those that are one concept"), "heading"), 0, 1)
        grid.addWidget(self._maps, 1, 0)
        grid.addWidget(self._names, 1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 3)
        for widget in (plain_label(_(METHOD.title)), self._method, self._rescale):
            pooling.addWidget(widget)
        grid.addLayout(pooling, 2, 0, 1, 2)
        grid.addWidget(self._summary, 3, 0, 1, 2)
        grid.addWidget(self.refusal, 4, 0, 1, 2)
        grid.addWidget(self.buttons, 5, 0, 1, 2)

    def _joins(self) -> list[NearDuplicate]:
        return [self._similar[row] for row in _checked_rows(self._names)]

    def _update_preview(self) -> None:
        maps = [self._available[row] for row in _checked_rows(self._maps)]
        work = partial(_merge, maps, self._method.currentData(), self._rescale.isChecked(), self._joins())
        self.compute(work, self._show_preview)

    def _show_preview(self, merge: _MergeResult | None) -> None:
        self.fail("")
        if merge is None:
            self._summary.setText(_("Tick two or more maps. Maps ▸ Import maps adds others to the project."))
            return
        joins = self._joins()
        self.merged, similar, disputed = merge
        if similar != self._similar:
            self._similar = similar
            with QSignalBlocker(self._names):
                self._names.clear()
                for pair in similar:
                    _add_item(self._names, f"{pair.name} → {pair.like}", pair in joins)
        summary = _("{size} Disagreements of sign: {count:,}.")
        self._summary.setText(summary.format(size=describe_size(self.merged), count=disputed))
        self.accept_button.setEnabled(True)


def _merge(
    maps: list[CognitiveMap], method: str, rescale: bool, joins: list[NearDuplicate]
) -> _MergeResult | None:
    if len(maps) < 2:
        return None
    merged = merge_maps(maps, method, rescale=rescale)
    similar = near_duplicates(merged)
    if join := {pair.name: pair.like for pair in joins if pair in similar}:
        merged = merge_maps(maps, method, rescale=rescale, join=join)
    return merged, similar, len(disagreements(merged))


def _candidates(document: Document) -> Iterator[tuple[str, CognitiveMap, bool]]:
    """Yield the caption, map and initial check state of each map, and of each expert in a merged map."""
    nodes = [node for node in document.project.nodes if node.kind is MAP and map_of(node).concepts]
    selected = set() if document.entered_node else {node.id for node in nodes} & set(document.selection.nodes)
    maps = {node.id: map_of(node).replace(name=node.label or node.id) for node in nodes}
    listed = {cognitive_map.name for cognitive_map in maps.values()}
    for node_id, cognitive_map in maps.items():
        yield (
            cognitive_map.name,
            cognitive_map,
            node_id in selected if len(selected) > 1 else not cognitive_map.experts,
        )
        for expert in cognitive_map.experts:
            if expert.name not in listed:
                listed.add(expert.name)
                yield f"{cognitive_map.name} › {expert.name}", expert, len(selected) < 2


def _add_item(list_widget: QListWidget, caption: str, checked: bool) -> None:
    QListWidgetItem(caption, list_widget).setCheckState(Check.Checked if checked else Check.Unchecked)


def _checked_rows(list_widget: QListWidget) -> list[int]:
    return [row for row in range(list_widget.count()) if list_widget.item(row).checkState() == Check.Checked]
