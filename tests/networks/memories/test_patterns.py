import pytest

import apstudio as ap
from apstudio.networks.memories.pattern_table import read_patterns
from apstudio.networks.memories.patterns import layers_of

SIX = layers_of({"neurons": 6, "columns": 3})
FIRST, SECOND = [1, -1, 1, -1, 1, -1], [1, 1, 1, -1, -1, -1]


def with_patterns(neurons, **patterns):
    project = ap.Project()
    project.add("H", "hopfield", neurons=neurons, patterns=patterns)
    return project


@pytest.mark.parametrize("given", ["#.#\n.#.", "101010", "1 -1 1 -1 1 -1", FIRST, [[1, 0, 1], [0, 1, 0]]])
def test_a_pattern_is_text_or_numbers_and_survives_the_file(given, tmp_path):
    ap.save(with_patterns(6, **{"Я <b>": given}), tmp_path / "net.aps")
    assert ap.Simulation(ap.load(tmp_path / "net.aps")).pattern("H", "Я <b>").tolist() == FIRST


@pytest.mark.parametrize(
    ("given", "cause"), [("#?#", "made of"), ([1, 2], "made of"), (None, "made of"), ("##\n#\n##", "Line 2")]
)
def test_a_bad_pattern_is_refused(given, cause):
    with pytest.raises(ap.Error, match=cause):
        with_patterns(6, bad=given)


def test_a_picture_is_scaled_to_a_new_size_and_a_bare_row_is_refused():
    scaled = ap.Simulation(with_patterns(16, corner="#.\n..")).pattern("H", "corner")
    assert (scaled > 0).nonzero()[0].tolist() == [0, 1, 4, 5]
    with pytest.raises(ap.Error, match="“row” has 4 values for a layer of 16"):
        ap.Simulation(with_patterns(16, row="#...")).tick()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("p,1,0,1,0,1,0\nq,1,1,1,0,0,0\n", ["p", "q"]),
        ("Образы\n\nимя;1;2;3;4;5;6\np;1;-1;1;-1;1;-1;\n\nq;1,0;1;1;−1;-1;-1;\n", ["p", "q"]),
        ("1,1,0,1,0,1,0\n0,1,1,1,0,0,0\n", ["1", "0"]),
        ("name,bits\np,101010\nq,111000\n", ["p", "q"]),
        ("1 0 1 0 1 0\n1 1 1 0 0 0\n", ["set", "set"]),
        ("1,0,1\n0,1,0\n\n1,1,1\n0,0,0\n", ["set", "set"]),
        ("#.#\n.#.\n###\n...\n", ["set", "set"]),
    ],
)
def test_tables_as_people_save_them(text, names, tmp_path):
    (tmp_path / "set.csv").write_text(text, encoding="utf-8")
    found = [(name, signs.tolist()) for name, signs in read_patterns(tmp_path / "set.csv", SIX)]
    assert found == list(zip(names, [FIRST, SECOND], strict=True))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("p,1,0,7,0,1,0\nq,1,1,1,0,0,0\n", "row 1.*“7”"),
        ("p,1,0,1,0,1,0\nq,1,1,1,0\n", "row 2.*4 values.*6 neurons"),
        ("name,colour\nrose,red\n", "No pattern"),
    ],
)
def test_a_bad_table_is_refused_with_the_place(text, cause, tmp_path):
    (tmp_path / "set.csv").write_text(text, encoding="utf-8")
    with pytest.raises(ap.FileError, match=cause):
        read_patterns(tmp_path / "set.csv", SIX)
