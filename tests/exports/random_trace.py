"""Random traces, stored as the tracer would store them, and what an export should give back."""
import contextlib
import random
import sqlite3
from collections import namedtuple

from support.database import query
from support.made_trace import SCHEMA

Kernel = namedtuple("Kernel", "start end name gpu grid workgroup lds scratch vgpr pid tid launch")
Copy = namedtuple("Copy", "start end kind gpu size")
Slice = namedtuple("Slice", "start end name pid tid")

HOSTILE_NAMES = [
    "gemm", "void a::b<int, 3>(float const*, char (&) [2])", 'say "hi"', "back\\slash", "a,b;c",
    "=1+1", "+SUM(A1)", "-2", "@cmd", "'quoted", "'=both", "line\nbreak", "tab\tand\r\nreturn",
    "\x1b[31mred", "naïve 核 🚀", "%s%n", "'); DROP TABLE rocpd_op; --", "1e5", "x" * 70_000,
]
# Where times begin: just after boot, past what a double holds exactly, and at the epoch's scale.
ORIGINS = [1000, 2**53 + 1, 1_766_000_000_123_456_789]
# The formats that rtl both writes and reads, and a name for each.
OUTPUTS = {"perfetto": "out.json", "pftrace": "out.pftrace", "rocprofv3": "out_results.json",
           "csv": "out/", "rocpd": "out_results.db", "rpd": "out.rpd"}


class Database:
    """Adds events in the layout of docs/database.md, and remembers them."""

    def __init__(self, path):
        self.path = path
        self.kernels, self.copies, self.calls, self.markers = [], [], [], []
        self.submissions = 0
        self._db = sqlite3.connect(path)
        self._db.executescript("PRAGMA synchronous = OFF; BEGIN;" + SCHEMA)
        self._strings = {"": 1}
        self._last_id = 0
        self.insert("rocpd_metadata", None, "rtl::format_version", "1")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._db.commit()
        self._db.close()

    def insert(self, table, *values):
        self._db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({','.join('?' * len(values))})",
                         values)

    def _text(self, text):
        if text not in self._strings:
            self._strings[text] = len(self._strings) + 1
            self._db.execute("INSERT INTO rocpd_string VALUES (?, CAST(? AS TEXT))",
                             (self._strings[text], text.encode(errors="surrogateescape")))
        return self._strings[text]

    def _api(self, pid, tid, start, end, texts, correlation=None):
        self._last_id += 1
        self.insert("rocpd_api", self._last_id, pid, tid, start, end, *map(self._text, texts),
                    self._last_id if correlation is None else correlation)
        return self._last_id

    def call(self, start, end, name="hipLaunchKernel", pid=7, tid=7, arguments=""):
        self.calls.append(Slice(start, end, name, pid, tid))
        return self._api(pid, tid, start, end, (name, "", "hip", arguments))

    def marker(self, start, end, name, pid=7, tid=7, category="range"):
        self.markers.append(Slice(start, end, name, pid, tid))
        return self._api(pid, tid, start, end, ("UserMarker", category, "UserMarker", name), 0)

    def _op(self, times, gpu, queue, texts, thread, launch, call, own_row, marker=0):
        if call and not own_row:
            self._last_id += 1
        else:
            self._api(*thread, launch, launch, ("KernelDispatch", "submission", "hsa", ""), call)
        self.submissions += not call
        op = self._last_id
        api = call if call and not own_row else op
        self.insert("rocpd_op", op, gpu, queue, 0, *times, *map(self._text, texts), "", marker,
                    call or op)
        self.insert("rocpd_api_ops", op, api, op)
        self.insert("rtl_queue", gpu, queue, thread[0], "compute")
        return api

    def kernel(self, start, end, name="gemm", gpu=0, queue=1, grid=(64, 1, 1),
               workgroup=(64, 1, 1), lds=0, scratch=0, vgpr=8, pid=7, tid=7, launch=None,
               call=None, in_graph=False, marker=0):
        launch = start - 1 if launch is None else launch
        self.kernels.append(Kernel(start, end, name, gpu, grid, workgroup, lds, scratch, vgpr,
                                   pid, tid, launch))
        api = self._op((start, end), gpu, queue, (name, "KernelExecution"), (pid, tid), launch,
                       call, in_graph, marker)
        self.insert("rtl_symbol", vgpr, "", "", vgpr, 0, 16, 0, 0)
        self.insert("rocpd_kernelapi", api, "", *grid, *workgroup, lds, scratch, self._text(name),
                    vgpr)

    def repeat_kernel(self, count):
        """Many kernels, quickly. They are not remembered."""
        self._db.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) "
            "INSERT INTO rocpd_op SELECT i, 0, 1, 0, 100 * i, 100 * i + 50, ?, ?, '', 0, i FROM n",
            (count, self._text("gemm"), self._text("KernelExecution")))

    def copy(self, start, end, kind="CopyHostToDevice", gpu=0, size=4096, pid=7, tid=7, queue=0):
        self.copies.append(Copy(start, end, kind, gpu, size))
        api = self._op((start, end), gpu, queue, (kind, kind), (pid, tid), start - 1, None, True)
        self.insert("rocpd_copyapi", api, "", size, 0, 0, 0, "", "",
                    -1 if kind.endswith("ToHost") else gpu, -1 if "HostTo" in kind else gpu, 0, 0)


def random_trace(path, seed, count=150):
    """Events overlap, touch, take no time and come in no order."""
    rng = random.Random(seed)
    origin = ORIGINS[seed % len(ORIGINS)]
    gpus = rng.sample(range(8), rng.randint(1, 4))
    pids = rng.sample(range(100, 4_000_000, 10), rng.randint(1, 3))

    def interval():
        start = origin + rng.choice([rng.randrange(20_000), 500 * rng.randrange(40)])
        return start, start + rng.choice([0, 1, 500, rng.randrange(3000)])

    with Database(path) as trace:
        for pid in pids:
            trace.insert("rtl_process", None, pid, 1, "python", origin - 900, origin + 30_000,
                         "full", "", None, None, None)
        for _ in range(count):
            (start, end), pid, gpu = interval(), rng.choice(pids), rng.choice(gpus)
            thread = {"pid": pid, "tid": pid + rng.randrange(2)}
            queue = 3 * pids.index(pid)
            launch = start - rng.randint(1, 800)
            call = trace.call(launch, launch + rng.randrange(400), **thread) \
                if rng.random() < 0.5 else None
            workgroup = (rng.choice([1, 64, 256]), rng.choice([1, 2]), rng.choice([1, 2]))
            trace.kernel(start, end, rng.choice(HOSTILE_NAMES), gpu, queue + rng.randint(1, 2),
                         tuple(size * rng.choice([1, 3, 2**23]) for size in workgroup), workgroup,
                         rng.choice([0, 65536]), rng.choice([0, 24]), rng.choice([8, 256]),
                         launch=launch, call=call, **thread)
            if rng.random() < 0.2:
                kind = rng.choice(["CopyHostToDevice", "CopyDeviceToHost", "CopyDeviceToDevice"])
                trace.copy(*interval(), kind, gpu, rng.choice([0, 1, 2**33]), queue=queue, **thread)
            if rng.random() < 0.2:
                start, end = interval()
                category = "mark" if start == end else rng.choice(["range", "process_range"])
                trace.marker(start, end, rng.choice(HOSTILE_NAMES), category=category, **thread)
    return trace


def small_trace(path):
    """A range around a launch, a graph of two, a bare submission, a copy, a mark and samples."""
    with Database(path) as trace:
        trace.insert("rtl_process", 1, 7, 1, "train", 500, 20_000, "full", "libhsa.so",
                     None, None, None)
        trace.insert("rtl_thread", 7, 7, "main")
        trace.insert("rtl_gpu", 1, "gfx942", "MI300X", "0000:0c:00.0", "GPU-1", 304)
        trace.insert("rocpd_metadata", None, "rtl::hostname", "node1")
        trace.insert("rocpd_metadata", None, "rtl::command", "train --fast")
        step = trace.marker(1000, 2500, "step")
        call = trace.call(1100, 1200, arguments="blocks=2")
        trace.kernel(3000, 6800, "gemm", 1, grid=(128, 2, 1), lds=512, launch=1100, call=call,
                     marker=step)
        graph = trace.call(2600, 2900, "hipGraphLaunch")
        trace.kernel(5000, 7000, "relu", 1, launch=2700, call=graph, in_graph=True)
        trace.kernel(7000, 8000, "relu", 1, launch=2800, call=graph, in_graph=True)
        trace.kernel(9000, 9500, "add", 0, launch=8900)
        trace.copy(10_000, 10_400, "CopyDeviceToHost", 1)
        trace.marker(11_000, 11_000, "done", category="mark")
        trace.insert("rocpd_monitor", 1, "gpu", 1, "power", 1000, 6000, "210.5")
        trace.insert("rocpd_monitor", 2, "gpu", 1, "power", 6000, 6000, "350")
    return trace


def kernels_in(database):
    rows = query(database, "SELECT * FROM rtl_kernel")
    return [Kernel(r.start, r.end, r.name, r.gpuId, (r.gridX, r.gridY, r.gridZ),
                   (r.workgroupX, r.workgroupY, r.workgroupZ), r.lds, r.scratch, r.vgpr,
                   r.pid, r.tid, r.launch) for r in rows]


def copies_in(database):
    return [Copy(*row) for row in query(
        database, "SELECT op.start, op.end, opType, op.gpuId, size FROM op JOIN copyop USING (id)")]


def slices_in(database, condition, name):
    return [Slice(*row) for row in query(
        database, f"SELECT start, end, {name}, pid, tid FROM api WHERE {condition}")]


def check_integrity(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
