"""Operations written from the wiring, through the Python interface."""

import random

import pytest

import apstudio as ap
from apstudio.program.operations.planning import outdated_fields
from tests.hierarchies import random_wholes, three_levels, two_levels

THINGS = {
    "football": ["leather", "round", "rubber"],
    "rugby ball": ["leather", "oval", "rubber"],
    "orange": ["juicy", "orange", "round"],
    "carrot": ["long", "orange"],
    "dot": ["n"],
}


def taught(project, field="Objects", names="Names", things=THINGS):
    made = ap.add_operations(project, field, names=names)
    assert ap.validate(project) == []
    sim = ap.Simulation(project)
    for name, parts in things.items():
        sim.run(made.teach, name, parts)
    return sim, made


def check_answers(sim, made):
    assert {name: sim.run(made.decode, name) for name in THINGS} == THINGS
    assert [sim.run(made.recognize, parts) for parts in THINGS.values()] == list(THINGS)
    assert sim.run(made.recognize, ["round", "leather"]) == "football"
    for cue in ([], ["wooden"], ["oval", "juicy"], ["round", "leather", "rubber", "wooden"], ["football"]):
        assert sim.run(made.recognize, cue) == "unknown"
    for name in ("piano", "round"):
        assert sim.run(made.decode, name) == "unknown"
    assert sim.warnings == []


@pytest.mark.parametrize(
    "ids",
    [
        ("name", "parts", "part", "found", "size", "fit"),
        ("count", "labels", "settle", "set", "str", "len"),
        ("Кодер", "К2", "Признаки", "Имена", "Буфер", "Объекты"),
    ],
)
@pytest.mark.parametrize("named", [True, False])
def test_any_ids(ids, named):
    check_answers(*taught(two_levels(ids), ids[5], ids[3] if named else None))


def test_gated_coders_shifts_own_sizes_and_a_shared_coder():
    project = two_levels()
    project.remove("NameCoder")
    project.link("FeatureCoder", "Names", open="gated")
    project.edit_link(project.links_between("Features", "Buffer")[0], shift=5)
    project.link("Buffer", "Objects", shift=3, open="gated")
    project.edit("Objects", assembly=100)
    project.edit("Features", assembly=200)
    project.edit("Names", assembly=64)
    made = ap.add_operations(project, "Objects", names="Names")
    sim = ap.Simulation(project)
    sim.run(made.teach_many, list(THINGS.items()))
    check_answers(sim, made)


def test_a_field_fed_by_a_coder_alone():
    project = ap.Project()
    project.add("CU", "coder")
    project.add("AF", "associative")
    project.link("CU", "AF")
    sim, made = taught(project, "AF", None, {name: THINGS[name] for name in ("football", "rugby ball")})
    sim.run(made.teach, "red")
    assert [sim.run(made.recognize, cue) for cue in (["red"], ["oval"], ["blue"], ["oval", "round"], [])] == [
        "red",
        "rugby ball",
        *["unknown"] * 3,
    ]
    assert [sim.run(made.decode, name) for name in ("red", "football", "blue")] == [
        ["red"],
        THINGS["football"],
        "unknown",
    ]
    assert sim.warnings == []


def test_a_part_goes_to_the_lower_field_that_knows_it():
    project = two_levels()
    project.add("ColourCoder", "coder")
    project.add("Colours", "associative")
    project.link("ColourCoder", "Colours")
    project.link("Colours", "Buffer")
    colours = ap.add_operations(project, "Colours")
    sim, made = taught(project, things={})
    sim.run(colours.teach, "orange")
    sim.run(made.teach_many, list(THINGS.items()))
    check_answers(sim, made)
    assert "orange" not in [each.name for each in sim.assemblies("Features")]


@pytest.mark.parametrize("names", ["Names", None])
@pytest.mark.parametrize("seed", [11, 12, 13, 14])
def test_forty_objects_and_eight_scenes_on_three_levels(seed, names):
    project = three_levels(names is not None, seed=seed)
    scenes_made = ap.add_operations(project, "Scenes", names=names)
    things = random_wholes(seed, "object", 40, [f"feature {i}" for i in range(24)], [3, 4, 5])
    scenes = random_wholes(seed, "scene", 8, list(things), [3, 4, 5])
    sim, things_made = taught(project, names=names, things=things)
    sim.run(scenes_made.teach_many, list(scenes.items()))
    for made, wholes in ((things_made, things), (scenes_made, scenes)):
        recognized = 0
        for name, parts in wholes.items():
            cue = random.Random(name).sample(parts, len(parts) - 1)
            # Where wholes share parts, several may have all of the cue.
            answer = sim.run(made.recognize, cue)
            assert answer == "unknown" or set(cue) <= set(wholes[answer])
            recognized += answer != "unknown"
            assert sim.run(made.decode, name) == parts
        assert recognized >= 0.97 * len(wholes)
    assert sim.run(scenes_made.decode, "object 1") == "unknown"
    assert sim.run(scenes_made.recognize, [*scenes["scene 0"], "piano"]) == "unknown"
    with pytest.raises(ap.Error, match="“piano” is not taught at the level below"):
        sim.run(scenes_made.teach, "concert", ["object 1", "piano"])


@pytest.mark.parametrize(
    ("settings", "sizes"), [({"neurons": 1024, "assembly": 32}, [2, 4, 7]), ({}, [18, 30])]
)
def test_an_overloaded_field_says_unknown_and_never_gives_a_wrong_list(settings, sizes):
    things = random_wholes(1, "object", 100, [f"feature {i}" for i in range(60)], sizes)
    sim, made = taught(two_levels(**settings), things=things)
    answers = {name: sim.run(made.decode, name) for name in things}
    assert "unknown" in answers.values()
    assert all(answer in (things[name], "unknown") for name, answer in answers.items())


def test_answers_come_from_the_fields(tmp_path):
    sim, made = taught(two_levels())
    sim.run(made.teach, "carrot", ["long", "sweet"])
    assert sim.run(made.recognize, ["long", "orange"]) == "unknown"
    assert sim.run(made.decode, "carrot") == ["long", "sweet"]
    sim.run(made.teach, "carrot", THINGS["carrot"])
    assert sim.global_variables() == {}
    check_answers(ap.Simulation(sim.project, sim.state()), made)
    sim.tick(ap.forget("Objects"))
    assert sim.run(made.decode, "football") == sim.run(made.recognize, THINGS["football"]) == "unknown"


@pytest.mark.parametrize(
    ("damage", "field", "message"),
    [
        (lambda project: None, "Buffer", "cannot learn"),
        (lambda project: project.remove("Buffer"), "Objects", "Neither a coder of names nor a buffer feeds"),
        (lambda project: project.remove("FeatureCoder"), "Objects", "feeds “Features”"),
        (lambda project: project.remove("Features"), "Objects", "Only names reach “Buffer”"),
        (lambda project: project.unlink(project.links[3]), "Objects", "from “Names” to “Buffer”"),
        (lambda project: project.edit_link(project.links[2], open="always"), "Objects", "always open"),
        (lambda project: project.link("Objects", "Buffer"), "Objects", "among its own parts"),
        (lambda project: project.configure(program="def labels(): pass"), "Objects", "its own “labels”"),
        (lambda project: project.configure(program="def ("), "Objects", "Syntax error"),
    ],
)
def test_what_is_missing_is_named_and_nothing_changes(damage, field, message):
    project = two_levels()
    damage(project)
    before = project.links, project.program
    with pytest.raises(ap.Error, match=message):
        ap.add_operations(project, field, names="Names")
    assert (project.links, project.program) == before


def test_rewriting_follows_the_wiring_and_keeps_what_the_user_wrote():
    project = two_levels(program="def teach_objects():\n    pass  # mine\n")
    made = ap.add_operations(project, "Objects", names="Names")
    project.program += "\ndef main():\n    return 7\n"
    project.rename("Objects", "Things")
    project.rename("Names", "Words")
    before = project.program
    assert outdated_fields(project) == []
    assert ap.add_operations(project, "Things", names="Words") == made
    assert project.program == before

    project.edit_link(project.links[0], open="gated")
    assert outdated_fields(project) == ["Things"]
    ap.add_operations(project, "Things", names="Words")
    assert project.program.startswith("def teach_objects():\n    pass  # mine\n")
    assert project.program.endswith("def main():\n    return 7\n")

    written = project.program
    for old, new in (("0.25", "0.2"), ("# The name is one", "# NB. The name is one")):
        project.edit_link(project.links[0], open="gated")
        project.program = edited = written.replace(old, new)
        ap.add_operations(project, "Things", names="Words")
        project.edit_link(project.links[0], open="always")
        with pytest.raises(ap.Error, match="were edited"):
            ap.add_operations(project, "Things", names="Words")
        assert project.program == edited
    ap.add_operations(project, "Things", names="Words", overwrite=True)
    assert project.program == before
    check_answers(*taught(project, "Things", "Words"))


@pytest.mark.parametrize("name", ["sorted", "map"])
def test_a_procedure_that_hides_a_python_function_of_the_operations_is_refused(name):
    project = two_levels()
    project.program = f"def {name}(items):\n    return []\n"
    with pytest.raises(ap.Error, match=f"its own “{name}”"):
        ap.add_operations(project, "Objects", "Names")
