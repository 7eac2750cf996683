"""Generates a training job's traces from a seed, one for each rank, as PyTorch would write them."""
import json
import random

START_US = 5_000_000
LAYER = [("aten::layer_norm", "layer_norm_kernel", 30), ("aten::mm", "Cijk_Ailk_Bljk", 400),
         ("aten::gelu", "vectorized_elementwise_kernel", 40), ("aten::bmm", "Cijk_Alik_Bljk", 250)]


class Rank:
    """A host thread and its stream. Times are microseconds."""

    def __init__(self, number):
        self.number, self.events = number, []
        self.host = self.free = START_US
        self.correlation = 0

    def add(self, category, name, start, end, on_gpu=False, **args):
        place = 0 if on_gpu else 100
        self.events.append({"ph": "X", "cat": category, "name": name, "pid": place, "tid": place,
                            "ts": round(start, 3), "dur": round(end - start, 3), "args": args})

    def next_start(self):
        return max(self.host + 15, self.free + 2)

    def launch(self, operator, kernel, end, **args):
        self.correlation += 1
        self.add("cpu_op", operator, self.host, self.host + 12)
        self.add("cuda_runtime", "hipLaunchKernel", self.host + 4, self.host + 9,
                 correlation=self.correlation)
        self.add("kernel", kernel, self.next_start(), end, on_gpu=True, device=0, stream=0,
                 correlation=self.correlation, **args)
        self.host, self.free = self.host + 14, end

    def synchronise(self):
        self.add("cuda_runtime", "hipDeviceSynchronize", self.host, self.free + 5)
        self.host = self.free + 5


def make_job(seed, ranks=1, steps=10, layers=4, scales=None, jitter=0.02, stalls=0, drift=0,
             idle_us=100, late=None, transfer_us=300, extra=()):
    """Each rank's events. `scales` multiply kernels' times, and `late` is a rank with its delay.

    Calls vary by `jitter`, a share `stalls` of them takes half as long again, and the whole run is
    slower or faster by a normal `drift`. `extra` kernels end each step.
    """
    noise = random.Random(seed)
    pace = noise.gauss(1, drift)
    members = [Rank(number) for number in range(ranks)]

    def vary(us):
        return us * pace * noise.lognormvariate(0, jitter) * (1.5 if noise.random() < stalls else 1)

    for step in range(steps):
        starts = [rank.host for rank in members]
        for rank in members:
            rank.host += vary(idle_us) + (late[1] if late and late[0] == rank.number else 0)
            for operator, kernel, us in LAYER * layers + list(extra):
                rank.launch(operator, kernel,
                            rank.next_start() + vary(us * (scales or {}).get(kernel, 1)))
        end = max(rank.next_start() for rank in members) + vary(transfer_us)
        for rank, start in zip(members, starts):
            if ranks > 1:
                rank.launch("c10d::allreduce_", "ncclDevKernel_Generic", end, **{
                    "Collective name": "allreduce", "dtype": "Float", "In msg nelems": 1 << 20,
                    "Out msg nelems": 1 << 20, "Group size": ranks, "Process Group Name": "0",
                    "Seq": step})
            rank.synchronise()
            rank.add("user_annotation", f"ProfilerStep#{step}", start, rank.host)
    return [rank.events for rank in members]


def save_events(path, events, rank=None):
    header = {} if rank is None else {"distributedInfo": {"rank": rank}}
    path.write_text(json.dumps({"schemaVersion": 1, **header, "traceEvents": events}))
    return path


def save_job(folder, job, numbers=None):
    """The files' names do not tell the ranks."""
    folder.mkdir()
    for place, events in enumerate(job):
        save_events(folder / f"worker_{'abcdefgh'[-1 - place]}.json", events,
                    numbers[place] if numbers else place)
    return folder


def on_another_clock(events, offset_us, drift=0):
    def read(us):
        return us + offset_us + drift * (us - START_US)
    return [{**event, "ts": round(read(event["ts"]), 3),
             "dur": round(read(event["ts"] + event["dur"]) - read(event["ts"]), 3)}
            for event in events]
