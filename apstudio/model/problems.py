"""Errors and warnings about a project, and the validation of its structure."""

from dataclasses import dataclass, field
from typing import Literal

from apstudio.i18n import _
from apstudio.model.elements import Link
from apstudio.model.memory_limits import validate_footprint, validate_synapse_memory
from apstudio.model.project import Project, validate_sizes


@dataclass(frozen=True)
class Problem:
    """An error or warning about a node, a link, a program line or, with none of these, the project."""

    severity: Literal["error", "warning"]
    message: str
    node: str | None = None
    link: Link | None = None
    line: int | None = None
    clock: int | None = field(default=None, compare=False)
    """The clock (time step) at which a simulation first gave this warning."""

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
        when = "" if self.clock is None else " " + _("(clock {clock})").format(clock=self.clock)
        return f"{self.place}: {self.message}{when}"


def structure_errors(project: Project) -> list[Problem]:
    """Return the errors in the nodes, links and settings that prevent a run. The program is not checked."""
    too_large = [node for node in project.nodes if validate_synapse_memory(project.neurons, [node])]
    reasons = (
        validate_sizes(project.neurons, project.assembly),
        validate_footprint(project),
        validate_synapse_memory(project.neurons, too_large),
    )
    errors = [Problem("error", reason) for reason in reasons if reason]
    for link in project.links:
        if reason := project.validate_link(link):
            errors.append(Problem("error", reason, link=link))
    for node in project.nodes:
        settings = project.node_settings(node)
        conflicts = (option.find_conflict(settings[option.name], settings) for option in node.kind.options)
        if reason := next(filter(None, conflicts), None):
            errors.append(Problem("error", reason, node=node.id))
    return errors
