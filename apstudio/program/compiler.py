"""Compiles a program's text to instructions. The text is parsed with `ast` and never run by Python."""

import ast
from contextlib import suppress
from functools import lru_cache
from typing import Any

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.memory_limits import validate_synapse_memory
from apstudio.model.parsing import standalone_line
from apstudio.model.project import Project
from apstudio.model.scopes import scope_variables
from apstudio.model.source_lines import procedure_headers

# Importing `calls` and `statements` registers every kind of statement and expression with `lower`.
from apstudio.program.lowering import (
    calls,  # noqa: F401
    statements,  # noqa: F401
)
from apstudio.program.lowering.builder import CodeBuilder, CompilationUnit, TooManyErrorsError, constant
from apstudio.program.lowering.expressions import split_arguments
from apstudio.program.lowering.parser import parse
from apstudio.program.running.code import (
    TOP_LEVEL,
    Procedure,
    Program,
    Return,
    Signature,
    procedure_signature,
)

_RETURN_NONE = constant(Return(None))


def compile_program(project: Project) -> Program:
    """Compile the project's program, or raise its first `ProgramError`."""
    program, unit = compile_with_diagnostics(project)
    if unit.errors:
        raise unit.errors[0]
    return program


def compile_with_diagnostics(project: Project) -> tuple[Program, CompilationUnit]:
    """Return the program and its compilation unit. The program may run only if the unit has no errors."""
    unit = CompilationUnit(project)
    top_level = Procedure(TOP_LEVEL, 1, Signature(TOP_LEVEL, (), (), (), None, None))
    try:
        tree = parse(project.program)
    except ProgramError as error:
        unit.errors.append(error)
    else:
        with suppress(TooManyErrorsError):
            _compile(tree, top_level, unit)
    _check_memory_limit(unit)
    unit.errors.sort(key=lambda error: error.line or 0)
    return Program(top_level, unit.procedures), unit


def _check_memory_limit(unit: CompilationUnit) -> None:
    project = unit.project
    learning = {use.node: line.line for line in unit.action_lines for use in line.uses if use.verb == "learn"}
    fields = [node for node in project.nodes if node.id in learning]
    if len(fields) > 1 and (reason := validate_synapse_memory(project.neurons, fields)):
        unit.errors.append(ProgramError(reason, learning[fields[-1].id]))


def list_procedures(text: str) -> list[Procedure]:
    """Return the procedures that `text` defines, uncompiled. Only their `def` lines need to be valid."""
    signatures = ((each.line, _header_signature(each.code)) for each in procedure_headers(text).values())
    return [Procedure(signature.owner, line, signature) for line, signature in signatures if signature]


@lru_cache(maxsize=1 << 14)
def _header_signature(code: str) -> Signature | None:
    return procedure_signature(found) if isinstance(found := parse_line(code), ast.FunctionDef) else None


def parse_header(text: str, procedure: str) -> ast.FunctionDef | None:
    """Parse only the `def` line of a procedure. Return None if that is missing or invalid."""
    header = procedure_headers(text).get(procedure)
    found = header and parse_line(header.code)
    return found if isinstance(found, ast.FunctionDef) else None


def parse_line(code: str) -> ast.Module | ast.stmt | None:
    """Parse a logical line, which may be a block's header, alone. Return None on a syntax error."""
    with suppress(ProgramError):
        body = parse(standalone_line(code)).body
        return body[0] if len(body) == 1 else ast.Module(body, [])
    return None


def find_procedure(project: Project, name: str) -> Procedure:
    """Return the named procedure, uncompiled, or raise a `ProgramError` that lists those defined."""
    procedures = {each.name: _declare_procedure(each) for each in _definitions(parse(project.program))}
    if name not in procedures:
        message = _("The program has no procedure “{name}”.").format(name=name)
        listed = _("It has {names}.").format(names=", ".join(procedures)) if procedures else ""
        raise ProgramError(f"{message} {listed}".strip() + did_you_mean(name, procedures))
    return procedures[name]


def parse_arguments(text: str) -> tuple[list[Any], dict[str, Any]]:
    """Parse the argument list of a call, such as `"a", share=0.5`. Only literals are allowed."""
    with suppress(ProgramError, ValueError, TypeError, OverflowError):
        match parse(f"call({text}\n)").body:
            case [ast.Expr(ast.Call(ast.Name()) as call)]:
                args, kwargs = split_arguments(call)
                named = {name: ast.literal_eval(value) for name, value in kwargs.items()}
                return list(map(ast.literal_eval, args)), named
    raise ProgramError(_('Give plain values, with text in quotes, such as: "football", [1, 2], share=0.5'))


def _definitions(tree: ast.Module) -> list[ast.FunctionDef]:
    return [statement for statement in tree.body if isinstance(statement, ast.FunctionDef)]


def _declare_procedure(definition: ast.FunctionDef) -> Procedure:
    return Procedure(definition.name, definition.lineno, procedure_signature(definition))


def _compile(tree: ast.Module, top_level: Procedure, unit: CompilationUnit) -> None:
    unit.globals = scope_variables(tree)
    declared = [(definition, _declare_procedure(definition)) for definition in _definitions(tree)]
    for _definition, procedure in declared:
        unit.procedures.setdefault(procedure.name, procedure)
    _compile_body(tree.body, CodeBuilder(unit, top_level))
    for definition, procedure in declared:
        builder = CodeBuilder(unit, procedure, scope_variables(definition))
        names = [each.arg for each in ast.walk(definition.args) if isinstance(each, ast.arg)]
        if (first := unit.procedures[procedure.name]) is not procedure:
            message = _("There is already a procedure “{name}”, on line {line}.")
            builder.report_error(ProgramError(message.format(name=procedure.name, line=first.line)))
        elif len(set(names)) < len(names):
            builder.report_error(ProgramError(_("Two parameters have the same name.")))
        _compile_body(definition.body, builder)
    # Freeing a long syntax tree in one go would hold the GIL, and so stall the window.
    for definition, _procedure in declared:
        while definition.body:
            definition.body.pop()


def _compile_body(body: list[ast.stmt], builder: CodeBuilder) -> None:
    builder.block(body)
    if body and isinstance(body[-1], ast.FunctionDef):
        # The top level must not end on a procedure's last line, or it would pause at a breakpoint there.
        builder.line = body[-1].lineno
    elif body:
        builder.line = body[-1].end_lineno or builder.line
    builder.emit(_RETURN_NONE)
    builder.finish()
