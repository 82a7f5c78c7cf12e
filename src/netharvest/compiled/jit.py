"""The decorators that compile our hot loops."""

from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba

from netharvest.fingerprint import fingerprint

# NumPy's error model drops the zero check from every division.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
_INTERNAL: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache it on disk."""
    # Numba names the cache file after the function, and only notices edits to the function's own
    # file. With the fingerprint in the name, an edit to anything it calls compiles it afresh.
    renamed = FunctionType(function.__code__, function.__globals__)
    renamed.__qualname__ += "_" + fingerprint(Path(function.__code__.co_filename))
    return numba.njit(cache=True, **_OPTIONS)(renamed)


def callable_from_python(compiled: Any) -> Any:
    """A `kernel` with the body of a `routine`."""
    return kernel(compiled.py_func)


def routine(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may not allocate arrays.

    Without Numba's runtime, arrays are passed with no reference counting, which would otherwise
    cost more than the work done on an edge.
    """
    return numba.njit(**_INTERNAL, **_OPTIONS)(function)


def vectorised(function: Callable[..., Any]) -> Any:
    """Compile a `routine` whose sums may be reordered, so that they use vector instructions."""
    compiled = routine(function)
    compiled.targetoptions["fastmath"] = {"reassoc", "contract", "nsz"}
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a `routine` into the body of each of its callers."""
    compiled = routine(function)
    compiled.targetoptions["forceinline"] = True
    return compiled
