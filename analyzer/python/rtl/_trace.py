"""Traces and their events."""
from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Iterator, Sequence

from . import _columns, _display, _library as library
from ._library import Where, c, decode, optional_number
from ._models import Operators
from ._tree import Tree


@dataclass(frozen=True)
class Totals:
    kernels: int
    kernel_ns: int
    untimed_kernels: int
    copies: int
    api_calls: int
    markers: int
    gpus: int
    duration_ns: int


@dataclass(frozen=True)
class Event:
    """None stands for what the trace does not record."""
    kind: str
    name: str
    category: str | None
    start_ns: int
    end_ns: int
    pid: int | None
    tid: int | None
    gpu: int | None
    queue: int | None
    stream: int | None
    correlation: int | None
    bytes: int | None
    grid: tuple[int, ...] | None
    workgroup: tuple[int, ...] | None
    args: dict[str, Any] = field(hash=False)

    @property
    def duration_ns(self) -> int:
        return self.end_ns - self.start_ns


def _sizes(xyz: Any) -> tuple[int, ...] | None:
    return tuple(size or 1 for size in xyz) if xyz[0] else None


def _event_of(info: library.EventInfo, args: bytes) -> Event:
    return Event(decode(info.kind), decode(info.name), library.optional_text(info.category),
                 info.start_ns, info.end_ns, optional_number(info.pid), optional_number(info.tid),
                 optional_number(info.gpu), optional_number(info.queue),
                 optional_number(info.stream), optional_number(info.correlation),
                 optional_number(info.bytes), _sizes(info.grid), _sizes(info.workgroup),
                 {} if args == b"{}" else library.from_json(args))


class Trace(library.Handle):
    """A file or folder of any format that rtl reads.

    The options start, end, steps, range, gpu and kernel cut it down, as those flags do.
    """

    def __init__(self, path: Where, **options: Any) -> None:
        super().__init__(c.rtl_open_part(library.encode(path), library.command_line([], options)),
                         c.rtl_close)
        self.path = path

    def __repr__(self) -> str:
        return f"<rtl.Trace {self.path}>"

    def _repr_html_(self) -> str:
        return (_display.tag("p", f"{self.path} ({self.format})")
                + _display.table([asdict(self.totals())])
                + "".join(_display.tag("p", warning) for warning in self.warnings))

    def to_pandas(self, table: str = "kernels", columns: Sequence[str] | None = None) -> Any:
        """A table of `rtl query` as a data frame. Its texts are categories."""
        return _columns.as_pandas(_columns.read_vectors(self, table, columns))

    def to_arrow(self, table: str = "kernels", columns: Sequence[str] | None = None) -> Any:
        """The same as a pyarrow.Table."""
        return _columns.as_arrow(_columns.read_vectors(self, table, columns))

    def to_numpy(self, table: str = "kernels",
                 columns: Sequence[str] | None = None) -> dict[str, Any]:
        """The same as arrays by name. Those with missing integers are masked."""
        return _columns.as_numpy(_columns.read_vectors(self, table, columns))

    @property
    def format(self) -> str:
        return decode(c.rtl_format(self._pointer))

    @property
    def warnings(self) -> list[str]:
        """What was wrong with the file, such as being cut off."""
        return library.listed(lambda index: c.rtl_warning(self._pointer, index))

    def totals(self) -> Totals:
        totals = library.filled(library.Totals, c.rtl_read_totals, self._pointer)
        return Totals(*(getattr(totals, each.name) for each in fields(Totals)))

    def events(self, kind: str | None = None) -> Iterator[Event]:
        """All events, or those of one kind, in order of their start."""
        library.check_kind("event", kind, "kernel copy fill gpu call marker host")
        return self._events(kind)

    def _events(self, kind: str | None) -> Iterator[Event]:
        wanted = library.encode(kind)
        with library.Handle(c.rtl_open_events(self._pointer), c.rtl_close_events, self) as events:
            for index in range(c.rtl_event_count(events._pointer)):
                info = library.filled(library.EventInfo, c.rtl_read_event, events._pointer, index)
                if wanted in (None, info.kind):
                    yield _event_of(info, library.checked(c.rtl_event_args(events._pointer, index)))

    def tree(self, *, operators: Operators | None = None, dtype: object = None,
             gpu: Where | None = None, python_frames: bool = True,
             capture_folder: Where | None = None) -> Tree:
        """`dtype` is for tensors whose type is not recorded, and `gpu` overrides the trace's."""
        return Tree(self, operators, dtype, gpu, python_frames, capture_folder)
