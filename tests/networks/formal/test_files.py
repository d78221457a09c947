import csv
from xml.etree import ElementTree

import pytest

import apstudio as ap
from apstudio.networks import formal
from apstudio.networks.formal import Fibre, Net, Neuron, WordDiagram, fibres_from
from apstudio.networks.formal.diagrams.venn_geometry import ELLIPSES, venn_regions

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def load(tmp_path, net):
    path = tmp_path / "net.aps"
    path.write_text(f'format = 1\n[nodes.N]\nkind = "formal"\n[nodes.N.net]\n{net}\n', "utf-8")
    return formal.net_of(ap.load(path), "N")


def test_every_detail_is_saved(tmp_path, forbidden):
    odd = Net(["вход"], [Neuron("y", (-3, -1), 0.5, "tanh", 2, at=(1.5, 2))], [Fibre("вход", "y", 0)])
    for net in (forbidden, odd, Net()):
        project = ap.Project()
        project.add("N", "formal", net=net)
        ap.save(project, tmp_path / "net.aps")
        assert formal.net_of(ap.load(tmp_path / "net.aps"), "N") == net


def test_a_net_may_be_typed_briefly(tmp_path):
    typed = (
        'inputs = ["a"]\nneurons = [{name = "y", threshold = "-3..-1"}]\nfibres = [{from = "a", to = "y"}]'
    )
    assert load(tmp_path, typed) == Net(["a"], [Neuron("y", (-3, -1))], [Fibre("a", "y")])


@pytest.mark.parametrize(
    ("net", "reason"),
    [
        ('neurons = [{name = "y", treshold = 1}]', "Entry 1 of “neurons”.*Did you mean “threshold”"),
        ('neurons = [{name = "y", threshold = [4, 1]}]', "lower end first"),
        ('neurons = [{name = "y", at = 3}]', "two numbers"),
        ('neurons = ["y", "y"]', "two parts called"),
        ('neurons = "y"', "must be a list"),
        ("neurons = [3]", "needs a Neuron"),
        ('neurons = ["y"]\nfibres = [{from = "y"}]', "“to” is missing"),
        ('neurons = ["y"]\nfibres = [{from = "x", to = "y"}]', "nothing called “x”"),
        ('neurons = ["y"]\nfibres = [{from = "y", to = "y", weight = 0.5}]', "whole number"),
        ('neurons = ["y"]\nfibres = [{from = "y", to = "y", forbids = true}]', "ends on a junction"),
        ('inputs = ["a"]\noutputs = ["a"]', "shows a neuron"),
    ],
)
def test_a_faulty_net_is_refused_with_its_place(tmp_path, net, reason):
    with pytest.raises(ap.FileError, match=r"\[nodes.N\].*" + reason):
        load(tmp_path, net)


def test_csv_is_exact_and_marks_unreliable_words(three, tiered, tmp_path):
    formal.export(formal.probability_diagram(three), tmp_path / "y.CSV")
    rows = list(csv.reader((tmp_path / "y.CSV").read_text("utf-8-sig").splitlines()))
    assert rows[0][:4] == ["a1", "a2", "a3", "Probability of y"]
    assert rows[5:7] == [["1", "0", "0", "0.75", "3", "4", "no"], ["1", "0", "1", "1", "1", "1", "yes"]]
    assert formal.to_csv(formal.time_diagrams(tiered, time=2)).splitlines()[-1] == "1,1,-2,1"
    assert formal.to_csv(formal.state_cycles(tiered)).splitlines()[-1] == "1,1,t + 3,1,1 1 0 0 0 0 …"


def test_svg_is_a_venn_diagram_up_to_four_inputs_and_then_a_table(three):
    svg = formal.to_svg(formal.probability_diagram(three))
    assert (svg.count("<ellipse"), texts(svg).count("3/4*")) == (3, 1)
    wide = formal.threshold_diagram(Net(list("abcde"), ["y"], fibres_from("abcde", "y")))
    assert ("<ellipse" in formal.to_svg(wide), texts(formal.to_svg(wide)).count("4")) == (False, 5)
    with pytest.raises(ap.Error, match="at most 4"):
        formal.to_svg(wide, venn=True)
    assert "<b>&" in texts(formal.to_svg(WordDiagram("<b>&", (), (1,))))


@pytest.mark.parametrize("sets", [1, 2, 3, 4])
def test_each_word_is_written_inside_just_its_own_curves(sets):
    for number, region in enumerate(venn_regions(sets)):
        word = "".join(str(int(curve.contains(region.middle))) for curve in ELLIPSES[sets])
        assert (int(word, 2), region.clearance > 8) == (number, True)


@pytest.mark.parametrize(("name", "reason"), [("y.png", "csv or .svg"), ("missing/y.svg", "cannot be")])
def test_a_failed_export_says_why(three, tmp_path, name, reason):
    with pytest.raises(ap.FileError, match=reason):
        formal.export(formal.threshold_diagram(three), tmp_path / name)
