"""Whenever memory, the disk or the process gives out, an older output stays whole."""
import os
import pty
import resource
import select
import signal

import pytest

from support import process
from support.made_trace import MadeTrace

OLD = b"an earlier result"
OUTPUTS = [("convert", name) for name in ("o.json.gz", "o.pftrace", "o.rpd", "o_results.db")] + [
    ("report", name) for name in ("o.xlsx", "o.html", "o.md")]
POINTS = int(os.environ.get("RTL_FAULT_POINTS", 40))


@pytest.fixture
def attempt(rtl, build, tmp_path, request):
    """attempt(variables) runs the command over an old output: its result, and the output."""
    if build.sanitize:
        pytest.skip("a sanitizer has an allocator of its own")
    command, name = request.param
    trace = MadeTrace()
    for index in range(300):
        call = trace.call("hipLaunchKernel", index * 1000, index * 1000 + 50)
        trace.kernel(f"kernel{index % 7}", index * 1000 + 100, index * 1000 + 900, call=call)
    trace.save(tmp_path / "trace.db")

    def run(env, **options):
        (tmp_path / name).write_bytes(OLD)
        result = rtl(command, "trace.db", "-o", name, "--force", status=None, **options,
                     env={"LD_PRELOAD": build.path / "tests/faults/libfaults.so", **env})
        return result, (tmp_path / name).read_bytes()

    result, run.whole = run({})
    assert result.status == 0
    run.allocations, run.writes = map(int, result.err.split("counts ")[1].split())
    run.name = name
    run.leftovers = lambda: set(os.listdir(tmp_path)) - {"trace.db", name}
    run.repeats = not name.endswith((".xlsx", "_results.db"))  # which hold a date or a new id
    return run


def spread(count):
    return range(1, count + 1, max(count // POINTS, 1))


each_output = pytest.mark.parametrize("attempt", OUTPUTS, indirect=True, ids=lambda pair: pair[1])


@each_output
def test_a_failed_allocation(attempt):
    last = range(attempt.allocations - 20, attempt.allocations + 1)  # those around the rename
    for number in *spread(attempt.allocations), *last:
        result, output = attempt({"FAIL_ALLOCATION": number})
        if result.status == 0:
            assert output == attempt.whole or (not attempt.repeats and output != OLD), number
        else:
            assert output == OLD and not attempt.leftovers(), number
            assert result.status == 1, number
            assert result.err.splitlines()[-1].startswith("rtl: "), number


@each_output
def test_a_kill_or_ctrl_c(attempt):
    for sent in signal.SIGINT, signal.SIGKILL:
        for number in spread(attempt.writes):
            result, output = attempt({"SIGNAL_AT_WRITE": number, "SIGNAL": int(sent)})
            assert result.status == -sent and output == OLD, number
            assert sent == signal.SIGKILL or not attempt.leftovers()


@each_output
def test_a_full_disk(attempt):
    def limit_to(size):
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    for size in 300, len(attempt.whole) // 2, len(attempt.whole) - 100:
        result, output = attempt({}, preexec_fn=lambda: limit_to(size))
        assert (result.status, output, attempt.leftovers()) == (1, OLD, set()), size


def test_long_work_shows_progress_on_a_terminal(build, tmp_path):
    """A pipe that stays open makes it long."""
    ours, theirs = pty.openpty()
    source, feed = os.pipe()
    terminal = os.ttyname(theirs)
    job = process.Process([build.rtl, "summary", "-"], stdin=source, stderr=theirs,
                          env=build.environment({"TERM": "xterm"}),
                          preexec_fn=lambda: open(terminal).close())
    assert select.select([ours], [], [], 30)[0] and b"rtl: reading, 1 s" in os.read(ours, 100)
    os.write(feed, b'[{"ph": "X", "name": "a", "ts": 1, "dur": 1}]')
    os.close(feed)
    assert job.wait().status == 0 and os.read(ours, 4096).endswith(b"\r\x1b[K")
