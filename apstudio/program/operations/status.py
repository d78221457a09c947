"""Whether a field can have generated procedures, and what generating them would change."""

from dataclasses import dataclass, field
from typing import NamedTuple

from apstudio.errors import Error
from apstudio.i18n import _
from apstudio.model.elements import Link
from apstudio.model.project import Project
from apstudio.program.operations.adding import (
    OperationsPlan,
    fields_with_operations,
    name_fields,
    outdated_fields,
    plan_operations,
    suggest_names,
)
from apstudio.program.operations.sections import find_sections
from apstudio.program.operations.wiring import Level, find_level


@dataclass(frozen=True)
class WiringStatus:
    level: Level | None = None
    """The level of the hierarchy that the field forms, or None if `problem` says why it forms none."""
    problem: str = ""
    name_fields: list[str] = field(default_factory=list)
    plan: OperationsPlan = field(default_factory=OperationsPlan)
    suffix: str | None = None
    """The suffix in the names of the field's generated procedures, or None if they are not generated yet."""
    changes_names: bool = False
    """Whether the generated procedures keep the objects' names elsewhere than the user has now chosen."""

    @property
    def names(self) -> str | None:
        return self.level.names.id if self.level and self.level.names else None

    def offer(self) -> str:
        """Return a text on what generating the procedures would change, or "" if they are up to date."""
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
    """Return the status of a field's wiring.

    `chosen_names` is the ID of the field for names, "" for labels, or None if not chosen.
    """
    try:
        choices = name_fields(project, field_id)
        names = chosen_names if chosen_names in ("", *choices) else suggest_names(project, field_id)
        plan = plan_operations(project, field_id, names or None)
        section = find_sections(project.program).get(field_id)
        level = find_level(project, field_id, names or None)
    except Error as error:
        return WiringStatus(problem=str(error))
    if section is None:
        return WiringStatus(level, "", choices, plan)
    return WiringStatus(level, "", choices, plan, section.suffix, section.names != (names or None))


class WiringSurvey(NamedTuple):
    status: WiringStatus
    written: list[str]
    """The fields that have generated procedures."""
    outdated: list[str]
    """The fields whose generated procedures do not match the wiring."""


def survey_wiring(project: Project, field_id: str | None, chosen_names: str | None) -> WiringSurvey:
    """Return the status of one field, if given, and which fields have generated or outdated procedures."""
    status = read_status(project, field_id, chosen_names) if field_id else WiringStatus()
    return WiringSurvey(status, fields_with_operations(project), outdated_fields(project))
