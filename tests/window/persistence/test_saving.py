import pytest

import apstudio as ap


def retitle(path):
    project = ap.load(path)
    project.title = "Theirs"
    ap.save(project, path)


def train(path):
    sim = ap.resume(path)
    sim.tick(ap.present("CU", "plum"))
    sim.tick(ap.learn("AF"))
    ap.save(sim, path)


def on_disk(path):
    return [each.read_bytes() for each in sorted(path.parent.glob(f"{path.stem}.*"))]


@pytest.mark.parametrize(("change", "named"), [(retitle, "“tiny.aps”"), (train, "“tiny.apstate”")])
def test_a_change_on_disk_is_overwritten_only_on_request(tiny, tiny_path, change, named):
    tiny.press("file.save")
    tiny.enter("title", "Mine")
    change(tiny_path)
    theirs = on_disk(tiny_path)
    tiny.answers = ["Save", "Cancel"]
    tiny.keys("Ctrl+Q")
    assert f"has written {named}." in tiny.asked[-1]
    assert (on_disk(tiny_path), tiny.window.isVisible()) == (theirs, True)
    tiny.answers = ["Discard"]
    tiny.press("file.save")
    tiny.press("file.save")
    assert (ap.load(tiny_path).title, ap.resume(tiny_path).clock) == ("Mine", 0)


def test_both_versions_can_be_kept(tiny, tiny_path, other_path):
    tiny.enter("title", "Mine")
    retitle(tiny_path)
    tiny.answers = ["Save", other_path]
    tiny.press("file.save")
    assert (ap.load(tiny_path).title, ap.load(other_path).title) == ("Theirs", "Mine")


def test_a_state_file_alone_is_not_overwritten_unasked(tiny, other_path):
    other_path.with_suffix(".apstate").write_text("precious")
    tiny.answers = [other_path, "Cancel"]
    tiny.keys("Ctrl+Shift+S")
    tiny.wait()
    assert other_path.with_suffix(".apstate").read_text() == "precious"


def test_a_program_with_errors_saves_and_opens_with_the_learning(tiny, tiny_path):
    tiny.teach()
    tiny.keys("Ctrl+3")
    tiny.type(tiny.editor, "def main(:'''")
    typed = tiny.editor.toPlainText()
    tiny.press("file.save")
    tiny.keys("Ctrl+N")
    tiny.open(tiny_path)
    assert (tiny.editor.toPlainText(), tiny.run.snapshot.learned) == (typed, {"AF"})
    assert [problem.line for problem in tiny.document.problems if problem.severity == "error"] == [1]


def test_an_unknown_key_is_reported(user, tiny_path):
    tiny_path.write_text(tiny_path.read_text().replace('kind = "buffer"', 'kind = "buffer"\nlevle = 2'))
    user.answers = ["Ok"]
    user.open(tiny_path)
    assert "[nodes.BF]: The key “levle” is unknown. Did you mean “level”?" in user.asked[-1]
