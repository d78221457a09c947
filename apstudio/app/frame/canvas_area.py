"""The middle of the window: the canvas with its commands, the guide and, while it is empty, the examples."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from apstudio.app.canvas_commands.context_menu import add_canvas_commands
from apstudio.app.commands import Command
from apstudio.app.persistence.file_commands import example_title
from apstudio.app.session import Selection, Session
from apstudio.app.style import icon, named, plain_caption, plain_label
from apstudio.app.widgets import stack_up
from apstudio.canvas.camera import Viewpoint
from apstudio.canvas.controls.palette import Palette
from apstudio.canvas.view import Canvas
from apstudio.examples import examples
from apstudio.i18n import N_, _
from apstudio.model.actions import Action
from apstudio.model.interior import Interior
from apstudio.model.problems import Problem
from apstudio.panels.next_clock.guide import Guide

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

_OFFERED = ("football", "hopfield", "cognitive-map")


def armed_caption(action: Action) -> str:
    if action.verb != "present":
        return action.verb
    names, part, noise = action.details
    caption = (
        _("{share:.0%} of {names}") if part < 1 else _("{names}, {share:.0%} noise") if noise else "{names}"
    )
    return caption.format(names=", ".join(names), share=noise or part)


def make_palette(session: Session) -> QWidget:
    palette = Palette()
    palette.setMinimumWidth(palette.sizeHint().width())
    palette.kind_activated.connect(session.node_wanted)
    for signal in (session.opened, session.diagram_changed):
        signal.connect(lambda: palette.offer(session.diagram))
    return palette


class ExampleOffer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        row = QHBoxLayout(self)
        row.addStretch()
        row.addWidget(plain_label(_("Or start from an example:")))
        for path in [path for name in _OFFERED for path in examples() if path.stem == name]:
            button = named(QPushButton(icon("school-outline"), plain_caption(example_title(path))), path.stem)
            button.clicked.connect(partial(lambda path: session.example_wanted.emit(path), path))
            row.addWidget(button)
        row.addStretch()


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.canvas = canvas = Canvas()
        self._offer = ExampleOffer(session)
        self._shown: str | None = None
        """The key of the node whose interior is on the canvas."""
        self._viewpoints: dict[str | None, Viewpoint] = {}
        stack_up(self, Guide(session), canvas, self._offer, filling=canvas)
        session.commands.add(DELETE, canvas.delete_selection, scope=canvas)
        session.commands.add(SELECT_ALL, canvas.select_all, scope=canvas)
        session.commands.add(ZOOM_IN, canvas.zoom_in)
        session.commands.add(ZOOM_OUT, canvas.zoom_out)
        session.commands.add(FIT, canvas.fit)
        add_canvas_commands(session, canvas)
        canvas.naming_wanted.connect(self._name_selection)
        session.links_pointed_at.connect(self._point_at)
        canvas.selection_changed.connect(self._announce_selection)
        canvas.gate_clicked.connect(self._toggle_gate)
        canvas.node_activated.connect(self._activate)
        canvas.status.connect(session.status)
        session.opened.connect(self._start_anew)
        session.edited.connect(self._follow_edit)
        session.snapshot_changed.connect(self._show_run)
        session.diagram_changed.connect(self._follow_diagram)
        session.selection_wanted.connect(self._select)
        session.problems_changed.connect(self._show_problems)
        session.place_wanted.connect(self._reveal)
        session.node_wanted.connect(canvas.add_node)
        session.pending_actions.changed.connect(self._show_armed)

    def _start_anew(self) -> None:
        self._shown, self._viewpoints = None, {}
        self.canvas.set_editor(self._session.editor)
        self._follow_edit()

    def _follow_diagram(self) -> None:
        session, canvas, left = self._session, self.canvas, self._shown
        self._shown = session.project.node(session.inside).key if session.inside else None
        self._viewpoints[left] = canvas.viewpoint()
        selected = [node.id for node in canvas.selected_nodes()]
        links = {link.ends for link in canvas.selected_links()}
        canvas.set_editor(session.diagram_editor, self._viewpoints.get(self._shown))
        if left == self._shown:
            canvas.select(selected, [link.serial for link in session.diagram.links if link.ends in links])
        else:
            canvas.setFocus()
            if left and not self._shown and (outer := session.project.node_keyed(left)):
                canvas.select([outer.id])
        self._show_run()
        self._show_problems()
        self._show_armed()

    def _activate(self, node_id: str) -> None:
        session = self._session
        if session.inside:
            self._name_selection()
        elif session.project.node(node_id).kind.interior:
            session.enter(node_id)
        else:
            session.plot_wanted.emit(node_id)

    def _name_selection(self) -> None:
        self._session.panel_wanted.emit("inspector")
        self._session.naming_wanted.emit()

    def _point_at(self, serials: Iterable[int]) -> None:
        self.canvas.overlay.show_pointed(() if self._session.inside else serials)

    def _select(self, selection: Selection) -> None:
        self.canvas.reveal(next(iter(selection.nodes), None), next(iter(selection.links), None))
        self.canvas.select(selection.nodes, selection.links)

    def _show_run(self) -> None:
        session, diagram = self._session, self._session.diagram
        if isinstance(diagram, Interior):
            state = session.snapshot.states.get(session.inside or "")
            levels, clamped = (diagram.levels(state), diagram.clamped(state)) if state else ({}, ())
            self.canvas.overlay.show_levels(levels, clamped)
        else:
            self.canvas.overlay.show_snapshot(session.snapshot)

    def _show_problems(self) -> None:
        self.canvas.overlay.show_problems(() if self._session.inside else self._session.problems)

    def _follow_edit(self) -> None:
        project = self._session.project
        self._offer.setVisible(not project.graph and not project.program)
        self._announce_selection()
        self._show_armed()

    def _announce_selection(self) -> None:
        nodes, links = self.canvas.selected_nodes(), self.canvas.selected_links()
        marks = tuple(self.canvas.selected_marks())
        self._session.select(
            Selection(tuple(node.id for node in nodes), tuple(link.serial for link in links), marks)
        )
        self._session.commands[DELETE.id].setEnabled(bool(nodes or links or marks))

    def _toggle_gate(self, serial: int) -> None:
        self._session.pending_actions.toggle_link(serial)
        self._session.panel_wanted.emit("next_clock")

    def _show_armed(self) -> None:
        if self._session.inside:
            return
        pending_actions = self._session.pending_actions.now
        captions: dict[str, list[str]] = {}
        for action in pending_actions.node_actions():
            captions.setdefault(action.node, []).append(armed_caption(action))
        self.canvas.overlay.show_armed(
            set(pending_actions.links), {node: ", ".join(each) for node, each in captions.items()}
        )

    def _reveal(self, place: Problem) -> None:
        if place.line is None:
            self._session.enter(None)
            self.canvas.reveal(node=place.node, link=place.link.serial if place.link else None)
