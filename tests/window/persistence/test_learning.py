"""Nothing that was taught vanishes without a question or a copy."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import apstudio as ap
from apstudio.app import dialogs
from apstudio.formats.projects import state_file, storage
from apstudio.formats.projects.recovery_copy import RecoveryCopy, RecoveryOrigin


def labels_in(state):
    return {label for node in state.nodes for label in node.labels}


def teach(user, label, field="AF"):
    user.run.step_by_hand([ap.force(field, range(8))], [ap.learn(field, label=label)])
    user.wait()


def undo(user, *answers, keys="Ctrl+Z"):
    user.answers = list(answers)
    user.canvas.setFocus()
    user.keys(keys)
    return user.wait()


@pytest.mark.parametrize(("option", "text"), [("seed", "2"), ("neurons", "2048"), ("assembly", "16")])
def test_a_save_after_an_edit_keeps_the_displaced_learning_and_says_so(tiny, tiny_path, option, text):
    tiny.teach()
    tiny.press("file.save")
    tiny.open(tiny_path)
    tiny.enter(option, text)
    assert tiny.press("file.save").learned == set()
    assert "tiny.old-1.apstate" in tiny.output
    tiny.open(tiny_path.with_name("tiny.old-1.aps"))
    assert tiny.wait().learned == {"AF"}


def test_undo_brings_back_any_number_of_trained_fields(user, tmp_path):
    project, fields = ap.Project(neurons=64, assembly=4), {f"F{number}" for number in range(20)}
    for field in fields:
        project.add(field, "associative")
    sim = ap.Simulation(project)
    for field in fields:
        sim.store(field, [[1, 2, 3, 4]])
    ap.save(sim, tmp_path / "many.aps")
    user.open(tmp_path / "many.aps")
    user.canvas.setFocus()
    user.keys("Ctrl+A")
    user.keys("Del")
    assert user.wait().learned == set()
    assert (undo(user).learned, user.run.unsaved_work) == (fields, False)


def test_learning_that_one_run_would_not_repeat_is_not_dropped_without_a_question(with_program):
    program = 'def main():\n    present(CU, "{0}")\n    learn(AF, label="{0}")\n'
    user = with_program(program.format("apple"))
    user.press("run.run")
    user.press("run.run")
    assert user.press("run.forget").learned == set()
    user.press("run.run")
    user.editor.replace_text(program.format("pear"))
    user.press("run.run")
    user.answers = ["Cancel", "Cancel"]
    assert user.press("run.forget").learned == {"AF"}
    user.enter("seed", "2")
    assert (user.wait().learned, len(user.asked)) == ({"AF"}, 2)


def test_undo_and_redo_ask_before_they_drop_teaching_that_is_stepped_back(tiny):
    with tiny.document.editor.edit("Add"):
        tiny.document.project.add("Extra", "buffer")
    for keys, has_extra in (("Ctrl+Z", True), ("Ctrl+Y", False)):
        clock = tiny.teach().clock
        tiny.press("run.back")
        assert (undo(tiny, "Cancel", keys=keys).latest, "Extra" in tiny.document.project) == (
            clock,
            has_extra,
        )
        assert undo(tiny, "Discard", keys=keys).latest == clock - 1
        assert ("Extra" in tiny.document.project) != has_extra


@pytest.mark.parametrize("by_hand", [True, False])
def test_the_recovery_copy_holds_teaching_that_is_stepped_back(with_program, start, store, qtbot, by_hand):
    user = with_program('def main():\n    present(CU, "a")\n    learn(AF, label="late")\n')
    if by_hand:
        teach(user, "late")
    else:
        user.run.start("main", (), {}, None)
        user.wait()
    assert user.press("run.back").learned == set()
    start()
    qtbot.waitUntil(lambda: any(copy.has_state for copy in RecoveryCopy.find_all(store)))
    assert labels_in(storage.load_state(RecoveryCopy.find_all(store)[0].design)) == {"late"}
    assert user.wait().learned == set()


def test_an_edit_asks_before_it_displaces_what_was_taught_through_arguments(with_program):
    user = with_program("def teach(name):\n    present(CU, name)\n    learn(AF)\n")
    user.run.start("teach", ("typed once",), {}, None)
    user.wait()
    user.answers = ["Cancel"]
    user.enter("seed", "2")
    assert (user.document.project.seed, user.wait().learned) == (1, {"AF"})


def test_back_over_a_clock_that_taught_nothing_leaves_the_project_saved(tiny, tiny_path):
    tiny.teach()
    tiny.pick("CU", "red")
    tiny.press("run.step")
    tiny.press("file.save")
    tiny.press("run.back")
    assert not tiny.run.unsaved_work
    tiny.press("file.save")
    assert not list(tiny_path.parent.glob("*.old-*"))
    tiny.press("run.back")
    assert tiny.run.unsaved_work
    tiny.run.advance(1)
    tiny.wait()
    assert not tiny.run.unsaved_work


def test_no_sequence_of_commands_loses_a_lesson(user, tmp_path, monkeypatch):
    window, files, numbers = user.window, user.window.files, count()

    class Work(RuleBasedStateMachine):
        """Each lesson has a label of its own, by which it is found in the run and in the files."""

        def __init__(self):
            super().__init__()
            self.path = tmp_path / str(next(numbers)) / "work.aps"
            self.path.parent.mkdir()
            project = ap.Project(neurons=64, assembly=8)
            for field in "AB":
                project.add(field, "associative")
            ap.save(project, self.path)
            self.taught, self.saved = set(), set()
            self.agrees = self.agreed = False
            monkeypatch.setattr(dialogs, "confirm_loss", self.answer)
            monkeypatch.setattr(dialogs, "ask_to_save", lambda *_: dialogs.Button.Discard)
            user.open(self.path)
            # From the first step there is saved learning, an edit to undo and unsaved learning.
            self.teach("A", agrees=False)
            self.save()
            self.edit("C", agrees=False)
            self.teach("B", agrees=False)

        def answer(self, *_):
            self.agreed = self.agrees
            return self.agrees

        def labels_on_disk(self, pattern="*.apstate"):
            return set().union(*(labels_in(state_file.read_state(f)) for f in self.path.parent.glob(pattern)))

        @rule(field=st.sampled_from("AB"), agrees=st.booleans())
        def teach(self, field, agrees):
            self.agrees = agrees
            if field in window.document.project and window.run.confirm_dropping_future():
                self.taught.add(label := f"lesson {next(numbers)}")
                teach(user, label, field)

        @rule(what=st.sampled_from(["seed", "neurons", "A", "B", "C"]), agrees=st.booleans())
        def edit(self, what, agrees):
            self.agrees, project = agrees, window.document.project
            with window.document.editor.edit("Edit"):
                if what in ("seed", "neurons"):
                    project.configure(**{what: getattr(project, what) ^ 128})
                elif what in project:
                    project.remove(what)
                else:
                    project.add(what, "associative")

        @rule(command=st.sampled_from(["undo", "redo"]), agrees=st.booleans())
        def undo_or_redo(self, command, agrees):
            self.agrees = agrees
            window.commands[f"edit.{command}"].trigger()

        @rule(clocks=st.sampled_from([1, 2, 3, -2]))
        def back(self, clocks):
            window.run.back(clocks)

        @rule()
        def save(self):
            before, old_files = self.labels_on_disk("work.apstate"), set(self.path.parent.glob("*.old-*"))
            files.save()
            user.wait()
            dropped = before - self.labels_on_disk("work.apstate")
            assert bool(dropped) == (set(self.path.parent.glob("*.old-*")) != old_files)
            self.saved |= self.labels_on_disk()

        @rule()
        def reopen(self):
            self.agreed = window.run.unsaved_work
            user.open(self.path)

        @rule()
        def crash_and_recover(self):
            if window.run.unsaved_work:
                copy, origin = (
                    RecoveryCopy.create(tmp_path / "copies"),
                    RecoveryOrigin("work", str(self.path), files.stamp),
                )
                copy.write_design(window.document.project, origin)
                if window.run.unsaved_learning:
                    window.run.query_state(copy.write_state).result()
                files.restore(ap.load(copy.design), origin, copy.design if copy.has_state else None)

        @invariant()
        def every_lesson_is_somewhere(self):
            user.wait()
            on_disk, in_run = self.labels_on_disk(), window.run.query_state(labels_in).result()
            if self.agreed:
                self.taught, self.agreed = self.taught & (in_run | on_disk), False
            assert self.saved <= on_disk
            assert self.taught <= in_run | on_disk
            assert self.taught <= on_disk or window.run.unsaved_work

    run_state_machine_as_test(Work, settings=settings(max_examples=25, stateful_step_count=30))
