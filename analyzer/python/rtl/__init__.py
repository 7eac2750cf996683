"""GPU traces from Python: reports as tables, events, the call tree and operator models.

    sheets = rtl.report("pytorch", "trace.json.gz", enable_kernel_summary=True)
    sheets["GEMM"].head()
"""
from ._commands import compare, convert, explain, merge, query, split, summary, whatif
from ._library import Error, version as _version
from ._models import Call, Cost, Operators, gpus
from ._reports import Report, report, reports
from ._trace import Event, Totals, Trace
from ._tree import Node, Tree

__version__ = _version()
__all__ = ["Call", "Cost", "Error", "Event", "Node", "Operators", "Report", "Totals", "Trace",
           "Tree", "compare", "convert", "explain", "gpus", "merge", "query", "report", "reports",
           "split", "summary", "whatif"]
