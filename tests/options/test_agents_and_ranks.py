"""How rocprofv3's options name GPUs, and choose among an MPI job's ranks."""
import json

import pytest

from support.files import files_in, rows_of


def write_topology(root, nodes):
    """A container shows a GPU that it hides as a node with no properties."""
    texts = {"cpu": "cpu_cores_count 8\nsimd_count 0\n", "gpu": "simd_count 416\n", "hidden": ""}
    for number, kind in enumerate(nodes.split()):
        node = root / f"devices/virtual/kfd/kfd/topology/nodes/{number}"
        node.mkdir(parents=True)
        (node / "properties").write_text(texts[kind])


@pytest.mark.parametrize("options, name", [
    ("", "Agent 3"), ("-A relative", "Agent 3"), ("--agent-index type-relative", "GPU 1")])
def test_agent_index(runtime, rocprofv3, tmp_path, options, name):
    write_topology(tmp_path / "sys", "cpu cpu gpu hidden gpu")
    run = rocprofv3(f"--kernel-trace -f csv -o run {options}", *runtime.script("gemm"),
                    env={"SIMGPU_GPUS": 3, "ROCR_VISIBLE_DEVICES": 2,
                         "RTL_SYSFS_DIR": tmp_path / "sys"})
    assert {row["Agent_Id"] for row in rows_of(run.folder / "run_kernel_trace.csv")} == {name}
    assert [(row["Node_Id"], row["Logical_Node_Id"], row["Agent_Type"])
            for row in rows_of(run.folder / "run_agent_info.csv")] == [
        ("0", "0", "CPU"), ("1", "1", "CPU"), ("2", "2", "GPU"), ("4", "3", "GPU")]


def test_absolute_numbers_read_back_in_a_container(runtime, rocprofv3, rtl, tmp_path):
    """Among the agents that the job may use, 2 is the number of the other GPU."""
    write_topology(tmp_path / "sys", "cpu hidden gpu gpu")
    both = "; ".join(" ".join(map(str, [f"ROCR_VISIBLE_DEVICES={gpu}", *runtime.script("gemm")]))
                     for gpu in (1, 2))
    run = rocprofv3("--kernel-trace -f csv -o run -A absolute", "sh", "-c", both,
                    env={"SIMGPU_GPUS": 3, "RTL_SYSFS_DIR": tmp_path / "sys"})
    kernels = run.folder / "run_kernel_trace.csv"
    assert [row["Agent_Id"] for row in rows_of(kernels)] == ["Agent 2", "Agent 3"]
    info = json.loads(rtl("info", "--json", kernels).out)
    assert [device["gpu"] for device in info["devices"]] == [1, 2]


@pytest.mark.parametrize("index", ["absolute", "relative", "type-relative"])
def test_each_index_reads_back_as_the_same_gpu(runtime, rocprofv3, rtl, index):
    run = rocprofv3(f"--kernel-trace -f csv -o run -A {index}", *runtime.script("gemm"),
                    env={"SIMGPU_CPUS": 2, "SIMGPU_GPUS": 2, "ROCR_VISIBLE_DEVICES": 1})
    row, = rows_of(run.folder / "run_kernel_trace.csv")
    assert row["Agent_Id"] == ("GPU 1" if index == "type-relative" else "Agent 3")
    info = json.loads(rtl("info", "--json", run.folder / "run_kernel_trace.csv").out)
    assert [device["gpu"] for device in info["devices"]] == [1]


@pytest.mark.parametrize("rank, is_recorded", [(0, True), (2, False), (3, True)])
def test_only_the_chosen_ranks_are_recorded(runtime, rocprofv3, rank, is_recorded):
    run = rocprofv3("--kernel-trace --profile-mpi-ranks 0-1,3 -o %rank%", "sh", "-c",
                    'echo "$LD_PRELOAD"; exit 5', status=5,
                    env={"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 4})
    assert ("librtl.so" in run.out) == is_recorded
    assert (run.folder / f"{rank}_results.db").exists() == is_recorded


def test_a_launcher_of_ones_own(rtl, tmp_path):
    options = ("trace -o %rank%.db --mpi-world-rank-variable ME --mpi-world-size-variable ALL "
               "--profile-mpi-ranks").split()
    rtl(*options, "1", "true", env={"ME": 2, "ALL": 3})
    assert not files_in(tmp_path)
    assert "ranks are 0 to 2" in rtl(*options, "3", "true", env={"ME": 2, "ALL": 3}, status=2).err
    rtl(*options, "2", "true", env={"ME": 2, "ALL": 3})
    assert (tmp_path / "2.db").exists()
    assert "so it is recorded" in rtl(*options, "2", "true").err
    assert "give both" in rtl(*options[:5], "true", status=2).err


def test_a_rank_that_is_left_out_runs_for_every_pass(machine):
    machine.env.update(PMI_RANK=1, PMI_SIZE=2)
    assert machine.trace("--pmc A --pmc B --profile-mpi-ranks 0").out == "ran\n" * 2
    assert not machine.runs
