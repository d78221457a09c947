import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps import map_of
from apstudio.networks.maps.interior import MapInterior


def test_drawing_carries_scenarios_and_experts_along():
    farm = ap.CognitiveMap.from_links(
        [("Rain", "Crops", 0.8), ("Pests", "Crops", -0.5)], scenarios={"Wet": {"Rain": 1}}
    )
    node = ap.Project().add("M", "map", map=ap.merge_maps([farm, farm]))
    inner = MapInterior(node)
    assert inner.to_options() == {"map": map_of(node)}
    inner.edit(inner.node_labelled("rain").id, label="Water")
    inner.remove(inner.node_labelled("Pests").id)
    inner.link(inner.add(inner.unique_id("C"), "concept", label="Pests").id, "C1", weight=-2)
    cognitive_map = inner.to_options()["map"]
    assert cognitive_map.scenarios == {"Wet": {"Water": 1}}
    assert cognitive_map.opinions("Water", "Crops") == {"Expert 1": 0.8, "Expert 2": 0.8}
    assert (cognitive_map.weight("Pests", "Water"), cognitive_map.opinions("Pests", "Crops")) == (-2, {})
    with pytest.raises(ap.Error, match="already a concept “Crops”"):
        inner.edit("C1", label=" crops")


@pytest.mark.parametrize(
    ("plain", "message"),
    [
        ({"concepts": ["Rain"], "links": [["Rian", "Rain", 1]]}, "Did you mean “Rain”"),
        ({"links": [["A", "B"]]}, "Link number 1"),
        ({"links": [["A", "B", "much"]]}, "must be numbers"),
        ({"links": [["A", "B", [1]]]}, "must be numbers"),
        ({"concept": []}, "Did you mean “concepts”"),
        ({"concepts": [{"name": "A", "at": [1]}]}, "two numbers"),
        ({"concepts": ["A"], "scenarios": [{"name": "s", "clamp": 1}]}, "levels by concept"),
        ({"concepts": ["A"], "experts": {"Ann": {"concepts": ["Z"]}}}, "no concept “Z”"),
    ],
)
def test_a_map_typed_into_a_project_is_checked(plain, message):
    with pytest.raises(ap.Error, match=message):
        ap.Project().add("M", "map", map=plain)


def test_a_full_map_is_saved_compactly_and_loads_equal(tmp_path):
    weights = np.random.default_rng(4).choice([-0.25, 0, 0.1, 1], (200, 200))
    weights[0, 1] = 1 / 3
    names = [f"Concept {number}" for number in range(200)]
    project = ap.Project()
    project.add("M", "map", map=ap.CognitiveMap(names, weights, link_notes={tuple(names[:2]): "A third"}))
    ap.save(project, tmp_path / "full.aps")
    assert (tmp_path / "full.aps").stat().st_size < 5 * weights.size
    assert map_of(ap.load(tmp_path / "full.aps").node("M")) == map_of(project.node("M"))
