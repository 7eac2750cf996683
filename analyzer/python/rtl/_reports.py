"""Reports as tables. Nothing here knows a report or an option by name."""
from __future__ import annotations

import ctypes
import importlib
import os
import struct
from typing import Any, Dict, Sequence, Union

from . import _display, _library as library
from ._library import Where, c, decode
from ._models import Operators
from ._trace import Trace

Inputs = Union[Trace, Where, Sequence[Where], None]

# struct rtl_datum: kind, integer, real, text.
_DATUM = struct.Struct("qqdP")
_INTEGER, _REAL, _TEXT = 1, 2, 3
_BOOLEANS = {"True": True, "False": False}


class Report(Dict[str, Any]):
    """Sheets by name, in order.

    `headlines` is the answer in words, and `notes` what the command would print beside it.
    `passed` is False if a limit such as `fail_over` was exceeded.
    """

    def __init__(self) -> None:
        super().__init__()
        self.headlines: list[str] = []
        self.notes: list[str] = []
        self.passed = True

    def _repr_html_(self) -> str:
        return _display.report(self.headlines, self, self.notes)


def _read_column(result: int, table: int, column: int, rows: int) -> list[Any]:
    cells = ctypes.create_string_buffer(rows * _DATUM.size)
    library.checked(c.rtl_read_cells(result, table, column, 0, rows, cells))
    data = list(_DATUM.iter_unpack(cells))
    # Equal texts share an address, so each is decoded once.
    texts: dict[int, Any] = {address: decode(ctypes.string_at(address))
                             for address in {datum[3] for datum in data} if address}
    if all(text in _BOOLEANS for text in texts.values()):
        texts = {address: _BOOLEANS[text] for address, text in texts.items()}
    return [integer if kind == _INTEGER else real if kind == _REAL
            else texts[address] if kind == _TEXT else None
            for kind, integer, real, address in data]


def _read_table(result: int, index: int, pandas: Any) -> tuple[str, Any]:
    table = library.filled(library.TableInfo, c.rtl_read_table, result, index)
    names = [decode(library.filled(library.ColumnInfo, c.rtl_read_column, result, index, i).name)
             for i in range(table.columns)]
    columns = [_read_column(result, index, i, table.rows) for i in range(table.columns)]
    if not pandas:
        return decode(table.name), [dict(zip(names, row)) for row in zip(*columns)]
    # An empty column is numbers, as it is when pandas reads the CSV.
    frame = pandas.DataFrame({
        name: pandas.Series(cells, dtype=float if all(x is None for x in cells) else None)
        for name, cells in zip(names, columns)})
    return decode(table.name), frame


def _import_pandas(wanted: bool | None) -> Any:
    try:
        return importlib.import_module("pandas") if wanted is not False else None
    except ImportError:
        if wanted:
            raise
        return None


def report(name: str, trace: Inputs, *arguments: Where, against: Inputs = None,
           operators: Operators | None = None, pandas: bool | None = None,
           **options: Any) -> Report:
    """Runs a report, as `rtl NAME TRACE AGAINST ARGUMENTS --OPTION=VALUE` would.

    `trace` and `against` are each an open Trace, a path, or a list of paths. A sheet is a data
    frame, or a list of dicts if `pandas` is False or is not installed.
    """
    frames = _import_pandas(pandas)
    words = [*_operands(trace), *_operands(against), *arguments]
    inputs = library.sized(library.ReportInputs, trace=_pointer(trace), against=_pointer(against),
                           models=operators and operators._pointer)
    pointer = c.rtl_run_report(library.encode(name), library.command_line(words, options), inputs)
    sheets = Report()
    with library.Handle(pointer, c.rtl_close_result):
        sheets.update(_read_table(pointer, index, frames)
                      for index in range(c.rtl_table_count(pointer)))
        sheets.notes = library.listed(lambda index: c.rtl_result_note(pointer, index))
        sheets.headlines = library.listed(lambda index: c.rtl_result_headline(pointer, index))
        sheets.passed = c.rtl_result_passed(pointer)
    return sheets


def _pointer(inputs: Inputs) -> Any:
    return inputs._pointer if isinstance(inputs, Trace) else None


def _operands(inputs: Inputs) -> list[str]:
    if inputs is None or isinstance(inputs, Trace):
        return []
    paths = [inputs] if isinstance(inputs, (str, os.PathLike)) else inputs
    return [f"./{text}" if text.startswith("-") and text != "-" else text
            for text in (os.fspath(path) for path in paths)]


def reports() -> list[str]:
    """The names that report() takes."""
    return library.listed(c.rtl_report_name)
