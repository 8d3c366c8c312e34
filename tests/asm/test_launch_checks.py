"""Code objects that the loader or the HIP runtime cannot launch are reported."""

import pytest
from kernel_sources import build_kernel, build_metadata, get_diagnostics

from amdgpu_core import AssemblyError, assemble, link

ABSOLUTE_OBJECT = ".globl limit\n.type limit,@object\nlimit = 4\n"
ARGUMENTS = "[{.offset: 0, .size: 8, .value_kind: by_value}]"
FUNCTION = ".text\n.type f,@function\nf: s_nop 0\ns_branch g\n.type g,@function\ng: v_mov_b32 v100, 0\n"
CALL, ADDRESS = "s_call_b64 s[4:5], f", "s_add_u32 s4, s4, f@rel32@lo+4"


def build_data_kernel(body, entry="k@rel64+16", lds_size=0, symbol_type=".type k.kd,@object"):
    """Return a kernel whose descriptor is written as data, and allocates 8 VGPRs on gfx900."""
    code = f".text\n.globl k\n.protected k\n.p2align 8\n.type k,@function\nk:\n{body}\ns_endpgm\n"
    data = f".long {lds_size}, 0, 0, 0\n.quad {entry}\n.zero 24\n.long rsrc1, 0x80, 0, 0\nrsrc1 = 0xac0041\n"
    return f"{code}.rodata\n.p2align 6\n.globl k.kd\n{symbol_type}\nk.kd:\n{data}"


def insert_metadata_line(line, *arguments):
    return build_kernel() + build_metadata(*arguments).replace("...", f"{line}\n...")


LARGE_KERNEL = build_kernel(next_free_vgpr=256)
SCRATCH_KERNEL = build_kernel(private_segment_fixed_size=16, system_sgpr_private_segment_wavefront_offset=1)
INVALID_CASES = {
    "metadata LDS above the limit": (
        build_kernel() + build_metadata(group_segment_fixed_size=65537),
        "error lds .group_segment_fixed_size: 65537",
    ),
    "negative LDS": (
        build_kernel() + build_metadata(group_segment_fixed_size=-4),
        "error lds .group_segment_fixed_size: -4",
    ),
    "metadata scratch above the limit": (
        build_kernel() + build_metadata(private_segment_fixed_size=131057),
        "error scratch .private_segment_fixed_size: 131057",
    ),
    "descriptor scratch above the limit": (
        build_kernel(private_segment_fixed_size=131057),
        "error scratch .amdhsa_private_segment_fixed_size 131057",
    ),
    "less scratch dispatched": (SCRATCH_KERNEL + build_metadata(), "error scratch .private_segment_fixed_size: 0"),
    "work-group size 0": (
        build_kernel() + build_metadata(max_flat_workgroup_size=0),
        "error workgroup .max_flat_workgroup_size: 0",
    ),
    "maximum size does not fit": (
        LARGE_KERNEL + build_metadata(max_flat_workgroup_size=257),
        "warning workgroup .max_flat_workgroup_size: 257",
    ),
    "required size does not fit": (
        LARGE_KERNEL + build_metadata(max_flat_workgroup_size=512, reqd_workgroup_size="[32, 16, 1]"),
        "error workgroup .reqd_workgroup_size: [32, 16, 1]",
    ),
    "required size above the maximum": (
        build_kernel() + build_metadata(reqd_workgroup_size="[128, 1, 1]"),
        "error workgroup .reqd_workgroup_size: [128, 1, 1]",
    ),
    "unknown version": (
        build_kernel() + build_metadata().replace("[1, 2]", "[2, 0]"),
        "error metadata amdhsa.version: [2, 0]",
    ),
    "arguments at the top level": (insert_metadata_line(f".args: {ARGUMENTS}"), f"error metadata .args: {ARGUMENTS}"),
    "misspelled arguments": (
        build_kernel() + build_metadata().replace(".args:", f"args: {ARGUMENTS}"),
        f"error metadata args: {ARGUMENTS}",
    ),
    "argument key in a kernel": (insert_metadata_line("    .is_const: true"), "warning metadata .is_const: true"),
    "kernel key in an argument": (
        insert_metadata_line(
            "      - .offset: 0\n        .size: 4\n        .value_kind: by_value\n        .language: HIP"
        ),
        "warning metadata .language: HIP",
    ),
    "VGPR count": (
        build_kernel("v_mov_b32 v40, 0", next_free_vgpr=41) + build_metadata(),
        "warning registers .vgpr_count: 8",
    ),
    "VGPR count changes occupancy": (
        build_kernel("v_mov_b32 v64, 0", next_free_vgpr=65) + build_metadata(vgpr_count=64),
        "warning registers .vgpr_count: 64",
    ),
    "SGPR count": (
        build_kernel("s_mov_b32 s40, 0", next_free_sgpr=41) + build_metadata(),
        "warning registers .sgpr_count: 8",
    ),
    "VCC is used but not reserved": (
        build_kernel("s_mov_b32 s15, vcc_lo", reserve_vcc=0),
        "error registers s_mov_b32 s15, vcc_lo",
    ),
    "flat scratch base": (
        build_kernel("s_mov_b32 s10, 0", user_sgpr_flat_scratch_init=1),
        "warning registers s_mov_b32 s10, 0",
    ),
    "callee": (build_kernel(CALL) + FUNCTION, "error registers g: v_mov_b32 v100, 0"),
    "earlier callee": (FUNCTION + build_kernel(CALL), "error registers g: v_mov_b32 v100, 0"),
    "function address": (build_kernel(ADDRESS) + FUNCTION, "warning registers g: v_mov_b32 v100, 0"),
    "code after the kernel's size": (
        build_kernel("v_mov_b32 v9, 0") + ".text\n.size k, . - k\nv_mov_b32 v100, 0",
        "error registers v_mov_b32 v9, 0",
    ),
    "data descriptor": (build_data_kernel("v_mov_b32 v8, 0"), "error registers v_mov_b32 v8, 0"),
    "data descriptor, label difference": (
        build_data_kernel("v_mov_b32 v8, 0", "k - k.kd"),
        "error registers v_mov_b32 v8, 0",
    ),
    "data descriptor, literal offset": (
        build_data_kernel("v_mov_b32 v8, 0", "4352"),
        "error registers v_mov_b32 v8, 0",
    ),
    "data descriptor, entry": (build_data_kernel("s_nop 0", "k@rel64+20"), "error alignment .quad k@rel64+20"),
    "data descriptor, LDS": (build_data_kernel("", lds_size=1 << 20), "error lds .quad k@rel64+16"),
    "data descriptor, metadata": (
        build_data_kernel("", lds_size=4) + build_metadata(),
        "warning lds .group_segment_fixed_size: 0",
    ),
    "data descriptor, no type": (
        build_data_kernel("", symbol_type="") + build_metadata(),
        "warning symbol .quad k@rel64+16",
    ),
    "data descriptor, truncated": (".rodata\n.globl k.kd\nk.kd: .long 0", "error symbol .globl k.kd"),
    "absolute object": (ABSOLUTE_OBJECT, "warning symbol .globl limit"),
}
VALID_CASES = {
    "sizes at the limits": build_kernel(group_segment_fixed_size=65536, private_segment_fixed_size=131056)
    + build_metadata(group_segment_fixed_size=65536, private_segment_fixed_size=131056),
    "maximum size fits": LARGE_KERNEL + build_metadata(max_flat_workgroup_size=256),
    "required size fits": LARGE_KERNEL
    + build_metadata(max_flat_workgroup_size=1024, reqd_workgroup_size="[256, 1, 1]"),
    "required size unspecified": build_kernel() + build_metadata(reqd_workgroup_size="[0, 0, 0]"),
    "vendor keys": insert_metadata_line("custom.config: {.args: [1]}"),
    "count without effect": build_kernel("v_mov_b32 v9, 0", next_free_vgpr=10) + build_metadata(),
    "negative count of an unused file": build_kernel() + build_metadata(sgpr_count=-1),
    "VCC is unused": build_kernel("s_mov_b32 s11, 0", reserve_vcc=0),
    "function of another kernel": build_kernel() + build_kernel(CALL, "j", next_free_vgpr=101) + FUNCTION,
    "data descriptor": build_data_kernel("v_mov_b32 v7, 0") + build_metadata(),
    "hidden absolute object": ABSOLUTE_OBJECT + ".hidden limit",
}


@pytest.mark.parametrize(("source", "expected"), INVALID_CASES.values(), ids=INVALID_CASES)
def test_launch_violation_is_reported(source, expected):
    severity, code, line = expected.split(" ", 2)
    assert get_diagnostics(source, "gfx900") == [(severity, f"kernel-{code}", line)]
    assert get_diagnostics(source, "gfx900", allow=[f"kernel-{code}"]) == []


@pytest.mark.parametrize("source", VALID_CASES.values(), ids=VALID_CASES)
def test_launchable_kernel_has_no_diagnostics(source):
    assert get_diagnostics(source, "gfx900") == []


@pytest.mark.parametrize(
    ("target", "settings", "max_size"),
    [
        ("gfx942", {"next_free_vgpr": 512, "accum_offset": 256}, 256),
        ("gfx942", {"next_free_vgpr": 512, "accum_offset": 256, "tg_split": 1}, 1024),
        ("gfx1030", {"next_free_vgpr": 256}, 512),
        ("gfx1030", {"next_free_vgpr": 256, "workgroup_processor_mode": 0}, 256),
        ("gfx1100", {"next_free_vgpr": 256}, 640),
    ],
)
def test_max_workgroup_size_depends_on_registers_and_mode(target, settings, max_size):
    def get_codes(size):
        block = build_metadata(max_flat_workgroup_size=size, wavefront_size=64 if target == "gfx942" else 32)
        return [code for _, code, _ in get_diagnostics(build_kernel(**settings) + block, target)]

    assert (get_codes(max_size), get_codes(max_size + 1)) == ([], ["kernel-workgroup"])


def test_linker_rejects_an_exported_absolute_object():
    exporting_object = assemble(ABSOLUTE_OBJECT, "gfx900").to_object()
    with pytest.raises(AssemblyError, match=r"a\.o.*limit is an exported @object"):
        link({"a.o": exporting_object})
    assert link({"a.o": exporting_object, "b.o": assemble(".globl limit\n.hidden limit", "gfx900").to_object()})


def test_linker_rejects_lds_variables_beyond_the_kernels_size():
    def link_kernel(lds_size):
        source = ".amdgpu_lds tile, 64\n.amdgpu_lds dynamic, 0\n"
        source += build_kernel(
            "s_mov_b32 s0, tile@abs32@lo\ns_mov_b32 s0, dynamic@abs32@lo", group_segment_fixed_size=lds_size
        )
        other_program = assemble(".amdgpu_lds first, 32\n.globl first\n" + build_kernel(name="j"), "gfx900")
        return link({"a.o": other_program.to_object(), "b.o": assemble(source, "gfx900").to_object()})

    assert link_kernel(96)
    with pytest.raises(AssemblyError, match="kernel k has 64 bytes of LDS, but uses tile at address 32"):
        link_kernel(64)


def test_data_descriptor_for_another_wave_size_warns():
    source = build_data_kernel("s_nop 0")
    assert get_diagnostics(source, "gfx1030") == [("warning", "kernel-wave", ".quad k@rel64+16")]
    assert get_diagnostics(source, "gfx1030", wave=64) == []


@pytest.mark.parametrize(
    ("body", "block", "warning_count"),
    [
        ("", build_metadata(), 0),
        ("", build_metadata(agpr_count=0), 0),
        ("", build_metadata(agpr_count=4), 1),
        ("v_accvgpr_write_b32 a0, 0", build_metadata(), 1),
        ("", "", 1),
    ],
    ids=["no AGPR count", "no AGPRs", "AGPRs in the metadata", "AGPRs in the code", "no metadata"],
)
def test_vgpr_above_accum_offset_warns_unless_the_kernel_has_no_agprs(body, block, warning_count):
    source = build_kernel(f"v_mov_b32 v4, 0\n{body}", accum_offset=4) + block
    assert get_diagnostics(source, "gfx90a") == [("warning", "kernel-registers", "v_mov_b32 v4, 0")] * warning_count
