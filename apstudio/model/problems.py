"""Errors and warnings about a project, each tied to its place."""

from dataclasses import dataclass
from typing import Literal

from apstudio.i18n import _
from apstudio.model.elements import Link, Node
from apstudio.model.memory_limits import footprint_refusal, room_refusal
from apstudio.model.project import Project, size_refusal


@dataclass(frozen=True)
class Problem:
    """With no node, link or line, it concerns the project's settings."""

    severity: Literal["error", "warning"]
    message: str
    node: str | None = None
    link: Link | None = None
    line: int | None = None

    @property
    def place(self) -> str:
        if self.line is not None:
            return _("program line {line}").format(line=self.line)
        if self.link is not None:
            return _("link {link}").format(link=self.link)
        if self.node is not None:
            return _("node {id}").format(id=self.node)
        return _("project")

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


def structure_errors(project: Project) -> list[Problem]:
    """What keeps the structure from running, whatever its program says."""
    too_large = [node for node in project.nodes if room_refusal(project.neurons, [node])]
    reasons = (
        size_refusal(project.neurons, project.assembly),
        footprint_refusal(project),
        room_refusal(project.neurons, too_large),
    )
    return [
        *(Problem("error", reason) for reason in reasons if reason),
        *(Problem("error", reason, link=link) for link in project.links if (reason := project.refusal(link))),
        *(
            Problem("error", reason, node=node.id)
            for node in project.nodes
            if (reason := _conflict(project, node))
        ),
    ]


def _conflict(project: Project, node: Node) -> str | None:
    settings = project.settings_of(node)
    reasons = (option.conflict(settings[option.name], settings) for option in node.kind.options)
    return next(filter(None, reasons), None)
