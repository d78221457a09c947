"""The Why? panel, which explains why a neuron fired or did not, with a link to each cause."""

import html
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QUrl
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QSpinBox, QTextBrowser, QToolButton, QWidget

from apstudio import theme
from apstudio.app.services import LiveRun
from apstudio.app.style import escape_mnemonic, named, plain_label, plain_tooltip
from apstudio.app.widgets import create_combo, stack_vertically, tool_button
from apstudio.i18n import _
from apstudio.panels.explain.explainer import Explainer, NeuronAnswer
from apstudio.runtime.explanation import Cause
from apstudio.simulation.live.snapshot import Snapshot

_MAX_MENU_NEURONS = 20
"""The menu of a raster cell lists up to this many neurons that fired, and as many silent ones."""


class WhyPanel(QWidget):
    def __init__(self, run: LiveRun, explainer: Explainer) -> None:
        super().__init__()
        self._run = run
        self._explainer = explainer
        self.back = tool_button("back", "arrow-left", _("Return to the question before"), caption=_("Back"))
        self.neuron = named(QSpinBox(), "neuron", _("Ask about another neuron"))
        self.neuron.setKeyboardTracking(False)
        self._caption = plain_label(_("Neuron"))
        self._caption.setBuddy(self.neuron)
        self.name = create_combo("neuron_name", _("Ask about another"), 16)
        self._names: Sequence[str] = ()
        self.cell = named(QToolButton(), "cell", _("This cell stands for several neurons. Choose another"))
        self._cell_menu = QMenu(self)
        self._cell_menu.setStyleSheet("QMenu { menu-scrollable: 1; }")
        self.cell.setMenu(self._cell_menu)
        self.cell.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.text = named(QTextBrowser(openLinks=False), "answer")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.document().setIndentWidth(16)
        self.text.document().setDocumentMargin(6)
        self.setFocusProxy(self.text)
        self._create_layout()
        self.back.clicked.connect(explainer.go_back)
        self.neuron.valueChanged.connect(explainer.choose_neuron)
        self.name.activated.connect(explainer.choose_neuron)
        self._cell_menu.aboutToShow.connect(self._fill_cell_menu)
        self.text.anchorClicked.connect(self._on_link_clicked)
        explainer.answered.connect(self._show_answer)
        self._show_answer()

    def _create_layout(self) -> None:
        controls = QHBoxLayout()
        controls.setContentsMargins(4, 2, 4, 2)
        controls.setSpacing(4)
        for control in (self.back, self._caption, self.neuron, self.name, self.cell):
            controls.addWidget(control)
        controls.addStretch()
        stack_vertically(self, controls, self.text)

    def _show_answer(self) -> None:
        explainer, answer = self._explainer, self._explainer.answer
        self.back.setEnabled(len(explainer.queries) > 1)
        self.neuron.setEnabled(answer is not None)
        self._update_names(answer.names if answer else ())
        self.cell.setVisible(answer is not None and len(answer.fired) > 1)
        if answer is None:
            advice = _("Click any cell of a raster, lit or dark, to learn why that neuron fired or did not.")
            # Use HTML, because plain text would inherit the format of the last clicked link.
            self.text.setHtml(plain_tooltip(explainer.failure or advice))
            self.neuron.clear()
            return
        with QSignalBlocker(self.neuron):
            self.neuron.setMaximum(answer.width - 1)
            self.neuron.setValue(answer.explanation.neuron)
        self.name.setCurrentIndex(answer.explanation.neuron)
        share = _("{fired} of {size} here fired").format(fired=answer.fired.sum(), size=len(answer.fired))
        self.cell.setText(f"{share} ")
        self.text.setHtml(_format_answer(answer, self._run.snapshot))

    def _update_names(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.name.clear()
            self.name.addItems(names)
        self.name.setVisible(bool(names))
        for by_number in (self._caption, self.neuron):
            by_number.setVisible(not names)

    def _fill_cell_menu(self) -> None:
        self._cell_menu.clear()
        if (answer := self._explainer.answer) is None:
            return
        neurons = self._explainer.queries[-1].cell.neurons
        for fired, caption in ((True, _("{neuron} fired")), (False, _("{neuron} was silent"))):
            for neuron in neurons[np.flatnonzero(answer.fired == fired)[:_MAX_MENU_NEURONS]].tolist():
                choose = partial(self._explainer.choose_neuron, neuron)
                label = escape_mnemonic(answer.names[neuron]) if answer.names else neuron
                self._cell_menu.addAction(caption.format(neuron=label), choose)
            self._cell_menu.addSeparator()

    def _on_link_clicked(self, link: QUrl) -> None:
        if link.scheme() == "clock":
            self._explainer.shift_clock(int(link.path()))
        elif answer := self._explainer.answer:
            cause = answer.explanation.causes[int(link.path())]
            if cause.node is not None and cause.neuron is not None and cause.clock is not None:
                self._explainer.explain_cause(cause.node, cause.neuron, cause.clock)


def _format_answer(answer: NeuronAnswer, snapshot: Snapshot) -> str:
    result = answer.explanation
    name = answer.names[result.neuron] if answer.names else ""
    title = _("{node}, “{name}”, clock {clock}") if name else _("{node}, clock {clock}")
    title = html.escape(title.format(node=result.node, name=name, clock=result.clock))
    steps = "".join(
        f" &nbsp; {_format_link(f'clock:{step}', caption)}"
        for step, caption in ((-1, _("‹ earlier")), (1, _("later ›")))
        if snapshot.earliest <= result.clock + step <= snapshot.latest
    )
    causes = "".join(f"<li>{_format_cause(number, cause)}</li>" for number, cause in enumerate(result.causes))
    return f"<b>{title}</b>{steps}<br>{html.escape(result.text)}<ul style='margin-top: 4px'>{causes}</ul>"


def _format_cause(number: int, cause: Cause) -> str:
    if None in (cause.node, cause.neuron, cause.clock):
        return html.escape(cause.text)
    return _format_link(f"cause:{number}", cause.text)


def _format_link(target: str, text: str) -> str:
    style = f"color: {theme.current().accent}; text-decoration: none"
    return f"<a href='{target}' style='{style}'>{html.escape(text)}</a>"
