"""The central widget: the canvas under its hint bar."""

from collections.abc import Iterable

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from apstudio.app.frame.hint_bar import HintBar
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun, Navigator, Notifier, Selection
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.zoomable_view import Viewpoint
from apstudio.i18n import N_, _
from apstudio.model.actions import Action
from apstudio.model.problems import Problem
from apstudio.widgets import create_popup_menu, stack_vertically

DELETE = Command("edit.delete", N_("&Delete"), N_("Delete what is selected."), "delete-outline", ("Del",), 1)
SELECT_ALL = Command(
    "edit.select_all", N_("Select &all"), N_("Select every node and link."), "", ("Ctrl+A",), 1
)
ZOOM_IN = Command(
    "view.zoom_in", N_("Zoom &in"), N_("Enlarge the diagram."), "magnify-plus-outline", ("Ctrl++", "Ctrl+=")
)
ZOOM_OUT = Command(
    "view.zoom_out", N_("Zoom &out"), N_("Shrink the diagram."), "magnify-minus-outline", ("Ctrl+-",)
)
FIT = Command(
    "view.fit", N_("&Fit"), N_("Bring the whole diagram into view."), "fit-to-screen-outline", ("Ctrl+0",)
)

_CONTEXT_MENU = (
    ("run.teach_field", "run.recognize", "run.decode", "debug.why"),
    ("view.enter", "edit.rename", "edit.link_to", "edit.move_head", "edit.move_tail"),
    ("edit.cut", "edit.copy", "edit.paste", "edit.duplicate", "edit.delete"),
    ("arrange.group", "arrange.ungroup", "arrange.fold", "arrange.layout", "edit.save_block"),
    ("edit.add", "edit.note", "view.leave"),
)


def _action_caption(action: Action) -> str:
    if action.verb != "present":
        return action.verb
    names, part, noise = action.details
    caption = (
        _("{share:.0%} of {names}") if part < 1 else _("{names}, {share:.0%} noise") if noise else "{names}"
    )
    return caption.format(names=", ".join(names), share=noise or part)


class CanvasArea(QWidget):
    def __init__(
        self,
        document: Document,
        run: LiveRun,
        commands: CommandRegistry,
        navigator: Navigator,
        notifier: Notifier,
        canvas: Canvas,
        hint_bar: HintBar,
    ) -> None:
        super().__init__()
        self._document, self._run, self._commands, self._navigator = document, run, commands, navigator
        self.canvas = canvas
        self._shown: str | None = None
        """The key of the node whose interior is on the canvas."""
        self._viewpoints: dict[str | None, Viewpoint] = {}
        stack_vertically(self, hint_bar, canvas, filling=canvas)
        commands.add(DELETE, canvas.delete_selection, scope=canvas)
        commands.add(SELECT_ALL, canvas.select_all, scope=canvas)
        commands.add(ZOOM_IN, canvas.zoom_in)
        commands.add(ZOOM_OUT, canvas.zoom_out)
        commands.add(FIT, canvas.fit)
        canvas.menu_requested.connect(self._show_context_menu)
        canvas.rename_requested.connect(self._rename_selection)
        navigator.highlight_requested.connect(self._highlight_links)
        canvas.selection_changed.connect(self._publish_selection)
        canvas.gate_clicked.connect(self._toggle_gate)
        navigator.chart_selection_changed.connect(lambda on: setattr(canvas, "gates_edit_chart", on))
        canvas.node_activated.connect(self._on_node_activated)
        canvas.status.connect(notifier.status)
        document.opened.connect(self._on_project_opened)
        document.edited.connect(self._on_edited)
        run.snapshot_changed.connect(self._show_run)
        document.diagram_changed.connect(self._on_diagram_changed)
        navigator.selection_requested.connect(self._select)
        document.problems_changed.connect(self._show_problems)
        navigator.location_requested.connect(self._reveal)
        run.pending_actions.changed.connect(self._show_pending_actions)

    def _show_context_menu(self, position: QPoint) -> None:
        menu = create_popup_menu(self.canvas)
        for section in _CONTEXT_MENU:
            menu.addActions([action for each in section if (action := self._commands[each]).isEnabled()])
            menu.addSeparator()
        menu.popup(position)

    def _on_project_opened(self) -> None:
        self._shown, self._viewpoints = None, {}
        self.canvas.set_editor(self._document.editor)
        self._on_edited()

    def _on_diagram_changed(self) -> None:
        document = self._document
        canvas, left = self.canvas, self._shown
        self._shown = document.entered_key
        self._viewpoints[left] = canvas.viewpoint()
        selected = [node.id for node in canvas.selected_nodes()]
        links = {link.ends for link in canvas.selected_links()}
        canvas.set_editor(document.diagram_editor, self._viewpoints.get(self._shown))
        if left == self._shown:
            canvas.select(selected, [link.serial for link in document.diagram.links if link.ends in links])
        else:
            canvas.setFocus()
            if left and not self._shown and (outer := document.project.node_by_key(left)):
                canvas.select([outer.id])
        self._show_run()
        self._show_problems()
        self._show_pending_actions()

    def _on_node_activated(self, node_id: str) -> None:
        document = self._document
        if document.entered_node:
            self._rename_selection()
        elif document.project.node(node_id).kind.interior:
            document.enter_node(node_id)
        else:
            self._navigator.plot_requested.emit(node_id)

    def _rename_selection(self) -> None:
        self._navigator.panel_requested.emit("inspector")
        self._navigator.rename_requested.emit()

    def _highlight_links(self, serials: Iterable[int]) -> None:
        self.canvas.overlay.show_referenced(() if self._document.entered_node else serials)

    def _select(self, selection: Selection) -> None:
        self.canvas.reveal(next(iter(selection.nodes), None), next(iter(selection.links), None))
        self.canvas.select(selection.nodes, selection.links)

    def _show_run(self) -> None:
        self.canvas.overlay.show_snapshot(self._run.snapshot, self._document.entered_key)

    def _show_problems(self) -> None:
        self.canvas.overlay.show_problems(() if self._document.entered_node else self._document.problems)

    def _on_edited(self) -> None:
        self._publish_selection()
        self._show_pending_actions()

    def _publish_selection(self) -> None:
        nodes, links = self.canvas.selected_nodes(), self.canvas.selected_links()
        annotations = tuple(self.canvas.selected_annotations())
        self._document.select(
            Selection(tuple(node.id for node in nodes), tuple(link.serial for link in links), annotations)
        )
        self._commands[DELETE.id].setEnabled(bool(nodes or links or annotations))

    def _toggle_gate(self, serial: int) -> None:
        if self.canvas.gates_edit_chart:
            self._navigator.chart_gate_requested.emit(serial)
            return
        self._run.pending_actions.toggle_link(serial)
        self._navigator.panel_requested.emit("next_clock")

    def _show_pending_actions(self) -> None:
        if self._document.entered_node:
            return
        pending_actions = self._run.pending_actions.now
        captions: dict[str, list[str]] = {}
        for action in pending_actions.node_actions():
            captions.setdefault(action.node, []).append(_action_caption(action))
        self.canvas.overlay.show_pending(
            set(pending_actions.links), {node: ", ".join(each) for node, each in captions.items()}
        )

    def _reveal(self, place: Problem) -> None:
        if place.line is None:
            self._document.enter_node(None)
            self.canvas.reveal(node=place.node, link=place.link.serial if place.link else None)
