"""Errors and warnings about a project, each tied to its place."""

from dataclasses import dataclass
from typing import Literal

from apstudio.i18n import _
from apstudio.model.elements import Link, Node
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.project import Project, size_refusal
from apstudio.model.room import footprint_refusal, room_refusal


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
    reasons = [(size_refusal(project.neurons, project.assembly), None), (footprint_refusal(project), None)]
    link_reasons = [(project.refusal(link), link) for link in project.links]
    problems = [Problem("error", reason, link=link) for reason, link in (*reasons, *link_reasons) if reason]
    node_reasons = [(_node_refusal(project, node), node.id) for node in project.nodes]
    return problems + [Problem("error", reason, node=node) for reason, node in node_reasons if reason]


def _node_refusal(project: Project, node: Node) -> str | None:
    for option in node.kind.options:
        if option.name in node.options and (
            reason := option.conflict(node.options[option.name], project.settings_of(node))
        ):
            return reason
    if node.kind is not NUMBER_CODER:
        return size_refusal(project.neurons, node.options.get("assembly", 0)) or room_refusal(
            project.neurons, [node]
        )
    options = node.all_options()
    if options["lowest"] >= options["highest"]:
        return _("“lowest” must be below “highest”.")
    if (needed := (options["spans"] + 1) * project.assembly) > project.neurons:
        message = _("{spans} spans need {needed:,} neurons, and n is {n:,}. Lower “spans”.")
        return message.format(spans=options["spans"], needed=needed, n=project.neurons)
    return None
