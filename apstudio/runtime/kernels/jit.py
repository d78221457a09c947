"""The decorators that compile kernels with numba, and the array types that kernels take."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from apstudio.runtime.compiling import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

Bits: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[::1]]
"""Neuron `i` is bit `i % 64` of word `i // 64`. It is padded with zeros to whole cache lines."""
BitRows: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[:, ::1]]
Matrix: TypeAlias = Annotated[NDArray[np.uint64], numba.uint64[:, :, ::1]]
"""`matrix[d, j]` is bit `d` of the synapses from neuron `j`."""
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


def inner(function: Function, **options: object) -> Function:
    """Compile a function that only kernels call. It can neither allocate an array nor return one.

    That is the price of turning off numba's runtime (NRT), whose reference counts take half of a short clock.
    """
    defaults = {"_nrt": False, "error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**defaults | options)(function))


def inlined(function: Function) -> Function:
    """Compile an `inner` function into each of its callers, which lets it return a view of an array."""
    return inner(function, inline="always")


def kernel(function: Function, **options: object) -> Function:
    """Compile a function that Python calls, at import and for its annotated types only."""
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
    """Compile a kernel that allocates no arrays, and so is spared counting references to its arguments."""
    return kernel(function, _nrt=False)


def kernel_with_gil(function: Function) -> Function:
    """Compile a kernel that keeps the GIL, for work shorter than the wait to get the GIL back."""
    return kernel(function, nogil=False)


def unchecked(compiled: Function) -> Function:
    """Return the kernel without numba's check of argument types, which costs more than an idle clock."""
    dispatcher: Any = compiled
    return cast(Function, dispatcher.get_overload(dispatcher.signatures[0]))
