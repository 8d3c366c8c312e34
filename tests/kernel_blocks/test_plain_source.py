"""`-f asm` writes a source that LLVM assembles to the same object."""

import pytest
from helpers import PROJECT_ROOT, assemble_with_llvm, normalize_object, requires_llvm, run_amdgpu
from kernel_blocks.helpers import build_block, expand_source

from amdgpu_core import assemble

EVERY_FEATURE = (
    ".macro copy to, from\nv_mov_b32 \\to, \\from\n.endm\n"
    + build_block(
        ".arg y, u32 | .arg lo, u32 | .arg k, u32 | .lds offset, 64 | .lds tile, 64 | .vreg p | .sreg q, 2"
        " | .amdhsa_float_denorm_mode_32 3 | s_load_dword q[0], kernarg_ptr, lo | 1: copy p, q[0]"
        " | .irp id, workitem_id_x, workitem_id_z, workgroup_id_x, workgroup_id_z | copy p, \\id | .endr"
        " | s_mov_b32 q[0], tile + later + DEFINED | s_mov_b32 q[1], table@rel32@lo | s_cbranch_scc0 1b"
        ' | .pushsection .rodata | table: .long tile, k | .asciz "tile" | .popsection | end = tile + 64',
        "workgroup_size=[8, 8]",
    )
    + build_block(".arg tile, 24", name="second")
    + "later = 4000\n"
)


def assert_same_object(source, target, defines=None):
    expected = normalize_object(assemble(source, target, defines=defines, allow=["unanalyzed"]).to_object())
    plain_source = expand_source(source, target, defines)
    assert normalize_object(assemble_with_llvm(plain_source, target)) == expected
    assert normalize_object(assemble(plain_source).to_object()) == expected


@requires_llvm
@pytest.mark.parametrize("target", ["gfx600", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1250"])
def test_llvm_assembles_the_same_object(target):
    assert_same_object(EVERY_FEATURE, target, {"DEFINED": 3})


@requires_llvm
@pytest.mark.parametrize("path", sorted(PROJECT_ROOT.glob("examples/*.s")), ids=lambda path: path.stem)
def test_llvm_assembles_the_examples(path):
    assert_same_object(path.read_text(), path.stem.partition("_")[2])


@requires_llvm
def test_included_bytes_and_unowned_bits_become_data(tmp_path):
    (tmp_path / "table.bin").write_bytes(bytes(range(40)))
    assert_same_object(f'v_add_f32_e64 v0, v1, v2 set_bits:[57]\n.incbin "{tmp_path}/table.bin"', "gfx1030")


def test_generation_without_llvm22_support_expands():
    plain_source = expand_source(EVERY_FEATURE, "gfx1310", {"DEFINED": 3})
    assert "HW_REG_IB_STS2" in plain_source and "ttmp9" in plain_source


def test_command_shows_names_and_inserted_lines():
    source = build_block(".arg p, u32 | .sreg value | s_load_dword value, kernarg_ptr, p | s_mov_b32 m0, value")
    output = " ".join(run_amdgpu("asm", "-t", "gfx900", "-f", "asm", stdin=source).stdout.split())
    assert "; .sreg value ; value = s3" in output
    assert "s_waitcnt lgkmcnt(0) ; inserted s_mov_b32 m0, s3 ; s_mov_b32 m0, value" in output
