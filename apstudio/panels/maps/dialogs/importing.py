"""The dialog that previews the maps in files or pasted text before they are added to the project."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QPlainTextEdit,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from apstudio.app.import_preview import PreviewDialog, configure_table_view
from apstudio.app.import_source import ImportSource
from apstudio.app.read_options_form import Choices, ReadOptionsForm
from apstudio.errors import FileError
from apstudio.formats.cells.options import GUESS, MAP_OPTIONS, AmbiguityError, ReadOptions
from apstudio.i18n import _, ngettext
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.cognitive_map import distinct_names
from apstudio.networks.maps.files.context import ImportContext, NotAMapError
from apstudio.networks.maps.files.reading import import_source
from apstudio.networks.maps.formatting import describe_link, describe_size
from apstudio.networks.maps.links import pair_keys
from apstudio.networks.maps.merging import merge_maps
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import SettingsChoice, create_method_combo, with_settings
from apstudio.panels.maps.weight_matrix import MatrixModel
from apstudio.style import named, plain_label
from apstudio.widgets import CheckList, hbox, vbox

_MAX_ERRORS = 4
_MAX_COLUMNS = 200


@dataclass
class ImportBatch:
    """The maps, notes and errors from reading several files of maps with the same options."""

    context: ImportContext
    """The context whose options the dialog shows: the first ambiguous file's, or else the first file's."""
    doubt: AmbiguityError | None = None
    maps: list[CognitiveMap] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    terms: dict[str, float] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    tables: list[ImportSource] = field(default_factory=list)
    """The files that hold a table but no cognitive map. Each is listed among the errors too."""

    @property
    def only_tables(self) -> bool:
        return not self.maps and not self.doubt and len(self.tables) == len(self.errors)


def read_batch(
    sources: Sequence[ImportSource], scale: Mapping[str, float], options: ReadOptions = GUESS
) -> ImportBatch:
    """Read the maps in each file or pasted text. An error in one does not stop the others from being read."""
    contexts = [ImportContext(scale, options) for _source in sources]
    batch = ImportBatch(contexts[0])
    for source, context in zip(sources, contexts, strict=True):
        try:
            found = import_source(source.path or source.text, context)
        except AmbiguityError as error:
            message = source.shorten_path(f"{error.place}: {error.reason}")
            if batch.doubt:
                batch.errors.append(message)
            else:
                batch.context = context
                batch.doubt = AmbiguityError("", message, error.option, error.values)
            continue
        except FileError as error:
            batch.errors.append(source.shorten_path(str(error)))
            if isinstance(error, NotAMapError):
                batch.tables.append(source)
            continue
        batch.maps += found.maps
        batch.notes += (f"{source.title}: {note}" if len(sources) > 1 else note for note in found.notes)
        batch.terms |= found.terms
    names = distinct_names(each.name for each in batch.maps)
    batch.maps = [each.replace(name=name) for each, name in zip(batch.maps, names, strict=True)]
    return batch


class TermWeightsRow(QWidget):
    """A row of controls that sets the weight of each linguistic term, such as High, that the files use."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.edited: dict[str, float] = {}
        self._row = hbox(plain_label(_("Terms count as:")), None)
        self.setLayout(self._row)
        self.hide()

    def show_terms(self, terms: Mapping[str, float]) -> None:
        for term, strength in terms.items():
            if self.findChild(QDoubleSpinBox, term) is None:
                box = named(QDoubleSpinBox(minimum=0, maximum=100, singleStep=0.05, value=strength), term)
                box.valueChanged.connect(partial(self._set, term))
                self._row.insertSpacing(self._row.count() - 1, 8)
                for widget in (plain_label(term), box):
                    self._row.insertWidget(self._row.count() - 1, widget)
                self.show()

    def _set(self, term: str, strength: float) -> None:
        self.edited[term] = strength
        self.changed.emit()


class ImportDialog(PreviewDialog):
    def __init__(
        self, controller: MapController, sources: Sequence[ImportSource], batch: ImportBatch
    ) -> None:
        several = ngettext("{count} file", "{count} files", len(sources)).format(count=len(sources))
        title = _("Import maps: {source}").format(source=sources[0].title if len(sources) == 1 else several)
        super().__init__(controller.document, controller.tasks, controller.window, title, "map_import")
        self._navigator = controller.navigator
        self.maps: list[CognitiveMap] = []
        """The maps that accepting the dialog adds, a node for each."""
        self._sources = sources
        self._options = ReadOptionsForm(MAP_OPTIONS)
        self._shown_maps: list[CognitiveMap] = []
        self._model = MatrixModel(self)
        self._list = CheckList("maps")
        self._view = named(configure_table_view(QTableView(), self._model), "weights")
        self._sentence = named(plain_label(role="heading", wrap=True), "sentence")
        self._size = named(plain_label(role="help"), "size")
        self._transpose = named(
            QCheckBox(_("&Transpose")), "transpose", _("Turn every link round, if the sentence is backwards.")
        )
        self._scale = named(TermWeightsRow(), "scale")
        self._notes_title = plain_label(_("Left out or assumed:"))
        self._notes = named(QPlainTextEdit(readOnly=True), "notes")
        self._merge = named(QCheckBox(_("&Merge into one map by:")), "merge")
        self._method = create_method_combo()
        self._method.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._settings = SettingsChoice()
        self._lay_out()
        self._show_batch(batch)
        self.resize(*((900, 640) if batch.maps or batch.context.choices else (560, 120)))
        self._list.currentRowChanged.connect(self._show_current)
        for signal in (
            self._list.itemChanged,
            self._transpose.toggled,
            self._merge.toggled,
            self._method.activated,
            self._settings.combo.activated,
            self._scale.changed,
            self._options.changed,
        ):
            signal.connect(self._update_preview)
        self._update_preview()

    def _lay_out(self) -> None:
        self._view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self._view.verticalHeader().setMaximumWidth(190)
        self._list.setFixedWidth(160)
        as_table = self.buttons.addButton(_("Import as a table…"), QDialogButtonBox.ButtonRole.ActionRole)
        as_table.setAutoDefault(False)
        named(as_table, "as_table").clicked.connect(self._offer_as_tables)
        result = vbox(hbox((self._sentence, 1), self._transpose), (self._view, 1), self._size)
        body, bottom = hbox(self._list, (result, 1)), hbox(self._merge, self._method, (self.buttons, 1))
        remarks = self._scale, self._notes_title, self._notes, self._settings
        QVBoxLayout(self).addLayout(vbox(self._options, self.refusal, (body, 1), *remarks, bottom))
        as_table.setVisible(all(source.may_be_table for source in self._sources))

    def _show_batch(self, batch: ImportBatch) -> None:
        """Show the guessed options, the names of the maps and the notes, after the files have been read."""
        unticked, row = self._unticked(), max(0, min(self._list.currentRow(), len(batch.maps) - 1))
        self._batch = batch
        context, count = batch.context, len(batch.maps)
        self._options.show_options(_used_options(context), _option_choices(context.choices), batch.doubt)
        self._list.set_captions(names := [each.name for each in batch.maps])
        self._list.set_checked_rows(at for at, name in enumerate(names) if count == 1 or name not in unticked)
        with QSignalBlocker(self._list):
            self._list.setCurrentRow(row)
        self._scale.show_terms(batch.terms)
        self._notes.setPlainText("\n".join(batch.notes))
        self._notes.setFixedHeight(min(len(batch.notes) + 1, 5) * self.fontMetrics().lineSpacing() + 12)
        widget: QWidget
        for widget in (self._list, self._merge, self._method):
            widget.setVisible(count > 1)
        for widget in (self._sentence, self._transpose, self._size, self._settings):
            widget.setVisible(count > 0)
        for widget in (self._view, self.accept_button):
            widget.setVisible(bool(count or context.choices))
        for widget in (self._notes_title, self._notes):
            widget.setVisible(bool(batch.notes))

    def _unticked(self) -> set[str]:
        items = map(self._list.item, range(self._list.count()))
        return {item.text() for item in items if item.checkState() == Qt.CheckState.Unchecked}

    def _update_preview(self) -> None:
        last, sources, scale = self._batch, self._sources, dict(self._scale.edited)
        options, unticked = self._options.options, self._unticked()
        transpose, recipe = self._transpose.isChecked(), self._settings.recipe
        method = self._method.currentData() if self._merge.isChecked() else None
        self._method.setEnabled(bool(method))

        def arranged() -> tuple[ImportBatch, list[CognitiveMap], list[CognitiveMap]]:
            is_read = (last.context.scale, last.context.options) == (scale, options)
            batch = last if is_read else read_batch(sources, scale, options)
            turned = [cognitive_map.transposed() for cognitive_map in batch.maps] if transpose else batch.maps
            chosen = [each for each in turned if len(turned) == 1 or each.name not in unticked]
            if method and chosen and len(turned) > 1:
                chosen = [merge_maps(chosen, method)]
            return batch, turned, [with_settings(each, recipe) for each in chosen]

        self.compute(arranged, lambda outcome: self._show_maps(*outcome))

    def _show_maps(self, batch: ImportBatch, turned: list[CognitiveMap], chosen: list[CognitiveMap]) -> None:
        if batch is not self._batch:
            self._show_batch(batch)
        self._shown_maps, self.maps = turned, chosen
        errors = batch.errors
        self.fail("\n".join(errors[:_MAX_ERRORS] + ["…"] * (len(errors) > _MAX_ERRORS)))
        caption = ngettext("Import {count} map", "Import {count} maps", len(chosen))
        self.accept_button.setText(caption.format(count=len(chosen)) if chosen else _("Import"))
        self.accept_button.setEnabled(bool(chosen))
        self._show_current()

    def _show_current(self) -> None:
        merged = self._merge.isChecked() and bool(self.maps) and len(self._shown_maps) > 1
        if shown := self.maps if merged else self._shown_maps[max(self._list.currentRow(), 0) :]:
            self._model.show(shown[0])
            self._settings.describe([each for each in self.maps if each.name == shown[0].name])
            self._view.viewport().update()
            self._fit_columns(shown[0].concepts)
            self._sentence.setText(_sample_sentence(shown[0]))
            self._size.setText(_summary(shown[0], merged))
        else:
            self._model.show(CognitiveMap())

    def _fit_columns(self, names: list[str]) -> None:
        header = self._view.horizontalHeader()
        widest = max(map(header.fontMetrics().horizontalAdvance, names[:100])) + 16
        header.setDefaultSectionSize(max(60, min(widest, 120)))

    def _offer_as_tables(self) -> None:
        self.reject()
        self._navigator.table_import_requested.emit(self._sources, "")


def _used_options(context: ImportContext) -> ReadOptions:
    """Return the options used to read a file. Those that its reader did not need get defaults."""
    defaults = ReadOptions(sheet="", missing=(), layout="matrix", header=False)
    return replace(defaults if "layout" in context.choices else context.options, **context.used)


def _option_choices(found: Mapping[str, list[str]]) -> dict[str, Choices]:
    choices: dict[str, list[tuple[str, object]]] = {
        option: [
            (_("Column {number}").format(number=name) if name.isdecimal() else name, name)
            for name in found.get(option, [])[:_MAX_COLUMNS]
        ]
        for option in ("names", "source", "target", "weight", "sign")
    }
    for option in ("names", "weight", "sign"):
        choices[option].insert(0, (_("None"), False))
    sheets = [(name, name) for name in found.get("sheet", [])]
    return {
        **choices,
        "sheet": [(_("All sheets"), ""), *sheets] if len(sheets) > 1 else [("", "")],
        "layout": [(_("Matrix"), "matrix"), (_("List of links"), "links"), (_("Survey"), "survey")],
        "missing": [("NA", ()), *((f"NA, {mark}", (mark,)) for mark in ("-", "?", "x", "NaN", "#N/A"))],
    }


def _summary(cognitive_map: CognitiveMap, merged: bool) -> str:
    count = len(cognitive_map.scenarios)
    scenarios = _("Scenarios: {count:,}.").format(count=count) if count else ""
    parts = _("Merged.") if merged else "", describe_size(cognitive_map), scenarios, _("Rows are causes.")
    return " ".join(filter(None, parts))


def _sample_sentence(cognitive_map: CognitiveMap) -> str:
    """Describe one strong one-way link, so the user can tell if causes and effects are swapped."""
    links = cognitive_map.links
    if not len(links):
        return _("The map has no links.")
    back = links.weights_at(pair_keys(links.effects, links.causes))
    lead = np.where(links.weights * back > 0, 0, np.abs(links.weights) * (1 + (back == 0)))
    best = np.flatnonzero(lead == lead.max())
    # Ties are broken so that the same pair of concepts is chosen whether or not the map is transposed.
    ends = links.causes[best], links.effects[best]
    link = best[np.argmin(pair_keys(np.minimum(*ends), np.maximum(*ends)))]
    cause, effect = (cognitive_map.concepts[end[link]][:80] for end in (links.causes, links.effects))
    return describe_link(cause, effect, links.weights[link])
