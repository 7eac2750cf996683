"""--attach to one process of a job of several."""
import pytest

from support import process
from support.stages import go_on, kernels_in, stage


@pytest.mark.parametrize("with_children, kernels", [("true", {"gemm": 2, "softmax": 3}),
                                                    ("false", {"softmax": 3})])
def test_attach_children(runtime, build, tmp_path, with_children, kernels):
    child, parent = (" ".join(map(str, runtime.script(*stage(name), work)))
                     for name, work in (("child", "gemm:2"), ("parent", "softmax:3")))
    job = runtime.traced("sh", "-c", f"{child} & echo $$ >pid; exec {parent}",
                         options=["--paused", "--wait-all"], wait=False)
    process.wait_until(lambda: all((job.folder / name).exists() for name in ("child", "parent")))
    pid = (job.folder / "pid").read_text().strip()
    tool = process.Process([build.rtl, "trace", "-p", pid, "-o", "part.db", "--attach-sync-output",
                            f"--attach-children={with_children}"],
                           cwd=tmp_path, env=build.environment())
    process.wait_until(lambda: "recording" in tool.err or tool.popen.poll() is not None)
    go_on(job, "child")
    go_on(job, "parent")
    assert job.wait().status == 0 and tool.wait().status == 0, tool.err
    assert kernels_in(tmp_path / "part.db") == kernels
    assert "--attach-sync-output changes nothing" in tool.err
