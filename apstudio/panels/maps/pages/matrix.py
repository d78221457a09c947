"""The Matrix tab, which edits the map's weights and follows the selection on the canvas."""

from functools import partial

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCompleter, QHeaderView, QLineEdit, QTableView

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.maps.editing import with_weights
from apstudio.networks.maps.interior import MapInterior
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import create_hint_label, parse_typed_number
from apstudio.panels.maps.pages.base import MapPage
from apstudio.panels.maps.weight_matrix import HeatMap, MatrixModel, RotatedHeader
from apstudio.plots.labels import label_font
from apstudio.style import named
from apstudio.widgets import add_menu_action, hbox, stack_pages, tool_button

_NAMES_WIDTH = 112
_HEAT_MAP_THRESHOLD = 60


class MatrixPage(MapPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller)
        self.model = MatrixModel(self, self._set_weight)
        self._names = QStringListModel(self)
        self._cause = self._create_search_box("cause", _("Go to a cause"))
        self._effect = self._create_search_box("effect", _("Go to an effect"))
        tip = _("Show the whole matrix as one picture")
        self._heat_map_button = tool_button("whole", "arrow-expand-all", tip)
        self._heat_map_button.setCheckable(True)
        self.view, self._heat_map = self._create_view(), named(HeatMap(), "overview")
        self._description = create_hint_label("story")
        self._description.setFixedHeight(2 * self.fontMetrics().lineSpacing())
        self._description.setAlignment(Qt.AlignmentFlag.AlignTop)
        stack = stack_pages(self.view, self._heat_map)
        self.lay_out(hbox(self._cause, self._effect, self._heat_map_button), (stack, 1), self._description)
        self._heat_map_button.toggled.connect(stack.setCurrentIndex)
        self._heat_map.cell_hovered.connect(lambda *cell: self._describe_cell(self.model.index(*cell)))
        self._heat_map.cell_clicked.connect(self._go_to)
        controller.document.selection_changed.connect(self._on_selection_changed)

    def refresh(self) -> None:
        cognitive_map = self.controller.cognitive_map
        is_large = len(cognitive_map.concepts) > _HEAT_MAP_THRESHOLD
        if is_large != (self.model.rowCount() > _HEAT_MAP_THRESHOLD):
            self._heat_map_button.setChecked(is_large)
        if cognitive_map.concepts != self.model.cognitive_map.concepts:
            self._names.setStringList(cognitive_map.concepts)
        self.model.show(cognitive_map)
        self._heat_map.show_map(cognitive_map)
        self.view.viewport().update()
        self._describe_cell(self.view.currentIndex())

    def _create_search_box(self, name: str, prompt: str) -> QLineEdit:
        box = named(QLineEdit(placeholderText=prompt), name)
        completer = QCompleter(self._names, box)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        box.setCompleter(completer)
        completer.activated.connect(self._find)
        box.returnPressed.connect(self._find)
        return box

    def _create_view(self) -> QTableView:
        view = named(QTableView(), "weights")
        view.setFont(label_font())
        width, line = view.fontMetrics().horizontalAdvance("−0.88") + 9, view.fontMetrics().height()
        view.setHorizontalHeader(RotatedHeader())
        view.setModel(self.model)
        view.setWordWrap(False)
        view.setCornerButtonEnabled(False)
        for header, size in ((view.horizontalHeader(), width), (view.verticalHeader(), line + 7)):
            header.setFont(view.font())
            header.setMinimumSectionSize(size)
            header.setDefaultSectionSize(size)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setHighlightSections(False)
        view.verticalHeader().setFixedWidth(_NAMES_WIDTH)
        view.verticalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        view.selectionModel().currentChanged.connect(self._describe_cell)
        view.clicked.connect(lambda index: self.controller.select_on_canvas(links=[self.model.ends(index)]))
        add_menu_action(view, _("Remove the selected links"), QKeySequence.StandardKey.Delete, self._remove)
        return view

    def _describe_cell(self, index: QModelIndex) -> None:
        advice = _("Rows are causes and columns are effects. Type in a cell to set a link.")
        self._description.setText(self.model.describe_link(index) if index.isValid() else advice)

    def _set_weight(self, cause: str, effect: str, text: str) -> None:
        self.controller.edit(
            _("Change a weight"),
            lambda cognitive_map: with_weights(
                cognitive_map, [(cause, effect, parse_typed_number(text) or 0)]
            ),
        )

    def _remove(self) -> None:
        shown, removed = self.model.cognitive_map, list[tuple[str, str, float]]()
        names, causes, effects = shown.concepts, shown.links.causes, shown.links.effects
        for cells in self.view.selectionModel().selection():  # type: ignore[attr-defined]
            inside = (cells.top() <= causes) & (causes <= cells.bottom())
            inside &= (cells.left() <= effects) & (effects <= cells.right())
            removed += ((names[causes[link]], names[effects[link]], 0) for link in inside.nonzero()[0])
        self.controller.edit(_("Remove links"), partial(with_weights, links=removed))

    def _find(self) -> None:
        cognitive_map, current = self.model.cognitive_map, self.view.currentIndex()
        places = (self._cause.text(), current.row()), (self._effect.text(), current.column())
        try:
            self._go_to(*(cognitive_map.index(name) if name.strip() else max(now, 0) for name, now in places))
        except ModelError as error:
            self._description.setText(str(error))

    def _go_to(self, row: int, column: int) -> None:
        self._heat_map_button.setChecked(False)
        self.view.setCurrentIndex(self.model.index(row, column))
        self.view.scrollTo(self.view.currentIndex(), QTableView.ScrollHint.PositionAtCenter)
        self.view.setFocus()

    def _on_selection_changed(self) -> None:
        inner, links = self.controller.document.diagram, self.controller.document.selection.links
        cognitive_map = self.model.cognitive_map
        if isinstance(inner, MapInterior) and len(links) == 1 and self.isVisible():
            link = inner.link_by_serial(links[0])
            names = [inner.node(end).label for end in (link.source, link.target)]
            if all(name in cognitive_map for name in names):
                cause, effect = map(cognitive_map.index, names)
                self.view.setCurrentIndex(self.model.index(cause, effect))
