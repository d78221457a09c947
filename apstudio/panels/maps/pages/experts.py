"""The Experts tab of a merged map: each expert's links and weight, and comparisons of groups of experts."""

from collections.abc import Mapping
from functools import partial
from itertools import chain

from PySide6.QtWidgets import QTableView, QWidget

from apstudio.app.dialogs import ask_name
from apstudio.app.read_prompt import ReadPrompt
from apstudio.i18n import N_, _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.expert_groups import (
    assign_groups,
    difference,
    group_maps,
    group_members,
    read_groups,
)
from apstudio.networks.maps.formatting import describe_link_with_opinions
from apstudio.networks.maps.merging import repool
from apstudio.networks.maps.settings import Pooling
from apstudio.networks.maps.settling import update_smooth_recipe
from apstudio.panels.maps import analyses
from apstudio.panels.maps.adding import add_maps
from apstudio.panels.maps.commands import MERGE, RECONCILE
from apstudio.panels.maps.controller import MapController
from apstudio.panels.maps.controls import (
    create_method_combo,
    create_rescale_box,
    create_wide_combo,
    parse_typed_number,
)
from apstudio.panels.maps.pages.base import ResultPage
from apstudio.panels.maps.result_view import ResultSet
from apstudio.style import plain_label
from apstudio.widgets import hbox, set_combo_items, tool_button

_VIEWS = {
    "disagreements": N_("Disagreements of sign"),
    "links": N_("Who said what"),
    "experts": N_("Weights and groups"),
    "likeness": N_("Likeness of groups"),
    "differences": N_("Differences between groups"),
    "by_group": N_("Scenario in each group"),
}


class ExpertsPage(ResultPage):
    def __init__(self, controller: MapController) -> None:
        super().__init__(controller, "opinions")
        self._shown = create_wide_combo("shown", _("What to list"), _VIEWS)
        self._groups = [create_wide_combo(name, _("Group")) for name in ("first_group", "second_group")]
        tip = _("Add a map of these differences")
        draw = tool_button("draw", "graph-outline", tip, self._add_difference, _("Draw"))
        tip = _("Put the selected experts in a group")
        group = tool_button("group", "account-group-outline", tip, self._ask_group, _("Group…"))
        tip = _("Read the groups from a table with the columns Expert and Group")
        load = tool_button("read_groups", "folder-open-outline", tip, self._read_groups, _("From a file…"))
        self._controls: dict[str, list[QWidget]] = {
            "experts": [group, load],
            "differences": [self._groups[0], plain_label("−"), self._groups[1], draw],
        }
        names, merge = (
            tool_button(name, command.icon, _(command.help), controller.commands[command.id].trigger, caption)
            for name, command, caption in (("names", RECONCILE, _("Names…")), ("merge", MERGE, _("Merge…")))
        )
        self._method, self._rescale = create_method_combo(), create_rescale_box()
        self.lay_out(
            hbox(self._shown, self.chart_button, self.view.save_button),
            hbox(*chain(*self._controls.values())),
            (self.view, 1),
            self.summary,
            hbox(self._method, self._rescale),
            hbox(names, merge),
        )
        # Unused controls are hidden at once, or they would widen the panel until the tab is first shown.
        for widget in chain(*self._controls.values()):
            widget.hide()
        self.view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.view.row_selected.connect(self._on_row_selected)
        for combo in (self._shown, *self._groups):
            combo.activated.connect(self.invalidate)
        self._shown.activated.connect(lambda: controller.edit_failed.emit(""))
        self._method.activated.connect(self._on_pooling_changed)
        self._rescale.clicked.connect(self._on_pooling_changed)

    def refresh(self) -> None:
        cognitive_map = self.controller.cognitive_map
        groups = list(group_members(cognitive_map))
        shown = self._shown.currentData() if cognitive_map.experts else ""
        for number, combo in enumerate(self._groups):
            set_combo_items(combo, zip(groups, groups, strict=True), combo.currentData(), *groups[number:])
        if len(groups) > 1 and self._groups[0].currentIndex() == self._groups[1].currentIndex():
            self._groups[1].setCurrentIndex(0 if self._groups[0].currentIndex() else 1)
        for view, widgets in self._controls.items():
            for widget in widgets:
                widget.setVisible(view == shown and (view == "experts" or len(groups) > 1))
        self._method.setCurrentIndex(self._method.findData(cognitive_map.pooling.method))
        self._rescale.setChecked(cognitive_map.pooling.rescale)
        for widget in (self._shown, self._method, self._rescale):
            widget.setEnabled(bool(shown))
        self.chart_button.setVisible(shown == "by_group")
        match shown:
            case "" | "disagreements" | "links":
                self.request(analyses.list_opinions, shown == "disagreements")
            case "experts":
                self.request(analyses.list_experts)
            case "likeness":
                self.request(analyses.list_likeness)
            case "differences":
                self.request(analyses.list_differences, *(combo.currentData() for combo in self._groups))
            case "by_group":
                name = self.controller.scenario or _("Clamps by hand")
                self.request(analyses.list_scenario_by_group, name, self.controller.clamps, runs_map=True)

    def show_result(self, result: ResultSet) -> None:
        editors = {1: self._set_expert_weight, 2: lambda name, group: self._assign({name: group})}
        self.view.table.editors = editors if self._shown.currentData() == "experts" else {}
        super().show_result(result)

    def _on_row_selected(self, subject: object) -> None:
        if isinstance(subject, tuple):
            self.controller.select_on_canvas(links=[subject])
            if all(name in self.controller.cognitive_map for name in subject):
                self.summary.setText(describe_link_with_opinions(self.controller.cognitive_map, *subject))

    def _on_pooling_changed(self) -> None:
        pooling = Pooling(self._method.currentData(), self._rescale.isChecked())
        self.controller.edit(
            _("Merge in another way"),
            lambda before: update_smooth_recipe(before, repool(before, pooling=pooling)),
        )

    def _set_expert_weight(self, name: str, text: str) -> None:
        def reweighed(cognitive_map: CognitiveMap) -> CognitiveMap:
            weight = parse_typed_number(text)
            experts = [
                each.replace(credibility=weight) if each.name == name else each
                for each in cognitive_map.experts
            ]
            return update_smooth_recipe(cognitive_map, repool(cognitive_map, experts=experts))

        self.controller.edit(_("Change an expert's weight"), reweighed)

    def _assign(self, groups: Mapping[str, str]) -> None:
        self.controller.edit(_("Group the experts"), partial(assign_groups, groups=groups))

    def _ask_group(self) -> None:
        if not (experts := self.view.selected_subjects()):
            self.summary.setText(_("First select experts in the table, with Ctrl or Shift for several."))
            return
        known = ["", *group_members(self.controller.cognitive_map)]
        if (group := ask_name(self, _("Group the experts"), _("The group's name:"), "", known)) is not None:
            self._assign(dict.fromkeys(experts, group))

    def _read_groups(self) -> None:
        controller = self.controller
        for path in controller.choose_tables(_("Group the experts")):
            start = partial(controller.tasks.compute, path, on_error=controller.edit_failed.emit)
            ReadPrompt(self, start).read([path], partial(read_groups, controller.cognitive_map), self._assign)

    def _add_difference(self) -> None:
        controller, maps = self.controller, group_maps(self.controller.cognitive_map)
        found = difference(*(maps[combo.currentData()] for combo in self._groups))
        add_maps(controller, _("Add a map of differences"), [found], controller.view.show_core)
