"""Resolves names to locals, globals or nodes, and compiles loads, assignments and deletions."""

import ast
from typing import Any

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _
from apstudio.model.builtins import BUILTINS, NodeName
from apstudio.model.elements import Node
from apstudio.program.library import containers
from apstudio.program.library.methods import METHOD_NAMES
from apstudio.program.library.python_builtins import FUNCTIONS
from apstudio.program.lowering.builder import CodeBuilder, CompiledExpr, constant, lower
from apstudio.program.running.code import StackFrame, Store, Thunk

NOT_CONSTANT: Any = object()


def _unbound_error(name: str) -> ProgramError:
    return ProgramError(_("The variable “{name}” has no value yet.").format(name=name))


@lower.register
def _name(node: ast.Name, builder: CodeBuilder) -> Thunk:
    name, unit = node.id, builder.unit
    if name in builder.locals:
        key = builder.locals[name]
        hint = _("To change the global of that name, begin the procedure with: global {name}")
        note = " " + hint.format(name=name) if name in unit.globals else ""

        def read_local(frame: StackFrame) -> Any:
            try:
                return frame.variables[key]
            except KeyError:
                raise ProgramError(_unbound_error(name).message + note) from None

        return read_local
    if name in unit.globals:

        def read_global(frame: StackFrame) -> Any:
            try:
                return frame.shared.globals[name]
            except KeyError:
                raise _unbound_error(name) from None

        return read_global
    if name in unit.project:
        return constant(NodeName(name))
    if name in unit.procedures or name in BUILTINS or name in FUNCTIONS:
        raise ProgramError(_("“{name}” is not a value. To call it, write {name}(…).").format(name=name))
    if name == "__name__":
        raise ProgramError(_("There is no need to test __name__: running the program calls main."))
    if name in ("math", "random", "np", "numpy"):
        raise ProgramError(
            _("A program has no modules. For a root write x ** 0.5, and for chance use sample.")
        )
    known = [*builder.locals, *unit.globals, *unit.project.graph, "True", "False", "None"]
    hint = did_you_mean(name, known) or " " + _("The name of a thing goes in quotes.")
    raise ProgramError(_("There is no variable or node “{name}”.").format(name=name) + hint)


@lower.register
def _attribute(node: ast.Attribute, builder: CodeBuilder) -> Thunk:
    if (port := constant_value(node, builder)) is not NOT_CONSTANT:
        return constant(port)
    if node.attr in METHOD_NAMES:
        raise ProgramError(_("“{name}” is not a value. To call it, write {name}(…).").format(name=node.attr))
    raise ProgramError(_("Values have no attributes, so “.{name}” cannot be read.").format(name=node.attr))


def _port_reference(node: Node, port: str) -> NodeName:
    """Return a port's name as links spell it: `Node.port`, or `Node` if it is the only input or output."""
    inputs, outputs = ([each.name for each in side] for side in (node.kind.inputs, node.kind.outputs))
    if port not in inputs + outputs:
        message = _("“{id}” has no port “{port}”. Its ports are: {ports}.")
        raise ProgramError(message.format(id=node.id, port=port, ports=", ".join(inputs + outputs)))
    return NodeName(node.id if [port] in (inputs, outputs) else f"{node.id}.{port}")


def constant_value(node: ast.expr, builder: CodeBuilder) -> Any:
    """Return the value of a compile-time constant expression, or `NOT_CONSTANT`."""
    match node:
        case ast.Constant(None | int() | float() | str() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name(name) if name in builder.unit.project and not builder.is_variable(name):
            return NodeName(name)
        case ast.Attribute(ast.Name() as owner, port) if constant_value(owner, builder) is not NOT_CONSTANT:
            return _port_reference(builder.unit.project.node(owner.id), port)
        case ast.List(items) | ast.Tuple(items):
            values = [constant_value(item, builder) for item in items]
            if all(value is not NOT_CONSTANT for value in values):
                return values if isinstance(node, ast.List) else tuple(values)
    return NOT_CONSTANT


def _compile_store(target: ast.Name, builder: CodeBuilder) -> Store:
    name, key = target.id, builder.locals.get(target.id, "")

    def store_local(frame: StackFrame, value: Any) -> None:
        frame.variables[key] = value

    def store_global(frame: StackFrame, value: Any) -> None:
        frame.shared.globals[name] = value

    return store_local if key else store_global


def emit_assignment(target: ast.expr, value: Thunk, builder: CodeBuilder) -> None:
    """Emit `target = value`, evaluating the value first."""
    match target:
        case ast.Name():
            store = _compile_store(target, builder)
            builder.emit(lambda frame: store(frame, value(frame)))
        case ast.Subscript(items, index):
            new, owner, key = builder.operands([CompiledExpr(value), items, subscript_key(index)])
            put = containers.set_slice if isinstance(index, ast.Slice) else containers.set_item

            def store_item(frame: StackFrame) -> None:
                item = new(frame)
                put(frame.meter, owner(frame), key(frame), item)

            builder.emit(store_item)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(targets, value, builder)
        case _:
            raise unassignable_error()


def unassignable_error() -> ProgramError:
    return ProgramError(_("Only a variable or an item of a list or dict can be changed."))


def emit_delete(target: ast.expr, builder: CodeBuilder) -> None:
    match target:
        case ast.Name(name):
            key = builder.locals.get(name)

            def delete_variable(frame: StackFrame) -> None:
                try:
                    del (frame.variables if key else frame.shared.globals)[key or name]
                except KeyError:
                    raise _unbound_error(name) from None

            builder.emit(delete_variable)
        case ast.Subscript(items, index):
            owner, place = builder.operands([items, subscript_key(index)])
            drop = containers.delete_slice if isinstance(index, ast.Slice) else containers.delete_item
            builder.emit(lambda frame: drop(frame.meter, owner(frame), place(frame)))
        case ast.Tuple(targets) | ast.List(targets):
            for each in targets:
                emit_delete(each, builder)
        case _:
            raise unassignable_error()


def subscript_key(index: ast.expr) -> ast.expr:
    """Return a subscript's key expression, with a slice rewritten as a tuple of its three bounds."""
    if not isinstance(index, ast.Slice):
        return index
    return ast.Tuple([bound or ast.Constant(None) for bound in (index.lower, index.upper, index.step)])


def _unpack(targets: list[ast.expr], value: Thunk, builder: CodeBuilder) -> None:
    stars = [index for index, each in enumerate(targets) if isinstance(each, ast.Starred)]
    if len(stars) > 1:
        raise ProgramError(_("Only one of the names to fill can have a *."))
    star, count = next(iter(stars), None), len(targets)
    plain = [each.value if isinstance(each, ast.Starred) else each for each in targets]
    stores = [_compile_store(each, builder) for each in plain if isinstance(each, ast.Name)]

    def parts(frame: StackFrame) -> Any:
        return containers.unpack(frame.meter, value(frame), count, star)

    def store_all(frame: StackFrame) -> None:
        for store, part in zip(stores, parts(frame), strict=False):
            store(frame, part)

    if len(stores) == count:
        builder.emit(store_all)
    else:
        kept = builder.store_temp(parts)
        for index, each in enumerate(plain):
            emit_assignment(each, _item_of(kept, index), builder)


def _item_of(items: Thunk, index: int) -> Thunk:
    return lambda frame: items(frame)[index]
