"""Converts a project to and from TOML. The text is stable, so a small edit gives a small diff."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from apstudio.errors import ModelError
from apstudio.formats.files import as_file_errors
from apstudio.formats.projects.toml_comments import Identities, has_comments, insert_comments, read_comments
from apstudio.formats.projects.toml_text import format_key, format_pairs, format_section, parse
from apstudio.i18n import _
from apstudio.model.annotations import (
    Group,
    Note,
    create_annotations,
    read_group,
    read_note,
    serialize_groups,
    serialize_notes,
)
from apstudio.model.changes import LinkChange, SettingChange
from apstudio.model.debugging import WATCH_OPTIONS, Watch
from apstudio.model.diagram import MAX_LINKS, MAX_NODES
from apstudio.model.elements import LINK_OPTIONS, Link, Node
from apstudio.model.kinds import get_kind
from apstudio.model.options import Text, check_keys, serialize_position, validate_options
from apstudio.model.project import ALL_SETTINGS, SETTINGS, Project
from apstudio.model.tables import Table

FORMAT = 1

_SETTINGS = {option.name: option for option in ALL_SETTINGS}
_FORMAT_LINE = re.compile(r"^format *= *([0-9]{1,9})\b", re.MULTILINE)


def dumps(project: Project, comments: bool = True) -> str:
    """Return the project as TOML, with the comments of its original file unless `comments` is false."""
    # Sizes and seed are always written, so that a file keeps its meaning if the defaults change.
    settings = {
        option.name: getattr(project, option.name)
        for option in SETTINGS
        if getattr(project, option.name) or not isinstance(option, Text)
    }
    blocks = [
        format_pairs({"format": FORMAT, **settings}),
        format_pairs({"program": project.program}) if project.program else "",
        format_pairs({"breakpoints": list(project.breakpoints)}) if project.breakpoints else "",
        *(_format_node(node) for node in project.nodes),
        *(_format_link(link, project) for link in project.links),
        *_format_annotations(project),
        *(_format_watch(watch) for watch in project.watches),
        *(_format_table(name, table) for name, table in sorted(project.tables.items())),
    ]
    text = "\n".join(filter(None, blocks))
    if comments and project.comments:
        return insert_comments(text, project.comments, _identities(project))
    return text


def _identities(project: Project) -> Identities:
    """Map nodes and links to stable identities, so that their comments survive renames and removals."""
    return {
        **{("nodes", node.id): ("node", node.key) for node in project.nodes},
        **{("links", number): ("link", link.serial) for number, link in enumerate(project.links)},
    }


def _format_node(node: Node) -> str:
    values: dict[str, Any] = {"kind": node.kind.name}
    if node.key != node.id:
        values["key"] = node.key
    if node.label:
        values["label"] = node.label
    if node.at is not None:
        values["at"] = serialize_position(node.at)
    return format_section(f"nodes.{format_key(node.id)}", values | node.serialize_options())


def _format_link(link: Link, project: Project) -> str:
    defaults = {option.name: option.default for option in LINK_OPTIONS}
    defaults["open"] = project.node(link.source).kind.default_open
    non_default = {name: getattr(link, name) for name in defaults if getattr(link, name) != defaults[name]}
    return "[[links]]\n" + format_pairs({"from": link.ends[0], "to": link.ends[1], **non_default})


def _format_annotations(project: Project) -> Iterator[str]:
    own = project.annotations.rename_members({node.key: node.id for node in project.nodes})
    scopes = [({}, own), *(({"inside": node.id}, node.annotations) for node in project.nodes)]
    for header, plain in (("[[groups]]\n", serialize_groups), ("[[notes]]\n", serialize_notes)):
        for place, annotations in scopes:
            yield from (header + format_pairs(place | values) for values in plain(annotations))


def _format_watch(watch: Watch) -> str:
    flags = {name: value for name, value in vars(watch).items() if value}
    return "[[watches]]\n" + format_pairs({"expression": watch.expression, **flags})


def _format_table(name: str, table: Table) -> str:
    named = {} if table.named else {"named": False}
    return format_section(
        f"tables.{format_key(name)}", {**named, "columns": table.columns, "rows": table.rows}
    )


def loads(text: str, source_name: str) -> Project:
    """Parse a project from TOML. The structure is not validated, so a project with errors still opens."""
    project, text = Project(), text.removeprefix("\ufeff")
    with as_file_errors(ModelError, source_name):
        document = _parse(text)
        check_keys(
            document,
            ("format", *_SETTINGS, "breakpoints", "nodes", "links", "groups", "notes", "watches", "tables"),
        )
        for name, option in _SETTINGS.items():
            if name in document:
                project.apply(SettingChange(name, getattr(project, name), option.validate(document[name])))
        breakpoints = document.get("breakpoints", [])
        project.set_breakpoints(breakpoints if isinstance(breakpoints, list) else [breakpoints])
        nodes = _read_section(document, "nodes", dict, "[nodes.ID]")
        links = _read_section(document, "links", list, "[[links]]")
        # `Diagram` checks the same limits, but would reach them only after seconds of adding nodes.
        if len(nodes) > MAX_NODES or len(links) > MAX_LINKS:
            message = _("A project can hold at most {nodes:,} nodes and {links:,} links.")
            raise ModelError(message.format(nodes=MAX_NODES, links=MAX_LINKS))
        tables = _read_section(document, "tables", dict, "[tables.NAME]")
        project.set_watches(map(_read_watch, _read_section(document, "watches", list, "[[watches]]")))
    for node_id, values in nodes.items():
        with as_file_errors(ModelError, source_name, f"[nodes.{node_id:.60}]"):
            _read_node(project, node_id, values)
    for number, values in enumerate(links, 1):
        with as_file_errors(ModelError, source_name, _("[[links]] number {number}").format(number=number)):
            _read_link(project, values)
    _read_annotations(project, document, source_name)
    read = {}
    for name, values in tables.items():
        with as_file_errors(ModelError, source_name, f"[tables.{name:.60}]"):
            read[name] = _read_table(values)
    project.apply(SettingChange("tables", project.tables, read))
    if has_comments(text):
        project.comments = read_comments(text, _identities(project))
    return project


def _parse(text: str) -> dict[str, Any]:
    # Check the version before parsing, since a newer format may not be TOML that this version can read.
    if (stated := _FORMAT_LINE.search(text.partition("'''")[0].partition('"""')[0])) is not None:
        _check_format(int(stated[1]))
    document = parse(text)
    _check_format(document.get("format"))
    return document


def _check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise ModelError(_("A project must start with the line “format = {known}”.").format(known=FORMAT))
    if version > FORMAT:
        message = _(
            "The file is in format {version}, and this apstudio reads format {known}. Update apstudio."
        )
        raise ModelError(message.format(version=version, known=FORMAT))


def _read_section(document: Mapping[str, Any], name: str, shape: type, header: str) -> Any:
    part = document.get(name, shape())
    entries = part.values() if isinstance(part, dict) else part
    if type(part) is not shape or not all(isinstance(entry, dict) for entry in entries):
        raise ModelError(
            _("Each of “{name}” must stand under a header {header}.").format(name=name, header=header)
        )
    return part


def _read_node(project: Project, node_id: str, values: dict[str, Any]) -> None:
    options = get_kind(values["kind"]).options if "kind" in values else ()
    check_keys(values, ("kind", "key", "label", "at", *(option.name for option in options)), ("kind",))
    project.add(node_id, **{"key": node_id, **values})


def _read_link(project: Project, values: dict[str, Any]) -> None:
    check_keys(values, ("from", "to", *(option.name for option in LINK_OPTIONS)), ("from", "to"))
    project.apply(LinkChange(None, project.draft_link(values.pop("from"), values.pop("to"), **values)))


def _read_annotations(project: Project, document: Mapping[str, Any], source_name: str) -> None:
    marks: dict[str | None, list[Note | Group]] = defaultdict(list)
    for name in ("groups", "notes"):
        with as_file_errors(ModelError, source_name):
            entries = _read_section(document, name, list, f"[[{name}]]")
        for number, values in enumerate(entries, 1):
            with as_file_errors(
                ModelError, source_name, _("[[{name}]] number {number}").format(name=name, number=number)
            ):
                inside = project.node(values["inside"]).id if "inside" in values else None
                marks[inside].append(_read_annotation(project, name, values, len(marks[inside]) + 1))
    with as_file_errors(ModelError, source_name, "[[groups]]"):
        for inside, found in marks.items():
            if inside is None:
                project.set_annotations(
                    create_annotations(found).rename_members({node.id: node.key for node in project.nodes})
                )
            else:
                project.set_inner_annotations(inside, create_annotations(found))


def _read_annotation(project: Project, name: str, values: dict[str, Any], number: int) -> Note | Group:
    if name == "notes":
        check_keys(values, ("inside", "text", "at"), ("text", "at"))
        return read_note(values, number)
    check_keys(values, ("inside", "title", "nodes", "collapsed"), ("nodes",))
    group = read_group(values, number)
    for node_id in () if "inside" in values else values["nodes"]:
        project.node(node_id)
    return group


def _read_watch(values: dict[str, Any]) -> Watch:
    check_keys(values, [option.name for option in WATCH_OPTIONS], ("expression",))
    return Watch(**validate_options(WATCH_OPTIONS, values, _("A watch")))


def _read_table(values: dict[str, Any]) -> Table:
    check_keys(values, ("named", "columns", "rows"), ("columns", "rows"))
    columns = _read_row(values["columns"])
    if not columns or len(set(columns)) < len(columns):
        raise ModelError(_("“columns” must be a list of headers, each different from the others."))
    if not isinstance(values["rows"], list):
        raise ModelError(_("“rows” must be a list of rows."))
    rows = tuple(map(_read_row, values["rows"]))
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            message = _(
                'Row {number} must be a list with a cell for each column ({count}). An empty cell is "".'
            )
            raise ModelError(message.format(number=number, count=len(columns)))
    if not isinstance(named := values.get("named", True), bool):
        raise ModelError(_("“named” must be true or false."))
    return Table(columns, rows, named)


def _read_row(row: object) -> tuple[str, ...]:
    """Return a row's cells as text, converting unquoted values. Return () if it is not a flat list."""
    if not isinstance(row, list) or not {list, dict}.isdisjoint(map(type, row)):
        return ()
    return tuple(cell if isinstance(cell, str) else str(cell).lower() for cell in row)
