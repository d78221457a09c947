"""The dialog that chooses the maps to merge, the method and the inference settings."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QVBoxLayout

from apstudio.app.import_preview import PreviewDialog
from apstudio.i18n import _
from apstudio.networks.maps import EXTRAPOLATION, CognitiveMap, Recipe, map_of
from apstudio.networks.maps.formatting import describe_size
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.merging import disagreements, merge_maps
from apstudio.networks.maps.settings import METHOD
from apstudio.networks.maps.settling import smooth_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import (
    SettingsChoice,
    create_hint_label,
    create_method_combo,
    create_rescale_box,
    with_settings,
)
from apstudio.style import plain_label
from apstudio.widgets import CheckList, hbox, vbox


class MergeDialog(PreviewDialog):
    def __init__(self, controller: MapController) -> None:
        title = _("Merge maps")
        super().__init__(controller.document, controller.tasks, controller.window, title, "merge_dialog")
        self.resize(680, 440)
        self.merged = CognitiveMap()
        self._candidates = list(_candidates(controller))
        self._maps = CheckList("maps", (caption for caption, _map, _checked in self._candidates))
        self._maps.set_checked_rows(row for row, each in enumerate(self._candidates) if each[2])
        self._method, self._rescale = create_method_combo(), create_rescale_box()
        self._settings, self._summary = SettingsChoice(), create_hint_label("summary", "")
        self.accept_button.setText(_("Merge"))
        method = hbox(plain_label(_(METHOD.title)), self._method, self._rescale)
        column = vbox((self._maps, 1), method, self._settings, self._summary, self.refusal, self.buttons)
        QVBoxLayout(self).addLayout(column)
        self._maps.itemChanged.connect(self._update_preview)
        for signal in (self._method.activated, self._rescale.clicked, self._settings.combo.activated):
            signal.connect(self._update_preview)
        self._update_preview()

    def _update_preview(self) -> None:
        maps = [self._candidates[row][1] for row in self._maps.checked_rows()]
        method, rescale = self._method.currentData(), self._rescale.isChecked()
        self.compute(partial(_merge, maps, method, rescale, self._settings.recipe), self._show_preview)

    def _show_preview(self, merge: tuple[CognitiveMap, str] | None) -> None:
        self.fail("")
        self._settings.describe(merge[:1] if merge else ())
        if merge is None:
            self._summary.setText(_("Tick two or more maps. Maps ▸ Import maps adds others to the project."))
            return
        self.merged, summary = merge
        self._summary.setText(summary)
        self.accept_button.setEnabled(True)


def _merge(
    maps: list[CognitiveMap], method: str, rescale: bool, recipe: Recipe | None
) -> tuple[CognitiveMap, str] | None:
    if len(maps) < 2:
        return None
    merged = merge_maps(maps, method, rescale=rescale)
    # Settings that were suited to each expert's map need not suit the merged weights.
    if all(each.recipe == smooth_recipe(each) for each in maps):
        merged = merged.replace(recipe=EXTRAPOLATION)
    summary = _("{size} Disagreements of sign: {count:,}.")
    summary = summary.format(size=describe_size(merged), count=len(disagreements(merged)))
    if similar := len(near_duplicates(merged)):
        advice = _("Similar names: {count:,}. After merging, join them with Maps ▸ Reconcile names.")
        summary += " " + advice.format(count=similar)
    return with_settings(merged, recipe), summary


def _candidates(controller: MapController) -> Iterator[tuple[str, CognitiveMap, bool]]:
    """Yield (caption, map, whether it starts ticked) for each map that can be merged.

    These are the project's maps, and the experts' own maps inside those that were merged before.
    """
    document, nodes = controller.document, [node for node in controller.nodes if map_of(node).concepts]
    selected = set() if document.entered_node else {node.id for node in nodes} & set(document.selection.nodes)
    maps = {node.id: map_of(node).replace(name=node.label or node.id) for node in nodes}
    listed = {cognitive_map.name for cognitive_map in maps.values()}
    for node_id, cognitive_map in maps.items():
        is_checked = node_id in selected if len(selected) > 1 else not cognitive_map.experts
        yield cognitive_map.name, cognitive_map, is_checked
        for expert in cognitive_map.experts:
            if expert.name not in listed:
                listed.add(expert.name)
                yield f"{cognitive_map.name} › {expert.name}", expert, len(selected) < 2
