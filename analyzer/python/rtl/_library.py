"""librtl-analyzer.so, as include/rtl/ declares it."""
from __future__ import annotations

import ctypes
import itertools
import json
import os
import threading
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, Iterable, Mapping, TypeVar, Union

NOT_RECORDED = -2 ** 63

Where = Union[str, "os.PathLike[str]"]
Self = TypeVar("Self", bound="Handle")
Struct = TypeVar("Struct", bound=ctypes.Structure)


class Error(Exception):
    """What went wrong, as one line."""


def _fields(**names_by_type: str) -> list[tuple[str, Any]]:
    """Fields in order. A key is a type, with a number added where one comes again."""
    types = {"text": c_char_p, "int": c_int64, "node": c_uint64, "real": c_double, "size": c_size_t,
             "flag": c_bool, "pointer": c_void_p, "xyz": c_int64 * 3}
    return [(name, types[key.rstrip("0123456789")])
            for key, names in names_by_type.items() for name in names.split()]


class Totals(ctypes.Structure):
    _fields_ = _fields(
        int="kernels kernel_ns untimed_kernels copies api_calls markers gpus duration_ns")


class EventInfo(ctypes.Structure):
    _fields_ = _fields(text="kind name category",
                       int="start_ns end_ns pid tid gpu queue stream correlation bytes",
                       xyz="grid workgroup")


class OperatorCall(ctypes.Structure):
    _fields_ = _fields(size="size",
                       text="name dims types strides values kernels annotation dtype gpu",
                       flag="backward")


class Cost(ctypes.Structure):
    _fields_ = _fields(real="flops bytes", text="compute_spec parameters",
                       real2="roofline_us simulated_us", flag="compute_bound")


class FunctionModel(ctypes.Structure):
    _fields_ = _fields(size="size", text="name pattern category family",
                       pointer="function context")


class TreeSettings(ctypes.Structure):
    _fields_ = _fields(size="size", pointer="models", text="dtype gpu",
                       flag="without_python_frames", text2="capture_folder")


class NodeInfo(ctypes.Structure):
    _fields_ = _fields(text="kind name category", int="start_ns end_ns gpu_ns",
                       node="parent first_child next_sibling partner", int2="pid tid gpu stream",
                       text2="dims types strides values", flag="recomputed", int3="uid")


class ReportInputs(ctypes.Structure):
    _fields_ = _fields(size="size", pointer="trace models against")


class TableInfo(ctypes.Structure):
    _fields_ = _fields(text="name", size="rows columns")


class ColumnInfo(ctypes.Structure):
    _fields_ = _fields(text="name description")


class VectorInfo(ctypes.Structure):
    _fields_ = _fields(text="name description type")


ModelFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(OperatorCall), POINTER(Cost))

_P, _N, _TEXT = c_void_p, c_size_t, c_char_p
# The result's type, then the arguments'.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "rtl_version": (_TEXT,),
    "rtl_last_error": (_TEXT,),
    "rtl_open_part": (_P, _TEXT, _P),
    "rtl_close": (None, _P),
    "rtl_format": (_TEXT, _P),
    "rtl_warning": (_TEXT, _P, _N),
    "rtl_read_totals": (c_bool, _P, _P, _N),
    "rtl_open_events": (_P, _P),
    "rtl_close_events": (None, _P),
    "rtl_event_count": (_N, _P),
    "rtl_read_event": (c_bool, _P, _N, _P, _N),
    "rtl_event_args": (_TEXT, _P, _N),
    "rtl_open_columns": (_P, _P, _TEXT),
    "rtl_close_columns": (None, _P),
    "rtl_row_count": (_N, _P),
    "rtl_vector_count": (_N, _P),
    "rtl_describe_vector": (c_bool, _P, _N, _P, _N),
    "rtl_read_vector": (c_bool, _P, _N, _P),
    "rtl_vector_text": (_TEXT, _P, _N),
    "rtl_open_models": (_P,),
    "rtl_close_models": (None, _P),
    "rtl_add_model_file": (c_bool, _P, _TEXT),
    "rtl_add_model_json": (c_bool, _P, _TEXT),
    "rtl_add_model_function": (c_bool, _P, _P),
    "rtl_operator_name": (_TEXT, _P, _N),
    "rtl_operator_category": (_TEXT, _P, _TEXT),
    "rtl_estimate_call": (c_bool, _P, _P, _P, _N),
    "rtl_gpu_name": (_TEXT, _N),
    "rtl_open_tree": (_P, _P, _P),
    "rtl_close_tree": (None, _P),
    "rtl_node_count": (c_uint64, _P),
    "rtl_read_node": (c_bool, _P, c_uint64, _P, _N),
    "rtl_estimate_node": (c_bool, _P, c_uint64, c_bool, _P, _N),
    "rtl_report_name": (_TEXT, _N),
    "rtl_run_report": (_P, _TEXT, _P, _P),
    "rtl_close_result": (None, _P),
    "rtl_result_note": (_TEXT, _P, _N),
    "rtl_result_headline": (_TEXT, _P, _N),
    "rtl_result_passed": (c_bool, _P),
    "rtl_table_count": (_N, _P),
    "rtl_read_table": (c_bool, _P, _N, _P, _N),
    "rtl_read_column": (c_bool, _P, _N, _N, _P, _N),
    "rtl_read_cells": (c_bool, _P, _N, _N, _N, _N, _P),
}


def _load() -> ctypes.CDLL:
    bundled = Path(__file__).with_name("librtl-analyzer.so")
    path = os.environ.get("RTL_ANALYZER_LIBRARY") or (
        str(bundled) if bundled.exists() else "librtl-analyzer.so.0")
    try:
        library = ctypes.CDLL(path)
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"{error}; install rtl with pip, or set RTL_ANALYZER_LIBRARY to the "
                          "path of librtl-analyzer.so") from None
    return library


c = _load()


class _Pending(threading.local):
    """An exception cannot pass through C, so a model's waits here for the call to return."""
    exception: BaseException | None = None


pending = _Pending()


def checked(result: Any) -> Any:
    exception, pending.exception = pending.exception, None
    if exception:
        raise exception
    if not result:
        raise Error(decode(c.rtl_last_error()))
    return result


def filled(kind: type[Struct], function: Any, *arguments: Any) -> Struct:
    """Calls a function whose last arguments are a struct to fill and its size."""
    struct = kind()
    checked(function(*arguments, ctypes.byref(struct), ctypes.sizeof(struct)))
    return struct


def sized(kind: type[ctypes.Structure], **fields: Any) -> Any:
    return ctypes.byref(kind(size=ctypes.sizeof(kind), **fields))


def encode(text: Where | None) -> bytes | None:
    if text is None:
        return None
    encoded = os.fspath(text).encode(errors="surrogateescape")
    if b"\0" in encoded:
        raise Error(f"{text!r} holds a NUL character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def optional_text(text: bytes | None) -> str | None:
    return decode(text) if text else None


def optional_number(number: int) -> int | None:
    return None if number == NOT_RECORDED else number


def _with_tuples(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_with_tuples, value))
    if isinstance(value, dict):
        return {key: _with_tuples(item) for key, item in value.items()}
    return value


def from_json(text: bytes | None) -> Any:
    """Lists become tuples, so that shapes can be keys."""
    return _with_tuples(json.loads(decode(text), strict=False)) if text else None


def listed(item_at: Callable[[int], Any]) -> list[str]:
    """For the functions that give NULL past the last text."""
    texts = itertools.takewhile(lambda text: text is not None, map(item_at, itertools.count()))
    return [decode(text) for text in texts]


def command_line(words: Iterable[Where], options: Mapping[str, Any]) -> Any:
    """The options as flags, then the words. True sets a flag; False and None leave it out."""
    flags: list[Where] = []
    for name, value in options.items():
        if isinstance(value, (list, tuple, range)):
            value = ",".join(map(str, value))
        if value is not None and value is not False:
            flags.append(f"--{name}" if value is True else f"--{name}={value}")
    encoded = [encode(word) for word in [*flags, *words]]
    return (c_char_p * (len(encoded) + 1))(*encoded, None)


def version() -> str:
    return decode(c.rtl_version())


class Handle:
    """Owns an object of the library. Closing it first closes those that were made from it."""

    def __init__(self, pointer: int | None, close: Any, *parents: Handle | None) -> None:
        self._address: int = checked(pointer)
        owners = [parent for parent in parents if parent is not None]
        self._child_closers: set[Any] = set()
        self._closer: Any = weakref.finalize(self, _close, close, self._address,
                                             self._child_closers, owners)
        self._closer.atexit = False
        for parent in owners:
            parent._child_closers.difference_update(
                [closer for closer in parent._child_closers if not closer.alive])
            parent._child_closers.add(self._closer)

    @property
    def _pointer(self) -> int:
        if not self._closer.alive:
            raise Error(f"this {type(self).__name__}, or what it was made from, is closed")
        return self._address

    def close(self) -> None:
        """Frees its memory now. Otherwise that happens when it is no longer used."""
        self._closer()

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled; open another")

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _close(close: Any, pointer: int, child_closers: set[Any], parents: list[Handle]) -> None:
    """It is given the parents only to keep them alive until now."""
    for close_child in child_closers:
        close_child()
    close(pointer)


def check_kind(what: str, kind: str | None, kinds: str) -> None:
    if kind is not None and kind not in kinds.split():
        raise Error(f"no {what} is of kind {kind!r}; the kinds are {', '.join(kinds.split())}")
