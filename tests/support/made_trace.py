"""Makes trace databases by hand, laid out as the collector lays them out."""
import contextlib
import csv
import itertools
import sqlite3

from .build import REPOSITORY

SCHEMA = "".join((REPOSITORY / f"analyzer/export/rpd/{name}.sql").read_text()
                 for name in ("schema", "plain"))


class MadeTrace:
    """Times are nanoseconds. Methods that add an event return its id."""

    def __init__(self):
        self._database = sqlite3.connect(":memory:")
        self._database.executescript(SCHEMA)
        self._ids = itertools.count(1)
        self._strings = {"": 1}
        self.insert("rocpd_metadata", tag="rtl::format_version", value="1")

    def insert(self, table, **values):
        """Bytes are stored as text, so that a name need not be UTF-8."""
        slots = ("CAST(? AS TEXT)" if isinstance(each, bytes) else "?" for each in values.values())
        self._database.execute(f"INSERT OR REPLACE INTO {table} ({','.join(values)}) "
                               f"VALUES ({','.join(slots)})", list(values.values()))

    def execute(self, sql):
        self._database.executescript(sql)

    def save(self, path):
        self._database.commit()
        with contextlib.closing(sqlite3.connect(path)) as file:
            self._database.backup(file)
        return path

    def kernel(self, name, start, end, grid=(64, 1, 1), workgroup=(64, 1, 1), stream="", **place):
        """`place` may have gpu, queue, pid, tid, launch, marker, and call or graph."""
        op, row = self._op(name, "KernelExecution", "KernelDispatch", start, end, **place)
        self.insert("rocpd_kernelapi", api_ptr_id=row, stream=stream,
                    **dict(zip(["gridX", "gridY", "gridZ"], grid)),
                    **dict(zip(["workgroupX", "workgroupY", "workgroupZ"], workgroup)))
        return op

    def copy(self, start, end, size, source=-1, target=-1, **place):
        kind = "Copy{}To{}".format(*("Host" if each < 0 else "Device" for each in (source, target)))
        op, row = self._op(kind, kind, "MemoryCopy", start, end, gpu=max(source, target, 0),
                           **place)
        self.insert("rocpd_copyapi", api_ptr_id=row, stream="", size=size, srcDevice=source,
                    dstDevice=target)
        return op

    def call(self, name, start, end, args="", pid=100, tid=100):
        row = next(self._ids)
        return self._api(row, pid, tid, start, end, name, "", "hip", args, row)

    def marker(self, text, start, end, category="range", pid=100, tid=100):
        return self._api(next(self._ids), pid, tid, start, end, "UserMarker", category,
                         "UserMarker", text, 0)

    def lose(self, count, cause, detail="", kind="kernel"):
        self.insert("rtl_lost", process_id=1, kind=kind, cause=cause, detail=detail, count=count)

    def _op(self, name, kind, submission, start, end, gpu=0, queue=0, pid=100, tid=100,
            launch=None, marker=0, call=None, graph=None):
        op = next(self._ids)
        correlation = call or graph or op
        launch = start if launch is None else launch
        row = call or self._api(op, pid, tid, launch, launch, submission, "submission", "hsa", "",
                                correlation)
        self.insert("rocpd_op", id=op, gpuId=gpu, queueId=queue, start=start, end=end,
                    description_id=self._string(name), opType_id=self._string(kind),
                    roctxId=marker, correlation_id=correlation)
        self.insert("rocpd_api_ops", id=op, api_id=row, op_id=op)
        self.insert("rtl_queue", gpuId=gpu, queueId=queue, pid=pid)
        return op, row

    def _api(self, row, pid, tid, start, end, name, category, domain, args, correlation):
        self.insert("rocpd_api", id=row, pid=pid, tid=tid, start=start, end=end,
                    apiName_id=self._string(name), category_id=self._string(category),
                    domain_id=self._string(domain), args_id=self._string(args),
                    correlation_id=correlation)
        return row

    def _string(self, text):
        if text not in self._strings:
            self._strings[text] = len(self._strings) + 1
            self.insert("rocpd_string", id=self._strings[text], string=text)
        return self._strings[text]


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
