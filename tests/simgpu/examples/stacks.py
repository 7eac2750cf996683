#!/usr/bin/env python3
"""Launches from many kinds of Python stack, and prints each as Python itself sees it.

Usage: stacks.py HSACO HIP_LIBRARY CASE. Each launch has a number of workgroups of its own.
"""
import asyncio
import atexit
import ctypes
import itertools
import json
import multiprocessing
import os
import sys
import threading
import time
import traceback
from ctypes import byref, c_void_p

numbers = itertools.count(1)
kernel, stream, argument = c_void_p(), c_void_p(), ctypes.c_uint64()
arguments = (c_void_p * 1)(ctypes.addressof(argument))


def load(holds_gil=False):
    global hip
    hip = (ctypes.PyDLL if holds_gil else ctypes.CDLL)(sys.argv[2])
    module = c_void_p()
    assert not hip.hipModuleLoad(byref(module), sys.argv[1].encode())
    assert not hip.hipModuleGetFunction(byref(kernel), module, b"gemm")
    assert not hip.hipStreamCreate(byref(stream))


def launch():
    groups = next(numbers)
    callers = [(getattr(frame.f_code, "co_qualname", frame.f_code.co_name), line)
               for frame, line in traceback.walk_stack(sys._getframe(1))]
    os.write(1, json.dumps([os.getpid(), groups, callers]).encode() + b"\n")
    assert not hip.hipModuleLaunchKernel(kernel, groups, 1, 1, 64, 1, 1, 0, stream, arguments, None)


def produce():
    launch()
    yield 1
    launch()
    yield 2


def relay():
    yield from produce()


async def serve():
    launch()
    await asyncio.sleep(0)
    launch()


class Layer:
    def __init__(self):
        launch()

    def __call__(self, _):
        launch()
        return 0


def größe():
    launch()


def descend(depth):
    return descend(depth - 1) if depth else launch()


def kinds():
    for _ in range(30):  # often enough for the interpreter to specialise the calls
        list(relay())
        sorted([1, 2], key=Layer())
        [größe() for _ in range(2)]
    asyncio.run(serve())
    try:
        raise ValueError
    except ValueError:
        launch()


def compare(left, right):
    launch()
    return 0


def callback():
    """Python calls C, which calls Python."""
    function = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_void_p)(compare)
    items, count = (ctypes.c_int * 1)(), ctypes.c_size_t(1)
    ctypes.CDLL(None).lfind(items, items, ctypes.byref(count), 4, function)


def short_lived_code():
    """Each function is freed before the next is made, which so gets its address."""
    for number in range(40):
        scope = {"launch": launch}
        source = "\n" * (number % 3) + f"def made_{number % 20}():\n    launch()"
        exec(compile(source, "made.py", "exec"), scope)
        scope.pop(f"made_{number % 20}")()


def threads():
    for _ in range(3):
        started = [threading.Thread(target=descend, args=(depth,)) for depth in range(4)]
        started.append(threading.Thread(target=kinds))
        for thread in started:
            thread.start()
        for thread in started:
            thread.join()


def recursion():
    sys.setrecursionlimit(5000)
    for depth in (300, 3000, 300):
        descend(depth)


def launch_for_ever():
    while True:
        hip.hipStreamSynchronize(stream)
        time.sleep(0)


def shutdown():
    for _ in range(3):
        threading.Thread(target=launch_for_ever, daemon=True).start()
    atexit.register(lambda: (launch(), hip.hipStreamSynchronize(stream)))
    launch()


def run(case, holds_gil=False):
    load(holds_gil)
    case()
    assert not hip.hipStreamSynchronize(stream)


def workers(method):
    context = multiprocessing.get_context(method)
    started = [context.Process(target=run, args=(kinds,)) for _ in range(2)]
    for worker in started:
        worker.start()
    for worker in started:
        worker.join()
        assert worker.exitcode == 0


if __name__ == "__main__":
    if sys.argv[3] in ("fork", "spawn"):
        workers(sys.argv[3])
    elif sys.argv[3] == "with_gil":
        run(kinds, holds_gil=True)
    else:
        run(globals()[sys.argv[3]])
