"""Calls of the words in `model.words.WORDS`: actions, queries, and those that take several clocks."""

import ast
import inspect
from collections.abc import Callable, Iterable
from functools import cache
from itertools import chain, repeat
from typing import Any, get_origin

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model import signals
from apstudio.model.actions import Action
from apstudio.model.builtins import BUILTINS, Builtin
from apstudio.program.builtins.clocks import Idling, Settling
from apstudio.program.library.iterators import Lazy
from apstudio.program.library.limits import CELLS_PER_STEP, MAX_ITEMS, SCALARS, TEXTS, Meter, footprint
from apstudio.program.library.values import without_numpy
from apstudio.program.lowering.arguments import Arguments, arguments_of, has_stars, plain_arguments
from apstudio.program.lowering.builder import ActionLine, Builder, Use, constant, reader
from apstudio.program.lowering.names import UNKNOWN, known_value
from apstudio.program.running.code import Evaluate, Frame, Outcome
from apstudio.program.running.faults import FAULTS, explained, top_level_clock
from apstudio.program.running.parameters import Parameters, of_function

_NODE_PARAMETERS = ("node", "field", "coder", "buffer")
_QUERY_CELLS = 10 * CELLS_PER_STEP
_MAX_REMEMBERED = 4096
_LONGEST_REMEMBERED = 1000


def word_called(node: ast.expr, builder: Builder) -> Builtin | None:
    """A procedure hides a word of the same name, so a new word breaks no program."""
    match node:
        case ast.Call(ast.Name(name)) if name not in builder.unit.procedures:
            return BUILTINS.get(name)
    return None


def is_action(node: ast.expr, builder: Builder) -> bool:
    word = word_called(node, builder)
    return word is not None and word.role == "action"


def _check_not_top_level(builder: Builder) -> None:
    if builder.at_top_level:
        raise top_level_clock()


def word_as_value(word: Builtin, call: ast.Call, builder: Builder) -> Evaluate:
    if word.role == "action":
        message = _("{name} is an action and has no value. Put it on a line of actions, or after “with”.")
        raise ProgramError(message.format(name=word.name))
    invoke = _caller(word, call, builder)
    known = _known_arguments(word, call, builder)
    for name in _NODE_PARAMETERS:
        if isinstance(node := known.get(name), str):
            builder.unit.project.node(node.partition(".")[0])
    _check_names(word, call, known.get("node"), builder)
    if word.role == "query":

        def ask(frame: Frame) -> Any:
            meter = frame.meter
            answer = invoke(frame, frame.shared.host)
            meter.charge(_QUERY_CELLS)
            if type(answer) not in SCALARS:
                answer = without_numpy(answer)
                meter.charge(footprint(answer))
            return answer

        return ask
    _check_not_top_level(builder)
    _made_now(word, call, builder)
    result = builder.temporary()

    def begin(frame: Frame) -> Outcome:
        clocks: Idling | Settling = invoke(frame)
        clocks.result_name = result
        if clocks.watched is not None:
            frame.shared.host.engine.unit(clocks.watched)  # Refuses an unknown node before any clock.
        return clocks

    builder.emit(begin)
    return reader(result)


def actions_of(nodes: list[ast.expr], builder: Builder, *, is_with: bool) -> tuple[Evaluate, list[Action]]:
    """The tuple of a line's actions, and those of them that are known before the run."""
    _check_not_top_level(builder)
    uses: list[Use] = []
    parts = builder.in_order(
        builder.at(node, _action, node, uses, builder) or constant(None) for node in nodes
    )
    builder.unit.action_lines.append(ActionLine(builder.line, uses, is_with))
    known = [use.action for use in uses if use.action]
    held = [action for block in builder.with_blocks for action in block.known_actions]
    if len(held) + len(known) > 1:
        signals.resolve(builder.unit.project, held + known)
    if len(known) == len(nodes):
        return constant(tuple(known)), known
    if len(parts) == 1:
        only = parts[0]
        return (lambda frame: (only(frame),)), known
    return (lambda frame: tuple([part(frame) for part in parts])), known


def _action(call: ast.expr, uses: list[Use], builder: Builder) -> Evaluate:
    word = word_called(call, builder)
    if not (word and word.role == "action" and isinstance(call, ast.Call)):
        if word and word.role == "clocks":
            message = _("{name} takes clocks of its own. To add actions to them, put it in a “with” block.")
            raise ProgramError(message.format(name=word.name))
        errors = len(builder.unit.errors)
        builder.expression(call)
        if len(builder.unit.errors) > errors:
            return constant(None)
        raise ProgramError(_("Only actions, such as send or hold, can share a line or stand after “with”."))
    errors = len(builder.unit.errors)
    arguments = arguments_of(call, _parameters(word), builder)
    known = _known_arguments(word, call, builder)
    ends = [known.get(name) for name in _parameters(word).positional[:2]]
    node, target, *_rest = [end if isinstance(end, str) else None for end in (*ends, None, None)]
    opens = word.name in signals.LINK_EFFECTS
    uses.append(Use(word.name, node, target if opens else None, None))
    if len(builder.unit.errors) > errors:
        return constant(None)
    project = builder.unit.project
    action = _made_now(word, call, builder)
    _check_names(word, call, node, builder)
    if action:
        signals.resolve(project, [action])
        uses[-1] = uses[-1]._replace(action=action)
        return constant(action)
    if opens and node and target:
        signals.links_for(project, word.name, node, target)
    elif opens:
        for end in filter(None, uses[-1].ends):
            project.node(end)
    elif node:
        signals.check_suits(project, word.name, node)
    return _maker(word, arguments, builder.unit.made_actions)


def _check_names(word: Builtin, call: ast.Call, node: object, builder: Builder) -> None:
    if word.check_name and isinstance(node, str):
        for part in (*call.args[1:], *(each.value for each in call.keywords if each.arg != "node")):
            value = known_value(part, builder)
            for name in value if isinstance(value, list | tuple) else [value]:
                if isinstance(name, str):
                    word.check_name(builder.unit.project.node(node), name)


def _maker(word: Builtin, arguments: Arguments, made: dict[tuple[Any, ...], Action]) -> Evaluate:
    """Making an action costs more than the rest of a clock, and most are made of a few recurring names."""
    verb, invoke = word.name, _invoker(word)

    def make(frame: Frame) -> Any:
        args, kwargs = arguments(frame)
        values = (*args, *kwargs.values())
        if not TEXTS.issuperset(map(type, values)):
            return invoke(frame.meter, args, kwargs)
        key = (verb, values, *kwargs)
        if (action := made.get(key)) is None:
            action = invoke(frame.meter, args, kwargs)
            frame.meter.charge(cells := footprint(values))
            if len(made) < _MAX_REMEMBERED and cells < _LONGEST_REMEMBERED:
                made[key] = action
        return action

    return make


def _parameters(word: Builtin) -> Parameters:
    return of_function(word.name, word.function, hidden=int(word.role == "query"))


def _known_arguments(word: Builtin, call: ast.Call, builder: Builder) -> dict[str, Any]:
    """By parameter, as far as a `*` lets one tell which is which."""
    written = {each.arg: each.value for each in call.keywords if each.arg}
    for name, node in zip(_parameters(word).positional, call.args, strict=False):
        if isinstance(node, ast.Starred):
            break
        written[name] = node
    return {name: known_value(node, builder) for name, node in written.items()}


def _known_call(call: ast.Call, builder: Builder) -> tuple[list[Any], dict[str, Any]] | None:
    """The arguments, if all of them are known before the run."""
    if has_stars(call):
        return None
    positional, named = plain_arguments(call)
    args = [known_value(node, builder) for node in positional]
    kwargs = {name: known_value(node, builder) for name, node in named.items()}
    return None if any(value is UNKNOWN for value in (*args, *kwargs.values())) else (args, kwargs)


def _caller(word: Builtin, call: ast.Call, builder: Builder) -> Callable[..., Any]:
    """What it gives takes the frame, and for a query the host."""
    arguments, invoke = arguments_of(call, _parameters(word), builder), _invoker(word)
    match _known_call(call, builder):
        case (args, kwargs) if not kwargs and SCALARS.issuperset(map(type, args)):
            function, known = word.function, tuple(args)
            return lambda frame, *host: function(*host + known)
    return lambda frame, *host: invoke(frame.meter, *arguments(frame), *host)


def _made_now(word: Builtin, call: ast.Call, builder: Builder) -> Any:
    """What the word's function gives, if all its arguments are known before the run; else None."""
    try:
        return (known := _known_call(call, builder)) and _invoker(word)(Meter(), *known)
    except FAULTS as error:
        raise explained(error, builder.line) from None


@cache
def _invoker(word: Builtin) -> Callable[..., Any]:
    """Calls a word's function with values that it can safely loop over or quote in a message."""
    function, positional = word.function, _parameters(word).positional
    declared = inspect.signature(function).parameters
    collections = {name for name, each in declared.items() if get_origin(each.annotation) is Iterable}

    def safe(meter: Meter, name: str | None, value: Any) -> Any:
        if name in collections or type(value) is Lazy:
            value = meter.listed(value)
        else:
            meter.weigh(value, MAX_ITEMS)
        if type(value) in (list, tuple) and Lazy in map(type, value):
            return [meter.listed(each) if type(each) is Lazy else each for each in value]
        return value

    def invoke(meter: Meter, args: list[Any], kwargs: dict[str, Any], *host: Any) -> Any:
        if kwargs or not SCALARS.issuperset(map(type, args)):
            names = chain(positional, repeat(None))
            args = [safe(meter, name, value) for name, value in zip(names, args, strict=False)]
            kwargs = {name: safe(meter, name, value) for name, value in kwargs.items()}
        return function(*host, *args, **kwargs)

    return invoke
