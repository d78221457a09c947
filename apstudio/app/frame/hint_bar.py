"""The hint bar above the canvas, which tells a beginner what to do next."""

import textwrap
from collections.abc import Set

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from apstudio import theme
from apstudio.app.services import Command, CommandRegistry, Document, LiveRun
from apstudio.examples import translate_example_text
from apstudio.i18n import N_, _
from apstudio.model.interior import Interior
from apstudio.model.project import Project
from apstudio.plots.labels import one_line
from apstudio.program.operations.generated import has_generated
from apstudio.simulation.live.snapshot import NodeActivity
from apstudio.style import icon, named, plain_label
from apstudio.widgets import CanvasTools, ElidedLabel, hbox, tool_button

ENTER = Command(
    "view.enter", N_("Op&en the node"), N_("Show the graph inside the selected node."), "", ("Alt+Down",)
)
LEAVE = Command(
    "view.leave", N_("&Back to the structure"), N_("Leave the graph inside a node."), "arrow-up", ("Alt+Up",)
)
_RECALL_THRESHOLD = 0.9
_MAX_DESCRIPTION_LENGTH = 400
# A project with more nodes than this gets no hints about missing parts.
_MAX_BEGINNER_NODES = 10


class Breadcrumb(QWidget):
    def __init__(self, document: Document, commands: CommandRegistry) -> None:
        super().__init__()
        self._document = document
        self._enter = commands.add(ENTER, lambda: document.enter_node(document.current_node))
        self._leave = commands.add(LEAVE, lambda: document.enter_node(None))
        up = tool_button(LEAVE.id, "arrow-left", "", self._leave.trigger, _("Structure"))
        up.setAutoRaise(True)
        up.setToolTip(self._leave.toolTip())
        self._name = named(plain_label(role="heading"), "inside")
        self.setLayout(hbox(up, plain_label("›"), self._name, spacing=4, margins=(0, 0, 6, 0)))
        for signal in (
            document.opened,
            document.edited,
            document.diagram_changed,
            document.selection_changed,
        ):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._document
        inside, current = document.entered_node, document.current_node
        self.setVisible(inside is not None)
        name = (document.project.node(current).label or current) if inside and current else ""
        self._name.setText(self.fontMetrics().elidedText(one_line(name), Qt.TextElideMode.ElideRight, 110))
        self._leave.setEnabled(inside is not None)
        self._enter.setEnabled(bool(not inside and current and document.project.node(current).kind.interior))


class HintBar(QFrame):
    def __init__(self, document: Document, run: LiveRun, breadcrumb: Breadcrumb, tools: CanvasTools) -> None:
        super().__init__()
        self.setProperty("role", "banner")
        self._document, self._run = document, run
        self._empty_hint = ""
        self._hint = named(ElidedLabel(), "hint")
        # The height is fixed, so that the canvas never shifts under the pointer.
        for widget in (self, self._hint):
            widget.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 1)
        self._icon = QLabel()
        self._update_icon()
        theme.changed.connect(self._update_icon)
        self.setLayout(hbox(breadcrumb, self._icon, (self._hint, 1), tools, margins=(6, 0, 6, 0)))
        for signal in (
            document.edited,
            document.diagram_changed,
            run.snapshot_changed,
            run.procedure_changed,
            run.pending_actions.changed,
        ):
            signal.connect(self._refresh)

    def set_empty_hint(self, text: str) -> None:
        self._empty_hint = text
        self._refresh()

    def _update_icon(self) -> None:
        self._icon.setPixmap(icon("lightbulb-on-outline", theme.current().accent).pixmap(QSize(16, 16)))

    def _refresh(self) -> None:
        run = self._run
        if self._empty_hint and not self._document.project.graph:
            self._hint.setText(self._empty_hint)
        elif self._document.entered_node or run.procedure is not None or run.snapshot.status != "running":
            self._hint.setText(_next_hint(self._document, run))


def _next_hint(document: Document, run: LiveRun) -> str:
    project, snapshot = document.project, run.snapshot
    if snapshot.status == "invalid":
        return _("The structure has errors, so it cannot run. See Problems.")
    if isinstance(document.diagram, Interior):
        return _(document.diagram.guide_hint)
    is_by_hand = run.procedure is None and (run.pending_actions.now or run.pending_actions.last)
    if run.procedure != "main" and not (snapshot.procedure or is_by_hand) and has_generated(project.program):
        return _operations_hint(snapshot.learned)
    nodes = project.nodes
    if nodes and not snapshot.clock and all(node.kind.name == "map" for node in nodes):
        node = project.node(document.current_node or nodes[0].id)
        return _("Double-click {id} to see its concepts and links.").format(id=node.label or node.id)
    classifier = next((node.id for node in nodes if node.kind.name == "classifier"), None)
    shows_description = snapshot.clock and project.description.strip()
    if classifier and not (snapshot.procedure or shows_description or run.pending_actions.now):
        return _classifier_hint(classifier in snapshot.learned).format(id=classifier)
    if run.procedure is not None:
        if shows_description:
            description = translate_example_text(project.description)
            return textwrap.shorten(description, _MAX_DESCRIPTION_LENGTH, placeholder="…")
        return _procedure_hint(run).format(name=snapshot.procedure or run.procedure)
    if hint := _other_kind_hint(project):
        return hint
    missing_part = _missing_part_hint(project)
    if missing_part and len(project.graph) <= _MAX_BEGINNER_NODES:
        return missing_part
    if run.pending_actions.now and (missing_part or not run.pending_actions.now.presenting):
        return _("Press Step to give these signals for one clock.")
    if missing_part:
        return _("Select a node or a link to set its signals in Next clock. Ctrl+F finds a node by name.")
    fed = (link.target for link in project.links if link.source in run.pending_actions.last.presenting)
    field = next((each for each in (*fed, *sorted(snapshot.learned)) if each in snapshot.learned), None)
    if field is not None:
        return _recall_hint(run, field, snapshot.activity.get(field, NodeActivity(0)))
    if run.pending_actions.now:
        return _("Press Teach. One clock brings the pattern to the field, and in the next it learns.")
    if not (is_by_hand or project.program) and len(project.graph) <= _MAX_BEGINNER_NODES:
        return _building_hint(project)
    return _("In Next clock, pick a name for the coder to present, or type your own.")


def _procedure_hint(run: LiveRun) -> str:
    snapshot = run.snapshot
    if snapshot.procedure:
        if snapshot.status == "running":
            return _("“{name}” is running. Press Pause to look at a clock.")
        return _("Press Step for the next clock of “{name}”, or Run to continue.")
    if snapshot.clock and run.last_started == run.procedure:
        return _("“{name}” has ended. Press Back to see its clocks, or Run to start it again.")
    return _("Press Run to watch “{name}”, or Step to take one clock at a time.")


def _other_kind_hint(project: Project) -> str | None:
    """Return a hint on the first map, Hopfield net, BAM or formal net, or None if any node has `learn`."""
    nodes = project.nodes
    other = next((node for node in nodes if node.kind.behaviour), None)
    if other is None or any("learn" in node.kind.actions for node in nodes):
        return None
    if other.kind.interior:
        return _("Double-click {id} to see inside it. Step takes one clock.").format(id=other.id)
    return _("Select {id} to set it up in its panel. Step takes one clock.").format(id=other.id)


def _classifier_hint(is_trained: bool) -> str:
    if is_trained:
        return _(
            "The classifier “{id}” is trained. In the Learning panel, use Try for one example, or Predict "
            "for new data."
        )
    return _("To train the classifier “{id}”, press Learn with your data open in the Learning panel.")


def _missing_part_hint(project: Project) -> str | None:
    """Return a hint to add a coder, an associative field or a link from the coder, if one is missing."""
    nodes = project.nodes
    coders = [node.id for node in nodes if "present" in node.kind.actions]
    fields = [node.id for node in nodes if "learn" in node.kind.actions]
    if not coders:
        return _("Drag a Coder from the palette onto the canvas. It turns names into neurons.")
    if not fields:
        hint = _("Drag from the dot of {id} to an empty place and choose Associative field.")
        return hint.format(id=coders[0])
    if not any(project.graph.out_degree(coder) for coder in coders):
        hint = _("Draw a link: drag from the dot on the right of {coder} to {field}.")
        return hint.format(coder=coders[0], field=fields[0])
    return None


def _recall_hint(run: LiveRun, field: str, activity: NodeActivity) -> str:
    now, last = run.pending_actions.now, run.pending_actions.last
    name, share = activity.best_matches[0] if activity.best_matches else ("", 0.0)
    if now.is_cue:
        hint = (
            _("Press Clear activity first, or what is active in {field} mixes with the cue.")
            if activity.count
            else _("Press Step to bring the cue to {field}.")
        )
    elif now:
        hint = _("To test recall, change Whole to In part. Or press Teach to store this too.")
    elif not activity.count:
        hint = _("{field} is silent, but it remembers. Pick a name that it learned, to give it a cue.")
    elif not last.is_cue or "learn" in activity.verbs:
        hint = _("{field} has learned. Press Clear activity to silence it; what it learned stays.")
    elif share < _RECALL_THRESHOLD:
        hint = _("{field} holds {share:.0%} of “{name}”. Press Step again to let it recall the rest.")
    else:
        hint = _("{field} recalled “{name}” from the cue. Teach it more names, or save it with Ctrl+S.")
    return hint.format(field=field, name=f"{name:.40}", share=share)


def _building_hint(project: Project) -> str:
    """Return a hint for the next step in building the chain coder → field → buffer → field of objects."""
    graph = project.graph
    coders, fields, buffers = (
        [node.id for node in project.nodes if node.kind.name == kind]
        for kind in ("coder", "associative", "buffer")
    )
    lower = [field for field in fields if not set(graph.predecessors(field)).isdisjoint(coders)]
    if not buffers:
        hint = _("To build objects, drag from the dot of {id} to an empty place and choose Buffer field.")
        return hint.format(id=(lower or fields)[0])
    buffer = buffers[0]
    upper = [field for field in fields if graph.has_edge(buffer, field)]
    if unlinked := [field for field in lower if field not in upper and not graph.has_edge(field, buffer)]:
        hint = _("Draw a link: drag from the dot on the right of {coder} to {field}.")
        return hint.format(coder=unlinked[0], field=buffer)
    if loose := [coder for coder in coders if not graph.out_degree(coder)] + [buffer] * (not upper):
        hint = _("Drag from the dot of {id} to an empty place and choose Associative field.")
        return hint.format(id=loose[0])
    if len(lower) == 1:
        return _(
            "For names, add a second Coder below the first. Or select {id} and teach it in Operations."
        ).format(id=upper[0])
    return _("Select {id}. In Operations, type a name and its parts, and press Teach.").format(id=upper[0])


def _operations_hint(learned: Set[str]) -> str:
    if learned:
        return _(
            "Teach more in Operations, or try Recognize and Decode there. Ctrl+S saves what was learned."
        )
    return _("Nothing is learned yet. In Operations, type a name and its parts, and press Teach.")
