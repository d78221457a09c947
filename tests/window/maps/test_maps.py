import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QFileDialog,
    QListWidget,
    QSpinBox,
    QTableView,
    QToolButton,
    QWidget,
)

import apstudio as ap
from apstudio.app.services import Selection
from apstudio.examples import examples
from apstudio.networks.maps import MENTAL_MODELER, map_of

EXAMPLES = {path.stem: path for path in examples()}
FARM = ap.CognitiveMap.from_links([("Rain", "Crops", 1), ("Crops", "Price", -1)])


def test_a_click_clamps_and_the_table_the_canvas_and_why_follow(maps):
    maps.open(Farm=FARM)
    maps.click("concepts", 0, 3)
    assert maps.column("concepts", 5) == ["clamped", "+1", "−1"]
    assert maps.run.snapshot.states["Farm"]["levels"].tolist() == [1, 1, -1]
    assert not maps.document.unsaved_edits
    maps.click("concepts", 2, 0)
    maps.press("why")
    assert "“Crops” at 1" in maps.user.find(QWidget, "answer").toPlainText()
    maps.type("concepts", 0, 2, "much")
    assert "not a number" in maps.says("refusal")
    maps.type("concepts", 0, 2, "-0,5")
    assert maps.column("concepts", 4) == ["−0.5", "−1", "1"]


def test_why_chooses_among_concepts_by_name(maps):
    maps.open(Farm=FARM)
    maps.click("concepts", 0, 3)
    assert maps.document.diagram.clamped(maps.run.snapshot.states["Farm"]) == ["C1"]
    maps.click("concepts", 2, 0)
    maps.press("why")
    names = maps.user.find(QComboBox, "neuron_name")
    assert names.currentText() == "Price"
    QTest.keyClick(names, Qt.Key.Key_Up)
    maps.rest()
    assert maps.user.find(QWidget, "answer").toPlainText().startswith("Farm, “Crops”")


def test_the_bar_chart_is_exported_with_its_legend(maps):
    maps.open(Farm=FARM.replace(scenarios={"<b>Wet</b>": {"Rain": 1}, "Dry": {"Rain": -1}}))
    dialog = maps.dialog(maps.user.find(QToolButton, "scenarios", "picture").click)
    maps.accept(dialog, maps.folder / "bars.svg")
    drawing = (maps.folder / "bars.svg").read_text("utf-8")
    assert all(text in drawing for text in ("Price", "&lt;b&gt;Wet", "±20%"))


def test_the_chart_dialog_stays_open_if_no_file_is_chosen(maps, monkeypatch):
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}))
    dialog = maps.dialog(maps.user.find(QToolButton, "scenarios", "picture").click)
    monkeypatch.setattr(QFileDialog, "exec", lambda _dialog: QFileDialog.DialogCode.Rejected)
    dialog.accept()
    assert dialog.isVisible()
    dialog.reject()


def test_the_chart_dialog_counts_the_ticked_concepts(maps):
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}))
    dialog = maps.dialog(maps.user.find(QToolButton, "scenarios", "picture").click)
    concepts, count = dialog.findChild(QListWidget, "concepts"), dialog.findChild(QSpinBox, "count")
    count.setValue(3)
    concepts.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert (count.value(), concepts.checked_rows()) == (2, [1, 2])
    dialog.reject()


def test_a_saved_scenario_may_have_the_title_of_the_unsaved_one(maps):
    maps.open(Farm=FARM.replace(scenarios={"Clamps by hand": {"Rain": -1}}))
    maps.click("concepts", 0, 3)
    panel = maps.user.panel("scenarios")
    maps.rest()
    assert panel.view.table.headers[2:] == ("Clamps by hand", "Clamps by hand 2")


def test_a_cycle_is_shown_as_one(maps):
    maps.open(Loop=ap.CognitiveMap.from_links([("A", "B", 1), ("B", "B", -2)]))
    maps.click("concepts", 0, 3)
    assert "cycle of 2 steps" in maps.says("outcome")
    assert maps.column("concepts", 4) == ["1", "−1 … 1"]
    assert "oscillation" in maps.user.texts("scenarios")


def test_a_scenario_is_kept_compared_and_copied(maps):
    maps.open(Farm=FARM)
    maps.click("concepts", 0, 3)
    maps.answer("keep", "=<b>Wet</b>")
    assert maps.cognitive_map.scenarios == {"=<b>Wet</b>": {"Rain": 1}}
    panel = maps.user.panel("scenarios")
    maps.user.wait()
    assert panel.bar_chart.shown_concepts() == [1, 2, 0]
    panel.view.copy()
    assert QApplication.clipboard().text().splitlines()[::3] == [
        "Concept\tBaseline\t'=<b>Wet</b>",
        "Price\t0.0\t-1.0",
    ]
    maps.press("delete")
    assert maps.cognitive_map.scenarios == {}


def test_the_matrix_and_the_canvas_stay_in_step_through_undo(maps):
    maps.open(Farm=FARM)
    maps.page("matrix")
    maps.type("weights", 2, 0, "-0.25")
    assert [link.options["weight"] for link in maps.document.diagram.links] == [1, -1, -0.25]
    with maps.document.diagram_editor.edit("Change"):
        maps.document.diagram.edit_link(maps.document.diagram.links[0], weight=0.5)
    maps.rest()
    assert maps.column("weights", 1) == ["0.5", "", ""]
    maps.user.activate()
    maps.click("weights", 1, 2).setFocus()
    maps.user.keys("Del")
    assert (len(maps.cognitive_map.links), len(maps.cognitive_map.concepts)) == (2, 3)
    maps.document.editor.undo_stack.setIndex(0)
    assert maps.cognitive_map == FARM
    assert maps.document.diagram.describe(maps.document.diagram.links[0]) == ["Rain raises Crops (+1)."]


def test_drawing_keeps_what_the_panel_changed(maps):
    maps.open(Farm=FARM)
    maps.page("settings")
    maps.choose("As in Mental Modeler", "recipe")
    maps.rename("C2", "Harvest")
    assert (maps.cognitive_map.recipe, maps.cognitive_map.concepts[1]) == (MENTAL_MODELER, "Harvest")


def test_a_map_drawn_from_nothing_keeps_what_the_panel_changed(maps):
    maps.open(Blank=ap.CognitiveMap())
    with maps.document.editor.edit("Rule"):
        maps.document.project.edit("Blank", map=maps.cognitive_map.replace(recipe=MENTAL_MODELER))
    with maps.document.diagram_editor.edit("Add"):
        maps.document.diagram.add("C1", "concept", label="Rain")
    assert (maps.cognitive_map.recipe, maps.cognitive_map.concepts) == (MENTAL_MODELER, ["Rain"])


def test_only_the_ticked_names_are_joined_and_who_said_what_is_kept(maps):
    maps.open(Ann=FARM, Bob=ap.CognitiveMap.from_links([("Rains", "Crops", 1), ("Crop", "Price", 0.5)]))
    maps.accept(maps.dialog(maps.commands["maps.merge"].trigger))
    dialog = maps.dialog(maps.commands["maps.names"].trigger)
    [rain] = dialog.findChild(QWidget, "similar").findItems("Rains → Rain", Qt.MatchFlag.MatchExactly)
    rain.setCheckState(Qt.CheckState.Checked)
    maps.accept(dialog)
    assert maps.cognitive_map.concepts == ["Rain", "Crops", "Price", "Crop"]
    assert maps.document.diagram.describe(maps.document.diagram.links[0])[1:] == ["Ann: +1", "Bob: +1"]
    maps.document.select(Selection(("C2", "C4")))
    maps.accept(maps.dialog(maps.commands["maps.join"].trigger))
    maps.page("experts")
    assert [maps.column("opinions", column) for column in (1, 2, 3)] == [["−0.5"], ["−1"], ["+0.5"]]
    maps.choose("experts", "shown")
    maps.type("opinions", 1, 1, "4")
    maps.choose("mean", "method")
    assert maps.cognitive_map.weight("Crops", "Price") == 0.2


def test_the_analyses(maps):
    maps.open(Town=map_of(ap.load(EXAMPLES["experts"]).node("Merged")))
    maps.choose("Dearer parking", "scenario")
    maps.page("analyses")
    assert maps.column("findings", 0)[0] == "Car traffic"
    maps.choose("loops", "analysis")
    maps.click("findings", 0, 0)
    assert len(maps.document.selection.links) == 2
    maps.choose("influence", "analysis")
    maps.choose("Air quality", "target")
    assert maps.column("findings", 0)[0] == "Car traffic"
    maps.choose("confidence", "analysis")
    agreement = dict(zip(maps.column("findings", 0), maps.column("findings", 3), strict=True))
    assert int(agreement["Car traffic"][:-1]) > 90 > int(agreement["Shop sales"][:-1])


def test_a_matrix_too_full_to_draw_is_still_edited(maps):
    maps.open(Full=ap.CognitiveMap([f"C{number}" for number in range(200)], np.ones((200, 200))))
    assert maps.document.entered_node is None
    maps.user.navigator.panel_requested.emit("map")
    maps.page("matrix")
    overview = maps.user.find(QWidget, "overview")
    middle = min(overview.width(), overview.height()) // 2
    maps.user.click(overview, QPoint(middle, middle))
    cell = maps.user.find(QTableView, "weights").currentIndex()
    assert maps.user.window.focusWidget().objectName() == "weights"
    assert 95 < cell.row() < 105
    maps.type("weights", cell.row(), cell.column(), "7")
    assert map_of(maps.document.project.node("Full")).weights[cell.row(), cell.column()] == 7


@pytest.mark.parametrize("concepts", [[], ["Moon"]], ids=["linked", "unlinked"])
def test_a_clamp_by_hand_follows_its_concept_through_a_renaming_and_its_undoing(maps, concepts):
    maps.open(Farm=ap.CognitiveMap.from_links(FARM.named_links(), concepts))
    maps.click("concepts", 0, 3)
    levels = maps.column("concepts", 4)
    maps.rename("C1", "Showers")
    assert (maps.column("concepts", 0)[0], maps.column("concepts", 4)) == ("Showers", levels)
    maps.user.press("edit.undo")
    maps.rest()
    assert (maps.column("concepts", 2)[0], maps.column("concepts", 4)) == ("1", levels)
    assert maps.run.snapshot.states["Farm"]["clamps"][0] == 1


@pytest.mark.parametrize(("level", "shown"), [("0.5", "Clamps by hand"), ("1", "Wet")])
def test_a_reopened_project_lists_the_clamps_of_its_run(maps, level, shown):
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}))
    maps.type("concepts", 0, 2, level)
    maps.commands["file.save"].trigger()
    maps.rest()
    maps.user.open(maps.folder / "maps.aps")
    maps.document.enter_node("Farm")
    maps.rest()
    assert maps.user.find(QComboBox, "map", "scenario").currentText() == shown
    assert maps.column("concepts", 2) == [level, "", ""]
    assert maps.column("concepts", 5) == ["clamped", "+1", "−1"]


def test_saving_and_editing_scenarios_keeps_the_history(maps):
    maps.open(Farm=FARM)
    maps.click("concepts", 0, 3)
    clock = maps.run.snapshot.clock
    maps.answer("keep", "Wet")
    maps.click("concepts", 0, 1)
    assert maps.run.snapshot.states["Farm"]["levels"].tolist() == [-1, -1, 1]
    later = maps.run.snapshot.clock
    maps.press("delete")
    while maps.run.snapshot.clock > clock:
        before = maps.run.snapshot.clock
        maps.commands["run.back"].trigger()
        assert maps.user.wait().clock == before - 1
    assert maps.run.snapshot.latest >= later
    assert maps.run.snapshot.states["Farm"]["levels"].tolist() == [1, 1, -1]


def test_copying_and_deleting_scenarios_with_their_own_settings_keeps_the_history(maps):
    own = {"Wet": MENTAL_MODELER}
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}, scenario_recipes=own))
    maps.choose("Wet", "scenario")
    clock = maps.run.snapshot.clock
    maps.answer("keep", "Dry")
    maps.click("concepts", 0, 1)
    expected = maps.cognitive_map.infer(clamp="Dry").final
    assert maps.run.snapshot.states["Farm"]["levels"] == pytest.approx(expected)
    for name in ("Dry", "Wet"):
        maps.choose(name, "scenario")
        maps.press("delete")
    assert maps.cognitive_map.scenario_recipes == {}
    while (before := maps.run.snapshot.clock) >= clock:
        maps.commands["run.back"].trigger()
        assert maps.user.wait().clock == before - 1


def test_editing_a_scenario_s_own_settings_runs_it_again(maps):
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}, scenario_recipes={"Wet": MENTAL_MODELER}))
    maps.choose("Wet", "scenario")
    maps.page("settings")
    maps.choose("Extrapolation", "recipe")
    assert maps.run.snapshot.states["Farm"]["levels"].tolist() == [1, 1, -1]


def test_trying_the_next_scenario_leaves_the_saved_one_whole(maps):
    maps.open(Farm=FARM)
    maps.click("concepts", 0, 3)
    maps.answer("keep", "Wet")
    maps.click("concepts", 0, 1)
    assert "keep both" in maps.says("outcome")
    maps.answer("keep", "Dry")
    maps.press("release")
    maps.click("concepts", 1, 3)
    maps.answer("keep", "Harvest")
    assert maps.cognitive_map.scenarios == {"Wet": {"Rain": 1}, "Dry": {"Rain": -1}, "Harvest": {"Crops": 1}}


def test_long_names_wrap_and_numbered_names_sort_by_number(maps):
    long = "Availability of prey for young striped bass in the bay"
    maps.open(Farm=ap.CognitiveMap.from_links([(long, "C10", 1), ("C10", "C9", 1)]))
    view = maps.click("concepts", 0, 4)
    assert view.rowHeight(0) > 1.5 * view.rowHeight(1)
    view.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert maps.column("concepts", 0) == ["C10", "C9", long]
    assert view.rowHeight(2) > 1.5 * view.rowHeight(0)


def test_coming_back_to_a_map_shows_the_scenario_that_it_runs(maps):
    maps.open(Farm=FARM.replace(scenarios={"Wet": {"Rain": 1}}), Other=FARM)
    maps.document.enter_node("Farm")
    choice = maps.user.find(QComboBox, "map", "scenario")
    choice.setCurrentText("Wet")
    choice.activated.emit(choice.currentIndex())
    shown = []
    for node in ("Other", "Farm"):
        maps.rest()
        maps.document.enter_node(node)
        maps.rest()
        shown.append(choice.currentText())
    assert shown == ["Clamps by hand", "Wet"]


@pytest.mark.parametrize(("level", "column", "marks"), [(-1, 1, "▼▽"), (-0.5, 1, "▼▽"), (2, 3, "▲△")])
def test_an_arrow_keeps_a_saved_level_beyond_the_range(maps, level, column, marks):
    saved = {"Odd": {"Rain": level}}
    maps.open(Farm=FARM.replace(recipe=MENTAL_MODELER, scenarios=saved))
    maps.choose("Odd", "scenario")
    for mark, after in zip(marks, ({"Odd": {}}, saved), strict=True):
        assert maps.column("concepts", column)[0] == mark
        maps.click("concepts", 0, column)
        assert maps.cognitive_map.scenarios == after
    for other_and_back in (4 - column, column):
        maps.click("concepts", 0, other_and_back)
    maps.click("concepts", 1, 1)
    assert maps.cognitive_map.scenarios == {"Odd": {"Rain": level, "Crops": 0}}


def test_no_change_has_no_sign_to_agree_on(maps):
    experts = [
        ap.CognitiveMap.from_links([("Rain", "Crops", 1), ("Crops", "Crops", 1), ("Moon", "Moon", weight)])
        for weight in (1, -1, 0.8)
    ]
    maps.open(Farm=ap.merge_maps(experts, "mean").replace(recipe=MENTAL_MODELER))
    maps.click("concepts", 0, 3)
    maps.page("analyses")
    maps.choose("confidence", "analysis")
    assert [maps.column("findings", column)[1] for column in range(4)] == ["Moon", "0", "0", "—"]
    assert maps.column("findings", 3)[0] == "100%"


def test_export_keeps_everything_unless_the_user_agrees_to_less(maps):
    user, folder = maps.user, maps.folder
    maps.open(Farm=ap.merge_maps([FARM, FARM]).replace(name="Farm", scenarios={"Dry": {"Rain": -1}}))

    def export(*answers):
        user.answers = list(answers)
        maps.commands["maps.export"].trigger()
        maps.rest()
        return sorted(path.name for path in folder.glob("out*"))

    assert export(folder / "out.csv", "Cancel") == []
    assert "drops the experts' maps (2), the scenarios (1)" in user.asked[-1]
    assert export(folder / "out.xlsx", "Retry", folder / "out") == ["out.graphml"]
    assert ap.read_maps(folder / "out.graphml") == [maps.cognitive_map]
    assert export(folder / "out.csv", "Ignore") == ["out.csv", "out.graphml"]


def test_a_map_that_takes_the_id_of_another_kind_does_not_read_its_state(maps):
    maps.open(Farm=FARM)
    maps.document.enter_node(None)
    project, editor = maps.document.project, maps.document.editor
    with editor.edit("Add"):
        project.add("Net", "hopfield", at=(0, 200))
    maps.rest()
    # The run has not seen these edits when the panel and the canvas show them.
    with editor.edit("Swap"):
        project.remove("Net")
        project.remove("Farm")
        project.add("Net", "map", at=(0, 0), map=FARM)
    maps.document.enter_node("Net")
    maps.rest()
    maps.click("concepts", 0, 3)
    assert maps.column("concepts", 5) == ["clamped", "+1", "−1"]
