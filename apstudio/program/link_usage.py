"""Finds the links that each line of a half-typed program uses, for the canvas to highlight."""

from apstudio.errors import ProgramError
from apstudio.model import control_signals
from apstudio.model.elements import Link
from apstudio.model.project import Project
from apstudio.program.compiler import compile_with_diagnostics
from apstudio.program.lowering.builder import ActionUse
from apstudio.program.lowering.parser import parse

_MAX_BROKEN_LINES = 3


def gated_links(project: Project, verb: str) -> list[Link]:
    effect = control_signals.LINK_EFFECTS[verb]
    return [link for link in project.links if link.effect == effect and link.open == "gated"]


def links_by_line(project: Project) -> dict[int, frozenset[int]]:
    """Map each program line to the serial numbers of the links that its actions may use."""
    unit = compile_with_diagnostics(project)[1]
    if unit.errors and not unit.action_lines:
        patched = project.copy()
        patched.program = _patch_syntax_errors(project.program)
        unit = compile_with_diagnostics(patched)[1]
    found: dict[int, frozenset[int]] = {}
    by_use: dict[ActionUse, frozenset[int]] = {}
    for line in unit.action_lines:
        for use in line.uses:
            if use not in by_use:
                by_use[use] = frozenset(link.serial for link in _links_used_by(project, use))
            found[line.line] = found.get(line.line, frozenset()) | by_use[use]
    return found


def _patch_syntax_errors(text: str) -> str:
    """Replace the first few unparsable lines with placeholders, so that the rest can be compiled."""
    lines = text.split("\n")
    for _attempt in range(_MAX_BROKEN_LINES):
        try:
            parse("\n".join(lines))
            break
        except ProgramError as error:
            index = min(error.line or 1, len(lines)) - 1
            indent = _indent(lines[index])
            following = next((line for line in lines[index + 1 :] if line.strip()), "")
            opener = "if True:" if indent else f"def unfinished{index}():"
            lines[index] = indent + (opener if len(_indent(following)) > len(indent) else "pass")
    return "\n".join(lines)


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _links_used_by(project: Project, use: ActionUse) -> list[Link]:
    if use.verb == "present":
        return [link for link in project.always_open if link.source == use.node]
    if use.verb not in control_signals.LINK_EFFECTS:
        return []
    if use.action:
        return [control_signals.find_link(project, use.action)]
    source, target = use.ends
    links = gated_links(project, use.verb)
    return [link for link in links if source in (None, link.source) and target in (None, link.target)]
