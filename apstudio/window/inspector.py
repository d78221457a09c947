"""The options of the selected node or link or, with nothing selected, of the project."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from apstudio.canvas.editor import Editor
from apstudio.i18n import N_, _, ngettext
from apstudio.model.diagram import Diagram
from apstudio.model.elements import Node
from apstudio.model.options import Option, Text
from apstudio.model.project import SETTINGS, Project
from apstudio.window.option_form import OptionForm
from apstudio.window.session import Session
from apstudio.window.style import plain_label

NODE_TEXTS = (
    Text("id", N_("ID"), N_("Its name in the program. Renaming changes the program too."), default=""),
    Text("label", N_("Label"), N_("Free text, shown on the canvas."), default=""),
)
INNER_TEXTS = (
    Text("id", N_("ID"), N_("Its name on the canvas and in the program."), default=""),
    NODE_TEXTS[1],
)
NAME = Text("label", N_("Name"), N_("Free text. No two can be the same."), default="")


class Subject(Protocol):
    """What is being inspected. Once it is gone from the project, `values` raises `LookupError`."""

    @property
    def options(self) -> tuple[Option, ...]: ...

    def heading(self) -> tuple[str, str]:
        """A title and a line of help."""

    def values(self) -> Mapping[str, object]: ...

    def change(self, name: str, value: object) -> None: ...


class ProjectSubject:
    options = SETTINGS

    def __init__(self, project: Project) -> None:
        self._project = project

    def heading(self) -> tuple[str, str]:
        return _("Project"), ""

    def values(self) -> Mapping[str, object]:
        return {option.name: getattr(self._project, option.name) for option in SETTINGS}

    def change(self, name: str, value: object) -> None:
        self._project.configure(**{name: value})


class NodeSubject:
    def __init__(self, diagram: Diagram, node: Node) -> None:
        self._diagram, self._key = diagram, node.key
        texts = (NAME,) if diagram.labelled else INNER_TEXTS if diagram.compact else NODE_TEXTS
        self.options = (*texts, *node.kind.options)

    def heading(self) -> tuple[str, str]:
        node = self._node()
        return _(node.kind.title), "\n".join((_(node.kind.help), *self._diagram.describe(node)))

    def values(self) -> Mapping[str, object]:
        node = self._node()
        return {"id": node.id, "label": node.label, **node.all_options()}

    def change(self, name: str, value: object) -> None:
        if name == "id":
            self._diagram.rename(self._node().id, str(value).strip())
        else:
            self._diagram.edit(self._node().id, **{name: value})

    def _node(self) -> Node:
        """By its key, which outlives renaming."""
        if node := self._diagram.node_keyed(self._key):
            return node
        raise LookupError(self._key)


class LinkSubject:
    def __init__(self, diagram: Diagram, serial: int) -> None:
        self._diagram, self._serial = diagram, serial
        self.options = diagram.link_options

    def heading(self) -> tuple[str, str]:
        diagram = self._diagram
        link = diagram.link_numbered(self._serial)
        source, target = (diagram.node(end).label for end in link.ends) if diagram.labelled else link.ends
        course = _("From {source} to {target}.").format(source=source, target=target)
        return _("Link"), "\n".join((course, *diagram.describe(link)))

    def values(self) -> Mapping[str, object]:
        return self._diagram.link_values(self._diagram.link_numbered(self._serial))

    def change(self, name: str, value: object) -> None:
        self._diagram.edit_link(self._diagram.link_numbered(self._serial), **{name: value})


class SeveralSubject:
    options = ()

    def __init__(self, count: int) -> None:
        self._count = count

    def heading(self) -> tuple[str, str]:
        title = ngettext("{count} item selected", "{count} items selected", self._count)
        return title.format(count=self._count), _("Select one node or link to edit it.")

    def values(self) -> Mapping[str, object]:
        return {}

    def change(self, name: str, value: object) -> None:
        raise KeyError(name)


class Inspector(QScrollArea):
    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 32)
        self._session = session
        self._title = plain_label(role="heading", wrap=True)
        self._help = plain_label(role="help", wrap=True)
        self._subject: Subject = ProjectSubject(session.project)
        self._form = OptionForm((), partial(self._apply, session.editor, self._subject))
        self._identity: object = None
        page = QWidget()
        self._column = QVBoxLayout(page)
        for widget in (self._title, self._help, self._form):
            self._column.addWidget(widget)
        self._column.addStretch()
        self.setWidget(page)
        session.opened.connect(self._follow_selection)
        session.selection_changed.connect(self._follow_selection)
        session.edited.connect(self._refresh)
        session.typing_due.connect(lambda: self._form.commit())

    def _follow_selection(self) -> None:
        session = self._session
        project, diagram, selection = session.project, session.diagram, session.selection
        editor = session.diagram_editor
        if (count := len(selection.nodes) + len(selection.links)) > 1:
            self._inspect(("several", count), SeveralSubject(count), editor)
        elif selection.nodes:
            node = diagram.node(selection.nodes[0])
            self._inspect((diagram, node.key), NodeSubject(diagram, node), editor)
        elif selection.links:
            self._inspect((diagram, selection.links[0]), LinkSubject(diagram, selection.links[0]), editor)
        elif session.inside:
            node = project.node(session.inside)
            self._inspect((project, node.key), NodeSubject(project, node), session.editor)
        else:
            self._inspect(project, ProjectSubject(project), editor)

    def _inspect(self, identity: object, subject: Subject, editor: Editor) -> None:
        if identity != self._identity:
            old = self._form
            self._identity, self._subject = identity, subject
            self._form = OptionForm(subject.options, partial(self._apply, editor, subject))
            self._column.replaceWidget(old, self._form)
            old.hide()
            old.deleteLater()
        self._refresh()

    def _refresh(self) -> None:
        try:
            values = self._subject.values()
        except LookupError:
            return  # It was deleted, and the selection is about to say so.
        title, help_text = self._subject.heading()
        self._title.setText(title)
        self._help.setText(help_text)
        self._help.setVisible(bool(help_text))
        self._form.show_values(values)

    def _apply(self, editor: Editor, subject: Subject, option: Option, value: object) -> None:
        text = _("Change “{option}”").format(option=_(option.title))
        with suppress(LookupError), editor.edit(text):
            subject.change(option.name, value)
