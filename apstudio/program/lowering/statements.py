"""Compiles statements: action lines, assignments, branches, loops, `with`, `assert` and `def`."""

import ast
from functools import partial
from typing import Any

from apstudio.errors import AssertError, ProgramError
from apstudio.i18n import _
from apstudio.program.library import operators
from apstudio.program.library.containers import add_item
from apstudio.program.library.conversions import short_repr
from apstudio.program.lowering.builder import (
    CodeBuilder,
    CompiledExpr,
    LoopContext,
    WithBlock,
    constant,
    lower,
)
from apstudio.program.lowering.builtin_calls import called_builtin, compile_action_line, is_action
from apstudio.program.lowering.comprehensions import compile_fill, searches_generator
from apstudio.program.lowering.expressions import compile_operation, compile_pairs, jump_unless, operator_type
from apstudio.program.lowering.for_loops import is_generator, open_stream
from apstudio.program.lowering.names import emit_assignment, emit_delete, subscript_key, unassignable_error
from apstudio.program.lowering.parser import elif_branch
from apstudio.program.running.code import JumpLabel, Return, StackFrame, default_expressions

_MAX_ASSERT_MESSAGE = 2000


@lower.register
def _expression_statement(node: ast.Expr, builder: CodeBuilder) -> None:
    parts = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
    if any(is_action(part, builder) for part in parts):
        builder.emit(compile_action_line(parts, builder, is_with=False)[0])
        return
    match node.value:
        case ast.Constant():
            return
        case ast.Call(ast.Name("main")) if builder.at_top_level and "main" in builder.unit.procedures:
            raise ProgramError(
                _("The top level takes no clock. Delete this line: running calls main itself.")
            )
    evaluate = builder.expression(node.value)
    if not _runs_as_instructions(node.value, builder):

        def discard(frame: StackFrame) -> None:
            evaluate(frame)

        builder.emit(discard)


def _runs_as_instructions(node: ast.expr, builder: CodeBuilder) -> bool:
    if builtin := called_builtin(node, builder):
        return builtin.role == "clocks"
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in builder.unit.procedures


@lower.register
def _with(node: ast.With, builder: CodeBuilder) -> None:
    if any(item.optional_vars for item in node.items):
        builder.report_error(ProgramError(_("An action has no value, so “with” takes no “as”.")))
    written = [item.context_expr for item in node.items]
    compiled = builder.compile_at(node, partial(compile_action_line, is_with=True), written, builder)
    actions, known = compiled or (constant(()), [])
    outer = builder.new_temp()

    def enter(frame: StackFrame) -> None:
        frame.variables[outer] = frame.with_actions
        frame.with_actions += actions(frame)
        frame.meter.charge_items(len(frame.with_actions))

    def leave(frame: StackFrame) -> None:
        frame.with_actions = frame.variables.pop(outer)

    builder.emit(enter)
    builder.with_blocks.append(WithBlock(leave, known))
    builder.block(node.body)
    builder.with_blocks.pop()
    builder.emit(leave)


@lower.register
def _assign(node: ast.Assign, builder: CodeBuilder) -> None:
    value = builder.expression(node.value)
    if len(node.targets) > 1:
        value = builder.store_temp(value)
    for target in node.targets:
        emit_assignment(target, value, builder)


@lower.register
def _annotated(node: ast.AnnAssign, builder: CodeBuilder) -> None:
    if node.value:
        emit_assignment(node.target, builder.expression(node.value), builder)


@lower.register
def _augmented(node: ast.AugAssign, builder: CodeBuilder) -> None:
    target = node.target
    if isinstance(target, ast.Attribute):
        raise unassignable_error()
    if isinstance(target, ast.Subscript):
        owner = CompiledExpr(builder.store_temp(builder.expression(target.value)))
        key = builder.store_temp(builder.expression(subscript_key(target.slice)))
        bounds = [ast.Subscript(CompiledExpr(key), ast.Constant(index)) for index in range(3)]
        target = ast.Subscript(
            owner, ast.Slice(*bounds) if isinstance(target.slice, ast.Slice) else CompiledExpr(key)
        )
    operate = operators.augmented_operator(operator_type(node.op))
    if isinstance(node.op, ast.Add | ast.BitOr) and is_generator(node.value, builder):
        # Applying the operator to an empty list raises if the target cannot be extended.
        checked = compile_operation(operate, target, ast.List([]), builder)
        result = compile_fill(checked, add_item, node.value, builder)
    else:
        result = compile_operation(operate, target, node.value, builder)
    emit_assignment(target, result, builder)


@lower.register
def _delete(node: ast.Delete, builder: CodeBuilder) -> None:
    for target in node.targets:
        emit_delete(target, builder)


@lower.register(ast.Pass)
@lower.register(ast.Global)
def _pass_or_global(node: ast.Pass | ast.Global, builder: CodeBuilder) -> None:
    if isinstance(node, ast.Pass):
        builder.emit(constant(None))


@lower.register
def _if(node: ast.If, builder: CodeBuilder) -> None:
    end = JumpLabel()
    while True:
        otherwise = JumpLabel()
        jump_unless(node.test, otherwise, builder)
        builder.block(node.body)
        if node.orelse:
            builder.jump(end)
        builder.place_label(otherwise)
        if not (following := elif_branch(node)):
            break
        node, builder.line = following, following.lineno
        builder.start_statement()
    builder.block(node.orelse)
    builder.place_label(end)


@lower.register(ast.For)
@lower.register(ast.While)
def _loop(node: ast.For | ast.While, builder: CodeBuilder) -> None:
    loop, exhausted = LoopContext(JumpLabel(), JumpLabel(), len(builder.with_blocks)), JumpLabel()
    if isinstance(node, ast.For):
        # The first item is fetched by separate instructions, or the debugger would pause twice on entering
        # the loop.
        stream, head, body = open_stream(node.iter, builder), JumpLabel(), JumpLabel()
        builder.place_label(head)
        stream(node.target, exhausted)
        builder.jump(body)
        builder.place_label(loop.loop_head)
        builder.start_statement()
        if is_generator(node.iter, builder):
            builder.jump(head)
        else:
            stream(node.target, exhausted)
        builder.place_label(body)
    else:
        builder.place_label(loop.loop_head)
        jump_unless(node.test, exhausted, builder)
    builder.loops.append(loop)
    builder.block(node.body)
    builder.loops.pop()
    builder.jump(loop.loop_head)
    builder.place_label(exhausted)
    builder.block(node.orelse)
    builder.place_label(loop.end)


@lower.register(ast.Break)
@lower.register(ast.Continue)
def _break_or_continue(node: ast.Break | ast.Continue, builder: CodeBuilder) -> None:
    if not builder.loops:
        raise ProgramError(_("“break” and “continue” can only stand inside a loop."))
    loop = builder.loops[-1]
    for block in reversed(builder.with_blocks[loop.with_depth :]):
        builder.emit(block.leave)
    builder.jump(loop.end if isinstance(node, ast.Break) else loop.loop_head)


@lower.register
def _return(node: ast.Return, builder: CodeBuilder) -> None:
    if builder.at_top_level:
        raise ProgramError(_("“return” can only stand inside a procedure."))
    value = builder.expression(node.value or ast.Constant(None))
    builder.emit(lambda frame: Return(value(frame)))


@lower.register
def _assert(node: ast.Assert, builder: CodeBuilder) -> None:
    test, sides, holds = node.test, [], JumpLabel()
    if isinstance(test, ast.Tuple) and test.elts:
        raise ProgramError(
            _("This assert would always hold. Remove the brackets round its test and message.")
        )
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and not searches_generator(test, builder):
        sides = [builder.store_temp(builder.expression(side)) for side in (test.left, *test.comparators)]
        test = ast.Compare(CompiledExpr(sides[0]), test.ops, [CompiledExpr(sides[1])])
    builder.jump_if(builder.expression(test), holds)
    note = builder.expression(node.msg or ast.Constant(None))
    written = builder.unit.source_segment(node.test)

    def fail(frame: StackFrame) -> None:
        raise AssertError(_assertion_message(written, [side(frame) for side in sides], note(frame)))

    builder.emit(fail)
    builder.place_label(holds)


def _assertion_message(written: str, sides: list[Any], note: Any) -> str:
    sentences = [_("The assertion “{test}” failed.").format(test=written)]
    if sides:
        message = _("The left side is {left} and the right side is {right}.")
        sentences.append(message.format(left=short_repr(sides[0]), right=short_repr(sides[1])))
    if note is not None:
        sentences.append(note[:_MAX_ASSERT_MESSAGE] if isinstance(note, str) else short_repr(note))
    return " ".join(sentences)


@lower.register
def _definition(node: ast.FunctionDef, builder: CodeBuilder) -> None:
    """Compile a `def` statement, which evaluates the default values once, as in Python."""
    if node.col_offset or node.name not in builder.unit.procedures:
        raise ProgramError(_("A procedure cannot be defined inside a block. Start its “def” at the margin."))
    if node.decorator_list:
        raise ProgramError(_("A procedure cannot have a decorator."))
    if defaults := default_expressions(node):
        pairs = compile_pairs([ast.Constant(name) for name in defaults], list(defaults.values()), builder)
        name = builder.unit.procedures[node.name].defaults_name
        builder.emit(lambda frame: frame.shared.globals.update({name: dict(pairs(frame))}))
