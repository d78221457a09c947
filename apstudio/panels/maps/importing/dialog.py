"""The preview of maps before they join the project."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import compress

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from apstudio.app.import_preview import Preview, compact
from apstudio.app.import_source import Source
from apstudio.app.session import Session
from apstudio.app.style import named, plain_label
from apstudio.i18n import _, ngettext
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.links import pair_numbers
from apstudio.networks.maps.merging import merge_maps
from apstudio.networks.maps.wording import link_text, size_text
from apstudio.panels.maps.controls import method_chooser
from apstudio.panels.maps.importing.batch import Batch, read_batch
from apstudio.panels.maps.matrix_model import MatrixModel
from apstudio.panels.tables.importing import TableImport

_MAX_ERRORS = 4


class ScaleRow(QWidget):
    """A strength for each linguistic term that the files use."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.edited: dict[str, float] = {}
        self._shown: set[str] = set()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)
        self._row.addWidget(plain_label(_("Terms count as:")))
        self._row.addStretch(1)
        self.hide()

    def show_terms(self, terms: Mapping[str, float]) -> None:
        for term, strength in terms.items():
            if term not in self._shown:
                self._shown.add(term)
                box = named(QDoubleSpinBox(minimum=0, maximum=100, singleStep=0.05, value=strength), term)
                box.valueChanged.connect(partial(self._set, term))
                self._row.insertSpacing(self._row.count() - 1, 8)
                for widget in (plain_label(term), box):
                    self._row.insertWidget(self._row.count() - 1, widget)
        self.setVisible(bool(self._shown))

    def _set(self, term: str, strength: float) -> None:
        self.edited[term] = strength
        self.changed.emit()


class MapDialog(Preview):
    def __init__(self, session: Session, sources: Sequence[Source], batch: Batch) -> None:
        several = ngettext("{count} file", "{count} files", len(sources)).format(count=len(sources))
        title = _("Import maps: {source}").format(source=sources[0].title if len(sources) == 1 else several)
        super().__init__(session, title, "map_import")
        self.maps: list[CognitiveMap] = []
        """What accepting it adds: a node for each."""
        self._sources = sources
        self._batch = batch
        self._turned: list[CognitiveMap] = []
        self._model = MatrixModel(self)
        self._list = named(QListWidget(), "maps")
        self._view = named(compact(QTableView(), self._model), "weights")
        self._sentence = named(plain_label(role="heading", wrap=True), "sentence")
        self._size = named(plain_label(role="help"), "size")
        self._transpose = named(
            QCheckBox(_("&Transpose")), "transpose", _("Turn every link round, if the sentence is backwards.")
        )
        self._scale = named(ScaleRow(), "scale")
        self._notes_title = plain_label(_("Left out or assumed:"))
        self._notes = named(QPlainTextEdit(readOnly=True), "notes")
        self._merge = named(QCheckBox(_("&Merge into one map by:")), "merge")
        self._method = method_chooser()
        self._method.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._lay_out()
        for position, chart in enumerate(batch.maps):
            self._list.insertItem(position, item := QListWidgetItem(chart.name))
            item.setCheckState(Qt.CheckState.Checked)
        self._list.setCurrentRow(0)
        self._list.currentRowChanged.connect(self._show_current)
        for signal in (
            self._list.itemChanged,
            self._transpose.toggled,
            self._merge.toggled,
            self._method.activated,
        ):
            signal.connect(self._follow_choices)
        self._scale.changed.connect(self._follow_choices)
        self._scale.show_terms(batch.terms)
        self._notes.setPlainText("\n".join(batch.notes))
        self._follow_choices()

    def _lay_out(self) -> None:
        self._view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self._view.verticalHeader().setMaximumWidth(190)
        self._list.setFixedWidth(160)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._notes.setFixedHeight(min(len(self._batch.notes) + 1, 5) * self.fontMetrics().lineSpacing() + 12)
        as_table = self.buttons.addButton(_("Import as a table…"), QDialogButtonBox.ButtonRole.ActionRole)
        as_table.setAutoDefault(False)
        named(as_table, "as_table").clicked.connect(self._offer_as_tables)
        heading, body, bottom, result = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout()
        heading.addWidget(self._sentence, 1)
        heading.addWidget(self._transpose)
        result.addLayout(heading)
        result.addWidget(self._view, 1)
        result.addWidget(self._size)
        body.addWidget(self._list)
        body.addLayout(result, 1)
        bottom.addWidget(self._merge)
        bottom.addWidget(self._method)
        bottom.addWidget(self.buttons, 1)
        column = QVBoxLayout(self)
        column.addWidget(self.refusal)
        column.addLayout(body, 1)
        for widget in (self._scale, self._notes_title, self._notes):
            column.addWidget(widget)
        column.addLayout(bottom)
        count = len(self._batch.maps)
        as_table.setVisible(all(source.may_be_table for source in self._sources))
        for for_several in (self._list, self._merge, self._method):
            for_several.setVisible(count > 1)
        for for_any in (self._sentence, self._transpose, self._view, self._size, self.accept_button):
            for_any.setVisible(count > 0)
        for for_notes in (self._notes_title, self._notes):
            for_notes.setVisible(bool(self._batch.notes))
        self.resize(*((900, 600) if count else (560, 120)))

    def _follow_choices(self) -> None:
        last, sources, scale = self._batch, self._sources, dict(self._scale.edited)
        items = map(self._list.item, range(self._list.count()))
        ticked = [item.checkState() == Qt.CheckState.Checked for item in items]
        transpose = self._transpose.isChecked()
        method = self._method.currentData() if self._merge.isChecked() else None
        self._method.setEnabled(bool(method))

        def arranged() -> tuple[Batch, list[CognitiveMap], list[CognitiveMap]]:
            batch = last if last.scale == scale else read_batch(sources, scale)
            turned = [chart.transposed() for chart in batch.maps] if transpose else batch.maps
            chosen = list(compress(turned, ticked))
            return batch, turned, [merge_maps(chosen, method)] if method and chosen else chosen

        self.compute(arranged, lambda outcome: self._show_maps(*outcome))

    def _show_maps(self, batch: Batch, turned: list[CognitiveMap], chosen: list[CognitiveMap]) -> None:
        self._batch, self._turned, self.maps = batch, turned, chosen
        errors = batch.errors
        self.fail("\n".join(errors[:_MAX_ERRORS] + ["…"] * (len(errors) > _MAX_ERRORS)))
        caption = ngettext("Import {count} map", "Import {count} maps", len(chosen))
        self.accept_button.setText(caption.format(count=len(chosen)))
        self.accept_button.setEnabled(bool(chosen))
        self._show_current()

    def _show_current(self) -> None:
        merged = self._merge.isChecked() and bool(self.maps)
        if shown := self.maps if merged else self._turned[max(self._list.currentRow(), 0) :]:
            self._model.show(shown[0])
            self._view.viewport().update()
            self._fit_columns(shown[0].concepts)
            self._sentence.setText(_sample_sentence(shown[0]))
            self._size.setText(_summary(shown[0], merged=bool(merged)))

    def _fit_columns(self, names: list[str]) -> None:
        header = self._view.horizontalHeader()
        widest = max(map(header.fontMetrics().horizontalAdvance, names[:100])) + 16
        header.setDefaultSectionSize(max(60, min(widest, 120)))

    def _offer_as_tables(self) -> None:
        self.reject()
        self.session.feature(TableImport).offer(self._sources)


def _summary(chart: CognitiveMap, merged: bool) -> str:
    scenarios = _("Scenarios: {count:,}.").format(count=len(chart.scenarios)) if chart.scenarios else ""
    parts = _("Merged.") if merged else "", size_text(chart), scenarios, _("Rows are causes.")
    return " ".join(filter(None, parts))


def _sample_sentence(chart: CognitiveMap) -> str:
    """Of a strong link that has no twin running back, so that turning the map round changes what it says."""
    links = chart.links
    if not len(links):
        return _("The map has no links.")
    back = links.weights_at(pair_numbers(links.effects, links.causes))
    lead = np.where(links.weights * back > 0, 0, np.abs(links.weights) * (1 + (back == 0)))
    best = np.flatnonzero(lead == lead.max())
    # The same pair of concepts, whichever way round the map is.
    ends = links.causes[best], links.effects[best]
    link = best[np.argmin(pair_numbers(np.minimum(*ends), np.maximum(*ends)))]
    cause, effect = (chart.concepts[end[link]][:80] for end in (links.causes, links.effects))
    return link_text(cause, effect, links.weights[link])
