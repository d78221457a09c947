"""Compiles calls of built-ins: actions, queries, and multi-clock commands such as `settle`."""

import ast
import inspect
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, repeat
from typing import Any, get_origin

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model import control_signals
from apstudio.model.actions import Action
from apstudio.model.builtins import BUILTINS, NODE_PARAMETERS, Builtin
from apstudio.program.builtins.clocks import Idling, Settling
from apstudio.program.library import limits
from apstudio.program.library.conversions import numpy_to_lists
from apstudio.program.library.iterators import IteratorValue
from apstudio.program.library.limits import SCALAR_TYPES, STRING_TYPES, Meter
from apstudio.program.lowering.builder import ActionLine, ActionUse, CodeBuilder, constant, load_temp
from apstudio.program.lowering.expressions import (
    ArgumentEvaluator,
    compile_arguments,
    has_unpacking,
    split_arguments,
)
from apstudio.program.lowering.names import NOT_CONSTANT, constant_value
from apstudio.program.running.code import InstructionResult, Signature, StackFrame, Thunk, function_signature
from apstudio.program.running.interpreter import PROGRAM_EXCEPTIONS, to_program_error, top_level_clock_error

_QUERY_CELLS = 10 * limits.CELLS_PER_STEP
_MAX_CACHED_ACTIONS = 4096
_MAX_CACHED_ACTION_CELLS = 1000


def called_builtin(node: ast.expr, builder: CodeBuilder) -> Builtin | None:
    """Return the builtin that `node` calls, or None. A procedure of the same name shadows a builtin."""
    match node:
        case ast.Call(ast.Name(name)) if name not in builder.unit.procedures:
            return BUILTINS.get(name)
    return None


def is_action(node: ast.expr, builder: CodeBuilder) -> bool:
    builtin = called_builtin(node, builder)
    return builtin is not None and builtin.role == "action"


def _check_not_top_level(builder: CodeBuilder) -> None:
    if builder.at_top_level:
        raise top_level_clock_error()


def compile_builtin_call(builtin: Builtin, call: ast.Call, builder: CodeBuilder) -> Thunk:
    if builtin.role == "action":
        message = _("{name} is an action and has no value. Put it on a line of actions, or after “with”.")
        raise ProgramError(message.format(name=builtin.name))
    invoke = _compile_invocation(builtin, call, builder, builtin.function)
    known = _constant_arguments(builtin, call, builder)
    for name in NODE_PARAMETERS:
        if isinstance(node := known.get(name), str):
            builder.unit.project.node(node.partition(".")[0])
    _check_names(builtin, call, known.get("node"), builder)
    if builtin.role == "query":

        def ask(frame: StackFrame) -> Any:
            meter = frame.meter
            answer = invoke(frame, frame.shared.host)
            meter.charge(_QUERY_CELLS)
            if type(answer) not in SCALAR_TYPES:
                answer = numpy_to_lists(answer)
                meter.charge(limits.memory_footprint(answer))
            return answer

        return ask
    _check_not_top_level(builder)
    _call_at_compile_time(builtin, call, builder)
    result = builder.new_temp()

    def begin(frame: StackFrame) -> InstructionResult:
        clocks: Idling | Settling = invoke(frame)
        clocks.result_name = result
        if clocks.watched is not None:
            frame.shared.host.engine.unit(clocks.watched)  # This call raises an error if the node is unknown.
        return clocks

    builder.emit(begin)
    return load_temp(result)


def compile_view(node: ast.expr, builder: CodeBuilder) -> Thunk | None:
    """Compile a call of a query, such as `rows(…)`, to a function that returns its cached result uncopied.

    Return None if `node` is not such a query. The caller must copy whatever it passes on to the program.
    """
    builtin = called_builtin(node, builder)
    if not (builtin and builtin.view and isinstance(node, ast.Call)):
        return None
    invoke = _compile_invocation(builtin, node, builder, builtin.view)

    def ask(frame: StackFrame) -> Any:
        frame.meter.charge(_QUERY_CELLS)
        return invoke(frame, frame.shared.host)

    return ask


def compile_action_line(
    nodes: list[ast.expr], builder: CodeBuilder, *, is_with: bool
) -> tuple[Thunk, list[Action]]:
    """Compile actions that share one clock, such as `send(A, B), hold(B)`.

    Return a function that evaluates them to a tuple, and a list of those that are compile-time constants.
    """
    _check_not_top_level(builder)
    uses: list[ActionUse] = []
    parts = builder.sequence_operands(
        builder.compile_at(node, _compile_action, node, uses, builder) or constant(None) for node in nodes
    )
    builder.unit.action_lines.append(ActionLine(builder.line, uses, is_with))
    known = [use.action for use in uses if use.action]
    held = [action for block in builder.with_blocks for action in block.known_actions]
    if len(held) + len(known) > 1:
        control_signals.resolve_actions(builder.unit.project, held + known)
    if len(known) == len(nodes):
        return constant(tuple(known)), known
    if len(parts) == 1:
        only = parts[0]
        return (lambda frame: (only(frame),)), known
    return (lambda frame: tuple([part(frame) for part in parts])), known


def _compile_action(call: ast.expr, uses: list[ActionUse], builder: CodeBuilder) -> Thunk:
    builtin = called_builtin(call, builder)
    errors = len(builder.unit.errors)
    if not (builtin and builtin.role == "action" and isinstance(call, ast.Call)):
        if builtin and builtin.role == "clocks":
            message = _("{name} takes clocks of its own. To add actions to them, put it in a “with” block.")
            raise ProgramError(message.format(name=builtin.name))
        builder.expression(call)
        if len(builder.unit.errors) > errors:
            return constant(None)
        raise ProgramError(_("Only actions, such as send or hold, can share a line or stand after “with”."))
    arguments = compile_arguments(call, _parameters(builtin), builder)
    known = _constant_arguments(builtin, call, builder)
    ends = [known.get(name) for name in _parameters(builtin).positional[:2]]
    node, target, *_rest = [end if isinstance(end, str) else None for end in (*ends, None, None)]
    opens = builtin.name in control_signals.LINK_EFFECTS
    uses.append(ActionUse(builtin.name, node, target if opens else None, None))
    if len(builder.unit.errors) > errors:
        return constant(None)
    project = builder.unit.project
    action = _call_at_compile_time(builtin, call, builder)
    _check_names(builtin, call, node, builder)
    if action:
        control_signals.resolve_actions(project, [action])
        uses[-1] = uses[-1]._replace(action=action)
        return constant(action)
    if opens and node and target:
        control_signals.candidate_links(project, builtin.name, node, target)
    elif opens:
        for end in filter(None, uses[-1].ends):
            project.node(end)
    elif node:
        control_signals.validate_verb(project, builtin.name, node)
    return _cached_action_factory(builtin, arguments, builder.unit.action_cache)


def _check_names(builtin: Builtin, call: ast.Call, node: object, builder: CodeBuilder) -> None:
    if builtin.check_name and isinstance(node, str):
        for part in (*call.args[1:], *(each.value for each in call.keywords if each.arg != "node")):
            value = constant_value(part, builder)
            for name in value if isinstance(value, list | tuple) else [value]:
                if isinstance(name, str):
                    builtin.check_name(builder.unit.project.node(node), name)


def _cached_action_factory(
    builtin: Builtin, arguments: ArgumentEvaluator, action_cache: dict[tuple[Any, ...], Action]
) -> Thunk:
    """Return a function that makes and caches the call's `Action`, which is the costliest part of a clock."""
    verb, invoke = builtin.name, _invoker(builtin, builtin.function)

    def make(frame: StackFrame) -> Any:
        args, kwargs = arguments(frame)
        values = (*args, *kwargs.values())
        if not STRING_TYPES.issuperset(map(type, values)):
            return invoke(frame.meter, args, kwargs)
        key = (verb, values, *kwargs)
        if (action := action_cache.get(key)) is None:
            action = invoke(frame.meter, args, kwargs)
            frame.meter.charge(cells := limits.memory_footprint(values))
            if len(action_cache) < _MAX_CACHED_ACTIONS and cells < _MAX_CACHED_ACTION_CELLS:
                action_cache[key] = action
        return action

    return make


def _parameters(builtin: Builtin) -> Signature:
    return function_signature(builtin.name, builtin.function, hidden=int(builtin.role == "query"))


def _constant_arguments(builtin: Builtin, call: ast.Call, builder: CodeBuilder) -> dict[str, Any]:
    """Map parameter names to constant arguments (or `NOT_CONSTANT`), stopping at the first `*`."""
    written = {each.arg: each.value for each in call.keywords if each.arg}
    for name, node in zip(_parameters(builtin).positional, call.args, strict=False):
        if isinstance(node, ast.Starred):
            break
        written[name] = node
    return {name: constant_value(node, builder) for name, node in written.items()}


def _constant_call(call: ast.Call, builder: CodeBuilder) -> tuple[list[Any], dict[str, Any]] | None:
    """Return `(args, kwargs)` if all arguments are compile-time constants, else None."""
    if has_unpacking(call):
        return None
    positional, named = split_arguments(call)
    args = [constant_value(node, builder) for node in positional]
    kwargs = {name: constant_value(node, builder) for name, node in named.items()}
    return None if any(value is NOT_CONSTANT for value in (*args, *kwargs.values())) else (args, kwargs)


def _compile_invocation(
    builtin: Builtin, call: ast.Call, builder: CodeBuilder, function: Callable[..., Any]
) -> Callable[..., Any]:
    """Compile a call's arguments, and return a function that evaluates them and calls `function`.

    The returned function takes the stack frame and, if the builtin is a query, the `Host`.
    """
    arguments, invoke = compile_arguments(call, _parameters(builtin), builder), _invoker(builtin, function)
    match _constant_call(call, builder):
        case (args, kwargs) if not kwargs and SCALAR_TYPES.issuperset(map(type, args)):
            known = tuple(args)
            return lambda frame, *host: function(*host + known)
    return lambda frame, *host: invoke(frame.meter, *arguments(frame), *host)


def _call_at_compile_time(builtin: Builtin, call: ast.Call, builder: CodeBuilder) -> Any:
    """Call the builtin and return its result if all arguments are constants, else return None."""
    try:
        known = _constant_call(call, builder)
        return known and _invoker(builtin, builtin.function)(Meter(), *known)
    except PROGRAM_EXCEPTIONS as error:
        raise to_program_error(error, builder.line) from None


@cache
def _invoker(builtin: Builtin, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` so that its arguments count against the limits, and iterators become lists."""
    positional = _parameters(builtin).positional
    declared = inspect.signature(function).parameters
    collections = {name for name, each in declared.items() if get_origin(each.annotation) is Iterable}

    def safe(meter: Meter, name: str | None, value: Any) -> Any:
        if name in collections or type(value) is IteratorValue:
            value = meter.listed(value)
        else:
            meter.charge_traversal(value, limits.MAX_ITEMS)
        if type(value) in (list, tuple) and IteratorValue in map(type, value):
            return [meter.listed(each) if type(each) is IteratorValue else each for each in value]
        return value

    def invoke(meter: Meter, args: list[Any], kwargs: dict[str, Any], *host: Any) -> Any:
        if kwargs or not SCALAR_TYPES.issuperset(map(type, args)):
            names = chain(positional, repeat(None))
            args = [safe(meter, name, value) for name, value in zip(names, args, strict=False)]
            kwargs = {name: safe(meter, name, value) for name, value in kwargs.items()}
        return function(*host, *args, **kwargs)

    return invoke
