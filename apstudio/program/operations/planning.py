"""Generates a field's Teach, Recognize and Decode procedures, and previews the changes to the project."""

import ast
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, fields
from itertools import count
from typing import NamedTuple

from apstudio.errors import Error, ModelError
from apstudio.i18n import _
from apstudio.model.elements import Link
from apstudio.model.project import Project
from apstudio.model.scopes import scope_variables
from apstudio.model.source_lines import procedure_headers
from apstudio.program.lowering.calls import builtin_names
from apstudio.program.lowering.parser import parse
from apstudio.program.operations.codegen import ROLES, write_procedures
from apstudio.program.operations.generated import find_generated, replace_generated
from apstudio.program.operations.wiring import Level, buffers_below, find_level, missing_links

_NAMES_WORD = re.compile("name|имен|имя|назван", re.IGNORECASE)


@dataclass(frozen=True)
class Operations:
    """The names of the procedures that were generated to teach, recognize and decode in one field."""

    teach: str
    """The name of the procedure that teaches an object, given its name and a list of its parts."""
    recognize: str
    """The name of the procedure that takes a list of parts, and returns the object's name or "unknown"."""
    decode: str
    """The name of the procedure that takes an object's name, and returns its sorted parts or "unknown"."""
    teach_many: str
    """The name of the procedure that teaches a list of (name, parts) pairs."""


@dataclass
class OperationsPlan:
    """What `add_operations` changes in a project, for a field and the fields that store its parts."""

    links: list[Link] = field(default_factory=list)
    thinning_levels: dict[str, int] = field(default_factory=dict)
    """By buffer ID, a new `level` option, so it normalizes to other neurons than buffers upstream."""
    written: list[str] = field(default_factory=list)
    """The IDs of the fields whose Teach, Recognize and Decode procedures the plan adds or replaces."""
    edited: list[str] = field(default_factory=list)
    """The IDs of the fields whose procedures the plan replaces, losing edits that the user made."""
    program: str = ""
    """The text of the whole program, with the generated procedures."""

    def apply(self, project: Project) -> None:
        """Make the planned changes in the project, which must not have changed since the plan was made."""
        for link in self.links:
            project.link(link.source, link.target, effect=link.effect, shift=link.shift)
        for buffer, level in self.thinning_levels.items():
            project.edit(buffer, level=level)
        project.program = self.program

    def __bool__(self) -> bool:
        return bool(self.links or self.written)


def add_operations(
    project: Project, field: str, names: str | None = None, *, overwrite: bool = False
) -> Operations:
    """Add procedures that teach, recognize and decode a field's objects, and draw the links that they need.

    Lower levels of the part-whole hierarchy get procedures too. A second call rewrites only those whose
    wiring changed.

    Args:
        project: The project to change.
        field: The ID of an associative field, fed by a coder alone or, through a buffer, by fields that
            hold the objects' parts.
        names: The ID of the field of parts that holds the objects' names. Without it, labels are the names.
        overwrite: Whether outdated procedures are rewritten even if they were edited.

    Raises:
        Error: The field is not fed like that, the program has a syntax error, or edits would be lost. The
            project is then unchanged.
    """
    with project.transaction():
        plan = OperationsPlan()
        suffix = _add(project, field, names, plan)
        if plan.edited and not overwrite:
            message = _("The procedures of “{id}” were edited. Pass overwrite=True to rewrite them anyway.")
            raise ModelError(message.format(id=plan.edited[0]))
    return Operations(*(f"{role.name}_{suffix}" for role in fields(Operations)))


def _suggest_names(project: Project, field: str) -> str | None:
    """Return the ID of the field that should store the names of the objects that `field` learns, or None.

    It is one that feeds `field`. If `field` has generated procedures, they decide. Otherwise a field is
    preferred if it already stores another field's object names, or has "name" in its ID or `Node.label`.
    """
    choices = _name_fields(project, field)
    by_field = find_generated(project.program)
    if generated := by_field.get(field):
        return generated.names if generated.names in choices else None
    in_use = {generated.names for generated in by_field.values()}
    likely = [
        each for each in choices if each in in_use or _NAMES_WORD.search(each + project.node(each).label)
    ]
    return (likely or choices)[-1] if choices else None


def _name_fields(project: Project, field: str) -> list[str]:
    """Return the coder-fed fields that supply parts to `field`, or [] if just one field supplies parts."""
    parts = find_level(project, field).parts
    return [lower.id for lower in parts if lower.from_coder] if len(parts) > 1 else []


def fields_with_operations(project: Project) -> list[str]:
    """Return IDs of fields with generated Teach, Recognize and Decode code, or [] on a syntax error."""
    try:
        return [each for each in find_generated(project.program) if each in project]
    except Error:
        return []


def outdated_fields(project: Project) -> list[str]:
    """Return the fields whose generated procedures do not match the wiring and can be regenerated."""
    outdated = []
    by_field = find_generated(project.program) if fields_with_operations(project) else {}
    suffixes = {each: generated.suffix for each, generated in by_field.items()}
    for each, generated in by_field.items():
        with suppress(Error):
            is_wired = generated.names in _name_fields(project, each)
            level = find_level(project, each, generated.names if is_wired else None)
            if (
                missing_links(project, level)
                or not suffixes.keys() >= set(level.lower_levels)
                or generated.is_outdated(write_procedures(project, level, suffixes))
            ):
                outdated.append(each)
    return outdated


def _add(project: Project, field: str, names: str | None, plan: OperationsPlan) -> str:
    """Generate the procedures of a field and, recursively, of each buffer-fed field that holds its parts.

    Record the changes in `plan`. Return the suffix of the procedures' names, such as "af2" in `teach_af2`.
    """
    level = find_level(project, field, names)
    below = buffers_below(project, field)
    suffixes = {
        lower: _add(project, lower, _names_below(project, lower, names), plan) for lower in level.lower_levels
    }
    generated = find_generated(project.program).get(field)
    suffix = suffixes[field] = generated.suffix if generated else _unused_suffix(project, field)
    for link in missing_links(project, level):
        plan.links.append(project.link(link.source, link.target, effect=link.effect, shift=link.shift))
    if generated is None:
        _set_thinning_level(project, level, below, plan)
    texts = write_procedures(project, level, suffixes)
    if generated is None or generated.is_outdated(texts) or not texts.keys() <= generated.texts.keys():
        _check_hidden_names(project, "".join(texts.values()))
        project.program = replace_generated(project.program, suffix, texts)
        plan.written.append(field)
        if generated and generated.is_edited:
            plan.edited.append(field)
    plan.program = project.program
    return suffix


def _names_below(project: Project, field: str, names_above: str | None) -> str | None:
    if field not in find_generated(project.program) and names_above in _name_fields(project, field):
        return names_above
    return _suggest_names(project, field)


def _unused_suffix(project: Project, field: str) -> str:
    taken = procedure_headers(project.program).keys()
    stem = unicodedata.normalize("NFKC", field.lower())
    suffixes = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(each for each in suffixes if taken.isdisjoint(f"{role}_{each}" for role in ROLES))


def _set_thinning_level(project: Project, level: Level, below: set[str], plan: OperationsPlan) -> None:
    # Thinning twice with the same shifts would keep just the neurons that similar objects have in common.
    taken = {project.node(buffer).options.get("level", 0) for buffer in below}
    buffer = level.input_link.source
    if project.node(buffer).options.get("level", 0) in taken:
        plan.thinning_levels[buffer] = next(number for number in count() if number not in taken)
        project.edit(buffer, level=plan.thinning_levels[buffer])


def _check_hidden_names(project: Project, text: str) -> None:
    """Raise `ModelError` if a name defined in the program hides a node or a built-in that `text` uses."""
    used = {node.id for node in ast.walk(parse(text)) if isinstance(node, ast.Name)}
    variables = scope_variables(parse(project.program))
    procedures = procedure_headers(project.program).keys()
    if hidden := used & ((variables & set(project.graph)) | (procedures & builtin_names())):
        message = _("The program defines its own “{name}”, which the operations need. Rename it there.")
        raise ModelError(message.format(name=min(hidden)))


@dataclass(frozen=True)
class WiringStatus:
    level: Level | None = None
    """The examined field and the nodes that feed it, or None if they are miswired, as `problem` says."""
    problem: str = ""
    name_fields: list[str] = field(default_factory=list)
    plan: OperationsPlan = field(default_factory=OperationsPlan)
    suffix: str | None = None
    """The end of the generated procedures' names, such as "af2" in `teach_af2`, or None if there are none."""
    changes_names: bool = False
    """Whether the field chosen to store objects' names, if any, is not the one the procedures use."""

    @property
    def names(self) -> str | None:
        return self.level.names.id if self.level and self.level.names else None

    def describe_changes(self) -> str:
        """Return a message about changed wiring and planned diagram edits, or "" if there are none."""
        plan, sentences = self.plan, []
        if self.changes_names:
            sentences.append(_("The names move to another place, so teach the wholes again afterwards."))
        elif plan and self.suffix:
            sentences.append(_("The wiring has changed since the procedures were written."))
        if plan.links:
            links = ", ".join(map(_describe_link, plan.links))
            sentences.append(_("These missing links will be drawn: {links}.").format(links=links))
        for buffer, level in plan.thinning_levels.items():
            sentences.append(_("The Level of {id} will be set to {level}.").format(id=buffer, level=level))
        return " ".join(sentences)


def _describe_link(link: Link) -> str:
    text = str(link).replace(" ", "\N{NO-BREAK SPACE}")
    return _("{link} (inhibitory)").format(link=text) if link.effect == "inhibit" else text


def read_status(project: Project, field_id: str, chosen_names: str | None) -> WiringStatus:
    """Return whether procedures can be generated for a field, and what that would change.

    `chosen_names` says where the names of the field's objects are stored. It is the ID of a field that feeds
    this one, "" to store them only as labels, or None to choose automatically.
    """
    try:
        choices = _name_fields(project, field_id)
        names = chosen_names if chosen_names in ("", *choices) else _suggest_names(project, field_id)
        plan = OperationsPlan()
        _add(project.copy(), field_id, names or None, plan)
        generated = find_generated(project.program).get(field_id)
        level = find_level(project, field_id, names or None)
    except Error as error:
        return WiringStatus(problem=str(error))
    if generated is None:
        return WiringStatus(level, "", choices, plan)
    return WiringStatus(level, "", choices, plan, generated.suffix, generated.names != (names or None))


class WiringSurvey(NamedTuple):
    status: WiringStatus
    written: list[str]
    """The fields that have Teach, Recognize and Decode procedures."""
    outdated: list[str]
    """The IDs of the fields whose generated procedures no longer match the project's wiring."""


def survey_wiring(project: Project, field_id: str | None, chosen_names: str | None) -> WiringSurvey:
    """Return which fields have generated procedures, and which of those no longer match the wiring.

    With `field_id`, also say what generating would change. `chosen_names` says where its objects' names go.
    """
    status = read_status(project, field_id, chosen_names) if field_id else WiringStatus()
    return WiringSurvey(status, fields_with_operations(project), outdated_fields(project))
