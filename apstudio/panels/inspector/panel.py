"""The Inspector panel, which edits the options of the selection, or else of the project."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QVBoxLayout, QWidget

from apstudio.app.canvas_commands.navigation import FOCUS_CANVAS
from apstudio.app.option_form import ENTER_KEYS, OptionForm
from apstudio.app.services import CommandRegistry, Document, Navigator
from apstudio.app.style import plain_label, plain_tooltip
from apstudio.canvas.editing.editor import Editor
from apstudio.i18n import _
from apstudio.model.options import Option
from apstudio.panels.inspector.subjects import (
    AnnotationSubject,
    InspectorSubject,
    LinkSubject,
    MultiSubject,
    NodeSubject,
    ProjectSubject,
)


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
            [AnnotationSubject(diagram, number) for number in selection.marks],
        )
        if subjects := [subject for group in groups for subject in group]:
            subject = subjects[0] if len(subjects) == 1 else MultiSubject(*groups)
            identity = (
                diagram,
                [node.key for node in nodes],
                selection.links,
                selection.marks,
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
        self._title.setToolTip(plain_tooltip(heading.help) if heading.help else "")
        self._details.setText(heading.details)
        self._details.setVisible(bool(heading.details))
        self._form.show_values(values)

    def _apply(self, editor: Editor, subject: InspectorSubject, option: Option, value: object) -> None:
        text = _("Change “{option}”").format(option=_(option.title))
        with suppress(LookupError), editor.edit(text):
            subject.change(option.name, value)
