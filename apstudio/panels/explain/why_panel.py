"""The Why? panel, which explains why a neuron fired or an assembly won, with a link to each cause."""

import html
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, QUrl
from PySide6.QtWidgets import (
    QComboBox,
    QMenu,
    QSpinBox,
    QToolButton,
    QWidget,
)

from apstudio.app.services import Document, LiveRun
from apstudio.app.style import escape_mnemonic, html_link, named, plain_label, plain_tooltip
from apstudio.app.widgets import create_combo, create_text_browser, hbox, stack_vertically, tool_button
from apstudio.i18n import _
from apstudio.model.fields import has_assemblies
from apstudio.panels.explain.explainer import AssemblyAnswer, Explainer, NeuronAnswer
from apstudio.runtime.explanation import Cause
from apstudio.simulation.live.snapshot import Snapshot

_MAX_MENU_NEURONS = 20
"""The menu of a raster cell lists up to this many neurons that fired, and as many silent ones."""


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
        self._cell_menu = QMenu(self)
        self._cell_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.cell.setMenu(self._cell_menu)
        self.cell.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.text = create_text_browser("answer")
        self.setFocusProxy(self.text)
        controls = self.back, self._caption, self.neuron, self.name, self.cell, self.rival
        stack_vertically(self, hbox(*controls, None, spacing=4, margins=(4, 2, 4, 2)), self.text)
        self.back.clicked.connect(explainer.go_back)
        self.neuron.valueChanged.connect(explainer.choose_neuron)
        self.name.activated.connect(explainer.choose_neuron)
        self.rival.activated.connect(self._ask_why_not)
        self._rival_text.returnPressed.connect(self._ask_why_not)
        self._cell_menu.aboutToShow.connect(self._fill_cell_menu)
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
        """Return an HTML link that asks about the neuron's assembly, or "" if its node has none."""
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

    def _fill_cell_menu(self) -> None:
        self._cell_menu.clear()
        if not isinstance(answer := self._explainer.answer, NeuronAnswer):
            return
        groups = (answer.fired, _("{neuron} fired")), (answer.silent, _("{neuron} was silent"))
        for neurons, caption in groups:
            for neuron in neurons[:_MAX_MENU_NEURONS]:
                choose = partial(self._explainer.choose_neuron, neuron)
                label = escape_mnemonic(answer.names[neuron]) if answer.names else neuron
                self._cell_menu.addAction(caption.format(neuron=label), choose)
            self._cell_menu.addSeparator()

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
