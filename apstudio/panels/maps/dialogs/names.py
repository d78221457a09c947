"""The dialog that reconciles the names of concepts, by joining those that mean the same."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QListWidgetItem, QTableView

from apstudio.app import dialogs
from apstudio.app.import_preview import PreviewDialog
from apstudio.app.read_prompt import ReadPrompt
from apstudio.errors import ModelError
from apstudio.formats.cells.options import ReadOptions
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap, recoding
from apstudio.networks.maps.cognitive_map import name_key, normalize_name
from apstudio.networks.maps.likeness import NearDuplicate, near_duplicates
from apstudio.networks.maps.merging import mentions
from apstudio.networks.maps.settings import COMBINE
from apstudio.networks.maps.settling import update_smooth_recipe
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label, create_search_box
from apstudio.panels.maps.result_view import TABLE_FORMATS, ResultCell, ResultView, named_row, number_cell
from apstudio.style import plain_label
from apstudio.widgets import ENTER_KEYS, CheckList, create_combo, hbox, set_combo_items, tool_button

_JOINED_AS = 2
_MAX_NAMED_LOOPS = 6


class NamesDialog(PreviewDialog):
    """A dialog that joins a map's concepts that mean the same, in one undo step.

    The concepts named in `joined` are proposed as one concept when it opens.
    """

    def __init__(self, controller: MapController, joined: Sequence[str]) -> None:
        title = _("Reconcile names")
        super().__init__(controller.document, controller.tasks, controller.window, title, "names_dialog")
        self.resize(1000, 580)
        self._controller, self._map = controller, controller.cognitive_map
        self._mentions = dict(sorted(mentions(self._map).items(), key=lambda item: -len(item[1])))
        self._joins: dict[str, str] = {}
        """The new name of each concept that is joined or renamed."""
        self._similar: list[NearDuplicate] = []
        self._search, self._suggestions = create_search_box(controller.document), CheckList("similar")
        self._view, self._summary = ResultView("names", controller.file_dialogs), create_hint_label("summary")
        self._suggestions.setSpacing(3)
        self._suggestions.setAlternatingRowColors(True)
        self._view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self._view.table.editors = {_JOINED_AS: lambda name, text: self._rename([name], normalize_name(text))}
        self._combine = create_combo("combine", _(COMBINE.help), 10)
        set_combo_items(self._combine, ((_(title), name) for name, title in COMBINE.captions.items()), "mean")
        self.accept_button.setText(_("Apply"))
        self._create_layout()
        self._search.textChanged.connect(self._refresh)
        self._suggestions.itemChanged.connect(self._on_suggestion_ticked)
        self.compute(partial(near_duplicates, self._map, used_together=True), self._show_similar)
        self._join(joined)

    def accept(self) -> None:
        self_loops = False
        if loops := recoding.new_self_loops(self._map, self._joins):
            drop, keep = dialogs.Button.Yes, dialogs.Button.No
            lines = [f"{cause} → {effect}" for cause, effect in loops[:_MAX_NAMED_LOOPS]]
            answer = dialogs.ask_question(
                self,
                _("These links would lead from a concept to itself. Drop them?"),
                "\n".join(lines + ["…"] * (len(loops) > len(lines))),
                {drop: _("Drop them"), keep: _("Keep as self-loops")},
                drop,
            )
            if answer not in (drop, keep):
                return
            self_loops = answer == keep
        try:
            recoded = recoding.recode(self._map, self._joins, self._combine.currentData(), self_loops)
        except ModelError as error:
            self.fail(str(error))
            return
        if self._controller.edit(_("Join concepts"), lambda before: update_smooth_recipe(before, recoded)):
            super().accept()

    def fail(self, message: str) -> None:
        super().fail(message)
        self.accept_button.setEnabled(bool(self._joins))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter ends a typed name or a search, and must not also close the dialog.
        if event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)

    def _create_layout(self) -> None:
        selected = self._view.selected_subjects
        tip = _("Make the selected concepts one, under the most mentioned name")
        join = tool_button("join", "set-merge", tip, lambda: self._join(selected()), _("Join"))
        tip = _("Leave the selected concepts as they are")
        separate = tool_button("separate", "undo", tip, lambda: self._rename(selected(), ""), _("Separate"))
        tip = _("Take the joins from a table with the columns Name and Joined as")
        load = tool_button("load", "folder-open-outline", tip, self._load, _("Load a recoding…"))
        tip = _("Save all of this map's joins, to use them on other maps")
        save = tool_button("save", "content-save-outline", tip, self._save, _("Save the recoding…"))
        bottom = hbox(plain_label(_(COMBINE.title)), self._combine, load, save, (self.buttons, 1))
        grid = QGridLayout(self)
        grid.addLayout(hbox(self._search, join, separate, self._view.save_button), 0, 0)
        grid.addWidget(plain_label(_("Similar names: tick those that are one concept"), wrap=True), 0, 1)
        grid.addWidget(self._view, 1, 0)
        grid.addWidget(self._suggestions, 1, 1)
        grid.setColumnStretch(0, 2)
        grid.setColumnStretch(1, 1)
        grid.addWidget(self._summary, 2, 0, 1, 2)
        grid.addWidget(self.refusal, 3, 0, 1, 2)
        grid.addLayout(bottom, 4, 0, 1, 2)

    def _show_similar(self, similar: list[NearDuplicate]) -> None:
        self._similar = similar
        self._suggestions.set_captions(f"{pair.name} → {pair.like}" for pair in similar)
        self._refresh()

    def _new_name(self, concept: str) -> str:
        return self._joins.get(concept, concept)

    def _refresh(self) -> None:
        wanted = name_key(self._search.text())
        rows = [
            named_row(
                name,
                number_cell(len(experts)),
                ResultCell(self._joins.get(name, ""), is_name=True, tint=0.3 * (name in self._joins)),
                ResultCell("; ".join(experts), is_name=True),
            )
            for name, experts in self._mentions.items()
            if wanted in name_key(name)
        ]
        self._view.show_rows((_("Concept"), _("Mentions"), _("Joined as"), _("Experts")), rows)
        pairs = enumerate(map(self._new_name, pair[:2]) for pair in self._similar)
        self._suggestions.set_checked_rows(row for row, (one, other) in pairs if one == other)
        left = len({name_key(self._new_name(name)) for name in self._mentions})
        text = _(
            "Concepts: {before:,} now, {after:,} after joining. "
            "Select several and press Join, or type a name under Joined as."
        )
        self._summary.setText(text.format(before=len(self._mentions), after=left))
        self.fail("")

    def _join(self, concepts: Sequence[str]) -> None:
        """Mark these concepts, and any already joined to them, to become one concept.

        It takes the name that most experts used.
        """
        names = set(map(self._new_name, concepts))
        members = [name for name in self._mentions if self._new_name(name) in names]
        self._rename(members, self._new_name(members[0]) if members else "")

    def _rename(self, concepts: Sequence[str], name: str) -> None:
        """Give the concepts a new name, or restore their original names if `name` is empty."""
        if name in self._map and (known := self._map.canonical_name(name)) not in concepts:
            name = self._new_name(known)
        moved = {old: name for old, new in self._joins.items() if name and new in concepts}
        joins = self._joins | moved | dict.fromkeys(concepts, name)
        self._joins = {old: new for old, new in joins.items() if new and new != old}
        self._refresh()

    def _on_suggestion_ticked(self, item: QListWidgetItem) -> None:
        pair = self._similar[self._suggestions.row(item)]
        if item.checkState() == Qt.CheckState.Checked:
            self._join(pair[:2])
        else:
            self._rename([pair.name if pair.name in self._joins else pair.like], "")

    def _load(self) -> None:
        for path in self._controller.choose_tables(_("Load a recoding")):
            read = partial(_joins_with_recoding, self._map, self._joins)
            ReadPrompt(self, self.compute).read([path], read, self._use_recoding, self._refresh)

    def _use_recoding(self, joins: dict[str, str]) -> None:
        self._joins = joins
        self._refresh()
        if not self._joins:
            self.fail(_("The recoding changes none of this map's names."))

    def _save(self) -> None:
        file_dialogs = self._controller.file_dialogs
        names = {old: self._new_name(new) for old, new in self._map.recoding.items()} | self._joins
        if path := file_dialogs.choose_export(_("Save the recoding"), _("recoding"), TABLE_FORMATS):
            file_dialogs.export(path, partial(recoding.write_recoding, names, path))


def _joins_with_recoding(
    cognitive_map: CognitiveMap, joins: dict[str, str], path: Path, options: ReadOptions
) -> dict[str, str]:
    return recoding.resolve_recoding(cognitive_map, joins | recoding.read_recoding(path, options))
