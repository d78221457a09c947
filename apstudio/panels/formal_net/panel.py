"""The Formal net panel, which feeds a net of formal neurons and shows its tables and Venn diagrams."""

from functools import partial

import networkx as nx
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QMenu, QSpinBox, QToolButton, QWidget

from apstudio.app.services import BackgroundTasks, CommandRegistry, Document, FileDialogs, LiveRun
from apstudio.app.services.latest_task import LatestTask
from apstudio.i18n import N_, _
from apstudio.networks import formal
from apstudio.networks.formal import feed
from apstudio.networks.formal.diagrams.limits import MAX_TIME
from apstudio.networks.formal.diagrams.svg import fits_venn
from apstudio.panels.formal_net.diagram_types import DIAGRAM_TYPES, DiagramQuery, DiagramResult
from apstudio.panels.formal_net.views import MAX_VENN_DIAGRAMS, DiagramTableView, LegendLabel, VennView
from apstudio.style import escape_mnemonic, named, plain_label, plain_tooltip
from apstudio.widgets import (
    add_checkable,
    create_combo,
    hbox,
    placeholder_label,
    set_button_menu,
    set_combo_items,
    show_text,
    stack_pages,
    tool_button,
    vbox,
)

_CHIPS_WIDTH = 220
_FORMATS = {".svg": N_("SVG drawing (*.svg)"), ".csv": N_("CSV table (*.csv)")}
_ALL_NEURONS = ""
_MAX_NEURONS_BY_DEFAULT = 12


class _InputRow(QWidget):
    """Shows a toggle button for each input of the net. Those that do not fit go into a menu."""

    def __init__(self, run: LiveRun, commands: CommandRegistry) -> None:
        super().__init__()
        self._run = run
        self._node, self._inputs = "", tuple[str, ...]()
        self._chips: dict[str, QToolButton] = {}
        self._more = self._create_chip("…", _("The other inputs."))
        set_button_menu(self._more, self._fill_menu)
        step = named(QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon), "step")
        step.setDefaultAction(commands["run.step"])
        self._row = hbox(plain_label(_("Feed"), "heading"), self._more, step, None, spacing=4)
        self.setLayout(self._row)
        run.pending_actions.changed.connect(self._update_chips)

    def show_inputs(self, node: str, inputs: tuple[str, ...]) -> None:
        self._node = node
        if inputs != self._inputs:
            self._inputs = inputs
            self._create_chips()
        # Drop the pending inputs that have since been renamed or deleted.
        if not set(self._pending_inputs()) <= set(inputs):
            self._set_inputs([name for name in self._pending_inputs() if name in inputs])
        self._update_chips()

    def _create_chips(self) -> None:
        for chip in self._chips.values():
            chip.hide()
            chip.deleteLater()
        self._chips, free_width = {}, _CHIPS_WIDTH
        for name in self._inputs:
            free_width -= self.fontMetrics().horizontalAdvance(name) + 28
            if free_width < 0:
                break
            chip = self._chips[name] = self._create_chip(
                name, _("Fire {name} in the next clock.").format(name=name)
            )
            chip.setCheckable(True)
            chip.clicked.connect(lambda _on=False, name=name: self._toggle(name))
            self._row.insertWidget(self._row.indexOf(self._more), chip)
        self._more.setVisible(len(self._chips) < len(self._inputs))

    def _create_chip(self, name: str, tooltip: str) -> QToolButton:
        chip = named(QToolButton(self), name, tooltip)
        chip.setText(escape_mnemonic(name))
        chip.setProperty("role", "chip")
        return chip

    def _fill_menu(self, menu: QMenu) -> None:
        pending = self._pending_inputs()
        for name in self._inputs[len(self._chips) :]:
            add_checkable(menu, escape_mnemonic(name), name in pending, partial(self._toggle, name))

    def _pending_inputs(self) -> tuple[str, ...]:
        action = self._run.pending_actions.now.on_nodes.get(("feed", self._node))
        return action.details if action else ()

    def _toggle(self, name: str) -> None:
        self._set_inputs(sorted({*self._pending_inputs()} ^ {name}))

    def _set_inputs(self, names: list[str]) -> None:
        if names:
            self._run.pending_actions.set_action(feed(self._node, *names))
        else:
            self._run.pending_actions.remove_action("feed", self._node)

    def _update_chips(self) -> None:
        for name, chip in self._chips.items():
            chip.setChecked(name in self._pending_inputs())


class FormalPanel(QWidget):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        file_dialogs: FileDialogs,
    ) -> None:
        super().__init__()
        self._document, self._file_dialogs = document, file_dialogs
        self._task = LatestTask(self, tasks, document)
        self._answer: DiagramResult | None = None
        self._prefers_venn = True
        self._chosen_time = 0
        self._chosen_neuron: str | None = None
        self._node = create_combo("node", _("The net."), 4)
        self._feed = named(_InputRow(run, commands), "feed")
        self._type = create_combo("sort", _("The diagram."), 4)
        for number, (name, diagram_type) in enumerate(DIAGRAM_TYPES.items()):
            self._type.addItem(_(diagram_type.title), name)
            self._type.setItemData(number, plain_tooltip(_(diagram_type.help)), Qt.ItemDataRole.ToolTipRole)
        self._neuron = create_combo(
            "neuron",
            _("One neuron, or all in the order of their ranks. You can also select one on the canvas."),
            4,
        )
        self._neuron.activated.connect(self._on_neuron_chosen)
        self._time = QSpinBox(prefix="t + ", maximum=MAX_TIME)
        named(self._time, "time", _("The clocks since the word stood at the inputs."))
        self._previous = named(
            QCheckBox(_("Last τ only")), "previous", _("Neurons fired only in the previous clock: τ = i − 1.")
        )
        self._drift = QSpinBox(prefix=_("θ + "), minimum=-999, maximum=999)
        named(self._drift, "drift", _("Raise every threshold in these diagrams."))
        self._as_venn = tool_button("venn", "set-center", _("Show Venn diagrams, for up to four inputs."))
        self._as_table = tool_button("table", "table", _("Show a table."))
        self._export = tool_button(
            "export", "export-variant", _("Export as SVG or CSV."), self._export_diagram
        )
        self._venn, self._table = named(VennView(), "picture"), named(DiagramTableView(), "rows")
        self._message = named(placeholder_label(), "reason")
        self._legend = named(LegendLabel(), "legend")
        self._note = named(plain_label(wrap=True), "note")
        self._pages = stack_pages(self._message, self._venn, self._table)
        self._create_layout()
        self._time.valueChanged.connect(self._on_time_changed)
        for signal in (self._node.activated, self._type.activated, self._drift.valueChanged):
            signal.connect(self._refresh)
        self._previous.clicked.connect(self._refresh)
        document.opened.connect(self._on_project_opened)
        document.edited.connect(self._refresh)
        document.selection_changed.connect(self._on_selection_changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._on_selection_changed()

    def _create_layout(self) -> None:
        forms = QButtonGroup(self)
        for button in (self._as_venn, self._as_table):
            button.setCheckable(True)
            forms.addButton(button)
        self._as_venn.setChecked(True)
        forms.buttonClicked.connect(self._on_view_chosen)
        rows = (
            hbox((self._feed, 1), self._node),
            hbox((self._type, 3), (self._neuron, 1), self._as_venn, self._as_table, self._export),
            hbox(self._drift, self._time, self._previous, None),
        )
        self.setLayout(
            vbox(*rows, (self._pages, 1), self._legend, self._note, spacing=4, margins=(8, 4, 8, 4))
        )

    def _on_project_opened(self) -> None:
        self._chosen_neuron = None
        self._node.clear()
        self._neuron.clear()
        self._drift.setValue(0)
        self._refresh()

    def _on_selection_changed(self) -> None:
        document = self._document
        selected = document.selection.nodes
        inner = document.entered_node and len(selected) == 1 and selected[0] in document.diagram
        self._show_net(document.current_node, document.diagram.node(selected[0]).label if inner else None)

    def _refresh(self) -> None:
        self._show_net(None, None)

    def _show_net(self, node: str | None, neuron: str | None) -> None:
        project = self._document.project
        nets = [(each.id, each.id) for each in project.nodes if each.kind is formal.FORMAL]
        set_combo_items(self._node, nets, node, self._node.currentData())
        self._node.setVisible(self._node.count() > 1)
        self._feed.setEnabled(self._node.count() > 0)
        if not self._node.count():
            self._task.cancel()
            self._show_message(_("Add a node of formal neurons from the palette to see its diagrams."))
            return
        net = formal.net_of(project, self._node.currentText())
        self._feed.show_inputs(self._node.currentText(), net.start)
        if self.isVisible():
            self._list_neurons(net, neuron)
            self._request_diagram(net)

    def _list_neurons(self, net: formal.Net, selected: str | None) -> None:
        items = [(each.name, each.name) for each in net.neurons]
        if len(items) > 1 and self._type.currentData() != "states":
            items.insert(0, (_("All"), _ALL_NEURONS))
        if any(each.name == selected for each in net.neurons):
            self._chosen_neuron = selected
        default = _ALL_NEURONS if len(net.neurons) <= _MAX_NEURONS_BY_DEFAULT else None
        set_combo_items(self._neuron, items, self._chosen_neuron, default, items and net.neuron().name)

    def _on_neuron_chosen(self) -> None:
        self._chosen_neuron = self._neuron.currentData()
        self._refresh()

    def _request_diagram(self, net: formal.Net) -> None:
        name, neuron = self._type.currentData(), self._neuron.currentData() or None
        diagram_type = DIAGRAM_TYPES[name]
        needs_time = name == "resulting" and _has_loop(net, neuron)
        with QSignalBlocker(self._time):
            self._time.setMinimum(max(diagram_type.min_time or 0, needs_time))
            if self._time.value() != (shown := max(self._chosen_time, self._time.minimum())):
                self._time.setValue(shown)
        self._time.setSpecialValueText("" if self._time.minimum() else _("No delays"))
        self._time.setVisible(diagram_type.min_time is not None)
        time = 0 if diagram_type.min_time is None else self._time.value()
        self._previous.setVisible(diagram_type.has_cases and time > 0)
        query = DiagramQuery(name, net, neuron, time, self._previous.isChecked(), self._drift.value())
        if query != self._task.key:
            self._export.setEnabled(False)
            self._task.start(lambda _progress: query.answer(), self._show_answer, self._show_message, query)

    def _show_answer(self, answer: DiagramResult) -> None:
        self._answer = answer
        drawable = fits_venn(answer.results) and len(answer.results) <= MAX_VENN_DIAGRAMS
        self._venn.show_diagrams(
            [each for each in answer.results if drawable and isinstance(each, formal.WordDiagram)]
        )
        self._table.show_table(answer.table)
        show_text(self._note, answer.note)
        self._update_page()

    def _show_message(self, reason: str) -> None:
        self._answer = None
        self._message.setText(reason)
        self._note.clear()
        self._update_page()

    def _on_time_changed(self, time: int) -> None:
        # The spin box cannot keep the user's choice, since its minimum depends on the diagram type.
        self._chosen_time = time
        self._refresh()

    def _on_view_chosen(self) -> None:
        self._prefers_venn = self._as_venn.isChecked()
        self._update_page()

    def _update_page(self) -> None:
        self._export.setEnabled(self._answer is not None)
        self._as_venn.setEnabled(bool(self._venn.diagrams))
        venn = self._prefers_venn and self._venn.diagrams
        button, page = (self._as_venn, self._venn) if venn else (self._as_table, self._table)
        button.setChecked(True)
        self._legend.setVisible(bool(self._answer and (venn or self._answer.table.diagrams)))
        self._pages.setCurrentWidget(page if self._answer else self._message)

    def _export_diagram(self) -> None:
        answer, venn = self._answer, self._pages.currentWidget() is self._venn
        formats = dict(list(_FORMATS.items())[:: 1 if venn else -1])
        stem = f"{self._node.currentText()}-{self._type.currentText().lower()}"
        if answer and (path := self._file_dialogs.choose_export(_("Export this diagram"), stem, formats)):
            self._file_dialogs.export(path, partial(formal.export, answer.results, path, venn))


def _has_loop(net: formal.Net, neuron: str | None) -> bool:
    return formal.has_loop(net, neuron) if neuron else not nx.is_directed_acyclic_graph(net.graph)
