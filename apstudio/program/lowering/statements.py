"""Statements."""

import ast
from functools import partial
from typing import Any

from apstudio.errors import AssertError, ProgramError
from apstudio.i18n import _
from apstudio.program.library import operators
from apstudio.program.library.containers import add_item
from apstudio.program.library.values import shown
from apstudio.program.lowering import loops
from apstudio.program.lowering.builder import Builder, Loop, Ready, WithBlock, constant, lower
from apstudio.program.lowering.expressions import applied, binary_sign, jump_unless, pairs_of
from apstudio.program.lowering.names import assign, delete, subscript_key, unassignable
from apstudio.program.lowering.source import elif_of
from apstudio.program.lowering.streams import is_generator, open_stream
from apstudio.program.lowering.vocabulary import actions_of, is_action, word_called
from apstudio.program.running.code import Frame, Label, Return
from apstudio.program.running.parameters import defaults_of

_LONGEST_NOTE = 2000


@lower.register
def _expression_line(node: ast.Expr, builder: Builder) -> None:
    parts = node.value.elts if isinstance(node.value, ast.Tuple) else [node.value]
    if any(is_action(part, builder) for part in parts):
        builder.emit(actions_of(parts, builder, is_with=False)[0])
        return
    match node.value:
        case ast.Constant():
            return
        case ast.Call(ast.Name("main")) if builder.at_top_level and "main" in builder.unit.procedures:
            raise ProgramError(
                _("The top level takes no clock. Delete this line: running calls main itself.")
            )
    evaluate = builder.expression(node.value)
    if not _is_all_instructions(node.value, builder):

        def discard(frame: Frame) -> None:
            evaluate(frame)

        builder.emit(discard)


def _is_all_instructions(node: ast.expr, builder: Builder) -> bool:
    if word := word_called(node, builder):
        return word.role == "clocks"
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) in builder.unit.procedures


@lower.register
def _with(node: ast.With, builder: Builder) -> None:
    if any(item.optional_vars for item in node.items):
        builder.report(ProgramError(_("An action has no value, so “with” takes no “as”.")))
    written = [item.context_expr for item in node.items]
    compiled = builder.at(node, partial(actions_of, is_with=True), written, builder)
    actions, known = compiled or (constant(()), [])
    outer = builder.temporary()

    def enter(frame: Frame) -> None:
        frame.variables[outer] = frame.held
        frame.held += actions(frame)
        frame.meter.items(len(frame.held))

    def leave(frame: Frame) -> None:
        frame.held = frame.variables.pop(outer)

    builder.emit(enter)
    builder.with_blocks.append(WithBlock(leave, known))
    builder.block(node.body)
    builder.with_blocks.pop()
    builder.emit(leave)


@lower.register
def _assign(node: ast.Assign, builder: Builder) -> None:
    value = builder.expression(node.value)
    if len(node.targets) > 1:
        value = builder.keep(value)
    for target in node.targets:
        assign(target, value, builder)


@lower.register
def _annotated(node: ast.AnnAssign, builder: Builder) -> None:
    if node.value:
        assign(node.target, builder.expression(node.value), builder)


@lower.register
def _augmented(node: ast.AugAssign, builder: Builder) -> None:
    target = node.target
    if isinstance(target, ast.Attribute):
        raise unassignable()
    if isinstance(target, ast.Subscript):
        owner = Ready(builder.keep(builder.expression(target.value)))
        key = builder.keep(builder.expression(subscript_key(target.slice)))
        bounds = [ast.Subscript(Ready(key), ast.Constant(index)) for index in range(3)]
        target = ast.Subscript(
            owner, ast.Slice(*bounds) if isinstance(target.slice, ast.Slice) else Ready(key)
        )
    operate = operators.augmented(binary_sign(node.op))
    if isinstance(node.op, ast.Add | ast.BitOr) and is_generator(node.value, builder):
        # Operating with no items refuses a target that cannot be filled.
        checked = applied(operate, target, ast.List([]), builder)
        result = loops.fill(checked, add_item, node.value, builder)
    else:
        result = applied(operate, target, node.value, builder)
    assign(target, result, builder)


@lower.register
def _delete(node: ast.Delete, builder: Builder) -> None:
    for target in node.targets:
        delete(target, builder)


@lower.register(ast.Pass)
@lower.register(ast.Global)
def _nothing(node: ast.Pass | ast.Global, builder: Builder) -> None:
    if isinstance(node, ast.Pass):
        builder.emit(constant(None))


@lower.register
def _if(node: ast.If, builder: Builder) -> None:
    end = Label()
    while True:
        otherwise = Label()
        jump_unless(node.test, otherwise, builder)
        builder.block(node.body)
        if node.orelse:
            builder.jump(end)
        builder.place(otherwise)
        if not (following := elif_of(node)):
            break
        node, builder.line = following, following.lineno
        builder.start_statement()
    builder.block(node.orelse)
    builder.place(end)


@lower.register(ast.For)
@lower.register(ast.While)
def _loop(node: ast.For | ast.While, builder: Builder) -> None:
    loop, exhausted = Loop(Label(), Label(), len(builder.with_blocks)), Label()
    if isinstance(node, ast.For):
        # The first turn has a head of its own, or a debugger would pause twice on entering the loop.
        stream, head, body = open_stream(node.iter, builder), Label(), Label()
        builder.place(head)
        stream(node.target, exhausted)
        builder.jump(body)
        builder.place(loop.again)
        builder.start_statement()
        if is_generator(node.iter, builder):
            builder.jump(head)
        else:
            stream(node.target, exhausted)
        builder.place(body)
    else:
        builder.place(loop.again)
        jump_unless(node.test, exhausted, builder)
    builder.loops.append(loop)
    builder.block(node.body)
    builder.loops.pop()
    builder.jump(loop.again)
    builder.place(exhausted)
    builder.block(node.orelse)
    builder.place(loop.end)


@lower.register(ast.Break)
@lower.register(ast.Continue)
def _leave_turn(node: ast.Break | ast.Continue, builder: Builder) -> None:
    if not builder.loops:
        raise ProgramError(_("“break” and “continue” can only stand inside a loop."))
    loop = builder.loops[-1]
    for block in reversed(builder.with_blocks[loop.with_depth :]):
        builder.emit(block.leave)
    builder.jump(loop.end if isinstance(node, ast.Break) else loop.again)


@lower.register
def _return(node: ast.Return, builder: Builder) -> None:
    if builder.at_top_level:
        raise ProgramError(_("“return” can only stand inside a procedure."))
    value = builder.expression(node.value or ast.Constant(None))
    builder.emit(lambda frame: Return(value(frame)))


@lower.register
def _assert(node: ast.Assert, builder: Builder) -> None:
    test, sides, holds = node.test, [], Label()
    if isinstance(test, ast.Tuple) and test.elts:
        raise ProgramError(
            _("This assert would always hold. Remove the brackets round its test and message.")
        )
    if isinstance(test, ast.Compare) and len(test.ops) == 1 and not _searches_generator(test, builder):
        sides = [builder.keep(builder.expression(side)) for side in (test.left, *test.comparators)]
        test = ast.Compare(Ready(sides[0]), test.ops, [Ready(sides[1])])
    builder.jump_if(builder.expression(test), holds)
    note = builder.expression(node.msg or ast.Constant(None))
    written = builder.unit.quote(node.test)

    def fail(frame: Frame) -> None:
        raise AssertError(_failure(written, [side(frame) for side in sides], note(frame)))

    builder.emit(fail)
    builder.place(holds)


def _searches_generator(test: ast.Compare, builder: Builder) -> bool:
    return isinstance(test.ops[0], ast.In | ast.NotIn) and is_generator(test.comparators[0], builder)


def _failure(written: str, sides: list[Any], note: Any) -> str:
    sentences = [_("The assertion “{test}” failed.").format(test=written)]
    if sides:
        message = _("The left side is {left} and the right side is {right}.")
        sentences.append(message.format(left=shown(sides[0]), right=shown(sides[1])))
    if note is not None:
        sentences.append(note[:_LONGEST_NOTE] if isinstance(note, str) else shown(note))
    return " ".join(sentences)


@lower.register
def _definition(node: ast.FunctionDef, builder: Builder) -> None:
    """As in Python, defaults are evaluated once, here."""
    if node.col_offset or node.name not in builder.unit.procedures:
        raise ProgramError(_("A procedure cannot be defined inside a block. Start its “def” at the margin."))
    if node.decorator_list:
        raise ProgramError(_("A procedure cannot have a decorator."))
    if defaults := defaults_of(node):
        pairs = pairs_of([ast.Constant(name) for name in defaults], list(defaults.values()), builder)
        name = builder.unit.procedures[node.name].defaults_name
        builder.emit(lambda frame: frame.shared.globals.update({name: dict(pairs(frame))}))
