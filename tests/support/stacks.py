"""The call stacks of a trace."""
import collections


def stacks_by_workgroups(run):
    """For each process and number of workgroups: (function, line, language) from the innermost."""
    stacks = collections.defaultdict(list)
    for pid, groups, *frame in run.query(
            "SELECT pid, gridX / workgroupX, function, line, language FROM rtl_launch "
            "JOIN rtl_stack USING (site_id) WHERE kernelName_id ORDER BY rtl_launch.id, depth"):
        stacks[pid, groups].append(tuple(frame))
    return stacks


def folded(rtl, trace):
    """Nanoseconds by stack, each a tuple of names from the outermost."""
    totals = collections.Counter()
    for line in rtl("convert", trace, "-f", "folded", "-o", "-").out.splitlines():
        stack, weight = line.rsplit(" ", 1)
        totals[tuple(stack.split(";"))] += int(weight)
    return totals


def functions(stack):
    return [name.split(" (")[0] for name in stack]


def has_in_order(names, *wanted):
    rest = iter(names)
    return all(name in rest for name in wanted)
