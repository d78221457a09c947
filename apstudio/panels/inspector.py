"""The Inspector panel, which edits the options of the selection, or else of the entered node or project."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Protocol

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QVBoxLayout, QWidget

from apstudio.app.canvas_commands.navigation import FOCUS_CANVAS
from apstudio.app.option_form import MIXED, OptionForm
from apstudio.app.services import CommandRegistry, Document, Navigator
from apstudio.canvas.editing.editor import Editor
from apstudio.examples import translate_example_text
from apstudio.i18n import N_, _, ngettext
from apstudio.model.annotations import GROUP_OPTIONS, NOTE_OPTIONS, Note
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.interior import Interior, NameOption
from apstudio.model.options import Option, Text, validate_options
from apstudio.model.project import SETTINGS, Project
from apstudio.style import plain_label, plain_tooltip
from apstudio.widgets import ENTER_KEYS, show_text

NODE_NAME_OPTIONS = (
    Text("id", N_("ID"), N_("Its name in the program. Renaming changes the program too."), default=""),
    Text("label", N_("Label"), N_("Free text, shown on the canvas."), default=""),
)
INNER_NAME_OPTIONS = (
    Text("id", N_("ID"), N_("Its name on the canvas and in the program."), default=""),
    NODE_NAME_OPTIONS[1],
)


class Heading(NamedTuple):
    """The heading above the inspector's form. `details` describe the item, and `help` is a tooltip."""

    title: str
    details: str = ""
    help: str = ""


class InspectorSubject(Protocol):
    """An item whose options the Inspector edits. `values` raises `LookupError` if it has been deleted."""

    @property
    def options(self) -> tuple[Option, ...]: ...

    def heading(self) -> Heading: ...

    def values(self) -> Mapping[str, object]: ...

    def change(self, name: str, value: object) -> None: ...


class ProjectSubject:
    options = SETTINGS

    def __init__(self, project: Project) -> None:
        self._project = project

    def heading(self) -> Heading:
        return Heading(_("Project"))

    def values(self) -> Mapping[str, object]:
        values = {option.name: getattr(self._project, option.name) for option in SETTINGS}
        return values | {name: translate_example_text(values[name]) for name in ("title", "description")}

    def change(self, name: str, value: object) -> None:
        self._project.configure(**{name: value})


class NodeSubject:
    def __init__(self, diagram: Diagram, node: Node) -> None:
        self._diagram, self._key = diagram, node.key
        texts: tuple[Option, ...] = NODE_NAME_OPTIONS
        if isinstance(diagram, Interior):
            texts = (diagram.name_option,) if diagram.labelled else INNER_NAME_OPTIONS
        self.options = (*texts, *node.kind.options)

    def heading(self) -> Heading:
        node = self._node()
        return Heading(_(node.kind.title), "\n".join(self._diagram.describe(node)), _(node.kind.help))

    def values(self) -> Mapping[str, object]:
        node = self._node()
        return {"id": node.id, "label": node.label, **node.all_options()}

    def change(self, name: str, value: object) -> None:
        if name == "id":
            self._diagram.rename(self._node().id, str(value).strip())
        else:
            self._diagram.edit(self._node().id, **{name: value})

    def _node(self) -> Node:
        """Return the inspected node, even if it has been renamed. Raise `LookupError` if it was deleted."""
        if node := self._diagram.node_by_key(self._key):
            return node
        raise LookupError(self._key)


class LinkSubject:
    def __init__(self, diagram: Diagram, serial: int) -> None:
        self._diagram, self._serial = diagram, serial
        self.options = diagram.link_options

    def heading(self) -> Heading:
        diagram = self._diagram
        link = diagram.link_by_serial(self._serial)
        source, target = (diagram.node(end).label for end in link.ends) if diagram.labelled else link.ends
        direction = _("From {source} to {target}.").format(source=source, target=target)
        return Heading(_("Link"), "\n".join((direction, *diagram.describe(link))))

    def values(self) -> Mapping[str, object]:
        return self._diagram.link_values(self._diagram.link_by_serial(self._serial))

    def change(self, name: str, value: object) -> None:
        self._diagram.edit_link(self._diagram.link_by_serial(self._serial), **{name: value})


class AnnotationSubject:
    def __init__(self, diagram: Diagram, number: int) -> None:
        self._diagram, self._number = diagram, number
        self._is_note = isinstance(diagram.annotations.by_number(number), Note)
        self.options: tuple[Option, ...] = NOTE_OPTIONS if self._is_note else GROUP_OPTIONS

    def heading(self) -> Heading:
        title = _("Note") if self._is_note else _("Group")
        return Heading(title, help=_("It is for readers, and changes nothing in a run."))

    def values(self) -> Mapping[str, object]:
        annotation = vars(self._diagram.annotations.by_number(self._number))
        return {option.name: annotation[option.name] for option in self.options}

    def change(self, name: str, value: object) -> None:
        annotations = self._diagram.annotations
        annotation: Any = annotations.by_number(self._number)
        self._diagram.set_annotations(
            annotations.with_annotation(
                replace(annotation, **validate_options(self.options, {name: value}, ""))
            )
        )


class MultiSubject:
    """Edits several selected items at once, by the options that all nodes, links or annotations share."""

    def __init__(self, *groups: Sequence[InspectorSubject]) -> None:
        self._count = sum(map(len, groups))
        self._owners: dict[str, Sequence[InspectorSubject]] = {}
        self.options: tuple[Option, ...] = ()
        for subjects in filter(None, groups):
            for option in subjects[0].options:
                is_new = option.name not in ("id", *self._owners) and not isinstance(option, NameOption)
                if is_new and all(option in subject.options for subject in subjects):
                    self._owners[option.name] = subjects
                    self.options += (option,)

    def heading(self) -> Heading:
        title = ngettext("{count} item selected", "{count} items selected", self._count)
        advice = (
            _("A change here is made to all that have the option.")
            if self.options
            else _("They have no option in common.")
        )
        return Heading(title.format(count=self._count), advice)

    def values(self) -> Mapping[str, object]:
        subjects = {subject for owners in self._owners.values() for subject in owners}
        values_of = {subject: subject.values() for subject in subjects}
        found = {
            name: [values_of[subject][name] for subject in owners] for name, owners in self._owners.items()
        }
        return {name: each[0] if each.count(each[0]) == len(each) else MIXED for name, each in found.items()}

    def change(self, name: str, value: object) -> None:
        for subject in self._owners[name]:
            subject.change(name, value)


class InspectorPanel(QScrollArea):
    def __init__(self, document: Document, commands: CommandRegistry, navigator: Navigator) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 32)
        self._document, self._commands = document, commands
        self._title = plain_label(role="heading", wrap=True)
        self._details = plain_label(role="help", wrap=True)
        self._subject: InspectorSubject = ProjectSubject(document.project)
        self._form = OptionForm((), partial(self._apply, document.editor, self._subject))
        self._identity: object = None
        self._rename_editor: QWidget | None = None
        """The editor focused by Rename. Pressing Enter in it returns the focus to the canvas."""
        page = QWidget()
        self._column = QVBoxLayout(page)
        for widget in (self._title, self._details, self._form):
            self._column.addWidget(widget)
        self._column.addStretch()
        self.setWidget(page)
        document.opened.connect(self._on_selection_changed)
        document.selection_changed.connect(self._on_selection_changed)
        document.edited.connect(self._refresh)
        navigator.rename_requested.connect(self._start_rename)
        document.commit_requested.connect(lambda: self._form.commit())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        renamed = event.key() in ENTER_KEYS and QApplication.focusWidget() is self._rename_editor
        if renamed or event.key() == Qt.Key.Key_Escape:
            self._rename_editor = None
            self._commands[FOCUS_CANVAS.id].trigger()
        else:
            super().keyPressEvent(event)

    def _start_rename(self) -> None:
        self._form.focus_first_row()
        self._rename_editor = self._form.focusWidget()

    def _on_selection_changed(self) -> None:
        document = self._document
        project, diagram, selection = document.project, document.diagram, document.selection
        editor = document.diagram_editor
        nodes = [diagram.node(node_id) for node_id in selection.nodes]
        groups: tuple[list[InspectorSubject], ...] = (
            [NodeSubject(diagram, node) for node in nodes],
            [LinkSubject(diagram, serial) for serial in selection.links],
            [AnnotationSubject(diagram, number) for number in selection.annotations],
        )
        if subjects := [subject for group in groups for subject in group]:
            subject = subjects[0] if len(subjects) == 1 else MultiSubject(*groups)
            identity = (
                diagram,
                [node.key for node in nodes],
                selection.links,
                selection.annotations,
                subject.options,
            )
            self._inspect(identity, subject, editor)
        elif document.entered_node:
            node = project.node(document.entered_node)
            self._inspect((project, node.key), NodeSubject(project, node), document.editor)
        else:
            self._inspect(project, ProjectSubject(project), editor)

    def _inspect(self, identity: object, subject: InspectorSubject, editor: Editor) -> None:
        if identity != self._identity:
            old = self._form
            self._identity, self._subject = identity, subject
            self._form = OptionForm(subject.options, partial(self._apply, editor, subject))
            self._column.replaceWidget(old, self._form)
            self._form.show()
            old.hide()
            old.deleteLater()
        self._refresh()

    def _refresh(self) -> None:
        try:
            values = self._subject.values()
        except LookupError:
            return  # The item was deleted, and a change of selection follows.
        heading = self._subject.heading()
        self._title.setText(heading.title)
        self._title.setToolTip(plain_tooltip(heading.help))
        show_text(self._details, heading.details)
        self._form.show_values(values)

    def _apply(self, editor: Editor, subject: InspectorSubject, option: Option, value: object) -> None:
        text = _("Change “{option}”").format(option=_(option.title))
        with suppress(LookupError), editor.edit(text):
            subject.change(option.name, value)
