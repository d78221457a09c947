"""The Why? panel, which explains why a neuron fired or an assembly won, with a link to each cause."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QSignalBlocker, QUrl, Signal
from PySide6.QtWidgets import QComboBox, QMenu, QSpinBox, QToolButton, QWidget

from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator
from apstudio.i18n import N_, _
from apstudio.model.fields import has_assemblies
from apstudio.plots.activity.node_lanes import RasterCell
from apstudio.runtime.explanation import AssemblyExplanation, Cause, NeuronExplanation
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.simulation.simulation import Simulation
from apstudio.style import escape_mnemonic, html_link, named, plain_label, plain_tooltip
from apstudio.widgets import (
    create_combo,
    create_text_browser,
    hbox,
    set_button_menu,
    stack_vertically,
    tool_button,
)

WHY = Command(
    "debug.why",
    N_("&What won here, and why?"),
    N_("Explain which assembly fires in the selected field, and why not another."),
    "help-circle-outline",
    group=4,
)
_MAX_NAMES_OFFERED = 2000
_MAX_MENU_NEURONS = 20
"""A raster cell can cover many neurons. Its menu lists this many that fired, and as many silent ones."""


@dataclass(frozen=True)
class Query:
    cell: RasterCell
    neuron: int | None = None
    """The neuron to explain. If None, one at the clicked point is picked, preferring one that fired."""


@dataclass(frozen=True)
class NeuronAnswer:
    explanation: NeuronExplanation
    names: Sequence[str]
    """The names of all the node's neurons, or empty if they have only numbers."""
    width: int
    fired: list[int]
    """Of the neurons that the clicked spot of the raster plot covers, those that fired."""
    silent: list[int]


@dataclass(frozen=True)
class AssemblyAnswer:
    explanation: AssemblyExplanation
    names: Sequence[str]
    """Up to 2,000 other assemblies' names for the "Why not…" box. The close competitors come first."""


class Explainer(QObject):
    """Asks the run why a neuron fired or an assembly won, and holds the questions and the latest answer."""

    answered = Signal()

    def __init__(
        self, document: Document, run: LiveRun, navigator: Navigator, commands: CommandRegistry
    ) -> None:
        super().__init__()
        self._document, self._run, self._navigator = document, run, navigator
        self.queries: list[Query] = []
        """The navigation history: the clicked cell first, then each cause that the user followed."""
        self.answer: NeuronAnswer | AssemblyAnswer | None = None
        self.failure = ""
        self._history: tuple[int, bool] | None = None
        """The run's latest clock when last seen, and whether the run was then before the explained clock."""
        navigator.explanation_requested.connect(self.explain_cell)
        document.opened.connect(self._clear)
        run.snapshot_changed.connect(self._on_snapshot)
        self._action = commands.add(WHY, self._explain_selected)
        document.selection_changed.connect(self._update_action)
        self._update_action()

    def explain_cell(self, cell: RasterCell) -> None:
        self.queries = [Query(cell)]
        self._request_answer()
        self._navigator.panel_requested.emit("why")

    def explain_cause(self, cause: Cause) -> None:
        if cause.node is not None and cause.clock is not None:
            neurons = np.array([] if cause.neuron is None else [cause.neuron], np.int32)
            self._ask(Query(RasterCell(cause.node, cause.clock, neurons, cause.assembly), cause.neuron))

    def explain_assembly(self, name: str | None) -> None:
        """Explain why the named assembly won or lost, at the node and clock shown. None means the winner."""
        cell = self.queries[-1].cell
        self._ask(Query(RasterCell(cell.node, cell.clock, band=name)))

    def shift_clock(self, clocks: int) -> None:
        """Explain the current neuron or assembly again, `clocks` clocks later (earlier if negative)."""
        question = self.queries[-1]
        self._ask(replace(question, cell=replace(question.cell, clock=question.cell.clock + clocks)))

    def choose_neuron(self, neuron: int) -> None:
        self._ask(replace(self.queries.pop(), neuron=neuron))

    def go_back(self) -> None:
        # The button stays enabled until the answer comes, so it can be pressed once too often.
        if len(self.queries) > 1:
            self.queries.pop()
            self._request_answer()

    def _update_action(self) -> None:
        node = self._document.current_node
        self._action.setEnabled(node is not None and has_assemblies(self._document.project.node(node)))

    def _explain_selected(self) -> None:
        if node := self._document.current_node:
            self.explain_cell(RasterCell(node, self._run.snapshot.clock))

    def _clear(self) -> None:
        self._update_action()
        self.queries, self.answer, self.failure = [], None, ""
        self.answered.emit()
        self._navigator.neuron_explained.emit(None)

    def _on_snapshot(self, snapshot: Snapshot) -> None:
        """Clear the explanation if its clock has left the history, and renew it if that clock was rerun."""
        if self.queries and self.answer and self.answer.explanation.clock == self.queries[-1].cell.clock:
            clock = self.answer.explanation.clock
            before, self._history = self._history, (snapshot.latest, snapshot.clock < clock)
            rewritten = before is not None and before[1] and before != self._history
            if not snapshot.earliest <= clock <= snapshot.latest:
                self._clear()
            elif rewritten or (before is not None and snapshot.latest < before[0]):
                self._request_answer(mark=False)

    def _ask(self, question: Query) -> None:
        self.queries.append(question)
        self._request_answer()

    def _request_answer(self, mark: bool = True) -> None:
        question = self.queries[-1]
        show, fail = partial(self._on_answer, question, mark), partial(self._on_error, question)
        explain = _explain_neuron if len(question.cell.neurons) else _explain_assembly
        self._run.ask("why", partial(explain, question), show, fail)

    def _is_current(self, question: Query) -> bool:
        return bool(self.queries) and self.queries[-1] is question

    def _on_answer(self, question: Query, mark: bool, answer: NeuronAnswer | AssemblyAnswer) -> None:
        if self._is_current(question):
            snapshot = self._run.snapshot
            if isinstance(answer, NeuronAnswer):
                self.queries[-1] = replace(question, neuron=answer.explanation.neuron)
                marked = replace(question.cell, neurons=np.array([answer.explanation.neuron], np.int32))
            else:
                marked = replace(question.cell, band=answer.explanation.name)
            self.answer, self.failure = answer, ""
            self._history = snapshot.latest, snapshot.clock < question.cell.clock
            self.answered.emit()
            if mark:
                self._navigator.neuron_explained.emit(marked)

    def _on_error(self, question: Query, failure: str) -> None:
        if self._is_current(question):
            self.answer, self.failure = None, failure
            self.answered.emit()
            self._navigator.neuron_explained.emit(None)


def _explain_neuron(question: Query, sim: Simulation) -> NeuronAnswer:
    cell, engine = question.cell, sim.engine
    unit = engine.unit(cell.node)
    with engine.visiting(cell.clock):
        fired = np.isin(cell.neurons, unit.active(cell.node))
    neuron = int(cell.neurons[fired.argmax()]) if question.neuron is None else question.neuron
    explanation = sim.explain(cell.node, neuron, cell.clock)
    groups = cell.neurons[fired].tolist(), cell.neurons[~fired].tolist()
    return NeuronAnswer(explanation, unit.neuron_names(cell.node), unit.width(cell.node), *groups)


def _explain_assembly(question: Query, sim: Simulation) -> AssemblyAnswer:
    cell, fields = question.cell, sim.engine.fields
    explanation = sim.explain_assembly(cell.node, cell.band, cell.clock)
    with sim.engine.visiting(cell.clock):
        known = sorted(fields.labels(cell.node) or fields.masks.known.assemblies)
    names = [name for name in dict.fromkeys([*explanation.overlaps, *known]) if name != explanation.name]
    return AssemblyAnswer(explanation, names[:_MAX_NAMES_OFFERED])


class WhyPanel(QWidget):
    def __init__(self, document: Document, run: LiveRun, explainer: Explainer) -> None:
        super().__init__()
        self._document, self._run = document, run
        self._explainer = explainer
        self.back = tool_button("back", "arrow-left", _("Return to the question before"), caption=_("Back"))
        self.neuron = named(QSpinBox(), "neuron", _("Ask about another neuron"))
        self.neuron.setKeyboardTracking(False)
        self._caption = plain_label(_("Neuron"))
        self._caption.setBuddy(self.neuron)
        self.name = create_combo("neuron_name", _("Ask about another"), 16)
        self.rival = create_combo(
            "why_not", _("Choose or type another assembly, to learn why it did not win"), 14
        )
        self.rival.setEditable(True)
        self.rival.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._rival_text = self.rival.lineEdit()
        assert self._rival_text
        self._rival_text.setPlaceholderText(_("Why not…"))
        self._names: Sequence[str] = ()
        self.cell = named(QToolButton(), "cell", _("This cell stands for several neurons. Choose another"))
        set_button_menu(self.cell, self._fill_cell_menu)
        self.text = create_text_browser("answer")
        self.setFocusProxy(self.text)
        controls = self.back, self._caption, self.neuron, self.name, self.cell, self.rival
        stack_vertically(self, hbox(*controls, None, spacing=4, margins=(4, 2, 4, 2)), self.text)
        self.back.clicked.connect(explainer.go_back)
        self.neuron.valueChanged.connect(explainer.choose_neuron)
        self.name.activated.connect(explainer.choose_neuron)
        self.rival.activated.connect(self._ask_why_not)
        self._rival_text.returnPressed.connect(self._ask_why_not)
        self.text.anchorClicked.connect(self._on_link_clicked)
        explainer.answered.connect(self._show_answer)
        self._show_answer()

    def _show_answer(self) -> None:
        explainer, answer = self._explainer, self._explainer.answer
        self.back.setEnabled(len(explainer.queries) > 1)
        of_neuron = answer if isinstance(answer, NeuronAnswer) else None
        of_assembly = bool(explainer.queries) and not len(explainer.queries[-1].cell.neurons)
        self.neuron.setEnabled(of_neuron is not None)
        self._update_names(of_neuron.names if of_neuron else ())
        for by_number in (self._caption, self.neuron):
            by_number.setVisible(not (self._names or of_assembly))
        self.cell.setVisible(of_neuron is not None and len(of_neuron.fired + of_neuron.silent) > 1)
        self.rival.setVisible(of_assembly)
        if isinstance(answer, NeuronAnswer):
            self._show_neuron(answer)
        elif answer:
            self.rival.clear()
            self.rival.addItems(answer.names)
            self.rival.setCurrentIndex(-1)
            self.text.setHtml(_format_answer(answer, self._run.snapshot))
        else:
            advice = _(
                "Click any cell of a raster to learn why that neuron fired or did not. "
                "Right-click a band, its name or a field to learn why an assembly won."
            )
            # Use HTML, because plain text would inherit the format of the last clicked link.
            self.text.setHtml(plain_tooltip(explainer.failure or advice))
            self.neuron.clear()

    def _show_neuron(self, answer: NeuronAnswer) -> None:
        with QSignalBlocker(self.neuron):
            self.neuron.setMaximum(answer.width - 1)
            self.neuron.setValue(answer.explanation.neuron)
        self.name.setCurrentIndex(answer.explanation.neuron)
        fired = len(answer.fired)
        share = _("{fired} of {size} here fired").format(fired=fired, size=fired + len(answer.silent))
        self.cell.setText(f"{share} ")
        self.text.setHtml(_format_answer(answer, self._run.snapshot, self._assembly_link()))

    def _assembly_link(self) -> str:
        """Return an HTML link that asks which assembly won, or "" if the shown node has no assemblies."""
        cell, project = self._explainer.queries[-1].cell, self._document.project
        if cell.node not in project or not has_assemblies(project.node(cell.node)):
            return ""
        text = _("What won here, and why?") if cell.band is None else _("Did “{name}” win here, and why?")
        return html_link("assembly:", text.format(name=cell.band)) + "<br>"

    def _ask_why_not(self) -> None:
        # Enter on a listed name emits two signals, so the box is emptied to make the second do nothing.
        if name := self.rival.currentText().strip():
            self.rival.clearEditText()
            self._explainer.explain_assembly(name)

    def _update_names(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.name.clear()
            self.name.addItems(names)
        self.name.setVisible(bool(names))

    def _fill_cell_menu(self, menu: QMenu) -> None:
        if not isinstance(answer := self._explainer.answer, NeuronAnswer):
            return
        groups = (answer.fired, _("{neuron} fired")), (answer.silent, _("{neuron} was silent"))
        for neurons, caption in groups:
            for neuron in neurons[:_MAX_MENU_NEURONS]:
                choose = partial(self._explainer.choose_neuron, neuron)
                label = escape_mnemonic(answer.names[neuron]) if answer.names else neuron
                menu.addAction(caption.format(neuron=label), choose)
            menu.addSeparator()

    def _on_link_clicked(self, link: QUrl) -> None:
        if link.scheme() == "clock":
            self._explainer.shift_clock(int(link.path()))
        elif link.scheme() == "assembly":
            self._explainer.explain_assembly(self._explainer.queries[-1].cell.band)
        elif answer := self._explainer.answer:
            self._explainer.explain_cause(answer.explanation.causes[int(link.path())])


def _format_answer(answer: NeuronAnswer | AssemblyAnswer, snapshot: Snapshot, link: str = "") -> str:
    result = answer.explanation
    name = (
        answer.names[answer.explanation.neuron] if isinstance(answer, NeuronAnswer) and answer.names else ""
    )
    title = _("{node}, “{name}”, clock {clock}") if name else _("{node}, clock {clock}")
    title = html.escape(title.format(node=result.node, name=name, clock=result.clock))
    steps = "".join(
        f" &nbsp; {html_link(f'clock:{step}', caption)}"
        for step, caption in ((-1, _("‹ earlier")), (1, _("later ›")))
        if snapshot.earliest <= result.clock + step <= snapshot.latest
    )
    causes = "".join(f"<li>{_format_cause(number, cause)}</li>" for number, cause in enumerate(result.causes))
    return (
        f"<b>{title}</b>{steps}<br>{link}{html.escape(result.text)}<ul style='margin-top: 4px'>{causes}</ul>"
    )


def _format_cause(number: int, cause: Cause) -> str:
    if None in (cause.node, cause.clock):
        return html.escape(cause.text)
    return html_link(f"cause:{number}", cause.text)
