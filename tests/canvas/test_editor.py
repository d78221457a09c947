import pytest

from apstudio.canvas.editing.editor import Editor
from apstudio.errors import ModelError
from apstudio.formats.projects.project_toml import dumps
from apstudio.model.project import Project


@pytest.fixture
def editor(qapp):
    project = Project(program="def main():\n    reset(AF)\n")
    project.add("AF", "associative")
    project.link("AF", "AF")
    return Editor(project)


def test_an_edit_is_one_step_that_undoes_and_redoes(editor):
    project, seen = editor.diagram, []
    editor.edited.connect(lambda: seen.append(dumps(project)))
    first = dumps(project)
    with editor.edit("Rename"):
        project.rename("AF", "Memory")
        with editor.edit("Inner"):
            project.add("BF", "buffer")
    last = dumps(project)
    editor.undo_stack.undo()
    editor.undo_stack.redo()
    assert seen == [last, first, last]
    assert editor.undo_stack.count() == 1


def test_an_error_a_veto_or_no_change_leaves_nothing(editor):
    project, first = editor.diagram, dumps(editor.diagram)
    with pytest.raises(ModelError), editor.edit("Add"):
        [project.add(name, "buffer") for name in ("BF", "AF")]
    with editor.edit("Nothing"):
        project.edit("AF", label="")
    editor.guard = lambda changes: "AF" in project
    with editor.edit("Delete"):
        project.remove("AF")
    assert dumps(project) == first
    assert editor.undo_stack.count() == 0


def test_edits_with_one_key_join_but_not_across_a_save(editor):
    project, stack, edits = editor.diagram, editor.undo_stack, []
    editor.edited.connect(lambda: edits.append(project.title))
    for title in ("a", "ab", "abc", "abcd"):
        with editor.edit("Type", merge="title"):
            project.title = title
        if title == "ab":
            stack.setClean()
    assert not stack.isClean()
    stack.undo()
    stack.undo()
    assert edits == ["a", "ab", "abc", "abcd", "ab", ""]


def test_typing_and_erasing_leaves_no_step_and_is_still_reported(editor):
    labels = []
    editor.edited.connect(lambda: labels.append(editor.diagram.node("AF").label))
    for label in ("a", ""):
        with editor.edit("Type", merge="label"):
            editor.diagram.edit("AF", label=label)
    assert labels == ["a", ""]
    assert editor.undo_stack.count() == 0
    assert editor.undo_stack.isClean()
