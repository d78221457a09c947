"""Copies the procedures that use given nodes, with the functions that they call, to another program."""

import ast
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS
from apstudio.model.copying.numbering import number_of, renumber
from apstudio.model.diagram import Diagram
from apstudio.model.fields import NUMBER_CODER
from apstudio.model.parsing import try_parse
from apstudio.model.project import Project
from apstudio.model.reachability import downstream, project_flow, upstream
from apstudio.model.renaming import (
    NUMBER_NAME,
    PROCEDURE_START,
    called_names,
    global_names,
    quoted_nodes,
    rename_globals,
    rename_in_numbers,
    rename_quoted_nodes,
    rename_table_in_program,
)
from apstudio.model.scopes import MAX_CHARACTERS, scope_variables
from apstudio.model.source_lines import append_procedures
from apstudio.model.tables import Table, unused_names

_DEFINITION = re.compile(r"^def\s+(\w+)", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class TopLevelStatement:
    text: str
    """The statement's lines, with the comment directly above them."""
    procedure: str | None
    names: frozenset[str]
    """The IDs of the nodes and the names of the global variables that the statement mentions."""
    calls: frozenset[str]
    changes: frozenset[str]
    """The global variables that the statement assigns or modifies. It is empty for a `def`."""
    strings: frozenset[str]

    def defines(self, variables: frozenset[str]) -> set[str]:
        """Return a `def`'s name followed by "()", or else those of `variables` that the statement changes."""
        return {_call(self.procedure)} if self.procedure else set(variables & self.changes)


class ParsedProgram(NamedTuple):
    text: str
    has_valid_syntax: bool
    statements: tuple[TopLevelStatement, ...]
    variables: frozenset[str]
    words: frozenset[str]
    uses: "nx.DiGraph[str]"
    """A graph with an edge from each variable, and each procedure as "name()", to the names it uses."""


# Duplicating nodes reads the same program several times, and the text of the copied procedures between.
_cache: deque[ParsedProgram] = deque(maxlen=4)


class ProgramOutline:
    """Tells which nodes, variables and procedures each top-level statement of a program uses.

    Statements with syntax errors are left out.
    """

    def __init__(self, program: str, node_ids: Iterable[str]) -> None:
        _text, _is_valid, self.statements, self.variables, self.words, self._uses = _parse_program(program)
        self.procedures = [each.procedure for each in self.statements if each.procedure]
        self._nodes = set(node_ids) - self.variables

    def procedures_using(self, nodes: Iterable[str], allowed: Collection[str] | None = None) -> list[str]:
        """Return the procedures that use any of `nodes`, even indirectly, and no node outside `allowed`."""
        users = upstream(self._uses, self._nodes.intersection(nodes))
        if allowed is not None:
            users -= upstream(self._uses, self._nodes.difference(allowed))
        return [name for name in self.procedures if _call(name) in users]

    def procedures_without_nodes(self) -> list[str]:
        users = set(self.procedures_using(self._nodes))
        return [name for name in self.procedures if name not in users]

    def nodes_used_by(self, procedures: Iterable[str]) -> set[str]:
        return downstream(self._uses, map(_call, procedures)) & self._nodes

    def variables_used_by(self, procedures: Iterable[str]) -> set[str]:
        return downstream(self._uses, map(_call, procedures)) & self.variables

    def statements_for(self, procedures: Iterable[str]) -> list[TopLevelStatement]:
        """Return these procedures with all the statements that they depend on, in the program's order."""
        needed = downstream(self._uses, map(_call, procedures))
        return [each for each in self.statements if needed & each.defines(self.variables)]

    def statements_affected(
        self, statements: Iterable[TopLevelStatement], names: Iterable[str]
    ) -> set[TopLevelStatement]:
        """Return these statements and every statement that depends on one of them or on one of `names`."""
        changed = upstream(
            self._uses, set(names).union(*(each.defines(self.variables) for each in statements))
        )
        return {each for each in self.statements if changed & each.defines(self.variables)}

    @staticmethod
    def join(statements: Iterable[TopLevelStatement]) -> str:
        """Return the text of the statements, with a blank line before and after each procedure."""
        pieces, was_procedure = [], False
        for each in statements:
            pieces += ["\n" * (was_procedure or bool(each.procedure)), each.text, "\n"]
            was_procedure = bool(each.procedure)
        return "".join(pieces).lstrip("\n")


class ProgramCopy:
    """Plans the pasting of procedures into another program, with new names where the old are in use.

    A statement that the target already has, and that would do the same there, is not copied. So a copy shares
    helper procedures with its original, and nodes that are cut and pasted find their procedures again.
    """

    def __init__(
        self,
        source: ProgramOutline,
        target: Diagram,
        created: Sequence[str],
        bound: Mapping[str, str],
        numbered: bool,
    ) -> None:
        program = target.program if isinstance(target, Project) else ""
        existing = ProgramOutline(program, target.graph)
        taken = {*target.graph, *existing.variables, *_DEFINITION.findall(program)}
        texts = {each.text for each in existing.statements}
        own = source.procedures_using(created, {*created, *bound})
        is_restored = taken.isdisjoint(created) and any(
            each.text in texts for each in source.statements if each.procedure in own
        )
        changed = {old for old, new in bound.items() if old != new}
        if not is_restored:
            # The copied procedures get their own global variables, except those shared with the procedures of
            # existing nodes.
            shared = source.variables_used_by(source.procedures_using(bound, bound))
            changed |= {*created, *(source.variables - shared)}
        affected = source.statements_affected(
            (each for each in source.statements if each.text not in texts), changed
        )
        needed = source.statements_for([*own, *source.procedures_without_nodes()])
        self._statements = [each for each in needed if each in affected]
        self._helpers = source.join(each for each in needed if each not in affected)
        self._created = created
        procedures = [each.procedure for each in self._statements if each.procedure]
        variables = {name for each in self._statements for name in each.changes} | changed
        variables &= source.variables & {name for each in self._statements for name in each.names}
        # A copied procedure must not hide a built-in function that the target calls.
        calls = {name for each in existing.statements for name in each.calls}
        renamed = renumber(
            [*([] if is_restored else created), *procedures, *sorted(variables)],
            taken | (calls & BUILTINS.keys()),
            {*source.words, *created},
            set(map(number_of, taken)) - {""} if numbered else (),
        )
        self.ids = {**bound, **{each: each if is_restored else renamed[each] for each in created}}
        """Maps the ID of each copied node, and of each existing neighbour, to its ID in the target."""
        self._variables = {each: renamed[each] for each in variables}
        self._procedures = {each: renamed[each] for each in procedures}

    def append_to(self, project: Project, tables: Mapping[str, Table]) -> None:
        """Append the copied procedures and their tables to a project that already has the copied nodes."""
        if not self._statements:
            return
        text = ProgramOutline.join(self._statements)
        text = rename_globals(text, self.ids | self._variables, self._procedures)
        coders = {old: new for old, new in self.ids.items() if project.node(new).kind is NUMBER_CODER}
        text = rename_quoted_nodes(rename_in_numbers(text, coders), self.ids)
        for name in tables:
            if any(name in each.strings for each in self._statements):
                free = _add_table(project, name, tables)
                text = rename_table_in_program(text, name, free, self._helpers)
                project.rename_source(name, free, (project.node(self.ids[each]) for each in self._created))
        program = append_procedures(project.program, text)
        if len(program) > MAX_CHARACTERS:
            raise ModelError(_("The program is too long to take these procedures. Shorten it first."))
        project.program = program


def is_valid_syntax(program: str) -> bool:
    return _parse_program(program).has_valid_syntax


def _add_table(project: Project, name: str, copied: Mapping[str, Table]) -> str:
    """Add one of the `copied` tables, renamed if a different table has its name. Return the name used."""
    taken = {each for each, other in project.tables.items() if other != copied[name]}
    (free,) = unused_names(name, taken | (copied.keys() - {name}))
    project.set_table(free, copied[name])
    return free


def _call(procedure: str) -> str:
    return f"{procedure}()"


def parse_program(project: Project) -> ParsedProgram:
    """Return the project's program split into top-level statements, with the names that each uses.

    A long program can be parsed in the background, and the result passed to `cache_program`.
    """
    return _parse_program(project.program)


def cache_program(parsed: ParsedProgram) -> None:
    _cache.append(parsed)


def cached_program(program: str) -> ParsedProgram | None:
    return next((parsed for parsed in _cache.copy() if parsed.text == program), None)


def _parse_program(program: str) -> ParsedProgram:
    if parsed := cached_program(program):
        return parsed
    parts = list(_split(program, tree := _parse(program)))
    variables = frozenset(name for _text, part in parts for name in scope_variables(part))
    statements = tuple(_read_statement(*part) for part in parts)
    words = frozenset(re.findall(r"\w+", program))
    uses: nx.DiGraph[str] = nx.DiGraph()
    for each in statements:
        for defined in each.defines(variables):
            uses.add_node(defined)
            uses.add_edges_from((defined, used) for used in (*each.names, *map(_call, each.calls)))
    cache_program(parsed := ParsedProgram(program, tree is not None, statements, variables, words, uses))
    return parsed


def _parse(program: str) -> ast.Module | None:
    return try_parse(program) if len(program) <= MAX_CHARACTERS else None


def _split(program: str, tree: ast.Module | None) -> Iterator[tuple[str, ast.Module]]:
    """Yield the text and the tree of each top-level statement. Statements on one line stay together."""
    if tree is None:
        if len(parts := [part for part in PROCEDURE_START.split(program) if part]) > 1:
            for part in parts:
                yield from _split(part, _parse(part))
        return
    body, lines, end = tree.body, program.split("\n"), 0
    pending: list[ast.stmt] = []
    for statement, following in zip(body, [*body[1:], None], strict=False):
        pending.append(statement)
        if following and following.lineno == statement.end_lineno:
            continue
        start = pending[0].lineno - 1
        while start > end and lines[start - 1].startswith("#"):
            start -= 1
        end = statement.end_lineno or statement.lineno
        yield "\n".join(lines[start:end]), ast.Module(pending, [])
        pending = []


def _read_statement(text: str, tree: ast.Module) -> TopLevelStatement:
    first = tree.body[0]
    procedure = first.name if isinstance(first, ast.FunctionDef) else None
    changes = set() if procedure else scope_variables(tree)
    strings = set()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str() as string):
                strings.add(string)
            case ast.Subscript(owner, ctx=ast.Store() | ast.Del()) if not procedure:
                changes |= _base_name(owner)
            case ast.Expr(ast.Call(ast.Attribute(owner))) if not procedure:
                changes |= _base_name(owner)
    return TopLevelStatement(
        text,
        procedure,
        frozenset(
            [*(name.id for name in global_names(tree)), *quoted_nodes(tree), *NUMBER_NAME.findall(text)]
        ),
        frozenset(name.id for name in called_names(tree)),
        frozenset(changes),
        frozenset(strings),
    )


def _base_name(expression: ast.expr) -> set[str]:
    """Return the variable that an expression indexes, such as `{"rows"}` for `rows["a"][0]`."""
    while isinstance(expression, ast.Subscript):
        expression = expression.value
    return {expression.id} if isinstance(expression, ast.Name) else set()


def own_procedures(project: Project, node_ids: Collection[str], joined: bool = True) -> list[str]:
    """Return the names of the procedures that belong to these nodes, and so are copied with them.

    Each uses at least one of the nodes, and no other node except, with `joined`, those upstream of them.
    """
    outline = ProgramOutline(project.program, project.graph)
    allowed = set(node_ids)
    if joined and outline.procedures_using(allowed):
        allowed = upstream(project_flow(project), allowed)
    return outline.procedures_using(node_ids, allowed)
