from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage

import apstudio as ap
from apstudio.cli import main


@pytest.mark.parametrize("suffix", ["svg", "pdf", "png"])
def test_the_window_exports_a_figure(football, tmp_path, suffix):
    path = tmp_path / f"figure.{suffix}"
    football.answers = [path]
    football.keys("Ctrl+Shift+E")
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
