"""Finds the string literals that a program uses as names of tables."""

import ast
import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import networkx as nx

from apstudio.model.builtins import BUILTINS
from apstudio.model.parsing import standalone_line, try_parse
from apstudio.model.scopes import assigned_names, scope_variables
from apstudio.model.source_lines import F_STRING, LogicalLine, logical_lines, mask

_TABLE = object()
_DEFINITION = re.compile(r"def\s+(\w+)")


class _Variable(NamedTuple):
    """A variable of a procedure or, without one, a global variable or the result of the procedure `name`."""

    name: str
    procedure: str = ""


def quoted_tables(program: str, tag: re.Pattern[str]) -> Iterator[str]:
    """Yield each string that contains `tag` and may become the argument `table` of a built-in function.

    It may get there through variables, loops, containers, and the arguments and results of procedures. Only
    the lines that it passes through are parsed, because parsing a long program would stall the window.
    """
    data_flow = _DataFlow(program)
    graph: nx.DiGraph[Hashable] = nx.DiGraph()
    graph.add_node(_TABLE)
    graph.add_edges_from(data_flow.edges_at(found.start() for found in tag.finditer(program)))
    strings = {
        node: text for node in graph if isinstance(node, ast.Constant) and tag.search(text := str(node.value))
    }
    pending: list[Hashable] = list(strings)
    reached = set(pending)
    while pending:
        if isinstance(node := pending.pop(), _Variable):
            graph.add_edges_from(data_flow.edges_from(node))
        pending += (new := set(graph[node]) - reached)
        reached |= new
    yield from (strings[node] for node in strings.keys() & nx.ancestors(graph, _TABLE))


def call_arguments(call: ast.Call, parameters: Iterable[str]) -> dict[str, ast.expr]:
    """Return a call's arguments by the names of the function's `parameters`."""
    named = {each.arg: each.value for each in call.keywords if each.arg}
    return dict(zip(parameters, call.args, strict=False)) | named


class _DataFlow:
    """Finds where chosen lines of a program pass values on, as edges between variables and AST nodes."""

    def __init__(self, program: str) -> None:
        self._code = F_STRING.sub(lambda found: program[found.start() : found.end()], mask(program))
        self._lines = list(logical_lines(program))
        self._offsets = [line.offset for line in self._lines]
        self._tops = [index for index, line in enumerate(self._lines) if not line.indent]
        self._procedures = {
            found[1]: index for index in self._tops if (found := _DEFINITION.match(self._lines[index].code))
        }
        self._global_statements: dict[int, list[int]] = {}
        for index in self._lines_at(self._find("global", 0, len(program))):
            self._global_statements.setdefault(self._top(index), []).append(index)

    def edges_from(self, variable: _Variable) -> Iterator[tuple[Hashable, Hashable]]:
        """Yield the edges of the lines that use a variable."""
        start, end = 0, len(self._code)
        if variable.procedure:
            start = self._offsets[header := self._procedures[variable.procedure]]
            if (following := bisect_right(self._tops, header)) < len(self._tops):
                end = self._offsets[self._tops[following]]
        return self.edges_at(self._find(variable.name, start, end), variable)

    def edges_at(
        self, positions: Iterable[int], source: _Variable | None = None
    ) -> Iterator[tuple[Hashable, Hashable]]:
        """Yield the edges of the lines at these positions. Of all variables, only `source` is read."""
        for top, indexes in groupby(self._lines_at(positions), self._top):
            chosen = sorted({top, *indexes, *self._global_statements.get(top, ())})
            statements = [each for index in chosen for each in _parse_line(self._lines[index])]
            match statements:
                case [ast.FunctionDef() as procedure, *body]:
                    procedure.body += body
                    yield from self._edges(procedure, source)
                case _:
                    yield from self._edges(ast.Module(statements, []), source)

    def _edges(
        self, scope: ast.FunctionDef | ast.Module, source: _Variable | None
    ) -> Iterator[tuple[Hashable, Hashable]]:
        owner = scope.name if isinstance(scope, ast.FunctionDef) else ""
        local = scope_variables(scope)

        def variable(name: str) -> _Variable:
            return _Variable(name, owner if name in local else "")

        for node in ast.walk(scope):
            match node:
                case ast.Name(name) if variable(name) == source:
                    yield source, node
                case (
                    ast.Assign([target, *_], value)
                    | ast.For(target, value)
                    | ast.comprehension(target, value)
                ):
                    yield from ((value, variable(name)) for name in assigned_names(target))
                case ast.arguments(args=parameters, defaults=defaults):
                    for parameter, default in zip(reversed(parameters), reversed(defaults), strict=False):
                        yield default, _Variable(parameter.arg, owner)
                case ast.Return(value) if value and owner:
                    yield value, _Variable(owner)
                case ast.Call(ast.Name(name)) if name in self._procedures:
                    yield node.func, node
                    for parameter_name, argument in call_arguments(node, self._parameters(name)).items():
                        yield argument, _Variable(parameter_name, name)
                case ast.Call(ast.Name(name)) if name in BUILTINS:
                    if table := call_arguments(node, BUILTINS[name].signature.parameters).get("table"):
                        yield table, _TABLE
                case ast.Subscript(container):
                    yield container, node
                case ast.Dict(values=values):
                    yield from ((value, node) for value in values)
                case ast.expr() if not isinstance(node, ast.Compare):
                    yield from ((part, node) for part in ast.iter_child_nodes(node))

    def _parameters(self, procedure: str) -> list[str]:
        match _parse_line(self._lines[self._procedures[procedure]]):
            case [ast.FunctionDef(args=arguments)]:
                return [each.arg for each in arguments.args]
        return []

    def _find(self, word: str, start: int, end: int) -> Iterator[int]:
        # The search is much quicker if the pattern begins with the word and not with the look-behind.
        pattern = re.compile(rf"{word}(?<!\w{word})\b")
        return (found.start() for found in pattern.finditer(self._code, start, end))

    def _lines_at(self, positions: Iterable[int]) -> list[int]:
        return sorted({bisect_right(self._offsets, position) - 1 for position in positions} - {-1})

    def _top(self, index: int) -> int:
        """Return the index of the first line of the top-level statement that a line belongs to."""
        return self._tops[above - 1] if (above := bisect_right(self._tops, index)) else index


def _parse_line(line: LogicalLine) -> list[ast.stmt]:
    """Parse a logical line alone, giving a block's header an empty body. An invalid line gives nothing."""
    tree = try_parse(standalone_line(line.code))
    return tree.body if tree else []
