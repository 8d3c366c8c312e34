"""`replace` with one kernel."""

import re
import shutil
import subprocess

import pytest

from amdgpu_core import (
    AssemblyError,
    InterfaceWarning,
    assemble,
    bundle,
    check,
    diff,
    disassemble,
    extract,
    info,
    replace,
)
from amdgpu_core.objects.elf.reader import read_elf

CLANG = shutil.which("clang-22")
pytestmark = pytest.mark.skipif(not CLANG, reason="clang-22 is not installed")
HIP_SOURCE = """
#define DEVICE __attribute__((device))
DEVICE int counter, *pointer = &counter;
__attribute__((constant)) int factors[4] = {1, 2, 3, 4};
static DEVICE int totals[4];
static DEVICE const int digits[8] = {3, 1, 4, 1, 5, 9, 2, 6};
__attribute__((noinline)) DEVICE int scale(int x) { return x * counter + digits[x & 7]; }
extern "C" __attribute__((global)) void first(int *p) { totals[*p] = 1; *p = scale(*p); }
extern "C" __attribute__((global)) void second(int *p) { *p = totals[1] + scale(*p) + factors[2] + *pointer; }
"""


@pytest.fixture(scope="module")
def original():
    flags = "-x hip --offload-arch=gfx90a -nogpulib -nogpuinc --offload-device-only --no-gpu-bundle-output -O2 - -o -"
    return subprocess.run([CLANG, *flags.split()], input=HIP_SOURCE.encode(), stdout=subprocess.PIPE, check=True).stdout


def edit_kernel(code_object, old_text="s_endpgm", new_text=".rept 2000\ns_nop 1\n.endr\ns_endpgm"):
    source = disassemble(code_object, kernel="second")
    assert old_text in source
    return assemble(source.replace(old_text, new_text)).to_hsaco()


def get_loaded_sections(code_object):
    return {
        (section.name, section.address): (section.data, [relocation.addend for relocation in section.relocations])
        for section in read_elf(code_object).contents.sections
        if section.address and section.name != ".note"
    }


def list_variable_addresses(code_object):
    """Return the addresses that kernel `second` computes, relative to the start of each variable that contains one."""
    listing = disassemble(code_object, kernel="second", addresses=True).partition("\nsecond:")[2]
    literals = re.findall(r"s_add_u32 .*@rel32@lo.*; (\w+): \w+ (\w+)", listing)
    addresses = [(int(address, 16) + int(literal, 16)) % (1 << 32) for address, literal in literals]
    return {
        (symbol.name, offset, address)
        for symbol in read_elf(code_object).contents.symbols
        for address in addresses
        if symbol.name in ("pointer", "factors", "_ZL6totals")
        and 0 <= (offset := address - symbol.section.address - symbol.value) < symbol.size
    }


def test_other_kernels_and_variables_stay(original):
    edited = edit_kernel(original)
    (member,) = extract(replace(bundle([original]), edited, kernel="second"))
    assert get_loaded_sections(original).items() <= get_loaded_sections(member.data).items()
    assert info(member.data) == [info(original)[0], *info(edited)]
    assert check(member.data) == []
    symbols = read_elf(member.data).contents.symbols
    names = [symbol.name for symbol in symbols]
    assert [names.count(name) for name in ("counter", "factors", "_ZL6totals", "second", "second.kd")] == [1] * 5
    assert list_variable_addresses(member.data) == list_variable_addresses(original)
    assert sorted(offset for _, offset, _ in list_variable_addresses(original)) == [0, 4, 8]
    rebuilt = assemble(disassemble(member.data)).to_hsaco()
    assert info(rebuilt) == info(member.data)


def test_kernel_can_be_replaced_twice(original):
    patched = replace(original, edit_kernel(original), kernel="second")
    patched = replace(patched, edit_kernel(patched), kernel="second")
    assert info(patched)[1]["code_size"] == info(original)[1]["code_size"] + 16000


def test_metadata_follows_the_kernel(original):
    edited = edit_kernel(original, ".max_flat_workgroup_size: 1024", ".max_flat_workgroup_size: 64")
    assert [kernel["max_workgroup_size"] for kernel in info(replace(original, edited, kernel="second"))] == [1024, 64]


def test_changed_variables_are_reported(original):
    with pytest.warns(InterfaceWarning, match="factors keeps its initial value"):
        replace(original, edit_kernel(original, "0x00000002", "7"), kernel="second")
    with pytest.warns(InterfaceWarning, match="_ZL6others is not in the old code object"):
        replace(original, edit_kernel(original, "_ZL6totals", "_ZL6others"), kernel="second")
    with pytest.raises(AssemblyError, match="_ZL6totals has another size"):
        replace(original, edit_kernel(original, ".size _ZL6totals", ".zero 4\n.size _ZL6totals"), kernel="second")
    with pytest.raises(AssemblyError, match="no kernel named first"):
        replace(original, edit_kernel(original), kernel="first")


@pytest.mark.parametrize(
    ("target", "padding"),
    [("gfx90a", "000080bf" * (15 + 256)), ("gfx1030", "00009fbf" * (15 + 48)), ("gfx900", "")],
    ids=["nops", "code_end", "none"],
)
def test_the_new_kernel_has_end_padding(target, padding):
    """15 dwords align the end of the code to a cache line."""
    code_object = assemble(".kernel k\ns_endpgm\n.end_kernel", target).to_hsaco()
    patched = replace(code_object, code_object, kernel="k")
    *_, section = (section for section in read_elf(patched).contents.sections if section.name == ".text")
    assert bytes(section.data).hex() == "000081bf" + padding
    assert not check(patched) and not diff(code_object, patched)
