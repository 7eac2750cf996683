"""--monitor on a GPU that is one of a device's partitions. tests/unit/sensors.c has the others."""
import gzip
import struct


def test_a_partition_is_not_given_its_devices_load(runtime, tmp_path):
    device = tmp_path / "sys/bus/pci/devices/0000:01:00.0"
    (device / "hwmon/hwmon0").mkdir(parents=True)
    for name, text in {"current_compute_partition": "DPX", "gpu_busy_percent": 50,
                       "hwmon/hwmon0/power1_input": 550000000}.items():
        (device / name).write_text(f"{text}\n")
    table = bytearray(b"\xff" * 1664)
    struct.pack_into("<HBB", table, 0, len(table), 1, 6)
    struct.pack_into("<8H", table, 264, *[2000, 2100] * 2, *[130] * 4)
    struct.pack_into("<4I", table, 312, 100, 100, 90, 90)
    (device / "gpu_metrics").write_bytes(table)
    run = runtime.traced(*runtime.script("gemm"), options=["--monitor"],
                         env={"RTL_SYSFS_DIR": tmp_path / "sys"})
    assert run.query("SELECT DISTINCT monitorType, value FROM rocpd_monitor ORDER BY 1") == [
        ("busy", "95"), ("device_power", "550"), ("sclk", "2050")]
    assert b"device_power" in gzip.decompress((run.folder / "trace.json.gz").read_bytes())
