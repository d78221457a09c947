import networkx as nx
import pytest

import apstudio as ap
from apstudio.formats.projects.project_toml import dumps
from apstudio.model.builtins import BUILTINS
from apstudio.model.elements import LINK_OPTIONS
from apstudio.model.kinds import KINDS
from apstudio.model.project import SETTINGS


@pytest.fixture
def project(football_path):
    return ap.load(football_path)


def test_the_structure_is_a_networkx_graph(project):
    assert isinstance(project.graph, nx.MultiDiGraph)
    assert project.graph.number_of_edges("Buffer", "Objects") == 2
    assert nx.has_path(project.graph, "NameCoder", "Features")


def test_the_graph_is_a_frozen_view_that_follows_edits(project):
    graph, links = project.graph, project.links
    for change in (graph.clear, graph.clear_edges, lambda: graph.remove_node("Buffer")):
        with pytest.raises(nx.NetworkXError, match="Frozen"):
            change()
    graph.copy().clear()
    assert project.links == links
    assert graph.number_of_edges() == len(links)

    node = project.add("Extra", "buffer")
    link = project.link("Buffer", "Extra")
    assert graph.nodes["Extra"]["node"] == node
    assert graph.edges["Buffer", "Extra", link.serial]["link"] == link


def test_undo_restores_the_order_of_nodes_and_links(project):
    nodes, links = project.nodes, project.links
    with project.transaction() as changes:
        project.rename(nodes[0].id, "Renamed")
        project.remove("Buffer")
    assert [node.key for node in project.nodes] == [node.key for node in nodes if node.id != "Buffer"]
    project.revert(changes)
    assert (project.nodes, project.links) == (nodes, links)


def test_links_from_a_coder_are_open_and_others_gated(project):
    assert project.link("NameCoder", "Buffer").open == "always"
    assert project.link("Buffer", "Buffer").open == "gated"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda p: p.link("Buffer", "NameCoder"), "Coder “NameCoder” takes no input"),
        (lambda p: p.link("Buffer", "Objects", shift=16384), "already a link"),
        (lambda p: p.link("Buffer", "Objcts"), "Did you mean “Objects”"),
        (lambda p: p.link("Buffer", "Names", effect="exite"), "Did you mean “excite”"),
        (lambda p: p.add("X", "asociative"), "Did you mean “associative”"),
        (lambda p: p.add("X", "buffer", colour=1), "no option “colour”"),
        (lambda p: p.add("X", "buffer", at=[0, float("nan")]), "two numbers"),
        (lambda p: p.add("Buffer", "buffer"), "already a node"),
        (lambda p: p.add("two words", "buffer"), "cannot be a node's ID"),
        (lambda p: p.rename("Buffer", "while"), "word of the program"),
        (lambda p: p.configure(assembly=20_000), "cannot be larger"),
        (lambda p: p.configure(neurons=True), "whole number"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(project, edit, message):
    before = dumps(project)
    with pytest.raises(ap.ModelError, match=message):
        edit(project)
    assert dumps(project) == before


def test_an_odd_field_with_a_crossed_link_cannot_run(project):
    link = project.link("Buffer", "Buffer", shift="cross")
    project.neurons = 4097
    assert [problem.link for problem in ap.validate(project) if problem.severity == "error"] == [link]
    with pytest.raises(ap.ModelError, match="even number of neurons"):
        ap.Simulation(project)


def test_reverting_edits_gives_back_the_same_file(project):
    before = dumps(project)
    with project.transaction() as changes:
        project.rename("Buffer", "Буфер")
        project.link("Буфер", "Буфер", shift=3)
        project.rename("Буфер", "Store")
        project.remove("Features")
        project.edit("Names", label="<b>", at=(1, 2))
        project.edit_link(project.links[0], open="gated")
        project.seed = 9
    assert "send(Store, Objects)" in project.program
    project.revert(changes)
    assert dumps(project) == before


def test_everything_declared_has_help():
    options = [option for kind in KINDS.values() for option in kind.options]
    for declared in (*KINDS.values(), *options, *LINK_OPTIONS, *SETTINGS, *BUILTINS.values()):
        assert declared.help.endswith("."), declared.name


def test_a_link_that_was_removed_is_refused_by_name(project):
    link = project.links[0]
    project.unlink(link)
    for edit in (project.unlink, project.edit_link, lambda gone: project.move_link(gone, *gone.ends)):
        with pytest.raises(ap.ModelError, match=f"no link {link.source}"):
            edit(link)
