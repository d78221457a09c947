"""Finds which names in a program are variables. The compiler and renaming share these rules."""

import ast
from collections.abc import Iterable

MAX_CHARACTERS = 500_000


def scope_variables(scope: ast.Module | ast.FunctionDef | ast.Lambda) -> set[str]:
    """Return the names of the variables that belong to a module or function, by Python's rules."""
    if isinstance(scope, ast.Module):
        names = _assigned_and_global(scope.body)[0]
        for procedure in scope.body:
            if isinstance(procedure, ast.FunctionDef):
                names |= set.intersection(*_assigned_and_global(procedure.body))
        return names
    assigned, shared = _assigned_and_global(scope_body(scope))
    return assigned - shared | {each.arg for each in ast.walk(scope.args) if isinstance(each, ast.arg)}


def assigned_names(target: ast.expr) -> set[str]:
    return _assigned_and_global([target])[0]


def scope_body(scope: ast.FunctionDef | ast.Lambda) -> list[ast.AST]:
    return [scope.body] if isinstance(scope, ast.Lambda) else [*scope.body]


def _assigned_and_global(body: Iterable[ast.AST]) -> tuple[set[str], set[str]]:
    assigned: set[str] = set()
    shared: set[str] = set()
    pending = list(body)
    while pending:
        match node := pending.pop():
            case ast.Name(name, ast.Store() | ast.Del()):
                assigned.add(name)
            case ast.Global(names):
                shared.update(names)
            case ast.comprehension():
                pending += [node.iter, *node.ifs]
            case ast.FunctionDef() | ast.Lambda() | ast.Name() | ast.Constant():
                pass
            case _:
                pending += ast.iter_child_nodes(node)
    return assigned, shared
