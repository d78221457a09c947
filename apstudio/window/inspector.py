"""The options of the selected node or link or, with nothing selected, of the project."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Protocol

from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from apstudio.i18n import N_, _, ngettext
from apstudio.model.elements import LINK_OPTIONS, Node
from apstudio.model.options import Option, Text
from apstudio.model.project import SETTINGS, Project
from apstudio.window.option_form import OptionForm
from apstudio.window.session import Session
from apstudio.window.style import plain_label

NODE_TEXTS = (
    Text("id", N_("ID"), N_("Its name in the program. Renaming changes the program too."), default=""),
    Text("label", N_("Label"), N_("Free text, shown on the canvas."), default=""),
)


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
    def __init__(self, project: Project, node: Node) -> None:
        self._project = project
        self._key, self._kind = node.key, node.kind
        self.options = (*NODE_TEXTS, *node.kind.options)

    def heading(self) -> tuple[str, str]:
        return _(self._kind.title), _(self._kind.help)

    def values(self) -> Mapping[str, object]:
        node = self._node()
        return {"id": node.id, "label": node.label, **node.all_options()}

    def change(self, name: str, value: object) -> None:
        if name == "id":
            self._project.rename(self._node().id, str(value).strip())
        else:
            self._project.edit(self._node().id, **{name: value})

    def _node(self) -> Node:
        """By its key, which outlives renaming."""
        return {node.key: node for node in self._project.nodes}[self._key]


class LinkSubject:
    options = LINK_OPTIONS

    def __init__(self, project: Project, serial: int) -> None:
        self._project, self._serial = project, serial

    def heading(self) -> tuple[str, str]:
        source, target = self._project.link_numbered(self._serial).ends
        return _("Link"), _("From {source} to {target}.").format(source=source, target=target)

    def values(self) -> Mapping[str, object]:
        link = self._project.link_numbered(self._serial)
        return {option.name: getattr(link, option.name) for option in LINK_OPTIONS}

    def change(self, name: str, value: object) -> None:
        self._project.edit_link(self._project.link_numbered(self._serial), **{name: value})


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
        self._form = OptionForm((), partial(self._apply, self._subject))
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
        project, selection = self._session.project, self._session.selection
        if (count := len(selection.nodes) + len(selection.links)) > 1:
            self._inspect(("several", count), SeveralSubject(count))
        elif selection.nodes:
            node = project.node(selection.nodes[0])
            self._inspect((project, node.key), NodeSubject(project, node))
        elif selection.links:
            self._inspect((project, selection.links[0]), LinkSubject(project, selection.links[0]))
        else:
            self._inspect(project, ProjectSubject(project))

    def _inspect(self, identity: object, subject: Subject) -> None:
        if identity != self._identity:
            old = self._form
            self._identity, self._subject = identity, subject
            self._form = OptionForm(subject.options, partial(self._apply, subject))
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

    def _apply(self, subject: Subject, option: Option, value: object) -> None:
        text = _("Change “{option}”").format(option=_(option.title))
        with suppress(LookupError), self._session.editor.edit(text):
            subject.change(option.name, value)
