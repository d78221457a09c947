"""A whole study in the window, from the experts' files to the report."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QListWidget,
    QSpinBox,
    QTableView,
    QToolButton,
    QWidget,
)

import apstudio as ap
from apstudio.app.services import Selection
from apstudio.examples import examples_folder
from apstudio.formats.cells.sheets import read_sheets
from apstudio.networks.maps import MENTAL_MODELER, Recipe, expert_groups, what_if
from apstudio.networks.maps.settling import smooth_recipe
from apstudio.panels.maps.controller import MapController
from tests.networks.maps.stakeholders import stakeholder_maps


@pytest.fixture
def study(maps):
    merged = ap.merge_maps(stakeholder_maps(), "mean")
    maps.open(Bass=merged.replace(recipe=smooth_recipe(merged), scenarios={"Care": {"Habitat": 1}}))
    return maps


def shown(maps):
    hidden = maps.user.canvas.diagram_scene.view_filter.hidden_nodes
    return {node.label for node in maps.document.diagram.nodes if node.id not in hidden}


def save_table(maps, name):
    maps.user.answers = [maps.folder / name]
    maps.press("save_table")
    return maps.folder / name


def test_a_large_map_opens_on_its_core_and_filters_edit_nothing(study):
    assert study.user.panel("map").minimumSizeHint().width() < 376
    status = study.user.find(QLabel, "hidden")
    assert status.text() == "Hidden: 82 of 107 concepts and 332 of 385 links."
    assert len(shown(study)) == len(study.user.canvas.diagram_scene.view_filter.places) == 25
    study.commands["maps.filter"].trigger()
    popup = QApplication.activePopupWidget()
    popup.findChild(QSpinBox, "min_experts").setValue(20)
    popup.close()
    study.rest()
    assert 1 < len(shown(study)) < 10
    rare = next(name for name in study.cognitive_map.concepts if name not in shown(study))
    study.click("concepts", study.cognitive_map.index(rare), 0)
    assert rare in shown(study)
    study.commands["maps.neighbourhood"].trigger()
    study.rest()
    touching = [link[:2] for link in study.cognitive_map.named_links() if rare in link[:2]]
    assert shown(study) == {end for link in touching for end in link}
    assert not study.document.unsaved_edits
    with study.document.diagram_editor.edit("Add"):
        study.document.diagram.add("New", "concept", label="Tides", at=(0, 0))
    assert "Tides" in shown(study)

    search = study.user.find(QLineEdit, "what_if", "find")
    search.setText("bass")
    study.document.editor.undo_stack.setClean()
    study.open(Farm=ap.CognitiveMap.from_links([("Rain", "Crops", 1)]))
    assert (search.text(), study.column("concepts", 0), status.text()) == ("", ["Rain", "Crops"], "")


def test_names_are_joined_and_the_recoding_is_used_again(maps):
    ann = ap.CognitiveMap.from_links(
        [("Rain", "Crops", 0.9), ("Storms", "Crops", 0.5), ("Storms", "Rain", 1)]
    )
    bob = ap.CognitiveMap.from_links([("Showers", "Crops", 0.4), ("Rain", "Price", 0.2)])
    maps.open(Farm=ap.merge_maps([ann, bob]))
    maps.document.select(Selection(("C1", "C3", "C4")))
    dialog = maps.dialog(maps.commands["maps.join"].trigger)
    maps.answering(dialog, dialog.findChild(QToolButton, "save").click, maps.folder / "names.csv")
    maps.accept(dialog, "Yes")
    assert "Storms → Rain" in maps.user.asked[-1]
    assert list(maps.cognitive_map.experts[0].named_links()) == [("Rain", "Crops", 0.7)]
    maps.document.editor.undo_stack.undo()
    dialog = maps.dialog(maps.commands["maps.names"].trigger)
    maps.answering(dialog, dialog.findChild(QToolButton, "load").click, maps.folder / "names.csv")
    dialog.findChild(QComboBox, "combine").setCurrentText("Strongest")
    maps.accept(dialog, "No")
    assert maps.cognitive_map.concepts == ["Rain", "Crops", "Price"]
    assert list(maps.cognitive_map.experts[0].named_links()) == [("Rain", "Rain", 1), ("Rain", "Crops", 0.9)]


def test_analyses_groups_and_publishing(study):
    merged = study.cognitive_map
    view = study.click("concepts", 0, 4)
    widths = [view.columnWidth(column) for column in range(6)]
    study.choose("Care", "scenario")
    assert [view.columnWidth(column) for column in range(6)] == widths
    study.page("analyses")
    study.choose("influence", "analysis")
    with save_table(study, "levers.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))[1:]
    expected = what_if.influences(merged, "Bass population", "Care")
    assert [row[:2] for row in rows] == [list(each[:2]) for each in expected]
    for kind in ("pulse", "consonance"):
        study.choose(kind, "analysis")
        assert "Habitat" in study.column("findings", 0)

    study.page("experts")
    study.choose("by_group", "shown")
    assert "“Care”" in study.says("summary")
    effects = expert_groups.scenario_by_group(expert_groups.group_maps(merged), "Care")
    grid = read_sheets(save_table(study, "groups.xlsx"))[0].grid
    assert list(grid[0]) == ["Concept", *effects]
    assert [float(row[1]) for row in grid[1:]] == pytest.approx(effects["Anglers"].change)

    study.page("analyses")
    study.choose("goals", "analysis")
    study.type("goals", merged.index("Bass population"), 1, "0.05")
    study.click("goals", merged.index("Commercial fishing"), 2)
    study.press("try_plan")
    assert study.column("concepts", 4)[merged.index("Bass population")] == "0.05"

    dialog = study.dialog(study.commands["maps.report"].trigger)
    dialog.findChild(QLineEdit, "title").setText("<i>Bass</i>")
    study.accept(dialog, study.folder / "report")
    page = (study.folder / "report.html").read_text("utf-8")
    assert all(text in page for text in ("&lt;i&gt;Bass", "Care", "Hidden: 82 of 107"))
    study.answering(None, study.commands["maps.export"].trigger, study.folder / "bass.mmp", "Ignore")
    assert len(ap.read_maps(study.folder / "bass.mmp")[0].links) == 385

    study.page("experts")
    study.choose("experts", "shown")
    study.type("opinions", 0, 2, "managers")
    assert study.cognitive_map.experts[0].expert_group == "Managers"
    study.choose("differences", "shown")
    study.press("draw")
    assert study.document.entered_node == "Anglers_Commercial_fishers"
    assert study.user.find(QLabel, "hidden").text().startswith("Hidden")


def test_imported_maps_get_their_names_and_settings_that_settle(maps):
    names = {"Ann Lee": "Ann_Lee", "ann-lee": "Ann_lee", "7": "Map_7", "None": "None_1", "Иван": "Иван"}
    for name in names:
        (maps.folder / f"{name}.csv").write_text(",A,B\nA,0,0.5\nB,0,-0.9\n")
    dialog = maps.dialog(lambda: maps.user.drop(*(maps.folder / f"{name}.csv" for name in names)))
    assert "tanh" in dialog.findChild(QLabel, "chosen_settings").text()
    maps.accept(dialog)
    assert [node.id for node in maps.document.project.nodes] == list(names.values())
    maps.accept(maps.dialog(maps.commands["maps.merge"].trigger))
    assert maps.cognitive_map.recipe.steepness == 0.2
    maps.page("experts")
    maps.choose("mean", "method")
    assert maps.cognitive_map.recipe.steepness > 0.9
    maps.page("settings")
    maps.choose("Extrapolation", "recipe")
    assert "do not settle" in maps.says("settling")
    maps.press("settle")
    assert maps.cognitive_map.recipe.squash == "tanh"
    assert not maps.user.window.findChild(QWidget, "settling").isVisible()


@pytest.mark.parametrize("squash", ["sigmoid", "tanh"])
def test_weights_are_fitted_to_series(maps, squash):
    rng = np.random.default_rng(0)
    true = ap.CognitiveMap(list("ABC"), rng.uniform(-1, 1, (3, 3)))
    runs = [true.infer(start, squash=squash).trajectory[:4] for start in rng.random((8, 3))]
    rows = [(number, *row) for number, run in enumerate(runs) for row in run]
    np.savetxt(maps.folder / "series.csv", rows, delimiter=",", header="Run,A,B,C", comments="")
    maps.user.answers = [maps.folder / "series.csv"]
    maps.commands["maps.fit"].trigger()
    dialog = maps.dialog(lambda: None)
    assert "held out" in dialog.findChild(QLabel, "summary").text()
    assert dialog.findChild(QCheckBox, "normalize").checkState() == Qt.CheckState.Unchecked
    maps.accept(dialog)
    assert maps.cognitive_map.weights == pytest.approx(true.weights)


def test_an_imported_map_shows_its_steady_levels_on_the_canvas(maps):
    farm = ap.CognitiveMap.from_links([("Rain", "Crops", 0.5)]).replace(recipe=MENTAL_MODELER)
    ap.write_map(farm, maps.folder / "Farm.mmp")
    maps.accept(maps.dialog(lambda: maps.user.drop(maps.folder / "Farm.mmp")))
    assert maps.run.snapshot.states["Farm"]["levels"] == pytest.approx(farm.infer().final)


def test_groups_come_from_a_roster_and_colours_have_a_legend(maps):
    farm = ap.CognitiveMap.from_links([("Rain", "Crops", 1)])
    merged = ap.merge_maps([farm.replace(name=name) for name in ("P1", "P2", "P3")])
    maps.open(Farm=merged.replace(groups={"Rain": "<b>Sky"}))
    maps.page("experts")
    maps.choose("experts", "shown")
    for roster, groups in (
        ("Participant;Sector\nP1;a\nP2;b\n", ["a", "b", ""]),
        ("P1;c\nP2;c\nP9;c\nP3;d\n", ["c", "c", "d"]),
        ("PI;e\nP2;e\nP3;e\n", ["c", "c", "d"]),
    ):
        (maps.folder / "roster.csv").write_text(roster)
        maps.user.answers = [maps.folder / "roster.csv"]
        maps.press("read_groups")
        assert [expert.expert_group for expert in maps.cognitive_map.experts] == groups
    assert "no expert “PI”" in maps.says("refusal")
    maps.commands["maps.filter"].trigger()
    popup = QApplication.activePopupWidget()
    popup.findChild(QCheckBox, "colour").click()
    (colour,) = maps.user.canvas.diagram_scene.view_filter.colours.values()
    assert f'{colour}">■</span>&nbsp;&lt;b&gt;Sky' in popup.findChild(QLabel, "legend").text()
    popup.close()


def test_a_disagreement_shows_who_disagrees_and_a_plan_names_unused_levers(maps):
    merged = ap.merge_maps(ap.read_maps(examples_folder() / "town.csv"), "mean")
    maps.open(Town=merged.replace(recipe=smooth_recipe(merged)))
    maps.page("experts")
    table = maps.user.find(QTableView, "opinions").model()
    assert len(table.rows) == 1
    assert all(cell.text for cell in table.rows[0].cells)
    maps.page("analyses")
    maps.choose("goals", "analysis")
    row_of = maps.column("goals", 0).index
    maps.type("goals", row_of("Car traffic"), 1, "-0.2")
    for lever in ("Parking fees", "Bus service"):
        maps.click("goals", row_of(lever), 2)
    assert "needs no change in: Bus service" in maps.user.texts("map")


def test_another_analysis_is_not_applied_as_a_plan_while_the_kernels_compile(maps):
    maps.open(Farm=ap.CognitiveMap.from_links([("Rain", "Crops", 0.5)]))
    maps.page("analyses")
    maps.choose("pulse", "analysis")
    controller = maps.user.window.get(MapController)
    controller.comparison = None
    maps.choose("goals", "analysis")
    maps.press("try_plan")
    assert controller.clamps == {}


def test_joins_can_be_applied_after_a_recoding_fails_to_load(maps):
    maps.open(Farm=ap.CognitiveMap.from_links([("Rain", "Crops", 0.5), ("Rains", "Crops", 0.5)]))
    (maps.folder / "bad.csv").write_text("a,b,c\n1,2,3\n")
    dialog = maps.dialog(maps.commands["maps.names"].trigger)
    dialog.findChild(QListWidget, "similar").item(0).setCheckState(Qt.CheckState.Checked)
    maps.answering(dialog, dialog.findChild(QToolButton, "load").click, maps.folder / "bad.csv")
    assert "two columns" in dialog.refusal.text()
    maps.accept(dialog)
    assert maps.cognitive_map.concepts == ["Rain", "Crops"]


def test_the_report_and_the_chart_follow_what_the_user_asked(maps):
    merged = ap.merge_maps(ap.read_maps(examples_folder() / "town.csv"), "mean")
    maps.open(Town=merged.replace(scenarios={"Dearer parking": {"Parking fees": 1}}))
    maps.choose("Dearer parking", "scenario")
    maps.page("analyses")
    maps.choose("influence", "analysis")
    maps.choose("Health", "target")
    dialog = maps.dialog(maps.user.find(QToolButton, "analyses", "chart").click)
    assert dialog.findChild(QLineEdit, "title").text() == "Dearer parking. Levers of “Health”"
    dialog.reject()
    dialog = maps.dialog(maps.commands["maps.report"].trigger)
    first = dialog.findChild(QListWidget, "targets").item(0)
    assert (first.text(), first.checkState()) == ("Health", Qt.CheckState.Checked)
    dialog.reject()


def test_a_click_just_after_another_map_is_chosen_meets_that_map_s_controls(maps):
    experts = ap.read_maps(examples_folder() / "town.csv")
    maps.open(Town=ap.merge_maps(experts), Planner=experts[0])
    maps.page("experts")
    rescale = maps.user.find(QCheckBox, "experts", "rescale")
    maps.document.enter_node("Planner")
    rescale.click()
    assert maps.cognitive_map == experts[0]


def test_a_plan_reaches_its_goal_when_a_scenario_with_its_own_settings_was_chosen(maps):
    farm = ap.CognitiveMap.from_links(
        [("Rain", "Crops", 1)],
        recipe=Recipe(squash="tanh"),
        scenarios={"Wet": {"Rain": 1}},
        scenario_recipes={"Wet": Recipe(squash="sigmoid")},
    )
    maps.open(Farm=farm)
    maps.choose("Wet", "scenario")
    maps.page("analyses")
    maps.choose("goals", "analysis")
    maps.type("goals", 1, 1, "0.6")
    maps.click("goals", 0, 2)
    assert "goals are reached" in maps.user.texts("map")
    maps.press("try_plan")
    assert maps.column("concepts", 4)[1] == "0.6"


def test_fitting_draws_no_links_for_the_rounding_of_the_data(maps):
    rng, rows = np.random.default_rng(0), [(0.5, 0.1, -0.2)]
    for _ in range(35):
        rows.append((rng.uniform(-0.9, 0.9), np.tanh(0.8 * rows[-1][0]), np.tanh(-0.6 * rows[-1][1])))
    np.savetxt(maps.folder / "series.csv", rows, "%.4f", ",", header="A,B,C", comments="")
    maps.user.answers = [maps.folder / "series.csv"]
    maps.commands["maps.fit"].trigger()
    maps.accept(maps.dialog(lambda: None))
    links = [link for link in maps.cognitive_map.named_links() if link[1] != "A"]
    assert links == [("A", "B", pytest.approx(0.8, 1e-3)), ("B", "C", pytest.approx(-0.6, 1e-3))]


def test_the_panel_tells_no_map_from_an_empty_map(maps):
    maps.user.panel("map")
    maps.rest()
    assert "no cognitive map" in maps.says("empty")
    maps.open(Farm=ap.CognitiveMap())
    assert "no concepts" in maps.says("empty")
