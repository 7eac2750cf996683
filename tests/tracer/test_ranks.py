"""A trace knows the rank of each of its processes."""
import json
import shlex

import pytest


def properties(rtl, path):
    return json.loads(rtl("info", "--json", path).out)["metadata"]


@pytest.mark.parametrize("env, place", [
    ({"OMPI_COMM_WORLD_RANK": 3, "OMPI_COMM_WORLD_SIZE": 8}, (3, 8)),
    ({"SLURM_PROCID": 1, "SLURM_NTASKS": 2, "RANK": 0, "LOCAL_RANK": 0, "WORLD_SIZE": 16}, (0, 16)),
    ({"RANK": "first"}, (None, None))])
def test_a_process_has_its_launchers_rank(standin, rtl, env, place):
    run = standin.trace("basic", options=["-o", "trace.db"], env=env)
    rtl("convert", run.database, "-f", "rpd", "-o", run.folder / "again.db")
    assert [tuple(row) for row in run.query("SELECT rank, worldSize FROM rtl_process")] == [place]
    for path in run.database, run.folder / "again.db":
        found = properties(rtl, path)
        assert [found.get("rank"), found.get("world_size")] == [
            None if number is None else str(number) for number in place]


def test_a_trace_of_several_ranks_has_no_rank_of_its_own(standin, rtl):
    client = shlex.join(map(str, standin.case("basic")))
    run = standin.traced("sh", "-c", f"RANK=0 {client} && RANK=1 {client}", env={"WORLD_SIZE": 2})
    assert sorted(row.rank for row in run.query("SELECT rank FROM rtl_process")) == [0, 1]
    found = properties(rtl, run.database)
    assert "rank" not in found and found["world_size"] == "2"
