"""The simulated GPU's rule for counters, and what a trace has."""
import collections
import math

from support.database import query

BLOCKS = ["CPC", "CPF", "GRBM", "SPI", "SQ", "TA", "TCA", "TCC", "TCP", "TD"]


def waves_of(grid, workgroup):
    groups = math.prod(-(-items // size) for items, size in zip(grid, workgroup))
    return groups * -(-math.prod(workgroup) // 64)


def each_wave(block, event):
    return 1 if (block, event) == ("SQ", 4) else 1000 * (BLOCKS.index(block) + 1) - event


def kernels_in(database):
    """Each with its name, waves, times and counters, in the order of their launches."""
    values = collections.defaultdict(dict)
    for op, name, value in query(database, "SELECT op_id, string, value FROM rocpd_counter "
                                           "JOIN rocpd_string s ON s.id = name_id"):
        assert name not in values[op]
        values[op][name] = value
    Kernel = collections.namedtuple("Kernel", "name waves start end counters")
    kernels = [Kernel(name, waves_of(sizes[:3], sizes[3:]), start, end, values.pop(op, {}))
               for op, name, start, end, *sizes in query(
                   database, "SELECT id, name, start, end, gridX, gridY, gridZ, workgroupX, "
                   "workgroupY, workgroupZ FROM rtl_kernel ORDER BY launch, id")]
    assert not values
    return kernels


def uncounted(run):
    return dict(run.query("SELECT cause || ' ' || detail, sum(count) FROM rtl_lost "
                          "WHERE kind = 'counters' GROUP BY 1"))
