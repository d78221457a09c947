"""Finds the fields that hold the parts of a field's objects, and the links needed to decode an object."""

from dataclasses import dataclass

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.elements import CROSS, Link, shift_offset
from apstudio.model.fields import ASSOCIATIVE, BUFFER, CODER
from apstudio.model.kinds import Kind
from apstudio.model.project import Project


@dataclass(frozen=True)
class LowerField:
    """An associative field that stores parts or names, and feeds the buffer that joins them into objects."""

    up: Link
    """The link from this field, which holds parts, to the buffer that gathers them into an object."""
    from_coder: Link | None
    """The link from a coder into the field that holds the parts, or None if a buffer feeds that field."""

    @property
    def id(self) -> str:
        return self.up.source


@dataclass(frozen=True)
class Level:
    """One level of a part-whole hierarchy: an associative field that stores objects, and its inputs.

    The objects' parts arrive through a buffer from the fields that store them, or directly from a coder.
    """

    input_link: Link
    """The link into the associative field that stores the objects, from its buffer or its coder."""
    parts: tuple[LowerField, ...] = ()
    names: LowerField | None = None

    @property
    def field(self) -> str:
        return self.input_link.target

    @property
    def lower_fields(self) -> tuple[LowerField, ...]:
        return (*self.parts, self.names) if self.names else self.parts

    @property
    def lower_levels(self) -> list[str]:
        return [lower.id for lower in self.parts if not lower.from_coder]


def find_level(project: Project, field: str, names: str | None = None) -> Level:
    """Return the links and fields that feed `field` with parts. Raise `ModelError` for unsuitable wiring."""
    if project.node(field).kind is not ASSOCIATIVE:
        raise ModelError(_("“{id}” cannot learn. Choose an associative field.").format(id=field))
    input_link = _find_input_link(project, field)
    lower = [_lower_field(project, up) for up in _inputs(project, input_link.source, ASSOCIATIVE)]
    naming = next((each for each in lower if each.id == names), None)
    if names is not None:
        project.node(names)
        if not lower:
            message = _("“{id}” is fed by a coder alone, so it takes no field of names.")
            raise ModelError(message.format(id=field))
        if naming is None:
            message = _("No excitatory link is drawn from “{source}” to “{target}”. Draw it first.")
            raise ModelError(message.format(source=names, target=input_link.source))
        if naming.from_coder is None:
            raise ModelError(
                _("A field of names must be fed by a coder, and “{id}” is not.").format(id=names)
            )
        if len(lower) == 1:
            message = _("Only names reach “{id}”. Draw a link to it from a field of parts.")
            raise ModelError(message.format(id=input_link.source))
    level = Level(input_link, tuple(each for each in lower if each is not naming), naming)
    _check_links(project, level)
    return level


def missing_links(project: Project, level: Level) -> list[Link]:
    """Return the links that the project lacks for decoding the objects of `level.field` into their parts."""
    if not level.parts:
        return []
    needed = [
        project.draft_link(level.input_link.source, level.field, effect="inhibit"),
        *(link_down(project, level, lower) for lower in level.lower_fields),
    ]
    return [link for link in needed if project.validate_link(link) is None]


def link_down(project: Project, level: Level, lower: LowerField) -> Link:
    """Return a link, not yet added, from `level`'s field of objects back to `lower`, undoing its shift."""
    shift = lower.up.shift
    return project.draft_link(level.field, lower.id, shift=CROSS if isinstance(shift, str) else -shift)


def buffers_below(project: Project, field: str, above: tuple[str, ...] = ()) -> set[str]:
    """Return the IDs of the input buffers of all the fields below `field` in its part-whole hierarchy.

    `above` lists the fields already visited. Raise `ModelError` if a field is among its own parts.
    """
    if field in above:
        message = _(
            "“{id}” is among its own parts. Remove the link that leads from it back to a buffer below."
        )
        raise ModelError(message.format(id=field))
    buffers: set[str] = set()
    for lower in find_level(project, field).lower_levels:
        buffers |= {_find_input_link(project, lower).source, *buffers_below(project, lower, (*above, field))}
    return buffers


def _inputs(project: Project, target: str, kind: Kind) -> list[Link]:
    """Return one excitatory link into `target` from each node of this kind, preferring an unshifted one."""
    chosen: dict[str, Link] = {}
    for link in project.links_at(target):
        is_input = link.target == target != link.source and link.effect == "excite"
        if is_input and project.node(link.source).kind is kind and not (link.source in chosen and link.shift):
            chosen[link.source] = link
    return list(chosen.values())


def _lower_field(project: Project, up: Link) -> LowerField:
    link = _find_input_link(project, up.source)
    return LowerField(up, link if project.node(link.source).kind is CODER else None)


def _find_input_link(project: Project, field: str) -> Link:
    from_buffers = _inputs(project, field, BUFFER)
    fed = [link for link in from_buffers if _inputs(project, link.source, ASSOCIATIVE)]
    if links := fed + _inputs(project, field, CODER):
        if shift_offset(links[0].shift, project.neurons):
            raise ModelError(_("Set the shift of the link {link} to 0.").format(link=links[0]))
        return links[0]
    if from_buffers:
        message = _("No associative field feeds the buffer “{id}”. Draw a link to it from a field of parts.")
        raise ModelError(message.format(id=from_buffers[0].source))
    message = _("Neither a coder of names nor a buffer feeds “{id}”. Draw a link to it from one of them.")
    raise ModelError(message.format(id=field))


def _check_links(project: Project, level: Level) -> None:
    """Raise `ModelError` if an always-open link would disturb teaching, recognizing or decoding `level`."""
    from_coders = [lower.from_coder for lower in level.lower_fields] if level.parts else [level.input_link]
    coders = {link.source for link in from_coders if link}
    used = {level.field, level.input_link.source, *(lower.id for lower in level.lower_fields)}
    for link in project.always_open:
        is_silent = not project.node(link.source).kind.inputs and link.source not in coders
        if link.target in used and link not in from_coders and not is_silent:
            message = _(
                "The link {link} is always open, which would mix the patterns. Set it to “When opened”."
            )
            raise ModelError(message.format(link=link))
