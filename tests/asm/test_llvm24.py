"""LLVM 24's language and encodings. The expected bytes are those of its assembler."""

import pytest
from helpers import assemble_to_hex, collect_errors

from amdgpu_core import assemble
from amdgpu_core.objects.elf.header import merge_headers
from amdgpu_core.objects.elf.model import R_ABS64

LLVM22_ADD, LLVM24_ADD = "000003d501050200", "000003d501050202"
ADD = "v_add_f32_e64 v0, v1, v2"


def assemble_sections(source, target="gfx942"):
    return {section.name: section for section in assemble(source, target).object_file.sections}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("amdgpu9.42-amd-amdhsa-unknown-gfx942", "gfx942"),
        ("amdgpu9.4-amd-amdhsa--gfx950", "gfx950"),
        ("amdgpu9.0a-amd-amdhsa--", "gfx90a"),
        ("amdgpu9.42-amd-amdhsa-unknown-:xnack+", "gfx942:xnack+"),
        ("amdgpu10.3-amd-amdhsa--", "gfx10-3-generic"),
        ("amdgpu11-amd-amdhsa--", "gfx11-generic"),
        ("amdgpu7-amd-amdhsa--", "gfx700"),
        ("amdgcn-amd-amdhsa-unknown-gfx942", "gfx942"),
    ],
)
def test_triple_selects_target(name, expected):
    assert assemble(f'.amdgcn_target "{name}"').target == expected


@pytest.mark.parametrize(
    ("architecture", "message"),
    [
        ("amdgpu9.50", "gfx942 is not a processor of the architecture amdgpu9.50"),
        ("amdgpu11", "gfx942 is not a processor of the architecture amdgpu11"),
        ("amdgpu9.", "unsupported architecture amdgpu9."),
        ("amdgpus", "unsupported architecture amdgpus"),
        ("amdgpu\N{SUPERSCRIPT TWO}", "unsupported architecture"),
    ],
)
def test_invalid_architecture(architecture, message):
    assert message in collect_errors(f'.amdgcn_target "{architecture}-amd-amdhsa--gfx942"', None)[0].message


@pytest.mark.parametrize("option", [None, "gfx1201"])
def test_triple_and_directive_select_encodings(option):
    source = f"""
        .amdgcn_target "amdgpu12.01-amd-amdhsa-unknown-gfx1201"
        {ADD}
        .amdgpu_encodings llvm22
        {ADD}
        .amdgpu_encodings llvm24
        {ADD}
    """
    assert assemble_to_hex(source, option) == LLVM24_ADD + LLVM22_ADD + LLVM24_ADD
    assert assemble_to_hex(ADD, "gfx1201") == LLVM22_ADD


@pytest.mark.parametrize(
    ("target", "line", "expected"),
    [
        ("gfx1030", "v_interp_p1ll_f16 v125, v64, attr9.y", "7d0042d749800202"),
        ("gfx1100", "v_cmpx_ge_f32 -v237, v213 clamp dpp8:[7,5,0,0,3,0,5,5]", "7e8096d4e9aa0322ed2f30b4"),
        ("gfx1100", "v_ceil_f32 v106, v148 mul:4 dpp8:[4,0,4,1,4,3,6,3] fi:1", "6a00a2d5ea0000109404c379"),
        ("gfx1200", "v_mov_b32_e64 v0, v1", "000081d501010102"),
        ("gfx1200", "v_pk_add_f16 v0, v1, v2", "00400fcc0105021a"),
        ("gfx1250", "v_wmma_ld_scale_paired_b32 v1, v2", "000035cc01050202"),
        ("gfx942", ADD, "000001d101050200"),
    ],
)
def test_unused_source_fields(target, line, expected):
    assert assemble_to_hex(f".amdgpu_encodings llvm24\n{line}", target) == expected


def test_header_omits_dropped_switch():
    old, new, directive_only = (
        assemble(source, "gfx1250").object_file.header
        for source in ("", '.amdgcn_target "amdgpu12.50-amd-amdhsa--gfx1250"', ".amdgpu_encodings llvm24")
    )
    assert (old.flags, new.flags, directive_only.flags) == (0x549, 0x449, 0x549)
    assert merge_headers(old, new) == merge_headers(new, old) == new


@pytest.mark.parametrize(
    ("target", "expression", "expected"),
    [
        ("gfx1100", "instprefsize(129)", 2),
        ("gfx1100", "instprefsize(100000)", 63),
        ("gfx1200", "instprefsize(100000)", 255),
        ("gfx1200", "instprefsize(-1)", 255),
        ("gfx942", "min(3, 1, 2)", 1),
        ("gfx942", "occupancy(10, 8, 512, 9, 8, 100, 24)", 8),
        ("gfx942", "occupancy(16, 8, 512, 13, 512, 128, 16, 20, 0)", 3),
        ("gfx942", "occupancy(10, 8, 512, 9, 8, 800, 16, 0, 100)", 4),
    ],
)
def test_functions(target, expression, expected):
    assert assemble(f"min = 7\n.byte {expression}, min", target).code == bytes([expected, 7])


@pytest.mark.parametrize(
    ("operands", "expected"),
    [
        ("register_pair 16, 62, 32, 63, 32", "101008903e9304903f9304"),
        ("register_pair 16, 2, 16, 300, 12", "10100952930290ac029d0c00"),
        ("vector_offset 2600, 32, 17, 64, 256", "10a8141190a81416e9058002e907119408e90c2040"),
        ("vector_register_mask 2600, 3000, 32, 17, 64", "10a8140f90a81490b817e907119408e90c2040"),
        ("vector_registers 16, 2815, 0, 32, 2815, 1, 32", "10100c90ff159d200090ff159d2020"),
        ("vector_registers 16, 2815, 5, 32", "10100690ff15e90514"),
    ],
)
def test_cfi_directives(operands, expected):
    source = f".cfi_sections .debug_frame\n.cfi_startproc\n.cfi_llvm_{operands}\n.cfi_endproc"
    assert assemble_sections(source)[".debug_frame"].data[40:].rstrip(b"\0") == bytes.fromhex(expected).rstrip(b"\0")


@pytest.mark.parametrize(("size", "start"), [(0, 4), (4, 4), (8, 8), (20, 32), (68, 128), (300, 128)])
def test_preferred_alignment(size, start):
    code = assemble(f"s_endpgm\n.prefalign 7, .Lend, nop\n.zero {size}\n.Lend:", "gfx1201").code
    assert code.hex() == "0000b0bf" + "000080bf" * (start // 4 - 1) + "00" * size


def test_preferred_alignment_with_fill():
    assert assemble_to_hex(".byte 1\n.prefalign 4, .Lend, 0xcc\n.zero 3\n.Lend:") == "01cccccc000000"


def test_function_info():
    source = """
        .globl f
        f: s_endpgm
        .amdgpu_info f
          .amdgpu_typeid "abc"
          .amdgpu_call g  ; a comment
          .amdgpu_indirect_call "xy"

          .amdgpu_flags 1
          .amdgpu_num_vgpr 2 + 2
        .end_amdgpu_info
    """
    sections = assemble_sections(source)
    expected = (
        "0108 0000000000000000 0204 01000000 0304 00000000 0404 04000000 0604 00000000"
        "0808 0000000000000000 0904 01000000 0a04 04000000"
    )
    assert sections[".amdgpu.info"].data == bytes.fromhex(expected)
    relocations = [(item.offset, item.kind, item.symbol.name) for item in sections[".amdgpu.info"].relocations]
    assert relocations == [(2, R_ABS64, "f"), (36, R_ABS64, "g")]
    assert sections[".amdgpu.strtab"].data == b"\0xy\0abc\0"
    assert b".amdgpu.info" not in assemble(source, "gfx942").to_hsaco()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (".amdgpu_info f\n.amdgpu_flags 8\n.end_amdgpu_info", ".amdgpu_flags 8 is out of range"),
        (".amdgpu_info f\n.amdgpu_num_vgprs 8\n.end_amdgpu_info", "unknown .amdgpu_info directive"),
        (".amdgpu_info f\n.amdgpu_flags 1", "unterminated block"),
        ("a: s_nop 0\n.prefalign 4, a, nop", "the end label of .prefalign precedes it"),
        (".prefalign 4, missing, nop", "missing"),
        (".prefalign 4, a,\na:", "expected"),
        (".amdgpu_encodings llvm23", "unknown encodings llvm23"),
        (".long instprefsize(1)", "which gfx90a lacks"),
        (".long occupancy(1)", "occupancy takes 7 or 9 arguments, not 1"),
        (".long occupancy(1, 1, 1, 1, 1, 0, 1, 1, 1)", "must be above 0"),
        (".cfi_startproc\n.cfi_llvm_vector_offset 1, 32, 17, 33, 0\n.cfi_endproc", "the mask size 33"),
    ],
)
def test_errors(source, message):
    assert message in collect_errors(source)[0].message
