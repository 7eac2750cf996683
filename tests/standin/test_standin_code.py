"""Kernel names and resources."""
import pytest

from support.standin import on
from support.truth import assert_all_exact


@on("5.5", "10")
def test_a_reused_address_has_the_name_of_its_time(standin):
    run = standin.trace("reload")
    assert_all_exact(run, 300)
    assert run.query("SELECT name, staticLds FROM rtl_symbol ORDER BY staticLds") == [
        (f"jit_{i}", 16 * i) for i in range(100)]


def test_names_are_whole_and_demangled_only_when_mangled(standin):
    run = standin.trace("names")
    assert_all_exact(run, 5)
    assert [row.name for row in run.query("SELECT name FROM rtl_kernel ORDER BY start")] == [
        "k" * 99999, "f", "half(_Float16*)", "brain(std::bfloat16_t*)", "_Znot_mangled"]


# The descriptors hold V = 47, S = 11 and A = 39.
@pytest.mark.parametrize("gpu, kernel, registers", [
    ("gfx906", "wave64", (192, 0, 96)),
    ("gfx908", "wave64", (192, 192, 96)),
    ("gfx90a", "wave64", (160, 224, 96)),
    ("gfx942", "wave64", (160, 224, 96)),
    ("gfx950", "wave64", (160, 224, 96)),
    ("gfx1030", "wave64", (192, 0, 128)),
    ("gfx1100", "wave32", (384, 0, 128))])
def test_registers_are_decoded_for_the_gpu(standin, gpu, kernel, registers):
    run = standin.trace("registers", env={"STANDIN_GPU": gpu})
    assert run.query("SELECT vgpr, agpr, sgpr FROM rtl_kernel WHERE name = ?", kernel) == [
        registers]


def test_static_and_launched_segment_sizes_are_both_kept(standin):
    run = standin.trace("registers")
    assert run.query("SELECT lds, scratch FROM rtl_kernel WHERE name = 'wave64'") == [(4608, 96)]
    assert run.query("SELECT staticLds, staticScratch FROM rtl_symbol WHERE name = 'wave64'") == [
        (4096, 80)]
