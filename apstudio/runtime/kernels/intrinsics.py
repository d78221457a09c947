"""LLVM intrinsics that numba lacks: bit counting, 512-bit vectors and access by address."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LINE_WORDS = 8
LINE_BYTES = 64

_VECTOR = ir.VectorType(ir.IntType(64), LINE_WORDS)


class _LineType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("CacheLine")


_LINE = _LineType()
register_model(_LineType)(lambda manager, line: models.PrimitiveModel(manager, line, _VECTOR))


def _unary(signature: Any, emit: Callable[[Any, Any], Any]) -> Any:
    def typed(_typing: Any, value: Any) -> Any:
        return signature, lambda _context, builder, _signature, arguments: emit(builder, *arguments)

    return intrinsic(typed)


def _binary(signature: Any, emit: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_typing: Any, left: Any, right: Any) -> Any:
        return signature, lambda _context, builder, _signature, arguments: emit(builder, *arguments)

    return intrinsic(typed)


def _line_pointer(builder: Any, address: Any) -> Any:
    return builder.inttoptr(address, _VECTOR.as_pointer())


def _store(builder: Any, address: Any, line: Any) -> Any:
    builder.store(line, _line_pointer(builder, address), align=8)
    return address


def _prefetch(builder: Any, address: Any) -> Any:
    byte_pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], kind)
    # The arguments mean: for reading, into every cache level, as data.
    builder.call(hint, [builder.inttoptr(address, byte_pointer), number(0), number(3), number(1)])
    return address


prefetch = _unary(types.int64(types.int64), _prefetch)
popcount = _unary(types.int64(types.uint64), lambda builder, word: builder.ctpop(word))
lowest_bit = _unary(types.int64(types.uint64), lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
words_at = _unary(
    types.CPointer(types.uint64)(types.int64),
    lambda builder, address: builder.inttoptr(address, ir.IntType(64).as_pointer()),
)

load = _unary(
    _LINE(types.int64), lambda builder, address: builder.load(_line_pointer(builder, address), align=8)
)
store = _binary(types.int64(types.int64, _LINE), _store)
line_and = _binary(_LINE(_LINE, _LINE), lambda builder, left, right: builder.and_(left, right))
line_or = _binary(_LINE(_LINE, _LINE), lambda builder, left, right: builder.or_(left, right))
line_xor = _binary(_LINE(_LINE, _LINE), lambda builder, left, right: builder.xor(left, right))
