#!/usr/bin/env python3
"""CPU cost of a launch from Python, as bench.h reports it.

Usage: python_bench.py HSACO HIP_LIBRARY FRAMES DISPATCHES
"""
import ctypes
import sys
import time
from ctypes import byref, c_void_p

BURST = 500
hip = ctypes.CDLL(sys.argv[2])
module, kernel, stream, argument = c_void_p(), c_void_p(), c_void_p(), ctypes.c_uint64()
arguments = (c_void_p * 1)(ctypes.addressof(argument))


def submit(frames):
    if frames > 2:
        return submit(frames - 1)
    launch, before = hip.hipModuleLaunchKernel, time.thread_time_ns()
    for _ in range(BURST):
        launch(kernel, 4, 1, 1, 64, 1, 1, 0, stream, arguments, None)
    spent = time.thread_time_ns() - before
    while hip.hipStreamQuery(stream):
        time.sleep(0.0002)
    return spent


assert not hip.hipModuleLoad(byref(module), sys.argv[1].encode())
assert not hip.hipModuleGetFunction(byref(kernel), module, b"gemm")
assert not hip.hipStreamCreate(byref(stream))
total = 0
for burst in range(int(sys.argv[4]) // BURST + 1):
    total += submit(int(sys.argv[3])) * (burst > 0)
print(f"submit_ns={total / int(sys.argv[4]):.0f}")
