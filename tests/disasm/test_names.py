"""Generated labels, demangled names, and the selection of a kernel by a part of its name."""

import re

import pytest
from helpers import run_amdgpu

from amdgpu_core import AssemblyError, assemble, bundle, disassemble, info
from amdgpu_core.objects.symbol_names import demangle_name

NAMES = ["_Z5scalePf", "_Z9scale_allPf", "_ZN2ns4gemmINS_1TIfEEEEvv", "_ZN2ns4gemmINS_1TIdEEEEvv"]


def build_code_object(names, padding_count=0, target="gfx900"):
    source = "".join(
        f"""
        .text
        .p2align 8
        .globl {name}
        .type {name},@function
        {name}: s_cbranch_scc0 2f
        .fill {padding_count}, 4, 0xbf800000
        1: s_cbranch_scc1 1b
        2: s_endpgm
        .size {name}, . - {name}
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
        .amdhsa_next_free_vgpr 1
        .amdhsa_next_free_sgpr 1
        .end_amdhsa_kernel
        """
        for name in names
    )
    return assemble(source, target).to_hsaco()


@pytest.mark.parametrize("padding_count", [0, 61, 100])
def test_labels_are_independent_of_offsets(padding_count):
    code_object = build_code_object(["a", "b"], padding_count)
    assert re.findall(r"(?m)^\.L\w+", disassemble(code_object)) == [".L0_0", ".L0_1", ".L1_0", ".L1_1"]
    assert re.findall(r"(?m)^\.L\w+", disassemble(code_object, kernel="b")) == [".L1_0", ".L1_1"]


def test_comments_and_tables_are_demangled(tmp_path):
    code_object = build_code_object(NAMES[:1])
    assert "\t; scale(float*)\n\t.globl _Z5scalePf\n" in disassemble(code_object)
    (tmp_path / "k.hsaco").write_bytes(code_object)
    assert run_amdgpu("info", tmp_path / "k.hsaco").stdout.endswith("  scale(float*)\n")
    (summary,) = info(code_object)
    assert (summary["name"], summary["demangled_name"]) == ("_Z5scalePf", "scale(float*)")


@pytest.mark.parametrize(
    ("query", "index"),
    [("_Z5scalePf", 0), ("scale", 0), ("scale(float *)", 0), ("all", 1), ("gemm<ns::T<float>>", 2), ("1TId", 3)],
)
def test_kernel_is_selected_by_part_of_either_name(query, index):
    container = bundle([build_code_object(NAMES[1:]), build_code_object(NAMES[:1], target="gfx906")])
    for data in (build_code_object(NAMES), container):
        assert re.findall(r"\.amdhsa_kernel (\w+)", disassemble(data, kernel=query)) == [NAMES[index]]


def test_check_takes_part_of_name(tmp_path):
    (tmp_path / "k.hsaco").write_bytes(build_code_object(NAMES))
    assert run_amdgpu("check", tmp_path / "k.hsaco", "--kernel", "T<float>").returncode == 0
    assert "gemm matches 2 names" in run_amdgpu("check", tmp_path / "k.hsaco", "--kernel", "gemm").stderr


@pytest.mark.parametrize(
    ("query", "message"), [("gemm", "gemm matches 2 names"), ("sum", "no kernel named sum"), ("", "no kernel named")]
)
def test_kernel_must_be_unique(query, message):
    with pytest.raises(AssemblyError, match=message):
        disassemble(build_code_object(NAMES), kernel=query)


@pytest.mark.parametrize(
    "name",
    [
        "_Z",
        "_Z1\udcffv",
        "_Z1f" + "P" * 200_000 + "i",
        "_Z1f1a1bIS_S_E" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ],
    ids=["empty", "not ASCII", "deep", "exponential"],
)
def test_invalid_or_huge_name_stays_mangled(name):
    assert demangle_name(name) == name
