"""The tutorial, with mouse events alone."""

from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from tests.canvas.hand import drag, drop_kind, port_point
from tests.plots.bands import band_colour, band_rect


def lit_share(user, clock):
    """How much ink the band `round` has at that clock: 0 is blank paper, 1 its full colour."""
    plots = user.window.docks["plots"]
    user.qtbot.wait(50)
    user.wait()
    picture, cell = plots.grab().toImage(), band_rect(plots, "AF1", "round", clock)
    assert cell.height() > 20
    full = 255 - QColor(band_colour(plots, "round")).red()
    pixels = [picture.pixelColor(cell.center().x(), y) for y in range(cell.top(), cell.bottom())]
    return sum(255 - pixel.red() for pixel in pixels) / len(pixels) / full


def recall(user):
    user.press("run.clear")
    assert "Pick a name" in user.hint
    user.pick("CU1", "round")
    assert "In part" in user.hint
    user.choose("In part", "CU1", "manner")
    assert "Press Step" in user.hint
    cued = user.press("run.step")
    assert "50% of “round”" in user.hint
    recalled = user.press("run.step")
    assert "recalled “round”" in user.hint
    assert [each.activity["AF1"].best_matches for each in (cued, recalled)] == [
        (("round", 0.5),),
        (("round", 1),),
    ]
    silent, part, whole = (lit_share(user, recalled.clock - back) for back in (2, 1, 0))
    assert silent < 0.1
    assert 0.35 < part < 0.7
    assert whole > 0.9


def test_from_an_empty_canvas_to_recall_and_again_after_reopening(user, tmp_path):
    palette, canvas = user.window.docks["palette"], user.canvas
    assert "Drag a Coder" in user.hint
    drop_kind(palette, "coder", canvas, QPoint(110, 120))
    assert "Associative field" in user.hint
    drop_kind(palette, "associative", canvas, QPoint(400, 120))
    assert "Draw a link" in user.hint
    drag(canvas, port_point(canvas, "CU1"), canvas.node_point("AF1"))
    assert "Buffer field" in user.hint
    user.pick("CU1", "round")
    assert "Press Teach" in user.hint
    user.press("run.teach")
    assert lit_share(user, user.press("run.step").clock) > 0.9
    assert "Clear activity" in user.hint
    recall(user)

    user.answers = [tmp_path / "first.aps"]
    user.press("file.save")
    user.window.commands["file.new"].trigger()
    assert user.wait().learned == frozenset()
    user.answers = [tmp_path / "first.aps"]
    assert user.press("file.open").learned == {"AF1"}
    recall(user)


def test_the_program_of_the_tutorial_recalls(with_program):
    tutorial = (Path(__file__).parents[2] / "docs" / "first-structure.md").read_text("utf-8")
    program = tutorial.split("```python\n")[1].split("```")[0]
    user = with_program(program.replace("CU1", "CU").replace("AF1", "AF"))
    assert user.press("run.run").activity["AF"].best_matches == (("round", 1),)
    assert user.output.startswith("round\n")
