"""What bounds a kernel, from made and from real counters; and occupancy, which needs none."""
import csv

import pytest

from support.made_trace import MadeTrace

CYCLES, UNITS = 210_000, 304  # of 100 us on an MI300X
QUIET = {"GRBM_GUI_ACTIVE": 8 * CYCLES, "TCC_EA0_RDREQ_sum": 0, "TCC_EA0_RDREQ_32B_sum": 0,
         "TCC_BUBBLE_sum": 0, "TCC_EA0_WRREQ_sum": 0, "TCC_EA0_WRREQ_64B_sum": 0,
         "SQ_VALU_MFMA_BUSY_CYCLES": 0, "SQ_ACTIVE_INST_VALU": CYCLES * UNITS / 10,
         "SQ_LDS_IDX_ACTIVE": 0, "SQ_LDS_BANK_CONFLICT": 0, "SQ_WAIT_ANY": 90,
         "SQ_WAVE_CYCLES": 100}


def write_counters(folder, *launches, gpu="gfx942,AMD Instinct MI300X,304"):
    """Each launch is its counters, and may have start, ns, grid and vgpr."""
    with open(folder / "1_counter_collection.csv", "w") as file:
        rows = csv.writer(file)
        rows.writerow("Dispatch_Id Agent_Id Grid_Size Kernel_Name Workgroup_Size VGPR_Count "
                      "Counter_Name Counter_Value Start_Timestamp End_Timestamp".split())
        for number, launch in enumerate(launches, 1):
            start = launch.get("start", number * 10**6)
            rows.writerows(
                [number, 1, launch.get("grid", 1 << 24), "k", 256, launch.get("vgpr", 32), name,
                 value, start, start + launch.get("ns", 100_000)]
                for name, value in launch.items() if name[0].isupper())
    if gpu:
        (folder / "1_agent_info.csv").write_text(
            f"Node_Id,Agent_Type,Name,Product_Name,Cu_Count\n0,CPU,,,\n1,GPU,{gpu}\n")
    return folder / "1_counter_collection.csv"


@pytest.mark.parametrize("changes, bound, figures, words", [
    ({"TCC_EA0_RDREQ_sum": 2e6, "TCC_BUBBLE_sum": 2e6, "TCC_EA0_WRREQ_sum": 2_625_000,
      "TCC_EA0_WRREQ_64B_sum": 2_625_000, "TCC_HIT_sum": 1, "TCC_MISS_sum": 3}, "memory",
     {"read_bytes": 256e6, "written_bytes": 168e6, "gb_per_s": 4240, "memory_percent": 80,
      "l2_hit_percent": 25}, "4240 GB/s, 80% of the peak, and 25% of its requests hit L2"),
    ({"SQ_VALU_MFMA_BUSY_CYCLES": 3 * CYCLES * UNITS,
      "SQ_INSTS_VALU_MFMA_MOPS_BF16": 3 * CYCLES * UNITS}, "matrix units",
     {"matrix_busy_percent": 75, "flops_percent": 75, "tflops": 980.5824}, "at 981 TFLOP/s"),
    ({"SQ_ACTIVE_INST_VALU": 0.9 * CYCLES * UNITS}, "vector units", {"vector_busy_percent": 90},
     "busy for 90%"),
    ({"SQ_LDS_IDX_ACTIVE": 0.8 * CYCLES * UNITS, "SQ_LDS_BANK_CONFLICT": 0.6 * CYCLES * UNITS},
     "LDS", {"lds_busy_percent": 80, "lds_conflicts": 3}, "loses 75% of that to conflicts"),
    ({"vgpr": 256}, "latency", {"possible_occupancy_percent": 25, "waiting_percent": 90},
     "Only 8 of 32 waves fit on a compute unit, for its vector registers"),
    ({"grid": 256 * 16}, "small grid", {"workgroups": 16}, "16 workgroups for 304"),
    ({"ns": 3000}, "too short", {"mean_ns": 3000}, "Fuse it")])
def test_each_bound(report_on, rtl, tmp_path, changes, bound, figures, words):
    path = write_counters(tmp_path, {**QUIET, **changes})
    (row,) = report_on(path, command="report")["kernel_bounds"]
    assert row["bound"] == bound
    assert {name: row[name] for name in figures} == pytest.approx(figures)
    assert words in rtl("report", "counters", path).out.splitlines()[0]


def test_without_a_units_counters_no_bound_is_guessed(report_on, tmp_path):
    counters = {name: value for name, value in QUIET.items() if "LDS" not in name}
    report = report_on(write_counters(tmp_path, counters), command="report counters")
    assert report.columns("kernel_bounds", "bound", "lds_busy_percent") == [(None, None)]
    assert "rtl trace --why" in report.remarks


def test_a_gpu_that_the_file_does_not_name_can_be_given(report_on, tmp_path):
    path = write_counters(tmp_path, {**QUIET, "TCC_EA0_RDREQ_sum": 5.3e6}, gpu=None)
    unnamed = report_on(path, command="report counters")
    assert unnamed.columns("kernel_bounds", "gb_per_s", "memory_percent",
                           "vector_busy_percent") == [(3392, None, None)]
    named = report_on(path, "--gpu-arch-platform", "MI300X", command="report counters")
    assert named.columns("kernel_bounds", "bound", "memory_percent") == [("memory", 64)]


def test_launches_beside_another_kernel_are_left_out(report_on, tmp_path):
    path = write_counters(tmp_path, {"TCC_HIT": 1, "TCC_MISS": 1}, {"TCC_HIT": 9, "TCC_MISS": 0},
                          {"TCC_HIT": 9, "TCC_MISS": 0, "start": 2_050_000})
    assert report_on(path, command="report counters").columns(
        "kernel_bounds", "launches", "overlapped_launches", "l2_hit_percent") == [(1, 2, 50)]


def derived_in(report_on, path):
    return dict(report_on(path, command="report counters").columns(
        "derived_counters", "counter", "value"))


def test_the_real_file_of_the_corpus(report_on, corpus):
    path = corpus / "formats/rocprofv3-csv/counters/2761102_counter_collection.csv"
    values = {row["Counter_Name"]: float(row["Counter_Value"])
              for row in csv.DictReader(path.read_text().splitlines())}
    hits, misses = values["TCC_HIT_sum"], values["TCC_MISS_sum"]
    assert derived_in(report_on, path) == {
        "L2CacheHit": pytest.approx(100 * hits / (hits + misses))}


def test_a_workload_of_rocprof_compute_is_its_joined_file(report_on, tmp_path):
    header = "Dispatch_ID,GPU_ID,Grid_Size,Workgroup_Size,Kernel_Name,Start_Timestamp,End_Timestamp"
    for name in "pmc_perf.csv", "SQ_LEVEL_WAVES.csv":
        (tmp_path / name).write_text(
            f"{header},GRBM_GUI_ACTIVE,SQ_ACTIVE_INST_VALU,TCC_HIT[0],TCC_HIT[1],TCC_MISS[0],"
            "TCC_MISS_sum\n0,2,1024,256,k,1000,2000,8000,64000,10,20,5,10\n")
    (tmp_path / "sysinfo.csv").write_text(
        "gpu_model,gpu_arch,cu_per_gpu,num_xcd\nMI350,gfx950,128,8\n")
    derived = derived_in(report_on, tmp_path)
    assert (derived["VALUBusy"], derived["L2CacheHit"]) == (50, 75)
    assert report_on(tmp_path, command="report counters")["kernel_bounds"][0]["launches"] == 1


@pytest.mark.parametrize("gpu, workgroup, vgpr, agpr, sgpr, lds, waves, limit", [
    ("gfx942", 256, 32, 0, 32, 0, 32, None),
    ("gfx942", 256, 128, 128, 32, 0, 8, "vector registers"),
    ("gfx942", 256, 68, 4, 32, 0, 28, "vector registers"),
    ("gfx942", 256, 32, 0, 112, 0, 28, "scalar registers"),
    ("gfx942", 256, 32, 0, 32, 20_000, 12, "LDS"),
    ("gfx950", 256, 32, 0, 32, 40_000, 16, "LDS"),
    ("gfx90a", 768, 32, 0, 32, 0, 24, "workgroup size"),
    ("gfx908", 256, 64, 64, 32, 0, 16, "vector registers")])
def test_occupancy(report_on, tmp_path, gpu, workgroup, vgpr, agpr, sgpr, lds, waves, limit):
    made = MadeTrace()
    made.insert("rtl_gpu", gpuId=0, architecture=gpu, product="", computeUnits=100)
    made.kernel("k", 0, 1000, grid=(100 * workgroup, 1, 1), workgroup=(workgroup, 1, 1), launch=0)
    made.insert("rtl_symbol", id=1, name="k", mangled="k", vgpr=vgpr, agpr=agpr, sgpr=sgpr)
    made.execute(f"UPDATE rocpd_kernelapi SET symbol_id = 1, groupSegmentSize = {lds};"
                 "UPDATE rocpd_op SET start = 1000, end = 2000")
    (row,) = report_on(made.save(tmp_path / "t.db"), command="report")["occupancy"]
    most = 40 if gpu == "gfx908" else 32
    assert (row["occupancy"], row["limit"]) == (100 * waves / most, limit)
    assert row["filled"] == pytest.approx(100 / (waves * 64 // workgroup))
