"""Checks a trace against the log of the GPU that it ran on."""
import pytest

every_mode = pytest.mark.parametrize("mode", ["lite", "standard", "full"])


def printed(run, name):
    """The rest of each line of the output that begins with `name`."""
    lines = (line.partition(" ") for line in run.out.splitlines())
    return [rest for first, _, rest in lines if first == name]


def lost(run, kind="kernel"):
    """Counts by (cause, detail)."""
    rows = run.query("SELECT cause, detail, sum(count) FROM rtl_lost WHERE kind = ? AND count > 0"
                     " GROUP BY cause, detail", kind)
    return {(cause, detail or ""): count for cause, detail, count in rows}


def notes(run):
    return " ".join(row.text for row in run.query("SELECT text FROM rtl_note"))


def recorded_kernels(run):
    rows = run.query("SELECT start, end, pid, gpuId, mangled, gridX, gridY, gridZ FROM rtl_kernel")
    return sorted((*row[:5], tuple(row[5:])) for row in rows)


def true_kernels(run, keep=lambda kernel: True):
    return sorted((k.start, k.end, k.pid, k.gpu, k.name, k.grid) for k in run.kernels if keep(k))


def assert_all_exact(run, count):
    assert len(run.kernels) == count
    assert lost(run) == {}
    assert recorded_kernels(run) == true_kernels(run)


def assert_is_the_log(run):
    """The program succeeded, and each of its kernels and copies is there with its true times."""
    assert run.status == 0, run.err
    assert run.kernels and notes(run) == "" and lost(run, "copy") == {}
    assert_all_exact(run, len(run.kernels))
    # The runtime cuts a long copy into packets, and itself copies the code that it loads.
    copies = run.query("SELECT start, end, size FROM copyop")
    packets = [packet for packet in run.log if packet.type in ("sdma_copy", "blit")]
    assert {copy.start for copy in copies} <= {packet.start for packet in packets}
    assert {copy.end for copy in copies} <= {packet.end for packet in packets}
    assert sum(copy.size for copy in copies) == sum(
        packet.grid[0] for packet in packets if packet.type == "sdma_copy")


def batches(run):
    return run.query("SELECT start, end, gpuId, kernels FROM op"
                     " JOIN rtl_batch ON name = description ORDER BY start")


def assert_all_accounted_for(run, count, mode):
    """Each kernel is recorded exactly, by itself or in a batch, or is counted as left alone."""
    if mode == "full":
        assert batches(run) == []
        return assert_all_exact(run, count)
    assert len(run.kernels) == count
    on_shared_signals = {("mode", "own_signal"), ("bad_stamps", "shared_signal")}
    assert set(lost(run)) <= (on_shared_signals if mode == "lite" else set()), lost(run)
    recorded, pieces, untimed = recorded_kernels(run), batches(run), sum(lost(run).values())
    others = set(true_kernels(run)) - set(recorded)
    assert len(set(recorded)) == len(recorded) == count - len(others)
    assert sum(piece.kernels for piece in pieces) + untimed == len(others)
    assert {piece.start for piece in pieces} <= {start for start, *_ in others}
    assert {piece.end for piece in pieces} <= {end for _, end, *_ in others}
    assert untimed >= sum(not any(piece.start <= start and end <= piece.end for piece in pieces)
                          for start, end, *_ in others)
