"""The occupancy that `info` reports."""

import re
import shutil
import subprocess

import pytest

from amdgpu_core import assemble
from amdgpu_core.objects.code_object import CodeObject
from amdgpu_core.objects.kernel_summary import summarize_kernels

LLC = shutil.which("llc-22")


def get_occupancy(target, workgroup_size, lds_size=0, vgpr_count=8, extra_metadata="", **settings):
    settings = {"next_free_vgpr": vgpr_count, "next_free_sgpr": 8, "group_segment_fixed_size": lds_size, **settings}
    settings |= {"accum_offset": 4} if target in ("gfx942", "gfx950") else {}
    source = ".globl k\n.p2align 8\nk: s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel k\n"
    source += "".join(f".amdhsa_{name} {value}\n" for name, value in settings.items()) + ".end_amdhsa_kernel\n"
    if workgroup_size:
        source += f"""
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .private_segment_fixed_size: 0,
   .group_segment_fixed_size: {lds_size}, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 8,
   .max_flat_workgroup_size: {workgroup_size}{extra_metadata}}}
.end_amdgpu_metadata
"""
    (summary,) = summarize_kernels(CodeObject(assemble(source, target).to_hsaco()))
    limits = summary["occupancy_limits"]
    return summary["occupancy"], min(limits, key=limits.get)


@pytest.mark.parametrize(
    ("target", "workgroup_size", "options", "expected"),
    [
        # LDS is allocated in blocks, so each of these sizes fits one work-group fewer than exact division would.
        ("gfx600", 256, {"lds_size": 21845}, (2, "lds")),
        ("gfx900", 256, {"lds_size": 13000}, (4, "lds")),
        ("gfx950", 256, {"lds_size": 32768}, (4, "lds")),
        ("gfx1030", 128, {"lds_size": 26000}, (4, "lds")),
        ("gfx1250", 128, {"lds_size": 108545}, (2, "lds")),
        ("gfx1010", 128, {"lds_size": 26000}, (5, "lds")),
        # Three work-groups fit in a work-group processor, but only one in each of its halves.
        ("gfx1100", 256, {"lds_size": 40960}, (6, "lds")),
        ("gfx1100", 256, {"lds_size": 40960, "workgroup_processor_mode": 0}, (4, "lds")),
        # Limits from whole work-groups and from barriers.
        ("gfx900", 256, {"vgpr_count": 40}, (6, "vgprs")),
        ("gfx900", 1024, {"vgpr_count": 40}, (4, "workgroup")),
        ("gfx900", 1024, {}, (8, "workgroup")),
        ("gfx900", 128, {}, (8, "workgroup")),
        ("gfx900", 64, {}, (10, "hardware")),
        ("gfx942", 1024, {"vgpr_count": 80, "tg_split": 1}, (6, "vgprs")),
        # Selection of the work-group size.
        ("gfx900", 1024, {"vgpr_count": 40, "extra_metadata": ", .reqd_workgroup_size: [8, 8, 4]"}, (6, "vgprs")),
        ("gfx942", 1024, {"vgpr_count": 512}, (1, "vgprs")),
        ("gfx900", 0, {}, (10, "hardware")),
        ("gfx900", 0, {"lds_size": 65536}, (4, "lds")),
        ("gfx1030", 64, {"vgpr_count": 64, "wavefront_size32": 0, "shared_vgpr_count": 4}, (6, "vgprs")),
        ("gfx12-generic", 32, {"vgpr_count": 96}, (16, "hardware")),
        # The targets that llc 22 lacks.
        ("gfx1170", 32, {"vgpr_count": 97}, (9, "vgprs")),
        ("gfx11-7-generic", 32, {"vgpr_count": 200}, (4, "vgprs")),
        ("gfx12-5-generic", 32, {"vgpr_count": 97}, (9, "vgprs")),
        ("gfx1310", 32, {"vgpr_count": 97}, (12, "vgprs")),
        ("gfx1310", 32, {"lds_size": 4097}, (10, "lds")),
        ("gfx13-generic", 256, {"lds_size": 196608}, (2, "lds")),
    ],
)
def test_occupancy(target, workgroup_size, options, expected):
    assert get_occupancy(target, workgroup_size, **options) == expected


@pytest.mark.skipif(not LLC, reason="llc-22 is not installed")
@pytest.mark.parametrize(
    ("target", "features"),
    [
        *((target, "") for target in ("gfx700", "gfx900", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1200")),
        *(("gfx1100", "+cumode"), ("gfx1102", "+wavefrontsize64"), ("gfx1010", "+cumode")),
    ],
)
def test_occupancy_matches_llc(target, features):
    """llc does not round register limits to whole work-groups, so those are compared for single waves only."""
    cases = [(size, lds_size, 1) for size in (64, 128, 192, 256, 1024) for lds_size in (0, 5120, 20480, 61440)]
    cases += [(32, 0, vgpr_count) for vgpr_count in (25, 41, 65, 97, 129, 256)]
    module = ""
    for index, (size, lds_size, vgpr_count) in enumerate(cases):
        module += f"""define amdgpu_kernel void @k{index}() "amdgpu-flat-work-group-size"="{size},{size}"
            "amdgpu-lds-size"="{lds_size}" "amdgpu-agpr-alloc"="0" {{
            call void asm sideeffect "", "~{{v{vgpr_count - 1}}}"()
            ret void }}\n"""
    command = [LLC, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", f"-mattr={features}"]
    assembly = subprocess.run(command, input=module, capture_output=True, text=True, check=True).stdout
    summaries = summarize_kernels(CodeObject(assemble(assembly).to_hsaco()))
    assert [summary["lds_size"] for summary in summaries] == [lds_size for _, lds_size, _ in cases]
    expected = map(int, re.findall(r"; Occupancy: (\d+)", assembly))
    actual = [summary["occupancy"] for summary in summaries]
    assert dict(zip(cases, actual, strict=True)) == dict(zip(cases, expected, strict=True))


def test_kernel_without_a_code_symbol_is_listed():
    source = ".p2align 8\n.Lentry: s_endpgm\n.rodata\n.p2align 6\n.globl k.kd\n.type k.kd,@object\n"
    source += "k.kd: .long 1024, 0, 0, 0\n.quad .Lentry@rel64+16\n.zero 40"
    (summary,) = summarize_kernels(CodeObject(assemble(source, "gfx900").to_hsaco()))
    assert (summary["name"], summary["lds_size"], summary["code_size"]) == ("k", 1024, None)
