"""The checks of a kernel as a whole. A source and its binaries have the same findings."""

import pytest
from kernel_sources import build_kernel, build_metadata

from amdgpu_core import analyze, assemble, check

KERNEL_CODES = ["kernel-registers", "kernel-lds", "kernel-kernarg", "kernel-symbol"]
PADDING = "s_endpgm / .fill 96, 4, 0xbf9f0000"
ARGUMENTS = {"user_sgpr_kernarg_segment_ptr": 1, "kernarg_size": 20}
MFMA = "v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3]"
CDNA = {"accum_offset": 4}
PRELOAD = {**ARGUMENTS, **CDNA, "user_sgpr_kernarg_preload_length": 1}
FUNCTION = ".type f,@function / f: s_waitcnt 0 / {} / s_setpc_b64 s[30:31]"
CALL = (
    "s_getpc_b64 s[4:5] / s_add_u32 s4, s4, f@rel32@lo+4 / s_addc_u32 s5, s5, f@rel32@hi+12 / "
    "s_swappc_b64 s[30:31], s[4:5]"
)


def build_source(body, **settings):
    return build_kernel(body.replace(" / ", "\n"), **{"next_free_sgpr": 40, **settings})


def describe_findings(content, target, allow=("kernel-metadata",)):
    return [f"{finding.severity} {finding.code}" for finding in check(content, target, allow=allow)]


# fmt: off
CASES = [
    # Registers that no path sets
    ("gfx900", "v_add_u32 v1, v0, v5 / v_mov_b32 v2, v5", {}, "warning uninitialized"),
    ("gfx900", "s_cbranch_execz 1f / v_mov_b32 v5, 0 / 1: v_add_u32 v1, v0, v5", {}, ""),
    ("gfx900", "s_cbranch_execz 1f / v_mov_b32 v5, 0 / s_endpgm / 1: v_mov_b32 v1, v5", {}, "warning uninitialized"),
    ("gfx900", "global_store_dword v[0:1], v0, off", {}, "error uninitialized"),
    ("gfx900", "v_lshlrev_b64 v[2:3], 32, v[0:1] / v_writelane_b32 v4, s0, 0", {}, ""),
    ("gfx900", "s_mov_b32 s9, s3", ARGUMENTS, "warning uninitialized"),
    ("gfx900", "s_mov_b32 s9, s3", {**ARGUMENTS, "system_sgpr_workgroup_id_y": 1}, ""),
    ("gfx900", "v_mov_b32 v2, v1", {"system_vgpr_workitem_id": 1}, ""),
    ("gfx90a", "v_mov_b32 v2, v1", {"system_vgpr_workitem_id": 1, **CDNA}, "warning uninitialized"),
    ("gfx1100", f"s_mov_b32 s9, s0 / {PADDING}", {}, ""),
    ("gfx1200", f"s_mov_b32 s9, s0 / {PADDING}", {}, "warning uninitialized"),
    ("gfx90a", f"1: {MFMA} / s_nop 7 / s_cbranch_execz 1b", CDNA, "warning uninitialized"),
    ("gfx803", "ds_write_b32 v0, v0", {"group_segment_fixed_size": 4}, "warning uninitialized"),
    ("gfx900", "s_cbranch_scc0 0", {}, "warning uninitialized"),
    ("gfx900", "s_call_b64 s[4:5], f / v_mov_b32 v1, v5 / s_endpgm / f: v_mov_b32 v5, 0 / s_setpc_b64 s[4:5]", {}, ""),
    ("gfx900", f"{CALL} / v_mov_b32 v1, v5 / s_endpgm / {FUNCTION.format('v_mov_b32 v5, 0')}", {}, ""),
    # The end of the code
    ("gfx900", "s_nop 0 / .rodata", {}, "error kernel-end"),
    ("gfx900", "s_cbranch_execz 1f / s_endpgm / 1: .rodata", {}, "warning kernel-end"),
    ("gfx1030", "s_nop 0 / .fill 96, 4, 0xbf9f0000", {}, "error kernel-end"),
    ("gfx1030", "s_nop 0", {}, "warning kernel-padding"),
    ("gfx1030", PADDING, {}, ""),
    # The entry for preloaded arguments, at byte 256
    ("gfx942", "s_load_dword s2, s[0:1], 0 / s_waitcnt lgkmcnt(0) / .p2align 8 / s_mov_b32 s9, s2", PRELOAD, ""),
    ("gfx942", "s_branch 1f / .p2align 8 / s_mov_b32 s9, s2 / 1: s_nop 0", PRELOAD, ""),
    ("gfx942", "s_endpgm / .p2align 8 / global_store_dword v3, v0, s[0:1]", PRELOAD, "error uninitialized"),
    ("gfx942", "v_mov_b32 v1, 0 / .p2align 8 / global_store_dword v1, v0, s[0:1]", PRELOAD, "error uninitialized"),
    ("gfx942", "s_endpgm / .p2align 8 / s_nop 0 / .rodata", PRELOAD, "error kernel-end"),
    ("gfx942", ".p2align 8 / s_nop 0 / .p2align 8 / s_load_dword s9, s[0:1], 64", PRELOAD, "warning kernel-kernarg"),
    ("gfx942", "s_mov_b32 s9, s2", PRELOAD, "error kernel-end"),
    ("gfx942", ".rept 63 / s_nop 0 / .endr", PRELOAD, "error kernel-end"),
    ("gfx942", ".rept 63 / s_nop 0 / .endr / s_mov_b32 s9, lit(0xbf800000)", PRELOAD, "error kernel-end"),
    ("gfx1250", f"s_mov_b32 s9, s2 / {PADDING}", {**ARGUMENTS, "user_sgpr_kernarg_preload_length": 1}, ""),
    # Memory
    ("gfx900", "ds_write_b32 v0, v0", {}, "warning kernel-lds"),
    ("gfx900", "ds_write_b32 v0, v0", {"group_segment_fixed_size": 4}, ""),
    ("gfx900", "ds_bpermute_b32 v1, v0, v0", {}, ""),
    ("gfx942", "scratch_store_dword v0, v0, off", CDNA, "error kernel-scratch"),
    ("gfx942", "scratch_store_dword v0, v0, off", {"private_segment_fixed_size": 4, **CDNA}, "error kernel-scratch"),
    ("gfx942", "scratch_store_dword v0, v0, off",
     {"private_segment_fixed_size": 4, "enable_private_segment": 1, **CDNA}, ""),
    ("gfx900", "s_load_dwordx4 s[4:7], s[0:1], 16", ARGUMENTS, ""),
    ("gfx900", "s_load_dword s4, s[0:1], 20", ARGUMENTS, "warning kernel-kernarg"),
    ("gfx900", "s_load_dwordx8 s[4:11], s[0:1], 16", ARGUMENTS, "warning kernel-kernarg"),
    ("gfx700", "s_load_dword s4, s[0:1], 5", ARGUMENTS, "warning kernel-kernarg"),
    ("gfx900", "s_load_dword s8, s[2:3], 20", {**ARGUMENTS, "user_sgpr_dispatch_ptr": 1}, "warning kernel-kernarg"),
    ("gfx900", "s_load_dword s8, s[0:1], 20", {**ARGUMENTS, "user_sgpr_dispatch_ptr": 1}, ""),
    ("gfx900", "s_add_u32 s4, s0, 16 / s_addc_u32 s5, s1, 0 / s_load_dword s8, s[4:5], 4",
     ARGUMENTS, "warning kernel-kernarg"),
    # The allocation
    ("gfx900", "v_mov_b32 v100, 0", {}, "error kernel-registers"),
    ("gfx900", ".long 0x7ec80280", {}, "error kernel-registers"),
    ("gfx900", f"{CALL} / s_endpgm / {FUNCTION.format('v_mov_b32 v100, 0')}", {}, "error kernel-registers"),
    ("gfx1250", f"s_set_vgpr_msb 0x40 / v_mov_b32 v0, 0 / {PADDING}", {}, "error kernel-registers"),
    ("gfx900", "s_nop 0", {"group_segment_fixed_size": 1 << 20}, "error kernel-lds"),
]
# fmt: on


@pytest.mark.parametrize(("target", "body", "settings", "expected"), CASES)
def test_source_and_binaries_have_the_same_findings(target, body, settings, expected):
    source, allowed = build_source(body, **settings), ["kernel-metadata", "non-executable"]
    program = assemble(source, target, allow=KERNEL_CODES + allowed)
    for content in (source, program, program.to_hsaco()):
        assert describe_findings(content, target, allowed) == [expected] * bool(expected)


def test_a_kernel_does_not_continue_in_the_next():
    first = build_source("v_mov_b32 v1, 0").replace("s_endpgm\n", "")
    (finding,) = check(first + build_kernel(name="second"), "gfx900", allow=["kernel-metadata"])
    assert (finding.code, finding.effect.function) == ("kernel-end", "k")


def test_finding_names_the_preload_entry():
    source = build_source("v_mov_b32 v1, 0 / .p2align 8 / v_mov_b32 v2, v1", **PRELOAD)
    (finding,) = check(source, "gfx942", allow=["kernel-metadata"])
    assert finding.message.endswith("sets: firmware that preloads arguments enters k at byte 256")


@pytest.mark.parametrize(("header", "expected_offsets"), [("s_endpgm", [256, 260]), ("s_branch 1f", [0, 256, 260])])
def test_analysis_includes_the_preload_entry(header, expected_offsets):
    (kernel,) = analyze(build_source(f"{header} / .p2align 8 / 1: v_mov_b32 v1, v0", **PRELOAD), "gfx942")
    assert kernel["offsets"] == expected_offsets


def test_missing_metadata_is_a_warning():
    assert describe_findings(build_kernel(), "gfx900", ()) == ["warning kernel-metadata"]
    assert describe_findings(build_kernel() + build_metadata(), "gfx900", ()) == []


@pytest.mark.parametrize(
    "overrides", [{"max_flat_workgroup_size": 0}, {"group_segment_fixed_size": 64}, {"symbol": "other.kd"}]
)
def test_a_binary_gets_the_metadata_checks(overrides):
    source = build_kernel() + build_metadata(**overrides)
    binary = assemble(source, "gfx900", allow=[*KERNEL_CODES, "kernel-workgroup"]).to_object()
    expected = sorted((finding.severity, finding.code, finding.message) for finding in check(source, "gfx900"))
    assert (
        expected and sorted((finding.severity, finding.code, finding.message) for finding in check(binary)) == expected
    )


@pytest.mark.parametrize("line", ["v_mov_b32 v100, 0", ".long 0x7ec80280"])
def test_an_understated_register_count_is_reported_once(line):
    source = build_kernel(line, next_free_vgpr=104) + build_metadata(vgpr_count=8)
    assert describe_findings(source, "gfx900") == ["warning kernel-registers"]


def test_a_kernel_error_does_not_hide_a_hazard():
    source = build_source("ds_read_b32 v100, v0 / v_mov_b32 v1, v100", group_segment_fixed_size=4)
    assert describe_findings(source, "gfx900") == ["error kernel-registers", "error wait-counter"]


def test_a_kernel_without_a_code_symbol_is_checked():
    binary = assemble(build_kernel("v_mov_b32 v1, v5", name="entry"), "gfx900").to_hsaco()
    assert describe_findings(binary.replace(b"entry\0", b"other\0"), "gfx900") == ["warning uninitialized"]
