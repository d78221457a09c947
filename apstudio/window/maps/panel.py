"""The Map panel: its pages, and the choice of map."""

from dataclasses import asdict

from PySide6.QtWidgets import QFrame, QScrollArea, QTabWidget

from apstudio.i18n import _
from apstudio.model.options import Option
from apstudio.networks.maps import EXTRAPOLATION, MENTAL_MODELER, Recipe
from apstudio.window.inspecting.option_form import OptionForm
from apstudio.window.maps.analysis_page import AnalysisPage
from apstudio.window.maps.experts_page import ExpertsPage
from apstudio.window.maps.focus import Focus
from apstudio.window.maps.matrix_page import MatrixPage
from apstudio.window.maps.page import Page, button, chooser, offer, remark
from apstudio.window.maps.what_if_page import WhatIfPage
from apstudio.window.session import Session
from apstudio.window.style import named


class RulePage(Page):
    def __init__(self, focus: Focus) -> None:
        super().__init__(focus)
        self._recipes = {_("Extrapolation"): EXTRAPOLATION, _("As in Mental Modeler"): MENTAL_MODELER}
        self._preset = chooser("recipe", _("A usual set of these settings"))
        self._preset.activated.connect(self._choose)
        self._form = OptionForm(Recipe.options, self._apply)
        self._form.setContentsMargins(2, 4, 6, 4)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self._form)
        self.column.addWidget(self._preset)
        self.column.addWidget(scroller)

    def refresh(self) -> None:
        recipe = self.focus.chart.recipe
        usual = [title for title, each in self._recipes.items() if each == recipe]
        titles = [*self._recipes] if usual else [*self._recipes, _("Your own settings")]
        offer(self._preset, zip(titles, titles, strict=True), (usual or titles)[-1])
        self._form.show_values(asdict(recipe))

    def _choose(self) -> None:
        self._use(self._recipes.get(self._preset.currentData(), self.focus.chart.recipe))

    def _apply(self, option: Option, value: object) -> None:
        self._use(self.focus.chart.recipe.with_values({option.name: value}))

    def _use(self, recipe: Recipe) -> None:
        self.focus.edit(_("Change how the map runs"), lambda chart: chart.replace(recipe=recipe))
        self.refresh()


class MapPanel(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(focus := Focus.of(session))
        self.column.setContentsMargins(0, 2, 0, 0)
        self.column.setSpacing(0)
        self._map = chooser("which", _("The map that is shown"))
        self._map.activated.connect(lambda: focus.show_node(self._map.currentData()))
        self._open = button(
            "open", "graph-outline", _("Show the concepts on the canvas"), self._enter, _("Open")
        )
        self.add_row(self._map, self._open)
        self.tabs = named(QTabWidget(documentMode=True), "pages")
        for name, title, page in (
            ("what_if", _("What if"), WhatIfPage),
            ("matrix", _("Matrix"), MatrixPage),
            ("experts", _("Experts"), ExpertsPage),
            ("analyses", _("Analysis"), AnalysisPage),
            ("settings", _("Rule"), RulePage),
        ):
            self.tabs.addTab(named(page(focus), name), title)
        self._empty, self._refusal = remark("empty"), remark("refusal", "refusal")
        self._empty.setText(_("This map has no concepts yet. Open it and drag some from the palette."))
        for label in (self._empty, self._refusal):
            label.setMargin(4)
        self._refusal.hide()
        self.column.addWidget(self.tabs, 1)
        self.column.addWidget(self._empty, 1)
        self.column.addWidget(self._refusal)
        focus.refused.connect(self._show_refusal)
        self.tabs.currentChanged.connect(self._refusal.hide)
        session.opened.connect(self._refusal.hide)
        for signal in (session.diagram_changed, session.edited):
            signal.connect(self.renew)
        self._current: str | None = None
        session.selection_changed.connect(self._rise_for_a_map)

    def refresh(self) -> None:
        focus = self.focus
        maps = [(f"{node.id}: {node.label}" if node.label else node.id, node.id) for node in focus.nodes]
        shown = focus.node.id if focus.node else None
        offer(self._map, maps, shown)
        self._open.setVisible(is_shut := focus.session.inside != shown)
        self._map.setVisible(is_shut or len(maps) > 1)
        self.tabs.setVisible(bool(focus.chart.concepts))
        self._empty.setVisible(not focus.chart.concepts)

    def _rise_for_a_map(self) -> None:
        session = self.focus.session
        before, self._current = self._current, session.current_node
        if self._current != before and any(node.id == self._current for node in self.focus.nodes):
            session.panel_wanted.emit("map")

    def _enter(self) -> None:
        self.focus.session.enter(self._map.currentData())

    def _show_refusal(self, text: str) -> None:
        self._refusal.setText(text)
        self._refusal.setVisible(bool(text))
