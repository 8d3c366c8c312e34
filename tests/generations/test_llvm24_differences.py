"""Instructions for which LLVM 22 and LLVM 24 have different results on one target, and the limits of new targets."""

import pytest

from amdgpu_core import AssemblyError, assemble, check, disassemble

SCALED_WMMA = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[24:{}], v[0:7], v50, v51 matrix_a_fmt:4"
WMMA_RESULT = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], 0"
SPARSE_INDEX_READ = "v_swmmac_f32_16x16x32_f16 v[16:23], v[8:11], v[24:31], v0"


def encode_line(line, target, version):
    return assemble(f".amdgpu_encodings llvm{version}\n{line}", target).code.hex()


@pytest.mark.parametrize(
    ("target", "line", "llvm22_code", "llvm24_code"),
    [
        ("gfx1100", "v_dot4_i32_i8 v3, v9, v11, v13", "034016cc0917361c", "034016cc0917367c"),
        ("gfx1200", "v_dot8_i32_i4 v3, v9, v11, v13", "034018cc0917361c", "034018cc0917367c"),
        ("gfx1200", "v_s_exp_f16 s3, 1.0", "030081d6f2000000", "030081d6ff000102003c0000"),
        ("gfx1200", "v_cvt_pk_f32_fp8 v[2:3], v9", "09dd047e", "0200eed509010102"),
        ("gfx1250", "v_cvt_f32_bf16 v3, v9", "09e5067e", "0300f2d509010102"),
        ("gfx1250", "s_mov_b64 s[2:3], lit(5)", "fe0182be0500000000000000", "ff0182be05000000"),
        (
            "gfx1250",
            "v_dual_dot2acc_f32_bf16 v0, v1, v2 :: v_dual_mov_b32 v5, v4",
            "018134cf0401020000000005",
            "010550cb04010400",
        ),
    ],
)
def test_encodings_select_the_bytes(target, line, llvm22_code, llvm24_code):
    assert [encode_line(line, target, version) for version in (22, 24)] == [llvm22_code, llvm24_code]


@pytest.mark.parametrize(
    ("target", "line", "message"),
    [
        ("gfx1200", "s_barrier_signal -5", "from -4 to 31"),
        ("gfx1200", "s_barrier_join 1.0", "from -4 to 31"),
        ("gfx1250", "s_mov_b64 s[2:3], src_private_limit", "no register src_private_limit"),
        ("gfx1250", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], 0", "LLVM 24 has dropped it"),
        ("gfx1250", "v_wmma_f16_16x16x32_f16 v[0:3], v[8:15], v[16:23], 0 neg_hi:[0,1,0]", "neg_hi sets an element"),
        ("gfx1250", SCALED_WMMA.format(39) + " matrix_b_scale_fmt:1", "needs matrix_b_fmt:MATRIX_FMT_FP4"),
        ("gfx1250", SCALED_WMMA.format(31) + " matrix_b_fmt:4 matrix_b_scale_fmt:1", "the same scale format"),
    ],
)
def test_only_llvm24_encodings_reject_the_line(target, line, message):
    assert encode_line(line, target, 22)
    with pytest.raises(AssemblyError, match=message):
        encode_line(line, target, 24)


@pytest.mark.parametrize("target", ["gfx1100", "gfx1200"])
@pytest.mark.parametrize(
    ("source", "expected_codes"),
    [
        ("v_dot4_i32_i8 v3, v9, v11, v13", ["unsigned-dot"]),
        ("v_dot8_i32_i4 v3, v9, v11, v13", ["unsigned-dot"]),
        ("v_dot4_i32_iu8 v3, v9, v11, v13", []),
        (".amdgpu_encodings llvm24\nv_dot4_i32_i8 v3, v9, v11, v13", []),
    ],
)
def test_signed_dot_product_warns_with_llvm22_encodings(target, source, expected_codes):
    assert [diagnostic.code for diagnostic in assemble(source, target).diagnostics] == expected_codes


@pytest.mark.parametrize(
    ("source", "expected_codes"),
    [
        ("v_s_exp_f16 s1, 1.0", ["inline-constant"]),
        ("v_s_rcp_f16 s1, 5", ["inline-constant"]),
        ("v_s_exp_f16 s1, lit(1.0)", []),
        ("v_s_exp_f16 s1, 1.5", []),
        ("v_s_exp_f32 s1, 1.0", []),
        (".amdgpu_encodings llvm24\nv_s_exp_f16 s1, 1.0", []),
    ],
)
def test_pseudo_scalar_inline_constant_warns_with_llvm22_encodings(source, expected_codes):
    assert [diagnostic.code for diagnostic in assemble(source, "gfx1200").diagnostics] == expected_codes


def build_kernel(body="", settings=""):
    return f"""
.globl k
.p2align 8
.type k,@function
k: {body}
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 8
{settings}
.end_amdhsa_kernel
"""


@pytest.mark.parametrize(
    ("target", "expected_flags"),
    [
        ("gfx1154", 0x57),
        ("gfx1170", 0x5D),
        ("gfx1171", 0x5E),
        ("gfx1172", 0x5C),
        ("gfx11-7-generic", 0x1000062),
        ("gfx1250-strict", 0x4EB),
        ("gfx12-5-generic", 0x100045B),
        ("gfx1310", 0x50),
        ("gfx13-generic", 0x1000063),
    ],
)
def test_code_object_has_llvm24_flags_and_rebuilds(target, expected_flags):
    code_object = assemble(build_kernel("v_add_f32_e64 v0, v1, s2"), target).to_hsaco()
    assert int.from_bytes(code_object[48:52], "little") == expected_flags
    source = disassemble(code_object)
    assert target in source and "v_add_f32_e64 v0, v1, s2" in source
    assert assemble(source).to_hsaco() == code_object


def test_gfx11_7_has_no_ieee_mode():
    assert assemble(build_kernel(settings=".amdhsa_ieee_mode 0"), "gfx1154").code
    with pytest.raises(AssemblyError, match=r"no descriptor directive \.amdhsa_ieee_mode"):
        assemble(build_kernel(settings=".amdhsa_ieee_mode 0"), "gfx1170")


def test_gfx13_has_half_its_lds_in_cu_mode():
    settings = ".amdhsa_group_segment_fixed_size 98305\n.amdhsa_workgroup_processor_mode {}"
    assert assemble(build_kernel(settings=settings.format(1)), "gfx1310").code
    with pytest.raises(AssemblyError, match="allows at most 98304"):
        assemble(build_kernel(settings=settings.format(0)), "gfx1310")


def test_resource_index_counts_as_a_used_register():
    with pytest.raises(AssemblyError, match=r"v200.*kernel-registers"):
        assemble(build_kernel("buffer_load_b32 v0, off, rsrcidx(v200), null"), "gfx1310")


def test_gfx13_is_reported_as_unanalyzed():
    assert [finding.code for finding in check("s_endpgm", "gfx1310")] == ["unanalyzed"]


@pytest.mark.parametrize(
    ("target", "source", "expected_codes"),
    [
        ("gfx1310", "global_load_b32 v0, v[2:3], off\nv_mov_b32 v1, v0", ["wait-counter"]),
        ("gfx1310", "global_load_b32 v0, v[2:3], off\ns_wait_loadcnt 0\nv_mov_b32 v1, v0", []),
        ("gfx1310", "s_load_b32 s4, s[0:1], 0\nbuffer_load_b32 v0, off, rsrcidx(s4), null", ["wait-counter"]),
        ("gfx1170", f"{WMMA_RESULT}\n{SPARSE_INDEX_READ}", ["wmma-result"]),
        ("gfx1170", f"{WMMA_RESULT}\nv_nop\n{SPARSE_INDEX_READ}", []),
    ],
)
def test_hazards_of_new_targets(target, source, expected_codes):
    findings = check(f"{source}\ns_endpgm", target)
    assert [finding.code for finding in findings if finding.code != "unanalyzed"] == expected_codes
