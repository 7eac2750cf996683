"""A small training run, as PyTorch's profiler records it, with something of every kind."""
from .profile import Profile


def training_profile(gemm_us=100):
    """Four steps, of which step 2 has a gemm that takes three times as long."""
    made = Profile()
    made.header.update(deviceProperties=[{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}],
                       distributedInfo={"rank": 3, "world_size": 4}, host_name="node1")
    for step in range(4):
        with made.span("user_annotation", f"ProfilerStep#{step}"):
            with made.span("user_annotation", "forward"), made.frame("model.py(7): forward"):
                with made.span("user_annotation", "attention"), made.frame("nn.Module: Net_0"):
                    made.launching("aten::mm", gemm_us * (3 if step == 2 else 1), [64, 32],
                                   [32, 16],
                                   kernel="Cijk_gemm")
                made.launching("aten::relu", 5, [64, 16], kernel="elementwise_relu")
            made.kernel("ncclAllReduce", 50, stream=1, **{
                "Collective name": "allreduce", "In msg nelems": 25_000, "dtype": "Float",
                "Process Group Name": "0", "Group size": 4})
            made.kernel("Memcpy DtoH", 10, cat="gpu_memcpy", call=made.call("hipMemcpy"),
                        bytes=50_000)
    return made
