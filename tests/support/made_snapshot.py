"""Makes memory snapshots by hand, laid out as PyTorch lays them out."""
import pickle

MIB = 1 << 20


def frames(line, operator="mul_Tensor"):
    return [{"name": "c10::cuda::CUDACachingAllocator::malloc(int)", "filename": "??", "line": 0},
            {"name": f"at::_ops::{operator}::call(at::Tensor const&)", "filename": "??", "line": 0},
            {"name": "linear", "filename": "/env/site-packages/torch/nn.py", "line": 1},
            {"name": "forward", "filename": "/src/model.py", "line": line}]


class MadeSnapshot:
    """One device, with a segment for each block. Events are a millisecond apart."""

    def __init__(self):
        self.segments, self.history, self.annotations = [], [], []
        self.is_recording = True
        self._now_us = 1_700_000_000_000_000

    def event(self, action, **fields):
        self._now_us += 1000
        if self.is_recording:
            self.history.append({"action": action, "stream": 0, "time_us": self._now_us, **fields})

    def allocate(self, size, line, **settings):
        address, stack = 0x7f00_0000_0000 + (len(self.segments) << 32), frames(line, **settings)
        block = {"address": address, "size": size, "state": "active_allocated", "frames": stack}
        self.segments.append({"device": 0, "address": address, "total_size": size,
                              "segment_pool_id": (0, 0), "is_expandable": False, "blocks": [block]})
        self.event("segment_alloc", addr=address, size=size, frames=[])
        self.event("alloc", addr=address, size=size - 8, frames=stack)
        return block

    def free(self, block):
        block.update(state="inactive", frames=[])
        for action in ("free_requested", "free_completed"):
            self.event(action, addr=block["address"], size=block["size"] - 8, frames=[])

    def annotate(self, stage, name):
        self._now_us += 1000
        self.annotations.append({"stage": stage, "name": name, "time_us": self._now_us})

    def data(self):
        return {"segments": self.segments, "device_traces": [self.history],
                "allocator_settings": {"garbage_collection_threshold": 0.0, "PYTORCH": None},
                "external_annotations": self.annotations}

    def save(self, path, protocol=4):
        path.write_bytes(pickle.dumps(self.data(), protocol))
        return path


def training(steps=5):
    """100 MiB of weights from before the history, 40 of activations, and a leak of 2 a step."""
    made = MadeSnapshot()
    made.is_recording = False
    made.allocate(100 * MIB, 10, operator="empty_memory_format")
    made.is_recording = True
    for step in range(steps):
        made.annotate("START", f"ProfilerStep#{step}")
        activation = made.allocate(40 * MIB, 20, operator="mm")
        made.allocate(2 * MIB, 30)
        made.free(activation)
        made.annotate("END", f"ProfilerStep#{step}")
    return made
