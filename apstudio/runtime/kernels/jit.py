"""What kernels need from numba: decorators that compile them, array types and LLVM intrinsics."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from apstudio.runtime.kernel_cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

Bits: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[::1]]
"""A packed pattern, padded to whole cache lines. Neuron `i` is bit `i % 64` of word `i // 64`."""
BitRows: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[:, ::1]]
Matrix: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[:, :, ::1]]
"""A field's synapses as bit planes: `matrix[d, j]` packs bit `d` of each synapse from neuron `j`."""
Int32Array: TypeAlias = Annotated[NDArray[np.int32], numba.int32[::1]]
Int32Matrix: TypeAlias = Annotated[NDArray[np.int32], numba.int32[:, ::1]]
Int64Array: TypeAlias = Annotated[NDArray[np.int64], numba.int64[::1]]
FloatArray: TypeAlias = Annotated[NDArray[np.float64], numba.float64[::1]]
FloatMatrix: TypeAlias = Annotated[NDArray[np.float64], numba.float64[:, ::1]]
BoolMatrix: TypeAlias = Annotated[NDArray[np.bool_], numba.boolean[:, ::1]]
Levels: TypeAlias = Annotated[NDArray[np.float32], numba.float32[::1]]
Colours: TypeAlias = Annotated[NDArray[np.uint32], numba.uint32[::1]]
Pixels: TypeAlias = Annotated[NDArray[np.uint32], numba.uint32[:, ::1]]

_SCALARS = {int: numba.int64, float: numba.float64}

LINE_WORDS = 8
LINE_BYTES = 64

_VECTOR = ir.VectorType(ir.IntType(64), LINE_WORDS)


def inner(function: Function, **options: object) -> Function:
    """Compile a helper that only kernels call. It cannot allocate an array or return one.

    The reason is that numba's reference counting is turned off, since it takes half of a short clock's time.
    """
    defaults = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**defaults | options)(function))


def inlined(function: Function) -> Function:
    """Compile a helper that numba inlines into the kernels that call it, so it may return an array view."""
    return inner(function, inline="always")


def kernel(function: Function, **options: object) -> Function:
    """Compile a function with numba at import, for its annotated types only, for Python to call."""
    defaults = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    annotations = [parameter.annotation for parameter in inspect.signature(function).parameters.values()]
    signature = tuple(_SCALARS.get(each) or each.__metadata__[0] for each in annotations)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        compiled = numba.njit(**defaults | options)(function)
    finally:
        numba.config.CACHE_DIR = users_folder
    compiled.compile(signature)
    compiled.disable_compile()
    return cast(Function, compiled)


def kernel_without_nrt(function: Function) -> Function:
    """Compile a kernel without numba's reference counting. It is faster, but cannot allocate arrays."""
    return kernel(function, _nrt=False)


def kernel_with_gil(function: Function) -> Function:
    """Compile a kernel that keeps the GIL, for work shorter than the wait to get the GIL back."""
    return kernel(function, nogil=False)


def unchecked(compiled: Function) -> Function:
    """Return a compiled kernel's entry point that skips numba's slow check of the argument types."""
    dispatcher: Any = compiled
    return cast(Function, dispatcher.get_overload(dispatcher.signatures[0]))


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
