import numpy as np
import pytest

import apstudio as ap
from apstudio.networks.maps.editing import with_weights
from apstudio.networks.maps.likeness import near_duplicates
from apstudio.networks.maps.merging import disagreements, join_concepts, repool
from apstudio.networks.maps.recoding import new_self_loops
from apstudio.networks.maps.serialization import map_from_dict, map_to_dict
from apstudio.networks.maps.settings import Pooling

EXPERTS = [
    ap.CognitiveMap.from_links([("Rain", "Crops", 1), ("Crops", "Price", -1)], name="Ann"),
    ap.CognitiveMap.from_links([("crops", "price", 1), ("RAIN", "crops", 0.5)], name="Bob"),
    ap.CognitiveMap.from_links([("Rains", "Crops", 0.25), ("Crops", "Pests", 0.5)]),
]


@pytest.mark.parametrize(
    ("options", "weight"),
    [
        ({}, 1.5),
        ({"method": "mean"}, 0.5),
        ({"method": "mean_nonzero"}, 0.75),
        ({"method": "median"}, 0.5),
        ({"method": "median", "weights": [2, 1, 1]}, 0.75),
        ({"method": "mean", "weights": [1, 2, 1]}, 0.5),
        ({"weights": [2, 1, 1]}, 2.5),
        ({"rescale": True}, 1),
        ({"join": {"rains": "Rain"}}, 1.75),
    ],
)
def test_concepts_match_by_name_under_each_method(options, weight):
    merged = ap.merge_maps(EXPERTS, **options)
    assert merged.concepts[:3] == ["Rain", "Crops", "Price"]
    assert merged.weight("Rain", "Crops") == weight


def test_who_said_what_is_kept_even_where_values_cancel(tmp_path):
    project = ap.Project()
    project.add("M", "map", map=ap.merge_maps(EXPERTS, "mean", weights=[1, 1, 3]))
    ap.save(project, tmp_path / "m.aps")
    merged = ap.load(tmp_path / "m.aps").node("M").options["map"]
    assert merged == project.node("M").options["map"]
    assert merged.opinions("crops", "pests") == {"Expert 3": 0.5}
    [dispute] = disagreements(merged)
    assert (dispute.cause, dispute.weight, dispute.opinions) == ("Crops", 0, {"Ann": -1, "Bob": 1})


@pytest.mark.parametrize("method", ["sum", "mean", "mean_nonzero", "median"])
def test_joining_later_equals_joining_first_and_keeps_edits(method):
    edit = [("Price", "Rain", 0.3)]
    later = join_concepts(with_weights(ap.merge_maps(EXPERTS, method), edit), {"Rains": "Rain"})
    first = with_weights(ap.merge_maps(EXPERTS, method, join={"Rains": "Rain"}), edit)
    np.testing.assert_allclose(later.weights, first.weights)
    assert later.experts == first.experts


def test_another_method_keeps_what_was_changed_by_hand():
    edited = with_weights(ap.merge_maps(EXPERTS), [("Crops", "Pests", 0.9)])
    mean = repool(edited, pooling=Pooling("mean"))
    assert (mean.weight("Rain", "Crops"), mean.weight("Crops", "Pests")) == (0.5, 0.9)


def test_similar_names_are_suggested_and_never_joined():
    one = ap.CognitiveMap(["Threat of war", "Доходы населения", "Zone 1", "Export", "Exports tax", "Import"])
    other = ap.CognitiveMap(["War threat", "Доход населения", "Zone 2", "Housing"])
    merged = ap.merge_maps([one, other])
    assert len(merged.concepts) == 10
    assert {pair[:2] for pair in near_duplicates(merged)} == {
        ("War threat", "Threat of war"),
        ("Доход населения", "Доходы населения"),
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "meen"}, "“mean”"),
        ({"weights": [1]}, "each of the 3"),
        ({"weights": [1, 0, 1]}, "above zero"),
    ],
)
def test_bad_merges_are_refused(options, message):
    with pytest.raises(ap.Error, match=message):
        ap.merge_maps(EXPERTS, **options)


def test_an_expert_in_a_file_may_spell_a_concept_in_another_case():
    plain = map_to_dict(ap.merge_maps(EXPERTS[:2]))
    plain["experts"]["Bob"] = {"links": [["crops", "price", 1], ["RAIN", "crops", 0.5]]}
    merged = map_from_dict(plain)
    joined = join_concepts(merged, {"Price": "Cost"})
    assert joined.opinions("Rain", "Crops") == {"Ann": 1, "Bob": 0.5}
    assert joined.weight("Rain", "Crops") == 1.5
    assert new_self_loops(merged, {"Price": "Crops"}) == [("Crops", "Price")]
