"""How loops are compiled.

Numba does not notice when a cached kernel's helper changes in another file, so a kernel calls
only those of its own file and of the `_SHARED` ones, whose checksum is in each cache's name.
"""

import sys
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=type)
_SHARED = ("objective.py", "lists/conditions.py")
_CHECKSUM = zlib.crc32(b"".join((Path(__file__).parent / name).read_bytes() for name in _SHARED))


# Kernels get their arrays from Python. Counting no references halves the code to compile.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function, **options: bool) -> Function:
    """A loop that Python calls. It can make no array."""
    settings = _OPTIONS | {"nogil": True} | options
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    compiled = numba.njit(**settings)(function)
    # Where no cache folder is writable, every process compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = (FunctionCache if options.get("_nrt") else _QuickCache)(function)
    return cast("Function", compiled)


def allocating_kernel(function: Function) -> Function:
    return kernel(function, _nrt=True)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba would first load its compiler, for half a second. Only allocation needs any of it."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return self._load_overload(signature, context)


def helper(function: Function) -> Function:
    """Only for kernels to call: it has no entry from Python, which is slow to compile."""
    return cast("Function", numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def record(named_tuple: Record) -> Record:
    """For named tuples that kernels take.

    Numba before 0.61 loses the first 40 bytes of the key by which it picks a kernel's version, and
    would run the one for classes on scores. The key starts with this name, so only that is lost.
    """
    named_tuple.__name__ = named_tuple.__name__.ljust(40, "_")
    return named_tuple


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, place: Any) -> Any:
    """Start to fetch the cell at this place in a contiguous array's memory. It changes nothing."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cells = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(cells, [arguments[1]]), cgutils.voidptr_t)
        # For reading, into every level of the cache, as data.
        options = [cgutils.int32_t(option) for option in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(each.type for each in options)])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(hint, [address, *options])
        return context.get_dummy_value()

    return numba.void(array, numba.int64), build


def on_compiling(action: Callable[[], None]) -> AbstractContextManager[object]:
    """Acts once, if a kernel must be compiled. Loading from the cache fires no event."""
    listening = event.install_listener("numba:compile", _Once(action))
    return cast("AbstractContextManager[object]", listening)


@cache
def announce() -> None:
    sys.stderr.write("glasstree is compiling its engine, once for each part of an install.\n")


class _Once(event.Listener):  # type: ignore[misc]
    def __init__(self, action: Callable[[], None]) -> None:
        self._action = cache(action)

    def on_start(self, compiling: event.Event) -> None:
        # It also hears of the user's code, some of which has no module.
        if (compiling.data["dispatcher"].py_func.__module__ or "").startswith("glasstree."):
            self._action()

    def on_end(self, compiling: event.Event) -> None:
        pass
