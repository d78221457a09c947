"""The Tests panel, which runs the project's tests in the background and replays failures."""

from functools import partial
from time import perf_counter

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from apstudio import theme
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import (
    BackgroundTasks,
    Command,
    CommandRegistry,
    Document,
    LiveRun,
    Navigator,
    Notifier,
)
from apstudio.i18n import N_, _
from apstudio.model.changes import Change, SettingChange, alters_live_values, restarts_history
from apstudio.model.source_lines import procedure_headers
from apstudio.panels.debugger.recorder import MAKE_TEST
from apstudio.simulation.testing import Suite, Verdict, is_test
from apstudio.style import icon, named, plain_label
from apstudio.text_utils import truncate
from apstudio.widgets import ButtonBar, create_flat_tree, severity_icon, show_text, stack_vertically

RUN_TESTS = Command(
    "debug.tests",
    N_("Run &tests"),
    N_("Run the project's tests, each on a new run of its own, or stop them."),
    "flask-outline",
    ("Shift+F7",),
    3,
)
# Tests run in time slices, so stopping them or closing the window waits for one slice at most.
_TIME_SLICE_SECONDS = 0.25
_MAX_ERROR_LENGTH = 300


class ProjectTestRunner(QObject):
    changed = Signal()

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        navigator: Navigator,
        notifier: Notifier,
        control: RunCommands,
    ) -> None:
        super().__init__()
        self._document, self._run, self._tasks, self._navigator = document, run, tasks, navigator
        self._notifier, self._control = notifier, control
        self.verdicts: dict[str, Verdict] = {}
        self.outdated = False
        """Whether the project was edited, in a way that can affect a run, after the tests began."""
        self.suite: Suite | None = None
        self._action = commands.add(RUN_TESTS, self._run_or_stop)
        document.opened.connect(self._on_project_opened)

    def open_failure(self, verdict: Verdict) -> None:
        """Rerun the failed test in the window at full speed, up to the point where it fails."""
        control = self._control

        def run_test() -> None:
            self._run.pending_actions.clear()
            self._run.run_to_end()

        control.when_paused(partial(control.prepare, verdict.test, run_test))

    def _on_project_opened(self) -> None:
        self._document.project.listeners.append(self._on_change)
        self.verdicts, self.outdated = {}, False
        self._set_suite(None)

    def _on_change(self, change: Change) -> None:
        is_typing = isinstance(change, SettingChange) and change.name == "program"
        self.outdated |= is_typing or restarts_history(change) or alters_live_values(change)

    def _run_or_stop(self) -> None:
        self._navigator.panel_requested.emit("tests")
        if self.suite:
            self._set_suite(None)
        else:
            self._document.when_checked(self._start)

    def _start(self) -> None:
        document = self._document
        if document.has_errors:
            self._notifier.status.emit(_("The project has errors, so its tests cannot run. See Problems."))
            self._navigator.panel_requested.emit("problems")
            return
        suite = Suite(document.project)
        self.verdicts, self.outdated = {}, False
        self._set_suite(suite)
        # This empty query returns only once the kernels are compiled, and then the tests start.
        self._run.ask("tests", lambda _run: [], partial(self._run_next_slice, suite), self._on_error)

    def _run_next_slice(self, suite: Suite, verdicts: list[Verdict]) -> None:
        if suite is not self.suite:
            return
        self.verdicts |= {verdict.test: verdict for verdict in verdicts}
        if suite.current is None:
            self._set_suite(None)
            return
        self.changed.emit()
        self._tasks.compute(
            "tests",
            lambda: list(suite.verdicts(perf_counter() + _TIME_SLICE_SECONDS)),
            partial(self._run_next_slice, suite),
            self._on_error,
        )

    def _on_error(self, reason: str) -> None:
        self._notifier.status.emit(reason)
        self._set_suite(None)

    def _set_suite(self, suite: Suite | None) -> None:
        self.suite = suite
        self._action.setText(_("Stop the &tests") if suite else _(RUN_TESTS.title))
        self._action.setIcon(icon("stop" if suite else RUN_TESTS.icon))
        self.changed.emit()


class TestsPanel(QWidget):
    def __init__(
        self, document: Document, commands: CommandRegistry, navigator: Navigator, testing: ProjectTestRunner
    ) -> None:
        super().__init__()
        self._document, self._navigator = document, navigator
        self._tests = testing
        self._names: list[str] = []
        bar = ButtonBar()
        bar.add(commands[RUN_TESTS.id], caption=True)
        help_text = _("Run the test in the window, up to the clock at which it fails.")
        self._open = bar.add_button(
            "open_failure", "bug-outline", _("Open the failure"), self._on_activated, help_text
        )
        bar.add(commands[MAKE_TEST.id])
        self._list = create_flat_tree("test_list", 2)
        self._list.setHeaderHidden(True)
        self._list.header().setStretchLastSection(False)
        self._list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._error_label = plain_label(role="refusal", wrap=True)
        self._summary = named(plain_label(role="help", wrap=True), "summary")
        for label in (self._error_label, self._summary):
            label.setContentsMargins(6, 2, 6, 2)
        stack_vertically(self, bar, self._list, self._error_label, self._summary, filling=self._list)
        self.setFocusProxy(self._list)
        self._list.itemActivated.connect(self._on_activated)
        self._list.currentItemChanged.connect(self._update_error_label)
        self._tests.changed.connect(self._refresh)
        document.problems_changed.connect(self._update_from_program)
        self._update_from_program()

    def _update_from_program(self) -> None:
        names = list(filter(is_test, procedure_headers(self._document.project.program)))
        half_typed = not names and any(problem.line is not None for problem in self._document.problems)
        if names != self._names and not half_typed:
            self._names = names
            self._list.clear()
            self._list.addTopLevelItems([QTreeWidgetItem([name]) for name in names])
        self._refresh()

    def _refresh(self) -> None:
        testing, colours = self._tests, theme.current()
        for row, name in enumerate(self._names):
            item, verdict = self._list.topLevelItem(row), testing.verdicts.get(name)
            assert item is not None
            if verdict is None:
                running = testing.suite is not None and testing.suite.current == name
                sign, text = (icon("timer-sand"), _("running…")) if running else (icon("circle-outline"), "")
            elif verdict.error:
                sign, text = severity_icon("error"), _("failed at clock {clock:,}")
                if self._selected_failure is None:
                    self._list.setCurrentItem(item)
            else:
                sign, text = icon("check-circle", colours.series[2]), _("passed")
            item.setIcon(0, sign)
            item.setText(1, text.format(clock=verdict and verdict.clock))
        self._summary.setText(self._summary_text())
        self._update_error_label()

    def _summary_text(self) -> str:
        verdicts = self._tests.verdicts.values()
        failed = sum(verdict.error is not None for verdict in verdicts)
        if not self._names:
            return _("No tests yet. A test is a procedure whose name starts with test_.")
        if not verdicts:
            return _("Each test gets a new run. The one in the window is left alone.")
        if self._tests.outdated:
            text = _("Before your last edits: {passed} passed, {failed} failed, of {total}.")
        else:
            text = _("{passed} passed, {failed} failed, of {total}.")
        return text.format(passed=len(verdicts) - failed, failed=failed, total=len(self._names))

    @property
    def _selected_failure(self) -> Verdict | None:
        item = self._list.currentItem()
        verdict = self._tests.verdicts.get(item.text(0)) if item else None
        return verdict if verdict and verdict.error else None

    def _update_error_label(self) -> None:
        failure = self._selected_failure
        self._open.setEnabled(failure is not None)
        show_text(self._error_label, truncate(str(failure.error), _MAX_ERROR_LENGTH) if failure else "")

    def _on_activated(self) -> None:
        item, headers = self._list.currentItem(), procedure_headers(self._document.project.program)
        if failure := self._selected_failure:
            self._tests.open_failure(failure)
        elif item and item.text(0) in headers:
            self._navigator.go_to_line(headers[item.text(0)].line)
