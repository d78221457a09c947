from PySide6.QtWidgets import QLabel, QLineEdit

import apstudio as ap

PROGRAM = """def main():
    idle(2)

def fail():
    idle()
    return 1 // (clock() - clock())

def forever():
    while True:
        idle()
"""


def test_the_hint_follows_a_procedure_from_its_start_to_its_end(with_program):
    user = with_program(PROGRAM)
    assert "Press Run to watch “main”" in user.hint
    user.press("run.step")
    assert "next clock of “main”" in user.hint
    user.press("run.run")
    assert "“main” has ended" in user.hint
    user.press("run.back")
    assert "next clock of “main”" in user.hint
    user.press("run.run")
    user.choose("fail", "procedure")
    assert "Press Run to watch “fail”" in user.hint
    user.press("run.run")
    assert "“fail” has ended" in user.hint
    user.commands["run.forget"].trigger()
    user.wait()
    assert "Press Run to watch “fail”" in user.hint
    user.choose("forever", "procedure")
    user.press("run.run", wait=False)
    user.qtbot.waitUntil(lambda: "“forever” is running" in user.hint)
    user.press("run.stop")
    assert "“forever” has ended" in user.hint


def test_the_hint_returns_to_the_operations_after_steps_by_hand(user, tmp_path):
    project = ap.Project(neurons=1024, assembly=32)
    for column, (name, kind) in enumerate(
        (("CU", "coder"), ("AF1", "associative"), ("BF", "buffer"), ("AF2", "associative"))
    ):
        project.add(name, kind, at=(260 * column, 0))
    for source, target in (("CU", "AF1"), ("AF1", "BF"), ("BF", "AF2")):
        project.link(source, target)
    ap.save(project, tmp_path / "levels.aps")
    user.open(tmp_path / "levels.aps")
    user.teach()
    user.select("AF2")
    user.type(user.find(QLineEdit, "operations", "name"), "apple")
    user.type(user.find(QLineEdit, "operations", "parts"), "round, red\n")
    user.wait()
    assert "Teach more in Operations" in user.hint


def test_a_map_is_called_by_its_label(user, tmp_path):
    project = ap.Project()
    project.add("Officials_Traders", "map", label="Officials − Traders")
    project.add("Other", "map")
    ap.save(project, tmp_path / "maps.aps")
    user.open(tmp_path / "maps.aps")
    assert "Double-click Officials − Traders" in user.hint
    user.document.enter_node("Officials_Traders")
    assert user.find(QLabel, "inside").text().startswith("Officials −")


def test_a_fields_tooltip_says_what_its_percentage_means(tiny):
    tiny.teach()
    lines = tiny.canvas.diagram_scene.node_item("AF").tooltip_lines()
    assert "100% of the neurons of “round” are active" in lines
