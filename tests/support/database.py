"""Reads and changes a trace database."""
import contextlib
import sqlite3
from collections import namedtuple


def query(path, sql, *parameters):
    """Rows are tuples whose columns also go by name."""
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        cursor = database.execute(sql, parameters)
        row = namedtuple("Row", [column[0] for column in cursor.description], rename=True)
        return [row(*values) for values in cursor]


def change(database, script):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(script)


def assert_totals_hold(path):
    """The collector's sums are those of the ops."""
    assert query(path, "SELECT * FROM rtl_total ORDER BY 1, 2, 3") == query(path, """
        SELECT description_id, opType_id, gpuId, count(*), sum(end - start), min(end - start),
        max(end - start), min(start), max(end) FROM rocpd_op GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""")
    assert query(path, "SELECT * FROM rtl_busy") == query(path, """
        SELECT gpuId, sum(max(0, end - max(start, ifnull(covered, start)))) FROM (
            SELECT *, max(end) OVER (PARTITION BY gpuId ORDER BY start ROWS BETWEEN UNBOUNDED
                                     PRECEDING AND 1 PRECEDING) AS covered FROM rocpd_op)
        GROUP BY 1 ORDER BY 1""")
