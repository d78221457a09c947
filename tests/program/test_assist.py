import pytest

import apstudio as ap
from apstudio.model.debugging import remap_lines
from apstudio.program.breakpoints import breakpoint_line
from apstudio.program.completion import complete
from apstudio.program.link_usage import links_by_line


@pytest.fixture
def football(football_path):
    return ap.load(football_path)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("norma", ["normalize"]),
        ("normalize(", ["Buffer"]),
        ("present(n", ["NameCoder"]),
        ("inhibit(", ["Buffer"]),
        ("send(Objects, ", ["Features", "Names"]),
        ('present(FeatureCoder, "r', ["round", "rubber inside", "rugby ball", "rusty"]),
        ("x = 'leather o", ["leather outside"]),
        ("'КРУ", ["круглый"]),
        ("recog", ["recognize"]),
        ("THI", ["THINGS"]),
        ("found.app", ["append"]),
        ("# norma", []),
        ('"""norma', []),
        ('"round"', []),
        ("def norma", []),
        ("for norma", []),
    ],
)
def test_completion_suits_the_place(football, typed, offered):
    text = f"{football.program}\n    {typed}"
    offer = complete(football, text + "\n", len(text), ["rusty", "круглый", 'r"x'])
    assert [choice.text for choice in offer.choices] == offered


def test_a_line_knows_its_links(football):
    lines, found = [line.strip() for line in football.program.split("\n")], links_by_line(football)

    def links(line):
        serials = found[lines.index(line) + 1]
        return sorted(
            (link.source, link.target, link.effect) for link in map(football.link_by_serial, serials)
        )

    assert links("inhibit(Buffer, Objects)") == [("Buffer", "Objects", "inhibit")]
    assert links("present(NameCoder, name)") == [("NameCoder", "Names", "excite")]
    assert [target for _source, target, _effect in links("send(Objects, field)")] == ["Features", "Names"]
    assert links("normalize(Buffer)") == []


def test_a_run_pauses_at_statements():
    text = 'def main():\n    """Help."""\n\n    x = [\n        1]\n    if x:\n        idle()\n# end\n'
    assert [breakpoint_line(text, line) for line in range(1, 9)] == [4, 4, 4, 4, 4, 6, 7, None]


@pytest.mark.parametrize(
    ("new", "lines"),
    [
        ("\n\na\nb\nc\nd", {4, 6}),
        ("a\nb\n\nc\nd", {2, 5}),
        ("a\nbee\nc\nd", {2, 4}),
        ("a\nc\nd", {3}),
        ("ab\nc\nd", {1, 3}),
        ("if x:\n  a\n  b\n  c\n  d\ne", {3, 5}),
        ("A\nnew\nb\nC\nd\nmore", {3, 5}),
    ],
)
def test_lines_are_followed_through_an_edit(new, lines):
    assert remap_lines("a\nb\nc\nd", new, {2, 4}) == lines


@pytest.mark.parametrize("half_typed", ["def x():\n    send(Features,", "def x(", "def x():", "x = 'a"])
def test_a_half_typed_line_leaves_the_links_of_the_others(football, half_typed):
    whole = links_by_line(football)
    football.program = text = f"{football.program}\n{half_typed}"
    assert links_by_line(football) == whole
    assert football.program == text


def test_breakpoints_follow_their_lines_through_an_edit_of_a_whole_long_program():
    old = "".join(f"reset(A)\nidle({number})\n" for number in range(5000))
    assert remap_lines(old, old.replace("A", "B"), {3, 5000, 9999}) == {3, 5000, 9999}
    assert remap_lines(old, f"# top\n{old}# end", {3, 5000}) == {4, 5001}
    assert remap_lines(old, "# top\n\n" + old.replace("idle(7)\n", "") + "# end", {16, 18}) == {19}
