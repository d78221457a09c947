"""Copies with their procedures, blocks and nested groups, without a window."""

import json
import random

import pytest

import apstudio as ap
from apstudio.formats.projects import block_files
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.model.annotations import Group
from apstudio.model.arranging.layout import grouped_layout
from apstudio.model.copying.blocks import create_block_project
from apstudio.model.copying.fragment import extract, paste
from apstudio.model.tables import Table
from apstudio.program.compiler import list_procedures
from apstudio.program.operations.planning import fields_with_operations, outdated_fields
from tests.conftest import ROOT


def copy(source, node_ids, target):
    return paste(target, json.loads(json.dumps(extract(source, node_ids))), (0, 900)).nodes


def procedures(project):
    return [each.name for each in list_procedures(project.program)]


def ids(project):
    return [node.id for node in project.nodes]


@pytest.fixture
def football():
    return ap.load(ROOT / "projects" / "football.aps")


@pytest.fixture
def two_levels(football):
    football.program = ""
    football.add("Scene", "buffer")
    football.add("Scenes", "associative")
    for ends in [("Objects", "Scene"), ("Names", "Scene"), ("Scene", "Scenes")]:
        football.link(*ends)
    ap.add_operations(football, "Scenes", names="Names")
    return football


@pytest.mark.parametrize("name", ["football", "sequences"])
def test_a_copy_of_an_example_passes_the_tests_without_the_original(name):
    project = ap.load(ROOT / "projects" / f"{name}.aps")
    originals, before = ids(project), procedures(project)
    copy(project, originals, project)
    tests = [each for each in procedures(project) if each.startswith("test_") and each not in before]
    assert tests
    simulation = ap.Simulation(project)
    simulation.run(tests[0])
    assert not any(simulation.count(each) for each in originals)


def test_a_duplicated_level_keeps_its_links_and_operations_but_not_those_above(two_levels):
    before = procedures(two_levels)
    assert copy(two_levels, ["Buffer", "Objects"], two_levels) == ["Buffer1", "Objects1"]
    assert set(procedures(two_levels)) - set(before) == {f"{each}1" for each in before if "objects" in each}
    assert (sorted(fields_with_operations(two_levels)), outdated_fields(two_levels)) == (
        ["Objects", "Objects1", "Scenes"],
        [],
    )
    simulation = ap.Simulation(two_levels)
    simulation.run("teach_objects1", "ball", ["round", "leather", "rubber"])
    answers = [
        simulation.run(each, ["round", "rubber"]) for each in ("recognize_objects1", "recognize_objects")
    ]
    assert answers == ["ball", "unknown"]


def test_a_level_pasted_into_another_project_brings_what_feeds_it(two_levels):
    other = ap.Project(program="def teach_objects():\n    return 'mine'\n")
    other.add("Names", "buffer")
    copy(two_levels, ["Scene", "Scenes"], other)
    simulation = ap.Simulation(other)
    simulation.run("teach_objects1", "ball", ["round", "rubber"])
    simulation.run("teach_objects1", "goal", ["net", "posts"])
    simulation.run("teach_scenes1", "match", ["ball", "goal"])
    assert (simulation.run("decode_scenes1", "match"), simulation.run("teach_objects")) == (
        ["ball", "goal"],
        "mine",
    )
    assert outdated_fields(other) == []


def test_nodes_that_are_cut_and_pasted_find_their_procedures_and_links(football):
    program, links = football.program, sorted(map(str, football.links))
    fragment = extract(football, ["Buffer", "Objects"])
    football.remove("Buffer")
    football.remove("Objects")
    paste(football, fragment, (0, 0))
    assert (football.program, sorted(map(str, football.links))) == (program, links)


def test_a_procedure_with_a_syntax_error_stays_behind(football):
    names = procedures(football)
    football.program += "def broken(:\n    reset(Buffer)\n"
    other = ap.Project()
    copy(football, ids(football), other)
    assert procedures(other) == names


def test_nodes_in_quotes_follow_the_copy_but_names_do_not():
    project = ap.load(ROOT / "projects" / "bam.aps")
    project.program += 'def quoted():\n    return overlap("Cleaner", "Cleaner"), count(node="Cleaner")\n'
    copy(project, ids(project), project)
    assert 'overlap("Cleaner1", "Cleaner"), count(node="Cleaner1")' in project.program
    assert 'send(Cleaner1, "Pairs1.a")' in project.program


def test_a_single_node_is_copied_bare(football):
    program = football.program
    [added] = copy(football, ["Buffer"], football)
    assert (football.program, football.links_at(added)) == (program, [])


def test_a_copy_has_its_own_variables_tables_and_number_coder():
    source = ap.Project(
        neurons=2048,
        assembly=32,
        program="""
seen = []
seen.append("Память")

def twice(x):
    return 2 * x

# Память keeps it.
def учить(x):
    global last
    last = x
    seen.append(twice(x))
    present(Heat, f"Heat={x}")
    learn(Память)
    return seen, f"{count(Память)} {last}", [Heat for Heat in "a"], rows("t")

""",
    )
    source.add("Heat", "number")
    source.add("Память", "associative")
    source.link("Heat", "Память")
    source.set_table("t", Table(("a",), (("1",),)))
    target = source.copy()
    target.set_table("t", Table(("a",), (("2",),)))
    copy(source, ids(source), target)
    assert procedures(target) == ["twice", "учить", "учить1"]
    assert "# Память keeps it.\ndef учить1" in target.program
    simulation = ap.Simulation(target)
    first, second = simulation.run("учить", 0.25), simulation.run("учить1", 0.5)
    assert (first[0], second[:3]) == (["Память", 0.5], (["Память", 1.0], "32 0.5", ["a"]))
    assert first[3] != second[3] == ap.Simulation(target).run("учить1", 0.5)[3]
    assert 'present(Heat1, f"Heat1={x}")' in target.program


def test_a_saved_level_joins_the_fields_of_another_project(two_levels):
    path = block_files.save_block(create_block_project(two_levels, ["Buffer", "Objects"], "Things: a/b?"))
    ap.Simulation(ap.load(path)).run("teach_objects", "ball", ["round"])
    [file] = block_files.read_user_blocks()
    project = ap.Project()
    project.add("CU1", "coder")
    project.add("AF1", "associative")
    project.link("CU1", "AF1")
    file.block.insert(project, (0, 0), [project.node("AF1")])
    assert ids(project) == ["CU1", "AF1", "NameCoder", "Names", "Buffer", "Objects"]
    assert [group.title for group in project.annotations.groups] == ["Things: a/b?"]
    assert (fields_with_operations(project), outdated_fields(project)) == (["Objects"], [])
    simulation = ap.Simulation(project)
    simulation.run("teach_objects", "ball", ["round", "rubber"])
    assert (simulation.run("decode_objects", "ball"), simulation.names("AF1")) == (
        ["round", "rubber"],
        ["rubber"],
    )


def test_built_in_blocks_get_plain_titles_and_stack_with_other_thinning():
    project = ap.Project(program="x1 = 0")
    blocks = block_files.built_in_blocks(project)
    saved = [ap.load(path) for path in block_files.BUILT_IN_FOLDER.glob("*.aps")]
    assert {(each.title, each.help) for each in blocks} == {(each.title, each.description) for each in saved}
    blocks[1].insert(project, (0, 0))
    blocks[1].insert(project, (0, 0), [project.node("Wholes2")])
    assert [group.title for group in project.annotations.groups] == [blocks[1].title, f"{blocks[1].title} 2"]
    assert [project.node(each).options["level"] for each in ("Buffer2", "Buffer3")] == [1, 2]


def test_broken_files_are_listed_with_their_reason(blocks_folder, football):
    blocks_folder.mkdir(parents=True)
    (blocks_folder / "folder.aps").mkdir()
    for name, data in {"a": b"\xff\x00", "b": b"", "c": b"format = 9", "d": b"format = 1"}.items():
        (blocks_folder / f"{name}.aps").write_bytes(data)
    ap.save(football, blocks_folder / "whole.APS")
    football.program += "def ("
    ap.save(football, blocks_folder / "e.aps")
    *broken, whole = block_files.read_user_blocks()
    assert [(file.title, file.block, bool(file.error)) for file in broken] == [
        (n, None, True) for n in "abcde"
    ]
    project = ap.Project()
    whole.block.insert(project, (0, 0))
    ap.Simulation(project).run("test_features_recall_the_name")


@pytest.mark.parametrize("seed", range(20))
def test_random_groups_stay_nested_through_the_file_a_copy_and_the_layout(seed):
    chance, project = random.Random(seed), ap.Project()
    for number in range(12):
        project.add(f"B{number}", "buffer", at=(number, 0))
    for step in range(14):
        first = chance.randrange(len(project.nodes))
        keys = frozenset(node.key for node in project.nodes[first : first + chance.randint(1, 8)])
        project.set_annotations(project.annotations.with_annotation(Group(step + 1, f"g{step}", keys)))
        if step % 5 == 4:
            project.remove(chance.choice(ids(project)))
    groups = project.annotations.groups
    assert all(a.members & b.members in (frozenset(), a.members, b.members) for a in groups for b in groups)
    assert len(set(grouped_layout(project, ids(project)).values())) == len(project.nodes)
    other = ap.Project()
    copy(project, ids(project), other)
    for same in (other, loads(dumps(project), "saved")):
        assert [(each.title, each.members) for each in same.annotations.outermost_first()] == [
            (each.title, each.members) for each in project.annotations.outermost_first()
        ]


def projects_with_different_tables(program):
    source, target = ap.Project(program=program), ap.Project()
    source.add("Coder", "coder")
    source.set_table("animals", Table(("name",), (("cat",),)))
    target.set_table("animals", Table(("name",), (("hen",),)))
    return source, target


@pytest.mark.parametrize(
    "reading",
    [
        'return rows("animals")',
        "return rows(table='animals')",
        "return rows(default)",
        "return rows(TABLES['animals'])",
        'return load("animals")',
        "return rows(chosen())",
        'return [rows(each) for each in ["animals"]][0]',
        'for n, each in enumerate(["animals"]): return rows(each)',
        'return rows("animals" if label == "animals" else "plants")',
    ],
)
def test_a_pasted_table_is_renamed_where_it_is_read_and_labels_stay(reading):
    helper = "def load(label):\n    return rows(label)\n"
    source, target = projects_with_different_tables(f"""{helper}
TABLES = {{"animals": "animals"}}

def chosen():
    return "animals"

def read(default="animals", label="animals"):
    present(Coder, "animals", label)  # "animals"
    {reading}
""")
    target.program = helper
    copy(source, ["Coder"], target)
    sim = ap.Simulation(target)
    assert sim.run("read") == [{"name": "cat"}]
    assert 'label="animals"):\n    present(Coder, "animals", label)  # "animals"' in target.program


def test_a_pasted_classifier_keeps_its_data_when_the_table_is_renamed():
    source, target = projects_with_different_tables('def main():\n    train(Class, "animals", "animals")\n')
    for project in (source, target):
        project.add("Class", "classifier", data="animals")
    copy(source, ["Class"], target)
    assert [node.options["data"] for node in target.nodes] == ["animals", "animals 2"]
    assert 'train(Class1, "animals 2", "animals")' in target.program


def test_a_renamed_table_does_not_take_the_name_of_another_copied_table():
    source = ap.Project(program='def read():\n    reset(AF)\n    return rows("t"), rows("t 2")\n')
    source.add("AF", "associative")
    source.set_table("t", Table(("a",), (("1",),)))
    source.set_table("t 2", Table(("a",), (("2",),)))
    target = ap.Project()
    target.set_table("t", Table(("a",), (("3",),)))
    copy(source, ["AF"], target)
    assert ap.Simulation(target).run("read") == ap.Simulation(source).run("read")
    assert target.table("t").rows == (("3",),)
