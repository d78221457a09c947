"""The themes' colours, measured: WCAG contrast, and differences as colour-blind users see them."""

from itertools import combinations

import numpy as np
import pytest

from apstudio.plots.activity.colours import AssemblyColours
from apstudio.theme import DARK, LIGHT, override

# The simulation of Machado, Oliveira and Fernandes (2009) at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])

themes = pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
visions = pytest.mark.parametrize("vision", VISIONS)


def linear(colour):
    shares = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def contrast(one, other):
    darker, lighter = sorted(TO_XYZ[1] @ linear(colour) + 0.05 for colour in (one, other))
    return lighter / darker


def lab(colour, vision):
    xyz = TO_XYZ @ np.clip(VISIONS[vision] @ linear(colour), 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def least_difference(colours, vision):
    """In CIELAB units, of which about 2 are just noticeable."""
    return min(np.linalg.norm(a - b) for a, b in combinations([lab(each, vision) for each in colours], 2))


def test_the_measures_know_black_from_white_and_confuse_red_with_green():
    assert contrast("#000000", "#ffffff") == pytest.approx(21)
    red_and_green = ["#c04040", "#608030"]
    assert (
        least_difference(red_and_green, "deuteranopia") < 15 < least_difference(red_and_green, "normal") / 4
    )


@themes
def test_text_can_be_read_on_every_ground(theme):
    for ink in (theme.text, theme.faint_text, theme.accent, theme.error, theme.warning, theme.inhibition):
        for ground in (theme.background, theme.surface, theme.running_line):
            assert contrast(ink, ground) >= 4.5, (ink, ground)


@themes
def test_lines_and_marks_stand_out(theme):
    for ink in (theme.outline, theme.excitation, *theme.series):
        for ground in (theme.background, theme.surface):
            assert contrast(ink, ground) >= 3, (ink, ground)


@themes
def test_assemblies_stand_out_however_many_there_are(theme):
    names, colours = [f"name {number}" for number in range(60)], AssemblyColours()
    with override(theme):
        colours.assign([names])
        inks = {colours.of(name) for name in names}
    assert len(inks) == len(names)
    assert min(contrast(ink, ground) for ink in inks for ground in (theme.background, theme.surface)) >= 3


@themes
@visions
def test_colours_with_different_meanings_differ(theme, vision):
    assert least_difference(theme.series, vision) >= 15
    assert least_difference([theme.excitation, theme.inhibition, theme.outline], vision) >= 15
    assert least_difference([theme.excitation, theme.accent], vision) >= 30
    assert least_difference([theme.error, theme.warning, theme.text], vision) >= 15


def test_a_colour_has_one_role_so_that_its_counterpart_is_known():
    colours = LIGHT.colours + DARK.colours
    assert len(set(colours)) == len(colours)
