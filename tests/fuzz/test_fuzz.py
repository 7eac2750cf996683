"""Each parser survives what the fuzzer once found, and seeded damage to sound inputs."""
import random
from pathlib import Path

import pytest

from seeds import TARGETS, make_seeds

EXTREMES = [b"", b"0", b"-1", b"9223372036854775807", b"-9223372036854775808", b"1e308",
            b"\xff" * 9,
            b"\0", b"null", b"[", b'"', b"(", b"\n"]


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    return tmp_path_factory.mktemp("databases")


@pytest.fixture(scope="session")
def seeds(build, databases):
    return make_seeds(build.rtl, databases, build.environment())


def damaged(data, chance):
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        data = data[:at] + chance.choice([chance.choice(EXTREMES), data[other:other + 40],
                                          chance.randbytes(1)]) + data[at + chance.randrange(9):]
    return data


@pytest.mark.parametrize("target", TARGETS)
def test_parser(rtl, build, seeds, databases, tmp_path, target):
    chance = random.Random(target)
    paths = sorted((Path(__file__).parent / "found").glob(f"{target}-*"))
    for number, data in enumerate(
            seeds[target] + [damaged(chance.choice(seeds[target]), chance) for _ in range(150)]):
        paths.append(tmp_path / str(number))
        paths[-1].write_bytes(data)
    result = rtl(*paths, program=build.path / "tests/fuzz/fuzz", status=None,
                 env={"RTL_FUZZ_TARGET": target, "RTL_FUZZ_DATABASES": databases,
                      "TMPDIR": tmp_path})
    assert (result.status, result.out.splitlines()[-1]) == (0, str(paths[-1])), result.err
