from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage

import apstudio as ap
from apstudio.canvas.figure import DiagramFigure, save_figure
from apstudio.cli import main
from apstudio.formats.animation import write_animation

FOOTBALL = Path(__file__).parents[3] / "projects" / "football.aps"


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_the_window_exports_a_figure(football, tmp_path, suffix):
    path = tmp_path / f"figure.{suffix}"
    football.answers = [path]
    football.keys("Ctrl+Shift+E")
    football.wait()
    assert {"svg": b"<?xml", "pdf": b"%PDF", "png": b"\x89PNG"}[suffix] in path.read_bytes()[:8]


def export(*words):
    with pytest.raises(SystemExit) as ending:
        main(["export", *map(str, words)])
    return ending.value.code


def test_the_command_exports_text_as_text_and_black_and_white(net_path, tmp_path, capsys):
    assert export(net_path, tmp_path / "net.svg", "--inside", "Net") == 0
    assert "<b>bread</b>" in "".join(ElementTree.parse(tmp_path / "net.svg").getroot().itertext())
    assert export(net_path, tmp_path / "net.PNG", "--inside", "Net", "--black-and-white") == 0
    assert QImage(str(tmp_path / "net.PNG")).allGray()
    assert export(net_path, tmp_path / "net.bmp") == export(net_path, tmp_path / "no" / "net.svg") == 2
    assert ".svg, .pdf or .png" in capsys.readouterr().err


@pytest.mark.parametrize("distance", [1_000, 20_000])
def test_a_png_prints_at_the_diagrams_size_even_with_fewer_dots(qapp, tmp_path, distance):
    project = ap.Project()
    project.add("A", "buffer", at=(0, 0))
    project.add("B", "buffer", at=(distance, 0))
    ap.save(project, tmp_path / "wide.aps")
    assert export(tmp_path / "wide.aps", tmp_path / "wide.png") == 0
    image = QImage(str(tmp_path / "wide.png"))
    inches = image.width() / image.dotsPerMeterX() / 0.0254
    assert distance < 96 * inches < distance + 250


def test_the_command_exports_a_clock_plots_and_frames(qapp, tmp_path, capsys):
    def texts(*options):
        assert export(FOOTBALL, tmp_path / "out.svg", *options) == 0
        return set(map(str.strip, ElementTree.parse(tmp_path / "out.svg").getroot().itertext()))

    assert "509" in texts("--run", "main") - texts("--clock", 1) - texts()
    plotted = texts("--show", "plots", "--lane", "Names", "--clock", "30:50")
    assert plotted & {"Names", "rugby ball", "briefcase", "Buffer"} == {"Names", "rugby ball"}
    assert export(FOOTBALL, tmp_path / "run.png", "--clock", "9:11") == 0
    frames = sorted(tmp_path.glob("*.png"))
    assert [path.name for path in frames] == ["run-0009.png", "run-0010.png", "run-0011.png"]
    assert len({path.read_bytes() for path in frames}) == 3
    for clock, reason in (("500", "to 118"), ("9:3", "20:60"), ("-1", "20:60"), ("1:3", ".gif")):
        assert export(FOOTBALL, tmp_path / "bad.svg", "--clock", clock) == 2
        assert reason in capsys.readouterr().err
    assert not (tmp_path / "bad.svg").exists()


def test_a_gif_plays_back_the_frames_that_it_was_given(tmp_path):
    first = np.random.default_rng(1).integers(0, 4, (31, 45, 3), np.uint8) * 80
    second = first.copy()
    second[5:20:3, 7:30:2] = (1, 2, 3)
    frames = [first, second, second, first]
    write_animation(tmp_path / "a.gif", frames, range(4), fps=5)
    with Image.open(tmp_path / "a.gif") as gif:
        assert (gif.info["duration"], gif.info["loop"]) == (200, 0)
        for number, frame in enumerate(frames):
            gif.seek(number)
            assert np.array_equal(gif.convert("RGB"), frame)


def test_the_windows_png_is_the_one_that_is_saved_at_once(football, tmp_path):
    football.answers = [tmp_path / "steps.png"]
    football.commands["file.figure"].trigger()
    football.wait()
    save_figure(DiagramFigure(football.document.project), tmp_path / "whole.png")
    steps, whole = (np.array(Image.open(tmp_path / name), int) for name in ("steps.png", "whole.png"))
    assert whole.shape[0] * whole.shape[1] > 1_000_000
    assert np.array_equal(steps, whole)


def test_closing_finishes_an_export(football, tmp_path):
    football.answers = [tmp_path / "late.png"]
    football.commands["file.figure"].trigger()
    football.window.shut_down()
    assert not QImage(str(tmp_path / "late.png")).isNull()
