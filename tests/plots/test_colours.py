from hypothesis import given
from hypothesis import strategies as st

from apstudio.plots.activity.colours import AssemblyColours

lanes = st.lists(
    st.lists(st.sampled_from("abcdefghijklmnopqrstuvwxyz"), unique=True, max_size=16), max_size=3
)


@given(st.lists(lanes, max_size=6))
def test_the_bands_of_a_lane_differ_whatever_came_before(frames):
    colours = AssemblyColours()
    for frame in frames:
        colours.assign(frame)
        assert all(len({*map(colours.of, [*lane, None])}) == len(lane) + 1 for lane in frame)


def test_a_name_keeps_its_colour_as_others_come_and_go():
    colours = AssemblyColours()
    colours.assign([["round", "oval"]])
    before = colours.of("oval")
    colours.assign([["flat"]])
    colours.assign([["juicy", "oval"], ["oval", "flat"]])
    assert colours.of("oval") == before


def test_a_name_that_comes_back_gives_way_to_one_in_sight():
    colours = AssemblyColours()
    for number in range(20):
        colours.assign([[f"earlier {number}"]])
    colours.assign([["round"]])
    colours.assign([["oval"]])
    before = colours.of("oval")
    colours.assign([["round", "oval"]])
    assert colours.of("round") != colours.of("oval") == before


def test_a_dozen_names_never_change_colour():
    colours, names, first = AssemblyColours(), list("abcdefghijkl"), {}
    for name in names:
        colours.assign([[name]])
        first[name] = colours.of(name)
    colours.assign([names])
    assert {name: colours.of(name) for name in names} == first
