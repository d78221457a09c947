"""A project: a diagram with its settings, its program and its tables."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from apstudio.errors import ActionError, ModelError, did_you_mean
from apstudio.i18n import N_, _
from apstudio.model.changes import SettingChange
from apstudio.model.debugging import Watch, remap_lines
from apstudio.model.diagram import Diagram
from apstudio.model.elements import CROSS, MAX_NEURONS, Link, Node, shift_offset
from apstudio.model.kinds import Port
from apstudio.model.options import Choice, Integer, Number, Option, SourceOption, Text, validate_options
from apstudio.model.renaming import rename_in_numbers, rename_in_program
from apstudio.model.tables import Table

SETTINGS: tuple[Option, ...] = (
    Text("title", N_("Title"), N_("What the project is called."), default=""),
    Text(
        "description", N_("Description"), N_("What it shows, in your own words."), default="", multiline=True
    ),
    Integer(
        "neurons",
        N_("Neurons, n"),
        N_("Neurons in each field. A field that has learned takes n² / 8 bytes."),
        default=16384,
        lowest=2,
        highest=MAX_NEURONS,
    ),
    Integer(
        "assembly",
        N_("Assembly, m"),
        N_("Neurons in one assembly. Keep it far below n."),
        default=128,
        lowest=1,
        highest=MAX_NEURONS,
    ),
    Integer(
        "seed",
        N_("Seed"),
        N_("Chooses the masks of names and all chance. The same seed repeats a run exactly."),
        default=1,
        lowest=-(2**63),
        highest=2**63 - 1,
    ),
)
PROGRAM = Text("program", N_("Program"), N_("The control program."), default="", multiline=True)
ALL_SETTINGS = (*SETTINGS, PROGRAM)
_SETTING_NAMES = frozenset(option.name for option in ALL_SETTINGS)


class Project(Diagram):
    """A diagram of nodes and links, with its settings, control program and tables.

    Args:
        **settings: Any of `neurons` (in each field), `assembly` (neurons in one assembly), `seed`,
            `title`, `description` and `program`. Assigning to such an attribute calls `configure`.

    Raises:
        ModelError: A setting is unknown or invalid, or `assembly` exceeds `neurons`.
    """

    title: str
    description: str
    neurons: int
    assembly: int
    seed: int
    program: str
    tables: Mapping[str, Table]
    watches: tuple[Watch, ...]
    breakpoints: tuple[int, ...]
    """The numbers of the program's lines before which a run in the window pauses."""

    def __init__(self, **settings: object) -> None:
        super().__init__()
        vars(self).update(
            {option.name: option.default for option in ALL_SETTINGS}, tables={}, watches=(), breakpoints=()
        )
        self.file_stamps: dict[Path, Any] = {}
        """The hashes of each file that the project was loaded from or saved to, to detect outside edits."""
        self.comments: Any = None
        """The comments of the file that the project was loaded from. Saving writes them back."""
        self.configure(**settings)

    def __setattr__(self, name: str, value: object) -> None:
        if name in _SETTING_NAMES:
            self.configure(**{name: value})
        else:
            super().__setattr__(name, value)

    def configure(self, **settings: object) -> None:
        """Change settings, such as `neurons`, `seed` or `program`. "node.option" sets a node's option.

        Raises `ModelError` if a setting is unknown or invalid, or if `assembly` exceeds `neurons`.
        """
        options = (*ALL_SETTINGS, *(self.node_options().values() if "." in "".join(settings) else ()))
        accepted = validate_options(options, settings, _("A project"))
        sizes = {"neurons": self.neurons, "assembly": self.assembly} | accepted
        reason = validate_sizes(sizes["neurons"], sizes["assembly"])
        if reason and accepted.keys() & {"neurons", "assembly"}:
            raise ModelError(reason)
        for name, value in accepted.items():
            node_id, _dot, option = name.rpartition(".")
            if node_id:
                self.edit(node_id, **{option: value})
            else:
                before = getattr(self, name)
                self.apply(SettingChange(name, before, value))
                if name == "program" and self.breakpoints:
                    self.set_breakpoints(remap_lines(before, value, self.breakpoints))

    def node_options(self) -> dict[str, Option]:
        """Return every node's numeric and choice options, renamed to and keyed by "node_id.option_name"."""
        renamed = (
            replace(option, name=f"{node.id}.{option.name}")
            for node in self.nodes
            for option in node.kind.options
            if isinstance(option, Integer | Number | Choice)
        )
        return {option.name: option for option in renamed}

    def table(self, name: str) -> Table:
        """Return the table with this name, or raise `ActionError` if there is none."""
        if name not in self.tables:
            message = _("There is no table “{name}”.").format(name=name)
            raise ActionError(message + did_you_mean(name, self.tables))
        return self.tables[name]

    def set_table(self, name: str, table: Table | None) -> None:
        """Add or replace the table `name` with a result of `read_table`, or remove it with None."""
        if not isinstance(name, str) or not isinstance(table, Table | None):
            raise ModelError(_("set_table takes a name and a table, such as apstudio.read_table(path)."))
        tables = {key: kept for key, kept in {**self.tables, name: table}.items() if kept is not None}
        self.apply(SettingChange("tables", self.tables, tables))

    def rename_source(self, old_name: str, new_name: str, nodes: Iterable[Node]) -> None:
        """Update the options of these nodes that name a table as their data, after the table is renamed."""
        for node in nodes:
            for option in node.kind.options:
                if isinstance(option, SourceOption) and node.options.get(option.name) == old_name:
                    self.edit(node.id, **{option.name: new_name})

    def set_watches(self, watches: Iterable[Watch]) -> None:
        self.apply(SettingChange("watches", self.watches, tuple(watches)))

    def set_breakpoints(self, lines: Iterable[int]) -> None:
        """Replace the breakpoints, leaving out lines past the program's end.

        Raises `ModelError` if a line number is not a positive integer.
        """
        listed, last = list(lines), self.program.count("\n") + 1
        if not all(type(line) is int and line > 0 for line in listed):
            raise ModelError(_("Breakpoints must be line numbers, which count from 1."))
        kept = tuple(sorted({line for line in listed if line <= last}))
        self.apply(SettingChange("breakpoints", self.breakpoints, kept))

    def rename(self, node_id: str, new_id: str) -> None:
        """Change a node's ID, also in its links, the program and the debugger's watch expressions.

        Raises `ModelError` if the node is unknown, or if `new_id` is invalid, is another node's, or is a
        variable that would hide the node in the program.
        """
        is_number_coder = self.node(node_id).kind.name == "number"

        def renamed(text: str) -> str:
            text = rename_in_program(text, node_id, new_id)
            return rename_in_numbers(text, {node_id: new_id}) if is_number_coder else text

        with self.transaction():
            super().rename(node_id, new_id)
            self.configure(program=renamed(self.program))
            self.set_watches(replace(watch, expression=renamed(watch.expression)) for watch in self.watches)

    def copy(self) -> "Project":
        """Return an independent copy of the project, without its listeners."""
        return self.deferred_copy()()

    def deferred_copy(self) -> Callable[[], "Project"]:
        """Take a quick snapshot, and return a function that builds a copy from it on any thread."""
        settings = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        # With these, what is added to the copy gets the keys and serials that it would get here.
        settings |= {"_taken_keys": set(self._taken_keys), "_last_serial": self._last_serial}
        nodes, links = self.nodes, self.links

        def build() -> Project:
            copy = Project()
            vars(copy).update(settings, listeners=[], batch_listeners=[])
            for node in nodes:
                copy._write_node(None, node)
            for link in links:
                copy._write_link(None, link)
            return copy

        return build

    def node_settings(self, node: Node) -> dict[str, Any]:
        """Return the project's `neurons`, `assembly` and `seed`, overlaid with the node's option values."""
        return {"neurons": self.neurons, "assembly": self.assembly, "seed": self.seed} | node.all_options()

    def validate_link(self, link: Link) -> str | None:
        source, target = self.node(link.source), self.node(link.target)
        if not target.kind.inputs:
            return _("{kind} “{id}” takes no input.").format(kind=_(target.kind.title), id=target.id)
        ends = []
        for node, ports, name in (
            (source, source.kind.outputs, link.source_port),
            (target, target.kind.inputs, link.target_port),
        ):
            if (port := find_port(ports, name)) is None:
                choices = ", ".join(f"{node.id}.{port.name}" for port in ports)
                return _("Name one of the ports of “{id}”: {choices}.").format(id=node.id, choices=choices)
            ends.append((port.width(self.node_settings(node)), _(port.signal)))
        if ends[0] != ends[1]:
            message = _("“{source}” gives {given[0]} {given[1]}, but “{target}” takes {taken[0]} {taken[1]}.")
            return message.format(source=source.id, target=target.id, given=ends[0], taken=ends[1])
        width = ends[0][0]
        if link.shift == CROSS and width % 2:
            return _("A crossed link needs an even number of neurons, and n is {n}.").format(n=width)
        for other in self.links_between(link.source, link.target):
            is_parallel = (
                other.serial != link.serial and other.ends == link.ends and other.effect == link.effect
            )
            if is_parallel and shift_offset(other.shift, width) == shift_offset(link.shift, width):
                return _("There is already a link {link}. Choose another effect or shift.").format(link=other)
        return None


def require_project(project: object) -> Project:
    """Return the argument of a public function, or raise `ModelError` if it is not a project."""
    if not isinstance(project, Project):
        message = _("A project is needed, not {value}. To open a file, use apstudio.load(path).")
        raise ModelError(message.format(value=f"{project!r:.60}"))
    return project


def find_port(ports: tuple[Port, ...], name: str) -> Port | None:
    """Return the port with this name, or None. An empty name matches if there is only one port."""
    return next((port for port in ports if port.name == name or (not name and len(ports) == 1)), None)


def validate_sizes(neurons: int, assembly: int) -> str | None:
    if assembly <= neurons:
        return None
    message = _(
        "An assembly (m = {m}) cannot be larger than a field (n = {n}). Lower “assembly” or raise “neurons”."
    )
    return message.format(m=assembly, n=neurons)
