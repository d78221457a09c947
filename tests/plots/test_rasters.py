from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import Qt

import apstudio as ap
from apstudio.plots.labels import row_height
from tests.plots.bands import band_rect, label_rect


def test_an_assembly_lights_its_own_band_at_its_own_clock(bench):
    bench.show("round")
    bench.show("oval")
    assert bench.ink("DF", "round", 1).min() > 0.95
    assert bench.ink("DF", "oval", 2).min() > 0.95
    assert bench.ink("DF", "round", 2).mean() < 0.15
    assert bench.ink("DF", None, 1).max() < 0.1


@pytest.mark.parametrize("height", [130, 900])
def test_a_band_half_lit_looks_half_lit(bench, height):
    bench.plots.resize(1400, height)
    bench.show("round")
    bench.show("round", part=0.5)
    assert bench.ink("DF", "round", 2).mean() == pytest.approx(0.5, abs=0.1)


def test_a_lone_spike_shows_among_a_whole_field_and_many_clocks(bench):
    bench.plots.resize(700, 130)
    bench.plots.toolbar.order.actions()[1].trigger()
    bench.plots.axis.choose_span(2000)
    bench.take(*[[]] * 300, [ap.force("DF", [8192])], *[[]] * 100)
    assert bench.plots.request.clocks <= bench.plots.lanes[0].plot.width()
    assert bench.labels() == ["whole field"]
    ink = bench.ink("DF", None, 301)
    assert np.flatnonzero(ink > 0.2) / len(ink) == pytest.approx([0.5], abs=0.03)
    assert bench.ink("DF", None, 300).max() < 0.1


def test_clocks_after_the_present_are_dimmed(bench):
    for _clock in range(3):
        bench.show("round")
    bench.runner.back(1)
    bench.settle()
    assert bench.ink("DF", "round", 2).mean() > 0.95
    assert 0.2 < bench.ink("DF", "round", 3).mean() < 0.6


@pytest.mark.parametrize("height", [120, 260, 420])
def test_only_as_many_bands_and_rows_are_asked_for_as_fit(bench, height):
    bench.plots.resize(1400, height)
    bench.take(*([ap.present("CU", f"name {number}")] for number in range(30)))
    lane = bench.plots.lanes[0]
    rects = [label_rect(bench.plots, "DF", band.name) for band in lane.bands]
    assert len(rects) > 3
    assert all(rect.height() >= row_height() for rect in rects)
    assert not any(upper.intersects(lower) for upper, lower in pairwise(rects))
    for band in lane.bands:
        assert len(band.spikes) <= band_rect(bench.plots, "DF", band.name, 30).height()
    assert all(upper.colour != lower.colour for upper, lower in pairwise(lane.margin.labels))


def test_football_shows_the_answer_in_one_colour_in_every_lane(open_bench, football_path):
    bench = open_bench(ap.load(football_path))
    bench.runner.start("main", clocks=None)
    bench.settle()
    assert bench.lanes() == ["Features", "Names", "Buffer", "Objects"]
    assert bench.plots.axis.first == 0
    assert not bench.plots.scroller.verticalScrollBar().isVisible()
    for node in ("Names", "Objects"):
        band = band_rect(bench.plots, node, "football", 0).united(
            band_rect(bench.plots, node, "football", 118)
        )
        assert (bench.pixels(band) == bench.colour("football")).all(axis=(0, 2)).any()


def test_a_curve_has_its_bands_colour_and_the_height_of_the_overlap(bench, pixels):
    bench.show("round")
    bench.show("round", part=0.5)
    colour = bench.colour("round")
    for order in (0, 1):
        bench.plots.toolbar.plot.actions()[2].trigger()
        bench.plots.toolbar.order.actions()[order].trigger()
        bench.settle()
        strip = bench.plots.lanes[1].plot
        for clock, overlap in enumerate((0, 1, 0.5)):
            rows = np.flatnonzero((pixels(strip)[:, strip.column(clock).center().x()] == colour).all(axis=1))
            assert 1 - rows.mean() / strip.height() == pytest.approx(overlap, abs=0.05)
    assert bench.labels(0) == ["whole field"]


def test_a_click_on_a_label_pins_it_until_the_next_click(bench, qtbot):
    def click():
        margin = bench.plots.lanes[0].margin
        place = margin.mapFrom(bench.plots, label_rect(bench.plots, "DF", "round").center())
        qtbot.mouseClick(margin, Qt.MouseButton.LeftButton, pos=place)
        bench.settle()

    bench.show("round")
    click()
    bench.take(*[[ap.present("CU", "oval")]] * 250)
    assert "round" in bench.labels()
    click()
    assert "round" not in bench.labels()


def test_a_typed_name_is_pinned_whatever_its_case(bench, qtbot):
    bench.show("Round")
    bench.take(*[[]] * 250)
    qtbot.keyClicks(bench.plots.toolbar.pin, " round ")
    qtbot.keyClick(bench.plots.toolbar.pin, Qt.Key.Key_Return)
    bench.settle()
    assert bench.labels() == ["Round", "the rest"]


def test_hovering_tells_the_clock_the_assembly_and_the_overlap_as_plain_text(bench, qtbot):
    bench.show("<b>x</b>")
    bench.show("<b>x</b>", part=0.5)
    viewport = bench.plots.lanes[0].plot.viewport()
    qtbot.mouseMove(
        viewport, viewport.mapFrom(bench.plots, band_rect(bench.plots, "DF", "<b>x</b>", 2).center())
    )
    reading = bench.plots.toolbar.hover_label
    qtbot.waitUntil(lambda: reading.text() == "Clock 2 · DF · <b>x</b>: overlap 0.50, 64 of 128 neurons")
    assert reading.textFormat() == Qt.TextFormat.PlainText


def test_frames_reuse_their_items_and_hidden_plots_wait(bench):
    bench.show("round")
    lane = bench.plots.lanes[0]
    items, bands = lane.plot.items(), lane.bands
    bench.plots.hide()
    bench.show("oval")
    assert lane.bands is bands
    bench.plots.show()
    assert bench.ink("DF", "oval", 2).min() > 0.95
    assert lane.plot.items() == items
