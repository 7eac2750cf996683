"""A trace's tables as columns, with no Python object for each event."""
from __future__ import annotations

import importlib
from typing import Any, Iterator, NamedTuple, Sequence

from . import _library as library
from ._library import c, decode


class Vector(NamedTuple):
    """Of a text, `values` has places among `texts`, or -1."""
    name: str
    type: str
    values: Any
    texts: list[str]

    @property
    def is_missing(self) -> Any:
        return self.values == (-1 if self.type == "text" else library.NOT_RECORDED)


def read_vectors(trace: library.Handle, table: str,
                 names: Sequence[str] | None) -> Iterator[Vector]:
    numpy = importlib.import_module("numpy")
    pointer = c.rtl_open_columns(trace._pointer, library.encode(table))
    with library.Handle(pointer, c.rtl_close_columns, trace):
        infos = [library.filled(library.VectorInfo, c.rtl_describe_vector, pointer, index)
                 for index in range(c.rtl_vector_count(pointer))]
        places = {decode(info.name): index for index, info in enumerate(infos)}
        for name in places if names is None else names:
            if name not in places:
                raise library.Error(f"{table} has no column {name!r}; it has {', '.join(places)}")
            kind = decode(infos[places[name]].type)
            values = numpy.empty(c.rtl_row_count(pointer), "f8" if kind == "real" else "i8")
            library.checked(c.rtl_read_vector(pointer, places[name], values.ctypes.data))
            yield Vector(name, kind, values,
                         library.listed(lambda number: c.rtl_vector_text(pointer, number)))


def as_numpy(vectors: Iterator[Vector]) -> dict[str, Any]:
    numpy = importlib.import_module("numpy")
    return {each.name: numpy.array([*each.texts, None], object)[each.values] if each.type == "text"
            else numpy.ma.array(each.values, mask=each.is_missing) if each.is_missing.any()
            else each.values for each in vectors}


def as_pandas(vectors: Iterator[Vector]) -> Any:
    pandas = importlib.import_module("pandas")
    return pandas.DataFrame({
        each.name: pandas.Categorical.from_codes(each.values, each.texts) if each.type == "text"
        else pandas.arrays.IntegerArray(each.values, each.is_missing) if each.is_missing.any()
        else each.values for each in vectors}, copy=False)


def as_arrow(vectors: Iterator[Vector]) -> Any:
    arrow = importlib.import_module("pyarrow")

    def array_of(each: Vector) -> Any:
        if each.type == "real":
            return arrow.array(each.values, from_pandas=True)
        numbers = arrow.array(each.values, mask=each.is_missing)
        return numbers if each.type == "integer" else arrow.DictionaryArray.from_arrays(
            numbers.cast(arrow.int32()), arrow.array(each.texts, arrow.string()))

    return arrow.table({each.name: array_of(each) for each in vectors})
