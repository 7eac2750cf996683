"""Makes JAX profiles by hand."""
import json

from .wire import message

BF16, F8E4M3FNUZ = 16, 25


def shape(*sizes, element=BF16):
    return {2: element, 3: list(sizes), 5: {1: list(reversed(range(len(sizes))))}}


class Program:
    """One module, whose instructions each run twice on two GPUs."""

    def __init__(self):
        self.instructions, self.kernels = [], []

    def add(self, name, kernel, result, *operands, opcode="custom-call", more=None):
        first = len(self.instructions) + 1
        self.instructions += [{1: f"p{first + i}", 2: "parameter", 3: each, 35: first + i}
                              for i, each in enumerate(operands)]
        self.instructions.append({1: name, 2: opcode, 3: result, 35: first + len(operands),
                                  7: {2: f"jit(f)/{name}"}, **(more or {}),
                                  36: list(range(first, first + len(operands)))})
        self.kernels.append((kernel, name))

    def plane(self, gpu):
        events = [{1: i % len(self.kernels) + 1, 2: i * 10**9, 3: 10**8 * (1 + gpu),
                   4: [{1: 1, 5: name}, {1: 2, 5: "jit_f"}, {1: 3, 4: 7}]}
                  for i, (_, name) in enumerate(self.kernels * 2)]
        return {2: f"/device:GPU:{gpu}", 3: {1: 1, 2: "Stream #1(Kernel)", 4: events},
                4: [{1: i, 2: {2: each[0]}} for i, each in enumerate(self.kernels, 1)],
                5: [{1: i, 2: {2: key}}
                    for i, key in enumerate(["hlo_op", "hlo_module", "program_id"], 1)]}

    def save(self, path):
        modules = [{1: number, 2: {2: f"jit_f({number})", 5: {1: 1, 6: {1: {3: {2: each}}}}}}
                   for number, each in ((3, []), (7, self.instructions))]
        path.write_bytes(message({1: [{2: "/host:metadata", 4: modules}, self.plane(0),
                                      self.plane(1)]}))
        return path


def conv_net(path):
    program = Program()
    config = json.dumps({"beta": 0, "lhs_contracting_dimensions": ["2"],
                         "lhs_batch_dimensions": ["0"]})
    program.add("custom-call.1", "Cijk_x", shape(2, 64, 32), shape(2, 64, 128), shape(2, 128, 32),
                more={28: "__cublas$lt$matmul", 43: config})
    program.add("te_fused_attn_forward_ffi.2", "FmhaFwd", shape(2, 16, 4, 8),
                shape(2, 16, 3, 4, 8), shape(0), more={28: "te_fused_attn_forward_ffi"})
    program.add("cudnn-conv-bw-filter.3", "igemm_wrw", shape(8, 4, 3, 3), shape(1, 4, 10, 10),
                shape(1, 8, 8, 8), more={28: "__cudnn$convBackwardFilter", 16: {4: 0, 6: [2, 3]}})
    program.add("all-gather-start.4", "ncclDevKernel", shape(2048, 256), shape(1024, 256),
                opcode="all-gather-start", more={49: {1: [0, 1]}})
    program.add("remat_fusion", "remat_fusion", shape(4), shape(4), opcode="fusion")
    return program.save(path)
