"""The panel of Hopfield nets and BAMs: their patterns, and recall from a damaged one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.actions import Action, reset
from apstudio.networks.memories import BAM, HOPFIELD, cue
from apstudio.networks.memories.layers import Layer
from apstudio.networks.memories.patterns import Pattern
from apstudio.networks.memories.report import Report, report_on
from apstudio.networks.memories.signs import Signs
from apstudio.window.memories.drawing import Drawing
from apstudio.window.memories.gallery import Gallery
from apstudio.window.memories.meters import EnergyCurve, Gauge
from apstudio.window.memories.pictures import image_suffixes
from apstudio.window.memories.pixel_grid import PixelGrid
from apstudio.window.memories.recalling import Recalling
from apstudio.window.session import Session
from apstudio.window.style import icon, named, plain_label

_TABLE_SUFFIXES = ("csv", "tsv", "txt", "xlsx", "xls", "ods")


class MemoryPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._drawing: Drawing | None = None
        self._drawn_rows: list[Signs] = []
        self._report: Report | None = None
        self.recalling = Recalling(session, self)
        self._make_widgets()
        self._lay_out()
        self._nodes.activated.connect(self._follow_project)
        self._letters.returnPressed.connect(self._add_letters)
        self._gallery.chosen.connect(self._show_pattern)
        self._gallery.shelf.renamed.connect(partial(self._edit, Drawing.rename))
        self._pattern.drawn.connect(lambda signs: self._edit(Drawing.redraw, self._gallery.place, signs))
        self._now.drawn.connect(self._cue_drawn)
        session.opened.connect(self._start_anew)
        session.edited.connect(self._follow_project)
        session.selection_changed.connect(self._follow_selection)
        session.snapshot_changed.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_project()
        self._follow_selection()

    def _make_widgets(self) -> None:
        self._nodes = named(QComboBox(minimumContentsLength=7), "memory_node", _("The memory that is shown."))
        self._nodes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._letters = named(QLineEdit(maxLength=200), "letters")
        self._gallery = named(Gallery(), "gallery")
        self._pattern = named(PixelGrid(rubbed_out=-1), "pattern")
        self._now = named(PixelGrid(rubbed_out=0), "now", _("Draw a cue here. The right button erases."))
        self._curve = named(EnergyCurve(), "energy", _("The energy at each clock since the last cue."))
        self._noise = _percent("noise", _("Noise "), 20, _("The share of the cue's cells that are inverted."))
        self._erase = _percent("erase", _("Erase "), 0, _("The share of the cue that is erased, from below."))
        self._side = named(QComboBox(), "side", _("The layer that takes the cue."))
        self._side.addItems([_("From A"), _("From B")])
        self._verdict = named(plain_label(wrap=True), "verdict")
        self._gauge = named(Gauge(), "gauge", _("The capacity is for random patterns. Fewer fit if alike."))
        self._advice = named(plain_label(role="refusal", wrap=True), "advice")
        self._refusal = named(plain_label(role="notice", wrap=True), "refusal")
        self._refusal.hide()
        self._new = _button(
            "new", _("Add an empty pattern to draw on."), partial(self._add, Drawing.add_blank)
        )
        self._import = _button("import", _("Import images or tables…"), self._import_files)
        self._image = _button("image", _("Fill layer B of this pair from an image…"), self._import_partner)
        self._remove = _button(
            "remove", _("Remove this pattern."), lambda: self._edit(Drawing.remove, self._gallery.place)
        )
        for button, sign in (
            (self._new, "plus"),
            (self._import, "file-import-outline"),
            (self._image, "image-outline"),
            (self._remove, "delete-outline"),
        ):
            button.setIcon(icon(sign))
            button.setAutoRaise(True)
        self._cue = _button("cue", _("Take one clock: give the pattern as a cue."), self._give_cue, _("Cue"))
        self._recall = _button(
            "recall",
            _("Take clocks until it rests, after a new cue if need be."),
            self._start_recall,
            _("Recall"),
        )
        self._remedy = _button("remedy", "", partial(self._edit, Drawing.use_projection), _("Use projection"))

    def _lay_out(self) -> None:
        pictures = QGridLayout()
        pictures.setVerticalSpacing(1)
        parts = ((_("Pattern"), self._pattern, 3), (_("Now"), self._now, 3), (_("Energy"), self._curve, 1))
        for place, (title, widget, stretch) in enumerate(parts):
            pictures.addWidget(plain_label(title, "help"), 0, place, Qt.AlignmentFlag.AlignHCenter)
            pictures.addWidget(widget, 1, place)
            pictures.setColumnStretch(place, stretch)
        pictures.setRowStretch(1, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 6, 8, 6)
        column.setSpacing(4)
        column.addLayout(_row(self._nodes, self._letters, self._new, self._import, self._image, self._remove))
        column.addWidget(self._refusal)
        column.addWidget(self._gallery)
        column.addLayout(pictures, 1)
        cueing = _row(self._noise, self._erase, self._side, self._cue, self._recall)
        cueing.insertStretch(3)
        column.addLayout(cueing)
        column.addWidget(self._verdict)
        load = _row(self._gauge, self._remedy)
        load.setStretch(0, 1)
        column.addLayout(load)
        column.addWidget(self._advice)

    def _start_anew(self) -> None:
        self._nodes.clear()
        self._drawing = None
        self._show_report(None)
        self._follow_project()

    def _follow_selection(self) -> None:
        selected = self._session.selection.nodes
        if len(selected) == 1 and self._nodes.findText(selected[0]) >= 0:
            self._nodes.setCurrentText(selected[0])
            self._follow_project()

    def _follow_project(self) -> None:
        if not self.isVisible():
            return
        ids = [node.id for node in self._session.project.nodes if node.kind in (HOPFIELD, BAM)]
        shown = self._nodes.currentText()
        self._nodes.clear()
        self._nodes.addItems(ids)
        self._nodes.setCurrentText(shown)
        self._nodes.setVisible(len(ids) > 1)
        self._refusal.hide()
        before, drawing = self._drawing, Drawing(self._session, self._node) if ids else None
        self._drawing = drawing
        if drawing is None:
            return
        if self._report and (self._report.node, self._report.layers) != (self._node, drawing.layers):
            self._report = None
        if before is None or (before.layers, before.patterns) != (drawing.layers, drawing.patterns):
            self._drawn_rows = [_signs(pattern, drawing.layers) for pattern in drawing.patterns]
        paired = len(drawing.layers) > 1
        self._side.setVisible(paired)
        self._image.setVisible(paired)
        self._letters.setPlaceholderText(
            _("Type pairs: A=1 B=2") if paired else _("Type letters, then Enter")
        )
        self._fill_gallery()
        self._show_report(self._report)
        self._ask()

    @property
    def _node(self) -> str:
        return self._nodes.currentText()

    def _ask(self) -> None:
        if self.isVisible() and self._drawing and not self._session.starting_up:
            question = partial(report_on, node=self._node)
            self._session.errands.ask("memory", question, self._take_report, self._verdict.setText)

    def _take_report(self, report: Report) -> None:
        if self._drawing and (report.node, report.layers) == (self._node, self._drawing.layers):
            is_new = self._report is None or self._report.stored is not report.stored
            self._show_report(report)
            if is_new:
                self._fill_gallery()

    def _show_report(self, report: Report | None) -> None:
        self._report = report
        if self._drawing:
            self._now.show_shades(
                self._drawing.layers, report.shades if report else np.zeros(self._drawing.size)
            )
        self._curve.show_energies(report.energies if report and report.outcome.kind != "silent" else ())
        self._gallery.mark_unstable(report.unstable if report else frozenset())
        self._verdict.setText(report.verdict if report else "")
        self._advice.setText(report.advice if report else "")
        self._advice.setVisible(bool(report and report.advice))
        self._remedy.setVisible(bool(report and report.projection_helps))
        self._gauge.setVisible(report is not None)
        if report:
            self._gauge.show_load(len(report.stored.names), len(report.unstable), report.capacity)

    def _fill_gallery(self) -> None:
        if self._drawing:
            names, rows = [pattern.name for pattern in self._drawing.patterns], list(self._drawn_rows)
            if self._report:
                stored = self._report.stored
                names += stored.names[stored.drawn :]
                rows += list(stored.rows[stored.drawn :])
            self._gallery.show_patterns(self._drawing.layers, names, rows, len(self._drawn_rows))

    def _show_pattern(self) -> None:
        shelf, place = self._gallery.shelf, self._gallery.place
        self._pattern.editable = 0 <= place < shelf.drawn
        self._pattern.show_shades(
            shelf.layers if place >= 0 else (), shelf.rows[place] if place >= 0 else np.empty(0)
        )
        self._remove.setEnabled(self._pattern.editable)
        self._image.setEnabled(self._pattern.editable)
        self._cue.setEnabled(place >= 0)
        self._recall.setEnabled(place >= 0)

    def _edit(self, edit: Callable[..., None], *details: object) -> None:
        try:
            edit(self._drawing, *details)
        except Error as error:
            self._refusal.setText(str(error))
            self._refusal.show()

    def _add(self, edit: Callable[..., None], *details: object) -> None:
        count = len(self._drawn_rows)
        self._edit(edit, *details)
        if len(self._drawn_rows) > count:
            self._gallery.choose(count)

    def _add_letters(self) -> None:
        self._add(Drawing.add_letters, self._letters.text())
        self._letters.clear()

    def _import_files(self) -> None:
        suffixes = [*image_suffixes(), *_TABLE_SUFFIXES]
        if paths := self._choose_files(_("Images and tables"), suffixes, QFileDialog.FileMode.ExistingFiles):
            self._add(Drawing.add_files, paths)

    def _import_partner(self) -> None:
        shelf, place = self._gallery.shelf, self._gallery.place
        for path in self._choose_files(_("Images"), image_suffixes(), QFileDialog.FileMode.ExistingFile):
            self._edit(Drawing.fill_from_image, place, path, shelf.layers[-1], shelf.rows[place])

    def _choose_files(self, sort: str, suffixes: list[str], mode: QFileDialog.FileMode) -> list[Path]:
        folder = str(self._session.path.parent) if self._session.path else ""
        wanted = f"{sort} ({' '.join(f'*.{suffix}' for suffix in suffixes)})"
        dialog = QFileDialog(self, _("Import patterns"), folder, wanted)
        dialog.setFileMode(mode)
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
        chosen = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return list(map(Path, chosen))

    def _chosen_cue(self) -> Action:
        shelf, noise, erase = self._gallery.shelf, self._noise.value() / 100, self._erase.value() / 100
        side = shelf.layers[min(self._side.currentIndex(), len(shelf.layers) - 1)].name
        return cue(self._node, shelf.names[self._gallery.place], noise, erase, side)

    def _give_cue(self) -> None:
        self.recalling.stop()
        self._session.by_hand([self._chosen_cue()])

    def _cue_drawn(self, signs: Signs) -> None:
        self.recalling.stop()
        layers = [layer for layer in self._gallery.shelf.layers if signs[layer.span].any()]
        cues = [cue(self._node, signs[layer.span], side=layer.name) for layer in layers]
        self._session.by_hand(cues or [reset(self._node)])

    def _start_recall(self) -> None:
        if self._report and self._report.outcome.kind == "moving":
            self.recalling.start(self._node)
        else:
            self.recalling.start(self._node, self._chosen_cue())


def _signs(pattern: Pattern, layers: tuple[Layer, ...]) -> Signs:
    """One that does not fit is shown as unknown, and the report says why."""
    try:
        return pattern.signs(layers)
    except Error:
        return np.zeros(sum(layer.size for layer in layers), np.int8)


def _percent(name: str, prefix: str, value: int, tooltip: str) -> QSpinBox:
    return named(QSpinBox(prefix=prefix, suffix="%", maximum=100, singleStep=5, value=value), name, tooltip)


def _button(name: str, tooltip: str, act: Callable[[], object], text: str = "") -> QToolButton:
    button = named(QToolButton(), name, tooltip)
    button.setText(text)
    button.setAccessibleName(text or tooltip)
    button.clicked.connect(lambda: act())
    return button


def _row(*widgets: QWidget) -> QBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row
