"""Finds the string literals that a program uses as names of tables."""

import ast
from collections.abc import Hashable, Iterable, Iterator, Mapping

import networkx as nx

from apstudio.model.builtins import BUILTINS
from apstudio.model.scopes import assigned_names, scope_variables

_TABLE = object()


def quoted_tables(tree: ast.Module) -> Iterator[str]:
    """Yield each string that may become the argument `table` of a built-in function.

    It may get there through variables, loops, containers, and the arguments and results of procedures.
    """
    procedures = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
    flow: nx.DiGraph[Hashable] = nx.DiGraph()
    flow.add_node(_TABLE)
    for statement in tree.body:
        flow.add_edges_from(_flow_edges(statement, procedures))
    for source in nx.ancestors(flow, _TABLE):
        if isinstance(source, ast.Constant) and isinstance(source.value, str):
            yield source.value


def call_arguments(call: ast.Call, parameters: Iterable[str]) -> dict[str, ast.expr]:
    """Return a call's arguments by the names of the function's `parameters`."""
    named = {each.arg: each.value for each in call.keywords if each.arg}
    return dict(zip(parameters, call.args, strict=False)) | named


def _flow_edges(
    statement: ast.stmt, procedures: Mapping[str, ast.FunctionDef]
) -> Iterator[tuple[Hashable, Hashable]]:
    """Yield a pair (from, to) for each place where a top-level statement passes a value on.

    A global variable is given by its name, a local one by its procedure and name, and the rest by AST nodes.
    """
    local = scope_variables(statement) if isinstance(statement, ast.FunctionDef) else set()
    variables = {name: (statement, name) for name in local}
    for node in ast.walk(statement):
        match node:
            case ast.Name(name):
                yield variables.get(name, name), node
            case ast.Assign([target, *_], value) | ast.For(target, value) | ast.comprehension(target, value):
                yield from ((value, variables.get(name, name)) for name in assigned_names(target))
            case ast.arguments(args=parameters, defaults=defaults):
                for parameter, default in zip(reversed(parameters), reversed(defaults), strict=False):
                    yield default, (statement, parameter.arg)
            case ast.Return(value) if value:
                yield value, statement
            case ast.Call(ast.Name(name)) if procedure := procedures.get(name):
                yield procedure, node
                given = call_arguments(node, (each.arg for each in procedure.args.args))
                yield from ((argument, (procedure, name)) for name, argument in given.items())
            case ast.Call(ast.Name(name)) if name in BUILTINS:
                if table := call_arguments(node, BUILTINS[name].signature.parameters).get("table"):
                    yield table, _TABLE
            case ast.Subscript(container):
                yield container, node
            case ast.Dict(values=values):
                yield from ((value, node) for value in values)
            case ast.expr() if not isinstance(node, ast.Compare):
                yield from ((part, node) for part in ast.iter_child_nodes(node))
