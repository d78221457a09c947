"""Finds errors and likely mistakes in a project's nodes, links and program, without running it."""

from collections.abc import Iterator

import networkx as nx

from apstudio.i18n import _
from apstudio.model import control_signals
from apstudio.model.problems import Problem, structure_errors
from apstudio.model.project import Project, require_project
from apstudio.model.reachability import downstream
from apstudio.program.compiler import compile_with_diagnostics
from apstudio.program.lowering.builder import ActionLine, ActionUse


def validate(project: Project) -> list[Problem]:
    """Return the problems that can be found without running the project: errors, then warnings."""
    unit = compile_with_diagnostics(require_project(project))[1]
    uses = [use for line in unit.action_lines for use in line.uses]
    problems = structure_errors(project)
    problems += dict.fromkeys(Problem("error", error.message, line=error.line) for error in unit.errors)
    # A program with errors is only partly compiled, so warnings about what it omits would be false.
    if unit.procedures and not unit.errors:
        problems += _links_never_opened(project, uses)
    if unit.procedures or not unit.errors:
        problems += _unreachable_fields(project, uses)
    for line in unit.action_lines:
        problems += _learning_too_early(project, line)
    return problems


def _links_never_opened(project: Project, uses: list[ActionUse]) -> Iterator[Problem]:
    openings = [use for use in uses if use.verb in control_signals.LINK_EFFECTS]
    certain = {control_signals.find_link(project, use.action) for use in openings if use.action}
    possible = {(control_signals.LINK_EFFECTS[use.verb], *use.ends) for use in openings if not use.action}
    for link in project.links:
        fitting = {
            (link.effect, source, target) for source in (link.source, None) for target in (link.target, None)
        }
        if link.open == "gated" and link not in certain and fitting.isdisjoint(possible):
            message = _("The program never opens this link. Add {call} to it, or set the link always open.")
            yield Problem("warning", message.format(call=control_signals.format_link_action(link)), link=link)


def _unreachable_fields(project: Project, uses: list[ActionUse]) -> Iterator[Problem]:
    forced = {use.node for use in uses if use.verb == "force"}
    sources = {
        node.id
        for node in project.nodes
        if node.kind.behaviour
        or not node.kind.inputs
        or ("force" in node.kind.actions and not forced.isdisjoint({node.id, None}))
    }
    excitatory = nx.subgraph_view(
        project.graph, filter_edge=lambda *edge: project.link_by_serial(edge[-1]).effect == "excite"
    )
    reached = downstream(excitatory, sources)
    for node in project.nodes:
        if node.id not in reached:
            message = _(
                "Nothing can reach “{id}”. Draw an excitatory link to it from a coder or an active field."
            )
            yield Problem("warning", message.format(id=node.id), node=node.id)


def _learning_too_early(project: Project, line: ActionLine) -> Iterator[Problem]:
    if line.is_with:
        return
    for field in dict.fromkeys(use.node for use in line.uses if use.verb == "learn"):
        if field in project and field and any(_brings_pattern(project, use, field) for use in line.uses):
            message = _(
                "“{id}” learns what it held before this clock, not the pattern that this line brings. "
                "Move learn to the next line."
            )
            yield Problem("warning", message.format(id=field), line=line.line)


def _brings_pattern(project: Project, use: ActionUse, field: str) -> bool:
    if use.verb == "present" and use.node:
        links = project.links_between(use.node, field)
        return any(link.effect == "excite" and link.open == "always" for link in links)
    return (use.verb, use.node) == ("force", field) or (use.verb, use.ends[1]) == ("send", field)
