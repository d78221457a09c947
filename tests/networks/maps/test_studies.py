"""The analyses of a study, each against a plain numpy reading."""

import csv
import json
from collections import Counter
from html.parser import HTMLParser
from itertools import product

import numpy as np
import pytest
from python_calamine import load_workbook

import apstudio as ap
from apstudio.networks.maps import MENTAL_MODELER, Recipe, expert_groups, fitting, recoding, settling, what_if
from apstudio.networks.maps.files import export_warning
from apstudio.networks.maps.files.series import read_series
from apstudio.networks.maps.filtering import MapFilter, default_filter, filtered_map, visible_part
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.merging import count_experts, join_concepts, mentions
from apstudio.networks.maps.propagation import consonance, pulse
from apstudio.networks.maps.report import report_html
from apstudio.networks.maps.result_tables import metrics_table
from tests.networks.maps.stakeholders import GROUPS, stakeholder_maps

TANH = Recipe(squash="tanh")
FARM = ap.CognitiveMap.from_links(
    [("Rain", "Crops", 0.8), ("Crops", "Price", -0.9), ("Tax", "Price", 0.3), ("Price", "Crops", 0.2)],
    recipe=TANH,
)


@pytest.fixture(scope="module")
def study():
    return ap.merge_maps(stakeholder_maps(), "mean")


def random_map(seed, count, density=0.3, **details):
    rng = np.random.default_rng(seed)
    weights = rng.uniform(-1, 1, (count, count)) * (rng.random((count, count)) < density)
    return ap.CognitiveMap([f"C{number}" for number in range(count)], weights, **details)


def matrices(study):
    return np.array(
        [ap.CognitiveMap.from_links(e.named_links(), study.concepts).weights for e in study.experts]
    )


def test_filters(study):
    counts = np.count_nonzero(matrices(study), axis=0)
    assert (len(study.concepts), len(study.links), (count_experts(study) == 1).sum()) == (107, 385, 298)
    part = visible_part(study, MapFilter(min_experts=3, min_strength=0.1))
    passing = (counts >= 3) & (np.abs(study.weights) >= 0.1)
    assert [(study.index(a), study.index(b)) for a, b, _ in part.links] == list(
        map(tuple, np.argwhere(passing))
    )
    assert part.hidden_concepts == (~(passing | passing.T).any(axis=0)).sum()
    assert 30 <= len(filtered_map(study, default_filter(study)).links) <= 60
    dense = random_map(0, 40)
    assert len(visible_part(dense, default_filter(dense)).links) == 60
    assert visible_part(FARM, default_filter(FARM)).concepts == FARM.concepts
    assert visible_part(FARM, MapFilter(around="rain")).concepts == ["Rain", "Crops"]
    assert visible_part(FARM, MapFilter(around="rain", depth=2)).concepts == ["Rain", "Crops", "Price"]


def test_names_that_share_their_main_words_are_suggested(study):
    assert {frozenset(pair[:2]) for pair in near_duplicates(study, used_together=True)} >= {
        frozenset(["Weather", "Inclement Weather"]),
        frozenset(["Prey Abundance", "Prey availability"]),
        frozenset(["Habitat", "Habitats"]),
    }
    assert len(near_duplicates(study, used_together=True)) < 25
    names = ["Численность рыбы", "Рыба", "Rain", "No rain", "Zone", "Zone 2"]
    assert [pair[:2] for pair in near_duplicates(ap.CognitiveMap(names))] == [("Рыба", "Численность рыбы")]
    template = ap.CognitiveMap.from_links([("A", "B", 1)], ["Unused"], name="Ann")
    assert mentions(ap.merge_maps([template])) == {"Unused": [], "A": ["Ann"], "B": ["Ann"]}


@pytest.mark.parametrize(("combine", "weight"), [("sum", -0.5), ("mean", -0.25), ("strongest", -1)])
@pytest.mark.parametrize("self_loops", [True, False])
def test_joining(combine, weight, self_loops):
    ann = ap.CognitiveMap.from_links([("A", "Z", 0.5), ("B", "Z", -1), ("A", "B", 0.3), ("Z", "Z", 0.1)])
    merged = ap.merge_maps([ann, ap.CognitiveMap.from_links([("B", "Z", 0.125)])])
    assert recoding.new_self_loops(merged, {"B": "A"}) == [("A", "B")]
    joined = join_concepts(merged, {"B": "A"}, combine, self_loops)
    assert joined.weights.tolist() == [[0.3 * self_loops, weight + 0.125], [0, 0.1]]
    assert joined == ap.merge_maps(merged.experts, join={"B": "A"}, combine=combine, self_loops=self_loops)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_recoding_is_saved_and_reused(study, tmp_path, suffix):
    first = recoding.recode(study, {"Inclement Weather": "Weather", "Absent": "Price"})
    second = recoding.recode(first, {"weather": "=Climate"})
    recoding.write_recoding(second.recoding, tmp_path / f"names.{suffix}")
    again = recoding.recode(study, recoding.read_recoding(tmp_path / f"names.{suffix}"))
    assert again.concepts == second.concepts
    np.testing.assert_allclose(again.weights, second.weights)
    (tmp_path / "own.csv").write_text("Joined as;Why;Name\nRain;typo;Rian\n")
    assert recoding.read_recoding(tmp_path / "own.csv") == {"Rian": "Rain"}
    with pytest.raises(ap.Error, match="circle"):
        recoding.recode(FARM, {"Rain": "Tax", "Tax": "Rain"})


def test_groups_are_saved_and_compared(study, tmp_path):
    project = ap.Project()
    project.add(
        "M", "map", map=expert_groups.assign_groups(study.replace(recipe=TANH), {"person 1": "managers"})
    )
    ap.save(project, tmp_path / "a.aps")
    loaded = ap.load(tmp_path / "a.aps").node("M").options["map"]
    maps, labels = expert_groups.group_maps(loaded), np.array([each.expert_group for each in loaded.experts])
    assert set(maps) == set(GROUPS)
    one, other = (matrices(study)[labels == group].mean(axis=0) for group in GROUPS[:2])
    first, second = maps[GROUPS[0]], maps[GROUPS[1]]
    np.testing.assert_allclose(expert_groups.difference(first, second).weights, one - other, atol=1e-12)
    assert (
        expert_groups.jaccard(first, second)
        == np.logical_and(one, other).sum() / np.logical_or(one, other).sum()
    )
    plain = ap.CognitiveMap(study.concepts, one, recipe=TANH).infer(clamp={"Price": 1})
    effect = expert_groups.scenario_by_group(maps, {"Price": 1})[GROUPS[0]]
    np.testing.assert_allclose(effect.run.final, plain.final, atol=1e-9)


def test_a_larger_group_that_agrees_does_not_differ():
    merged = ap.merge_maps([FARM.replace(expert_group=group) for group in "AAAB"])
    assert not expert_groups.difference(*expert_groups.group_maps(merged).values()).links


@pytest.mark.parametrize("squash", ["trivalent", "bivalent", "sigmoid", "tanh"])
@pytest.mark.parametrize("rule", ["kosko", "modified_kosko", "rescale"])
def test_levers_equal_two_plain_runs_each(rule, squash):
    for seed, (count, steps) in enumerate([(12, 1000), (80, 200), (30, 1000), (20, 9)]):
        recipe = Recipe(rule, squash, 2, max_steps=steps, freeze_drivers=seed == 2)
        chart, held = random_map(seed, count, 4 / count, recipe=recipe), {"C1": 0.5} if seed % 2 else {}
        found = what_if.influences(chart, "C0", held)
        runs = chart.infer_many(held | {each.concept: end} for each in found for end in (1, recipe.lowest))
        high, low = runs.means()[:, 0].reshape(-1, 2).T
        np.testing.assert_allclose([each.effect for each in found], high - low, atol=3e-5)
        assert [each.steady for each in found] == (runs.periods == 1).reshape(-1, 2).all(axis=1).tolist()


def test_goal_seeking_prefers_fewer_and_smaller_moves():
    plan = what_if.seek_goals(FARM, goals={"Price": -0.4}, levers=["Tax", "Rain"])
    assert (list(plan.clamp), plan.reached) == (["Rain"], True)
    assert plan.levels == FARM.infer(clamp=plan.clamp).levels
    assert plan.levels["Price"] == pytest.approx(-0.4, abs=1e-4)
    assert list(what_if.seek_goals(FARM, {"Price": -0.1}, ["Tax", "Rain"]).clamp) == ["Rain"]
    assert what_if.seek_goals(FARM, {"Price": 0}).clamp == {}
    bounded = what_if.seek_goals(FARM, {"Price": -1}, {"Rain": (0, 0.5), "Tax": None})
    assert (bounded.clamp, bounded.reached) == ({"Rain": 0.5, "Tax": -1}, False)
    assert what_if.seek_goals(FARM.replace(recipe=Recipe()), {"Price": -1}, ["Rain"]).levels["Price"] == -1


@pytest.mark.parametrize("recipe", [Recipe(squash="tanh", steepness=0.7), MENTAL_MODELER])
@pytest.mark.parametrize("seed", range(3))
def test_goal_seeking_is_as_good_as_a_grid(recipe, seed):
    chart, levers = random_map(seed, 9, recipe=recipe), ["C2", "C3", "C4"]
    grid = product(np.linspace(recipe.lowest, 1, 11), repeat=3)
    finals = chart.infer_many(dict(zip(levers, point, strict=True)) for point in grid).finals[:, :2]
    plan = what_if.seek_goals(chart, {"C0": 0.3, "C1": 0.6}, levers)
    assert plan.distance <= np.linalg.norm(finals - [0.3, 0.6], axis=1).min() + 2e-4
    assert what_if.seek_goals(chart, dict(zip(["C0", "C1"], finals[500], strict=True)), levers).reached


def test_intervals_of_a_single_map():
    chart = ap.CognitiveMap.from_links([("A", "B", -0.5), ("A", "C", 0.5)], recipe=TANH)
    found = what_if.intervals(chart, {"A": 1}, 0.4, {("a", "c"): (-0.25, 0.75)}, draws=1000)
    assert found.low == pytest.approx(np.tanh([0, -0.68, -0.2]), abs=0.02)
    assert found.high == pytest.approx(np.tanh([0, -0.32, 0.7]), abs=0.02)
    assert found.agreement == pytest.approx([1, 1, 0.75], abs=0.04)


@pytest.mark.parametrize("squash", ["sigmoid", "tanh"])
@pytest.mark.parametrize("rule", ["kosko", "modified_kosko", "rescale"])
def test_fitting_gives_back_the_map(rule, squash):
    chart, rng = (
        random_map(1, 8, recipe=Recipe(rule, squash, 0.8, tolerance=0, max_steps=5)),
        np.random.default_rng(0),
    )
    runs = [chart.infer(rng.random(8)).trajectory for _ in range(20)]
    runs[3][2, 4] = np.nan
    fitted = ap.fit_map(chart.concepts, runs, rule=rule, squash=squash, steepness=0.8)
    np.testing.assert_allclose(fitted.weights, chart.weights, atol=1e-10)
    found = fitting.fit(chart, runs)
    assert found.held_out_error < 1e-12 < found.no_change_error
    assert (found.steps, found.held_out_steps, found.undetermined) == (100, 20, [])


def test_fitting_keeps_a_weak_link_that_the_data_show():
    chart = ap.CognitiveMap(["A", "B"], [[0.5, 1e-5], [-0.7, 0]], recipe=Recipe(squash="sigmoid"))
    runs = [chart.infer(start).trajectory[:3] for start in np.random.default_rng(0).random((10, 2))]
    np.testing.assert_allclose(ap.fit_map(["A", "B"], runs).weights, chart.weights, atol=1e-12)


def test_the_held_out_error_is_of_steps_that_taught_nothing():
    run = np.random.default_rng(0).uniform(0.1, 0.9, (21, 6))
    weights = np.linalg.lstsq(run[:16], np.log(run[1:17] / (1 - run[1:17])))[0]
    misses = 1 / (1 + np.exp(-run[16:20] @ weights)) - run[17:]
    assert fitting.fit(list("ABCDEF"), [run]).held_out_error == pytest.approx(np.sqrt((misses**2).mean()))
    assert fitting.fit(list("ABCDEF"), [run[:3]]).undetermined == list("ABCDEF")
    with pytest.raises(ap.Error, match="“A” has values outside"):
        ap.fit_map(list("ABCDEF"), [run * 100])


def test_series_as_a_spreadsheet_saves_them(tmp_path):
    (path := tmp_path / "a.csv").write_text("Run;Year;A;B\nx;2001;0,2;\n;2000;0,1;0,5\ny;2000;0,3;0,6\n")
    series = read_series(path)
    assert series.concepts == ["A", "B"]
    np.testing.assert_equal(series.runs, [[[0.1, 0.5], [0.2, np.nan]], [[0.3, 0.6]]])
    np.testing.assert_allclose(read_series(path, ["a"]).normalized().runs[0], [[0.1], [0.5]])
    with pytest.raises(ap.FileError, match="no column for the concept “C”"):
        read_series(path, ["C"])


def test_a_comma_that_may_mark_thousands_is_not_guessed(tmp_path):
    (path := tmp_path / "a.csv").write_text('Year,Fish,Price\n2001,987,0.5\n2002,"1,234",0.75\n')
    with pytest.raises(ap.FileError, match="Fish: The comma in “1,234”"):
        read_series(path)
    path.write_text("Year;Fish;Price\n2001;2;0,5\n2002;1,234;1\n")
    assert read_series(path).runs[0].tolist() == [[2, 0.5], [1.234, 1]]


def test_a_pulse():
    process, weights = pulse(FARM, {"Rain": 2}, 5), FARM.weights
    np.testing.assert_allclose(
        process.levels[3], 2 * sum(np.linalg.matrix_power(weights, n) for n in range(4))[0]
    )
    np.testing.assert_allclose(
        process.total, 2 * (np.linalg.inv(np.eye(4) - weights) - np.eye(4))[0], atol=1e-12
    )
    growing = pulse(ap.CognitiveMap(["A"], [[-3]]), {"A": 1}, 1000)
    assert (growing.total, growing.spectral_radius, np.isfinite(growing.levels).all()) == (None, 3, True)


def test_consonance():
    links = "12 -.4, 14 .2, 17 -.5, 24 1, 26 .4, 31 -.1, 35 .8, 46 .7, 63 -1, 67 .3, 75 .9".split(", ")  # noqa: SIM905
    chart = ap.CognitiveMap.from_links([(link[0], link[1], float(link[3:])) for link in links], "1234567")
    outgoing, incoming = consonance(chart, "2"), consonance(chart, "5", incoming=True)
    assert (outgoing.positive[4], outgoing.negative[4]) == pytest.approx((0.189, -0.56))
    assert (incoming.positive[5], incoming.negative[5]) == pytest.approx((0.27, -0.8))
    assert (incoming.influence[5], incoming.consonance[5]) == pytest.approx((-0.8, 0.53 / 1.07))


@pytest.mark.parametrize("method", ["sum", "mean", "mean_nonzero"])
def test_suitable_settings_settle_where_the_default_does_not(study, method):
    merged = ap.merge_maps(study.experts, method)
    suited = merged.replace(recipe=settling.suitable_recipe(merged))
    assert settling.settling_recipe(merged) == suited.recipe != merged.recipe == Recipe()
    assert settling.settling_recipe(suited) is None
    assert suited.recipe.steepness * np.abs(np.linalg.eigvals(np.abs(merged.weights))).max() < 1
    found = what_if.influences(suited, "Bass population")
    assert all(each.steady for each in found)
    assert abs(found[0].effect) > 0.2
    assert settling.suitable_recipe(merged.replace(recipe=MENTAL_MODELER)) == MENTAL_MODELER
    assert settling.suitable_recipe(merged.replace(weights=np.sign(merged.weights))) == Recipe()


def test_tables_keep_numbers_and_names(tmp_path):
    table = metrics_table(ap.CognitiveMap.from_links([("=1+1", "007", 1 / 3)]))
    table.save(tmp_path / "a.xlsx")
    table.save(tmp_path / "a.csv")
    sheet = load_workbook(tmp_path / "a.xlsx").get_sheet_by_index(0).to_python()
    assert sheet[1:] == [["=1+1", "driver", 1 / 3, 0, 1 / 3], ["007", "receiver", 0, 1 / 3, 1 / 3]]
    rows = list(
        csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines(), quoting=csv.QUOTE_NONNUMERIC)
    )
    assert rows[1:] == [["'=1+1", *sheet[1][1:]], sheet[2]]


def test_mental_modeler_files_read_back(public_data, tmp_path):
    for path in (public_data / "maps" / "published").glob("*.mmp"):
        chart = ap.networks.maps.files.import_maps(path).maps[0]
        ap.write_map(chart, tmp_path / path.name, warn=False)
        (back,) = ap.read_maps(tmp_path / path.name)
        assert (back.concepts, back.links, back.link_notes) == (chart.concepts, chart.links, chart.link_notes)
        assert back.scenarios == chart.scenarios or not chart.scenarios


def test_a_summed_map_is_scaled_and_placed_for_mental_modeler(study, tmp_path):
    summed = ap.merge_maps(study.experts)
    assert "divided by" in export_warning(summed, "a.mmp")
    ap.write_map(summed, tmp_path / "a.mmp", warn=False)
    np.testing.assert_allclose(
        ap.read_maps(tmp_path / "a.mmp")[0].weights, summed.weights / summed.links.strongest
    )
    places = {
        (float(c["x"]), float(c["y"])) for c in json.loads((tmp_path / "a.mmp").read_bytes())["concepts"]
    }
    assert (len(places), np.min(list(places)) >= 0) == (107, True)


def test_the_report_keeps_names_as_text():
    name = '<script>"&\\N</script>'
    chart = ap.CognitiveMap.from_links(
        [(name, "B", 0.5), ("B", "B", 0.1), ("B", name, -0.2)], name=name, description=name, recipe=TANH,
        groups={name: name}, scenarios={name: {name: 1}},
    )  # fmt: skip
    merged = ap.merge_maps([chart.replace(expert_group=name), chart.replace(expert_group="Others")], "mean")
    for each in (chart, merged):
        tags, texts, parser = Counter(), [], HTMLParser()
        parser.handle_starttag = lambda tag, attributes, tags=tags: tags.update([tag, *dict(attributes)])
        parser.handle_data = texts.append
        parser.feed(report_html(each, ["B"]))
        assert (tags["svg"], tags["script"], tags["src"], tags["href"]) == (3, 0, 0, 0)
        assert {name, "Metrics", "Levers", "Methods", "95th percentile"} <= set(texts)

    def cancel(done):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        report_html(chart, progress=cancel)
    assert "Method" in report_html(ap.CognitiveMap(["Alone"]))


def test_the_report_gives_same_sign_as_a_percentage():
    chart = ap.CognitiveMap.from_links([("Rain", "Crops", 0.5)], scenarios={"Wet": {"Rain": 1}})
    assert '<td class="number">100%</td></tr>' in report_html(chart)


def test_the_report_calls_a_clamped_concept_clamped_and_not_unchanged():
    groups = [FARM.replace(expert_group=group) for group in ("North", "South")]
    merged = ap.merge_maps(groups, "mean").replace(scenarios={"Wet": {"rain": 1}})
    assert report_html(merged).count('<td>Rain</td><td class="number">clamped</td>') == 2
