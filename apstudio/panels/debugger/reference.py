"""Keeps a run as a reference, and after each edit shows the first clock at which the new run differs."""

import html
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtWidgets import QWidget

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
from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import N_, _
from apstudio.model.fields import has_assemblies
from apstudio.model.project import Project
from apstudio.networks.progress import Progress
from apstudio.plots.activity.node_lanes import RasterCell
from apstudio.simulation.reference import Departure, Reference
from apstudio.style import html_link
from apstudio.text_utils import join_names
from apstudio.widgets import ButtonBar, create_text_browser, stack_vertically

PANEL = "reference"
KEEP = Command(
    "debug.keep_reference",
    N_("&Keep this run as a reference"),
    N_("Keep this run. After each edit it is repeated, to find the first clock that differs."),
    "pin-outline",
    group=4,
)
SHOW = Command(
    "debug.show_departure",
    N_("Go to the &departure"),
    N_("Replace the run with the new one, at the first clock where it departs from the reference."),
    "source-branch",
    group=4,
)
DISCARD = Command(
    "debug.discard_reference",
    N_("Discard the re&ference"),
    N_("Stop comparing edits with the kept run."),
    "pin-off-outline",
    group=4,
)
_MAX_NAMED = 4


class ReferenceController(QObject):
    changed = Signal()

    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        control: RunCommands,
        tasks: BackgroundTasks,
        navigator: Navigator,
        notifier: Notifier,
    ) -> None:
        super().__init__()
        self._document, self._run, self._control = document, run, control
        self._navigator, self._notifier = navigator, notifier
        self.reference: Reference | None = None
        self.departure: Departure | None = None
        self.status = ""
        """The text to show while the new run has not been found to differ from the reference run."""
        self._comparison = LatestTask(self, tasks, document)
        commands.add(KEEP, lambda: control.when_paused(self._keep))
        self._show_action = commands.add(SHOW, lambda: control.when_paused(self._go_to_departure))
        self._discard_action = commands.add(DISCARD, self._discard)
        document.opened.connect(self._discard)
        document.problems_changed.connect(self._compare)
        self._discard()

    def _keep(self) -> None:
        def kept(reference: Reference) -> None:
            self.reference = reference
            self._compare()
            self._navigator.panel_requested.emit(PANEL)

        self._run.ask(KEEP.id, Reference, kept, self._notifier.status.emit)

    def _discard(self) -> None:
        self.reference = None
        self._comparison.cancel()
        self._show_status(_("Keep a run as a reference, then edit. The first clock that differs shows here."))

    def _show_status(self, status: str, departure: Departure | None = None) -> None:
        self.status, self.departure = status, departure
        self._show_action.setEnabled(departure is not None)
        self._discard_action.setEnabled(self.reference is not None)
        self.changed.emit()

    def _compare(self, then: Callable[[Departure], None] | None = None) -> None:
        if (reference := self.reference) is None:
            return
        self._comparison.cancel()
        if self._document.has_errors:
            self._show_status(_("The project has errors, so it cannot be compared. See Problems."))
            return

        def search(copy: Callable[[], Project], progress: Progress) -> Departure | None:
            for departure in reference.search(copy()):
                if departure:
                    return departure
                progress(0)
            return None

        def finish(departure: Departure | None) -> None:
            # The new run is dropped, because it holds synapses and a history of its own.
            summary = departure and replace(departure, run=None)
            self._show_status(_("The new run is the same at every clock."), summary)
            if departure and then:
                then(departure)
            elif departure:
                self._notifier.status.emit(departure.text)

        self._show_status(_("Comparing…"))
        work = partial(search, self._document.project.deferred_copy())
        self._comparison.start(work, finish, self._show_status)

    def _go_to_departure(self) -> None:
        def adopt(departure: Departure) -> None:
            self._control.reset_run_then(partial(self._show_run, departure))

        self._compare(adopt)

    def _show_run(self, departure: Departure) -> None:
        assert departure.run
        self._run.replace_run(departure.run)
        self._run.seek(departure.clock)
        if departure.node:
            self._run.when_idle(partial(self._mark, departure.node, departure.clock))

    def _mark(self, node: str, clock: int) -> None:
        if node in self._document.project:
            self._navigator.plot_requested.emit(node)
            if has_assemblies(self._document.project.node(node)):
                self._navigator.neuron_explained.emit(RasterCell(node, clock))


class ReferencePanel(QWidget):
    def __init__(
        self, controller: ReferenceController, commands: CommandRegistry, navigator: Navigator
    ) -> None:
        super().__init__()
        self._controller, self._navigator, self._show_action = controller, navigator, commands[SHOW.id]
        bar = ButtonBar()
        for command in (KEEP, SHOW, DISCARD):
            bar.add(commands[command.id])
        self.text = create_text_browser("departure")
        self.setFocusProxy(self.text)
        stack_vertically(self, bar, self.text, filling=self.text)
        self.text.anchorClicked.connect(self._on_link_clicked)
        controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        reference, departure = self._controller.reference, self._controller.departure
        result = _format(departure) if departure else html.escape(self._controller.status)
        summary = (
            f"<p style='margin-bottom: 4px'>{html.escape(_summarize(reference))}</p>" if reference else ""
        )
        self.text.setHtml(f"{summary}<div>{result}</div>")

    def _on_link_clicked(self, link: QUrl) -> None:
        if link.scheme() == "line":
            self._navigator.go_to_line(int(link.path()))
        else:
            self._show_action.trigger()


def _summarize(reference: Reference) -> str:
    steps = join_names(reference.procedures, _MAX_NAMED) or _("By hand")
    return _("Reference: {steps}, clocks {first}–{last}").format(
        steps=steps, first=reference.first, last=reference.last
    )


def _format(departure: Departure) -> str:
    links = [html_link("show:", _("Go to clock {clock}").format(clock=departure.clock))]
    if departure.line is not None:
        links.append(
            html_link(f"line:{departure.line}", _("program line {line}").format(line=departure.line))
        )
    details = "".join(f"<li>{html.escape(detail)}</li>" for detail in departure.details)
    heading = f"<b>{html.escape(departure.text)}</b><br>{' · '.join(links)}"
    return f"{heading}<ul style='margin-top: 4px'>{details}</ul>"
