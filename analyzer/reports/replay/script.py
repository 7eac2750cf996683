#!/usr/bin/env python3
"""Runs one operator of a trace on made-up inputs of the same shapes, and times it."""
import argparse
import importlib
import json
import math
import sys
import time
from typing import Any, Callable, Dict, List, Tuple

# Data from the trace. It is only ever parsed as JSON.
CALL = json.loads(b"{}")

torch: Any = importlib.import_module("torch")

TYPES = {"float": "float32", "double": "float64", "c10::Half": "float16", "bool": "bool",
         "c10::BFloat16": "bfloat16", "long int": "int64", "long": "int64", "int": "int32",
         "short int": "int16", "signed char": "int8", "unsigned char": "uint8",
         "c10::complex<float>": "complex64", "c10::complex<double>": "complex128",
         "c10::Float8_e4m3fn": "float8_e4m3fn", "c10::Float8_e4m3fnuz": "float8_e4m3fnuz",
         "c10::Float8_e5m2": "float8_e5m2", "c10::Float8_e5m2fnuz": "float8_e5m2fnuz"}
# On a CPU these can take hours at a GPU's sizes.
HEAVY, CPU_SIZE_LIMIT = ("mm", "linear", "attention"), 512
NOT_HERE = 3


class Mismatch(Exception):
    """The arguments do not fit this overload."""


def make_tensor(spec: Dict[str, Any], options: argparse.Namespace) -> Any:
    shape = [min(size, options.max_size or size) for size in spec["shape"]]
    strides = spec["strides"] or [math.prod(shape[i + 1:]) for i in range(len(shape))]
    if shape != spec["shape"]:
        dense, step = list(strides), 1
        for axis in sorted(range(len(shape)), key=lambda each: (strides[each], -each)):
            if strides[axis]:
                dense[axis], step = step, step * shape[axis]
        strides = dense
    dtype = getattr(torch, TYPES.get(spec["dtype"] or "float", "unknown"), None)
    if dtype is None:
        sys.exit(f"this PyTorch has no type like {spec['dtype']!r}")
    count = 1 + sum((size - 1) * step for size, step in zip(shape, strides)) if all(shape) else 0
    # A Python number in a tensor's place is recorded as a tensor with no sizes, on the host.
    device = "cpu" if not shape and dtype in (torch.float64, torch.int64) else options.device
    fill = torch.randn if spec["init"] == "normal" else torch.zeros
    return fill(count, device=device).to(dtype).as_strided(shape, strides)


def convert(given: Dict[str, Any], wanted: Any, options: argparse.Namespace) -> Any:
    kind, value = str(wanted.type), given["value"]
    if given["arg_type"] in ("Tensor", "Tensor[]"):
        if "Tensor" not in kind or ("List" in kind) != (given["arg_type"] == "Tensor[]"):
            raise Mismatch
        if isinstance(value, list):
            return [make_tensor(each, options) for each in value]
        return make_tensor(value, options)
    if "Device" in kind:
        return torch.device(options.device)
    if value in ("inf", "-inf", "nan"):
        value = float(value)
    # Text is never handed on: it could name a file.
    if value is None or isinstance(value, str):
        if wanted.has_default_value():
            return wanted.default_value
        if not kind.startswith("Optional"):
            raise Mismatch
        return None
    if "Tensor" in kind or "str" in kind or isinstance(value, list) != ("List" in kind):
        raise Mismatch
    return bool(value) if kind == "bool" else value


def bind(schema: Any, options: argparse.Namespace) -> Tuple[List[Any], Dict[str, Any]]:
    given = CALL["replay_ir"]["list_pos_args"]
    if len(given) > len(schema.arguments) or not all(
            each.has_default_value() for each in schema.arguments[len(given):]):
        raise Mismatch
    positional, named = [], {}
    for each, wanted in zip(given, schema.arguments):
        if wanted.kwarg_only:
            named[wanted.name] = convert(each, wanted, options)
        else:
            positional.append(convert(each, wanted, options))
    return positional, named


def prepare(options: argparse.Namespace) -> Callable[[], Any]:
    name = CALL["op_name"]
    schemas = torch._C._jit_get_schemas_for_operator(name) if "::" in name else []
    if not schemas:
        print(f"{name!r} is no operator of this PyTorch: it exists only on a GPU, or comes from "
              "a library that --import can load")
        sys.exit(NOT_HERE)
    count = len(CALL["replay_ir"]["list_pos_args"])
    for schema in sorted(schemas, key=lambda each: abs(len(each.arguments) - count)):
        try:
            positional, named = bind(schema, options)
        except Mismatch:
            continue
        space, operator = schema.name.split("::")
        overload = getattr(getattr(getattr(torch.ops, space), operator),
                           schema.overload_name or "default")
        print(schema)
        return lambda: overload(*positional, **named)
    print(f"{name!r}: the trace lacks an argument that it needs, or this PyTorch's differ")
    sys.exit(NOT_HERE)


def seconds_for(call: Callable[[], Any], times: int, device: str) -> float:
    wait = torch.cuda.synchronize if device.startswith("cuda") else lambda: None
    wait()
    started = time.perf_counter()
    for _ in range(times):
        call()
    wait()
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--iterations", type=int, help="default: about half a second's worth")
    parser.add_argument("--max-size", type=int, help="cut every dimension to this; 0 cuts none "
                        f"(default: {CPU_SIZE_LIMIT} for a matrix product on a CPU, else 0)")
    parser.add_argument("--import", dest="modules", action="append", default=[], metavar="MODULE",
                        help="a library that registers the operator")
    options = parser.parse_args()
    for module in options.modules:
        importlib.import_module(module)
    if options.max_size is None and options.device == "cpu" and any(
            word in CALL["op_name"] for word in HEAVY):
        options.max_size = CPU_SIZE_LIMIT
        print(f"On a CPU, sizes are cut to {CPU_SIZE_LIMIT}; --max-size 0 keeps them.")
    call = prepare(options)
    try:
        first = seconds_for(call, 1, options.device)
    except RuntimeError as error:
        if options.device != "cpu" or not any(
                words in str(error) for words in ("'CPU' backend", "not implemented for")):
            raise
        print(f"{CALL['op_name']!r} exists only on a GPU, at least for these types")
        return 0
    times = options.iterations or max(1, min(1000, int(0.5 / max(first, 1e-6))))
    mean = seconds_for(call, times, options.device) / times
    print(f"{mean * 1e6:.1f} us a call on {options.device}, over {times} calls")
    return 0


if __name__ == "__main__":
    sys.exit(main())
