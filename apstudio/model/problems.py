"""Errors and warnings about a project, each tied to its place."""

from dataclasses import dataclass
from typing import Literal

from apstudio.i18n import _
from apstudio.model.elements import Link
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
    reasons = [(size_refusal(project.neurons, project.assembly), None)]
    link_reasons = [(project.refusal(link), link) for link in project.links]
    return [Problem("error", reason, link=link) for reason, link in (*reasons, *link_reasons) if reason]
